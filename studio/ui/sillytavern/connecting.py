"""From the remembered link, or the user's answers, to an install that replies."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.services.secrets import variable_advice
from studio.services.sillytavern.folder import user_folders
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.link import PASSWORD_VARIABLE, InstallLink, remember_link, remembered_link
from studio.ui.core.session import Session
from studio.ui.sillytavern.link_dialog import LinkDialog, ask_user
from studio.ui.sillytavern.waiting import wait_for
from studio.ui.widgets.dialogs import answer_of

T = TypeVar("T")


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
    folders = await wait_for(parent, Progress(), lambda: user_folders(chosen))
    if (folder := folders[0] if len(folders) == 1 else await ask_user(parent, folders)) is None:
        raise Cancelled
    return InstallLink(str(folder))


async def _call(
    parent: QWidget, link: InstallLink, typed: str, call: Callable[[Install], T]
) -> tuple[Install, T]:
    progress = Progress()

    def job() -> tuple[Install, T]:
        password = (typed or link.secret.read()) if link.user else ""
        if password is None:
            advice = f" {variable_advice(PASSWORD_VARIABLE)}" if PASSWORD_VARIABLE in os.environ else ""
            raise StudioError(
                f"Type the password of “{link.user}”. No keyring on this machine holds it.{advice}"
            )
        install = link.open(password, progress)
        return install, call(install)

    return await wait_for(parent, progress, job)


def _remember(link: InstallLink, typed_password: str, *, keeps: bool) -> None:
    remember_link(link)
    if link.user and typed_password and keeps:
        link.secret.store(typed_password)
    elif link.user and typed_password:
        link.secret.forget()
