"""A replay's own records, for what a saved scenario's usual keys do not say."""

from collections.abc import Sequence
from dataclasses import replace

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.books.world_info import AS_STORED
from studio.formats.io.json_text import object_at, objects_in, text_at, texts_at
from studio.formats.private_notes import without_notes
from studio.formats.sillytavern.chat_file import chat_metadata
from studio.formats.sillytavern.generation_settings import CHARACTER_NOTES, SCRIPTED_CARDS, TAG_MAP, TAGS
from studio.formats.terva.card import SPELLING
from studio.hosts.registry import host_named
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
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
_MESSAGE = StoredForm(Message, "id chat_id place name text is_user hidden carried")
_CHAT = StoredForm(Chat, "id name is_group carried")
_PROFILE = StoredForm(Profile, "id name host settings tokenizer context budget seed trigger")


def request_as_records(request: ReplayRequest) -> JsonObject:
    saved = object_at(chat_metadata(request.chat), "timedWorldInfo") if request.chat else {}
    timed = {name for kind in saved for name in object_at(saved, kind)}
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
            # A saved timer goes by a hash of its whole entry. Others' unknown fields may be private.
            "as_stored": {
                each.id: each.carried[AS_STORED]
                for each in bound.lorebook.entries
                if AS_STORED in each.carried and f"{bound.lorebook.book.name}.{each.uid}" in timed
            },
        }
        for bound in request.books
    ]
    return {
        "books": books,
        "cards": [_CARD.dump(without_notes(each)) for each in request.cards],
        "persona": _PERSONA.dump(request.persona),
        "messages": [*map(_MESSAGE.dump, request.messages)],
        "profile": _PROFILE.dump(_only_for(request.cards, request.profile)),
        "chat": request.chat and _CHAT.dump(request.chat),
        "start": request.start,
    }


def _only_for(cards: Sequence[Card], profile: Profile) -> Profile:
    """A scenario is for handing on, so it leaves out what the settings say of the user's other characters."""
    avatars, get = [f"{card.file_name or card.name}.png" for card in cards], profile.get
    tag_map = {avatar: texts_at(get(TAG_MAP), avatar) for avatar in avatars}
    narrowed = {
        TAG_MAP.name: tag_map,
        TAGS.name: [
            tag for tag in objects_in(get(TAGS)) if any(tag.get("id") in ids for ids in tag_map.values())
        ],
        SCRIPTED_CARDS.name: [avatar for avatar in get(SCRIPTED_CARDS) or () if avatar in avatars],
        CHARACTER_NOTES.name: [
            each for each in objects_in(get(CHARACTER_NOTES)) if f"{text_at(each, 'name')}.png" in avatars
        ],
    }
    return replace(
        profile,
        settings={name: value and narrowed.get(name, value) for name, value in profile.settings.items()},
    )


def request_from_records(data: JsonObject, roll: float | None) -> ReplayRequest:
    """Raises KeyError, TypeError or ValueError for what `request_as_records` did not write."""
    return ReplayRequest(
        books=tuple(map(_bound_book, data["books"])),
        cards=tuple(map(_CARD.load, data["cards"])),
        persona=_PERSONA.load(data["persona"]),
        messages=tuple(map(_MESSAGE.load, data["messages"])),
        profile=_PROFILE.load(data["profile"], host=host_named(data["profile"]["host"]).name),
        chat=_CHAT.load(data["chat"]) if data.get("chat") else None,
        start=int(data.get("start", 0)),
        roll=roll,
    )


def _bound_book(data: JsonObject) -> BoundBook:
    carried = {entry_id: {SPELLING: spelling} for entry_id, spelling in dict(data["spellings"]).items()}
    for entry_id, stored in object_at(data, "as_stored").items():
        carried.setdefault(entry_id, {})[AS_STORED] = stored
    entries = tuple(_ENTRY.load(each, carried=carried.get(each["id"], {})) for each in data["entries"])
    lorebook = Lorebook(_BOOK.load(data["book"]), entries, tuple(map(_FOLDER.load, data["folders"])))
    return BoundBook(lorebook, Tier(data["tier"]), data["card_id"])
