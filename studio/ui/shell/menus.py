"""The menu bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from studio import __version__
from studio.ui import settings
from studio.ui.handbook.reader import show_handbook
from studio.ui.history.commands import HistoryCommands
from studio.ui.merge.commands import MergeCommands
from studio.ui.problems.menu import fixes_menu
from studio.ui.shell.palette import COMMANDS_ONLY, Palette
from studio.ui.shell.workbench import Workbench
from studio.ui.sillytavern.menu import SillyTavernMenu
from studio.ui.theme import shortcuts, theme
from studio.ui.theme.zoom import zoom
from studio.ui.tree.items import entries_in
from studio.ui.widgets.basics import action, add_action, fill_menu, live_menu, menu_text
from studio.ui.widgets.dialogs import show_details
from studio.ui.write.keys.underlines import FOLLOW_SHORTCUT

if TYPE_CHECKING:
    from studio.ui.shell.main_window import MainWindow

_KEY = QKeySequence.StandardKey
_THEMES = {theme.SYSTEM: "As the &system", theme.LIGHT: "&Light", theme.DARK: "&Dark"}


class MenuBar(QMenuBar):
    """Made anew for each project, as most of its actions belong to that project's workbench."""

    def __init__(self, window: "MainWindow", bench: Workbench | None) -> None:
        super().__init__(window)
        self._window, self._bench = window, bench
        self._add_file_menu()
        if bench:
            self._add_edit_menus(bench)
            self.addMenu(SillyTavernMenu(self, bench))
        self._add_view_menu()
        help_menu = self.addMenu("&Help")
        help_menu.addAction(
            action(self, "&Handbook", partial(show_handbook, window), (_KEY.HelpContents, "F1"), "book-open")
        )
        add_action(help_menu, "&About Lore Studio", self._show_about).setMenuRole(QAction.MenuRole.AboutRole)
        if bench:
            bench.session.changed.connect(self._update_actions)
            bench.panel.tree.picked.connect(self._update_actions)
            self._update_actions()

    def _add_file_menu(self) -> None:
        projects, bench = self._window.projects, self._bench
        menu = self.addMenu("&File")
        add_action(menu, "&New project…", projects.ask_new, "file-plus")
        menu.addAction(action(self, "&Open a project…", projects.ask_open, _KEY.Open, "folder-open"))
        menu.addMenu(live_menu(self, self._fill_recent, "Open &recent"))
        if bench:
            self.export = action(self, "&Export…", bench.export, "Ctrl+Shift+E", "export")
            self.export_again = action(self, "Export &again", bench.export_again, "Ctrl+E", "arrow-clockwise")
            bench.panel.extra_actions += [self.export, self.export_again]
            fill_menu(
                menu,
                action(self, "Save a &copy…", projects.ask_copy, (_KEY.SaveAs, "Ctrl+Shift+S"), "copy"),
                action(self, "Restore a &backup…", self._window.recovery.ask),
                None,
                action(self, "&Import…", bench.imports.ask, "Ctrl+I", "download-simple"),
                action(self, "Import a folder of car&ds…", bench.imports.ask_cards, icon_name="cards"),
                action(self, "Import a terva &folder…", bench.imports.ask_folder, icon_name="folder-notch"),
                self.export,
                self.export_again,
            )
        quit_action = action(self, "&Quit", self._window.close, ("Ctrl+Q", _KEY.Quit))
        quit_action.setMenuRole(QAction.MenuRole.QuitRole)
        fill_menu(menu, None, quit_action)

    def _add_edit_menus(self, bench: Workbench) -> None:
        self.undo = action(self, "&Undo", bench.undo, _KEY.Undo, "arrow-counter-clockwise")
        self.redo = action(
            self, "&Redo", bench.redo, (_KEY.Redo, "Ctrl+Shift+Z", "Ctrl+Y"), "arrow-clockwise"
        )
        replace = action(self, "Find and rep&lace…", bench.find_and_replace, shortcuts.REPLACE, "swap")
        find = action(self, "&Search lore", bench.panel.focus_search, _KEY.Find, "magnifying-glass")
        past, sending = HistoryCommands(bench.session, bench.panel), MergeCommands(bench.session, bench.panel)
        bench.panel.extra_actions[:0] = [*sending.actions, past.history, None]
        menu = fill_menu(self.addMenu("&Edit"), self.undo, self.redo, None, *bench.panel.edit_actions)
        fill_menu(menu, None, *sending.actions, None, find, replace, None, *past.actions)
        problems, selected = bench.problems, bench.panel.tree.selected_items
        fixes = fixes_menu(self, problems.fixes, lambda: problems.in_view(entries_in(selected())))
        menu.insertMenu(find, fixes)
        fill_menu(self.addMenu("&Add"), *bench.panel.new_actions)
        simulate = bench.simulate
        fill_menu(
            self.addMenu("&Simulate"),
            action(
                self,
                "&Previous turn",
                partial(simulate.turn_pane.step, -1),
                shortcuts.PREVIOUS_TURN,
                "caret-left",
            ),
            action(
                self, "&Next turn", partial(simulate.turn_pane.step, 1), shortcuts.NEXT_TURN, "caret-right"
            ),
            action(self, "P&lay through the turns", bench.play, "F5", "play"),
            None,
            action(self, "Paste &messages…", simulate.commands.paste, icon_name="clipboard"),
            action(self, "Save as a s&cenario…", simulate.commands.save_scenario, icon_name="floppy-disk"),
            action(
                self, "Profile &settings…", simulate.setup_bar.edit_profile, icon_name="sliders-horizontal"
            ),
        )
        self.addMenu(bench.continuity.menu)

    def _add_view_menu(self) -> None:
        menu = self.addMenu("&View")
        if bench := self._bench:
            for number, (title, workspace) in enumerate(bench.workspaces.items(), 1):
                menu.addAction(
                    action(self, title, partial(bench.show_workspace, workspace), f"Ctrl+{number}")
                )
            underlines = bench.write.entry_page.key_tools.underlines
            go_to = action(
                self, "&Go to…", partial(self._open_palette, ""), ("Ctrl+P", "Ctrl+K"), "arrow-right"
            )
            command = action(
                self,
                "Run a &command…",
                partial(self._open_palette, COMMANDS_ONLY),
                "Ctrl+Shift+P",
                "terminal",
            )
            fill_menu(
                menu,
                None,
                go_to,
                command,
                action(self, "Go to the t&ree", bench.go_to_tree, "F6"),
                action(self, "&Hide or show the tree", bench.toggle_tree, "F9", "layout"),
                action(self, "Go to the entry of this &key", underlines.follow_cursor, FOLLOW_SHORTCUT),
                action(self, "Show &neighbours on the map", bench.show_on_map, icon_name="share-network"),
                None,
            )
            menu.addMenu(bench.panel.filter_menu)
        window = self._window
        fill_menu(
            menu,
            None,
            action(
                self, "&Zoom in", partial(zoom, window, 1), (_KEY.ZoomIn, "Ctrl+="), "magnifying-glass-plus"
            ),
            action(self, "Zoom &out", partial(zoom, window, -1), _KEY.ZoomOut, "magnifying-glass-minus"),
            action(self, "R&eset the zoom", partial(zoom, window, 0), "Ctrl+0"),
            None,
        )
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name, text in _THEMES.items():
            item = group.addAction(add_action(themes, text, partial(self._window.choose_theme, name)))
            item.setCheckable(True)
            item.setChecked(name == self._window.theme_choice)

    def _open_palette(self, text: str) -> None:
        assert self._bench is not None
        Palette(self._window, self._bench.session, self.actions(), text).show()

    def _fill_recent(self, menu: QMenu) -> None:
        projects = self._window.projects
        for path in settings.recent_projects():
            add_action(
                menu, f"{menu_text(path.stem)}\t{menu_text(path.parent.name)}", partial(projects.open, path)
            )
        menu.addSeparator()
        add_action(menu, "The sample project", projects.open_sample)

    def _update_actions(self) -> None:
        assert self._bench is not None
        history = self._bench.session.project.undo_stack
        for item, verb, steps in ((self.undo, "&Undo", history.done), (self.redo, "&Redo", history.undone)):
            item.setEnabled(bool(steps))
            item.setText(f"{verb} {menu_text(steps[-1].label)}" if steps else verb)
        for item in (self.export, self.export_again):
            item.setEnabled(self._bench.export_subject_id() is not None)

    def _show_about(self) -> None:
        lines = ["Write lorebooks, and see what a real chat does with them."]
        if project := self._window.projects.current:
            lines.append(f"The open project: {project.path}")
        show_details(self, f"Lore Studio {__version__}", lines, "About")
