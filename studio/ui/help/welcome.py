"""What the first run says: that this is a sample, and the ways to go on."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy

from studio.ui import settings
from studio.ui.feature import Shell
from studio.ui.projects.projects import Projects
from studio.ui.widgets.basics import STRETCH, Handler, button, column, label, row, tool_button
from studio.ui.widgets.floating import Floating
from studio.ui.widgets.menus import add_action

_SEEN = "welcomed"
_ABOUT = (
    "“Telling the Bees” is a small world, with a chat that was already played. "
    "Change anything you like. Your own work goes into a new project."
)


def is_welcome_due() -> bool:
    return not settings.text(_SEEN)


class Welcome(Floating):
    def __init__(self, shell: Shell, projects: Projects, take_tour: Handler) -> None:
        super().__init__(shell, Qt.AlignmentFlag.AlignCenter, 84)
        self._projects = projects
        self.setProperty("look", "info")
        self.imports = QMenu(self)
        for action_id, each in shell.registry.by_id.items():
            if action_id.startswith(("files.import", "files.paste")):
                add_action(self.imports, each.text(), partial(self._in_new_project, action_id))
        connect = partial(self._in_new_project, "sillytavern.open")
        choices = (
            (
                button("Take the tour", partial(self._choose, take_tour), primary=True),
                "See how it works, in two minutes.",
            ),
            (button("Start my own", partial(self._choose, projects.ask_new)), "Make an empty project."),
            (button("Bring my files", self.imports), "Import notes, lorebooks, cards or chats."),
            (button("Connect SillyTavern", connect), "Open the chats and books that you have there."),
        )
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        for number, (choice, effect) in enumerate(choices):
            choice.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
            grid.addWidget(choice, number, 0)
            grid.addWidget(label(effect, wrap=True), number, 1)
        close = tool_button("x", "Close, and look at the sample", self.dismiss)
        heading = row(label("This is a sample project", "heading"), STRETCH, close)
        self.setLayout(column(heading, label(_ABOUT, wrap=True), 4, grid, spacing=10, margins=22))

    def dismiss(self) -> None:
        settings.store(_SEEN, "yes")
        self.hide()

    def _choose(self, then: Handler) -> None:
        self.dismiss()
        then()

    def _in_new_project(self, action_id: str) -> None:
        """The user's own things do not belong in the sample."""
        self.dismiss()
        if self._projects.open_untitled() and (shell := self._projects.shell):
            shell.registry.by_id[action_id].trigger()
