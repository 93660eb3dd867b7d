"""One of a mind's lists, with what the present turn does to it."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from studio.continuity.minds import Question, Step
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import Symbol
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, row, tooltip
from studio.ui.widgets.indexes import Index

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
    """Of the impressions, and of the mindspace."""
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
