"""What can be told only once every turn has been scanned."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from studio.engine.replay import UnmatchedKeys
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import LoadedEntry, key_texts
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import oldest_scanned
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import ScanTexts, Turn
from studio.lore import fields

Checkpoint = Callable[[], None]


def charged_rules(turn: Turn) -> list[LoadedEntry]:
    queued = (rule for scan_pass in turn.passes for rule in scan_pass.queue)
    ahead = takewhile(lambda rule: rule is not turn.overflowed_at, queued)
    return [rule for rule in ahead if turn.verdicts[rule][0].outcome.fired]


def highest_count(turn: Turn, counter: TokenCounter) -> int:
    """The most that the budget was asked to hold, on a turn that cut nothing."""
    highest = 0
    for scan_pass in turn.passes:
        pending = counter.running_count()
        for rule in scan_pass.queue:
            if turn.verdicts[rule][0] is not verdicts.ROLL:
                count = scan_pass.earlier + pending.add(rule.text)
                highest = highest if rule.ignores_budget else max(highest, count)
    return highest


def may_have_drawn(turn: Turn) -> bool:
    rolls = any(rule.probability is not None for each in turn.passes for rule in each.queue)
    names = [name for rule in turn.verdicts for name in rule.group_names] if turn.lore.has_groups else []
    return rolls or len(names) > len(set(names))


def unmatched_keys(
    lores: Sequence[SpeakerLore], turns: Sequence[Turn], checkpoint: Checkpoint
) -> dict[int, UnmatchedKeys]:
    """In a group chat, a key must miss on every character's turns."""
    found: dict[int, UnmatchedKeys] = {}
    for lore in lores:
        own_turns = [turn for turn in turns if turn.lore is lore]
        for rule, keys in _unmatched_in(lore, own_turns, checkpoint):
            earlier = found.get(rule.row, keys)
            found[rule.row] = UnmatchedKeys(
                tuple(key for key in keys.primary if key in earlier.primary),
                tuple(key for key in keys.secondary if key in earlier.secondary),
            )
    return found


def _unmatched_in(
    lore: SpeakerLore, turns: Sequence[Turn], checkpoint: Checkpoint
) -> Iterator[tuple[LoadedEntry, UnmatchedKeys]]:
    alike: defaultdict[object, list[LoadedEntry]] = defaultdict(list)  # those that scan the same text
    for rule in lore.rules:
        if rule.is_on and not rule.unkeyed:
            alike[rule.scan_depth, rule.sources].append(rule)
    for rules in alike.values():
        wanted = {key for rule in rules for key in (*rule.keys, *rule.secondary) if key}
        missing = wanted - _matching(wanted, rules[0], lore, turns, checkpoint)
        for rule in rules:
            yield rule, _as_written(rule, lore, missing)


def _matching(
    wanted: set[Key], rule: LoadedEntry, lore: SpeakerLore, turns: Sequence[Turn], checkpoint: Checkpoint
) -> set[Key]:
    """Those that match, on any pass of any turn, in the text that the rule scans."""
    heard: set[Key] = set()
    for piece in _pieces_scanned(rule, lore, turns):
        heard |= lore.index.hits(piece).keys
    matching = {key for key in wanted & heard if key.is_settled_by_index}
    doubtful = {key for key in wanted - matching if key in heard or not key.is_indexed}
    for turn in turns:
        checkpoint()
        texts = ScanTexts(turn)
        for scan_pass in turn.passes:
            matching.update(key for key in doubtful if key.find(texts.of(rule, scan_pass)))
            doubtful = doubtful - matching
    return matching


def _pieces_scanned(rule: LoadedEntry, lore: SpeakerLore, turns: Sequence[Turn]) -> set[str]:
    numbers: set[int] = set()
    pieces: set[str] = set()
    for turn in turns:
        reaches = [
            (each.depth if rule.scan_depth is None else rule.scan_depth, each.feeds) for each in turn.passes
        ]
        if reaches := [(depth, feeds) for depth, feeds in reaches if depth > 0]:
            depth, feeds = max(depth for depth, _ in reaches), max(feeds for _, feeds in reaches)
            numbers.update(range(oldest_scanned(turn.messages, depth), turn.messages))
            pieces.update(text for feed in turn.feeds[:feeds] for _, text in feed)
            pieces.update(lore.macros.card_texts[source] for source in rule.sources)
    return pieces.union(lore.chat.lines[number] for number in numbers)


def _as_written(rule: LoadedEntry, lore: SpeakerLore, missing: set[Key]) -> UnmatchedKeys:
    values = rule.entry.values
    written = [text for text in key_texts(values, fields.KEYS.name) if lore.macros.expand(text)]
    primary = zip(written, rule.keys, strict=True)
    secondary = zip(key_texts(values, fields.SECONDARY_KEYS.name), rule.secondary, strict=False)
    return UnmatchedKeys(
        tuple(dict.fromkeys(text for text, key in primary if key in missing)),
        tuple(dict.fromkeys(text for text, key in secondary if key in missing)),
    )
