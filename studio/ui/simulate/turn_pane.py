"""One turn: its tokens against the budget, and what happened to each entry."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QStackedWidget, QTabBar

from studio.common.english import one_line
from studio.engine.results import Explanation, Outcome, TurnSummary
from studio.hosts.registry import host_of
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.absence_button import AbsenceButton
from studio.ui.simulate.caveats import CaveatBar
from studio.ui.simulate.expectations.view import Expecting
from studio.ui.simulate.layers_view import LayerMeter, LayersView
from studio.ui.simulate.prompt_view import PromptView
from studio.ui.simulate.variables_view import VariablesView
from studio.ui.simulate.verdict_list import VerdictList, WhyPanel
from studio.ui.theme.shortcuts import NEXT_TURN, PREVIOUS_TURN
from studio.ui.theme.symbols import TIERS
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    label,
    link_button,
    row,
    rule,
    tool_button,
)
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import live_menu
from studio.workflows.simulate.absences import missing_lore


class BudgetMeter(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self._turn: TurnSummary | None = None
        self.setFixedHeight(14)
        self.setMinimumWidth(40)
        self.setAccessibleName("Tokens against the budget")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the figure beside it does the same

    def show_turn(self, turn: TurnSummary) -> None:
        self._turn = turn
        self.setToolTip(
            "\n".join(f"{tier.label}: {tokens:,}" for tier, tokens in turn.tokens_by_tier.items() if tokens)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (turn := self._turn) is None:
            return
        track = QPainterPath()
        track.addRoundedRect(QRectF(0, 3, self.width(), 8), 4, 4)
        scale = self.width() / max(turn.budget, turn.tokens, 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(track, color("border"))
            painter.setClipPath(track)
            left = 0.0
            for tier, symbol in TIERS.items():
                width = turn.tokens_by_tier.get(tier, 0) * scale
                painter.fillRect(QRectF(left, 0, width, self.height()), color(symbol.color))
                left += width
            painter.setClipping(False)
            if 0 < turn.budget < turn.tokens:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.fillRect(QRectF(turn.budget * scale - 1, 0, 2, self.height()), color("danger"))


_STORY_TAB = 3


class TurnPane(QStackedWidget):
    explained = Signal(object)  # the Explanation of the entry in focus, or None

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._replays, self._vocabulary = session, engine.replays, engine.vocabulary
        self.entry_id: str | None = None
        self.title = label(look="strong")
        self.kind = ElidedLabel(look="caption")
        self.usage = link_button("", session.navigator.to_budget.emit, "status")
        self.usage.setToolTip("Change the budget")
        self.cut = link_button("", self._show_next_cut)
        self.cut.setToolTip("The budget was reached. Go to the next entry that it cut.")
        self.meter = BudgetMeter()
        self.meter.clicked.connect(self.usage.click)
        self.excess = label(look="help", wrap=True)
        self.excess.setContentsMargins(8, 2, 4, 0)
        self.previous = tool_button("caret-left", "Previous turn", lambda: self.step(-1), PREVIOUS_TURN)
        self.next = tool_button("caret-right", "Next turn", lambda: self.step(1), NEXT_TURN)
        self.list = VerdictList(session, engine.vocabulary)
        self.bring_in = AbsenceButton(session)
        self.quiet = EmptyState("moon-stars", "", "", self.bring_in)
        self.why = WhyPanel(session, engine)
        self.why.hide()
        self.waiting = EmptyState("lightning", "", "")

        self.expecting = Expecting(session, engine.replays, engine.layers, self)
        self.expect_menu = live_menu(
            self,
            lambda menu: self.expecting.fill_menu(
                menu, self.layers.chosen_id if self.layers.isVisible() else self.entry_id
            ),
        )
        self.prompt = PromptView(engine.replays, engine.layers)
        self.layers, self.layer_meter = LayersView(session, engine), LayerMeter(engine)
        self.variables, self.caveats = VariablesView(session, engine.replays), CaveatBar(engine.replays)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setProperty("look", "segments")
        self.tabs.setAccessibleName("Views of the turn")

        body = column(self.list, self.quiet, spacing=0)
        entries = frame(column(body, row(self.why, margins=(8, 0, 8, 6)), spacing=0, grow=body))
        views = QStackedWidget()
        pages = {"Entries": entries, "Prompt": self.prompt, "Variables": self.variables, "Story": self.layers}
        for title, view in pages.items():
            self.tabs.addTab(title)
            views.addWidget(view)
        self.tabs.currentChanged.connect(views.setCurrentIndex)
        self.tabs.setTabVisible(_STORY_TAB, False)
        engine.layers.changed.connect(lambda: self._offer_story_tab(is_on=engine.layers.are_on))
        expect = tool_button("flask", "Expect: save a test of this turn", self.expect_menu)
        expect.setText("Expect")
        expect.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        heading = row(self.previous, self.title, self.next, STRETCH, self.tabs, spacing=4)
        usage = row(8, self.kind, self.meter, 4, self.usage, self.cut, expect, spacing=4, grow=self.meter)
        top = column(heading, usage, self.excess, self.layer_meter, spacing=0, margins=(6, 4, 8, 2))
        self._page = frame(column(top, rule(), self.caveats, views, spacing=0, grow=views))
        self.addWidget(self.waiting)
        self.addWidget(self._page)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(
            lambda point: self.expect_menu.popup(self.list.mapToGlobal(point))
        )
        self.list.picked.connect(self.pick)
        self.why.entry_picked.connect(self.pick)
        engine.replays.replayed.connect(self._show_summary)
        engine.replays.turn_changed.connect(self._show_summary)
        engine.replays.detail_changed.connect(self._show_detail)
        self._show_summary()

    def step(self, turns: int) -> None:
        self._replays.go_to(self._replays.turn + turns)

    def pick(self, entry_id: str) -> None:
        """The tree follows, so that the Edit menu acts on the entry that is being explained."""
        self.focus_on(entry_id)
        self._session.navigator.to_selection.emit([entry_id])

    def focus_on(self, entry_id: str | None) -> None:
        self.entry_id = self._replays.watched_id = entry_id
        self.list.highlight(entry_id)
        self.why.remedies.job.stop()
        self._session.tasks.start(self._explain(entry_id))

    def _offer_story_tab(self, *, is_on: bool) -> None:
        if is_on != self.tabs.isTabVisible(_STORY_TAB):
            self.tabs.setTabVisible(_STORY_TAB, is_on)
            self.tabs.updateGeometry()

    def _show_next_cut(self) -> None:
        cut = [each.entry_id for each in self.list.verdicts.explanations if each.outcome is Outcome.CUT]
        if cut:
            self.tabs.setCurrentIndex(0)
            self.list.setFocus()
            self.pick(cut[(cut.index(self.entry_id) + 1) % len(cut)] if self.entry_id in cut else cut[0])

    def _show_summary(self) -> None:
        turns, index = self._replays.overview.turns, self._replays.turn
        self.setCurrentWidget(self._page if turns else self.waiting)
        if not turns:
            self.waiting.say(*self._why_no_turns())
            return
        turn = turns[index]
        self.title.setText(f"Turn {index + 1:,} of {len(turns):,}")
        kind = "" if turn.kind == "normal" else turn.kind.capitalize()
        speaker = one_line(turn.speaker, 24) if any(each.speaker != turn.speaker for each in turns) else ""
        self.kind.setText(" · ".join(filter(None, (kind, speaker))))
        self.kind.setVisible(bool(kind or speaker))
        reached = "Budget reached · " if turn.overflowed and not turn.cut else ""
        figure, limit = self._vocabulary.replay_figure, f" / {turn.budget:,}" if turn.is_limited else ""
        prefix = f"Prefix {figure(turn.prefix_tokens)} · tail " if turn.prefix_tokens else ""
        self.usage.setText(f"{reached}{prefix}{figure(turn.tokens)}{limit} tokens")
        self.cut.setText(f"{turn.cut:,} cut")
        self.cut.setVisible(turn.cut > 0)
        self.meter.show_turn(turn)
        host = host_of(self._session.resolved.profile)
        self.excess.setText(f"The host allows more than the budget: {host.over_budget_note}")
        self.excess.setVisible(0 < turn.budget < turn.tokens)
        self.previous.setEnabled(index > 0)
        self.next.setEnabled(index < len(turns) - 1)

    def _why_no_turns(self) -> tuple[str, str, str]:
        if problem := self._replays.problem or self._vocabulary.obstacle:
            return "warning-circle", "The chat cannot be replayed", problem
        if self._vocabulary.name is None:
            return "download-simple", "Downloading the tokenizer", "The replay starts once it is here."
        if not self._replays.is_current:
            return "hourglass", "Replaying…", ""
        return (
            "lightning",
            "No turn yet",
            "A turn is the scan before a reply. Add a message as the user to see one.",
        )

    def _show_detail(self) -> None:
        explanations = self._replays.detail.explanations if self._replays.detail else ()
        self.list.show_verdicts(explanations)
        self.list.setVisible(bool(explanations))
        self.quiet.setVisible(not explanations)
        if not explanations:
            self._say_why_quiet()
        self.focus_on(self.entry_id)

    def _say_why_quiet(self) -> None:
        absence = None if self._replays.rows else missing_lore(self._session.library, self._session.resolved)
        self.bring_in.offer(absence)
        if absence:
            self.quiet.say("books", "No entry is used", absence.sentence)
        else:
            advice = "Select an entry in the tree to see why it stays silent."
            self.quiet.say("moon-stars", "Nothing fires on this turn", advice)

    async def _explain(self, entry_id: str | None) -> None:
        explanation: Explanation | None = None
        if entry_id in self._replays.rows and entry_id is not None:
            explanation = await self._replays.explain(entry_id)
            if explanation is None or entry_id != self.entry_id:  # overtaken; a newer answer is on its way
                return
        entry = self._session.library.find(Entry, entry_id)
        self.why.setVisible(entry is not None)
        if entry:
            self.why.show_explanation(entry, explanation)
        self.explained.emit(explanation)
