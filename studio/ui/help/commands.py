"""The Help menu's actions, which need no open project."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from studio.ui.core.actions import ActionRegistry
from studio.ui.feature import Shell
from studio.ui.help.shortcuts import ShortcutsDialog
from studio.ui.help.tour import Tour
from studio.ui.help.welcome import Welcome, is_welcome_due
from studio.ui.projects.projects import Projects, sample_path


class Help:
    def __init__(self, window: QMainWindow, projects: Projects) -> None:
        self._window, self._projects = window, projects

    def add_actions(self, registry: ActionRegistry) -> None:
        add = registry.add
        add("help.tour", "Take the &tour", self._take_tour, "compass")
        add(
            "help.manual",
            "&Manual",
            self._show_manual,
            "question",
            (QKeySequence.StandardKey.HelpContents, "F1"),
        )
        add(
            "help.shortcuts",
            "&Keyboard shortcuts",
            lambda: ShortcutsDialog(self._window).present(),
            "keyboard",
            "Ctrl+/",
        )

    def welcome(self, shell: Shell) -> None:
        if is_welcome_due() and shell.session.project.path.resolve() == sample_path().resolve():
            Welcome(shell, self._projects, self._take_tour).show()

    def _take_tour(self) -> None:
        if self._projects.open_sample() and (shell := self._projects.shell):
            if welcome := shell.findChild(Welcome):
                welcome.dismiss()
            (shell.findChild(Tour) or Tour(shell)).go_to(0)

    def _show_manual(self) -> None:
        from studio.ui.help.manual import ManualWindow  # its Markdown parser would slow the launch

        manual = self._window.findChild(ManualWindow) or ManualWindow(self._window)
        manual.show()
        manual.raise_()
        manual.activateWindow()
