"""The star that marks an entry as one that the tuner should keep in the budget."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from studio.project.edit import Change
from studio.project.records import Preference
from studio.ui.core.session import Session
from studio.ui.theme.icons import icon
from studio.workflows.tune.tuning import star, starred


class StarButton(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry_id = ""
        self.is_on: bool | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("A star says that this entry matters. The tuner tries to keep it from being cut.")
        self.clicked.connect(self._toggle)
        session.changed.connect(self._note_change)
        self.show_entry("")

    def show_entry(self, entry_id: str) -> None:
        self._entry_id = entry_id
        if (is_on := entry_id in starred(self._session.library)) != self.is_on:
            self.is_on = is_on
            self.setIcon(icon("star-fill", "warning") if is_on else icon("star"))
            self.setAccessibleName("Remove the star" if is_on else "Star")

    def _note_change(self, change: Change) -> None:
        if change.touches(Preference):
            self.show_entry(self._entry_id)

    def _toggle(self) -> None:
        self._session.apply(star(self._session.library, [self._entry_id], is_on=not self.is_on))
