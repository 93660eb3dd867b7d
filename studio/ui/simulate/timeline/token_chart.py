"""Draws tokens per turn, stacked by tier, against the budget line."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from studio.engine.results import TurnSummary
from studio.ui.theme.symbols import LAYERS, TIERS
from studio.ui.theme.theme import color
from studio.workflows.simulate.layers import TurnShares

_HEADROOM = 1.12


def chart_ceiling(turns: Sequence[TurnSummary], layers: Sequence[TurnShares] = ()) -> float:
    story = (sum(share.tokens for share in shares) for shares in layers)
    tops = (turn.tokens + more for turn, more in zip(turns, story, strict=False))
    return _HEADROOM * max([1, *tops, *(max(turn.tokens, turn.budget) for turn in turns)])


def budget_line_y(area: QRectF, budget: int, ceiling: float) -> int:
    return round(area.bottom() - area.height() * budget / ceiling)


def draw_layers(
    painter: QPainter,
    area: QRectF,
    turns: Sequence[TurnSummary],
    layers: Sequence[TurnShares],
    ceiling: float,
) -> None:
    """Draws the layers on top of the lore, and narrower, since its budget does not hold for them."""
    width, scale = area.width() / len(turns), area.height() / ceiling
    gap = width / 5 if width >= 5 else 0
    for column, (turn, shares) in enumerate(zip(turns, layers, strict=False)):
        left, top = area.left() + column * width + gap, area.bottom() - turn.tokens * scale
        for share in shares:
            top -= share.tokens * scale
            bar = QRectF(left, top, width - 2 * gap, share.tokens * scale)
            painter.fillRect(bar, color(LAYERS[share.layer].color))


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
