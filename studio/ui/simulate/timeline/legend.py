"""What the timeline's colours and shapes mean."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.continuity.layers import Layer
from studio.engine.results import Outcome
from studio.lore.tiers import Tier
from studio.ui.theme.symbols import LAYERS, OUTCOMES, TIERS, draw_cell
from studio.ui.theme.theme import color, small_font


class Legend(QWidget):
    def __init__(self, *, with_outcomes: bool = True) -> None:
        super().__init__()
        self._outcomes = [*filter(None, Outcome)] if with_outcomes else []
        self._tiers: Sequence[Tier | Layer] = ()

    def show_tiers(self, tiers: Sequence[Tier | Layer]) -> None:
        self._tiers = tiers
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        keys: list[Tier | Layer | Outcome] = [*self._tiers, *self._outcomes]
        left = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small_font())
            for key in keys:
                text = key.label if isinstance(key, Tier | Layer) else OUTCOMES[key].text
                left += 12 * (key is Outcome.FIRED)
                width = painter.fontMetrics().horizontalAdvance(text)
                if left + 16 + width > self.width():
                    break
                swatch = QRectF(left, self.height() / 2 - 7, 13, 14)
                if isinstance(key, Tier):
                    painter.fillRect(swatch.adjusted(4, 1, -3, -1), color(TIERS[key].color))
                elif isinstance(key, Layer):
                    painter.fillRect(swatch.adjusted(4, 1, -3, -1), color(LAYERS[key].color))
                else:
                    draw_cell(painter, swatch, key)
                painter.setPen(color("muted"))
                painter.drawText(
                    QRectF(left + 16, 0, width + 2, self.height()), Qt.AlignmentFlag.AlignVCenter, text
                )
                left += 16 + width + 9
