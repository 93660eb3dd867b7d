"""Takes a baked arc's book to SillyTavern, when the user has asked for that."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.ui.core.session import Session
from studio.ui.sillytavern.commands import Commands
from studio.ui.sillytavern.waiting import wait_for
from studio.workflows.sillytavern.file_links import addresses_of
from studio.workflows.story.arcs.binding import bind_there
from studio.workflows.story.arcs.in_project import ArcTarget

_UNSENT = "Nothing was sent to SillyTavern."


async def send_and_bind(window: QWidget, session: Session, home: ArcTarget) -> str:
    """A line for the report. The arc stays baked whatever happens here."""
    try:
        sent = await Commands(window, session).send(home.lorebook.book.id)
    except Cancelled:
        return _UNSENT
    except StudioError as error:
        return f"{_UNSENT} {error}"
    if sent is None:
        return _UNSENT
    addresses = addresses_of(session.library, home.owner.id)
    bind = partial(bind_there, sent.install, sent.name, home.owner, addresses)
    try:
        done = await wait_for(window, sent.install.progress, bind, can_cancel=False)
    except StudioError as error:
        done = f"Sent “{sent.name}” to SillyTavern, but did not bind it. {error}"
    return f"{done} Reload its tab now, or it may write its own copy back."
