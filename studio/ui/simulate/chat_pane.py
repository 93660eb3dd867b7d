"""The chat, and the box below it."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.simulate.chat_commands import ChatCommands
from studio.ui.simulate.chat_view import ChatView
from studio.ui.simulate.composer import Composer
from studio.ui.simulate.greeting_menu import add_greetings
from studio.ui.widgets.basics import add_action, button, column, live_menu, popup_menu
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.write.greetings import written_greetings


class ChatPane(QWidget):
    def __init__(self, session: Session, replays: Replays, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._replays, self._commands = session, replays, commands
        self.view = ChatView()
        self.composer = Composer(session, commands)
        self.greet_button = button("Start with the greeting", self._greet)
        self.greetings_menu = live_menu(
            self, lambda menu: add_greetings(menu, session.resolved.card, commands.greet)
        )
        self.greetings_button = button("Start with a greeting", self.greetings_menu)
        self.empty = EmptyState(
            "chats",
            "No messages yet",
            "Type one below, or bring a chat that you have played.",
            self.greet_button,
            self.greetings_button,
            button("Paste…", commands.paste),
            button("Import…", session.registry.by_id["files.import"].trigger),
        )
        self.empty.add_below(button("From SillyTavern…", session.navigator.to_sillytavern.emit, "link"))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.setLayout(column(self._stack, self.composer, spacing=0, grow=self._stack))

        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_context_menu)
        self.view.turn_clicked.connect(replays.go_to)
        self.view.turn_stepped.connect(lambda step: replays.go_to(replays.turn + step))
        replays.replayed.connect(self._show_turns)
        replays.turn_changed.connect(self.show_current_turn)
        session.changed.connect(self.refresh)
        session.setup_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        resolved = self._session.resolved
        has_grown = len(resolved.messages) > len(self.view.messages)
        self.view.show_messages(resolved.messages)
        if has_grown:
            self.view.scroll_to_end()
        self._stack.setCurrentWidget(self.view if resolved.messages else self.empty)
        offered = 0 if resolved.messages else len(written_greetings(resolved.card))
        self.greet_button.setVisible(offered == 1)
        self.greetings_button.setVisible(offered > 1)
        self.composer.refresh()

    def show_current_turn(self) -> None:
        self._show_turns()
        self.view.scroll_to_turn()

    def _show_turns(self) -> None:
        self.view.show_turns(self._replays.overview.turns, self._replays.turn)

    def _greet(self) -> None:
        if offered := written_greetings(self._session.resolved.card):
            self._commands.greet(offered[0].text)

    def _show_context_menu(self, point: QPoint) -> None:
        if (message := self.view.message_at(point)) is None:
            return
        menu, commands = popup_menu(self), self._commands
        add_action(menu, "Copy", self.view.copy, "copy").setEnabled(self.view.textCursor().hasSelection())
        menu.addSeparator()
        add_action(menu, "Edit the message…", partial(commands.edit_message, message), "pencil-simple")
        hiding = "Show it to the scan" if message.hidden else "Hide it from the scan"
        add_action(
            menu, hiding, partial(commands.toggle_hidden, message), "eye" if message.hidden else "eye-slash"
        )
        add_action(menu, "Delete the message", partial(commands.delete_message, message), "trash")
        menu.popup(self.view.viewport().mapToGlobal(point))
