"""The head of the board: the cap, and how near the list is to it."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from studio.common.english import counted
from studio.continuity.memories.memory_list import ALMOST_OUT, LEAST_CAP, MOST_CAP, NEARLY_FULL, ListSettings
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import STRETCH, ElidedLabel, check_box, column, label, row
from studio.ui.widgets.choosers import NumberBox


class Gauge(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.share = 0.0
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = "danger" if self.share >= ALMOST_OUT else "warning" if self.share >= NEARLY_FULL else "accent"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for role, share in (("border", 1.0), (fill, min(self.share, 1))):
                painter.setBrush(color(role))
                painter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 4, 4)


class BoardHead(QFrame):
    chosen = Signal(object)  # ListSettings

    def __init__(self) -> None:
        super().__init__()
        self._settings = ListSettings()
        self.fill = label(look="heading")
        self.note = ElidedLabel(look="help")
        self.gauge = Gauge()
        self.capped = check_box("Cap at", "Beyond it, the least recently used are forgotten.")
        self.cap = NumberBox("Cap", (LEAST_CAP, MOST_CAP))
        self.cap.setKeyboardTracking(False)  # or typing 50 would first cap the list at 5
        self.auto_show = check_box("Show on change", "Bring this board forward when the list changes.")
        top = row(self.fill, STRETCH, self.capped, self.cap, 8, self.auto_show)
        self.setLayout(column(top, self.gauge, self.note, spacing=6, margins=(12, 8, 12, 8)))
        self.setProperty("look", "card")
        self.capped.clicked.connect(lambda on: self.chosen.emit(replace(self._settings, capped=on)))
        self.cap.edited.connect(lambda cap: self.chosen.emit(replace(self._settings, cap=int(cap))))
        self.auto_show.clicked.connect(lambda on: self.chosen.emit(replace(self._settings, auto_show=on)))

    def show_list(self, settings: ListSettings, count: int, at_risk: int) -> None:
        self._settings = settings
        self.capped.setChecked(settings.capped)
        self.cap.show_number(settings.cap)
        self.auto_show.setChecked(settings.auto_show)
        self.auto_show.setEnabled(settings.capped)
        self.fill.setText(f"{count:,} / {settings.cap:,}" if settings.capped else counted(count, "memory"))
        self.gauge.share = count / settings.cap
        self.gauge.setVisible(settings.capped)
        self.gauge.update()
        order = "Most recently used first."
        if at_risk:
            self.note.setText(f"{self.gauge.share:.0%} full. The last {at_risk} are at risk. {order}")
        else:
            self.note.setText(f"{self.gauge.share:.0%} full. {order}" if settings.capped else order)
