"""The button that brings an unused book into the replay."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from studio.ui.core.session import Session
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.menus import menu_text
from studio.workflows.simulate.absences import Absence


class AbsenceButton(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._absence: Absence | None = None
        self.setProperty("look", "link")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Use the book in this replay")
        self.clicked.connect(self._take_offer)
        self.hide()

    def offer(self, absence: Absence | None) -> None:
        self._absence = absence
        self.setVisible(bool(absence and absence.offer))
        if absence and absence.offer:
            self.setText(menu_text(absence.offer))
            self.setAccessibleName(absence.offer)
            self.setToolTip(tooltip(absence.sentence))

    def _take_offer(self) -> None:
        if absence := self._absence:
            if absence.edit:
                self._session.apply(absence.edit)
            self._session.choose(**absence.choices)
