"""Steps through the margin's notes, and does what the author decides about each."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from studio.checks.problem import Problem
from studio.common.english import one_line
from studio.continuity.entity_suggestions import Suggestion
from studio.continuity.records import StateChange
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.read.margin import Margin
from studio.ui.story.read.notes import Note
from studio.ui.widgets.basics import button, tooltip
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.menus import menu_text
from studio.workflows.problems.fixes import silence
from studio.workflows.story.ledger import review, slips
from studio.workflows.story.ledger.ledger import delete_changes
from studio.workflows.story.ledger.offers import Offer
from studio.workflows.story.stories import confirm

KEYS = "ARGE"  # accept, reject, go to, edit


class Choice(NamedTuple):
    text: str
    run: Callable[[], object]


class Review(QWidget):
    """It is the row of buttons in the chosen note."""

    chosen = Signal(bool)  # whether to scroll to it
    source_wanted = Signal(object)  # a StateChange
    edit_wanted = Signal(object)  # a Note

    def __init__(self, session: Session, margin: Margin, commands: LedgerCommands) -> None:
        super().__init__()
        self._session, self._library, self._margin, self._commands = (
            session,
            session.library,
            margin,
            commands,
        )
        self.note: Note | None = None
        self._resume: tuple[int, int] | None = None  # where to go on, once the story has been read again
        self._choices: dict[str, Choice] = {}
        self.buttons = {key: button("", partial(self.press, key), primary=key == "A") for key in KEYS}
        self.setLayout(layout := FlowLayout(4))
        for each in self.buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.setStyleSheet("padding: 3px 8px;")
            layout.addWidget(each)

    def choose(self, note: Note | None, *, scroll: bool = True) -> None:
        self.note, self._resume = note, None
        self._choices = self._choices_for(note) if note else {}
        for key, each in self.buttons.items():
            each.setVisible(key in self._choices)
            if note and key in self._choices:
                each.setText(f"{menu_text(one_line(self._choices[key].text, 38))} ({key})")
                each.setToolTip(tooltip(self._choices[key].text))
                each.setEnabled(key != "A" or self._margin.is_fresh(note))
        self.chosen.emit(scroll)

    def step(self, by: int, at: int) -> None:
        """Goes to the next or the previous note that waits, from the chosen one or else from that passage."""
        if waiting := self._margin.waiting:
            keys = [each.key for each in waiting]
            if self.note and self.note.key in keys:
                number = keys.index(self.note.key) + by
            else:
                number = sum(each.at < at for each in waiting) - (by < 0)
            self.choose(waiting[number % len(waiting)])

    def press(self, key: str) -> None:
        if key in self._choices and self.buttons[key].isEnabled():
            with self._session.reporting_errors():
                self._choices[key].run()

    def refresh(self) -> None:
        """Follows the margin. When a note that waited has gone, the next one takes its place."""
        margin, note = self._margin, self.note
        notes = margin.notes(note.at) if note and note.at < len(margin.timeline.passages) else []
        if same := next((each for each in notes if note and each.key == note.key), None):
            self.choose(same, scroll=False)
            return
        resume = (note.at, note.start) if note and note.is_open else self._resume
        later = (each for each in margin.waiting if resume and (each.at, each.start) >= resume)
        following = next(later, None)
        if resume and margin.has_read(following.at if following else -1):
            self.choose(following)
        elif note:
            self.choose(None)
            self._resume = resume

    def _choices_for(self, note: Note) -> dict[str, Choice]:
        library, subject = self._library, note.subject
        if isinstance(subject, StateChange):
            choices = {
                "R": Choice("Remove", lambda: self._session.apply_and_offer_undo(delete_changes([subject]))),
                "G": Choice("Show in the table", partial(self._session.navigator.to_record.emit, subject.id)),
                "E": Choice("Edit", partial(self._commands.edit_change, subject)),
            }
            if library.storyline(subject.story_id).is_stale(subject, subject.scene_id):
                choices["A"] = Choice(
                    "It is still true", lambda: self._session.apply(confirm(library, [subject]))
                )
            return choices
        if isinstance(subject, Problem):
            choices = {"R": Choice("Dismiss", lambda: self._decide(note, silence(library, [subject])))}
            if subject.fixes and subject.fixes[0].recording:
                record = partial(slips.record_slip, library, subject)
                choices["A"] = Choice(subject.fixes[0].label, lambda: self._decide(note, record()))
            if earlier := slips.earlier_fact(library, subject):
                choices["G"] = Choice("Go to the earlier fact", partial(self.source_wanted.emit, earlier))
            return choices
        return self._offer_choices(note, subject)

    def _offer_choices(self, note: Note, offer: Offer) -> dict[str, Choice]:
        library, what = self._library, offer.what
        story_id = self._margin.ledger.line.story.id if self._margin.ledger else ""
        choices = {
            "A": Choice("Accept", lambda: self._decide(note, review.accept(library, story_id, offer))),
            "R": Choice("Reject", lambda: self._decide(note, review.reject(library, offer))),
        }
        if not isinstance(what, Suggestion):
            if len(what.facts) == 1:
                choices["E"] = Choice("Edit", partial(self.edit_wanted.emit, note))
        elif not what.alias:
            choices["E"] = Choice("Edit", partial(self._commands.edit_entity, what.entity, show=False))
        return choices

    def _decide(self, note: Note, edit: Edit) -> None:
        self._margin.decided_at = note.at
        self._session.apply(edit).then(lambda _: self._margin.settle(note))
