"""What can be done to the chosen chat, and starting one from a greeting."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.analysis.scenarios.writer import write_scenario
from studio.common.english import one_line
from studio.common.errors import StudioError
from studio.formats.chats.pasted_chat import parse_pasted_chat
from studio.formats.io.backups import kept_in, replace_file
from studio.formats.io.file_names import safe_file_stem
from studio.formats.sillytavern.chat_file import further_turns
from studio.lore.card import Card
from studio.lore.chat import Chat, Message
from studio.ui.core.edit_result import EditResult
from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.simulate.note_dialog import NoteDialog
from studio.ui.widgets.dialogs import answer_of, ask_line, ask_save_path, ask_text
from studio.ui.widgets.menus import add_action, menu_text
from studio.workflows.simulate import chats
from studio.workflows.write import greetings

_PASTE_ADVICE = (
    "One message to a line or paragraph, as “Name: words”, or the lines of a SillyTavern chat file."
)


class ChatCommands:
    def __init__(self, session: Session, replays: Replays, window: QWidget) -> None:
        self._session, self._replays, self._window = session, replays, window

    def choose_chat(self, chat_id: object) -> None:
        """A new chat keeps the card and persona of the one before."""
        resolved = self._session.resolved
        card_id, persona_id = resolved.card and resolved.card.id, resolved.persona and resolved.persona.id
        self._session.choose(chat_id=chat_id, card_id=card_id, persona_id=persona_id)

    def choose_card(self, card_id: str | None) -> None:
        if chat := self._session.resolved.chat:
            self._session.apply(chats.set_card(chat, card_id))
        self._session.choose(card_id=card_id)

    def choose_persona(self, persona_id: str | None) -> None:
        if chat := self._session.resolved.chat:
            self._session.apply(chats.set_persona(chat, persona_id))
        self._session.choose(persona_id=persona_id)

    def say(self, name: str, text: str, *, is_user: bool) -> EditResult:
        chat = self._chat()
        return self._append(chat, [Message(chat_id=chat.id, name=name, text=text, is_user=is_user)])

    def greet(self, greeting: str) -> None:
        chat, resolved = self._chat(), self._session.resolved
        named = replace(chat, user_name=resolved.user_name, character_name=resolved.character_name)
        self._append(chat, [chats.greeting_message(named, greeting)])

    def paste(self) -> None:
        self._session.tasks.start(self._paste())

    def rename(self) -> None:
        self._session.tasks.start(self._rename())

    def delete(self) -> None:
        if chat := self._session.resolved.chat:
            self._session.choose(card_id=chat.card_id, persona_id=chat.persona_id)
            self._session.apply_and_offer_undo(chats.delete_chat(self._session.library, chat))

    def edit_message(self, message: Message) -> None:
        self._session.tasks.start(self._edit_message(message))

    def toggle_hidden(self, message: Message) -> None:
        self._session.apply(chats.toggle_hidden(message))

    def fill_turns_menu(self, menu: QMenu, message: Message) -> None:
        """Adds the items that add and remove the further turns after a message."""
        adding, apply = menu.addMenu("Add a turn after it"), self._session.apply
        for kind in chats.further_kinds(self._session.resolved.messages, message):
            add_action(adding, kind.capitalize(), partial(apply, chats.add_further_turn(message, kind)))
        adding.setEnabled(not adding.isEmpty())
        if kinds := further_turns(message):
            removing = menu.addMenu("Remove a turn")
            for number, kind in enumerate(kinds):
                edit = chats.remove_further_turn(message, number)
                add_action(removing, menu_text(kind.capitalize()), partial(apply, edit))

    def edit_note(self) -> None:
        self._session.tasks.start(self._edit_note())

    def delete_message(self, message: Message) -> None:
        self._session.apply_and_offer_undo(chats.delete_message(self._session.library, message))

    def _chat(self) -> Chat:
        resolved = self._session.resolved
        return resolved.chat or chats.new_chat(self._session.library, resolved.card, resolved.persona)

    def _append(self, chat: Chat, messages: Sequence[Message]) -> EditResult:
        self._replays.follow_newest()
        edit = chats.append_messages(self._session.library, chat, messages)
        return self._session.apply(edit).then(lambda _: self._session.choose(chat_id=chat.id))

    async def _paste(self) -> None:
        text = await ask_text(self._window, "Paste messages", _PASTE_ADVICE, "Add to the chat")
        chat, resolved = self._chat(), self._session.resolved
        if text and (
            messages := parse_pasted_chat(text, chat.id, resolved.user_name, resolved.character_name)
        ):
            self._append(chat, messages)

    async def save_scenario(self) -> None:
        chat = self._session.resolved.chat
        if chat is None or not self._replays.overview.turns:
            raise StudioError("There is no replay to save yet. Add a message first.")
        suggestion = f"{safe_file_stem(chat.name)} scenario.jsonl"
        if path := await ask_save_path(self._window, "Save as a scenario", suggestion, "Scenarios"):
            request, turns = await self._replays.as_json()
            data = await asyncio.to_thread(write_scenario, chat.name, request, turns)
            backup = await asyncio.to_thread(replace_file, path, data, chat.id)
            self._session.announce(
                f"Saved {path.name}. Replay it with: lore-studio simulate --scenarios", kept_in(backup)
            )

    async def _rename(self) -> None:
        chat = self._session.resolved.chat
        if chat and (name := await ask_line(self._window, "Rename the chat", "Name", chat.name)):
            self._session.apply(chats.rename_chat(chat, name))

    async def _edit_note(self) -> None:
        resolved = self._session.resolved
        if resolved.chat:
            dialog = NoteDialog(self._window, resolved.chat, resolved.profile)
            if await answer_of(dialog) and (chat := self._session.library.find(Chat, resolved.chat.id)):
                self._session.apply(chats.set_note(chat, dialog.note))

    async def _edit_message(self, message: Message) -> None:
        text = await ask_text(
            self._window, "Edit the message", f"Said by {message.name}", "Save", message.text
        )
        if text is not None:
            self._session.apply(chats.set_text(message, text))


def add_greetings(menu: QMenu, card: Card | None, chosen: Callable[[str], None], prefix: str = "") -> None:
    for greeting in greetings.written_greetings(card):
        text = f"{prefix}{greeting.label} – {one_line(greeting.text, 48)}"
        add_action(menu, menu_text(text), partial(chosen, greeting.text))


def start_chat(session: Session, card: Card, greeting: str) -> None:
    resolved = session.resolved
    edit = greetings.start_chat(session.library, card, resolved.persona, greeting)
    if session.apply(edit):
        chat = edit.first(Chat)
        books = resolved.book_choices if resolved.card == card else {}
        session.choose(chat_id=chat.id, card_id=card.id, persona_id=chat.persona_id, books=books)
        session.navigator.to_chat.emit()
