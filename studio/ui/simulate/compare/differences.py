"""Differences by turn or by entry, those of the selected row, and each side's reason for one of them."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from studio.analysis.comparison import EntryDifference, ReplayDiff, Shift, TurnDifference, VerdictDifference
from studio.common.english import counted, one_line
from studio.engine.results import Explanation
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    label,
    link_button,
    row,
    splitter,
    stacked,
)
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.figures import segments
from studio.ui.widgets.sorted_table import Column, SortedTable

_SYMBOLS = {
    Shift.GAINED: ("plus-circle-fill", "good"),
    Shift.LOST: ("minus-circle-fill", "danger"),
    Shift.RESIZED: ("arrows-out-line-vertical", "muted"),
}
_MOST_NAMED = 8


class Case(NamedTuple):
    """A case is one entry on one turn."""

    entry_id: str
    title: str
    turn: int
    difference: VerdictDifference


def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−") if number else "0"


class Differences(QWidget):
    case_picked = Signal(str, int)  # an entry's id, and a turn

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._titles: dict[str, str] = {}
        self._turns: dict[int, TurnDifference] = {}
        self.grouping = segments("How differences are grouped", ("By turn", "By entry"))
        self.note = ElidedLabel(look="help")
        self.by_turn: SortedTable[TurnDifference] = SortedTable("Turns that differ", lambda each: each.turn)
        self.by_entry: SortedTable[EntryDifference] = SortedTable(
            "Entries that differ", lambda each: each.entry_id
        )
        self.cases: SortedTable[Case] = SortedTable("Differences", lambda case: (case.entry_id, case.turn))
        self.reasons = Reasons(session)
        self.by_turn.show_columns(self._turn_columns())
        self.by_entry.show_columns(_entry_columns())
        self._groups = stacked(self.by_turn, self.by_entry)
        sides = (
            (frame(row(self._groups, margins=(0, 0, 8, 0))), 570, 3),
            (frame(row(self.cases, margins=(8, 0, 0, 0))), 380, 2),
        )
        body = splitter("compare", *sides)
        self.setLayout(
            column(row(self.grouping, STRETCH, self.note), body, self.reasons, spacing=6, grow=body)
        )
        self.grouping.currentChanged.connect(self._regroup)
        self.by_turn.picked.connect(self._show_cases)
        self.by_entry.picked.connect(self._show_cases)
        self.cases.picked.connect(self._show_case)
        for table in (self.by_turn, self.by_entry, self.cases):
            table.opened.connect(self.reasons.go_to_turn)
        self._regroup(0)

    def show_comparison(self, comparison: ReplayDiff) -> None:
        self._titles = {each.entry_id: each.title for each in comparison.entries}
        self._turns = {each.turn: each for each in comparison.turns}
        self.grouping.setTabText(0, f"By turn  {len(comparison.turns):,}")
        self.grouping.setTabText(1, f"By entry  {len(comparison.entries):,}")
        self.by_turn.show_items(comparison.turns, or_first=True)
        resizes = any(len(each.turns) > each.gained + each.lost for each in comparison.entries)
        self.by_turn.hide_column(Shift.RESIZED.value, not resizes)
        self.by_entry.show_items(
            sorted(comparison.entries, key=lambda each: -abs(each.change)), or_first=True
        )
        self._show_cases()

    def _turn_columns(self) -> list[Column[TurnDifference]]:
        def named(shift: Shift) -> Column[TurnDifference]:
            def text(turn: TurnDifference) -> str:
                ids = [entry_id for entry_id, each in turn.entries.items() if each.shift is shift]
                names = ", ".join(self._titles.get(entry_id, "") for entry_id in islice(ids, _MOST_NAMED))
                more = ", …" * (len(ids) > _MOST_NAMED)
                return f"{len(ids):,} entries: {names}{more}" if len(ids) > 1 else names

            return Column(shift.value, text)

        return [
            Column("Turn", lambda each: f"{each.turn + 1:,}", order=lambda each: each.turn, widest=""),
            *map(named, Shift),
            Column("Tokens", lambda each: signed(each.change), lambda each: each.change, widest="+00,000"),
        ]

    def _regroup(self, tab: int) -> None:
        self._groups.setCurrentIndex(tab)
        first: Column[Case] = (
            Column("Turn", lambda case: f"Turn {case.turn + 1:,}", order=lambda case: case.turn)
            if tab
            else Column("Entry", lambda case: case.title)
        )
        self.cases.show_columns([first, *_case_columns()])
        self._show_cases()

    def _show_cases(self) -> None:
        cases = []
        if self.grouping.currentIndex():
            if entry := self.by_entry.current:
                cases = [self._case(entry.entry_id, turn) for turn in entry.turns]
        elif turn := self.by_turn.current:
            cases = [self._case(entry_id, turn.turn) for entry_id in turn.entries]
            cases.sort(key=lambda case: list(Shift).index(case.difference.shift))
        self.cases.show_items(cases, or_first=True)
        self._show_case()

    def _case(self, entry_id: str, turn: int) -> Case:
        return Case(entry_id, self._titles[entry_id], turn, self._turns[turn].entries[entry_id])

    def _show_case(self) -> None:
        if case := self.cases.current:
            self.reasons.show_case(case.entry_id, case.title, case.turn)
            self.case_picked.emit(case.entry_id, case.turn)


def _entry_columns() -> list[Column[EntryDifference]]:
    def turns(number: int) -> str:
        return f"{number:,}" if number else "–"

    return [
        Column("Entry", lambda each: each.title),
        Column("Turns gained", lambda each: turns(each.gained), lambda each: each.gained, widest=""),
        Column("Turns lost", lambda each: turns(each.lost), lambda each: each.lost, widest=""),
        Column("Tokens", lambda each: signed(each.change), lambda each: each.change, widest="+000,000"),
    ]


def _case_columns() -> list[Column[Case]]:
    return [
        Column(
            "Change",
            lambda case: case.difference.shift.value,
            help="Resized: it fires on both sides, with a text of another length.",
            widest="MM Resized",
            symbol=lambda case: _SYMBOLS[case.difference.shift],
        ),
        Column(
            "Tokens",
            lambda case: signed(case.difference.change),
            lambda case: case.difference.change,
            widest="",
        ),
    ]


class Reasons(QFrame):
    """One entry's verdicts on one turn of two replays."""

    def __init__(self, session: Session, *below: QWidget) -> None:
        super().__init__()
        self._session = session
        self._case: tuple[int, str] | None = None  # the turn, and the entry's id
        self.title = ElidedLabel(look="strong")
        self.names = [ElidedLabel(look="muted") for _ in range(2)]
        self.sentences = [label(wrap=True) for _ in range(2)]
        self._badges = [IconBadge("circle-dashed", 17) for _ in range(2)]
        self._edit = link_button("Edit", self._reveal)
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        for side, parts in enumerate(zip(self.names, self._badges, self.sentences, strict=True)):
            self.names[side].setMaximumWidth(220)
            for place, part in enumerate(parts):
                grid.addWidget(part, side, place)
        grid.setColumnStretch(2, 1)
        heading = row(
            self.title, STRETCH, link_button("Go to the turn", self.go_to_turn), self._edit, spacing=6
        )
        self.setLayout(column(heading, grid, *below, spacing=3, margins=(10, 6, 6, 8)))
        self.setProperty("look", "card")

    def show_case(self, entry_id: str, title: str, turn: int) -> None:
        if (turn, entry_id) != self._case:
            self.clear_verdicts()
        self._case = turn, entry_id
        self.title.setText(f"{one_line(title)}, on turn {turn + 1:,}")
        self._edit.setVisible(self._session.library.find(Entry, entry_id) is not None)

    def clear_verdicts(self) -> None:
        for badge, sentence in zip(self._badges, self.sentences, strict=True):
            badge.show_icon("circle-dashed", "faint")
            sentence.setText("…")

    def show_reasons(self, explanations: Sequence[Explanation]) -> None:
        for badge, sentence, each in zip(self._badges, self.sentences, explanations, strict=True):
            symbol = OUTCOMES[each.outcome]
            badge.show_icon(symbol.icon, symbol.color)
            says_it = each.sentence.startswith(symbol.text)
            verdict = f"{symbol.text}, {counted(each.tokens, 'token')}" if each.outcome.fired else symbol.text
            sentence.setText(each.sentence if says_it else f"{verdict}. {each.sentence}")

    def go_to_turn(self) -> None:
        if self._case:
            self._session.navigator.to_turn.emit(*self._case)

    def _reveal(self) -> None:
        if self._case:
            self._session.navigator.to_record.emit(self._case[1])
