"""What a story can add to a prompt beside the lore, and how each part is fitted to its budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from studio.lore.field import Field, Kind
from studio.lore.profile import Profile


@dataclass(frozen=True, eq=False)
class Layer:
    name: str  # in JSON, in settings and in the themes, so it never changes
    label: str
    heading: str  # its first line in the prompt
    switch: Field[bool]
    budget: Field[int]
    more: tuple[Field[int], ...]

    @property
    def fields(self) -> tuple[Field[Any], ...]:
        return (self.switch, self.budget, *self.more)


def _number(name: str, label: str, help: str, default: int, limits: tuple[int, int]) -> Field[int]:
    return Field(f"layer_{name}", Kind.NUMBER, label, help, default, default, "", limits=limits)


def _layer(name: str, label: str, heading: str, help: str, budget: int, cut: str, *more: Field[int]) -> Layer:
    switch = Field(f"layer_{name}", Kind.SWITCH, label, help, False, False, "")
    tokens = _number(f"{name}_budget", f"Budget for {name}", f"Tokens. {cut}", budget, (1, 1_000_000))
    return Layer(name, label, f"[{heading}]\n", switch, tokens, more)


MOST_MEMORIES = _number("memories_most", "Max memories", "How many memories a turn can have.", 5, (1, 100))
WINDOW = _number("summaries_window", "Max summaries", "How many summaries a turn can have.", 5, (1, 1000))

MEMORIES = _layer(
    "memories", "Memories", "Remembered", "The memories that match the latest messages.",
    300, "The lowest scores are dropped first.", MOST_MEMORIES,
)  # fmt: skip
LEDGER = _layer(
    "ledger", "Ledger", "How things stand", "The state of each character, object and place.",
    600, "Entities that recent messages do not name are dropped first, starting with the oldest change.",
)  # fmt: skip
SUMMARIES = _layer(
    "summaries", "Summaries", "The story so far", "The summaries of the latest finished scenes.",
    400, "The oldest are dropped first.", WINDOW,
)  # fmt: skip
MINDS = _layer(
    "minds", "Minds", "Private thoughts", "Each character’s mindspace and impressions.",
    400, "The oldest impressions are dropped first, the mindspace last.",
)  # fmt: skip
LAYERS = (MEMORIES, LEDGER, SUMMARIES, MINDS)  # in the prompt's order


def layers_on(profile: Profile) -> tuple[Layer, ...]:
    return tuple(layer for layer in LAYERS if profile.get(layer.switch))


class LayerLine(NamedTuple):
    """One line that a layer would like to have in the prompt."""

    record_id: str
    line: str  # with its line break, which is counted too
    why: str
    order: tuple[int, ...]  # in the text
    group: str = ""  # a line that stands above it and its like


@dataclass(frozen=True, slots=True)
class FittedLayer:
    """One layer on one turn."""

    layer: Layer
    budget: int
    tokens: int  # headings included
    kept: tuple[LayerLine, ...]  # in the text's order
    dropped: tuple[LayerLine, ...]

    @property
    def text(self) -> str:
        lines, group = [self.layer.heading], ""
        for piece in self.kept:
            lines += [piece.group * (piece.group != group), piece.line]
            group = piece.group
        return "".join(lines) if self.kept else ""


def fit(layer: Layer, pieces: Sequence[LayerLine], budget: int, counts: Mapping[str, int]) -> FittedLayer:
    """The pieces come most wanted first. One that does not fit makes way for smaller ones.

    Summaries stop there instead, since a gap would misstate the story.
    """
    kept: list[LayerLine] = []
    dropped: list[LayerLine] = []
    used, groups = counts[layer.heading], {""}
    for piece in pieces:
        cost = counts[piece.line] + (0 if piece.group in groups else counts[piece.group])
        if used + cost > budget or (dropped and layer is SUMMARIES):
            dropped.append(piece)
        else:
            kept.append(piece)
            groups.add(piece.group)
            used += cost
    kept.sort(key=attrgetter("order"))
    return FittedLayer(layer, budget, used if kept else 0, tuple(kept), tuple(dropped))
