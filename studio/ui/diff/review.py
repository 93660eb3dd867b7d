"""The differences between two books, each with a tick and its diff."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from studio.common.english import one_line
from studio.ui.diff.diff_view import DiffView
from studio.ui.theme.icons import icon
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    key_pressed,
    label,
    link_button,
    row,
    tooltip,
)
from studio.ui.widgets.dialogs import side_by_side
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments
from studio.ui.widgets.item_views import Index, TableModel, set_up_table
from studio.workflows.merge.book_diff import Difference, Status

_ROLE, _FLAG = Qt.ItemDataRole, Qt.ItemFlag
_TITLE, _STATUS = range(2)
_FILTERS = (None, *Status)
_SYMBOLS = {
    Status.ADDED: ("plus-circle", "good"),
    Status.CHANGED: ("pencil-simple", "info"),
    Status.REMOVED: ("minus-circle", "danger"),
}


class DifferenceModel(TableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.shown: Sequence[Difference] = ()
        self.ticked: set[Difference] = set()
        self.can_tick = True

    def shape(self) -> tuple[int, int]:
        return len(self.shown), 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        usual = _FLAG.ItemIsEnabled | _FLAG.ItemIsSelectable
        return usual | _FLAG.ItemIsUserCheckable if self.can_tick and index.column() == _TITLE else usual

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        each = self.shown[index.row()]
        if index.column() == _TITLE:
            if role == _ROLE.CheckStateRole and self.can_tick:
                return Qt.CheckState.Checked if each in self.ticked else Qt.CheckState.Unchecked
            return one_line(each.title) if role == _ROLE.DisplayRole else None
        if role == _ROLE.DisplayRole:
            return f"{each.status}: {each.summary}" if each.summary else str(each.status)
        if role == _ROLE.DecorationRole:
            is_risky = each.caution and each.status is not Status.REMOVED
            return icon("warning", "warning") if is_risky else icon(*_SYMBOLS[each.status])
        if role == _ROLE.ToolTipRole:
            return tooltip(each.caution or each.summary)
        return color("muted") if role == _ROLE.ForegroundRole else None

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        self.tick([self.shown[index.row()]], on=Qt.CheckState(value) is Qt.CheckState.Checked)
        return True

    def tick(self, differences: Sequence[Difference], *, on: bool) -> None:
        self.ticked = self.ticked.union(differences) if on else self.ticked.difference(differences)
        self.dataChanged.emit(self.index(0, _TITLE), self.index(len(self.shown) - 1, _STATUS))

    def show(self, differences: Sequence[Difference]) -> None:
        self.beginResetModel()
        self.shown = differences
        self.endResetModel()


class Review(QWidget):
    ticks_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.differences: Sequence[Difference] = ()
        self.rows = DifferenceModel(self)
        self.table = QTableView()
        self.filters = segments("Kinds of difference", ("" for _ in _FILTERS))
        self.tick_all = link_button("Tick all", lambda: self.rows.tick(self.rows.shown, on=True))
        self.tick_none = link_button("None", lambda: self.rows.tick(self.rows.shown, on=False))
        self.title = ElidedLabel(look="strong")
        self.caution = label(look="warning", wrap=True)
        self.diff = DiffView("The difference")
        self.empty = EmptyState("equals", "", "")
        self._lay_out()
        self.filters.currentChanged.connect(self._filter)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.installEventFilter(self)
        self.rows.dataChanged.connect(lambda: self.ticks_changed.emit())

    @property
    def ticked(self) -> list[Difference]:
        return [each for each in self.differences if each in self.rows.ticked]

    def show_waiting(self) -> None:
        self.show_differences(())
        self.empty.say("hourglass", "Comparing…", "")

    def show_differences(self, differences: Sequence[Difference], *, can_tick: bool = True) -> None:
        self.differences = differences
        self.rows.can_tick = can_tick
        self.rows.ticked = {each for each in differences if each.is_suggested}
        counts = Counter(each.status for each in differences)
        for tab, status in enumerate(_FILTERS):
            number = counts[status] if status else len(differences)
            self.filters.setTabText(tab, f"{status or 'All'} {number:,}")
            self.filters.setTabEnabled(tab, bool(number) or not status)
        self.filters.setCurrentIndex(0)
        for each in (self.tick_all, self.tick_none):
            each.setVisible(can_tick)
        self.empty.say("equals", "No differences", "The two have the same entries.")
        self.empty.setVisible(not differences)
        self._panes.setVisible(bool(differences))
        self._filter()
        self.ticks_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if key_pressed(event) != Qt.Key.Key_Space or not self.rows.can_tick:
            return False
        spans = self.table.selectionModel().selection().toList()
        chosen = [each for span in spans for each in self.rows.shown[span.top() : span.bottom() + 1]]
        self.rows.tick(chosen, on=not self.rows.ticked.issuperset(chosen))
        return True

    def _lay_out(self) -> None:
        set_up_table(self.table, "Differences", self.rows)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.filters.setUsesScrollButtons(False)
        self.caution.setMargin(8)
        self.title.setMinimumHeight(self.fontMetrics().height() + 12)
        top = row(self.filters, STRETCH, self.tick_all, self.tick_none, spacing=2)
        preview = column(self.title, self.caution, self.diff, spacing=6, grow=self.diff)
        self._panes = side_by_side(frame(column(top, self.table, spacing=0)), frame(preview))
        self.setLayout(column(self._panes, self.empty))
        self.setFocusProxy(self.table)

    def _filter(self) -> None:
        status = _FILTERS[self.filters.currentIndex()]
        self.rows.show([each for each in self.differences if status in (None, each.status)])
        self.table.setCurrentIndex(self.rows.index(0, _TITLE))

    def _show_current(self, index: Index) -> None:
        if index.isValid():
            each = self.rows.shown[index.row()]
            self.title.setText(each.title)
            self.caution.setText(each.caution)
            self.caution.setVisible(bool(each.caution))
            self.diff.show_changes(each.changes)
