"""The rules read plainly and slowly: every entry against the whole joined text, on every pass.

It shares with the engine only what has no fast path: macros, decorators, the sort and single regex searches.
"""

import math
import re
from dataclasses import replace
from types import SimpleNamespace

from studio.engine.javascript.regex import parse_regex
from studio.engine.javascript.values import WHITE_SPACE, in_property_order, to_number, to_units, trim
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.scan.entries import SOURCES, split_decorators
from studio.hosts.sillytavern.scan.ranking import rank_entries
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.hosts.sillytavern.setup import Setup
from studio.lore import fields
from studio.tokens.catalog import load_tokenizer


def key_matches(key, text, case_sensitive, whole_words):
    if regex := parse_regex(key):
        return regex.find(text) is not None
    if not case_sensitive:
        key, text = key.lower(), text.lower()
    key, text = to_units(key), to_units(text)
    if not whole_words or any(character in WHITE_SPACE for character in key):
        return key in text
    return re.search(rf"(?:\A|\W){re.escape(key)}(?:\Z|\W)", text, re.ASCII) is not None


def host_count(tokenizer_name, text):
    return load_tokenizer(tokenizer_name).count(text) + 6 * (tokenizer_name == "cl100k_base") if text else 0


def either(value, fallback):
    return fallback if value is None else value


class PlainEntry(SimpleNamespace):
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __init__(self, ranked):
        super().__init__(**{field.name: ranked.entry.values.get(field.name) for field in fields.ENTRY_FIELDS})
        self.id, self.order = ranked.entry.id, ranked.order
        self.name = f"{ranked.lorebook.book.name}.{ranked.entry.uid}"
        self.decorators, self.content = split_decorators(self.content or "")
        self.probability = to_number(ranked.entry.values.get("probability", math.nan))


class PlainReading:
    def __init__(self, request):
        self.request = request
        self.settings = ScanSettings(request.profile)
        self.card = request.cards[0]
        self.macros = Macros(Setup(request), self.card)
        self.entries = list(
            map(PlainEntry, rank_entries(request.books, self.card.id, self.settings.strategy))
        )
        self.timers = {"sticky": {}, "cooldown": {}}

    def turns(self):
        """For each: the number of messages, the names of the fired entries, and whether it overflowed."""
        chat = [message for message in self.request.messages if not message.hidden]
        if chat and chat[0] is self.request.messages[0]:
            chat[0] = replace(chat[0], text=self.macros.expand(chat[0].text))
        lines = [f"{each.name}: {each.text}" if self.settings.include_names else each.text for each in chat]
        for n in range(1, len(chat) + 1):
            if chat[-1].is_user if n == len(chat) else not chat[n].is_user:
                self.n, self.lines = n, lines[:n]
                self.check_timers()
                self.scan()
                self.start_timers()
                yield n, list(self.fired), self.overflowed

    def check_timers(self):
        self.sticky, self.cooling = set(), set()
        for kind, running in (("sticky", self.sticky), ("cooldown", self.cooling)):
            for name, (entry, end) in list(self.timers[kind].items()):
                if self.n < end:
                    running.add(entry)
                    continue
                del self.timers[kind][name]
                if kind == "sticky" and entry.cooldown:
                    self.timers["cooldown"][name] = entry, self.n + to_number(entry.cooldown)
                    self.cooling.add(entry)

    def start_timers(self):
        for name, entry in self.fired.items():
            for kind, timers in self.timers.items():
                if length := getattr(entry, kind):
                    timers.setdefault(name, (entry, self.n + to_number(length)))

    def scan(self):
        settings = self.settings
        self.fired, self.failed, self.expanded, self.recursion = {}, set(), set(), []
        self.overflowed, self.depth, self.kind = False, settings.depth, "first"
        self.levels = sorted({int(e.delay_until_recursion) for e in self.entries if e.delay_until_recursion})
        passes = 0
        while self.kind and not 0 < settings.most_passes <= passes:
            passes += 1
            self.before_pass()
            queue = sorted(
                filter(self.is_candidate, self.entries), key=lambda entry: entry not in self.sticky
            )
            self.settle_groups(queue)
            self.spend(queue)
            feeders = [entry for entry in queue if entry not in self.failed and not entry.prevent_recursion]
            self.kind = self.next_kind(feeders)
            if text := "\n".join(
                self.macros.expand(e.content) if e in self.expanded else e.content for e in feeders
            ):
                self.recursion.append(text)

    def next_kind(self, feeders):
        settings = self.settings
        if (
            settings.recursive
            and not self.overflowed
            and (feeders or (self.kind == "deeper" and self.recursion))
        ):
            return "recursion"
        too_deep = self.depth > self.n or 0 < settings.furthest_depth < self.depth
        if not self.overflowed and len(self.fired) < settings.min_activations and not too_deep:
            self.depth += 1
            return "deeper"
        if len(self.levels) > 1:
            del self.levels[0]
            return "recursion"
        return None

    def unmatched_keys(self):
        """By entry id, for keyed entries: the primary and secondary keys that match on no pass."""
        keyed = [e for e in self.entries if not (e.disabled or e.constant or "@@activate" in e.decorators)]
        left = {
            entry: [
                [key for key in dict.fromkeys(keys or []) if self.macros.expand(key)]
                for keys in (entry.keys, entry.selective and entry.secondary_keys)
            ]
            for entry in keyed
        }

        def drop_matching():
            for entry, lists in left.items():
                for keys in lists:
                    found = self.prepared_matches(keys, entry)
                    keys[:] = [key for key, matched in zip(keys, found, strict=True) if not matched]

        self.before_pass = drop_matching
        list(self.turns())
        return {entry.id: tuple(map(tuple, lists)) for entry, lists in left.items()}

    def before_pass(self):
        pass

    def scan_text(self, entry):
        depth = to_number(either(entry.scan_depth, self.depth))
        if depth <= 0:
            return ""
        lines = self.lines[::-1]
        while lines and not lines[-1]:
            lines.pop()
        card_texts = self.macros.fixed_card_texts
        extras = [card_texts[source] for switch, source in SOURCES.items() if getattr(entry, switch)]
        extras += self.recursion if self.kind != "deeper" else []
        chat = "\x01" + "\n\x01".join(map(trim, lines[: int(min(depth, 1000))]))
        return "\n\x01".join([chat, *filter(None, extras)])

    def matches(self, key, entry):
        case_sensitive = either(entry.case_sensitive, self.settings.case_sensitive)
        whole_words = either(entry.match_whole_words, self.settings.whole_words)
        return key_matches(key, self.scan_text(entry), case_sensitive, whole_words)

    def prepared_matches(self, keys, entry):
        return [bool(key) and self.matches(trim(key), entry) for key in map(self.macros.expand, keys or [])]

    def is_candidate(self, entry):
        if entry.name in self.fired or entry in self.failed or entry.disabled or self.is_held_back(entry):
            return False
        if "@@activate" in entry.decorators or "@@dont_activate" in entry.decorators:
            return "@@activate" in entry.decorators
        if entry.constant or entry in self.sticky:
            return True
        if not any(self.prepared_matches(entry.keys, entry)):
            return False
        found = self.prepared_matches(entry.secondary_keys, entry) if entry.selective else []
        holds = {0: any(found), 1: not all(found), 2: not any(found), 3: all(found)}
        return not found or holds.get(either(entry.logic, 0), False)

    def is_held_back(self, entry):
        names = (entry.character_filter or {}).get("names")
        if names and (self.card.file_name in names) == entry.character_filter["isExclude"]:
            return True
        if (entry.triggers and self.request.profile.trigger not in entry.triggers) or self.n < (
            entry.delay or 0
        ):
            return True
        is_recursion = self.kind == "recursion"
        level = entry.delay_until_recursion
        return entry not in self.sticky and (
            entry in self.cooling
            or (level and (not is_recursion or level > self.levels[0]))
            or (entry.exclude_recursion and is_recursion and self.settings.recursive)
        )

    def score(self, entry):
        primary = [self.matches(key, entry) for key in entry.keys or []]
        secondary = [self.matches(key, entry) for key in entry.secondary_keys or []]
        counts = primary and (entry.logic == 0 or (entry.logic == 3 and all(secondary)))
        return sum(primary) + (sum(secondary) if counts else 0)

    def settle_groups(self, queue):
        def remove(entries):
            for entry in entries:
                if queue:
                    queue.pop(queue.index(entry) if entry in queue else -1)

        def is_scored(entry):
            return either(entry.use_group_scoring, self.settings.group_scoring)

        groups = {}
        for entry in queue:
            for name in filter(None, re.split(r",\s*", entry.group or "")):
                groups.setdefault(name, []).append(entry)
        groups = {name: groups[name] for name in in_property_order(groups, str)}
        for name, members in list(groups.items()):
            if self.sticky.intersection(members):
                remove(entry for entry in groups.pop(name) if entry not in self.sticky)
            remove(entry for entry in members if entry in self.cooling)
        for members in groups.values():
            losers = [e for e in members if is_scored(e) and self.score(e) < max(map(self.score, members))]
            remove(losers)
            members[:] = [entry for entry in members if entry not in losers]
        for name, members in groups.items():
            if any(entry.group == name for entry in self.fired.values()):
                remove(members)
            elif len(members) > 1 and (winner := self.winner(members)):
                remove(entry for entry in members if entry is not winner)

    def winner(self, members):
        if preferred := [entry for entry in members if entry.group_override]:
            return highest_first(preferred, lambda entry: entry.order)[0]
        weights = [either(entry.group_weight, 100) for entry in members]
        mark = self.request.roll * sum(weights)
        return next((entry for at, entry in enumerate(members) if sum(weights[: at + 1]) >= mark), None)

    def spend(self, queue):
        tokenizer = self.request.profile.tokenizer
        earlier = host_count(tokenizer, "".join(text + "\n" for text in reversed(self.recursion)))
        pending = ""
        for entry in queue:
            if self.overflowed and not entry.ignore_budget:
                continue
            rolls = entry.use_probability and entry.probability != 100 and entry not in self.sticky
            if rolls and not self.request.roll * 100 <= entry.probability:
                self.failed.add(entry)
                continue
            self.expanded.add(entry)
            pending += self.macros.expand(entry.content) + "\n"
            if not entry.ignore_budget and earlier + host_count(tokenizer, pending) >= self.settings.budget:
                self.overflowed = True
            else:
                self.fired[entry.name] = entry
