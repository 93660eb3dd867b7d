"""The Tune view: what the author wants, the tuner's proposals, and what the ticked ones do together."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget

from studio.analysis.tuning.goals import Effect
from studio.common.english import counted, listed
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.project.records import Expectation
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.live.tunings import key_of
from studio.ui.simulate.report.waiting import Waiting
from studio.ui.simulate.tune.cards import ProposalCard, WonAndLost, unmet_card
from studio.ui.theme.direction import as_sentences
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    Handler,
    button,
    clear_layout,
    column,
    frame,
    label,
    link_button,
    row,
    rule,
    scrolling,
    stacked,
)
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.simulate.expectations import wording_of
from studio.workflows.travel.published import labels_in_use, other_profiles
from studio.workflows.tune import tuning

_PAUSE_MS = 100
_INVITATION = (
    "It replays all your chats with small changes to keys and rules, and proposes those that help."
    " It never changes the text of an entry.\n\n"
    "To say what matters, star entries, or choose Expect on a turn."
    " Or choose Make it fit, which makes room for the entries that the newest messages name."
)


class TuneView(QStackedWidget):
    def __init__(self, session: Session, engine: LiveResults, compare: Handler) -> None:
        super().__init__()
        self._session, self._engine, self._tunings = session, engine, engine.tunings
        self.cards: dict[str, ProposalCard] = {}
        self._shown_unmet: object = None
        self.waiting = Waiting(session, engine)
        self.status, self.wants = ElidedLabel(look="strong"), ElidedLabel(look="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(160)
        self.progress.setAccessibleName("Progress of the search")
        start = self._tunings.start
        self.cancel = button("Cancel", self._tunings.cancel)
        self.cancel.setToolTip("Stops the search, and keeps the proposals that it has found.")
        self.meet = button("Fix tests and stars", partial(start, make_it_fit=False))
        self.meet.setToolTip("Makes failing tests pass, and keeps starred entries from being cut.")
        self.fit = button("Make it fit", partial(start, make_it_fit=True), "magic-wand", primary=True)
        self.fit.setToolTip(
            "Fixes tests, keeps starred entries, and makes room for what the newest messages name."
        )
        self.empty = EmptyState("magic-wand", "", "")
        self.notes = label(wrap=True)
        self.together, self.effect = ElidedLabel(look="strong"), WonAndLost()
        self.warning = label(look="problem", wrap=True)
        self.tick_all = link_button("Tick all", self._tick_all)
        self.compare = button("See in Compare", compare, "git-diff")
        self.apply = button("Apply", self._apply, primary=True)
        self._lay_out()

        self.trying = LatestJob(
            self, session, self._try_ticked, self._show_effect,
            fail=self._show_warning, delay_ms=_PAUSE_MS, after=engine.replays.job, while_visible=self,
        )  # fmt: skip
        for signal in (self._tunings.changed, self._tunings.ticks_changed, engine.tests.changed):
            signal.connect(self._refresh)
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        words = column(self.status, self.wants, spacing=0)
        top = row(words, self.progress, self.cancel, self.meet, self.fit, margins=(16, 10, 12, 8), grow=words)
        self._proposals, self.unmet = column(spacing=6), column(spacing=6)
        parts = column(self.notes, self._proposals, self.unmet, STRETCH, margins=(16, 8, 12, 8))
        self._list = scrolling(frame(parts, "page"))
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._body = stacked(self.empty, self._list)
        buttons = row(self.together, self.tick_all, STRETCH, self.compare, self.apply)
        joint = column(buttons, self.warning, self.effect, spacing=4, margins=(16, 8, 12, 10))
        self._foot = frame(column(rule(), joint, spacing=0), "rail")
        self._page = frame(column(top, rule(), self._body, self._foot, spacing=0, grow=self._body))
        self.addWidget(self.waiting)
        self.addWidget(self._page)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        if not (self._engine.replays.overview.turns or self._tunings.result):
            self.waiting.explain()
            self.setCurrentWidget(self.waiting)
            return
        self._tunings.warm_up()
        self.setCurrentWidget(self._page)
        self._show_top()
        self._show_proposals()
        self._show_unmet()
        self._show_notes()

    def _show_top(self) -> None:
        library, tests = self._session.library, self._engine.tests
        result, is_running = self._tunings.result, self._tunings.is_running
        stars = sum(library.find(Entry, each) is not None for each in tuning.starred(library))
        failing = f", {tests.failing:,} failing" if tests.failing else ""
        chats = counted(len(library.all(Chat)), "chat")
        profile, has_others = self._session.resolved.profile, False
        if tests.findings and (has_others := bool(other_profiles(library, profile))):
            chats += f" · Tests must pass in {labels_in_use(library, profile)}"
        self.wants.setText(
            f"{counted(len(tests.findings), 'test')}{failing} · {counted(stars, 'starred entry')} · {chats}"
        )
        found = counted(len(self._tunings.proposals), "proposal")
        if result is None:
            self.status.setText("Tune the lore to your chats")
        elif is_running:
            self.status.setText(f"Searching… {found} so far")
            self.progress.setRange(0, result.total)
            self.progress.setValue(result.done)
        else:
            found += f" · {counted(len(result.unmet), 'test')} cannot be fixed" * bool(result.unmet)
            self.status.setText(found if result.is_final else f"Stopped early, with {found}")
        for each in (self.progress, self.cancel):
            each.setVisible(is_running)
        for each in (self.meet, self.fit):
            each.setVisible(not is_running)
        self.meet.setEnabled(bool(tests.failing or stars or has_others))

    def _show_proposals(self) -> None:
        ticked, earlier = set(map(key_of, self._tunings.ticked)), self.cards
        self.cards = {}
        for place, proposal in enumerate(self._tunings.proposals):
            key = key_of(proposal)
            card = earlier.pop(key, None) or ProposalCard(self._session, self._tunings, proposal)
            if self._proposals.indexOf(card) != place:
                self._proposals.insertWidget(place, card)
            card.show_proposal(proposal, is_ticked=key in ticked)
            self.cards[key] = card
        for card in earlier.values():
            self._proposals.removeWidget(card)
            card.hide()
            card.deleteLater()
        self._foot.setVisible(any(card.tick.isEnabled() for card in self.cards.values()))
        self.tick_all.setText("Untick all" if ticked else "Tick all")
        self.apply.setText(f"Apply {counted(len(ticked), 'proposal')}" if ticked else "Apply")
        self.compare.setEnabled(bool(ticked))
        self.apply.setEnabled(bool(ticked) and not self._tunings.is_running)
        self.together.setText("Together, on all chats" if ticked else "No proposal is ticked")
        self.effect.setEnabled(False)  # until it has been worked out again
        self.trying.restart()

    def _show_unmet(self) -> None:
        result = self._tunings.result
        # A test that passes here may fail on another host.
        has_others = bool(other_profiles(self._session.library, self._session.resolved.profile))
        findings = self._engine.tests.findings
        failing = {each.expectation.id: each for each in findings if has_others or not each.holds}
        wishes = result.unmet if result else ()
        unmet = [(failing[each.wish_id], each.why) for each in wishes if each.wish_id in failing]
        if unmet != self._shown_unmet:
            self._shown_unmet = unmet
            clear_layout(self.unmet)
            if unmet:
                self.unmet.addWidget(label("Cannot be fixed", "caption"))
            for finding, why in unmet:
                self.unmet.addWidget(unmet_card(self._session, finding, why))

    def _show_notes(self) -> None:
        result, problem = self._tunings.result, self._tunings.problem
        notes = problem or " ".join(result.notes if result else ())
        self.notes.setText(as_sentences(notes))
        self.notes.setVisible(bool(notes))
        self._body.setCurrentWidget(self._list if self.cards or self.unmet.count() else self.empty)
        if result is None:
            self.empty.say("magic-wand", "Let the tuner find the fixes", _INVITATION)
        elif problem:
            self.empty.say("warning-circle", "The search could not continue", problem)
        elif self._tunings.is_running:
            self.empty.say("hourglass", "Searching…", "Proposals appear here as they are found.")
        elif result.is_final:
            self.empty.say("check-circle", "No change to propose", as_sentences(notes))
        else:
            self.empty.say("magic-wand", "Nothing was found before the search was stopped", "")

    async def _try_ticked(self) -> Effect:
        is_wanted = self._tunings.ticked and not self._tunings.is_running
        return await self._tunings.joint_effect() if is_wanted else Effect()

    def _show_effect(self, effect: Effect) -> None:
        library = self._session.library
        tests = (library.find(Expectation, each) for each in effect.broken)
        broken = [wording_of(library, each) for each in tests if each]
        warning = f"The ticked proposals would break {counted(len(broken), 'test')}: {listed(broken)}."
        self._show_warning(warning if broken else "")
        self.effect.show_effect(effect)
        self.effect.setEnabled(True)

    def _show_warning(self, text: str) -> None:
        self.warning.setText(as_sentences(text))
        self.warning.setVisible(bool(text))

    def _tick_all(self) -> None:
        self._tunings.tick(*self._tunings.proposals, is_on=not self._tunings.ticked)

    def _apply(self) -> None:
        self._session.apply_and_offer_undo(
            tuning.apply_proposals(self._session.library, self._tunings.ticked)
        )
