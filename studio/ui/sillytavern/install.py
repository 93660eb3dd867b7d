"""Adds SillyTavern's actions. All that lies behind them is loaded when first used."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.lore.book import Book
from studio.project.records import ChatParticipants
from studio.ui.feature import Shell
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.dialogs import show_error
from studio.workflows.simulate.lore_vectors import uses_vectors

if TYPE_CHECKING:
    from studio.ui.sillytavern.commands import Commands


def install(shell: Shell) -> None:
    session, add, subject_id = shell.session, shell.registry.add, shell.part(TreePanel).tree.book_or_card_id

    def running(
        failure: str, command: Callable[["Commands"], Awaitable[object]]
    ) -> Callable[[], Coroutine[None, None, None]]:
        async def run() -> None:
            from studio.ui.sillytavern.commands import Commands

            try:
                await command(Commands(shell, session, shell.engine.vocabulary))
            except Cancelled:
                pass
            except StudioError as error:
                show_error(shell, failure, str(error))

        return run

    def send_book(book_id: str) -> None:
        session.tasks.start(running("Sending did not finish", lambda commands: commands.send(book_id))())

    def has_book() -> object:
        return session.library.find(Book, subject_id())

    def has_linked_chat() -> object:
        return session.setup.chat_id and session.library.owned(ChatParticipants, session.setup.chat_id)

    def has_vectors() -> object:
        return uses_vectors(session.resolved.profile)

    browse = running("Nothing was imported", lambda commands: commands.browse())
    relink = running("Nothing was imported", lambda commands: commands.browse(anew=True))
    update = running("The chat was not updated", lambda commands: commands.update_chat())
    send = running("Sending did not finish", lambda commands: commands.send(subject_id() or ""))
    unlink = running("The link was not forgotten", lambda commands: commands.unlink())
    allow = running("Entries are not matched by similarity", lambda commands: commands.allow_vectors())
    opening = add("sillytavern.open", "&Open from SillyTavern…", browse, "link", "Ctrl+Shift+O")
    add("sillytavern.update", "&Update this chat", update, "arrow-clockwise", "Ctrl+R", has_linked_chat)
    add("sillytavern.send", "&Send the book to SillyTavern…", send, "paper-plane-tilt", when=has_book)
    add("sillytavern.vectors", "&Match by similarity", allow, when=has_vectors)
    add("sillytavern.relink", "&Link another install…", relink, "swap")
    add("sillytavern.unlink", "&Forget the link", unlink, "link-break")
    session.navigator.to_sillytavern.connect(opening.trigger)
    session.navigator.to_sending.connect(send_book)
