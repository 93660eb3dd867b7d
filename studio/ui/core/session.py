"""An open project as the window's parts share it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.project.edit import Change, Edit
from studio.project.project import Project
from studio.project.records import Preference
from studio.ui.core.actions import ActionRegistry
from studio.ui.core.navigator import Navigator
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.busy import busy
from studio.workflows.simulate import simulation

_MANY_RECORDS = 2000  # fewer are written before a notice could be read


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

    @property
    def resolved(self) -> simulation.ResolvedSetup:
        return simulation.resolve_setup(self.library, self.setup)

    def apply(self, edit: Edit, *, undoable: bool = True) -> bool:
        """False if it was refused; the user has then been told. A full disk only delays it."""
        return self._make(edit, undoable=undoable) is not None

    def apply_and_offer_undo(self, edit: Edit, news: str = "") -> bool:
        """Sweeping edits never ask first; they say what they did, with a way back."""
        change = self._make(edit, undoable=True)
        if change is None or not change.pairs:
            return change is not None
        steps = self.project.undo_stack.done
        step = steps[-1]

        def undo() -> None:
            if steps and steps[-1] is step:
                self.undo()
            else:
                self.announce("There have been other edits since. Edit ▸ Undo steps back through them.")

        self.announce(news or edit.done, offer=("Undo", undo), fleeting=True)
        return True

    def undo(self) -> Change | None:
        done = self.project.undo_stack.done
        return self._write(self.project.undo, "Undoing", len(done[-1].pairs)) if done else None

    def redo(self) -> Change | None:
        undone = self.project.undo_stack.undone
        return self._write(self.project.redo, "Redoing", len(undone[-1].pairs)) if undone else None

    def retry(self) -> bool:
        """Writes the edits that the disk refused. True if none is left."""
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
        self.closing.emit()
        self.tasks.cancel_all()
        self.project.close()

    def _store_quietly(self, edit: Edit) -> None:
        """A choice that cannot be stored is not worth an alarm; the next real edit will raise one."""
        with suppress(StudioError):
            self.project.apply(edit, undoable=False)

    def _make(self, edit: Edit, *, undoable: bool) -> Change | None:
        operation = partial(self.project.apply, edit, undoable=undoable)
        return self._write(operation, "Saving", len(edit.put) + len(edit.remove))

    def _write(self, operation: Callable[..., Change], doing: str, size: int) -> Change | None:
        with busy(self._window, f"{doing} {size:,} changes…", is_slow=size >= _MANY_RECORDS):
            try:
                change = operation(hold=True)
            except StudioError as error:
                self.report(f"That edit could not be made. {error}")
                return None
            if self.is_saved and self.project.unsaved:
                self.is_saved = False
                self.saved_changed.emit()
            if change.pairs:
                self.changed.emit(change)
            return change
