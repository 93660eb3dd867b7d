"""The chosen difference: each host's verdict, and the fixes that were seen to help."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.analysis.travel.differences import Cause, Difference
from studio.checks.problem import Fix
from studio.engine.request import ReplayRequest
from studio.hosts.registry import host_of
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.compare.differences import Reasons
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, frame, row
from studio.ui.widgets.menus import menu_text
from studio.workflows.problems import fixes
from studio.workflows.simulate.jobs import ExplainSides, ForgetSides
from studio.workflows.travel.jobs import FindTravelFixes

_NO_FIX = "No fix was found that keeps the chat the same on your own host."
_ADVICE = {
    Cause.BUDGET: "Players set their own budget. Shorter texts help on every host.",
    Cause.DEPTH: "Players set their own scan depth.",
    Cause.CHANCE: "Each host rolls for itself, so there is nothing to fix.",
}


def apply_fix(session: Session, fix: Fix) -> None:
    edit, left_out = fixes.fix(session.library, [fix])
    if left_out:
        session.announce("What has changed since the last check has been left as it is.")
    else:
        session.apply_and_offer_undo(edit, f"{fix.label}: done.")


class DifferenceDetail(QWidget):
    def __init__(self, session: Session, engine: LiveResults, after: LatestJob) -> None:
        super().__init__()
        self._session, self._background = session, engine.background
        self._question: FindTravelFixes | None = None
        self._fixes: Sequence[Fix] = ()
        self.fix_buttons = [
            button("", partial(self._apply, 0), "wrench", primary=True),
            button("", partial(self._apply, 1)),
        ]
        self.advice = ElidedLabel(look="help")
        fix_row = frame(row(*self.fix_buttons, self.advice, STRETCH, margins=(0, 4, 0, 0)))
        # A long key in a label must not widen the window, nor a button that comes or goes move the list.
        fix_row.setMinimumSize(1, self.fontMetrics().height() * 2)
        self.reasons = Reasons(session, fix_row)
        self.setLayout(row(self.reasons))
        self.job = LatestJob(self, session, self._work, fail=self._offer, after=after, while_visible=self)
        self.job.stopped.connect(lambda: self._offer("Looking for fixes…"))
        self.job.hidden.connect(lambda: engine.background.post(ForgetSides()))

    def show_difference(self, difference: Difference, home: ReplayRequest, away: ReplayRequest) -> None:
        if self._question and self._question.difference.host != difference.host:
            self.reasons.clear_verdicts()
        self._question = FindTravelFixes(difference, home, away)
        self.reasons.show_case(difference.entry_id, difference.title, difference.turn)
        for name, request in zip(self.reasons.names, (home, away), strict=True):
            name.setText(host_of(request.profile).label)
        self.job.restart()

    async def _work(self) -> None:
        if question := self._question:
            difference, sides = question.difference, (question.away, question.home)
            verdicts = await self._background.run(ExplainSides(sides, difference.entry_id, difference.turn))
            verdicts.reverse()
            if difference.sides:
                pairs = zip(verdicts, difference.sides, strict=True)
                verdicts = [replace(verdict, sentence=said) for verdict, said in pairs]
            self.reasons.show_reasons(verdicts)
            found = [] if difference.cause in _ADVICE else await self._background.run(question)
            self._offer("" if found else _ADVICE.get(difference.cause, _NO_FIX), found)

    def _offer(self, advice: str, found: Sequence[Fix] = ()) -> None:
        self._fixes = found
        self.advice.setText(advice)
        for place, each in enumerate(self.fix_buttons):
            each.setVisible(place < len(found))
            each.setText(menu_text(found[place].label) if place < len(found) else "")

    def _apply(self, place: int) -> None:
        apply_fix(self._session, self._fixes[place])
