"""What can be told only once every turn has been scanned."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from studio.engine.javascript.values import key_texts
from studio.engine.replay import UnmatchedKeys
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import ChatText, oldest_scanned
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import ScanTexts, Turn
from studio.lore import fields

Checkpoint = Callable[[], None]


def charged_entries(turn: Turn) -> list[ScanEntry]:
    queued = (item for scan_pass in turn.passes for item in scan_pass.queue)
    ahead = takewhile(lambda item: item is not turn.overflowed_at, queued)
    return [item for item in ahead if turn.verdicts[item][0].outcome.fired]


def highest_count(turn: Turn, counter: TokenCounter) -> int:
    """Returns the most that the budget was asked to hold, on a turn that cut nothing."""
    highest = 0
    for scan_pass in turn.passes:
        pending = counter.running_count()
        for item in scan_pass.queue:
            if turn.verdicts[item][0] is not verdicts.ROLL:
                count = scan_pass.earlier + pending.add(turn.text_of(item))
                highest = highest if item.ignores_budget else max(highest, count)
    return highest


def may_have_drawn(turn: Turn) -> bool:
    rolls = any(item.probability is not None for each in turn.passes for item in each.queue)
    names = [name for item in turn.verdicts for name in item.group_names] if turn.lore.has_groups else []
    return rolls or len(names) > len(set(names))


def unmatched_keys(
    lore: SpeakerLore, turns: Sequence[Turn], checkpoint: Checkpoint
) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
    alike: defaultdict[object, list[ScanEntry]] = defaultdict(list)  # those that scan the same text
    for item in lore.entries:
        if item.is_on and not (item.unkeyed or item.varying_keys or item.varying_secondary):
            alike[item.scan_depth, item.sources].append(item)
    for entries in alike.values():
        wanted = {key for item in entries for key in (*item.keys, *item.secondary) if key}
        missing = wanted - _matching(wanted, entries[0], lore, turns, checkpoint)
        for item in entries:
            yield item, _as_written(item, lore, missing)


def _matching(
    wanted: set[Key], item: ScanEntry, lore: SpeakerLore, turns: Sequence[Turn], checkpoint: Checkpoint
) -> set[Key]:
    """Returns the keys that match, on any pass of any turn, in the text scanned for the entry."""
    found: set[Key] = set()
    for piece in _pieces_scanned(item, turns):
        found |= lore.index.hits(piece)
    matching = {key for key in wanted & found if key.is_settled_by_index}
    doubtful = {key for key in wanted - matching if key in found or not key.is_indexed}
    for turn in turns:
        checkpoint()
        texts = ScanTexts(turn)
        for scan_pass in turn.passes:
            matching.update(key for key in doubtful if key.find(texts.of(item, scan_pass)))
            doubtful = doubtful - matching
    return matching


def _pieces_scanned(item: ScanEntry, turns: Sequence[Turn]) -> set[str]:
    pieces: set[str] = set()
    lines: dict[ChatText, set[int]] = {}
    for turn in turns:
        reaches = [
            (each.depth if item.scan_depth is None else item.scan_depth, each.feeds) for each in turn.passes
        ]
        if reaches := [(depth, feeds) for depth, feeds in reaches if depth > 0]:
            depth, feeds = max(depth for depth, _ in reaches), max(feeds for _, feeds in reaches)
            numbers = range(oldest_scanned(turn.messages, depth), turn.messages)
            lines.setdefault(turn.chat, set()).update(numbers)
            pieces.update(text for _, text in turn.injected)
            pieces.update(text for feed in turn.feeds[:feeds] for _, text in feed)
            pieces.update(turn.card_texts[source] for source in item.sources)
    return pieces.union(chat[number] for chat, numbers in lines.items() for number in numbers)


def _as_written(item: ScanEntry, lore: SpeakerLore, missing: set[Key]) -> UnmatchedKeys:
    values = item.entry.values
    written = [text for text in key_texts(values, fields.KEYS.name) if lore.macros.expand(text)]
    primary = zip(written, item.keys, strict=True)
    secondary = zip(key_texts(values, fields.SECONDARY_KEYS.name), item.secondary, strict=False)
    return UnmatchedKeys(
        tuple(dict.fromkeys(text for text, key in primary if key in missing)),
        tuple(dict.fromkeys(text for text, key in secondary if key in missing)),
    )
