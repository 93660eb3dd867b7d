"""The three things that a turn asks: fill, judge, record."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpacerItem, QWidget

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.continuity.minds import MindState, Question
from studio.continuity.records import Mind, MindTurn
from studio.ui.widgets.basics import STRETCH, ElidedLabel, check_box, column, label, row, tooltip
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.text import LineBox, TextBox
from studio.workflows.story.minds import Answers


class TurnForm(QWidget):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._question = Question(MindState(), 0, ())
        self._replaces: int | None = None
        self.fill_help, self.judge_help = (ElidedLabel(look="muted") for _ in range(2))
        self.fills = TextBox("Things on the character’s mind", "One on each line", own_undo=True)
        self.fills.setFont(self.font())
        self.fills.setMinimumHeight(self.fontMetrics().lineSpacing() + 20)
        self.fills.setMaximumHeight(self.fontMetrics().lineSpacing() * 5 + 20)
        self.verdict = Chooser("What happens to the oldest impression")
        self.promotion = LineBox("The rewritten impression", "Rewrite it as a lasting thought")
        self.impression = LineBox("The turn’s impression")
        self.absent = check_box("Absent on this turn")
        self._lay_out()
        self._offer_verdicts()

        self.fills.edited.connect(self._offer_verdicts)
        self.verdict.chosen.connect(self._choose_verdict)
        self.absent.toggled.connect(self.impression.setDisabled)
        for box in (self.promotion, self.impression):
            box.returnPressed.connect(self.submitted)

    def ask(self, mind: Mind, question: Question) -> None:
        """Keeps what has been typed."""
        self._question, name = question, one_line(mind.name, 30)
        self.fills.setVisible(question.fills > 0)
        self.fill_help.setText(
            f"Add {counted(question.fills, 'thing')} on {name}’s mind now, in the first person."
            if question.fills
            else "The mindspace is full."
        )
        is_due = question.candidate is not None
        self.judge_help.setText(
            f"Will this last longer than the weakest entry? “{question.candidate}”"
            if is_due
            else f"Nothing yet. The oldest impression is judged once the list has {mind.impressions_size}."
        )
        self.judge_help.setToolTip(tooltip(question.candidate or ""))
        self.verdict.setVisible(is_due)
        self.impression.setPlaceholderText(f"What did {name} notice most? “I noticed…”")
        self._offer_verdicts()

    def show_turn(self, turn: MindTurn | None) -> None:
        """None empties the form for a new turn."""
        self.fills.show_text("\n".join(turn.fills) if turn else "")
        self.promotion.show_text(turn.promotion if turn else "")
        self.impression.show_text(turn.impression if turn else "")
        self.absent.setChecked(turn is not None and not turn.impression)
        self._replaces = turn.replaces if turn else None

    def focus_first(self) -> None:
        wanted = (self.fills, self.verdict, self.impression, self.absent)
        next(each for each in wanted if not each.isHidden() and each.isEnabled()).setFocus()

    def answers(self) -> Answers:
        impression = "" if self.absent.isChecked() else self.impression.text()
        if not (impression.strip() or self.absent.isChecked()):
            self.impression.setFocus()
            raise StudioError("Write the turn’s impression, or tick “Absent on this turn”.")
        replaces = self._chosen_row()
        promotion = "" if replaces is None else self.promotion.text()
        return Answers(fills=self._fills(), promotion=promotion, replaces=replaces, impression=impression)

    def _lay_out(self) -> None:
        titles = [label(each, "strong") for each in ("1  Fill", "2  Judge", "3  Record")]
        indent = self.fontMetrics().horizontalAdvance(titles[-1].text()) + 20
        for each in titles:
            each.setFixedWidth(indent)
        below = (indent, 0, 0, 4)
        steps = column(
            row(titles[0], self.fill_help, spacing=0),
            column(self.fills, margins=below),
            row(titles[1], self.judge_help, spacing=0),
            column(self.verdict, self.promotion, spacing=4, margins=below),
            row(titles[2], self.impression, 8, self.absent, spacing=0, grow=self.impression),
            STRETCH,
            spacing=4,
        )
        height = QSpacerItem(0, self.fontMetrics().lineSpacing() * 9 + 14)  # so that stepping moves little
        layout = row(steps, spacing=0)
        layout.addItem(height)
        self.setLayout(layout)

    def _fills(self) -> list[str]:
        lines = self.fills.text().splitlines() if self._question.fills else []
        return [each for each in lines if each.strip()]

    def _entries(self) -> list[str]:
        return [*self._question.state.mindspace, *self._fills()[: self._question.fills]]

    def _chosen_row(self) -> int | None:
        is_open = self._question.candidate is not None and self._replaces in range(len(self._entries()))
        return self._replaces if is_open else None

    def _offer_verdicts(self) -> None:
        entries = ((at, f"Yes, and replace: {one_line(text, 80)}") for at, text in enumerate(self._entries()))
        self.verdict.offer([(None, "No, forget it"), *entries], self._chosen_row())
        self.promotion.setVisible(self._chosen_row() is not None)

    def _choose_verdict(self, replaces: int | None) -> None:
        self._replaces = replaces
        if replaces is not None and not self.promotion.text():
            self.promotion.setText(self._question.candidate or "")
        self._offer_verdicts()
