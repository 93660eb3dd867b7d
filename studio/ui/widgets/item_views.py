"""What the window's tables and lists have in common."""

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QCoreApplication,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from studio.ui.theme.theme import color
from studio.ui.widgets.basics import key_pressed

Index = QModelIndex | QPersistentModelIndex
NO_INDEX = QModelIndex()
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class TableModel(QAbstractTableModel):
    def shape(self) -> tuple[int, int]:
        """Returns the numbers of rows and of columns."""
        raise NotImplementedError

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else self.shape()[0]

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else self.shape()[1]


def set_up_table(table: QTableView, name: str, model: QAbstractItemModel, *, whole_rows: bool = True) -> None:
    """Gives a table the plain look of a list: no grid, no wrapping and no row numbers."""
    table.setAccessibleName(name)
    table.setModel(model)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.horizontalHeader().setHighlightSections(False)
    if whole_rows:
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)


class TwoLineDelegate(QStyledItemDelegate):
    """Each row has two lines of text, beside a symbol."""

    padding, indent, right_margin = 6, 38, 8

    def draw(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, top: QRect, bottom: QRect
    ) -> None:
        raise NotImplementedError

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, (option.fontMetrics.height() + self.padding) * 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        top = option.rect.adjusted(self.indent, self.padding, -self.right_margin, 0)
        top.setHeight(option.fontMetrics.height())
        draw_backdrop(painter, option)
        painter.save()
        self.draw(painter, option, index, top, top.translated(0, top.height()))
        painter.restore()


def draw_backdrop(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """Draws the style sheet's look for a selected or hovered row."""
    option.widget.style().drawPrimitive(
        QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
    )


def draw_line(
    painter: QPainter, rect: QRect, text: str, font: QFont, role: str, *, right: bool = False
) -> None:
    """Draws one line of text, elided to fit."""
    painter.setFont(font)
    painter.setPen(color(role))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter | side, shown)


class ListKeys(QObject):
    """Passes the keys that move through a list on to it from its search box."""

    def __init__(self, box: QWidget, view: QWidget) -> None:
        super().__init__(box)
        self._view = view
        box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return key_pressed(event) in _LIST_KEYS and QCoreApplication.sendEvent(self._view, event)
