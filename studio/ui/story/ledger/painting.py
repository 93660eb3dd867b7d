"""How the grid's cells and headings are drawn."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from studio.common.english import counted, one_line
from studio.continuity.records import Category, Entity
from studio.ui.story.ledger.model import CATEGORY_ICONS, KIND_ICONS, Age, Value
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, faded, small_font, strong_font

MARGIN, GAP = 6, 3
_PADDING, _SIGN, _MORE, _ICON = 6, 11, 24, 14
_MOST_WRAPS = 4
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_OUTLINES = {Age.GONE: Qt.PenStyle.DashLine, Age.IMPLIED: Qt.PenStyle.SolidLine}
_SIGNS = {Age.NEW: "+", Age.GONE: "−"}


class Chip(NamedTuple):
    box: QRect  # of its first line
    texts: list[str]
    age: Age


class Chips:
    """Lays a cell's values out in lines. A long one wraps as far as leaves a line for each that follows."""

    def __init__(self) -> None:
        self._fonts = {age: small_font() for age in Age}
        self._fonts[Age.GONE].setStrikeOut(True)
        self._metrics = QFontMetrics(self._fonts[Age.KEPT])
        self.line = self._metrics.height() + 4 + GAP
        self._broken = lru_cache(maxsize=4096)(self._break)

    def width_of(self, text: str) -> int:
        return self._metrics.horizontalAdvance(one_line(text, 80)) + 2 * _PADDING + 1

    def height_of(self, values: Sequence[str], width: int) -> int:
        """Returns the height that shows the values whole, one under another, even while they are new."""
        lines = sum(len(self._broken(each, width - 2 * _PADDING - _SIGN, _MOST_WRAPS)) for each in values)
        return len(values) * self.line + (lines - len(values)) * self._metrics.height() - GAP

    def lay_out(self, area: QRect, values: Sequence[Value], corner: int = 0) -> list[Chip]:
        """Places the values that fit. `corner` is the width to leave free on the last line."""
        chips: list[Chip] = []
        step, top, left = self._metrics.height(), 0, 0
        for at, value in enumerate(values):
            rest, sign = len(values) - at - 1, _SIGN * (value.age in _SIGNS)
            wanted = self.width_of(value.text) + sign
            if left and left + wanted > self._room(area, top, rest, corner):
                top, left = top + self.line, 0
            if (spare := area.height() + GAP - top - self.line) < 0:
                break
            width = min(wanted, self._room(area, top, rest, corner))
            lines = min(1 + max(spare - rest * self.line, 0) // step, _MOST_WRAPS)
            texts = self._broken(value.text, width - 2 * _PADDING - sign, lines)
            chips.append(
                Chip(QRect(area.left() + left, area.top() + top, width, self.line - GAP), texts, value.age)
            )
            top, left = top + (len(texts) - 1) * step, left + width + GAP
        return chips

    def draw(
        self, painter: QPainter, area: QRect, values: Sequence[Value], category: Category, corner: int
    ) -> None:
        chips = self.lay_out(area, values, corner)
        for each in chips:
            self._draw_chip(painter, *each, category)
        if chips and (hidden := len(values) - len(chips)):
            painter.setFont(self._fonts[Age.KEPT])
            painter.setPen(color("muted"))
            last = QRect(area.left(), chips[-1].box.top(), area.width() - corner, self.line - GAP)
            painter.drawText(last, _MIDDLE | Qt.AlignmentFlag.AlignRight, f"+{hidden}")

    def _room(self, area: QRect, top: int, rest: int, corner: int) -> int:
        """Returns a line's free width. The last keeps some for the count of what does not fit."""
        is_last = top + 2 * self.line > area.height() + GAP
        return area.width() - (_MORE * bool(rest) + corner) * is_last

    def _break(self, text: str, width: int, most: int) -> list[str]:
        text = one_line(text)
        first = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        if first == text or most == 1 or len(first) < 2:
            return [first]
        cut = space if (space := text.rfind(" ", 0, len(first) + 1)) > 0 else len(first) - 1
        return [text[:cut], *self._break(text[cut:].strip(), width, most - 1)]

    def _draw_chip(self, painter: QPainter, box: QRect, texts: list[str], age: Age, role: str) -> None:
        step = self._metrics.height()
        painter.setPen(QPen(color("outline"), 1, _OUTLINES.get(age, Qt.PenStyle.NoPen)))
        painter.setBrush(faded(role, {Age.NEW: 1, Age.KEPT: 0.15}.get(age, 0)))
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, (len(texts) - 1) * step - 0.5), 5, 5)
        painter.setPen(color({Age.NEW: "on_accent", Age.GONE: "muted"}.get(age, "text")))
        words = box.adjusted(_PADDING, 0, 0, 0)
        if age in _SIGNS:
            painter.setFont(self._fonts[Age.NEW])
            painter.drawText(words.translated(-1, 0), _MIDDLE, _SIGNS[age])
            words.adjust(_SIGN, 0, 0, 0)
        painter.setFont(self._fonts[age])
        for at, text in enumerate(texts):
            painter.drawText(words.translated(0, at * step), _MIDDLE, text)


def draw_folded_cell(painter: QPainter, area: QRect, values: Sequence[Value], category: Category) -> None:
    """Draws only how many values the cell has."""
    if values:
        is_changed = any(each.age in _SIGNS for each in values)
        count = sum(each.age is not Age.GONE for each in values)
        painter.setFont(small_font(bold=is_changed))
        painter.setPen(color(category if is_changed else "muted"))
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        painter.drawText(area.adjusted(0, MARGIN + 2, 0, 0), flags, f"{count}{'•' * is_changed}")


def draw_category(painter: QPainter, area: QRect, category: Category, *, is_folded: bool, arrow: str) -> None:
    painter.fillRect(area.adjusted(1, area.height() - 2, -1, 0), faded(category, 0.3 if is_folded else 1))
    left = area.center().x() - 6 if is_folded else area.left() + MARGIN + 1
    draw_icon(painter, QRect(left, area.center().y() - 7, 14, 14), CATEGORY_ICONS[category], category)
    if not is_folded:
        painter.setFont(small_font(bold=True))
        painter.setPen(color("text"))
        painter.drawText(area.adjusted(MARGIN + 20, 0, 0, -1), _MIDDLE, f"{category.capitalize()} {arrow}")


def draw_entity(
    painter: QPainter, area: QRect, entity: Entity, changes: Sequence[Category], *, is_current: bool
) -> None:
    painter.fillRect(area, color("accent_soft" if is_current else "sunken"))
    painter.setPen(color("border"))
    painter.drawLine(area.bottomLeft(), area.bottomRight())
    painter.drawLine(area.topRight(), area.bottomRight())
    painter.setFont(strong_font())
    height = painter.fontMetrics().height()
    words = QRect(area.left() + 36, area.top() + MARGIN + 1, area.width() - 42, height)
    badge = QRect(area.left() + 12, words.center().y() - 7, 16, 16)
    draw_icon(painter, badge, KIND_ICONS[entity.kind], "accent" if changes else "muted")
    if entity.entry_id:
        draw_icon(painter, QRect(badge.topLeft() + QPoint(2, height + 3), badge.size() * 0.75), "link")
    _draw_line(painter, words, entity.name, "text")
    painter.setFont(small_font())
    below = words.translated(0, height)
    if changes:
        _draw_changes(painter, below, changes)
    else:
        _draw_line(painter, below, ", ".join(entity.aliases) or entity.kind.capitalize(), "muted")


def _draw_changes(painter: QPainter, area: QRect, changes: Sequence[Category]) -> None:
    """Draws the changes with their categories' icons, since a changed column may be out of sight."""
    categories, width_of = (
        [each for each in Category if each in changes],
        painter.fontMetrics().horizontalAdvance,
    )
    note = counted(len(changes), "change")
    if width_of(note) + GAP + _ICON * len(categories) > area.width():
        note = f"{len(changes):,}"
    _draw_line(painter, area, note, "accent")
    lefts = range(area.left() + width_of(note) + 2 * GAP, area.right() - _ICON // 2, _ICON)
    for left, each in zip(lefts, categories, strict=False):
        draw_icon(painter, QRect(left, area.center().y() - 5, 12, 12), CATEGORY_ICONS[each], each)


def _draw_line(painter: QPainter, area: QRect, text: str, role: str) -> None:
    painter.setPen(color(role))
    shown = painter.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, _MIDDLE, shown)
