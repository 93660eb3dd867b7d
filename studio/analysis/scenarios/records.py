"""A replay's own records, for what a scenario's usual keys cannot say: another host, or a group chat."""

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.private_notes import without_notes
from studio.formats.terva.card import SPELLING
from studio.hosts.registry import host_named
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import JsonObject, StoredForm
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
            "spellings": {
                each.id: each.carried[SPELLING] for each in bound.lorebook.entries if SPELLING in each.carried
            },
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
        profile=_PROFILE.load(data["profile"], host=host_named(data["profile"]["host"]).name),
        roll=roll,
    )


def _bound_book(data: JsonObject) -> BoundBook:
    carried = {entry_id: {SPELLING: spelling} for entry_id, spelling in dict(data["spellings"]).items()}
    entries = tuple(_ENTRY.load(each, carried=carried.get(each["id"], {})) for each in data["entries"])
    lorebook = Lorebook(_BOOK.load(data["book"]), entries, tuple(map(_FOLDER.load, data["folders"])))
    return BoundBook(lorebook, Tier(data["tier"]), data["card_id"])
