"""The symbols for outcomes, tiers and severities, and the cells that draw outcomes."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from studio.checks.problem import Severity
from studio.continuity import layers
from studio.engine.results import Outcome
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.tiers import Tier
from studio.ui.theme.theme import color, faded

SMALLEST_SHAPE = 7


class Symbol(NamedTuple):
    icon: str
    color: str
    text: str


OUTCOMES = {
    Outcome.FIRED: Symbol("check-circle-fill", "good", "Fired"),
    Outcome.STICKY: Symbol("push-pin-fill", "info", "Sticky"),
    Outcome.CUT: Symbol("x-circle-fill", "danger", "Cut"),
    Outcome.BLOCKED: Symbol("prohibit-bold", "warning", "Blocked"),
    Outcome.SILENT: Symbol("circle-dashed", "faint", "Silent"),
}

SEVERITIES = {
    Severity.ERROR: Symbol("warning-octagon-fill", "danger", "Error"),
    Severity.WARNING: Symbol("warning-fill", "warning", "Warning"),
    Severity.HINT: Symbol("lightbulb", "muted", "Hint"),
}

TIERS = {
    Tier.CHAT: Symbol("chats", "series_1", "Books that apply in one chat only."),
    Tier.PERSONA: Symbol("user", "series_2", "Books that apply whenever you play a certain persona."),
    Tier.CHARACTER: Symbol(
        "identification-card", "series_3", "Books that apply in every chat with a character."
    ),
    Tier.GLOBAL: Symbol("globe", "series_4", "Books that apply in every chat."),
    Tier.PROJECT: Symbol(
        "folder-notch", "series_5", "terva: lore of a workspace, loaded once it is trusted."
    ),
    Tier.PERSONAL: Symbol("house", "series_6", "terva: your own lore, loaded everywhere."),
    Tier.BUNDLE: Symbol("package", "series_7", "terva: lore that comes with an extension."),
}

LAYERS = {
    layer: Symbol(name, f"layer_{layer.name}", layer.label)
    for layer, name in zip(layers.LAYERS, ("bookmark-simple", "table", "film-strip", "brain"), strict=True)
}


def entry_symbol(entry: Entry) -> Symbol:
    if entry.get(fields.DISABLED):
        return Symbol("circle-dashed", "faint", "switched off")
    if entry.get(fields.CONSTANT):
        return Symbol("diamond-fill", "accent", "constant")
    if not any(entry.get(fields.KEYS)):
        return Symbol("circle", "muted", "no keys")
    return Symbol("key", "muted", "keyed")


def describe_cell(turn_name: str, outcome: Outcome, similarity: float | None) -> str:
    score = "" if similarity is None else f", similarity {similarity:.2f}"
    return f"{turn_name}: {OUTCOMES[outcome].text.lower()}{score}"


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
