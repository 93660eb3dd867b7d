"""Gives wrapping content the height that it needs, up to a share of the window, and then scrolls it."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

_SHARE_OF_WINDOW = 0.17


class Capped(QScrollArea):
    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.verticalScrollBar().rangeChanged.connect(self.show_focus)

    def show_focus(self) -> None:
        if (focused := self._content.focusWidget()) and focused.hasFocus():
            self.ensureWidgetVisible(focused, 0, 6)

    def fit(self) -> None:
        needed = self._content.heightForWidth(self.width())
        self.setFixedHeight(min(needed, round(self.window().height() * _SHARE_OF_WINDOW)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scroll area already watches its content."""
        if watched is self.widget() and event.type() == QEvent.Type.LayoutRequest:
            self.fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()
