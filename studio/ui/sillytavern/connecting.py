"""Asks where SillyTavern is, or uses the remembered link, until an install replies."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.services.secrets import Secret, variable_advice
from studio.services.sillytavern.folder import user_folders
from studio.services.sillytavern.http import Account, SignInNeeded, clean_address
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
_KEEP = "Keep the password in the system’s keyring"
_PASSWORD_ADVICE = "The password is never put in a project. Beyond your own network it needs https://."
T = TypeVar("T")


class _Typed(NamedTuple):
    password: str = ""
    is_kept: bool = False

    def store_as(self, secret: Secret) -> None:
        if self.password and self.is_kept:
            secret.store(self.password)
        elif self.password:
            secret.forget()


class LinkDialog(Dialog):
    def __init__(self, parent: QWidget, tasks: Tasks, link: InstallLink | None, problem: str = "") -> None:
        super().__init__(parent, "Link SillyTavern", 560)
        self.kinds = segments("How to reach it", ("Its folder", "A running server"))
        self.folder = LineBox("Folder")
        self.address = LineBox("Address")
        self.user = LineBox("User name", "Only if the server asks")
        self.password = SecretBox("Password", self.address)
        self.keep = check_box(_KEEP, checked=True)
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
        advice = f"{_PASSWORD_ADVICE} If SillyTavern has user accounts, you choose yours next."
        address = _captioned("Address, as in your browser", self.address)
        return frame(column(address, account, self.keep, label(advice, "help", wrap=True), STRETCH))

    async def _choose_folder(self) -> None:
        if chosen := await ask_folder(self, "SillyTavern’s folder", Path(self.folder.text() or Path.home())):
            self.folder.setText(str(chosen))


class AccountDialog(Dialog):
    """Offers the server's accounts, or takes a typed handle where it hides them."""

    def __init__(self, parent: QWidget, link: InstallLink, accounts: Sequence[Account], problem: str) -> None:
        super().__init__(parent, "Sign in to SillyTavern", 460)
        self._accounts = accounts
        self.chooser, self.handle = Chooser("Account"), LineBox("Account", "Its handle, such as default-user")
        self.password = LineBox("Password")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.keep = check_box(_KEEP, checked=True)
        self.problem = label(problem, "problem", wrap=True)
        self.add_accept("Sign in")
        self.fill(
            label(f"{link.place} has user accounts. Which is yours?", wrap=True),
            _captioned("Account", column(self.chooser, self.handle, spacing=0)),
            _captioned("Password", self.password),
            self.keep,
            label(_PASSWORD_ADVICE, "help", wrap=True),
            self.problem,
        )
        (self.handle if accounts else self.chooser).hide()
        self.handle.setText(link.account)
        self.chooser.currentIndexChanged.connect(self._show_account)
        if accounts:
            current = next((each for each in accounts if each.handle == link.account), accounts[0])
            self.chooser.offer([(each, f"{each.name} ({each.handle})") for each in accounts], current)
        is_known = link.account and self.password.isEnabled()
        (self.password if is_known else self.chooser if accounts else self.handle).setFocus()

    def accept(self) -> None:
        if self.handle.text().strip():
            super().accept()
        else:
            self.problem.setText("Type your account’s handle.")

    def _show_account(self, row: int) -> None:
        account = self._accounts[row]
        self.handle.setText(account.handle)
        self.password.setText("")
        self.password.setPlaceholderText("" if account.has_password else "This account has none")
        for control in (self.password, self.keep):
            control.setEnabled(account.has_password)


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
        typed = _Typed()
        try:
            if link is None or anew or problem:
                dialog = LinkDialog(parent, session.tasks, link, problem)
                if not await answer_of(dialog):
                    raise Cancelled
                link, typed = dialog.link(), _Typed(dialog.password.text(), dialog.keep.isChecked())
                link = link if link.is_server else await _users_link(parent, link.place)
            return await _signed_in(parent, link, typed, first_call)
        except Cancelled:
            raise
        except StudioError as error:
            problem = str(error)


async def _signed_in(
    parent: QWidget, link: InstallLink, typed: _Typed, first_call: Callable[[Install], T]
) -> tuple[Install, T]:
    """Asks for an account while the server wants one, and remembers the link once it works."""
    for_account = _Typed()
    while True:
        try:
            answer = await _call(parent, link, typed.password, for_account.password, first_call)
        except SignInNeeded as error:
            dialog = AccountDialog(parent, link, error.accounts, str(error) if link.account else "")
            if not await answer_of(dialog):
                raise Cancelled from None
            link = replace(link, account=dialog.handle.text().strip())
            for_account = _Typed(dialog.password.text(), dialog.keep.isChecked())
        else:
            await asyncio.to_thread(_remember, link, typed, for_account)
            return answer


async def _users_link(parent: QWidget, typed: str) -> InstallLink:
    chosen = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    folders = await watch(parent, "SillyTavern", Progress("Connecting…"), lambda: user_folders(chosen))
    if (folder := folders[0] if len(folders) == 1 else await ask_user(parent, folders)) is None:
        raise Cancelled
    return InstallLink(str(folder))


async def _call(
    parent: QWidget, link: InstallLink, typed: str, for_account: str, call: Callable[[Install], T]
) -> tuple[Install, T]:
    progress = Progress("Connecting…")

    def job() -> tuple[Install, T]:
        password = (typed or link.secret.read()) if link.user else ""
        if password is None:
            advice = f" {variable_advice(PASSWORD_VARIABLE)}" if PASSWORD_VARIABLE in os.environ else ""
            raise StudioError(
                f"Type the password of “{link.user}”. It is not in a keyring on this computer.{advice}"
            )
        account_password = (for_account or link.account_secret.read() or "") if link.account else ""
        install = link.open(password, progress, account_password)
        return install, call(install)

    return await watch(parent, "SillyTavern", progress, job)


def _remember(link: InstallLink, typed: _Typed, for_account: _Typed) -> None:
    remember_link(link)
    if link.user:
        typed.store_as(link.secret)
    for_account.store_as(link.account_secret)
