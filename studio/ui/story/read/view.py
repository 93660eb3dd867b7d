"""The prose, its margin of changes, proposals and slips, and the state at the point of reading."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu

from studio.checks.problem import Problem
from studio.common.english import counted
from studio.continuity.entity_suggestions import Suggestion
from studio.continuity.prose.proposals import Fact, Proposal
from studio.continuity.prose.selection import sentence_around, subject_of
from studio.continuity.records import Scene, StateChange, Verb
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.read.cast import CastList, Member, state_text
from studio.ui.story.read.margin import Margin
from studio.ui.story.read.notes import Note
from studio.ui.story.read.page import Page
from studio.ui.story.read.prose import ProseView, Span
from studio.ui.story.read.record_bar import DIGITS, RecordBar
from studio.ui.story.read.review import KEYS, Review
from studio.ui.story.story_commands import StoryCommands
from studio.ui.widgets import basics
from studio.ui.widgets.basics import ElidedLabel, button, column, frame, row, tool_button
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import action, add_action, add_shortcut, live_menu, on_context_menu, popup_menu
from studio.workflows.story.ledger import review
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.story.ledger.offers import Offer


class ReadView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        self._commands, stories = LedgerCommands(session, focus, self), StoryCommands(session, focus, self)
        self._scene_id = ""  # the focus's, when it was last followed
        self._corrected: Offer | None = None  # the proposal that the record bar holds
        self._wanted: tuple[str, int, int] | None = None  # pointed at, while its note may still come
        self.margin = Margin(self, session, engine)
        self.review = Review(session, self.margin, self._commands)
        self.cast, self.record_bar = CastList(), RecordBar()
        self.prose = ProseView(self._page, self._describe, self.review, self.record_bar)
        self.tally, self.place = ElidedLabel(look="muted"), ElidedLabel(look="caption")
        self.next = button("Review (N)", partial(self._step, 1), "checks")
        self.next.setToolTip("Goes to the next proposal or contradiction. P goes to the one before.")
        self._empty = EmptyState(
            "book-open",
            "Nothing to read yet",
            "A scene is a part of a chat, or a text that you write.",
            button("From a chat…", stories.scenes_from_chat, "chats"),
            button("Write a scene", stories.new_scene, "plus"),
        )
        self._pages = basics.stacked(self._lay_out(), self._empty)
        self.setLayout(row(self._pages))
        self.setFocusProxy(self.prose)
        self._connect()
        self._add_keys()

    def show_story(self, line: Storyline) -> None:
        self.margin.follow(ledger_of(self.library, line.story.id))
        scene = self.focus.scene
        if scene and scene.id != self._scene_id:
            self._scene_id, rows = scene.id, self.margin.scenes.get(scene.id)
            if rows and self.prose.current not in rows:
                self.prose.go_to(rows.start, to_top=True)
        elif scene and (rows := self.margin.scenes.get(scene.id)) and self.prose.current not in rows:
            self._follow_prose(self.prose.current)  # an edit has put the passage into another scene

    def point_at(self, passage_id: str, start: int, end: int) -> None:
        """Chooses the note on that sentence, a slip before any other, or else selects the words."""
        if (at := self.margin.rows.get(passage_id)) is not None:
            notes = [each for each in self.margin.notes(at) if (each.start, each.end) == (start, end)]
            self.review.choose(max(notes, key=lambda each: isinstance(each.subject, Problem), default=None))
            self.prose.go_to(at, start)
            self._wanted = None if notes or self.margin.job.is_current else (passage_id, start, end)
            self.prose.select(Span(at, start, end) if start < end and not (notes or self._wanted) else None)
            self.prose.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.margin.refresh()

    def _lay_out(self) -> QFrame:
        more = tool_button("dots-three-bold", "Review actions", live_menu(self, self._fill_menu))
        top = frame(row(self.tally, self.next, more, margins=(24, 4, 8, 4), grow=self.tally), "bar")
        add = tool_button("user-plus", "New entity", partial(self._commands.new_entity, show=False))
        heading = frame(row(self.place, add, margins=(10, 4, 8, 4), grow=self.place), "bar")
        heading.setFixedHeight(top.sizeHint().height())
        text = frame(column(top, self.prose, spacing=0, grow=self.prose))
        text.setMinimumWidth(460)
        side = frame(column(heading, self.cast, spacing=0, grow=self.cast), "page")
        return basics.splitter("read", (text, 970, 1), (side, 310, 0))

    def _connect(self) -> None:
        self.margin.changed.connect(self._show_margin)
        self.prose.reached.connect(self._follow_prose)
        self.prose.note_clicked.connect(self.review.choose)
        self.prose.selected.connect(self._offer_to_record)
        self.review.chosen.connect(self._show_chosen)
        self.review.source_wanted.connect(self._show_change)
        self.review.edit_wanted.connect(self._correct)
        self.record_bar.recorded.connect(self._record)
        self.record_bar.closed.connect(self._let_go)
        self.cast.passage_picked.connect(self.prose.go_to)
        self.cast.activated.connect(self._edit_entity)
        self.cast.clicked.connect(self._name_the_subject)
        on_context_menu(self.cast, self._show_entity_menu)

    def _add_keys(self) -> None:
        for key in KEYS:
            add_shortcut(self.prose, key, partial(self._press, key))
        add_shortcut(self.prose, "N", partial(self._step, 1))
        add_shortcut(self.prose, "P", partial(self._step, -1))
        add_shortcut(self.prose, QKeySequence.StandardKey.Copy, self._copy)
        add_shortcut(self.prose, "Esc", self._let_go)
        for category, digit in DIGITS.items():
            for widget in (self.prose, *self.record_bar.categories.values()):
                add_shortcut(widget, digit, partial(self.record_bar.record, category))
        leave = action(self, "", self._let_go, "Esc")
        leave.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.record_bar.addAction(leave)

    def _page(self, at: int) -> Page:
        margin = self.margin
        passage, heading = margin.timeline.passages[at], ""
        if margin.ledger and margin.scenes[passage.scene_id].start == at:
            line = margin.ledger.line
            number = line.numbers.get(passage.scene_id)
            heading = (
                "Not in a scene yet" if number is None else f"{number + 1:,}. {line.scenes[number].name}"
            )
        return Page(passage, heading, margin.mentions(at), margin.notes(at), self.prose.font())

    def _describe(self, entity_id: str, at: int, offset: int) -> str:
        return state_text(self.margin.name_of(entity_id), self.margin.moments.within(entity_id, at, offset))

    def _show_margin(self) -> None:
        margin = self.margin
        self._pages.setCurrentIndex(0 if margin.timeline.passages else 1)
        self.prose.show_passages(margin.timeline.passages)
        self.review.refresh()
        self._show_cast()
        slips = sum(isinstance(each.subject, Problem) for each in margin.waiting)
        found = ((len(margin.waiting) - slips, "proposal"), (slips, "contradiction"))
        counts = ", ".join(counted(*each) for each in found if each[0])
        state = (
            f"To review: {counts}."
            if counts
            else "Nothing to review."
            if margin.job.is_current
            else "Reading…"
        )
        self.tally.setText(f"{state} Select words to record a fact.")
        self.next.setEnabled(bool(margin.waiting))
        if (wanted := self._wanted) and margin.job.is_current:
            self._wanted = None
            if margin.rows.get(wanted[0]) == self.prose.current and not self.prose.selection:
                self.point_at(*wanted)

    def _show_cast(self) -> None:
        """Those who are in the scene come first."""
        margin, at = self.margin, self.prose.current
        passages = margin.timeline.passages
        if not (margin.ledger and passages):
            return
        passage, placed = passages[at], margin.moments.by_passage.get(at, ())
        self.cast.appearances = appearances = margin.reading.appearances if margin.reading else {}
        rows = margin.scenes[passage.scene_id]

        def is_absent(member: Member) -> bool:
            seen = appearances.get(member.entity.id, ())
            return not member.changed and bisect_left(seen, rows.start) == bisect_left(seen, rows.stop)

        members = (
            Member(
                entity,
                margin.moments.after(entity.id, at),
                frozenset(each.change.category for each in placed if each.change.entity_id == entity.id),
            )
            for entity in margin.ledger.entities.values()
        )
        self.cast.show_members(sorted(members, key=is_absent), at, len(passages))
        self.place.setText(f"After message {passage.number:,}" if passage.number else "After this scene")

    def _follow_prose(self, at: int) -> None:
        self._show_cast()
        if scene := self.library.find(Scene, self.prose.passages[at].scene_id):
            self._scene_id = scene.id
            self.focus.go_to(scene)

    def _show_chosen(self, scroll: bool) -> None:
        note = self.review.note
        self.prose.choose(note.key if note else None)
        self.prose.setAccessibleDescription(note.text if note else "")
        if note and scroll:
            self.prose.go_to(note.at, note.start)

    def _show_change(self, change: StateChange) -> None:
        for at, placed in self.margin.moments.by_passage.items():
            if any(each.change.id == change.id for each in placed):
                self.review.choose(next(each for each in self.margin.notes(at) if each.key == change.id))
                return

    def _step(self, by: int) -> None:
        self._let_go()
        self.review.step(by, self.prose.current)

    def _press(self, key: str) -> None:
        """A note that is out of sight is shown first, so that nothing is decided unseen."""
        if self.review.note and not self.review.isVisible():
            self._show_chosen(scroll=True)
        elif not self.record_bar.isVisible():
            self.review.press(key)

    def _let_go(self) -> None:
        self.prose.setFocus()
        self.prose.select(None)

    def _copy(self) -> None:
        if span := self.prose.selection:
            QApplication.clipboard().setText(self.prose.passages[span.at].text[span.start : span.end])

    def _offer_to_record(self) -> None:
        span, ledger, self._corrected = self.prose.selection, self.margin.ledger, None
        if not (span and ledger and span.start < span.end):
            self.record_bar.hide()
            return
        passage = self.prose.passages[span.at]
        name = subject_of(passage, span.start, span.end, self.margin.names)
        known = [each for entity in ledger.entities.values() for each in (entity.name, *entity.aliases)]
        self.record_bar.offer(name, passage.text[span.start : span.end], known)

    def _name_the_subject(self) -> None:
        if self.record_bar.isVisible() and (entity := self.cast.entity):
            self.record_bar.entity.show_text(entity.name)
            self.prose.setFocus()

    def _correct(self, note: Note) -> None:
        """Puts a proposal into the record bar. It counts as rejected once its correction is recorded."""
        offer = note.subject
        assert isinstance(offer, Offer) and isinstance(offer.what, Proposal)
        fact, bar = offer.what.facts[0], self.record_bar
        self.prose.select(Span(note.at, note.start, note.end or len(offer.what.passage.text)))
        self._corrected = offer
        bar.entity.show_text(self.margin.name_of(fact.entity_id))
        bar.value.show_text(fact.value)
        bar.is_over.setChecked(fact.verb == Verb.REMOVE)
        bar.value.setFocus()
        bar.value.selectAll()

    def _record(self, fact: Fact) -> None:
        if (span := self.prose.selection) and (story := self.focus.story):
            passage = self.prose.passages[span.at]
            proposal = Proposal(passage, *sentence_around(passage.text, span.start, span.end), (fact,))
            with self.session.reporting_errors():
                edit = review.record(self.library, story.id, proposal)
                edit = edit.then(review.reject(self.library, self._corrected)) if self._corrected else edit
                self._let_go()
                self.session.apply(edit)

    def _fill_menu(self, menu: QMenu) -> None:
        offers = (each.subject for each in self.margin.waiting if isinstance(each.subject, Offer))
        names = [each.what for each in offers if isinstance(each.what, Suggestion)]
        library, rejected = self.library, self.margin.rejected
        add_action(
            menu,
            f"Accept all proposed names ({len(names):,})",
            lambda: self.session.apply_and_offer_undo(review.add_names(library, names)),
        ).setEnabled(bool(names))
        add_action(
            menu,
            f"Show rejected proposals again ({len(rejected):,})",
            lambda: self.session.apply(review.offer_again(library, rejected)),
        ).setEnabled(bool(rejected))

    def _edit_entity(self) -> None:
        if entity := self.cast.entity:
            self._commands.edit_entity(entity, show=False)

    def _show_entity_menu(self, point: QPoint) -> None:
        if entity := self.cast.entity:
            menu = popup_menu(self)
            add_action(menu, "Name, aliases and lore entry…", self._edit_entity, "pencil-simple")
            merge = add_action(
                menu, "Merge into another…", partial(self._commands.merge, entity), "git-merge"
            )
            merge.setEnabled(len(self.cast.members.items) > 1)
            add_action(
                menu, "Delete it, with its changes", partial(self._commands.delete_entity, entity), "trash"
            )
            menu.popup(point)
