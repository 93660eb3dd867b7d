"""The chosen problem in full, and what can be done about problems wherever they are shown."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QMenu

from studio.checks.findings import Line
from studio.checks.problem import Problem
from studio.continuity.records import Scene, StateChange
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.ui.core.session import Session
from studio.ui.live.problems import Problems
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.symbols import SEVERITIES
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.workflows.problems import fixes


class ProblemFixes:
    def __init__(self, session: Session, problems: Problems) -> None:
        self._session, self._problems = session, problems

    def fix(self, problems: Sequence[Problem]) -> None:
        edit = fixes.fix(self._session.library, problems)

        def go_on(_: Change) -> None:
            if len(edit.put) < len({problem.subject.record_id for problem in problems if problem.fix}):
                self._session.announce("What was edited since the last check has been left as it is.")
            self._problems.hurry()

        self._session.apply(edit).then(go_on)

    def silence(self, problems: Sequence[Problem]) -> None:
        self._session.apply(fixes.silence(self._session.library, problems))

    def restore(self, problems: Sequence[Problem]) -> None:
        self._session.apply(fixes.restore(self._session.library, problems))


_MOST_IN_THE_MENU = 25
_PLACES: dict[type, str] = {
    Book: "book",
    Card: "card",
    Scene: "scene",
    Message: "message",
    StateChange: "ledger",
}


class ProblemDetail(QFrame):
    def __init__(self, session: Session, fixes: ProblemFixes) -> None:
        super().__init__()
        self._session, self._fixes = session, fixes
        self._problems: Sequence[Problem] = ()
        self._of_the_rule: Sequence[Problem] = ()
        self._badge = IconBadge("info", 18)
        self.title, self.rule = label(look="strong"), ElidedLabel(look="help")
        self.message = label(wrap=True)
        self.open_button = button("Open", self.open, "arrow-right")
        self.others_button = button("Other entries", live_menu(self, self._list_others))
        self.fix_button = button("", lambda: fixes.fix(self._problems), "wrench", primary=True)
        self.fix_all_button = button("", lambda: fixes.fix(self._of_the_rule))
        self.silence_button = button("Silence", lambda: fixes.silence(self._problems), "bell-slash")
        self.restore_button = button("Restore", lambda: fixes.restore(self._problems), "bell")
        self.silence_button.setToolTip("Stop reporting this rule here. Silenced problems can be restored.")
        buttons = row(
            self.open_button, self.others_button, self.fix_button, self.fix_all_button, STRETCH,
            self.silence_button, self.restore_button,
        )  # fmt: skip
        heading = row(self._badge, self.title, self.rule, STRETCH)
        self.setProperty("look", "card")
        self.setLayout(column(heading, self.message, 2, buttons, margins=(14, 12, 14, 12)))

    def show_line(self, line: Line, listed: Sequence[Line], *, is_silenced: bool) -> None:
        first, symbol = line.first, SEVERITIES[line.first.rule.severity]
        self._problems = line.problems
        alike = (each for other in listed if other.first.rule == first.rule for each in other.problems)
        self._of_the_rule = [each for each in alike if each.fix]
        fixes = [each.fix for each in line.problems if each.fix]
        self._badge.show_icon(symbol.icon, symbol.color)
        self.title.setText(first.rule.title)
        self.rule.setText(f"{symbol.text} · {first.rule.name}")
        self.message.setText(as_sentences(line.message))
        kind = type(self._session.library.record(first.subject.record_id))
        self.open_button.setText(
            f"Open the {'passage' if first.subject.span else _PLACES.get(kind, 'entry')}"
        )
        self.others_button.setVisible(bool(self._others()))
        if fixes:
            self.fix_button.setText(fixes[0].label + (f" ({len(fixes):,})" if len(fixes) > 1 else ""))
        self.fix_button.setVisible(bool(fixes) and not is_silenced)
        self.fix_all_button.setText(f"Fix all {len(self._of_the_rule):,} of this rule")
        self.fix_all_button.setVisible(len(self._of_the_rule) > len(fixes) > 0 and not is_silenced)
        self.silence_button.setVisible(not is_silenced)
        self.restore_button.setVisible(is_silenced)

    def open(self) -> None:
        if self._problems and self._session.library.record(self._problems[0].subject.record_id):
            record_id, _, span = self._problems[0].subject
            self._session.navigator.to_record.emit(record_id)
            if span:
                self._session.navigator.to_passage.emit(record_id, *span)

    def _others(self) -> list[Entry]:
        first, *rest = self._problems[:_MOST_IN_THE_MENU]
        ids = dict.fromkeys([*first.related, *(each.subject.record_id for each in rest)])
        return [entry for entry_id in ids if (entry := self._session.library.find(Entry, entry_id))]

    def _list_others(self, menu: QMenu) -> None:
        for entry in self._others():
            add_action(
                menu, menu_text(entry.label), partial(self._session.navigator.to_record.emit, entry.id)
            )
