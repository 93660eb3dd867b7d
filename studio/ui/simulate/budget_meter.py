"""A turn's tokens against its budget, split by tier."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.engine.results import TurnSummary
from studio.ui.theme.symbols import TIERS
from studio.ui.theme.theme import color


class BudgetMeter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._turn: TurnSummary | None = None
        self.setFixedHeight(14)
        self.setAccessibleName("Tokens against the budget")

    def show_turn(self, turn: TurnSummary) -> None:
        self._turn = turn
        self.setToolTip(
            "\n".join(f"{tier.label}: {tokens:,}" for tier, tokens in turn.tokens_by_tier.items() if tokens)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (turn := self._turn) is None:
            return
        track = QPainterPath()
        track.addRoundedRect(QRectF(0, 3, self.width(), 8), 4, 4)
        scale = self.width() / max(turn.budget, turn.tokens, 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(track, color("border"))
            painter.setClipPath(track)
            left = 0.0
            for tier, symbol in TIERS.items():
                width = turn.tokens_by_tier.get(tier, 0) * scale
                painter.fillRect(QRectF(left, 0, width, self.height()), color(symbol.color))
                left += width
            painter.setClipping(False)
            if 0 < turn.budget < turn.tokens:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.fillRect(QRectF(turn.budget * scale - 1, 0, 2, self.height()), color("danger"))
