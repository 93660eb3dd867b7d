"""The window: one project at a time, and the files dropped on it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from studio.project.project import Project
from studio.ui import settings
from studio.ui.files.projects import Projects
from studio.ui.safety.recovery import Recovery
from studio.ui.safety.unsaved import UnsavedGuard
from studio.ui.shell.menus import MenuBar
from studio.ui.shell.workbench import Workbench
from studio.ui.theme import theme
from studio.ui.theme.icons import app_icon
from studio.ui.widgets.basics import button
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.files.sources import is_meant_as_project

TITLE = "Lore Studio"
_ROOM_FOR_FRAME = QSize(8, 44)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.projects = Projects(self, self._adopt)
        self.guard, self.recovery = UnsavedGuard(self), Recovery(self)
        self.bench: Workbench | None = None
        self._follow_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        self.setWindowIcon(app_icon())
        self._waiting_files: list[Path] = []
        self._show_welcome()
        self.resize(QSize(1360, 860).boundedTo(self.screen().availableSize() - _ROOM_FOR_FRAME))
        self.restoreGeometry(settings.state("geometry"))

    @property
    def theme_choice(self) -> str:
        return settings.text("theme", theme.SYSTEM)

    def choose_theme(self, name: str) -> None:
        settings.store("theme", name)
        self._follow_theme()

    def start(self, paths: Sequence[Path] = ()) -> None:
        """Opens the project among the paths, or else the last one, and imports the rest into it."""
        if any(map(is_meant_as_project, paths)) or self.projects.open_last():
            self.open_paths(paths)
        if self.bench is None:
            self._waiting_files = [path for path in paths if not is_meant_as_project(path)]
            if names := ", ".join(path.name for path in self._waiting_files):
                self._welcome.advice.setText(f"The project that you make or open next will import {names}.")

    def open_paths(self, paths: Sequence[Path]) -> None:
        projects = [path for path in paths if is_meant_as_project(path)]
        files = [path for path in paths if path not in projects]
        if projects and not self.projects.open(projects[-1]):
            return
        if files and (self.bench or self.projects.open_untitled()) and self.bench:
            self.bench.imports.start(files)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move: the file stays where it is
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_paths(_local_files(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.guard.may_leave(self.close):
            event.ignore()
            return
        settings.store("geometry", self.saveGeometry())
        self.projects.tasks.cancel_all()
        self._close_bench()
        super().closeEvent(event)

    def close_project(self, *, back_up: bool = True) -> None:
        """Without asking about unsaved edits."""
        self._close_bench(back_up=back_up)
        self.projects.current = None
        self._show_welcome()

    def show_waiting(self, title: str, advice: str) -> None:
        """While no project is open, and none may be opened."""
        self.setCentralWidget(EmptyState("clock-counter-clockwise-bold", title, advice))
        self.menuBar().setEnabled(False)
        self.setAcceptDrops(False)

    def _show_welcome(self) -> None:
        self.setAcceptDrops(True)
        self.setWindowTitle(TITLE)
        self.setMenuBar(MenuBar(self, None))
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
        if self.projects.open_untitled() and self.bench:
            self.bench.session.navigator.to_sillytavern.emit()

    def _follow_theme(self) -> None:
        theme.apply_theme(self.theme_choice)

    def _adopt(self, project: Project) -> None:
        self._close_bench()
        with theme.unstyled():
            self.bench = Workbench(project, self)
        self.bench.unsaved_bar.copy_wanted.connect(self.guard.move_to_copy)
        self.bench.backup_scheduler.damage_found.connect(self.recovery.offer_for_open)
        self.setCentralWidget(self.bench)
        self.setMenuBar(MenuBar(self, self.bench))
        # Qt reads "[*]" in a title as its own placeholder, unless it is doubled.
        self.setWindowTitle(f"{project.path.stem.replace('[*]', '[*][*]')} – {TITLE}")
        self.bench.panel.tree.setFocus()
        if self._waiting_files:
            self.bench.imports.start(self._waiting_files)
            self._waiting_files = []

    def _close_bench(self, *, back_up: bool = True) -> None:
        if self.bench:
            self.bench.shut_down(back_up=back_up)
            self.bench = None


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
