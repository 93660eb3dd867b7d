"""A card's greetings: listing them, arranging them, and opening a chat with one."""

from dataclasses import dataclass
from typing import Any

from studio.formats.cards.edits import all_values
from studio.lore.card import Card, Persona
from studio.lore.card_fields import ALTERNATE_GREETINGS, FIRST_GREETING, GROUP_GREETINGS, CardField
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate.chats import append_messages, greeting_message, new_chat


@dataclass(frozen=True)
class Greeting:
    field: CardField[Any]
    index: int  # among the group-only greetings, or else among the others, where the first is 0
    text: str

    @property
    def is_group_only(self) -> bool:
        return self.field is GROUP_GREETINGS

    @property
    def label(self) -> str:
        number = self.index + self.is_group_only
        return f"{self.field.label} {number}" if number else self.field.label


def texts_of(card: Card, *, group_only: bool) -> list[str]:
    """The first greeting and its alternates are one list, so that any of them can become the first."""
    values = all_values(card)
    if group_only:
        return [text for text in GROUP_GREETINGS.read(values) if isinstance(text, str)]
    alternates = (text for text in ALTERNATE_GREETINGS.read(values) if isinstance(text, str))
    return [FIRST_GREETING.read(values), *alternates]


def as_values(texts: list[str], *, group_only: bool) -> dict[CardField[Any], Any]:
    if group_only:
        return {GROUP_GREETINGS: texts}
    return {FIRST_GREETING: next(iter(texts), ""), ALTERNATE_GREETINGS: texts[1:]}


def all_greetings(card: Card) -> list[Greeting]:
    usual, group = (enumerate(texts_of(card, group_only=group_only)) for group_only in (False, True))
    return [
        *(Greeting(ALTERNATE_GREETINGS if index else FIRST_GREETING, index, text) for index, text in usual),
        *(Greeting(GROUP_GREETINGS, index, text) for index, text in group),
    ]


def written_greetings(card: Card | None) -> list[Greeting]:
    return [each for each in all_greetings(card) if each.text.strip()] if card else []


def start_chat(library: Library, card: Card, persona: Persona | None, greeting: str) -> Edit:
    chat = new_chat(library, card, persona)
    return Edit("new chat", append_messages(library, chat, [greeting_message(chat, greeting)]).put)
