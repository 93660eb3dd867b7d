"""Edits to cards and personas."""

import time
from dataclasses import replace

from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat
from studio.lore.record import Record
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Expectation
from studio.workflows.wording import unused_name


def add_card(library: Library, name: str = "New character") -> Edit:
    name = unused_name(name, (card.name for card in library.all(Card)))
    return Edit("new card", [Card(values={"name": name, "creation_date": int(time.time())})])


def set_card_value(card: Card, name: str, value: object) -> Edit:
    return Edit(
        "change card", [replace(card, values={**card.values, name: value})], merge_key=(card.id, name)
    )


def add_persona(library: Library, name: str = "New persona") -> Edit:
    return Edit(
        "new persona", [Persona(name=unused_name(name, (each.name for each in library.all(Persona))))]
    )


def set_persona_text(persona: Persona, name: str, text: str) -> Edit:
    changed = replace(persona, name=text) if name == "name" else replace(persona, description=text)
    return Edit("change persona", [changed], merge_key=(persona.id, name))


def delete_owner(library: Library, owner: Card | Persona | Chat) -> Edit:
    """Its books stay in the project, unbound."""
    doomed: list[Record] = [owner, *(each for each in library.bindings() if each.owner_id == owner.id)]
    chats = library.all(Chat)
    freed = [replace(chat, card_id=None) for chat in chats if chat.card_id == owner.id]
    freed += [replace(chat, persona_id=None) for chat in chats if chat.persona_id == owner.id]
    if isinstance(owner, Chat):
        doomed += library.transcript(owner.id).messages
        doomed += [each for each in library.all(Expectation) if each.chat_id == owner.id]
    if isinstance(owner, Card) and (picture := library.find(Picture, owner.picture_id)):
        doomed.append(picture)
    return Edit(f"delete the {type(owner).__name__.lower()} “{owner.name}”", freed, doomed)
