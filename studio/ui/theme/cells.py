"""Verdicts as the cells of a map. Each has a shape as well as a colour, wherever there is room for one."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from studio.engine.results import Outcome
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.theme.theme import color, faded

SMALLEST_SHAPE = 7


def draw_cell(painter: QPainter, cell: QRectF, outcome: int) -> None:
    box, role = cell.adjusted(1, 1.5, -1, -1.5), OUTCOMES[Outcome(outcome)].color
    middle, reach = box.center(), min(box.width(), box.height()) / 2 - 1.5
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color(role))
    if outcome == Outcome.FIRED:
        painter.drawRoundedRect(box, 2, 2)
    elif outcome == Outcome.STICKY:
        painter.drawRoundedRect(box.adjusted(0, box.height() / 4, 0, -box.height() / 4), 2, 2)
    elif outcome == Outcome.CUT:
        painter.setBrush(faded(role, 0.2))
        painter.drawRoundedRect(box, 2, 2)
        painter.setPen(QPen(color(role), 1.6))
        for slope in (reach, -reach):
            painter.drawLine(
                QLineF(middle.x() - reach, middle.y() - slope, middle.x() + reach, middle.y() + slope)
            )
    elif outcome == Outcome.BLOCKED:
        painter.drawEllipse(middle, 2.5, 2.5)


def draw_cells(painter: QPainter, area: QRectF, rows: list[bytes]) -> None:
    """Draws rows of outcomes, all of one length, spread over the area."""
    if not rows or not rows[0]:
        return
    width, height = area.width() / len(rows[0]), area.height() / len(rows)
    if min(width, height) < SMALLEST_SHAPE:
        pixels = b"".join(rows)
        image = QImage(pixels, len(rows[0]), len(rows), len(rows[0]), QImage.Format.Format_Indexed8)
        image.setColorTable([color(OUTCOMES[each].color).rgba() if each else 0 for each in Outcome])
        # Shrunk without smoothing, a lone firing could fall between two pixels.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, min(width, height) < 1)
        painter.drawImage(area, image)
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for row, outcomes in enumerate(rows):
        for column, outcome in enumerate(outcomes):
            if outcome:
                draw_cell(
                    painter,
                    QRectF(area.left() + column * width, area.top() + row * height, width, height),
                    outcome,
                )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
