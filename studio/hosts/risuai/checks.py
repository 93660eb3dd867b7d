"""The checks that only RisuAI has."""

import re
from collections.abc import Iterator
from operator import gt
from typing import Any, cast

from studio.checks.lore.basics import OVERSIZED
from studio.checks.lore.constants import Meter, constants_over_budget
from studio.checks.lore.key_syntax import WORD_RULE_MISS
from studio.checks.lore.orders import equal_orders
from studio.checks.problem import Fix, Problem, Revision, Rule, Scope, Severity, Subject, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.remedies import raise_budget, remove_keys, shorten, suggested_keys
from studio.common.english import counted, figure, listed, quoted
from studio.common.words import UNSPACED
from studio.engine.ignored_rules import needed_resets
from studio.formats.apps.unsupported import tested_keys, unfollowed
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.books.off_line import split_head, with_off_line
from studio.formats.risu.decorators import DELAY, DEPTH, ONCE, REVERSE_DEPTH, listed_keys, read_rules
from studio.formats.risu.given import assets_without_files, entries_without_keys, lacks_extensions
from studio.formats.risu.translation import card_head_for, with_head
from studio.formats.risu.unsupported import FEATURES, lesser_rules
from studio.hosts.risuai.loaded_lore import RisuLore, ScanEntry
from studio.hosts.risuai.macros import expand
from studio.lore import fields
from studio.lore.card_fields import ASSETS
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.keys import looks_like_regex
from studio.tokens.catalog import load_tokenizer
from studio.tokens.tokenizer import utf8_length

REFUSED = Rule("risuai-error", Severity.ERROR, "Refused by RisuAI", is_refusal=True)
REGEX_KEY = Rule("risuai-regex", Severity.ERROR, "Regex does not work in RisuAI")
SPLIT_KEY = Rule("split-key", Severity.WARNING, "Key is split at its commas")
MACRO_KEY = Rule("macro-in-key", Severity.WARNING, "Key has a macro")
DEPTH_FROM_OLDEST = Rule("depth-from-oldest", Severity.WARNING, "Depth counts from the oldest message")
LOST_IN_CARD = Rule("lost-in-card", Severity.WARNING, "RisuAI misreads the card")
RISUAI_IGNORES = Rule("risuai-ignores", Severity.HINT, "Ignored by RisuAI")
_WORDS = re.compile(r"[\w'’ -]+(?:\|[\w'’ -]+)*")
_AROUND_WORDS = re.compile(r"(?:\\b)?(?:\((?:\?:)?(.*)\)|(.*?))(?:s\?|\\w\*)?(?:\\b)?")


def _loaded(item: CheckedEntry) -> ScanEntry:
    return cast(ScanEntry, item.loaded)


def _lore(book: CheckedBook) -> RisuLore:
    return cast(RisuLore, book.lore)


def _written_keys(item: CheckedEntry) -> list[str]:
    return [key.strip() for key in (*item.entry.get(fields.KEYS), *tested_keys(item.entry))]


@check(Scope.KEYED_ENTRY)
def regex_keys(item: CheckedEntry) -> Iterator[Problem]:
    written, uses_regex = _written_keys(item), _loaded(item).uses_regex
    if not (regexes := list(filter(looks_like_regex, written))):
        return
    first, cause = quoted(regexes[0]), "plain"
    message = f"RisuAI reads {first} as plain text, slashes included."
    if uses_regex:
        message = (
            f"RisuAI takes the opening slash of {first} as part of the pattern, so it almost never matches."
        )
        cause = "slash" if len(regexes) == len(written) else "mixed"
        message += " The entry’s plain keys never match." if cause == "mixed" else ""
    words = {key: _words_of(key) for key in regexes}
    label = f"Use {listed(list(map(quoted, words[regexes[0]])), most=3)}" if all(words.values()) else ""
    plain = item.fix_keys(label, lambda key: words.get(key.strip(), [key]), general="Use plain keys")
    yield item.problem(REGEX_KEY, message, [plain if label else None, *remove_keys(item, regexes)], cause)


def _words_of(regex: str) -> list[str]:
    """Returns the words of a regex that only lists some."""
    found = _AROUND_WORDS.fullmatch(regex[1 : regex.rindex("/")])
    body = (found[1] or found[2] or "") if found else ""
    return [word for word in body.split("|") if word.strip()] if _WORDS.fullmatch(body) else []


@check(Scope.KEYED_ENTRY)
def commas(item: CheckedEntry) -> Iterator[Problem]:
    keys = [key for key in _written_keys(item) if len(listed_keys(key)) > 1 and not looks_like_regex(key)]
    if keys:
        parts = listed(list(map(quoted, listed_keys(keys[0]))))
        message = f"RisuAI splits {quoted(keys[0])} at its commas, into the keys {parts}."

        def fix(label: str, pick: slice) -> Fix | None:
            def rewritten(key: str) -> list[str]:
                parts = listed_keys(key)
                return [part for part in parts if part in sorted(parts, key=len)[pick]]

            return item.fix_keys(label, lambda key: rewritten(key) if key.strip() in keys else [key])

        fixes = [fix("Keep only its longest part", slice(-1, None)), fix("Split it", slice(None))]
        yield item.problem(SPLIT_KEY, message, fixes, cause="comma")


@check(Scope.KEYED_ENTRY)
def macros_in_keys(item: CheckedEntry) -> Iterator[Problem]:
    if keys := [key for key in _written_keys(item) if "{{" in key and not looks_like_regex(key)]:
        message = f"RisuAI expands no macros in keys, so it looks for {quoted(keys[0])} as it is written."
        # The user's name is not known to the author, so it stays a macro and rules this fix out.
        named = {key: expand(_lore(item.book).character, "{{user}}", key).strip() for key in keys}
        fix = item.fix_keys("Write the name out", lambda key: [named.get(key.strip(), key)])
        is_whole = all(name and "{{" not in name for name in named.values())
        yield item.problem(MACRO_KEY, message, [fix if is_whole else None, *remove_keys(item, keys)], "macro")


@check(Scope.KEYED_ENTRY)
def full_words(item: CheckedEntry) -> Iterator[Problem]:
    if not item.whole_words or _loaded(item).uses_regex:
        return
    if keys := [key for key in (*item.keys, *item.secondary) if " " in key or UNSPACED.search(key)]:
        message = (
            f"Whole words is on, so RisuAI does not find {listed(list(map(quoted, keys)))}."
            " For it, a word is everything between two spaces."
        )
        is_in_text = read_rules(item.entry.get(fields.CONTENT)).full_words is not None
        fix = item.fix("Switch whole words off", (fields.WHOLE_WORDS, False))
        yield item.problem(
            WORD_RULE_MISS, message, [_with_line(item, "match_partial_word") if is_in_text else fix], "spaces"
        )


def _with_line(item: CheckedEntry, line: str) -> Fix:
    """The line goes below the other decorators, so that it wins."""
    head, body = split_head(item.entry.get(fields.CONTENT))
    changed = fields.CONTENT, f"{head}@@{line}\n{body}"
    return item.fix(f"Add the line @@{line}", changed, general="Add a decorator line")


@check(Scope.ENTRY)
def depth_from_oldest(item: CheckedEntry) -> Iterator[Problem]:
    rules = _loaded(item).rules
    if rules.place == DEPTH and rules.depth > 0:
        message = (
            f"RisuAI counts its depth of {rules.depth:,} from the oldest message, so its text stands"
            " near the start of the chat and not near the end."
        )
        yield item.problem(
            DEPTH_FROM_OLDEST, message, [_with_line(item, f"{REVERSE_DEPTH} {rules.depth}")], "depth"
        )


@check(Scope.ENTRY)
def lost_in_card(item: CheckedEntry) -> Iterator[Problem]:
    loaded, get = _loaded(item), item.entry.get
    if loaded.card_kind is None:
        return
    rules = loaded.rules
    found: dict[Field[Any], bool] = {
        fields.SCAN_DEPTH: get(fields.SCAN_DEPTH) is not None and rules.scan_depth is None,
        fields.PREVENT_RECURSION: get(fields.PREVENT_RECURSION) and rules.feeds is None and loaded.feeds,
        fields.EXCLUDE_RECURSION: (
            get(fields.EXCLUDE_RECURSION) and rules.sees_recursion and item.book.lore.is_recursive
        ),
    }
    if not found[fields.PREVENT_RECURSION] and item.is_constant:
        return
    if lost := [each for each, is_lost in found.items() if is_lost]:
        names = listed([quoted(each.label) for each in lost])
        message = f"RisuAI does not read {names} from a card. A CHARX export adds a decorator for that."
        text = with_head(card_head_for({each.name: get(each) for each in lost}), get(fields.CONTENT))
        yield item.problem(
            LOST_IN_CARD, message, [item.fix("Add the decorator now", (fields.CONTENT, text))], names
        )
    elif get(fields.SECONDARY_KEYS) and not get(fields.SELECTIVE) and get(fields.LOGIC) and rules.tests:
        message = f"RisuAI tests its secondary keys although “{fields.SELECTIVE.label}” is off."
        fix = item.fix("Set its logic to AND ANY", (fields.LOGIC, int(fields.Logic.AND_ANY)), safe=True)
        yield item.problem(LOST_IN_CARD, message, [fix], cause="logic")


@check(Scope.BOOK)
def card_faults(book: CheckedBook) -> Iterator[Problem]:
    lore = _lore(book)
    if lore.card_kind is None or lore.card.book_id != book.id:
        return
    # An export to another version adds them.
    if lacks_extensions(lore.card) and lore.card.version == lore.card_kind.version:
        message = f"RisuAI refuses the card {quoted(lore.card.name)}, because it has no “{EXTENSIONS}”."
        revision = Revision(lore.card.id, {EXTENSIONS: {}}, {EXTENSIONS: None})
        yield Problem(REFUSED, Subject(book.id, book.id), message, (Fix("Add them", (revision,)),))
    if missing := assets_without_files(lore.card):
        names = listed([quoted(str(each.get("name") or each["uri"])) for each in missing])
        message = (
            f"RisuAI refuses the card {quoted(lore.card.name)}, because these assets have no file: {names}."
        )
        was = lore.card.values[ASSETS.key]
        kept = [each for each in was if each not in missing]
        fix = Fix("Remove these assets", (Revision(lore.card.id, {ASSETS.key: kept}, {ASSETS.key: was}),))
        yield Problem(REFUSED, Subject(book.id, book.id), message, (fix,), cause="assets")
    items = {item.entry.id: item for item in book.items}
    for entry in entries_without_keys(book.lorebook, lore.card_kind):
        message = "RisuAI refuses the whole card, because this entry has no list of keys."
        fixes = tuple(suggested_keys(items[entry.id])) if entry.id in items else ()
        yield Problem(REFUSED, Subject(entry.id, book.id), message, fixes, cause="keys")
    for entry in (item.entry for item in lore.entries if item.is_on and item.text):
        if entry.book_id == book.id and entry.id not in items:
            message = "It is switched off, but RisuAI ignores that in a card, so it fires there."
            text, name = entry.get(fields.CONTENT), fields.CONTENT.name
            fix = Fix(
                "Add the line @@dont_activate",
                (Revision(entry.id, {name: with_off_line(text)}, {name: text}),),
            )
            yield Problem(LOST_IN_CARD, Subject(entry.id, book.id), message, (fix,), cause="off")


@check(Scope.ENTRY)
def unsupported(item: CheckedEntry) -> Iterator[Problem]:
    if sentences := _ignored(item.entry):
        message = " ".join(f"{each}." for each in sentences)
        fix = item.fix("Remove what RisuAI ignores", *needed_resets(item.entry, _ignored, {}).items())
        yield item.problem(RISUAI_IGNORES, message, [fix], sentences[0])


def _ignored(entry: Entry) -> list[str]:
    return [*unfollowed("RisuAI", FEATURES, entry), *lesser_rules(entry)]


@check(Scope.BOOK)
def oversized(book: CheckedBook) -> Iterator[Problem]:
    budget, meter = _lore(book).settings.budget, _Meter()
    for item in book.items:
        # No token is shorter than a byte.
        if utf8_length(item.text) > budget and (tokens := meter.cost(item)) > budget:
            message = (
                f"It has {counted(tokens, 'token')}, and the budget is {figure(budget)}, so it never fits."
            )
            fixes = [
                raise_budget(book.context, tokens),
                shorten(item, int(len(item.text) * budget / tokens / 2)),
            ]
            yield item.problem(OVERSIZED, message, fixes, cause="never fits")


class _Meter(Meter):
    outcome = "On every turn, other entries fit only if a constant one is cut."

    def budget(self, book: CheckedBook) -> int:
        return int(_lore(book).settings.budget)

    def cost(self, item: CheckedEntry) -> int:
        if (loaded := _loaded(item)).cost < 0:
            loaded.cost = load_tokenizer(item.book.request.profile.tokenizer).count(loaded.text)
        return loaded.cost

    def is_sure(self, item: CheckedEntry) -> bool:
        """One that never fits is skipped, and takes nothing from the others."""
        rules = _loaded(item).rules
        is_held_back = any(name != DELAY for name, _ in rules.bars) or min(rules.chances, default=100) < 100
        is_on = _loaded(item).is_on and ONCE not in rules.forces
        return is_on and not is_held_back and self.cost(item) <= self.budget(item.book)


@check(Scope.ALL_BOOKS)
def constants_fill_budget(context: CheckContext) -> Iterator[Problem]:
    return constants_over_budget(context, _Meter())


@check(Scope.BOOK)
def orders(book: CheckedBook) -> Iterator[Problem]:
    meter = _Meter()
    return equal_orders(book, meter.budget(book), map(meter.cost, book.items), gt)
