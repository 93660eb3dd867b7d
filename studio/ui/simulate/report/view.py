"""The Report view."""

import asyncio
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QProgressBar, QStackedWidget

from studio.analysis.budget_search import LEAST_BUDGET
from studio.analysis.report import wording
from studio.analysis.report.report import EntryReport, Finding, Report
from studio.analysis.report.wording import Cause
from studio.analysis.seeds import SEEDS
from studio.common.english import counted
from studio.common.errors import StudioError
from studio.formats.io.file_names import safe_file_stem
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.absence_button import AbsenceButton
from studio.ui.simulate.report.commands import RowCommands
from studio.ui.simulate.report.pages import CROWDING, KeysPage, NamesPage
from studio.ui.simulate.report.reporter import Reporter
from studio.ui.simulate.report.table import CUT, DISPLACED_BY, NAMED, UNMATCHED, EntryCard, ReportTable
from studio.ui.simulate.report.waiting import Waiting
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    link_button,
    row,
    stacked,
    tooltip,
)
from studio.ui.widgets.dialogs import ask_save_path, show_error
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import Figure, figure_row, segments
from studio.ui.widgets.menus import add_action, live_menu, on_context_menu
from studio.ui.widgets.sorted_table import Column
from studio.workflows.simulate import reporting
from studio.workflows.simulate.absences import missing_lore

_FILTERS = (None, *Finding)
_NONE_FOUND = {
    Finding.NEVER_FIRES: ("check-circle", "Every entry fires at least once", ""),
    Finding.ALWAYS_FIRES: ("check-circle", "No entry fires on every turn", ""),
    Finding.EVER_CUT: ("check-circle", "The budget cuts nothing", ""),
    Finding.NAMED_AND_CUT: ("check-circle", "Nothing is cut just after the chat names it", ""),
    Finding.UNMATCHED_KEYS: ("check-circle", "Every key matches at least once", ""),
}
_ENTRIES, _KEYS, _NAMES = range(3)
_CAUSE_LINKS = {
    Cause.NAMED_AND_CUT: "Show",
    Cause.TIED_ORDER: "Select them",
    Cause.CROWDING_KEYS: "Show the keys",
}


class ReportView(QStackedWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session = session
        self.reporter = reporter = Reporter(self, session, engine)
        self.waiting = Waiting(session, engine)
        self.use_budget = link_button("Use this budget", self._use_budget)
        self.use_budget.setToolTip("Makes it the profile’s fixed budget")
        self.find_budget = link_button("Find it", reporter.find_budget)
        self.tokens, self.layers, self.overflows = Figure(), Figure(), Figure()
        self.budget = Figure(self.use_budget, self.find_budget)
        self.filters = segments("Which entries", ("" for _ in _FILTERS))
        self.try_seeds = link_button(f"Try {SEEDS} seeds", reporter.try_seeds)
        self.try_seeds.setToolTip(
            "Some results here are random. See how often each entry fires with other seeds."
        )
        self.seeds_tried = ElidedLabel(look="muted")
        self.progress = QProgressBar(maximum=SEEDS, textVisible=False)
        self.progress.setFixedWidth(70)
        self.progress.setAccessibleName("Seeds tried")
        self.stop_seeds = link_button("Stop", reporter.stop_seeds)
        self.export = button("Export", self._export_menu())
        self.table = ReportTable()
        self.bring_in = AbsenceButton(session)
        self.none_found = EmptyState("books", "", "", self.bring_in)
        self.subjects = segments("What to list", ("Entries", "Keys", "Names with no entry"))
        self.keys, self.names = KeysPage(session), NamesPage(session, engine)
        self.causes = {cause: ElidedLabel() for cause in Cause}
        self._commands = RowCommands(session, self)
        self.change_menu = live_menu(self, self._fill_change_menu)
        self.change = button("Change", self.change_menu)
        self.change.setToolTip("Acts on the selected rows. Ctrl and Shift select several.")
        self.remedies = row()  # in the header, for buttons that mend the whole book
        self.card = EntryCard(session)
        self._lay_out()

        reporter.changed.connect(self._show_entries)
        reporter.progressed.connect(self._show_figures)
        self.filters.currentChanged.connect(self._show_entries)
        self.table.picked.connect(self._show_card)
        self.table.opened.connect(self._open)
        self.subjects.currentChanged.connect(self._pages.setCurrentIndex)
        for signal in (self.subjects.currentChanged, self.table.picked, self.keys.table.picked):
            signal.connect(self._offer_changes)
        for table in (self.table, self.keys.table):
            on_context_menu(table, self._show_change_menu)
        self._show_figures()

    def _lay_out(self) -> None:
        seeds = (self.seeds_tried, self.progress, self.stop_seeds, self.try_seeds)
        body = column(self.table, self.none_found, spacing=0)
        entries = frame(column(row(self.filters, STRETCH), body, self.card, spacing=6, grow=body))
        self._pages = stacked(entries, self.keys, self.names)
        self._cause_lines = {
            cause: frame(
                row(text, link_button(_CAUSE_LINKS[cause], partial(self._show_cause, cause)), STRETCH)
            )
            for cause, text in self.causes.items()
        }
        self._causes_card = frame(
            column(*self._cause_lines.values(), spacing=0, margins=(12, 3, 10, 3)), "card"
        )
        parts = (
            figure_row(self.tokens, self.layers, self.overflows, self.budget),
            self._causes_card,
            row(self.subjects, STRETCH, *seeds, self.remedies, self.change, self.export),
            self._pages,
        )
        self._page = frame(column(*parts, spacing=6, margins=(12, 10, 12, 8), grow=self._pages))
        self.addWidget(self.waiting)
        self.addWidget(self._page)

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        self._export_page = add_action(menu, "As a web page…", partial(self._export, reporting.HTML), "globe")
        add_action(menu, "As CSV…", partial(self._export, reporting.CSV), "table")
        return menu

    def _show_figures(self) -> None:
        reporter, report = self.reporter, self.reporter.report
        self.setCurrentWidget(self._page if report else self.waiting)
        if report is None:
            self.waiting.explain(reporter.problem)
            return
        self.tokens.say(*wording.tokens_headline(report))
        self.layers.say(*wording.layers_headline(report))
        self.layers.setVisible(bool(report.layers))
        self.overflows.say(*wording.overflow_headline(report))
        self._show_budget(report)
        self._show_seeds(report)
        self.export.setEnabled(reporter.is_current)

    def _show_budget(self, report: Report) -> None:
        reporter = self.reporter
        if reporter.has_budget:
            self.budget.say(*wording.budget_headline(report))
        elif reporter.wants_budget:
            self.budget.say(wording.SMALLEST_BUDGET, "…", "Replaying with other budgets")
        else:
            self.budget.say(wording.SMALLEST_BUDGET, "–", "With this much lore, it can take a while")
        is_news = report.smallest_budget not in (None, LEAST_BUDGET, report.turns[0].budget)
        self.use_budget.setVisible(reporter.has_budget and is_news)
        self.find_budget.setVisible(not reporter.wants_budget)
        self._export_page.setEnabled(reporter.has_budget)
        self._export_page.setText(
            "As a web page…" + ("" if reporter.has_budget else "\tneeds the smallest budget")
        )

    def _show_seeds(self, report: Report) -> None:
        running = self.reporter.rates
        tried = report.rates.seeds if report.rates else 0
        self.seeds_tried.setText(f"Rates over {counted(tried, 'seed')}")
        self.seeds_tried.setVisible(bool(tried) and not running)
        self.progress.setValue(running.seeds if running else 0)
        self.progress.setVisible(running is not None)
        self.stop_seeds.setVisible(running is not None)
        self.try_seeds.setVisible(report.involves_chance and not running and tried < SEEDS)
        self.try_seeds.setEnabled(self.reporter.is_current)

    def _show_entries(self) -> None:
        self._show_figures()
        report = self.reporter.report
        if report is None:
            return
        lists = [report.having(finding) if finding else list(report.entries) for finding in _FILTERS]
        for tab, (finding, entries) in enumerate(zip(_FILTERS, lists, strict=True)):
            self.filters.setTabText(tab, f"{finding.value if finding else 'All'}  {len(entries):,}")
        shown = lists[self.filters.currentIndex()]
        self.table.show_report(report, shown)
        self.table.setVisible(bool(shown))
        self.none_found.setVisible(not shown)
        absence = None if report.entries else missing_lore(self._session.library, self._session.resolved)
        self.bring_in.offer(absence)
        if absence:
            self.none_found.say("books", "No entry is used", absence.sentence)
        elif finding := _FILTERS[self.filters.currentIndex()]:
            self.none_found.say(*_NONE_FOUND[finding])
        self.keys.show_report(report)
        self._show_causes(report)
        self._show_card()
        self._offer_changes()

    def _show_causes(self, report: Report) -> None:
        sentences = wording.causes(report)
        for cause, text in self.causes.items():
            text.setText(sentences.get(cause, ""))
            text.setToolTip(tooltip(text.text()))
            self._cause_lines[cause].setVisible(cause in sentences)
        self._causes_card.setVisible(bool(sentences))

    def _show_cause(self, cause: Cause) -> None:
        self.subjects.setCurrentIndex(_KEYS if cause is Cause.CROWDING_KEYS else _ENTRIES)
        if cause is Cause.CROWDING_KEYS:
            self.keys.table.sort_by(CROWDING, descending=True)
            self.keys.table.selectRow(0)
        elif cause is Cause.NAMED_AND_CUT:
            self.filters.setCurrentIndex(_FILTERS.index(Finding.NAMED_AND_CUT))
        elif report := self.reporter.report:
            self.filters.setCurrentIndex(0)
            self.table.select({entry.entry_id for entry in report.tied_entries()})

    def _offer_changes(self) -> None:
        subject = self.subjects.currentIndex()
        rows = len((self.keys.table if subject == _KEYS else self.table).selected)
        self.change.setVisible(subject != _NAMES)
        self.change.setEnabled(rows > 0)
        self.change.setText(
            f"Change {counted(rows, 'key' if subject == _KEYS else 'entry')}" if rows else "Change"
        )

    def _fill_change_menu(self, menu: QMenu) -> None:
        if self.subjects.currentIndex() == _KEYS:
            self._commands.fill_for_keys(menu, self.keys.table.selected)
        else:
            self._commands.fill_for_entries(menu, self.table.selected)

    def _show_change_menu(self, point: QPoint) -> None:
        if self.change.isEnabled():
            self.change_menu.popup(point)

    def _show_card(self) -> None:
        selected = self.table.selected
        self.card.setVisible(len(selected) == 1)
        if len(selected) == 1:
            self.card.show_entry(selected[0])

    def _open(self, entry: EntryReport, clicked: Column[EntryReport]) -> None:
        """Opens the turn that bears on the filter or the column, or the entry if no turn does."""
        finding = _FILTERS[self.filters.currentIndex()]
        turns = [entry.first_fired, entry.first_cut, entry.first_blocked]
        if finding in (Finding.EVER_CUT, Finding.NAMED_AND_CUT) or clicked.heading in (
            CUT,
            NAMED,
            DISPLACED_BY,
        ):
            turns.insert(0, entry.first_cut)
        turn = next((turn for turn in turns if turn is not None), None)
        if turn is None or finding is Finding.UNMATCHED_KEYS or clicked.heading == UNMATCHED:
            self._session.navigator.to_record.emit(entry.entry_id)
        else:
            self._session.navigator.to_turn.emit(turn, entry.entry_id)

    def _use_budget(self) -> None:
        report = self.reporter.report
        if report and report.smallest_budget and self.reporter.is_current:
            profile = self._session.resolved.profile
            if self._session.apply(reporting.fix_budget(profile, report.smallest_budget)):
                text = f"“{profile.name}” now has a fixed budget of {report.smallest_budget:,} tokens."
                self._session.announce(text)

    def _export(self, ending: str) -> None:
        chat = self._session.resolved.chat
        if self.reporter.report and chat:
            self._session.tasks.start(self._write(self.reporter.report, chat.name, ending))

    async def _write(self, report: Report, chat_name: str, ending: str) -> None:
        suggestion = f"{safe_file_stem(f'{chat_name} report')}{ending}"
        kind = "CSV" if ending == reporting.CSV else "Web page"
        if path := await ask_save_path(self, "Export the report", suggestion, kind):
            try:
                backups = await asyncio.to_thread(reporting.write_report, path, report, chat_name)
            except StudioError as error:
                show_error(self, "Nothing was exported", str(error))
            else:
                self._session.announce(" ".join([f"Exported {path.name}.", *backups]))
