"""The chat, and the box below it."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from studio.engine.results import Mark
from studio.hosts.registry import host_of
from studio.ui.core.session import Session, ViewState
from studio.ui.live.replays import Replays
from studio.ui.simulate.chat_commands import ChatCommands, add_greetings
from studio.ui.simulate.chat_view import ChatView
from studio.ui.simulate.message_extras import extras_label, show_extras
from studio.ui.simulate.word_commands import WordCommands
from studio.ui.theme.shortcuts import native
from studio.ui.widgets.basics import button, column, key_pressed, row, stacked, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import add_action, live_menu, on_context_menu, popup_menu
from studio.ui.widgets.text import TextBox
from studio.workflows.simulate.mending import key_from
from studio.workflows.simulate.simulation import active_cards
from studio.workflows.write.greetings import written_greetings

_DRAFT = ViewState("draft-message", "")
_MOST_LINES = 5


class Composer(QWidget):
    def __init__(self, session: Session, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.box = TextBox("Message", "Type a message to see what it fires", own_undo=True)
        self.box.document().setDocumentMargin(5)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit_box)
        self.box.show_text(session.recall(_DRAFT))
        self.box.installEventFilter(self)
        self.speaker = Chooser("Speaker")
        self.speaker.setMinimumContentsLength(8)
        self.speaker.setToolTip("Who says it")
        self.send_button = tool_button("paper-plane-right", "Add the message", self.send, "Return")
        self.box.setToolTip(f"{native('Shift+Return')} starts a new line.")
        self.setLayout(
            row(self.speaker, self.box, self.send_button, spacing=6, margins=(11, 6, 8, 8), grow=self.box)
        )
        self.box.edited.connect(self._note_draft)
        self._note_draft(self.box.text())
        self._fit_box()

    def refresh(self) -> None:
        resolved = self._session.resolved
        speakers = [
            (resolved.user_name, True),
            *((card.name, False) for card in active_cards(self._session.library, resolved)),
        ]
        current = self.speaker.value() if self.speaker.value() in speakers else speakers[0]
        self.speaker.offer([(speaker, speaker[0]) for speaker in speakers], current)

    def send(self) -> None:
        speaker = self.speaker.value()
        assert isinstance(speaker, tuple)
        if self.box.text().strip() and self._commands.say(speaker[0], self.box.text(), is_user=speaker[1]):
            self.box.show_text("")
            self._note_draft("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._fit_box()
        if key_pressed(event) not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        if isinstance(event, QKeyEvent) and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return False
        self.send()
        return True

    def _fit_box(self) -> None:
        lines = min(max(self.box.document().lineCount(), 1), _MOST_LINES)
        self.box.setFixedHeight(self.box.fontMetrics().lineSpacing() * lines + 14)

    def _note_draft(self, text: str) -> None:
        self.send_button.setEnabled(bool(text.strip()))
        if text != self._session.recall(_DRAFT):
            self._session.remember(_DRAFT, text)


class ChatPane(QWidget):
    def __init__(self, session: Session, replays: Replays, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._replays, self._commands = session, replays, commands
        self.view = ChatView()
        self.entry_id: str | None = None  # the one whose verdict is being explained
        self._words = WordCommands(session, self)
        self._awaited: Mark | None = None  # selected again once the replay has moved the view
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
        self._stack = stacked(self.empty, self.view)
        self.setLayout(column(self._stack, self.composer, spacing=0, grow=self._stack))

        on_context_menu(self.view, self._show_context_menu)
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
        if self._awaited:
            self.point_at(self._awaited)

    def point_at(self, mark: Mark) -> None:
        self._awaited = None if self._replays.is_current else mark
        self.view.select_mark(mark)

    def _show_turns(self) -> None:
        self.view.show_turns(self._replays.overview.turns, self._replays.turn)

    def _greet(self) -> None:
        if offered := written_greetings(self._session.resolved.card):
            self._commands.greet(offered[0].text)

    def _show_context_menu(self, point: QPoint) -> None:
        if (message := self.view.message_at(self.view.viewport().mapFromGlobal(point))) is None:
            return
        menu, commands = popup_menu(self), self._commands
        if words := key_from(self.view.textCursor().selectedText()):
            self._words.fill_menu(menu, words, self.entry_id)
            menu.addSeparator()
        add_action(menu, "Copy", self.view.copy, "copy").setEnabled(self.view.textCursor().hasSelection())
        menu.addSeparator()
        if extras_label(message):
            add_action(
                menu, "Read its reasoning and attachments…", partial(show_extras, self, message), "paperclip"
            )
        add_action(menu, "Edit the message…", partial(commands.edit_message, message), "pencil-simple")
        hiding = "Show it to the scan" if message.hidden else "Hide it from the scan"
        add_action(
            menu, hiding, partial(commands.toggle_hidden, message), "eye" if message.hidden else "eye-slash"
        )
        add_action(menu, "Delete the message", partial(commands.delete_message, message), "trash")
        if "trigger" in host_of(self._session.resolved.profile).options:
            menu.addSeparator()
            commands.fill_turns_menu(menu, message)
        menu.popup(point)
