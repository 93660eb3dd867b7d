"""Dialogs that are awaited. `exec()` inside a coroutine would strand every other task."""

import asyncio
from collections.abc import Sequence
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QPushButton,
    QSplitter,
    QToolButton,
    QTreeView,
    QWidget,
)

from studio.ui import settings
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import STRETCH, Handler, Part, column, label, row, splitter
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.tab_order import follow_layouts
from studio.ui.widgets.text import LineBox, TextBox

E = TypeVar("E", bound=Enum)
_ROLE = QDialogButtonBox.ButtonRole
_FILE_DIALOG_ICONS = {
    "backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up",
    "newFolderButton": "folder-simple-plus", "listModeButton": "squares-four", "detailModeButton": "list",
}  # fmt: skip


class Dialog(QDialog):
    """A dialog has some content above a row of buttons."""

    def __init__(self, parent: QWidget, title: str, width: int = 480) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.buttons = QDialogButtonBox(self)  # or its default button is forgotten once Tab passes it
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def fill(self, *parts: Part, grow: QWidget | QLayout | None = None) -> None:
        self.setLayout(column(*parts, 6, self.buttons, spacing=10, margins=20, grow=grow))

    def open(self) -> None:
        """Qt sizes wrapped text for a narrow dialog, and would leave this one far too tall."""
        layout = self.layout()
        if (
            layout is not None
            and layout.hasHeightForWidth()
            and not self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        ):
            width = max(self.minimumWidth(), layout.minimumSize().width())
            self.resize(width, layout.totalHeightForWidth(width))
        super().open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        follow_layouts(self)
        return super().focusNextPrevChild(forward)

    def add_accept(self, text: str, *, cancel: bool = True) -> QPushButton:
        accept = self.buttons.addButton(text, _ROLE.AcceptRole)
        accept.setDefault(True)
        if cancel:
            self.buttons.addButton("Cancel", _ROLE.RejectRole).setAutoDefault(False)
        return accept

    def add_button(self, text: str, clicked: Handler, *, aside: bool = False) -> QPushButton:
        roles = QDialogButtonBox.ButtonRole
        made = self.buttons.addButton(text, roles.ResetRole if aside else roles.ActionRole)
        made.setAutoDefault(False)
        made.clicked.connect(lambda: clicked())
        return made

    def present(self) -> None:
        """Opens a dialog whose answer nobody waits for."""
        self.finished.connect(self.deleteLater)
        self.open()


async def answer_of(dialog: QDialog) -> int:
    """Opens the dialog and returns its result. It can still be read until the caller next awaits."""
    answered: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if answered.done() else answered.set_result(result))
    dialog.open()
    try:
        return await answered
    finally:
        if shiboken6.isValid(dialog):  # it has gone already if the window was closed over it
            dialog.deleteLater()


class MessageDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, message: str, role: str = "warning") -> None:
        super().__init__(parent, title)
        self.message = label(as_sentences(message), wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words = column(label(title, "strong", wrap=True), self.message, STRETCH, spacing=6)
        self.fill(row(column(IconBadge("warning-circle", 30, role), STRETCH), words, spacing=14, grow=words))


def show_error(parent: QWidget, title: str, message: str) -> None:
    dialog = MessageDialog(parent, title, message, "danger")
    dialog.add_accept("OK", cancel=False)
    dialog.present()


def show_details(parent: QWidget, heading: str, paragraphs: Sequence[str], title: str = "Details") -> None:
    dialog = Dialog(parent, title, 600)
    text = TextBox(title)
    text.show_text(as_sentences("\n\n".join(paragraphs)))
    text.setReadOnly(True)
    dialog.add_accept("Close", cancel=False)
    dialog.fill(label(heading, "strong", wrap=True), text, grow=text)
    dialog.present()


async def agrees(parent: QWidget, title: str, message: str, accept: str) -> bool:
    dialog = MessageDialog(parent, title, message)
    dialog.add_accept(accept)
    return bool(await answer_of(dialog))


async def ask_choice(parent: QWidget, title: str, message: str, *choices: E) -> E | None:
    """Offers a button for each choice, with its value as the text. The first is the default."""
    dialog = MessageDialog(parent, title, message)
    dialog.add_accept(choices[0].value)
    for number, choice in enumerate(choices[1:], 2):
        dialog.add_button(choice.value, partial(dialog.done, number))
    answer = await answer_of(dialog)
    return choices[answer - 1] if answer else None


async def ask_line(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    dialog = Dialog(parent, title, 400)
    box = LineBox(prompt)
    box.setText(text)
    box.selectAll()
    dialog.add_accept("OK")
    dialog.fill(label(prompt), box)
    box.setFocus()
    return (box.text().strip() or None) if await answer_of(dialog) else None


async def ask_text(parent: QWidget, title: str, prompt: str, accept: str, text: str = "") -> str | None:
    dialog = Dialog(parent, title, 620)
    box = TextBox(title, own_undo=True)
    box.show_text(text)
    box.setMinimumHeight(260)
    dialog.add_accept(accept)
    dialog.fill(label(prompt, "muted", wrap=True), box, grow=box)
    box.setFocus()
    return box.text() if await answer_of(dialog) else None


async def ask_files(parent: QWidget, title: str, filters: str, *, many: bool = False) -> list[Path]:
    dialog = _file_dialog(parent, title, settings.last_folder(), filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    return [Path(name) for name in dialog.selectedFiles()] if await answer_of(dialog) else []


async def ask_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    dialog = _file_dialog(parent, title, start or settings.last_folder())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return Path(dialog.selectedFiles()[0]) if await answer_of(dialog) else None


async def ask_save_path(parent: QWidget, title: str, name: str | Path, kind: str) -> Path | None:
    """Suggests a bare name in the folder that was last used, and remembers the folder that is chosen."""
    suggestion = settings.last_folder() / name
    dialog = _file_dialog(parent, title, suggestion.parent, f"{kind} (*{suggestion.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix.lstrip("."))
    dialog.selectFile(suggestion.name)
    if not await answer_of(dialog):
        return None
    settings.note_folder_of(path := Path(dialog.selectedFiles()[0]))
    return path


def _file_dialog(parent: QWidget, title: str, folder: Path, filters: str = "") -> QFileDialog:
    """Makes a file dialog. Qt's own fallback is cramped, and has black arrows even in the dark theme."""
    dialog = QFileDialog(parent.window(), title, str(folder), filters)
    for name, icon_name in _FILE_DIALOG_ICONS.items():
        if tool := dialog.findChild(QToolButton, name):
            tool.setIcon(icon(icon_name))
    if files := dialog.findChild(QTreeView, "treeView"):
        dialog.resize(QSize(860, 520).boundedTo(parent.window().size()))
        for section, width in enumerate((330, 90, 120)):
            files.setColumnWidth(section, width)
    return dialog


class WideDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title, 720)
        window = parent.window()
        self.resize(min(1080, window.width() - 80), min(720, window.height() - 90))

    def add_close(self) -> None:
        self.buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)


def side_by_side(
    listing: QWidget, preview: QWidget, left: tuple[int, int] = (490, 1), right: tuple[int, int] = (530, 1)
) -> QSplitter:
    """Each side has a width and a stretch."""
    panes = splitter("", (listing, *left), (preview, *right))
    panes.setProperty("look", "gap")
    panes.setHandleWidth(14)
    return panes
