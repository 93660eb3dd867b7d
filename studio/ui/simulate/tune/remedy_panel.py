"""The ways to turn the selected verdict round, one at a time, each with what it costs."""

from PySide6.QtWidgets import QWidget

from studio.analysis.tuning.goals import Case, Proposal
from studio.engine.results import Explanation, Outcome
from studio.project.edit import Change
from studio.project.records import Expectation
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.theme.direction import as_sentences
from studio.ui.widgets.basics import button, column, label, link_button, restyle, row, rule, tooltip
from studio.workflows.tune.jobs import FindRemedies
from studio.workflows.tune.tuning import apply_remedy, wishes_under

_PAUSE_MS = 250  # so that typing and stepping through turns start no search
_MOST_COSTS = 2  # sentences; the tooltip has all


class RemedyPanel(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._replays = session, engine.replays
        # Not the process that replays: some steps of the search cannot be stopped, and an edit would wait.
        self._background = engine.tunings.background
        self.remedies: list[Proposal] = []
        self._verdict: tuple[str, int, Outcome] | None = None  # an entry's id, a turn and what happened
        self._place = 0
        self.title, self.cost = label(wrap=True), label(look="help", wrap=True)
        self.apply = button("", self._apply)
        self.other = link_button("", self._show_next)
        self.other.setToolTip("Shows the next fix.")
        lines = row(self.title, self.apply, grow=self.title), row(self.cost, self.other, grow=self.cost)
        self.setLayout(column(rule(), 3, *lines, spacing=0, margins=(0, 0, 2, 0)))
        self.job = LatestJob(
            self, session, self._find, self._show,
            fail=self._say, delay_ms=_PAUSE_MS, after=self._replays.job, while_visible=self,
        )  # fmt: skip
        self.job.stopped.connect(self._withdraw)
        self._replays.turn_changed.connect(self.job.stop)
        session.changed.connect(self._note_change)

    def offer_for(self, explanation: Explanation | None) -> None:
        verdict = (explanation.entry_id, self._replays.turn, explanation.outcome) if explanation else None
        if verdict != self._verdict:
            self._verdict = verdict
            self._say("Looking for fixes…")
        self.setVisible(verdict is not None)
        self.job.restart()

    def _note_change(self, change: Change) -> None:
        if change.touches(Expectation):  # which brings no new replay
            self.job.restart()

    def _withdraw(self) -> None:
        self.apply.setEnabled(False)

    async def _find(self) -> list[Proposal] | None:
        request, verdict = self._replays.request, self._verdict
        if not (
            request and verdict and verdict[0] in self._replays.rows and verdict[1] == self._replays.turn
        ):
            return None
        case = Case(request, wishes_under(self._session.library, self._session.resolved))
        return await self._background.run(FindRemedies(case, *verdict[:2]))

    def _show(self, remedies: list[Proposal] | None) -> None:
        if remedies is None or self._verdict is None:
            return
        outcome = self._verdict[2]
        if not remedies:
            self._say("No small change to keys or rules helps here.")
            return
        self.remedies, self._place = remedies, 0
        wanted = "Stop it" if outcome.fired else "Keep this" if outcome is Outcome.CUT else "Make it fire"
        self.apply.setText(wanted)
        self.apply.setEnabled(True)
        self._show_remedy()

    def _show_next(self) -> None:
        self._place = (self._place + 1) % len(self.remedies)
        self._show_remedy()

    def _show_remedy(self) -> None:
        remedy = self.remedies[self._place]
        effect = remedy.effect
        costs = " ".join(effect.lost[:_MOST_COSTS]) + " …" * (len(effect.lost) > _MOST_COSTS)
        self.title.setText(as_sentences(remedy.title))
        self.cost.setText(as_sentences(costs or "Nothing is lost in this chat."))
        restyle(self.cost, "look", "needs" if effect.broken else "help")
        self.setToolTip(tooltip("\n".join((remedy.reason, *effect.won, *effect.lost))))
        self.other.setText(f"Fix {self._place + 1} of {len(self.remedies)} ›")
        self.other.setVisible(len(self.remedies) > 1)
        self.title.show()
        self.apply.show()

    def _say(self, text: str) -> None:
        self.remedies = []
        self.cost.setText(text)
        restyle(self.cost, "look", "help")
        self.setToolTip("")
        for each in (self.title, self.apply, self.other):
            each.hide()

    def _apply(self) -> None:
        self._session.apply_and_offer_undo(apply_remedy(self._session.library, self.remedies[self._place]))
