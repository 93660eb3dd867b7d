"""Shares an open project among the window's parts, and makes their edits."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.project.edit import Change, Edit, subject_of
from studio.project.project import PreparedEdit, Project
from studio.project.records import Preference
from studio.ui.core.actions import ActionRegistry
from studio.ui.core.edit_result import EditResult
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.waiting import on_own_thread, waiting_dialog
from studio.workflows.simulate import simulation


class Navigator(QObject):
    """The places that one feature can ask another to show, without importing it."""

    to_record = Signal(str)  # a record's id, to be opened in its workspace
    to_passage = Signal(str, int, int)  # the id of the record just opened, and a span of its text to select
    to_prose = Signal(str, str, int, int)  # the ids of a story and of its message or scene, and a span
    to_selection = Signal(object)  # records' ids, to be selected in the tree
    to_chat = Signal()  # the simulated chat, ready for typing
    to_turn = Signal(int, object)  # a turn of the present replay, and an entry's id or None
    to_travel = Signal(object)  # the view of how hosts differ, and the Delivery to show it for
    to_map = Signal()  # around the selected entry
    to_budget = Signal()  # the control that explains and changes it
    to_sending = Signal(str)  # a book's id, to be sent to SillyTavern
    to_sillytavern = Signal()  # its chats and books, to choose from


_MANY_RECORDS = 2000  # fewer are written before a dialog could be read


T = TypeVar("T")


@dataclass(frozen=True)
class ViewState(Generic[T]):
    """A view state is a JSON value that the window remembers in the project, under a stored name."""

    name: str
    default: T


class Session(QObject):
    changed = Signal(object)  # a Change: an edit, an undo or a redo
    setup_changed = Signal()  # another chat, card, persona, profile or set of books was picked
    news = Signal(object)
    saved_changed = Signal()
    closing = Signal()  # the last chance to `remember`

    def __init__(self, project: Project, parent: QWidget) -> None:
        super().__init__(parent)
        self._window = parent
        self.project = project
        self.library = project.library
        self.navigator = Navigator(self)
        self.tasks = Tasks(self.report)
        self.registry = ActionRegistry(parent, self.tasks)
        self.setup = simulation.stored_setup(self.library)
        self.is_saved = True
        self._end_write: Callable[[], None] | None = None  # while a large edit is written on its thread
        self._waiting: deque[Callable[[], None]] = deque()  # the edits that came meanwhile
        self._cancelled_ids: set[str] = set()  # the records of the last large edit, if it was not made

    @property
    def resolved(self) -> simulation.ResolvedSetup:
        return simulation.resolve_setup(self.library, self.setup)

    def apply(self, edit: Edit, *, undoable: bool = True) -> EditResult:
        """Makes a small edit at once, and a large one behind a dialog. A full disk only delays the saving."""
        prepare, result = (
            partial(self.project.prepare, edit, undoable=undoable),
            EditResult(self.finish_writing),
        )
        if self._end_write:
            self._waiting.append(partial(self._write_late, prepare, prepare().change, result))
            return result
        return self._write(prepare(), "Saving", result)

    def apply_and_offer_undo(self, edit: Edit, news: str = "") -> EditResult:
        """Makes an edit without asking first, then says what it did and offers to undo it."""
        return self.apply(edit).then(
            lambda change: self._offer_undo(news or edit.done) if change.pairs else None
        )

    def undo(self) -> EditResult:
        return self._step(self.project.undo_stack.done, self.project.prepare_undo, "Undoing")

    def redo(self) -> EditResult:
        return self._step(self.project.undo_stack.undone, self.project.prepare_redo, "Redoing")

    def finish_writing(self) -> None:
        """Blocks until a large edit that is under way has ended, and so have those that wait for it."""
        while self._end_write:
            self._end_write()

    def retry(self) -> bool:
        """Writes the edits that the disk refused, and tells whether none is left."""
        self.finish_writing()
        if not self.is_saved:
            self.is_saved = self.project.retry()
            self.saved_changed.emit()
        return self.is_saved

    def choose(self, **choices: Any) -> None:
        """Changes what is simulated."""
        self.setup = replace(self.setup, **choices)
        self._store_quietly(simulation.store_setup(self.setup))
        self.setup_changed.emit()

    def choose_card(self, card: Card) -> None:
        """Goes to the card's latest chat, or to a new one."""
        if self.resolved.card != card:
            own_chats = [chat.id for chat in self.library.all(Chat) if chat.card_id == card.id]
            self.choose(chat_id=own_chats[-1] if own_chats else None, card_id=card.id, books={})

    def recall(self, state: ViewState[T]) -> T:
        stored = self.library.preference(state.name)
        return stored if isinstance(stored, type(state.default)) else state.default

    def remember(self, state: ViewState[T], value: T) -> None:
        self._store_quietly(Edit(state.name, [Preference(id=state.name, value=value)]))

    def announce(self, text: str, details: Sequence[str] = (), **options: Any) -> None:
        """Shows a message in the banner. The options are those of `BannerMessage`."""
        self.news.emit(BannerMessage(text, details, **options))

    def report(self, message: str) -> None:
        self.announce(message, is_error=True)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Ends the block at an error that is meant for the user, and shows it."""
        try:
            yield
        except StudioError as error:
            self.report(str(error))

    def close(self) -> None:
        self.finish_writing()
        self.closing.emit()
        self.tasks.cancel_all()
        self.project.close()

    def _store_quietly(self, edit: Edit) -> None:
        """Stores a choice, and ignores a failure, which the next real edit will report."""
        if self._end_write:
            self._waiting.append(partial(self._store_quietly, edit))
        else:
            with suppress(StudioError):
                self.project.apply(edit, undoable=False)

    def _offer_undo(self, news: str) -> None:
        steps = self.project.undo_stack.done
        step = steps[-1]

        def undo() -> None:
            if steps and steps[-1] is step:
                self.undo()
            else:
                self.announce("There have been other edits since. Edit ▸ Undo steps back through them.")

        self.announce(news, offer=("Undo", undo), fleeting=True)

    def _step(self, steps: Sequence[Change], prepare: Callable[[], PreparedEdit], doing: str) -> EditResult:
        """Does nothing during a large edit, after which the step would be another."""
        result = EditResult(self.finish_writing)
        if steps and not self._end_write:
            return self._write(prepare(), doing, result)
        result.end(None)
        return result

    def _write_late(self, prepare: Callable[[], PreparedEdit], planned: Change, result: EditResult) -> None:
        """Makes an edit that had to wait, unless it would overwrite what was changed meanwhile."""
        if any(subject_of(pair).id in self._cancelled_ids for pair in planned.pairs):
            result.end(None)  # it carries on what the user has just cancelled
        elif all(self.library.record(subject_of(pair).id) in pair for pair in planned.pairs):
            self._write(prepare(), "Saving", result)
        else:
            self.report("That edit could not be made, since another changed the same things first.")
            result.end(None)

    def _write(self, prepared: PreparedEdit, doing: str, result: EditResult) -> EditResult:
        size = len(prepared.change.pairs)
        progress = Progress(f"{doing} {size:,} changes…")
        write = partial(self.project.write, prepared, progress, hold=True)
        if size < _MANY_RECORDS or self.project.unsaved:
            result.end(self._finish(prepared, write))
            return result

        def end() -> None:
            if self._end_write is not end:
                return
            futures.wait([written])
            self._end_write = None
            try:
                change = self._finish(prepared, written.result)
                self._cancelled_ids = {subject_of(pair).id for pair in prepared.change.pairs if not change}
                result.end(change)
                if change and progress.cancelled.is_set():
                    self.announce("It was too late to cancel, so the change was made.")
            finally:
                while self._waiting and not self._end_write:
                    self._waiting.popleft()()

        async def show_progress() -> None:
            parent = QApplication.activeModalWidget() or self._window
            with waiting_dialog(parent, "One moment", progress), suppress(Exception):  # `end` reports it
                await asyncio.wrap_future(written)
            end()

        written, self._end_write = on_own_thread(write, is_expendable=False), end
        self.tasks.start(show_progress())
        return result

    def _finish(self, prepared: PreparedEdit, write: Callable[[], None]) -> Change | None:
        try:
            write()
        except Cancelled:
            self.announce("Cancelled. Nothing was changed.", fleeting=True)
            return None
        except StudioError as error:
            self.report(f"That edit could not be made. {error}")
            return None
        self.project.finish(prepared)
        if self.is_saved and self.project.unsaved:
            self.is_saved = False
            self.saved_changed.emit()
        if prepared.change.pairs:
            self.changed.emit(prepared.change)
        return prepared.change
