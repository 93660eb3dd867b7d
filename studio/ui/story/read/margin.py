"""The open story as the Read view needs it: its passages at once, and what they propose soon after."""

from collections import defaultdict
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.checks.problem import Problem
from studio.continuity.entity_suggestions import Suggestion
from studio.continuity.ledger import Ledger
from studio.continuity.prose.moments import Moments
from studio.continuity.prose.names import Mention, Names
from studio.continuity.prose.reader import ParsedProse
from studio.continuity.prose.status_fields import maps_variables
from studio.continuity.prose.timeline import Timeline, story_timeline
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.project.records import PendingExtraction, Silence
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.ledger.status_dialog import story_variables
from studio.ui.story.read.notes import Note, change_note, offer_note, slip_note
from studio.workflows.problems.checking import silences
from studio.workflows.story.ledger.offers import Offer, Reading
from studio.workflows.story.ledger.review import reading_job

_NEAR = 60  # passages from the last decision on, which are read before the rest


class Margin(QObject):
    """Proposals and slips stay until the next are in, so that nothing flickers, unless their text changed."""

    changed = Signal()

    def __init__(self, view: QWidget, session: Session, engine: LiveResults) -> None:
        super().__init__(view)
        self._session, self._engine, problems = session, engine, engine.problems
        self._library, self._problems, self._view = session.library, problems, view
        self.ledger: Ledger | None = None
        self.timeline = Timeline([], [])
        self.moments = Moments(self.timeline)
        self.reading: Reading | None = None
        self.rows: dict[str, int] = {}  # by the passage's id
        self.scenes: dict[str, range] = {}  # their rows, by id
        self.waiting: list[Note] = []  # for the author, in the story's order
        self.rejected: list[Offer] = []
        self._offered: list[Note] = []
        self._slip_notes: list[Note] = []
        self._slips_of: tuple[object, object] = (None, None)  # the problems and the rows that they came from
        self._waiting_at: dict[int, list[Note]] = {}
        self._settled: set[object] = set()  # the keys of notes that were dealt with since the last reading
        self.decided_at: int | None = None  # the passage of a decision that has not been read again yet
        self._fresh = range(0)  # the passages whose proposals are current while the rest is being read
        self.names, self._parsed = Names(()), ParsedProse()
        self.job = LatestJob(self, session, self._read, self._show, while_visible=view)
        self.job.stopped.connect(self._forget_fresh)
        problems.changed.connect(self.refresh)
        session.changed.connect(self._note_change)

    def follow(self, ledger: Ledger) -> None:
        if ledger is self.ledger:
            return
        before, timeline = self.timeline.passages, story_timeline(ledger)
        if not (self.ledger and self.ledger.line.story.id == ledger.line.story.id):
            self.reading, self._offered = None, []
        self.ledger, self.timeline, self.moments = ledger, timeline, Moments(timeline)
        self.names = self._parsed.names(ledger.entities.values(), timeline.passages)
        if timeline.passages != before:
            self.rows = {each.id: at for at, each in enumerate(timeline.passages)}
            self.scenes = {}
            for at, each in enumerate(timeline.passages):
                self.scenes[each.scene_id] = range(
                    self.scenes.get(each.scene_id, range(at, at)).start, at + 1
                )
            if timeline.passages[: len(before)] != before:
                self._offered = []
        self.job.restart()
        self._gather()

    def notes(self, at: int) -> list[Note]:
        assert self.ledger is not None
        entities, line = self.ledger.entities, self.ledger.line
        recorded = [
            change_note(
                each, entities[each.change.entity_id].name, line.is_stale(each.change, each.change.scene_id)
            )
            for each in self.moments.by_passage.get(at, ())
        ]
        return sorted([*recorded, *self._waiting_at.get(at, ())], key=lambda each: each.start)

    def mentions(self, at: int) -> list[Mention]:
        return self.names.mentions(self.timeline.passages[at].text)

    def name_of(self, entity_id: str) -> str:
        return self.names.by_id.get(entity_id, entity_id)

    def is_fresh(self, note: Note) -> bool:
        """What a note would record depends on the ledger, so an outdated one must not be accepted."""
        return self._problems.is_current if isinstance(note.subject, Problem) else self.has_read(note.at)

    def has_read(self, at: int) -> bool:
        return self.job.is_current or at in self._fresh

    def settle(self, note: Note) -> None:
        self._settled.add(note.key)
        if isinstance(note.subject, Problem):  # or the check would hold up the next proposal
            self._problems.hurry()
        self._gather()

    async def _read(self) -> Reading | None:
        if (ledger := self.ledger) is None or self._library.record(ledger.line.story.id) is None:
            return None
        story = ledger.line.story
        variables = await story_variables(self._session, self._engine, story) if maps_variables(story) else {}
        job, run = reading_job(self._library, story, variables), self._engine.background.run
        if (at := self.decided_at) is not None and (near := range(len(self.rows))[at : at + _NEAR]):
            self._show_near(near, await run(replace(job, only=near)))
        return await run(job)

    def _show_near(self, near: range, reading: Reading) -> None:
        def stays(note: Note) -> bool:
            is_name = isinstance(note.subject, Offer) and isinstance(note.subject.what, Suggestion)
            return is_name or note.at not in near

        new = [offer_note(each, self.names.by_id) for each in reading.offers]
        self._offered, self._fresh = [*filter(stays, self._offered), *new], near
        self._settled -= {each.key for each in new}
        self._gather()

    def _forget_fresh(self) -> None:
        self._fresh = range(0)

    def _show(self, reading: Reading | None) -> None:
        self.reading, self.decided_at = reading, None
        self._offered = [offer_note(each, self.names.by_id) for each in reading.offers] if reading else []
        self._settled -= {each.key for each in self._offered}
        self._gather()

    def _note_change(self, change: Change) -> None:
        if change.touches(PendingExtraction, Entry, Card):
            self.job.restart()
        if change.touches(Silence):
            self.refresh()

    def refresh(self) -> None:
        if self._view.isVisible():
            self._gather()

    def _slips(self) -> list[Note]:
        by_subject, passages = self._problems.by_entry, self.timeline.passages
        if self._slips_of[0] is not by_subject or self._slips_of[1] is not self.rows:
            story_id = self.ledger.line.story.id if self.ledger else ""
            self._slips_of = by_subject, self.rows
            self._slip_notes = [
                slip_note(at, problem, passages[at])
                for passage_id, at in self.rows.items()
                for problem in by_subject.get(passage_id, ())
                if (span := problem.subject.span)
                and problem.subject.container_id == story_id
                and span[1] <= len(passages[at].text)
            ]
        return self._slip_notes

    def _gather(self) -> None:
        if self.job.is_current and self._problems.is_current:
            self._settled.clear()
        silenced = silences(self._library)
        self.rejected = [
            each.subject for each in self._offered if each.key in silenced and isinstance(each.subject, Offer)
        ]
        notes = [each for each in self._offered if each.key not in silenced]
        notes += self._slips()
        unique = {each.key: each for each in notes if each.key not in self._settled}
        self.waiting = sorted(unique.values(), key=lambda each: (each.at, each.start))
        self._waiting_at = defaultdict(list)
        for each in self.waiting:
            self._waiting_at[each.at].append(each)
        self.changed.emit()
