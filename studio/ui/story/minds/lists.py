"""The lists of the Minds view: a mind's turns, its impressions and its mindspace."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from studio.common.english import one_line
from studio.continuity.minds import MindHistory, Question, Step
from studio.continuity.scenes import Storyline
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import Symbol
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, row, tooltip
from studio.ui.widgets.item_views import Index, TwoLineDelegate, draw_line

_IMPRESSION = Symbol("eye", "muted", "")
_LASTING = Symbol("anchor-simple", "muted", "")
_NEW = Symbol("plus-circle-fill", "good", "new")
_PROMOTED = Symbol("arrow-circle-up-fill", "accent", "promoted")
_DUE = Symbol("scales-fill", "warning", "judged now")
_GONE = Symbol("minus-circle", "faint", "gone")
Rows = list[tuple[str, Symbol]]


class _Wrapping(QStyledItemDelegate):
    """Qt measures wrapped text without the style sheet's padding, and would cut off a last line."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._view.viewport().width()
        text = self._view.fontMetrics().boundingRect(
            0, 0, width - 42, 0, Qt.TextFlag.TextWordWrap, index.data()
        )
        return QSize(width, text.height() + 8)


class MindList(QFrame):
    def __init__(self, title: str, help: str) -> None:
        super().__init__()
        self.fullness = label(look="muted")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setIconSize(QSize(16, 16))
        self.list.setItemDelegate(_Wrapping(self.list))
        self.list.setAccessibleName(title)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setMinimumHeight(60)
        heading = row(label(title, "strong"), ElidedLabel(help, "help"), STRETCH, self.fullness)
        self.setLayout(column(heading, self.list, spacing=4, margins=(12, 8, 10, 6), grow=self.list))
        self.setProperty("look", "card")

    def show_rows(self, rows: Rows, size: int) -> None:
        self.fullness.setText(f"{sum(symbol is not _GONE for _, symbol in rows)} of {size}")
        self.list.clear()
        for text, symbol in rows:
            item = QListWidgetItem(icon(symbol.icon, symbol.color), text)
            if symbol.text:
                item.setText(f"{text}  ({symbol.text})")
            if symbol is _GONE:
                item.setForeground(color("muted"))
            item.setToolTip(tooltip(text))
            self.list.addItem(item)


def rows_before(question: Question) -> tuple[Rows, Rows]:
    """Returns the rows of the impressions and of the mindspace before a turn."""
    impressions = _marked(question.state.impressions, _IMPRESSION)
    if question.candidate is not None:
        impressions[0] = (question.candidate, _DUE)
    return impressions, _marked(question.state.mindspace, _LASTING)


def rows_after(step: Step) -> tuple[Rows, Rows]:
    impressions, mindspace = (
        _marked(step.after.impressions, _IMPRESSION),
        _marked(step.after.mindspace, _LASTING),
    )
    if step.turn.impression:
        impressions[-1] = (step.turn.impression, _NEW)
    if step.filled:
        mindspace[-len(step.filled) :] = _marked(step.filled, _NEW)
    if step.displaced is not None and (at := step.turn.replaces) is not None:
        mindspace[at : at + 1] = [(step.displaced, _GONE), (step.turn.promotion, _PROMOTED)]
    return _marked(step.question.leaving, _GONE) + impressions, mindspace


def _marked(texts: Sequence[str], symbol: Symbol) -> Rows:
    return [(text, symbol) for text in texts]


class TurnList(QListWidget):
    picked = Signal(object)  # a turn's id, or None for the next turn

    def __init__(self) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setItemDelegate(_TwoLines(self))
        self._ids: list[str | None] = []
        self.setAccessibleName("Turns")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(lambda at: self.picked.emit(self._ids[at]) if at >= 0 else None)

    def show_turns(self, line: Storyline, past: MindHistory, next_row: int, turn_id: str | None) -> None:
        rows = [
            (_symbol(line, step), f"{number}. {step.turn.impression or 'Absent'}", _scene_name(line, step))
            for number, step in enumerate(past.steps, 1)
        ]
        rows.insert(next_row, (icon("plus-bold", "accent"), "Next turn", "In the current scene"))
        self._ids = [step.turn.id for step in past.steps]
        self._ids.insert(next_row, None)
        with QSignalBlocker(self):
            while self.count() > len(rows):  # items are reused, since this may run inside a click on one
                self.takeItem(self.count() - 1)
            while self.count() < len(rows):
                self.addItem(QListWidgetItem())
            for at, (symbol, text, where) in enumerate(rows):
                item = self.item(at)
                item.setIcon(symbol)
                item.setText(f"{one_line(text, 80)}\u2028{one_line(where, 60)}")
                item.setToolTip(tooltip(text))
            self.setCurrentRow(self._ids.index(turn_id))

    def step(self, rows: int) -> None:
        self.setCurrentRow(max(0, min(self.currentRow() + rows, self.count() - 1)))


class _TwoLines(TwoLineDelegate):
    indent = 36

    def draw(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, top: QRect, bottom: QRect
    ) -> None:
        text, _, where = index.data().partition("\u2028")
        symbol = QRect(option.rect.left() + 12, top.center().y() - 7, 16, 16)
        index.data(Qt.ItemDataRole.DecorationRole).paint(painter, symbol)
        draw_line(painter, top, text, option.font, "text")
        draw_line(painter, bottom, where, small_font(), "muted")


def _scene_name(line: Storyline, step: Step) -> str:
    number = line.numbers.get(step.turn.scene_id or "")
    return "Before the story" if number is None else line.scenes[number].name


def _symbol(line: Storyline, step: Step) -> QIcon:
    if line.is_stale(step.turn, step.turn.scene_id):
        return icon("clock-counter-clockwise-bold", "warning")
    if step.unused:
        return icon("warning-fill", "warning")
    if step.displaced is not None:
        return icon("arrow-circle-up-fill", "accent")
    return icon("robot" if step.turn.model else "eye" if step.turn.impression else "eye-slash")
