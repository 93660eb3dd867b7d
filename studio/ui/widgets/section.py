"""A part of a form that folds away, and says in its heading what is set inside."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, small_font, strong_font
from studio.ui.widgets.basics import column, frame, rule
from studio.ui.widgets.item_views import draw_line


class Heading(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.summary = ""
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(160, self.fontMetrics().height() + 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        title_rect = self.rect().adjusted(32, 0, -12, 0)
        summary_rect = title_rect.adjusted(
            QFontMetrics(strong_font()).horizontalAdvance(self.text()) + 12, 0, 0, 0
        )
        with QPainter(self) as painter:
            if self.hasFocus() or self.underMouse():
                painter.fillRect(self.rect(), color("accent_soft" if self.hasFocus() else "hover"))
            caret = "caret-down-bold" if self.isChecked() else "caret-right-bold"
            draw_icon(painter, QRect(14, (self.height() - 11) // 2, 11, 11), caret)
            draw_line(painter, title_rect, self.text(), strong_font(), "text")
            draw_line(painter, summary_rect, self.summary, small_font(), "accent", right=True)


class Section(QWidget):
    def __init__(self, title: str, *content: QWidget) -> None:
        super().__init__()
        self.heading = Heading(title)
        self.body = frame(column(*content, spacing=12, margins=(14, 4, 14, 14)))
        self.setLayout(column(self.heading, self.body, rule(), spacing=0))
        self.body.hide()
        self.heading.toggled.connect(self.body.setVisible)

    def show_summary(self, summary: str) -> None:
        if summary != self.heading.summary:
            self.heading.summary = summary
            self.heading.setAccessibleDescription(summary)
            self.heading.update()
