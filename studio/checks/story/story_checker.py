"""Checks a story again and again, and does only the work that an edit has made necessary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from studio.checks.problem import Problem
from studio.checks.request import CheckRequest
from studio.checks.story.ledger_checks import ledger_contradictions
from studio.checks.story.outrun_lore import OutrunLore
from studio.checks.story.prose_checks import slip_problem
from studio.continuity.ledger import Ledger
from studio.continuity.prose.reader import ParsedProse, Reader
from studio.continuity.prose.slips import slips_at
from studio.continuity.prose.standing import Standing
from studio.continuity.prose.timeline import Passage, Timeline, numbered_timeline, story_timeline
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.continuity.scenes import Storyline
from studio.engine.host import Host
from studio.engine.runtime import Runtime
from studio.lore.chat import Message


@dataclass(frozen=True)
class StoryRecords:
    story: Story
    scenes: tuple[Scene, ...]
    entities: tuple[Entity, ...]
    changes: tuple[StateChange, ...]
    chats: Mapping[str, tuple[Message, ...]]  # those that its scenes cover
    # A ledger's file has no prose. It is laid beside a chat, by its changes' message numbers.
    beside: tuple[Message, ...] | None = None
    numbers: Mapping[str, int] = field(default_factory=dict)

    def ledger(self) -> Ledger:
        return Ledger(Storyline(self.story, self.scenes, self.chats.__getitem__), self.entities, self.changes)


@dataclass
class _Checked:
    """How far one ledger has been held against its prose."""

    basis: object
    in_ledger: list[Problem]
    standing: Standing  # at the last of the passages
    outrun: OutrunLore
    passages: Sequence[Passage] = ()
    in_prose: list[tuple[int, Problem]] = field(default_factory=list)  # each with its passage's index


class StoryChecker:
    def __init__(self, parsed: ParsedProse | None = None) -> None:
        self._reader = Reader(parsed)
        self._checked: _Checked | None = None

    def check(self, given: StoryRecords, host: Host, lore: CheckRequest, runtime: Runtime) -> list[Problem]:
        ledger = given.ledger()
        if not given.changes:
            return []
        timeline = (
            story_timeline(ledger)
            if given.beside is None
            else numbered_timeline(ledger, given.beside, given.numbers)
        )
        checked, unchanged = self._start(ledger, timeline)
        checked.in_prose = [each for each in checked.in_prose if each[0] < unchanged]
        for at in range(unchanged, len(timeline.passages)):
            runtime.checkpoint()
            checked.standing.go_to(at)
            slips = slips_at(checked.standing, timeline.passages[at], self._reader)
            checked.in_prose += ((at, slip_problem(given.story.id, each, self._reader)) for each in slips)
        in_lore = checked.outrun.problems(host, lore, timeline.passages, unchanged, runtime)
        checked.passages, self._checked = timeline.passages, checked
        return [*checked.in_ledger, *(problem for _, problem in checked.in_prose), *in_lore]

    def _start(self, ledger: Ledger, timeline: Timeline) -> tuple[_Checked, int]:
        """Also returns how many passages need no new check. A standing cannot go back."""
        old, self._checked = self._checked, None  # a check may be stopped halfway
        reader, new = self._reader, timeline.passages
        reader.know(ledger.entities.values(), new)
        names = [each.name for each in ledger.line.scenes]
        basis = (ledger.entities, names, timeline.changes, reader.names.key)
        if old and old.basis == basis:
            last = max(len(old.passages) - 1, 0)
            if len(new) > last and new[:last] == old.passages[:last]:
                return old, last
        standing = Standing(ledger, timeline.changes, reader.language)
        in_ledger = ledger_contradictions(ledger)
        return _Checked(basis, in_ledger, standing, OutrunLore(ledger, timeline, reader)), 0
