"""Choosing one of a card's greetings, and opening a chat with it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from studio.common.english import one_line
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.ui.core.session import Session
from studio.ui.widgets.basics import add_action, menu_text
from studio.workflows.write import greetings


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
