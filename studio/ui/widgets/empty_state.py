"""What a pane shows when it has nothing else: why, and what to do next."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.ui.theme.icons import draw_icon
from studio.ui.widgets.basics import STRETCH, column, label, row


class IconBadge(QWidget):
    def __init__(self, name: str, size: int = 16, role: str = "muted") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.show_icon(name, role)

    def show_icon(self, name: str, role: str = "muted") -> None:
        self._icon = (name, role)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_icon(painter, QRect(0, 0, self.width(), self.height()), *self._icon)


class EmptyState(QWidget):
    def __init__(self, icon_name: str, title: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self.badge = IconBadge(icon_name, 44, "faint")
        self.title = label(title, "strong", wrap=True)
        self.advice = label(advice, "muted", wrap=True)
        for text in (self.title, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        centred = (
            row(STRETCH, self.badge, STRETCH),
            self.title,
            self.advice,
            6,
            row(STRETCH, *buttons, STRETCH),
        )
        self._column = column(STRETCH, *centred, STRETCH, spacing=6, margins=24)
        self.setLayout(self._column)

    def add_below(self, part: QWidget) -> None:
        self._column.insertLayout(self._column.count() - 1, row(STRETCH, part, STRETCH))

    def say(self, icon_name: str, title: str, advice: str) -> None:
        self.badge.show_icon(icon_name, "faint")
        self.title.setText(title)
        self.advice.setText(advice)
