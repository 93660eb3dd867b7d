"""Asks where SillyTavern is, or uses the remembered link, until an install replies."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QLayout, QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.services.secrets import variable_advice
from studio.services.sillytavern.folder import user_folders
from studio.services.sillytavern.http import clean_address
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.link import PASSWORD_VARIABLE, InstallLink, remember_link, remembered_link
from studio.ui.core.session import Session
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.basics import STRETCH, button, check_box, column, frame, label, row, stacked
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog, answer_of, ask_folder
from studio.ui.widgets.figures import segments
from studio.ui.widgets.text import LineBox, SecretBox
from studio.ui.widgets.waiting import watch

_FOLDER, _SERVER = range(2)
_USUAL_ADDRESS = "http://127.0.0.1:8000"
T = TypeVar("T")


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


async def connect(
    parent: QWidget, session: Session, first_call: Callable[[Install], T], *, anew: bool = False
) -> tuple[Install, T]:
    """Asks again, saying why, until `first_call` works. Raises Cancelled."""
    link, problem = await asyncio.to_thread(remembered_link), ""
    while True:
        typed, keeps = "", False
        try:
            if link is None or anew or problem:
                dialog = LinkDialog(parent, session.tasks, link, problem)
                if not await answer_of(dialog):
                    raise Cancelled
                link, typed, keeps = dialog.link(), dialog.password.text(), dialog.keep.isChecked()
                link = link if link.is_server else await _users_link(parent, link.place)
            install, answer = await _call(parent, link, typed, first_call)
        except Cancelled:
            raise
        except StudioError as error:
            problem = str(error)
        else:
            await asyncio.to_thread(_remember, link, typed, keeps=keeps)
            return install, answer


async def _users_link(parent: QWidget, typed: str) -> InstallLink:
    chosen = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    folders = await watch(parent, "SillyTavern", Progress("Connecting…"), lambda: user_folders(chosen))
    if (folder := folders[0] if len(folders) == 1 else await ask_user(parent, folders)) is None:
        raise Cancelled
    return InstallLink(str(folder))


async def _call(
    parent: QWidget, link: InstallLink, typed: str, call: Callable[[Install], T]
) -> tuple[Install, T]:
    progress = Progress("Connecting…")

    def job() -> tuple[Install, T]:
        password = (typed or link.secret.read()) if link.user else ""
        if password is None:
            advice = f" {variable_advice(PASSWORD_VARIABLE)}" if PASSWORD_VARIABLE in os.environ else ""
            raise StudioError(
                f"Type the password of “{link.user}”. No keyring on this machine holds it.{advice}"
            )
        install = link.open(password, progress)
        return install, call(install)

    return await watch(parent, "SillyTavern", progress, job)


def _remember(link: InstallLink, typed_password: str, *, keeps: bool) -> None:
    remember_link(link)
    if link.user and typed_password and keeps:
        link.secret.store(typed_password)
    elif link.user and typed_password:
        link.secret.forget()
