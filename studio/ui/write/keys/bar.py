"""One line under the keys: suggestions, and a sentence to try."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.engine.results import Explanation
from studio.lore.suggestions import MOST_SUGGESTED
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.widgets.basics import STRETCH, column, frame, label, link_button, row, tooltip
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import menu_text
from studio.ui.widgets.text import LineBox

_MOST_NOTES = 2


class Suggestions(QWidget):
    """This shows as many keys as fit on one line, so that the text below never moves during typing."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[str] = ()
        self.buttons = [link_button("", partial(self._pick, number)) for number in range(MOST_SUGGESTED)]
        self._caption = label("Suggested", "help")
        self._row = row(self._caption, *self.buttons, STRETCH, spacing=2)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._fit()

    def show_keys(self, keys: Sequence[str]) -> None:
        self.keys = keys
        for button, key in zip(self.buttons, keys, strict=False):
            button.setText(f"+ {menu_text(key)}")
            button.setAccessibleName(f"Add the key {key}")
            button.setToolTip(tooltip(f"Add “{key}” to the keys"))
        self._fit()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _pick(self, number: int) -> None:
        self.picked.emit(self.keys[number])

    def _fit(self) -> None:
        room = self.width() - self._caption.sizeHint().width()
        for number, button in enumerate(self.buttons):
            room -= button.sizeHint().width() + self._row.spacing()
            button.setVisible(number < len(self.keys) and (room >= 0 or not number))
        self._caption.setVisible(bool(self.keys))


class KeyBar(QWidget):
    key_picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.suggestions = Suggestions()
        self.sentence = LineBox("Try a sentence against this entry", "Try a sentence")
        self.sentence.addAction(icon("lightning"), LineBox.ActionPosition.LeadingPosition)
        self.sentence.setClearButtonEnabled(True)
        self.sentence.setToolTip(
            "Would this message fire the entry? Other entries and the budget are left out."
        )
        self.verdict = label(wrap=True)
        self.notes = label(look="help", wrap=True)
        self._badge = IconBadge("circle", 17)
        words = column(self.verdict, self.notes, spacing=1)
        self.answer = frame(row(self._badge, words, margins=(8, 5, 8, 5), grow=words), "card")
        line = row(self.suggestions, self.sentence)
        line.setStretch(0, 3)
        line.setStretch(1, 2)
        self.setLayout(column(line, self.answer, spacing=4))
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.answer.hide()
        self.suggestions.picked.connect(self.key_picked)

    def show_suggestions(self, keys: Sequence[str]) -> None:
        if keys != self.suggestions.keys:
            self.suggestions.show_keys(keys)

    def show_verdict(self, explanation: Explanation | None) -> None:
        self.answer.setVisible(explanation is not None)
        if explanation:
            symbol = OUTCOMES[explanation.outcome]
            self._badge.show_icon(symbol.icon, symbol.color)
            result = "Fires" if explanation.outcome.fired else "Does not fire"
            self._say(f"{result} · {explanation.sentence}", explanation.notes[:_MOST_NOTES])

    def show_failure(self, message: str) -> None:
        self._badge.show_icon("warning-circle", "danger")
        self._say(message, ())
        self.answer.show()

    def _say(self, verdict: str, notes: Sequence[str]) -> None:
        self.verdict.setText(verdict)
        self.notes.setText(as_sentences(" ".join(notes)))
        self.notes.setVisible(bool(notes))
