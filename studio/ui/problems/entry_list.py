"""The open entry's problems, under its title."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from studio.checks.problem import Problem
from studio.common.english import one_line
from studio.ui.core.session import Session
from studio.ui.live.problems import Problems
from studio.ui.problems.detail import ProblemFixes
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.symbols import SEVERITIES
from studio.ui.widgets.basics import (
    STRETCH,
    clear_layout,
    column,
    frame,
    label,
    link_button,
    row,
    tool_button,
)
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import live_menu, menu_text
from studio.workflows.problems.fixes import choices

_MOST_AT_FIRST = 2
_LONGEST_LINK = 36


class EntryProblems(QFrame):
    def __init__(self, session: Session, problems: Problems) -> None:
        super().__init__()
        self.shown: Sequence[Problem] = ()
        self._problems, self._fixes = problems, ProblemFixes(session, problems)
        self._entry_id = ""
        self._shows_all = False
        self._rows = column(spacing=2, margins=(10, 3, 4, 3))
        self.setProperty("look", "card")
        self.setAccessibleName("The entry’s problems")
        self.setLayout(self._rows)
        self.hide()
        problems.changed.connect(self._refresh)

    def show_entry(self, entry_id: str) -> None:
        if entry_id != self._entry_id:
            self._entry_id, self._shows_all = entry_id, False
            self._problems.note_open_entry(entry_id)
            self._refresh()

    def _refresh(self) -> None:
        found = self._problems.by_entry.get(self._entry_id, ())
        if found != self.shown:
            self.shown = found
            self._fill()

    def _fill(self) -> None:
        clear_layout(self._rows)
        listed = self.shown if self._shows_all else self.shown[:_MOST_AT_FIRST]
        for problem in listed:
            self._rows.addWidget(self._row(problem))
        if more := len(self.shown) - len(listed):
            self._rows.addWidget(frame(row(18, link_button(f"Show {more} more", self._show_all), STRETCH)))
        self.setVisible(bool(self.shown))

    def _show_all(self) -> None:
        self._shows_all = True
        self._fill()

    def _row(self, problem: Problem) -> QWidget:
        symbol = SEVERITIES[problem.rule.severity]
        badge, text = (
            IconBadge(symbol.icon, 16, symbol.color),
            label(as_sentences(problem.message), "help", wrap=True),
        )
        badge.setToolTip(symbol.text)
        badge.setAccessibleName(symbol.text)
        ways = list(choices([problem]).items())
        fixes = [
            link_button(menu_text(one_line(name, _LONGEST_LINK)), partial(self._fixes.fix, chosen))
            for name, chosen in ways[:1]
        ]
        if ways[1:]:
            menu = live_menu(text, partial(self._fixes.offer, ways[1:]))
            fixes.append(tool_button("wrench", "More fixes", menu))
        silence = tool_button("bell-slash", "Silence for this entry", partial(self._fixes.silence, [problem]))
        return frame(row(badge, text, *fixes, silence, grow=text))
