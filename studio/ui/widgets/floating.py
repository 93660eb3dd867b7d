"""A card that lies over a page, so that nothing moves when it comes or goes."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStyle, QWidget

_MARGIN = 10


class Floating(QFrame):
    def __init__(self, page: QWidget, place: Qt.AlignmentFlag, letters: int) -> None:
        """It is at most as wide as that many letters."""
        super().__init__(page)
        self._page, self._place, self._letters = page, place, letters
        page.installEventFilter(self)
        self.hide()

    def fit(self) -> None:
        room = self._page.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        width = max(self._letters * self.fontMetrics().averageCharWidth(), self.minimumSizeHint().width())
        width = min(width, room.width())
        size = QSize(width, self.heightForWidth(width))
        self.setGeometry(QStyle.alignedRect(self.layoutDirection(), self._place, size, room))
        self.raise_()

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self.fit()
        return False
