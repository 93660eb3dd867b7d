"""Each variable's value after the turn, and what wrote it."""

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QStackedWidget

from studio.engine.results import Variable
from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.sorted_table import Column, SortedTable

_WRITER = "Written by"


class VariablesView(QStackedWidget):
    def __init__(self, session: Session, replays: Replays) -> None:
        super().__init__()
        self._session, self._replays = session, replays
        self._turn = -1
        self.empty = EmptyState(
            "brackets-curly",
            "No variables yet",
            "An entry sets one with {{setvar::name::value}}, and reads it with {{getvar::name}}. "
            "First values can be given in the profile’s settings.",
        )
        self.table: SortedTable[Variable] = SortedTable("Variables", lambda each: (each.name, each.is_global))
        self.table.show_columns(
            [
                Column("Name", lambda each: each.name, symbol=self._symbol),
                Column("Value", lambda each: each.value),
                Column("Scope", _scope, widest="Global", role=lambda _: "muted"),
                Column(
                    _WRITER, lambda each: each.writer, role=_writer_color, help="Click an entry to open it."
                ),
                Column(
                    "On", self._when, widest="this turn", role=self._color, order=lambda each: -_turn(each)
                ),
            ]
        )
        self.addWidget(self.empty)
        self.addWidget(self.table)
        self.table.opened.connect(lambda variable, _: self._open(variable))
        self.table.clicked.connect(self._click)
        replays.detail_changed.connect(self._refresh)

    def _refresh(self) -> None:
        detail = self._replays.detail
        variables, self._turn = (detail.variables, detail.index) if detail else ((), -1)
        self.table.show_items(variables)
        self.setCurrentWidget(self.table if variables else self.empty)

    def _symbol(self, variable: Variable) -> tuple[str, str]:
        return ("pencil-simple-fill", "accent") if variable.turn == self._turn else ("minus", "faint")

    def _color(self, variable: Variable) -> str:
        return "text" if variable.turn == self._turn else "muted"

    def _when(self, variable: Variable) -> str:
        if variable.turn is None:
            return "start"
        return "this turn" if variable.turn == self._turn else f"turn {variable.turn + 1:,}"

    def _click(self, index: QModelIndex) -> None:
        if self.table.rows.columns[index.column()].heading == _WRITER:
            self._open(self.table.rows.items[index.row()])

    def _open(self, variable: Variable) -> None:
        if variable.entry_id:
            self._session.navigator.to_record.emit(variable.entry_id)


def _scope(variable: Variable) -> str:
    return "Global" if variable.is_global else "Chat"


def _turn(variable: Variable) -> int:
    return -1 if variable.turn is None else variable.turn


def _writer_color(variable: Variable) -> str:
    return "accent" if variable.entry_id else "muted"
