"""The messages of a chat-completion request, and how they are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from studio.common.english import counted, listed
from studio.engine.prompt_layout import Block, BlockSource
from studio.hosts.sillytavern.generation.injections import Injection
from studio.hosts.sillytavern.prompt.assembly import LORE
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.lore.record import JsonObject

_SHOWN_IN_A_ROW = 20  # messages; the older ones are summed up


@dataclass(slots=True)
class Part:
    source: BlockSource
    heading: str
    text: str
    role: str = "system"
    name: str = ""
    entries: tuple[ScanEntry, ...] = ()
    is_trimmed: bool = False
    stands_alone: bool = False  # it is never squashed

    def tokens(self, counter: TokenCounter) -> int:
        if not self.text:
            return 0
        if counter.is_tiktoken:
            named = 1 + counter.count(self.name) if self.name else 0
            return counter.count(self.role) + counter.count(self.text) + 4 + named
        joined = counter.count("\n\n".join(filter(None, (self.role, self.text, self.name))))
        return joined if counter.name == "claude" else joined - 2


def heading_of(injections: Sequence[Injection]) -> str:
    labels = (label for each in injections for label in (each.label, *[LORE] * bool(each.entries)))
    heading = listed([label.removeprefix("the ") for label in dict.fromkeys(labels)], most=6)
    return heading[:1].upper() + heading[1:]


def squashed(parts: Sequence[Part]) -> list[Part]:
    """Joins neighbouring system messages that have no name."""
    joined: list[Part] = []
    for can_join, group in groupby(
        parts, lambda each: each.role == "system" and not (each.name or each.stands_alone or each.is_trimmed)
    ):
        run = list(group)
        if can_join and len(run) > 1:
            entries = tuple(item for each in run for item in each.entries)
            heading, text = " + ".join(each.heading for each in run), "\n".join(each.text for each in run)
            run = [Part(BlockSource.LORE if entries else BlockSource.HOST, heading, text, entries=entries)]
        joined += run
    return joined


def as_json(parts: Sequence[Part]) -> list[JsonObject]:
    sent = (each for each in parts if not each.is_trimmed)
    return [
        {"role": each.role, "content": each.text} | ({"name": each.name} if each.name else {})
        for each in sent
    ]


def as_blocks(parts: Sequence[Part], counter: TokenCounter) -> Iterator[Block]:
    for (source, is_trimmed), group in groupby(parts, lambda each: (each.source, each.is_trimmed)):
        run = list(group)
        shown = 1 if is_trimmed else _SHOWN_IN_A_ROW
        if source is BlockSource.MESSAGE and len(run) > shown + 1:
            older, run = run[:-shown], run[-shown:]
            tokens = None if is_trimmed else sum(each.tokens(counter) for each in older)
            yield Block(
                BlockSource.GAP, counted(len(older), "earlier message"), tokens=tokens, is_trimmed=is_trimmed
            )
        for each in run:
            heading = f"{each.heading} ({each.name})" if each.name else each.heading
            yield Block(source, heading, each.text, each.role, each.tokens(counter), is_trimmed)
