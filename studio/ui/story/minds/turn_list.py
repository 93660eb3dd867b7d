"""A mind's turns, with the next one in its place among them."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from studio.common.english import one_line
from studio.continuity.minds import MindHistory, Step
from studio.continuity.scenes import Storyline
from studio.ui.theme.icons import icon
from studio.ui.theme.rows import draw_backdrop, draw_line
from studio.ui.theme.theme import small_font
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.indexes import Index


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
        rows.insert(next_row, (icon("plus-bold", "accent"), "Next turn", "In the present scene"))
        self._ids = [step.turn.id for step in past.steps]
        self._ids.insert(next_row, None)
        self.blockSignals(True)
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
        self.blockSignals(False)

    def step(self, rows: int) -> None:
        self.setCurrentRow(max(0, min(self.currentRow() + rows, self.count() - 1)))


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 2 + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text, _, where = index.data().partition("\u2028")
        height = option.fontMetrics.height()
        top = QRect(option.rect.left() + 36, option.rect.top() + 6, option.rect.width() - 44, height)
        draw_backdrop(painter, option)
        painter.save()
        symbol = QRect(option.rect.left() + 12, top.center().y() - 7, 16, 16)
        index.data(Qt.ItemDataRole.DecorationRole).paint(painter, symbol)
        draw_line(painter, top, text, option.font, "text")
        draw_line(painter, top.translated(0, height), where, small_font(), "muted")
        painter.restore()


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
