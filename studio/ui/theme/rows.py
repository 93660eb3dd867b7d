"""Pieces of the rows that lists paint themselves."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from studio.ui.theme.theme import color


def draw_backdrop(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """The style sheet's look for a selected or hovered row."""
    option.widget.style().drawPrimitive(
        QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
    )


def draw_line(painter: QPainter, rect: QRect, text: str, font: QFont, role: str) -> None:
    """Elided to fit."""
    painter.setFont(font)
    painter.setPen(color(role))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, shown)
