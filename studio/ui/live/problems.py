"""Keeps the list of the project's problems current."""

import asyncio
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, Signal

from studio.checks.findings import Findings, gather
from studio.checks.lore.basics import EMPTY_CONTENT, NO_KEYS
from studio.checks.problem import Problem, Severity
from studio.common.errors import StudioError
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.tiers import Binding
from studio.project.edit import Change
from studio.project.records import Silence
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.workflows.problems import checking
from studio.workflows.problems.jobs import FindProblems
from studio.workflows.problems.story_checking import StoryProblems
from studio.workflows.travel.published import changes_hosts, other_profiles

_PAUSE_MS = 400
_CHECKED = (Entry, Folder, Book, Binding, Card, Persona, Chat, Message, Profile)
_UNFINISHED = (EMPTY_CONTENT, NO_KEYS)


class Problems(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, vocabulary: ActiveTokenizer) -> None:
        super().__init__(session)
        self.findings = Findings()  # the last ones stay until the next are in, so nothing flickers
        self.worst_inside: Mapping[str, Severity] = {}  # by the id of a book or folder
        self.has_run = False
        self.failure = ""
        self._session, self._background, self._vocabulary = session, background, vocabulary
        self._found: Sequence[Problem] = ()
        self._in_lore: list[Problem] | None = None  # kept while only stories change
        self._in_stories = StoryProblems()
        self._of_stories = 0  # how many at the end of `_found`
        self._draft_id = ""  # a new entry is not reported as unfinished until its author leaves it
        self.job = LatestJob(self, session, self._check, self._show, delay_ms=_PAUSE_MS)
        session.changed.connect(self._note_change)
        session.setup_changed.connect(self._schedule)
        vocabulary.changed.connect(self._schedule)
        self._schedule()

    @property
    def by_entry(self) -> Mapping[str, Sequence[Problem]]:
        """Lists each entry's problems that are not silenced, the gravest first."""
        return self.findings.by_entry

    @property
    def is_current(self) -> bool:
        return self.job.is_current

    def hurry(self) -> None:
        """Skips the pause, after an edit that was not typed."""
        if not self.is_current:
            self.job.restart(at_once=True)

    def note_open_entry(self, entry_id: str) -> None:
        if self._draft_id not in ("", entry_id):
            self._draft_id = ""
            self._schedule()
            self.hurry()

    def _note_change(self, change: Change) -> None:
        if (draft := _blank_entry_made_by(change)) is not None:
            self._draft_id = draft.id
        if change.touches(*_CHECKED) or changes_hosts(self._session.library, change):
            self._schedule()
        elif change.touches(Story, Scene, Entity, StateChange):
            self.job.restart()
        if change.touches(Silence):
            self._show(gather(self._found, checking.silences(self._session.library)))

    def _show(self, findings: Findings) -> None:
        self.findings, self.worst_inside = findings, checking.worst_inside(self._session.library, findings)
        self.changed.emit()

    def _schedule(self) -> None:
        self._in_lore = None
        self.job.restart()

    async def _check_stories(self) -> str:
        """Returns what went wrong. The stories' problems are shown at once, as the lore's can take long."""
        library, stories = self._session.library, self._in_stories
        before = stories.found
        if library.all(Story) or before:
            try:
                stories.take(await self._background.run(stories.job(library, self._session.resolved)))
            except StudioError as error:
                self._in_stories = StoryProblems()
                return str(error)
        if self._in_lore is None and stories.found != before:
            self._found = [*self._found[: len(self._found) - self._of_stories], *stories.found]
            self._of_stories = len(stories.found)
            self._show(gather(self._found, checking.silences(library)))
        return ""

    async def _check(self) -> Findings:
        library = self._session.library
        failure = await self._check_stories()
        if self._in_lore is None:
            request = checking.check_request(
                library, self._session.resolved, self._vocabulary.name or "estimate"
            )
            others = other_profiles(library, request.lore.profile)
            try:
                found = await self._background.run(FindProblems(request, others))
                draft = self._draft_id
                self._in_lore = [
                    p for p in found if not (p.subject.record_id == draft and p.rule in _UNFINISHED)
                ]
            except StudioError as error:
                failure = str(error)
        found = [*(self._in_lore or ()), *self._in_stories.found]
        silences = checking.silences(library)
        findings = await asyncio.to_thread(gather, found, silences)
        self._found, self.failure, self.has_run = found, failure, True
        self._of_stories = len(self._in_stories.found)
        return (
            findings if silences == checking.silences(library) else gather(found, checking.silences(library))
        )


def _blank_entry_made_by(change: Change) -> Entry | None:
    made = [after for before, after in change.pairs if before is None and isinstance(after, Entry)]
    written = (fields.TITLE, fields.KEYS, fields.CONTENT)
    return made[0] if len(made) == 1 and not any(made[0].values.get(each.name) for each in written) else None
