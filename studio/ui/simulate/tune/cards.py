"""The parts of the Tune view's list: a proposal, what it wins and loses, and a test that stays unmet."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from studio.analysis.tuning.goals import Effect, Proposal
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.tunings import Tunings
from studio.ui.simulate.expectations.view import go_to_test
from studio.ui.theme.direction import as_sentences
from studio.ui.widgets.basics import check_box, column, frame, label, link_button, row
from studio.ui.widgets.empty_state import IconBadge
from studio.workflows.simulate.expectations import ExpectationResult, place_of, wording_of
from studio.workflows.tune.tuning import is_applied, is_current

_TOP = Qt.AlignmentFlag.AlignTop


class WonAndLost(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.won, self.lost = label(look="help", wrap=True), label(look="help", wrap=True)
        self._lines = []
        for name, text, symbol in (
            ("Won", self.won, IconBadge("plus-circle", 14, "good")),
            ("Lost", self.lost, IconBadge("minus-circle", 14, "danger")),
        ):
            symbol.setToolTip(name)
            line = row(symbol, text, spacing=6, grow=text)
            line.setAlignment(symbol, _TOP)
            self._lines.append(frame(line))
        self.setLayout(column(*self._lines, spacing=2))

    def show_effect(self, effect: Effect) -> None:
        sides = zip(self._lines, (self.won, self.lost), (effect.won, effect.lost), strict=True)
        for line, text, sentences in sides:
            text.setText(as_sentences(" ".join(sentences)))
            line.setVisible(bool(sentences))


class ProposalCard(QFrame):
    def __init__(self, session: Session, tunings: Tunings, proposal: Proposal) -> None:
        super().__init__()
        self._library, self.proposal = session.library, proposal
        self._entry_id = next(iter(proposal.values))
        self.tick = check_box("")
        self.title, self.reason = label(look="strong", wrap=True), label(wrap=True)
        self.state = label(look="needs")
        self.effect = WonAndLost()
        self._edit = link_button("Edit", partial(session.navigator.to_record.emit, self._entry_id))
        heading = row(self.title, self.state, self._edit, grow=self.title)
        body = column(heading, self.reason, self.effect, spacing=2)
        ticks = column(4, self.tick, None, spacing=0)
        self.setLayout(row(ticks, body, spacing=4, margins=(10, 6, 6, 8), grow=body))
        self.setProperty("look", "card")
        self.tick.clicked.connect(lambda is_on: tunings.tick(self.proposal, is_on=is_on))

    def show_proposal(self, proposal: Proposal, *, is_ticked: bool) -> None:
        self.proposal = proposal
        self.title.setText(as_sentences(proposal.title))
        self.reason.setText(as_sentences(proposal.reason))
        self.effect.show_effect(proposal.effect)
        can_apply = is_current(self._library, proposal)
        self.tick.setAccessibleName(proposal.title)
        self.tick.setChecked(is_ticked)
        for part in (self.tick, self.title, self.reason, self.effect):
            part.setEnabled(can_apply)
        past = "Applied" if is_applied(self._library, proposal) else "Out of date: the entry has changed"
        self.state.setText("" if can_apply else past)
        self._edit.setVisible(self._library.find(Entry, self._entry_id) is not None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.tick.click()


def unmet_card(session: Session, finding: ExpectationResult, why: str) -> QFrame:
    wording, place = wording_of(session.library, finding.expectation), place_of(session.library, finding)
    title = label(as_sentences(f"{wording} · {place}"), "strong", wrap=True)
    link = link_button("Go to the turn", partial(go_to_test, session, finding))
    link.setEnabled(finding.turn is not None)
    heading = row(IconBadge("x-circle-fill", 16, "danger"), title, link, grow=title)
    reason = row(24, label(as_sentences(why), wrap=True), spacing=0)
    return frame(column(heading, reason, spacing=2, margins=(10, 6, 6, 8)), "card")
