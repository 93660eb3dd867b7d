"""The window: one project at a time, and the files dropped on it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeySequence,
)
from PySide6.QtWidgets import QMainWindow, QMenuBar

from studio import __version__
from studio.project.project import Project
from studio.ui import settings
from studio.ui.core.actions import ActionRegistry
from studio.ui.feature import Shell
from studio.ui.files.imports import Imports
from studio.ui.handbook.reader import show_handbook
from studio.ui.help.commands import Help
from studio.ui.projects.projects import Projects
from studio.ui.projects.recovery import Recovery
from studio.ui.shell import palette, status_line
from studio.ui.shell.features import FEATURES
from studio.ui.shell.menus import fill_menus
from studio.ui.theme import theme
from studio.ui.theme.icons import app_icon
from studio.ui.theme.zoom import zoom
from studio.ui.widgets.basics import button
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.files.sources import is_meant_as_project

TITLE = "Lore Studio"
_ROOM_FOR_FRAME = QSize(8, 44)
_KEY = QKeySequence.StandardKey
_THEMES = {theme.SYSTEM: "As the &system", theme.LIGHT: "&Light", theme.DARK: "&Dark"}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.projects = Projects(self, self._show_project, self._show_welcome)
        self._recovery = Recovery(self, self.projects)
        self._help = Help(self, self.projects)
        self._follow_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        self.setWindowIcon(app_icon())
        self._waiting_files: list[Path] = []
        self._show_welcome()
        self.resize(QSize(1360, 860).boundedTo(self.screen().availableSize() - _ROOM_FOR_FRAME))
        self.restoreGeometry(settings.state("geometry"))

    @property
    def shell(self) -> Shell | None:
        return self.projects.shell

    def choose_theme(self, name: str) -> None:
        settings.store("theme", name)
        self._follow_theme()

    def start(self, paths: Sequence[Path] = ()) -> None:
        """Opens the project among the paths, or else the last one, and imports the rest into it."""
        if any(map(is_meant_as_project, paths)) or self.projects.open_last():
            self.open_paths(paths)
        if self.shell is None:
            self._waiting_files = [path for path in paths if not is_meant_as_project(path)]
            if names := ", ".join(path.name for path in self._waiting_files):
                self._welcome.advice.setText(f"The project that you make or open next will import {names}.")

    def open_paths(self, paths: Sequence[Path]) -> None:
        projects = [path for path in paths if is_meant_as_project(path)]
        files = [path for path in paths if path not in projects]
        if projects and not self.projects.open(projects[-1]):
            return
        if files and (self.shell or self.projects.open_untitled()) and self.shell:
            self.shell.part(Imports).start(files)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move: the file stays where it is
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_paths(_local_files(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.projects.may_leave(self.close):
            event.ignore()
            return
        settings.store("geometry", self.saveGeometry())
        self.projects.tasks.cancel_all()
        self.projects.shut_down()
        super().closeEvent(event)

    def _show_welcome(self) -> None:
        self.setAcceptDrops(True)
        self.setWindowTitle(TITLE)
        bar = QMenuBar(self)
        self._show_menus(bar, ActionRegistry(bar, self.projects.tasks))
        self._welcome = EmptyState(
            "books",
            "No project is open",
            "A project is one file that holds your books, cards and chats.",
            button("New project…", self.projects.ask_new, primary=True),
            button("Open…", self.projects.ask_open),
            button("Open the sample", self.projects.open_sample),
            button("From SillyTavern…", self._start_from_sillytavern),
        )
        self.setCentralWidget(self._welcome)

    def _start_from_sillytavern(self) -> None:
        if self.projects.open_untitled() and self.shell:
            self.shell.session.navigator.to_sillytavern.emit()

    def _follow_theme(self) -> None:
        theme.apply_theme(settings.text("theme", theme.SYSTEM))

    def _show_project(self, project: Project) -> Shell:
        with theme.unstyled():
            shell = Shell(project, self)
            for feature in (*FEATURES, status_line, palette, self._recovery):
                feature.install(shell)
            shell.open()
        self.setCentralWidget(shell)
        self._show_menus(QMenuBar(self), shell.registry)
        # Qt reads "[*]" in a title as its own placeholder, unless it is doubled.
        self.setWindowTitle(f"{project.path.stem.replace('[*]', '[*][*]')} – {TITLE}")
        shell.rest_focus()
        self._help.welcome(shell)
        if self._waiting_files:
            shell.part(Imports).start(self._waiting_files)
            self._waiting_files = []
        return shell

    def _show_menus(self, bar: QMenuBar, registry: ActionRegistry) -> None:
        """Adds the actions that need no project, and shows the menu bar."""
        add, role = registry.add, QAction.MenuRole
        self.projects.add_actions(registry)
        self._help.add_actions(registry)
        add(
            "handbook.open", "&Handbook of lore writing", partial(show_handbook, self), "book-open", "Ctrl+F1"
        )
        add("window.quit", "&Quit", self.close, keys=("Ctrl+Q", _KEY.Quit)).setMenuRole(role.QuitRole)
        add("window.about", "&About Lore Studio", self._show_about).setMenuRole(role.AboutRole)
        add("zoom.in", "&Zoom in", partial(zoom, self, 1), "magnifying-glass-plus", (_KEY.ZoomIn, "Ctrl+="))
        add("zoom.out", "Zoom &out", partial(zoom, self, -1), "magnifying-glass-minus", _KEY.ZoomOut)
        add("zoom.reset", "R&eset the zoom", partial(zoom, self, 0), keys="Ctrl+0")
        themes = QActionGroup(bar)
        for name, text in _THEMES.items():
            item = themes.addAction(add(f"theme.{name}", text, partial(self.choose_theme, name)))
            item.setCheckable(True)
            item.setChecked(name == settings.text("theme", theme.SYSTEM))
        fill_menus(bar, registry)
        self.setMenuBar(bar)

    def _show_about(self) -> None:
        lines = ["Write lorebooks, and see what a real chat does with them."]
        if self.shell:
            lines.append(f"The open project: {self.shell.session.project.path}")
        show_details(self, f"Lore Studio {__version__}", lines, "About")


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
