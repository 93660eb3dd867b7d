"""Saves what should happen on a turn, and lists those tests with their results."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QMenu,
    QStackedWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from studio.analysis.turns import turns_by_message
from studio.common.english import counted
from studio.continuity.records import StoryPart
from studio.lore.profile import Profile
from studio.project.records import Claim, Expectation
from studio.ui.core.session import Session
from studio.ui.live.layers import Layers
from studio.ui.live.replays import Replays
from studio.ui.live.results import LiveResults
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import STRETCH, ElidedLabel, Handler, button, column, frame, label, row
from studio.ui.widgets.choosers import NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import add_action, add_shortcut
from studio.workflows.simulate import expectations
from studio.workflows.simulate.expectations import ExpectationResult, delete_tests

_ROUND_TO = 50
_HEADINGS = ("Result", "Expected", "Where", "Profile", "Now")


def go_to_test(session: Session, finding: ExpectationResult) -> None:
    if finding.turn is not None:
        setup = expectations.setup_of(finding.expectation)
        session.choose(chat_id=setup.chat_id, profile_id=setup.profile_id, books=setup.books)
        is_layer = expectations.is_about_a_layer(session.library, finding.expectation)
        session.navigator.to_turn.emit(finding.turn, None if is_layer else finding.expectation.entry_id)


class Expecting:
    def __init__(self, session: Session, replays: Replays, layers: Layers, window: QWidget) -> None:
        self._session, self._replays, self._layers, self._window = session, replays, layers, window

    def fill_menu(self, menu: QMenu, entry_id: str | None) -> None:
        turns, turn = self._replays.overview.turns, self._replays.turn
        if turn >= 0 and (first := turns_by_message(turns)[turns[turn].last_message_id][0]) != turn:
            menu.addAction("A test is about the first turn after a message").setEnabled(False)
            add_action(menu, f"Go to turn {first + 1:,}", partial(self._replays.go_to, first))
            return
        texts = "This entry should fire on this turn", "This entry should not fire on this turn"
        if isinstance(self._session.library.record(entry_id), StoryPart):
            texts = (
                "This line should be in the prompt on this turn",
                "This line should be left out on this turn",
            )
        for claim, text in zip((Claim.FIRES, Claim.DOES_NOT_FIRE), texts, strict=True):
            item = add_action(menu, text, partial(self._save, claim, entry_id))
            item.setEnabled(entry_id is not None and self._replays.turn >= 0)
        limit = add_action(
            menu, "This turn should stay under…", lambda: self._session.tasks.start(self._ask_limit())
        )
        limit.setEnabled(self._replays.turn >= 0)

    def _save(self, claim: Claim, entry_id: str | None = None, tokens: int | None = None) -> None:
        session, turn = self._session, self._replays.overview.turns[self._replays.turn]
        edit = expectations.expect(session.library, session.resolved, turn, claim, entry_id, tokens)
        if session.apply(edit):
            wording = expectations.wording_of(session.library, edit.first(Expectation))
            session.announce(f"Saved a test for turn {self._replays.turn + 1}: {wording}.")

    async def _ask_limit(self) -> None:
        story = sum(each.tokens for each in self._layers.present)
        tokens = self._replays.overview.turns[self._replays.turn].tokens + story
        what = "Its lore and story layers take" if story else "Its lore takes"
        dialog = Dialog(self._window, "A limit for this turn", 360)
        box = NumberBox("Tokens", (1, 10_000_000))
        box.show_number((tokens // _ROUND_TO + 1) * _ROUND_TO)
        dialog.add_accept("Save the test")
        dialog.fill(label(f"{what} {tokens:,} tokens now. It should stay under:", wrap=True), box)
        if await answer_of(dialog):
            self._save(Claim.STAYS_UNDER, tokens=int(box.value()))


class TestsView(QStackedWidget):
    def __init__(self, session: Session, engine: LiveResults, tune: Handler) -> None:
        super().__init__()
        self._session, self._tests, self._replays = session, engine.tests, engine.replays
        self._shown: list[ExpectationResult] = []
        self.summary = label(look="strong")
        self.table = QTreeWidget()
        self.table.setAccessibleName("Tests")
        self.table.setHeaderLabels(_HEADINGS)
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.tune_button = button("Find fixes", tune, "magic-wand", primary=True)
        self.tune_button.setToolTip("The tuner searches for small changes that make these tests pass.")
        self.show_button = button("Go to the turn", self._go_to_turn, "arrow-right")
        self.delete_button = button("Delete", self._delete, "trash")
        add_shortcut(self.table, QKeySequence.StandardKey.Delete, self._delete)

        advice = ElidedLabel("They run after every edit, and with lore-studio test.", "muted")
        buttons = (self.tune_button, self.show_button, self.delete_button)
        top = row(self.summary, advice, STRETCH, *buttons, spacing=10)
        to_turns = button("Go to the turns", lambda: session.navigator.to_turn.emit(self._replays.turn, None))
        self.addWidget(
            EmptyState(
                "flask",
                "No tests yet",
                "Select a verdict and choose Expect. The studio then tells you when an edit breaks it.",
                to_turns,
            )
        )
        self.addWidget(frame(column(top, self.table, margins=(16, 12, 16, 12), grow=self.table)))
        self.table.itemActivated.connect(self._go_to_turn)
        self.table.itemSelectionChanged.connect(self._update_buttons)
        engine.tests.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        findings, failing = self._tests.findings, self._tests.failing
        self._shown = sorted(findings, key=lambda each: each.holds)
        self.setCurrentIndex(bool(findings))
        total = counted(len(findings), "test")
        self.summary.setText(f"{failing:,} of {total} failing" if failing else f"{total}, none failing")
        self.tune_button.setVisible(failing > 0)
        self.table.clear()
        self.table.addTopLevelItems([self._item(each) for each in self._shown])
        self._update_buttons()

    def _item(self, finding: ExpectationResult) -> QTreeWidgetItem:
        library, expectation = self._session.library, finding.expectation
        profile = library.find(Profile, expectation.profile_id)
        words = (expectations.wording_of(library, expectation), expectations.place_of(library, finding))
        item = QTreeWidgetItem(
            [
                "Passes" if finding.holds else "Fails",
                *words,
                profile.name if profile else "",
                finding.sentence,
            ]
        )
        item.setIcon(
            0, icon("check-circle-fill", "good") if finding.holds else icon("x-circle-fill", "danger")
        )
        return item

    def _selected(self) -> list[ExpectationResult]:
        return [self._shown[self.table.indexOfTopLevelItem(item)] for item in self.table.selectedItems()]

    def _update_buttons(self) -> None:
        selected = self._selected()
        self.delete_button.setEnabled(bool(selected))
        self.show_button.setEnabled(len(selected) == 1 and selected[0].turn is not None)

    def _go_to_turn(self) -> None:
        for finding in self._selected()[:1]:
            go_to_test(self._session, finding)

    def _delete(self) -> None:
        if doomed := [finding.expectation for finding in self._selected()]:
            self._session.apply_and_offer_undo(delete_tests(doomed))
