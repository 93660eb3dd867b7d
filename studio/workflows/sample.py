"""The sample project, built from its sources in resources/sample."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from studio.locations import resources_folder
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry, new_entry_values
from studio.lore.profile import Profile
from studio.lore.record import JsonObject, Record, new_id
from studio.lore.tiers import Binding, Tier

SAMPLE_NAME = "Telling the Bees"


def sample_records() -> list[Record]:
    """A fresh copy, parents before children."""
    sample, chat_source = _read("sample.toml"), _read("chat.toml")
    sources = [_read(f"books/{name}.toml") for name in sample["books"]]
    books = [Book(name=source["name"], values={"description": source["description"]}) for source in sources]
    tiers = [Tier(source["tier"]) for source in sources]
    picture = Picture(data=_path("card.png").read_bytes())
    card = Card(
        values=sample["card"],
        file_name=sample["card"]["name"],
        book_id=books[tiers.index(Tier.CHARACTER)].id,
        picture_id=picture.id,
    )
    persona = Persona(**sample["persona"])
    chat = Chat(
        name=chat_source["name"],
        user_name=persona.name,
        character_name=card.name,
        card_id=card.id,
        persona_id=persona.id,
    )
    owners = {Tier.CHARACTER: card.id, Tier.PERSONA: persona.id, Tier.CHAT: chat.id}
    bindings = [
        Binding(book_id=book.id, tier=tier, owner_id=owners.get(tier), place=place)
        for place, (book, tier) in enumerate(zip(books, tiers, strict=True))
    ]
    nodes = [node for book, source in zip(books, sources, strict=True) for node in _nodes(book, source)]
    messages = _messages(chat, card.text("first_mes"), chat_source["message"])
    return [*books, *nodes, picture, card, persona, chat, *messages, *bindings, Profile(**sample["profile"])]


def _path(name: str) -> Path:
    return resources_folder() / "sample" / name


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(_path(name).read_text(encoding="utf-8"))


def _nodes(book: Book, source: JsonObject) -> Iterator[Folder | Entry]:
    """An entry's `folder` is a path such as "Places/The village". Its other keys are field names."""
    folder_ids: dict[str, str] = {}
    for uid, given in enumerate(source["entry"]):
        values = new_entry_values() | given
        names = values.pop("folder").split("/") if "folder" in values else []
        parent_id = None
        for depth, name in enumerate(names, start=1):
            path = "/".join(names[:depth])
            if path not in folder_ids:
                folder_ids[path] = new_id()
                enabled = path not in source.get("switched_off_folders", ())
                yield Folder(
                    id=folder_ids[path],
                    book_id=book.id,
                    folder_id=parent_id,
                    place=uid,
                    name=name,
                    enabled=enabled,
                )
            parent_id = folder_ids[path]
        yield Entry(book_id=book.id, folder_id=parent_id, place=uid, uid=uid, values=values)


def _messages(chat: Chat, greeting: str, sources: list[JsonObject]) -> Iterator[Message]:
    for place, source in enumerate([{"from": "card", "text": greeting}, *sources]):
        is_user = source["from"] == "user"
        name = chat.user_name if is_user else chat.character_name
        yield Message(chat_id=chat.id, place=place, name=name, text=source["text"], is_user=is_user)
