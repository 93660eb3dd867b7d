"""A replay's own records, for what a scenario's usual keys cannot say: another host, or a group chat."""

from dataclasses import fields as attributes
from typing import Any

from studio.activation.request import BoundBook, ReplayRequest
from studio.formats.private import without_notes
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.profile import Host, Profile
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Tier

RECORDS = "lore_studio"


def request_as_records(request: ReplayRequest) -> JsonObject:
    books = [
        {
            "book": _plain(bound.lorebook.book),
            "entries": [*map(_plain, bound.lorebook.entries)],
            "folders": [*map(_plain, bound.lorebook.folders)],
            "tier": bound.tier,
            "card_id": bound.card_id,
            "spellings": dict(bound.spellings),
        }
        for bound in request.books
    ]
    return {
        "books": books,
        "cards": [*map(_plain, request.cards)],
        "persona": _plain(request.persona),
        "messages": [*map(_plain, request.messages)],
        "profile": _plain(request.profile),
    }


def request_from_records(data: JsonObject, roll: float | None) -> ReplayRequest:
    """Raises KeyError, TypeError or ValueError for what `request_as_records` did not write."""
    return ReplayRequest(
        books=tuple(map(_bound_book, data["books"])),
        cards=tuple(Card(**each) for each in data["cards"]),
        persona=Persona(**data["persona"]),
        messages=tuple(Message(**each) for each in data["messages"]),
        profile=Profile(**data["profile"] | {"host": Host(data["profile"]["host"])}),
        roll=roll,
    )


def _bound_book(data: JsonObject) -> BoundBook:
    entries, folders = (
        (Entry(**each) for each in data["entries"]),
        (Folder(**each) for each in data["folders"]),
    )
    lorebook = Lorebook(Book(**data["book"]), tuple(entries), tuple(folders))
    return BoundBook(lorebook, Tier(data["tier"]), data["card_id"], data["spellings"])


def _plain(record: Record) -> dict[str, Any]:
    if isinstance(record, Book | Card | Entry):
        record = without_notes(record)
    return {each.name: getattr(record, each.name) for each in attributes(record) if each.name != "carried"}
