"""The inside of the window while a project is open: the tree beside the workspaces."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from studio.continuity.records import Story, StoryPart
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.project.project import Project
from studio.ui import settings
from studio.ui.core.session import Session, ViewState
from studio.ui.files.exports import Exports
from studio.ui.files.imports import Imports
from studio.ui.live.results import LiveResults
from studio.ui.map.workspace import MapWorkspace
from studio.ui.problems.workspace import ProblemsWorkspace
from studio.ui.safety.backup_scheduler import BackupScheduler
from studio.ui.safety.unsaved import UnsavedBar
from studio.ui.shell.status_line import StatusLine
from studio.ui.simulate.workspace import SimulateWorkspace
from studio.ui.story.workspace import StoryWorkspace
from studio.ui.theme.icons import icon
from studio.ui.theme.shortcuts import native
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.banner import Banner
from studio.ui.widgets.basics import (
    STRETCH,
    column,
    delay,
    frame,
    link_button,
    menu_text,
    row,
    rule,
    splitter,
    tooltip,
)
from studio.ui.widgets.tab_order import follow_layouts
from studio.ui.write.bulk.replace_dialog import ReplaceDialog
from studio.ui.write.workspace import WriteWorkspace

_PLACE = ViewState[dict[str, Any]]("last-place", {})
_MOST_REVEALED = 500
_LEAST_HEIGHT = 440  # less than a workspace asks for, or a banner would push the window off a small screen


class Workbench(QWidget):
    def __init__(self, project: Project, window: QWidget) -> None:
        super().__init__(window)
        self.session = session = Session(project, self)
        self.engine = LiveResults(session)
        self.imports = Imports(session, self, lambda path: self.continuity.memory_commands.import_file(path))
        self.exports = Exports(session, self)
        self.panel = TreePanel(session, self.engine)
        self.write = WriteWorkspace(session, self.engine, self.panel, self.exports, self.imports.ask)
        self.simulate = SimulateWorkspace(session, self.engine, self.imports.ask)
        self.map = MapWorkspace(session, self.engine, self.panel)
        self.continuity = StoryWorkspace(session, self.engine)
        self._with_views = (self.simulate, self.continuity)
        self.workspaces = {
            "Write": self.write,
            "Simulate": self.simulate,
            "Continuity": self.continuity,
            "Map": self.map,
        }
        self.problems = self.workspaces["Problems"] = ProblemsWorkspace(session, self.engine)
        self.banner = Banner()
        self.unsaved_bar, self.backup_scheduler = UnsavedBar(session), BackupScheduler(session)
        self.status = StatusLine(session, self.engine, self.simulate.setup_bar.edit_profile, self._show_tests)
        self.export_hint = link_button("", self.export_again, "status")
        self.tabs = QTabBar(expanding=False)
        self._stack = QStackedWidget()
        self._hint_timer = delay(self, 100, self._show_export_hint)
        self._lay_out()

        self.problems.title_changed.connect(lambda title: self.tabs.setTabText(self.tabs.count() - 1, title))
        self.tabs.currentChanged.connect(self._switch_workspace)
        session.navigator.to_turn.connect(lambda: self.show_workspace(self.simulate))
        self.panel.tree.picked.connect(self._follow_tree)
        self.panel.tree.activated.connect(lambda: self.show_workspace(self.write))
        self.panel.name_wanted.connect(self._name_new_record)
        session.news.connect(self.banner.announce)
        session.navigator.to_record.connect(self.reveal)
        session.navigator.to_selection.connect(self.panel.reveal)
        session.navigator.to_map.connect(self.show_on_map)
        session.navigator.to_chat.connect(self._start_simulating)
        session.changed.connect(lambda: self._hint_timer.start())
        self._return_to_last_place()

    def show_workspace(self, workspace: QWidget) -> None:
        self.tabs.setCurrentIndex(self._stack.indexOf(workspace))

    def reveal(self, record_id: str) -> None:
        if isinstance(record := self.session.library.record(record_id), Story | StoryPart):
            self.show_workspace(self.continuity)
            self.continuity.reveal(record)
            return
        self.panel.reveal([record_id])
        for item in self.panel.tree.selected_items():
            self.panel.tree.expand(self.panel.tree.lore.index_of(item))
        self.show_workspace(self.write)

    def find_and_replace(self) -> None:
        ReplaceDialog(self, self.session, entries_in(self.panel.tree.selected_items())).present()

    def toggle_tree(self) -> None:
        if (focused := self.focusWidget()) and self.panel.isAncestorOf(focused):
            self.tabs.setFocus()  # or Qt would pass it to the first text box
        self.panel.setVisible(self.panel.isHidden())

    def go_to_tree(self) -> None:
        self.panel.show()
        self._rest_focus()

    def show_on_map(self) -> None:
        self.show_workspace(self.map)
        self.map.show_neighbours()

    def undo(self) -> None:
        self._show_change(self.session.undo(), "Undid")

    def redo(self) -> None:
        self._show_change(self.session.redo(), "Redid")

    def export_subject_id(self) -> str | None:
        """The book or card around the selection, or the only book there is."""
        for item in self.panel.tree.selected_items():
            if isinstance(item.subject, Card):
                return item.subject.book_id or item.subject.id
            if item.book_id:
                return item.book_id
        books = self.session.library.all(Book)
        return books[0].id if len(books) == 1 else None

    def export(self) -> None:
        if subject_id := self.export_subject_id():
            self.exports.ask(subject_id)

    def export_again(self) -> None:
        if subject_id := self.export_subject_id():
            self.exports.repeat(subject_id)

    def finish_editing(self) -> None:
        self._rest_focus()  # an open editor makes its edit as it loses the focus

    def shut_down(self, *, back_up: bool) -> None:
        self.finish_editing()
        selected = [item.subject.id for item in self.panel.tree.selected_items()]
        self.session.remember(
            _PLACE, {"record": next(iter(selected), None), "workspace": self.tabs.currentIndex()}
        )
        settings.save_splitters(self)
        self._hint_timer.stop()
        self.unsaved_bar.retries.stop()
        self.backup_scheduler.close(back_up=back_up)
        self.session.close()
        self.engine.close()

    def focusNextPrevChild(self, forward: bool) -> bool:
        follow_layouts(self)
        return super().focusNextPrevChild(forward)

    def _lay_out(self) -> None:
        self.tabs.setAccessibleName("Workspaces")
        self.export_hint.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.export_hint.hide()
        self._stack.setMinimumHeight(_LEAST_HEIGHT)
        top = frame(
            row(
                self.tabs,
                STRETCH,
                self.export_hint,
                *(each.view_tabs for each in self._with_views),
                margins=(10, 4, 10, 0),
            ),
            "bar",
        )
        right = frame(column(top, self.unsaved_bar, self.banner, self._stack, spacing=0, grow=self._stack))
        body = splitter("workbench", (self.panel, 300, 0), (right, 980, 1))
        self.setLayout(column(body, rule(), self.status, spacing=0, grow=body))
        # Last, because Qt restyles every widget below one that is given a new parent.
        for title, workspace in self.workspaces.items():
            self.tabs.addTab(title)
            self._stack.addWidget(workspace)
        settings.restore_splitters(self)
        self._switch_workspace(0)

    def _rest_focus(self) -> None:
        (self.tabs if self.panel.isHidden() else self.panel.tree).setFocus()

    def _switch_workspace(self, index: int) -> None:
        if (focused := self.focusWidget()) and self._stack.isAncestorOf(focused):
            self._rest_focus()  # or Qt would pass it to the first text box
        self._stack.setCurrentIndex(index)
        for each in self._with_views:
            each.view_tabs.setVisible(self._stack.currentWidget() is each)
        self._show_export_hint()

    def _return_to_last_place(self) -> None:
        place = self.session.recall(_PLACE)
        entries = (
            item.subject.id for item in self.panel.tree.lore.root.walk() if isinstance(item.subject, Entry)
        )
        known = (
            place.get("record") if self.session.library.record(place.get("record")) else next(entries, None)
        )
        if known:
            self.panel.reveal([known])
        self.tabs.setCurrentIndex(place.get("workspace", 0))

    def _follow_tree(self) -> None:
        self._hint_timer.start()
        subjects = [item.subject for item in self.panel.tree.selected_items()]
        pane, is_one_entry = self.simulate.turn_pane, len(subjects) == 1 and isinstance(subjects[0], Entry)
        if self.simulate.isVisible() and is_one_entry and subjects[0].id != pane.entry_id:
            pane.focus_on(subjects[0].id)

    def _name_new_record(self) -> None:
        self.show_workspace(self.write)
        self.write.focus_title()

    def _show_tests(self) -> None:
        self.show_workspace(self.simulate)
        self.simulate.show_view(self.simulate.tests_view)

    def play(self) -> None:
        self.session.navigator.to_turn.emit(self.engine.replays.turn, None)
        self.simulate.timeline.toggle_playing()

    def _start_simulating(self) -> None:
        self.show_workspace(self.simulate)
        self.simulate.chat_pane.composer.box.setFocus()

    def _show_change(self, change: Change | None, verb: str) -> None:
        """An undo must not happen out of sight."""
        shown = (Entry, Folder, Book, Card, Persona)
        changed = [after for _, after in change.pairs if isinstance(after, shown)] if change else []
        containers = [each for each in changed if not isinstance(each, Entry)]
        ids = [each.id for each in containers[:1] or changed[:_MOST_REVEALED]]
        selected = self.panel.tree.selected_items()
        on_show = {each.id for each in (*entries_in(selected), *(item.subject for item in selected))}
        if ids and on_show.isdisjoint(each.id for each in changed):
            self.panel.reveal(ids)
        if change and not (ids and self.write.isVisible()):
            self.session.announce(f"{verb} “{change.label}”.")

    def _show_export_hint(self) -> None:
        subject_id = self.export_subject_id() if self._stack.currentWidget() is self.write else None
        state = self.exports.state_of(subject_id) if subject_id else None
        self.export_hint.setVisible(state is not None)
        if state:
            self.export_hint.setText(menu_text(state.sentence))
            self.export_hint.setIcon(
                icon(*(("warning-circle", "warning") if state.is_stale else ("check-circle", "good")))
            )
            self.export_hint.setToolTip(tooltip(f"Export again ({native('Ctrl+E')})\n{state.link.path}"))
