"""Which mind is open, and what can be done to it as a whole."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.continuity.records import Entity, EntityKind, Mind
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.dialogs import ask_line
from studio.workflows.story import minds


class MindCommands(QObject):
    opened = Signal()

    def __init__(self, session: Session, focus: StoryFocus, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._library, self._focus, self._window = session, session.library, focus, window
        self._mind_id: str | None = None

    @property
    def minds(self) -> tuple[Mind, ...]:
        return self._library.inside(Mind, story.id) if (story := self._focus.story) else ()

    @property
    def mind(self) -> Mind | None:
        return next((each for each in self.minds if each.id == self._mind_id), next(iter(self.minds), None))

    def open(self, mind_id: str) -> None:
        self._mind_id = mind_id
        self.opened.emit()

    def add(self) -> None:
        self._session.tasks.start(self._add())

    def rename(self) -> None:
        self._session.tasks.start(self._rename())

    def delete(self) -> None:
        if mind := self.mind:
            self._session.apply_and_offer_undo(minds.delete_mind(self._library, mind))

    def export(self) -> None:
        from studio.ui.story.minds.export_dialog import MindExportDialog

        if mind := self.mind:
            MindExportDialog(self._window, self._session, mind).present()
        else:
            self._session.report("This story has no mind to export yet.")

    async def _add(self) -> None:
        if (story := self._focus.story) is None:
            raise StudioError("A mind belongs to a story. Start one first.")
        taken = {each.name.casefold() for each in self.minds}
        characters = (
            each.name for each in self._library.inside(Entity, story.id) if each.kind is EntityKind.CHARACTER
        )
        likely = next((name for name in characters if name.casefold() not in taken), "")
        if name := await ask_line(self._window, "New mind", "The character’s name", likely):
            edit = minds.add_mind(self._library, story.id, name)
            if self._session.apply(edit):
                self._session.navigator.to_record.emit(edit.first(Mind).id)

    async def _rename(self) -> None:
        mind = self.mind
        if mind and (name := await ask_line(self._window, "Rename", "The character’s name", mind.name)):
            self._session.apply(minds.rename_mind(self._library, mind, name))
