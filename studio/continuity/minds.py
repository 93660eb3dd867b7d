"""A character's two lists, derived from what was decided on each turn."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from studio.continuity.records import Mind, MindTurn
from studio.continuity.scenes import Storyline

SIZE_LIMITS = (1, 100)
Moment = tuple[int, float]  # a scene's number, and a row of its chat or else infinity


@dataclass(frozen=True, slots=True)
class MindState:
    impressions: tuple[str, ...] = ()  # oldest first
    mindspace: tuple[str, ...] = ()
    sources: tuple[str, ...] = field(default=(), compare=False)  # the id of each impression's turn


@dataclass(frozen=True, slots=True)
class Question:
    """What a turn asks. It depends only on the lists at the turn's start."""

    state: MindState
    fills: int  # how many entries the mindspace lacks
    leaving: tuple[str, ...]  # the impressions that go on this turn, whatever is decided

    @property
    def candidate(self) -> str | None:
        """Returns the impression to judge against the weakest entry, unless the mindspace is frozen."""
        return self.leaving[0] if self.leaving else None

    @property
    def candidate_id(self) -> str | None:
        """Returns the turn that recorded it."""
        return self.state.sources[0] if self.leaving and self.state.sources else None


@dataclass(frozen=True, slots=True)
class Step:
    turn: MindTurn
    question: Question
    after: MindState
    filled: tuple[str, ...]
    displaced: str | None  # the entry that the promotion replaced

    @property
    def unused(self) -> tuple[str, ...]:
        """Answers that no longer fit, since the sizes or the earlier turns have changed."""
        promotion = [self.turn.promotion] if self.turn.promotion and self.displaced is None else []
        return (*self.turn.fills[len(self.filled) :], *promotion)


def question_for(mind: Mind, state: MindState) -> Question:
    surplus = len(state.impressions) - (mind.impressions_size - 1)
    missing = mind.mindspace_size - len(state.mindspace)
    return Question(state, max(missing, 0), state.impressions[: max(surplus, 0)])


def advance(mind: Mind, state: MindState, turn: MindTurn) -> Step:
    question = question_for(mind, state)
    filled = tuple(turn.fills[: question.fills])
    mindspace = [*state.mindspace, *filled][: mind.mindspace_size]
    displaced, row = None, turn.replaces
    is_judged = question.leaving and turn.judged_id in (None, question.candidate_id)
    if is_judged and turn.promotion and row is not None and 0 <= row < len(mindspace):
        displaced, mindspace[row] = mindspace[row], turn.promotion
    impressions = (*state.impressions[len(question.leaving) :], *filter(None, [turn.impression]))
    sources = (*state.sources[len(question.leaving) :], *[turn.id] * bool(turn.impression))
    return Step(turn, question, MindState(impressions, tuple(mindspace), sources), filled, displaced)


class MindHistory:
    """A mind's turns in the story's order: by scene, then by message, then as they were recorded."""

    def __init__(self, line: Storyline, mind: Mind, turns: Iterable[MindTurn]) -> None:
        self.mind, self._line = mind, line
        self._rows = {each.id: row for chat in line.chats.values() for row, each in enumerate(chat)}
        self.steps: list[Step] = []
        own = (each for each in turns if each.mind_id == mind.id)
        for turn in sorted(own, key=lambda each: (self.moment(each.scene_id, each.message_id), each.place)):
            self.steps.append(advance(mind, self.state_after(len(self.steps)), turn))

    def moment(self, scene_id: str | None, message_id: str | None) -> Moment:
        return self._line.numbers.get(scene_id or "", -1), self._rows.get(message_id or "", math.inf)

    def count_by(self, scene_id: str | None, message_id: str | None = None) -> int:
        """Returns how many turns have been taken by that message, or by the scene's end."""
        now = self.moment(scene_id, message_id)
        return sum(self.moment(each.turn.scene_id, each.turn.message_id) <= now for each in self.steps)

    def state_after(self, count: int) -> MindState:
        return self.steps[count - 1].after if count else MindState()

    def step_of(self, turn_id: str | None) -> Step | None:
        return next((each for each in self.steps if each.turn.id == turn_id), None)
