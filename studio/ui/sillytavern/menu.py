"""The SillyTavern menu. All that lies behind it is loaded when first used."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu, QWidget

from studio.lore.book import Book
from studio.project.records import ChatParticipants
from studio.ui.shell.workbench import Workbench
from studio.ui.widgets.basics import action, fill_menu

if TYPE_CHECKING:
    from studio.ui.sillytavern.commands import Commands

_NOT_OPENED = "Nothing was brought in"


class SillyTavernMenu(QMenu):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__("Sill&yTavern", parent)
        self._bench, self._session = bench, bench.session
        browse = action(self, "&Open from SillyTavern…", self._browse, "Ctrl+Shift+O", "link")
        self.update_chat = action(self, "&Update this chat", self._update, "Ctrl+R", "arrow-clockwise")
        self.send = action(self, "&Send the book to SillyTavern…", self._send, icon_name="paper-plane-tilt")
        relink = action(self, "&Link another install…", self._relink, icon_name="swap")
        unlink = action(self, "&Forget the link", self._unlink, icon_name="link-break")
        fill_menu(self, browse, self.update_chat, self.send, None, relink, unlink)
        bench.panel.extra_actions.append(self.send)
        self._session.navigator.to_sillytavern.connect(self._browse)
        for signal in (self._session.changed, self._session.setup_changed, bench.panel.tree.picked):
            signal.connect(self._update_actions)
        self._update_actions()

    def _book(self) -> Book | None:
        return self._session.library.find(Book, self._bench.export_subject_id())

    def _update_actions(self) -> None:
        library, chat_id = self._session.library, self._session.setup.chat_id
        self.update_chat.setEnabled(bool(chat_id and library.owned(ChatParticipants, chat_id)))
        self.send.setEnabled(self._book() is not None)

    def _browse(self) -> None:
        self._start(_NOT_OPENED, lambda commands: commands.browse())

    def _relink(self) -> None:
        self._start(_NOT_OPENED, lambda commands: commands.browse(anew=True))

    def _update(self) -> None:
        self._start("The chat was not updated", lambda commands: commands.update_chat())

    def _send(self) -> None:
        if book := self._book():
            self._start("Sending did not finish", lambda commands: commands.send(book.id))

    def _unlink(self) -> None:
        self._start("The link was not forgotten", lambda commands: commands.unlink())

    def _start(self, failure: str, command: Callable[["Commands"], Coroutine[Any, Any, object]]) -> None:
        from studio.ui.sillytavern.commands import Commands

        commands = Commands(self._bench, self._session)
        self._session.tasks.start(commands.run(failure, command))
