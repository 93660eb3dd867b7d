"""A short walk through the window. Each step goes to a part and frames it, and the window stays usable."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.ui.feature import Shell
from studio.ui.simulate.workspace import SimulateWorkspace
from studio.ui.theme.shortcuts import native
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import STRETCH, button, column, frame, label, row, tool_button
from studio.ui.widgets.floating import Floating
from studio.ui.write.workspace import WriteWorkspace

_FOLLOW_MS = 150
_EXAMPLE = "The dispute"


class Step(NamedTuple):
    title: str
    text: str
    go: Callable[[Shell], QWidget]  # returns the part to frame


def _entry(shell: Shell) -> QWidget:
    """The sample is the user's to change, so it may have lost any entry."""
    entries = shell.session.library.all(Entry)
    shell.show_workspace("write")
    if entries:
        example = next((each for each in entries if each.label == _EXAMPLE), entries[0])
        shell.session.navigator.to_record.emit(example.id)
    return shell.workspaces["write"]


def _tree(shell: Shell) -> QWidget:
    _entry(shell)
    shell.part(TreePanel).show()
    return shell.part(TreePanel)


def _simulator(shell: Shell) -> SimulateWorkspace:
    shell.show_workspace("simulate")
    shell.part(SimulateWorkspace).show_view("turns")
    return shell.part(SimulateWorkspace)


def _turn(shell: Shell) -> QWidget:
    simulator, replays = _simulator(shell), shell.engine.replays
    replays.go_to(next((at for at, turn in enumerate(replays.overview.turns) if turn.cut), replays.turn))
    return simulator.turn_pane


def _message_box(shell: Shell) -> QWidget:
    composer = _simulator(shell).chat_pane.composer
    composer.box.setFocus()
    return composer


def _workspace(name: str) -> Callable[[Shell], QWidget]:
    def go(shell: Shell) -> QWidget:
        shell.show_workspace(name)
        return shell.workspaces[name]

    return go


def _export(shell: Shell) -> QWidget:
    if not (books := shell.session.library.all(Book)):
        return _entry(shell)
    shell.session.navigator.to_record.emit(books[0].id)
    return shell.part(WriteWorkspace).container_page.export_row


def _steps() -> tuple[Step, ...]:
    return (
        Step(
            "Your books",
            "A book has entries. Each entry is one thing in your world. Click one to open it.",
            _tree,
        ),
        Step(
            "An entry",
            "When the chat has one of its keys, the entry fires, and the model reads its text. "
            "Its other rules are on the right.",
            _entry,
        ),
        Step(
            "What the model gets",
            "Simulate replays a chat. This list shows which entries fired on one turn. Click one to see why.",
            _turn,
        ),
        Step(
            "The budget",
            "Lore may use only this many tokens. Entries that do not fit are cut. "
            "Click the numbers to change the budget.",
            lambda shell: _simulator(shell).turn_pane.usage,
        ),
        Step(
            "Try a message",
            "Type “Where is the horn spoon?” and press Enter. Watch which entries fire. No model is needed.",
            _message_box,
        ),
        Step(
            "The map", "An entry’s text can fire other entries. Each arrow is such a link.", _workspace("map")
        ),
        Step(
            "Problems",
            "The studio checks your lore while you write. Many problems have a fix that takes one click.",
            _workspace("problems"),
        ),
        Step(
            "Use your book",
            "Export asks where the book is going. After that, Publish updates all those places.\n\n"
            f"{native('Ctrl+P')} finds any entry, setting or command. The manual is under Help.",
            _export,
        ),
    )


class Tour(Floating):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, 40)
        self._shell, self.steps, self.number = shell, _steps(), 0
        self.target: QWidget = shell
        self.spotlight = frame(row(), "spotlight")
        self.spotlight.setParent(shell)
        self.spotlight.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.title, self.text, self.count = label(look="strong"), label(wrap=True), label()
        self.back = button("Back", lambda: self.go_to(self.number - 1))
        self.next = button("Next", lambda: self.go_to(self.number + 1), primary=True)
        heading = row(self.title, STRETCH, tool_button("x", "End the tour", self.hide))
        foot = row(self.count, STRETCH, self.back, self.next)
        self.setLayout(column(heading, self.text, 2, foot, margins=(14, 8, 12, 12)))
        self.setProperty("look", "info")
        # The part moves with any splitter or layout around it, and no one event tells of that.
        self._follower = QTimer(self, interval=_FOLLOW_MS)
        self._follower.timeout.connect(self._frame_target)

    def go_to(self, number: int) -> None:
        if number == len(self.steps):
            self.hide()
            return
        self.number, step = number, self.steps[number]
        self.title.setText(step.title)
        self.text.setText(step.text)
        self.count.setText(f"{number + 1} of {len(self.steps)}")
        self.back.setEnabled(number > 0)
        self.next.setText("Done" if step is self.steps[-1] else "Next")
        self.show()
        self.fit()
        self.next.setFocus()
        self.target = step.go(self._shell)
        self._frame_target()
        self._follower.start()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._follower.stop()
            self.spotlight.hide()

    def _frame_target(self) -> None:
        area = QRect(self.target.mapTo(self._shell, QPoint()), self.target.size()).adjusted(-4, -4, 4, 4)
        self.spotlight.setGeometry(area & self._shell.rect())
        self.spotlight.setVisible(self.target.isVisible())
        self.spotlight.stackUnder(self)
