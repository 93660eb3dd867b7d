"""The parts of a `Replay` that are alike in every host that keeps a plain record of each turn."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar

from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.prompt_layout import Block, card_block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.results import Detail, Explanation, Outcome


class PlainTurn(Protocol):
    @property
    def fired(self) -> Sequence[LoadedEntry]:
        """These are in firing order."""

    @property
    def cut(self) -> Collection[LoadedEntry]: ...

    @property
    def blocked(self) -> Collection[LoadedEntry]: ...


class TurnExplainer(Protocol):
    def explain(self, item: Any, detail: Detail) -> Explanation: ...


T = TypeVar("T", bound=PlainTurn)


class PlainReplay(Replay, Generic[T]):
    """A subclass fills `turns` and `summaries` when it is made."""

    turns: list[T]
    _explained: tuple[int, TurnExplainer] | None = None  # verdicts are asked for turn by turn

    @abstractmethod
    def _explainer(self, turn: T) -> TurnExplainer: ...

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        turn = self.turns[index]
        groups = ((turn.fired, Outcome.FIRED), (turn.cut, Outcome.CUT), (turn.blocked, Outcome.BLOCKED))
        return [(item.row, outcome) for items, outcome in groups for item in items]

    def fired(self, index: int) -> list[int]:
        return [item.row for item in self.turns[index].fired]

    def _explain(self, row: int, index: int, detail: Detail) -> Explanation:
        if self._explained is None or self._explained[0] != index:
            self._explained = index, self._explainer(self.turns[index])
        return self._explained[1].explain(self.lore_on(index).by_row[row], detail)

    def _card_blocks(
        self, index: int, expand: Callable[[str, str, str], str], *names: str
    ) -> Iterator[Block]:
        """`expand` takes the character's name, the user's and a text."""
        card, persona = self.generations[index].speaker, self.request.persona
        for name in names:
            text = persona.description if name == "persona" else card.text(name)
            yield card_block(name, expand(card.name, persona.name, text))


def keys_not_in(found: Container[LoadedKey], item: LoadedEntry) -> UnmatchedKeys:
    missed = ((key.text for key in keys if key and key not in found) for keys in (item.keys, item.secondary))
    return UnmatchedKeys(*(tuple(dict.fromkeys(texts)) for texts in missed))
