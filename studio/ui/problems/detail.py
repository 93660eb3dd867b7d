"""The chosen problem in full, and what can be done about problems wherever they are shown."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QMenu

from studio.checks.findings import Line
from studio.checks.problem import Fix, Problem
from studio.continuity.records import Scene, StateChange, Story
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.ui.core.session import Session
from studio.ui.live.problems import Problems
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.symbols import SEVERITIES
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.workflows.problems import fixes
from studio.workflows.problems.fixes import choices, safe_fixes
from studio.workflows.story.ledger.slips import earlier_fact


class ProblemFixes:
    def __init__(self, session: Session, problems: Problems) -> None:
        self._session, self._problems = session, problems

    def fix(self, chosen: Sequence[Fix]) -> None:
        edit, left_out = fixes.fix(self._session.library, chosen)

        def go_on(_: Change) -> None:
            if left_out:
                self._session.announce("What has changed since the last check has been left as it is.")
            self._problems.hurry()

        self._session.apply(edit).then(go_on)

    def offer(self, choices: Iterable[tuple[str, list[Fix]]], menu: QMenu) -> None:
        for text, chosen in choices:
            add_action(menu, menu_text(text), partial(self.fix, chosen), "wrench")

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
        self._choices: list[tuple[str, list[Fix]]] = []
        self._safe_of_the_rule: Sequence[Fix] = ()
        self._badge = IconBadge("info", 18)
        self.title, self.rule = label(look="strong"), ElidedLabel(look="help")
        self.message = label(wrap=True)
        self.open_button = button("Open", self.open, "arrow-right")
        self.earlier_button = button("Go to the earlier fact", self._open_earlier, "clock-counter-clockwise")
        self.others_button = button("Other entries", live_menu(self, self._list_others))
        self.fix_buttons = [
            button("", lambda: fixes.fix(self._choices[0][1]), "wrench", primary=True),
            button("", lambda: fixes.fix(self._choices[1][1])),
        ]
        more = live_menu(self, lambda menu: fixes.offer(self._choices[len(self.fix_buttons) :], menu))
        self.more_button = button("More fixes", more)
        self.fix_all_button = button("", lambda: fixes.fix(self._safe_of_the_rule))
        self.fix_all_button.setToolTip(
            "Applies the first fix of each listed problem where that needs no choice."
        )
        self._fix_row = frame(row(*self.fix_buttons, self.more_button, STRETCH))
        self._fix_row.setMinimumWidth(1)  # or a long key in a label would widen the window
        self.silence_button = button("Silence", lambda: fixes.silence(self._problems), "bell-slash")
        self.restore_button = button("Restore", lambda: fixes.restore(self._problems), "bell")
        self.silence_button.setToolTip("Stop reporting this rule here. Silenced problems can be restored.")
        buttons = row(
            self.open_button, self.earlier_button, self.others_button, self.fix_all_button, STRETCH,
            self.silence_button, self.restore_button,
        )  # fmt: skip
        heading = row(self._badge, self.title, self.rule, STRETCH)
        self.setProperty("look", "card")
        self.setLayout(column(heading, self.message, 2, self._fix_row, buttons, margins=(14, 12, 14, 12)))

    def show_line(self, line: Line, listed: Sequence[Line], *, is_silenced: bool) -> None:
        first, symbol = line.first, SEVERITIES[line.first.rule.severity]
        self._problems = line.problems
        alike = (each for other in listed if other.first.rule == first.rule for each in other.problems)
        self._safe_of_the_rule = safe = safe_fixes(alike)
        self._choices = [] if is_silenced else list(choices(line.problems).items())
        self._badge.show_icon(symbol.icon, symbol.color)
        self.title.setText(first.rule.title)
        self.rule.setText(f"{symbol.text} · {first.rule.name}")
        self.message.setText(as_sentences(line.message))
        kind = type(self._session.library.record(first.subject.record_id))
        self.open_button.setText(
            f"Open the {'passage' if first.subject.span else _PLACES.get(kind, 'entry')}"
        )
        self.earlier_button.setVisible(earlier_fact(self._session.library, first) is not None)
        self.silence_button.setText("Close" if first.subject.span and kind is not Entry else "Silence")
        self.others_button.setVisible(bool(self._others()))
        for place, each in enumerate(self.fix_buttons):
            each.setVisible(place < len(self._choices))
            each.setText(menu_text(self._choices[place][0]) if place < len(self._choices) else "")
        self.more_button.setVisible(len(self._choices) > len(self.fix_buttons))
        self._fix_row.setVisible(bool(self._choices))
        self.fix_all_button.setText(f"Fix all {len(safe):,} of this rule")
        self.fix_all_button.setVisible(len(safe) > len(safe_fixes(line.problems)) > 0 and not is_silenced)
        self.silence_button.setVisible(not is_silenced)
        self.restore_button.setVisible(is_silenced)

    def open(self) -> None:
        if self._problems and self._session.library.record(self._problems[0].subject.record_id):
            record_id, container_id, span = self._problems[0].subject
            if span and self._session.library.find(Story, container_id):
                self._session.navigator.to_prose.emit(container_id, record_id, *span)
                return
            self._session.navigator.to_record.emit(record_id)
            if span:
                self._session.navigator.to_passage.emit(record_id, *span)

    def _open_earlier(self) -> None:
        if change := earlier_fact(self._session.library, self._problems[0]):
            self._session.navigator.to_record.emit(change.id)

    def _others(self) -> list[Entry]:
        first, *rest = self._problems[:_MOST_IN_THE_MENU]
        ids = dict.fromkeys([*first.related, *(each.subject.record_id for each in rest)])
        return [entry for entry_id in ids if (entry := self._session.library.find(Entry, entry_id))]

    def _list_others(self, menu: QMenu) -> None:
        for entry in self._others():
            add_action(
                menu, menu_text(entry.label), partial(self._session.navigator.to_record.emit, entry.id)
            )
