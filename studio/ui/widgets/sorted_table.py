"""A table of plain values. It sorts its own list, since a proxy model would take seconds."""

from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from studio.common.english import one_line
from studio.ui.theme.icons import icon
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import Index, TableModel, set_up_table

T = TypeVar("T")

_ROLE = Qt.ItemDataRole
_DISPLAY, _ICON, _TOOLTIP = _ROLE.DisplayRole, _ROLE.DecorationRole, _ROLE.ToolTipRole
_ALIGNMENT, _COLOR = _ROLE.TextAlignmentRole, _ROLE.ForegroundRole
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_HORIZONTAL = Qt.Orientation.Horizontal
_PADDING = 36  # of a heading, with its arrow
_LONGEST_TOOLTIP = 600
_AFTER_ANY_TEXT = "\U0010ffff"


@dataclass(frozen=True)
class Column(Generic[T]):
    heading: str
    text: Callable[[T], str]
    number: Callable[[T], float] | None = None  # with one, it sorts by that and aligns right
    help: str = ""
    widest: str | None = None  # a sample that sets its width; without one it stretches
    role: Callable[[T], str] = lambda _: "text"
    symbol: Callable[[T], tuple[str, str]] | None = None
    order: Callable[[T], float] | None = None  # sorts a column that reads as text, the least first

    def sort_key(self, item: T) -> Any:
        if key := self.number or self.order:
            return key(item)
        return self.text(item).casefold() or _AFTER_ANY_TEXT


class SortedModel(TableModel, Generic[T]):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column[T]] = ()
        self.items: list[T] = []
        self.sorted_by, self.descends = -1, False

    def shape(self) -> tuple[int, int]:
        return len(self.items), len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation is not _HORIZONTAL or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _ALIGNMENT:
            return _RIGHT if column.number else _LEFT
        if role == _DISPLAY and section == self.sorted_by:
            # Qt's own arrow would crowd a heading that aligns right.
            arrow = "↓" if self.descends else "↑"
            return f"{arrow} {column.heading}" if column.number else f"{column.heading} {arrow}"
        return column.heading if role == _DISPLAY else tooltip(column.help) if role == _TOOLTIP else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        item, column = self.items[index.row()], self.columns[index.column()]
        if role == _DISPLAY:
            return one_line(column.text(item))
        if role == _ALIGNMENT:
            return _RIGHT if column.number else _LEFT
        if role == _COLOR:
            return color(column.role(item))
        if role == _ICON and column.symbol:
            return icon(*column.symbol(item))
        if role == _TOOLTIP and not column.number:
            return tooltip(one_line(column.text(item), _LONGEST_TOOLTIP))
        return None


class SortedTable(QTableView, Generic[T]):
    picked = Signal()  # by the user; `current` says what
    opened = Signal(object, object)  # an item, and the column that was clicked

    def __init__(self, name: str, identity: Callable[[T], Hashable], *, many: bool = False) -> None:
        super().__init__()
        self.rows: SortedModel[T] = SortedModel(self)
        self._identity = identity
        self._given: Sequence[T] = ()
        self._is_showing = False
        set_up_table(self, name, self.rows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        header = self.horizontalHeader()
        header.sectionClicked.connect(self._sort_on_click)
        self.activated.connect(
            lambda index: self.opened.emit(self.rows.items[index.row()], self.rows.columns[index.column()])
        )

    @property
    def selected(self) -> list[T]:
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        rows = {row for each in ranges for row in range(each.top(), each.bottom() + 1)}
        return [self.rows.items[row] for row in sorted(rows)]

    @property
    def current(self) -> T | None:
        return next(iter(self.selected), None)

    def select(self, identities: Set[Hashable]) -> None:
        rows = [row for row, item in enumerate(self.rows.items) if self._identity(item) in identities]
        selection, last_column = QItemSelection(), len(self.rows.columns) - 1
        for _, pairs in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            run = [row for _, row in pairs]
            selection.select(self.rows.index(run[0], 0), self.rows.index(run[-1], last_column))
        flags = QItemSelectionModel.SelectionFlag
        if rows:
            self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)

    def show_columns(self, columns: Sequence[Column[T]]) -> None:
        """Shows the columns with no rows. The sorting stays if a column of the same heading does."""
        heading = self.rows.columns[self.rows.sorted_by].heading if self.rows.sorted_by >= 0 else None
        self.rows.beginResetModel()
        self.rows.columns, self.rows.items, self._given = columns, [], ()
        self.rows.sorted_by = self._section(heading)
        self.rows.endResetModel()
        header, width_of = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        for at, column in enumerate(columns):
            if column.widest is None:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
            else:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(
                    at, max(width_of(column.heading) + _PADDING, width_of(column.widest) + 22)
                )

    def show_items(self, items: Sequence[T], *, or_first: bool = False) -> None:
        """Keeps the selection, the order and the place."""
        kept, scrolled = set(map(self._identity, self.selected)), self.verticalScrollBar().value()
        ordered = list(items)
        if self.rows.sorted_by >= 0:
            ordered.sort(key=self.rows.columns[self.rows.sorted_by].sort_key, reverse=self.rows.descends)
        self._given, self._is_showing = items, True
        self.rows.beginResetModel()
        self.rows.items = ordered
        self.rows.endResetModel()
        self.executeDelayedItemsLayout()
        self.select(kept)
        if or_first and ordered and self.current is None:
            self.setCurrentIndex(self.rows.index(0, 0))
        else:
            self.verticalScrollBar().setValue(scrolled)
        self._is_showing = False

    def hide_column(self, heading: str, hidden: bool) -> None:
        self.setColumnHidden(self._section(heading), hidden)

    def sort_by(self, heading: str, *, descending: bool) -> None:
        self.rows.sorted_by, self.rows.descends = self._section(heading), descending
        self.show_items(self._given)
        self.scrollToTop()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._is_showing:
            self.picked.emit()

    def _section(self, heading: str | None) -> int:
        return next((at for at, each in enumerate(self.rows.columns) if each.heading == heading), -1)

    def _sort_on_click(self, section: int) -> None:
        column = self.rows.columns[section]
        at_first = column.number is not None
        self.sort_by(
            column.heading, descending=not self.rows.descends if section == self.rows.sorted_by else at_first
        )
