"""Draws tokens per turn, stacked by tier, against the budget line."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from studio.activation.views import TurnSummary
from studio.ui.look.symbols import TIERS
from studio.ui.look.theme import color

_HEADROOM = 1.12


def chart_ceiling(turns: Sequence[TurnSummary]) -> float:
    return _HEADROOM * max((max(turn.tokens, turn.budget, 1) for turn in turns), default=1)


def budget_line_y(area: QRectF, budget: int, ceiling: float) -> int:
    return round(area.bottom() - area.height() * budget / ceiling)


def draw_token_chart(painter: QPainter, area: QRectF, turns: Sequence[TurnSummary], ceiling: float) -> None:
    width, scale = area.width() / len(turns), area.height() / ceiling
    gap = 1 if width >= 5 else 0
    colors = {tier: color(symbol.color) for tier, symbol in reversed(TIERS.items())}
    for column, turn in enumerate(turns):
        left, top = area.left() + column * width + gap, area.bottom()
        for tier, fill in colors.items():
            if tokens := turn.tokens_by_tier.get(tier):
                top -= tokens * scale
                painter.fillRect(QRectF(left, top, width - 2 * gap, tokens * scale), fill)
        if turn.overflowed:
            painter.fillRect(QRectF(left, area.top(), width - 2 * gap, 3), color("danger"))
    if budget := turns[0].budget:
        y = budget_line_y(area, budget, ceiling)
        painter.setPen(QPen(color("muted"), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(area.left(), y, area.right(), y))
