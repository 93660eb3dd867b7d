"""Asking where SillyTavern is."""

from pathlib import Path

from PySide6.QtWidgets import QLayout, QWidget

from studio.common.errors import StudioError
from studio.services.sillytavern.http import clean_address
from studio.services.sillytavern.link import InstallLink
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.basics import STRETCH, button, check_box, column, frame, label, row, stacked
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog, answer_of, ask_folder
from studio.ui.widgets.figures import segments
from studio.ui.widgets.text import LineBox, SecretBox

_FOLDER, _SERVER = range(2)
_USUAL_ADDRESS = "http://127.0.0.1:8000"


class LinkDialog(Dialog):
    def __init__(self, parent: QWidget, tasks: Tasks, link: InstallLink | None, problem: str = "") -> None:
        super().__init__(parent, "Link SillyTavern", 560)
        self.kinds = segments("How to reach it", ("Its folder", "A running server"))
        self.folder = LineBox("Folder")
        self.address = LineBox("Address")
        self.user = LineBox("User name", "Only if the server asks")
        self.password = SecretBox("Password", self.address)
        self.keep = check_box("Keep the password in the system’s keyring", checked=True)
        self.problem = label(problem, "problem", wrap=True)
        self._pages = stacked(self._folder_page(tasks), self._server_page())
        self.add_accept("Connect")
        self.fill(
            label("Where is your SillyTavern?", "heading"),
            label("The studio only reads from it, until you send a book.", "muted", wrap=True),
            row(self.kinds, STRETCH),
            self._pages,
            self.problem,
        )
        self.kinds.currentChanged.connect(self._pages.setCurrentIndex)
        self._show(link or InstallLink(""))
        self.kinds.currentChanged.connect(self.problem.clear)

    def link(self) -> InstallLink:
        """Returns the link as typed, in which a folder is not yet resolved to one user's."""
        if self.kinds.currentIndex() == _SERVER:
            return InstallLink(clean_address(self.address.text()), self.user.text().strip())
        if not (typed := self.folder.text().strip().strip('"')):
            raise StudioError("Choose the folder that SillyTavern is installed in.")
        return InstallLink(typed)

    def accept(self) -> None:
        try:
            self.link()
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _show(self, link: InstallLink) -> None:
        self.kinds.setCurrentIndex(_SERVER if link.is_server else _FOLDER)
        self.address.setText(link.place if link.is_server else _USUAL_ADDRESS)
        self.folder.setText("" if link.is_server else link.place)
        self.user.setText(link.user)
        (self.password if link.user else self.address if link.is_server else self.folder).setFocus()

    def _folder_page(self, tasks: Tasks) -> QWidget:
        choose = button("Choose…", lambda: tasks.start(self._choose_folder()), "folder-open")
        advice = (
            "The folder that SillyTavern is installed in, its “data” folder, or one user’s folder in that. "
            "SillyTavern need not be running."
        )
        box = _captioned("Folder", row(self.folder, choose))
        return frame(column(box, label(advice, "help", wrap=True), STRETCH))

    def _server_page(self) -> QWidget:
        account = row(_captioned("User name", self.user), _captioned("Password", self.password))
        advice = "The password is never put in a project. Beyond your own network it needs https://."
        address = _captioned("Address, as in your browser", self.address)
        return frame(column(address, account, self.keep, label(advice, "help", wrap=True), STRETCH))

    async def _choose_folder(self) -> None:
        if chosen := await ask_folder(self, "SillyTavern’s folder", Path(self.folder.text() or Path.home())):
            self.folder.setText(str(chosen))


async def ask_user(parent: QWidget, folders: list[Path]) -> Path | None:
    dialog = Dialog(parent, "Link SillyTavern", 400)
    users = Chooser("User")
    users.offer([(each, each.name) for each in folders], folders[0])
    dialog.add_accept("Connect")
    dialog.fill(label("This install has several users. Which are you?", wrap=True), users)
    users.setFocus()
    return folders[users.currentIndex()] if await answer_of(dialog) else None


def _captioned(caption: str, control: QWidget | QLayout) -> QLayout:
    return column(label(caption, "caption"), control, spacing=3)
