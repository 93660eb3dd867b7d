"""The second step: both entries to edit, what changes in the state, and what the keys would do."""

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.continuity.arc.draft import ArcDraft, word_count
from studio.engine.results import Outcome
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.diff.diff_view import DiffView
from studio.ui.live.results import LiveResults
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    check_box,
    column,
    delay,
    frame,
    label,
    row,
    scrolling,
    tooltip,
)
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.text import TextBox
from studio.ui.write.turn_strip import Cells
from studio.workflows.merge.text_diff import FieldChange
from studio.workflows.simulate.jobs import CountTokens, TryReplay
from studio.workflows.simulate.simulation import request_for
from studio.workflows.story.arcs.baking import ArcPlan, cautions
from studio.workflows.story.arcs.in_project import trial_of

_TURNS_NAMED = 12


class ReviewStep(QWidget):
    plan: ArcPlan

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self._job = LatestJob(
            self, session, self._measure, fail=lambda problem: self._show_turns(problem, b"")
        )
        self.state, self.log = (
            TextBox("Established State", own_undo=True),
            TextBox("Event log", own_undo=True),
        )
        self.diff, self.keys = DiffView("What changes in the state"), KeyChips("The log’s keys")
        self.state_cost, self.log_cost = label(look="muted"), label(look="muted")
        self.log_title, self.firing, self.cells = (
            ElidedLabel(look="strong"),
            ElidedLabel(look="muted"),
            Cells(),
        )
        self.cautions = label(look="needs", wrap=True)
        self.switch_on = check_box("Switch the state entry on, and make it constant again", checked=True)
        self.is_new = label(
            "The book has no state for this name yet, so all of this is new.", "help", wrap=True
        )
        self._pause = delay(self, 250, self._refresh)
        self.cells.unsetCursor()
        self._lay_out()
        for editor in (self.state, self.log, self.keys):
            editor.edited.connect(lambda _: self._pause.start())

    def show_plan(self, plan: ArcPlan, draft: ArcDraft) -> None:
        self.plan = plan
        self.log_title.setText(plan.inputs.label)
        self.diff.setVisible(plan.state is not None)
        self.is_new.setVisible(plan.state is None)
        self.switch_on.setVisible(plan.state_is_off)
        self.show_draft(draft)

    def show_draft(self, draft: ArcDraft) -> None:
        for box, text in ((self.state, draft.state), (self.log, draft.log)):
            box.show_text(text)
            box.moveCursor(box.textCursor().MoveOperation.Start)
        self.keys.show_keys(list(draft.keys))
        self._refresh()

    def draft(self) -> ArcDraft:
        return ArcDraft(self.state.text(), self.log.text(), tuple(self.keys.keys()))

    def stop(self) -> None:
        self._job.stop()
        self._pause.stop()

    def _lay_out(self) -> None:
        state = column(row(label("Established State", "strong"), STRETCH, self.state_cost), spacing=6)
        state.addWidget(self.state, 1)
        state.addWidget(self.diff, 1)
        state.addWidget(self.is_new)
        state.addWidget(self.switch_on)
        keys = scrolling(self.keys)
        keys.setFixedHeight(112)
        heading = row(self.log_title, self.log_cost, grow=self.log_title)
        turns = frame(column(self.firing, self.cells, spacing=2, margins=(8, 4, 8, 5)), "field")
        log = column(heading, self.log, label("Keys", "strong"), keys, turns, spacing=6, grow=self.log)
        sides = row(spacing=20)
        sides.addLayout(state, 1)
        sides.addLayout(log, 1)
        self.setLayout(column(sides, self.cautions, grow=sides))

    def _refresh(self) -> None:
        draft, earlier = self.draft(), self.plan.inputs.earlier_state
        before, after = _lines_not_in(earlier, draft.state), _lines_not_in(draft.state, earlier)
        self.diff.show_changes([FieldChange("The lines that change", before, after, is_prose=True)])
        said = list(cautions(self.plan, draft))
        self.cautions.setText(one_line(" ".join(said), 280))
        self.cautions.setToolTip(tooltip("\n".join(said)))
        self.cautions.setVisible(bool(said))
        self._job.restart()

    async def _measure(self) -> None:
        tokenizer, resolved = self._engine.vocabulary.name or "estimate", self._session.resolved
        draft, run = self.draft(), self._engine.background.run
        counts = await run(CountTokens(tokenizer, [draft.state, draft.log]))
        costs = (
            (self.state_cost, draft.state, "{words} · {tokens} tokens on every turn"),
            (self.log_cost, draft.log, "{words} · {tokens} tokens when a key fires"),
        )
        for (cost, text, wording), tokens in zip(costs, counts, strict=True):
            figure = self._engine.vocabulary.figure(tokens)
            cost.setText(wording.format(words=counted(word_count(text), "word"), tokens=figure))
        if not (resolved.chat and resolved.messages):
            self._show_turns("Choose a chat in Simulate to see on which turns these keys fire.", b"")
            return
        request = trial_of(request_for(self._session.library, resolved, tokenizer), draft, self.plan)
        overview = await run(TryReplay(request))
        outcomes = overview.outcomes(0) or bytes(len(overview.turns))
        self._show_turns(_firing(resolved.chat.name, outcomes), outcomes)

    def _show_turns(self, text: str, outcomes: bytes) -> None:
        self.firing.setText(text)
        self.firing.setToolTip(tooltip(text))
        self.cells.outcomes = outcomes
        self.cells.setVisible(bool(outcomes))
        self.cells.update()


def _lines_not_in(text: str, other: str) -> str:
    kept = set(other.splitlines())
    return "\n".join(line for line in text.splitlines() if line not in kept)


def _firing(chat_name: str, outcomes: bytes) -> str:
    turns = [str(turn) for turn, outcome in enumerate(outcomes, 1) if outcome == Outcome.FIRED]
    chat, total = one_line(chat_name, 24), counted(len(outcomes), "turn")
    if not turns:
        return f"The keys match on none of {total} in “{chat}”"
    named = ", ".join(turns[:_TURNS_NAMED]) + "…" * (len(turns) > _TURNS_NAMED)
    return f"The keys match on {len(turns)} of {total} in “{chat}”: {named}"
