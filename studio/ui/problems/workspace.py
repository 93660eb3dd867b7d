"""Every problem of the project, kept current."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.checks.findings import Line
from studio.checks.problem import Problem
from studio.common.english import counted
from studio.hosts.registry import host_of
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.problems.detail import ProblemDetail, ProblemFixes
from studio.ui.theme.symbols import SEVERITIES
from studio.ui.widgets.basics import STRETCH, ElidedLabel, check_box, column, frame, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.problems import checking
from studio.workflows.travel.published import labels_in_use, other_profiles

TITLE = "Problems"


class ProblemsWorkspace(QWidget):
    title_changed = Signal(str)

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._problems = session, engine.problems
        self.fixes = ProblemFixes(session, engine.problems)
        self._is_built = False
        engine.problems.changed.connect(self._note_findings)
        engine.problems.job.became_slow.connect(self._note_findings)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_built:
            self._build()
        self._refresh()

    def in_view(self, selected: Sequence[Entry]) -> Sequence[Problem]:
        """The chosen line's problems while the list is on show; elsewhere, those of the selected entries."""
        if not self.isVisible():
            return [each for entry in selected for each in self._problems.by_entry.get(entry.id, ())]
        line = self.table.current
        return line.problems if line and not self.silenced_switch.isChecked() else ()

    def _build(self) -> None:
        self._is_built = True
        self.summary, self.basis = label(look="strong"), ElidedLabel(look="muted")
        self.silenced_switch = check_box("", "List the problems that you have silenced, to restore them.")
        self.book_filter, self.rule_filter = Chooser("Book"), Chooser("Rule")
        for chooser in (self.book_filter, self.rule_filter):
            chooser.setMinimumContentsLength(26)
            chooser.chosen.connect(self._refresh)
        self.table: SortedTable[Line] = SortedTable(
            TITLE,
            lambda line: (
                line.first.rule,
                line.first.subject.record_id,
                line.first.related,
                line.first.hosts,
            ),
        )
        self.table.show_columns(self._columns())
        self.detail = ProblemDetail(self._session, self.fixes)
        self.empty = EmptyState("", "", "")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        filters = row(self.book_filter, self.rule_filter, STRETCH)
        self._pages.addWidget(frame(column(filters, self.table, self.detail, spacing=10, grow=self.table)))
        top = row(self.summary, self.basis, STRETCH, self.silenced_switch, spacing=10)
        page = frame(column(top, self._pages, margins=(16, 14, 16, 14), grow=self._pages), "page")
        self.setLayout(row(page))
        self.table.picked.connect(self._show_detail)
        self.table.opened.connect(self.detail.open)
        self.silenced_switch.clicked.connect(self._refresh)

    def _columns(self) -> list[Column[Line]]:
        return [
            Column(
                "Problem",
                lambda line: line.first.rule.title,
                widest="Secondary keys always fail ___",
                symbol=lambda line: SEVERITIES[line.first.rule.severity][:2],
            ),
            Column("Entry", self._entry_name, widest="A title of middling length"),
            Column("Book or story", self._book_name, widest="A book’s name", role=lambda _: "muted"),
            Column("What happens", lambda line: line.message),
        ]

    def _entry_name(self, line: Line) -> str:
        if len(line.problems) > 1:
            return f"{len(line.problems):,} entries"
        return checking.subject_name(self._session.library, line.first) or "The whole book"

    def _book_name(self, line: Line) -> str:
        return checking.container_name(self._session.library, line.first)

    def _note_findings(self) -> None:
        count = len(self._problems.findings.lines)
        self.title_changed.emit(f"{TITLE} {count:,}" if count else TITLE)
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        problems, findings = self._problems, self._problems.findings
        if not findings.silenced:
            self.silenced_switch.setChecked(False)
        self.silenced_switch.setText(f"Show silenced ({len(findings.silenced):,})")
        self.silenced_switch.setVisible(bool(findings.silenced))
        lines = findings.silenced if self.silenced_switch.isChecked() else findings.lines
        lines = _filter(
            self.book_filter,
            "All books",
            lines,
            lambda line: line.first.subject.container_id,
            self._book_name,
        )
        lines = _filter(
            self.rule_filter,
            "All rules",
            lines,
            lambda line: line.first.rule.name,
            lambda line: line.first.rule.title,
        )
        profile = self._session.resolved.profile
        is_checking = problems.job.is_slow or not problems.has_run
        summary = "" if problems.failure else checking.summary_of(findings)
        self.summary.setText("Checking…" if is_checking else summary)
        basis = f"Every book, by {host_of(profile).label}’s rules and the profile “{profile.name}”"
        if other_profiles(self._session.library, profile):
            basis = f"Every book, by the rules of {labels_in_use(self._session.library, profile)}"
        chats = len(self._session.library.all(Chat))
        self.basis.setText(f"{basis}, with {counted(chats, 'chat')}" if chats else basis)
        place = self.table.currentIndex().row()
        self.table.show_items(lines)
        if lines and self.table.current is None:  # the chosen one is gone: on to the next
            self.table.selectRow(max(0, min(place, len(lines) - 1)))
        self._pages.setCurrentIndex(bool(lines))
        self._show_detail()
        if problems.failure:
            self.empty.say("warning-octagon", "The check did not finish", problems.failure)
        elif is_checking:
            self.empty.say("hourglass", "Checking…", "You can keep writing.")
        else:
            self.empty.say("check-circle", "Nothing to fix", "Your lore is checked again as you write.")

    def _show_detail(self) -> None:
        if line := self.table.current:
            self.detail.show_line(line, self.table.rows.items, is_silenced=self.silenced_switch.isChecked())


def _filter(
    chooser: Chooser,
    everything: str,
    lines: Sequence[Line],
    value_of: Callable[[Line], str],
    name_of: Callable[[Line], str],
) -> Sequence[Line]:
    """Offers what the lines have, and returns those chosen. A choice ends with the last of its lines."""
    counts, examples = Counter(map(value_of, lines)), {value_of(line): line for line in lines}
    options = [(value, f"{name_of(line)} ({counts[value]:,})") for value, line in examples.items()]
    chosen = chooser.value() if chooser.value() in counts else None
    chooser.offer([(None, everything), *sorted(options, key=lambda each: each[1].casefold())], chosen)
    return lines if chosen is None else [line for line in lines if value_of(line) == chosen]
