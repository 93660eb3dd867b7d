"""A replay's own records, for what a scenario's usual keys cannot say: another host, or a group chat."""

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.private_notes import without_notes
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.profile import Host, Profile
from studio.lore.record import JsonObject
from studio.lore.stored import StoredForm
from studio.lore.tiers import Tier

RECORDS = "lore_studio"
_BOOK = StoredForm(Book, "id name enabled values")
_FOLDER = StoredForm(Folder, "id book_id folder_id place name enabled")
_ENTRY = StoredForm(Entry, "id book_id folder_id place uid file_key values")
_CARD = StoredForm(Card, "id values version file_name book_id picture_id")
_PERSONA = StoredForm(Persona, "id name description")
_MESSAGE = StoredForm(Message, "id chat_id place name text is_user hidden")
_PROFILE = StoredForm(Profile, "id name host settings tokenizer context budget seed trigger")


def request_as_records(request: ReplayRequest) -> JsonObject:
    books = [
        {
            "book": _BOOK.dump(without_notes(bound.lorebook.book)),
            "entries": [_ENTRY.dump(without_notes(each)) for each in bound.lorebook.entries],
            "folders": [*map(_FOLDER.dump, bound.lorebook.folders)],
            "tier": bound.tier,
            "card_id": bound.card_id,
            "spellings": dict(bound.spellings),
        }
        for bound in request.books
    ]
    return {
        "books": books,
        "cards": [_CARD.dump(without_notes(each)) for each in request.cards],
        "persona": _PERSONA.dump(request.persona),
        "messages": [*map(_MESSAGE.dump, request.messages)],
        "profile": _PROFILE.dump(request.profile),
    }


def request_from_records(data: JsonObject, roll: float | None) -> ReplayRequest:
    """Raises KeyError, TypeError or ValueError for what `request_as_records` did not write."""
    return ReplayRequest(
        books=tuple(map(_bound_book, data["books"])),
        cards=tuple(map(_CARD.load, data["cards"])),
        persona=_PERSONA.load(data["persona"]),
        messages=tuple(map(_MESSAGE.load, data["messages"])),
        profile=_PROFILE.load(data["profile"], host=Host(data["profile"]["host"])),
        roll=roll,
    )


def _bound_book(data: JsonObject) -> BoundBook:
    entries, folders = tuple(map(_ENTRY.load, data["entries"])), tuple(map(_FOLDER.load, data["folders"]))
    lorebook = Lorebook(_BOOK.load(data["book"]), entries, folders)
    return BoundBook(lorebook, Tier(data["tier"]), data["card_id"], data["spellings"])
