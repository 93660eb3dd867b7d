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
from studio.lore.record import JsonObject, Record, StoredForm
from studio.lore.tiers import Tier

RECORDS = "lore_studio"
_SOURCES = "source_data"
_BOOK = StoredForm(Book, "id name enabled values")
_FOLDER = StoredForm(Folder, "id book_id folder_id place name enabled")
_ENTRY = StoredForm(Entry, "id book_id folder_id place uid file_key values")
_CARD = StoredForm(Card, "id values version file_name book_id picture_id")
_PERSONA = StoredForm(Persona, "id name description")
_MESSAGE = StoredForm(Message, "id chat_id place name text is_user hidden carried")
_CHAT = StoredForm(Chat, "id name is_group carried")
_PROFILE = StoredForm(Profile, "id name host settings tokenizer context budget seed trigger")


def request_as_records(request: ReplayRequest) -> JsonObject:
    sources = _source_data(request)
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
    } | ({_SOURCES: sources} if sources else {})


def _source_data(request: ReplayRequest) -> dict[str, JsonObject]:
    """Returns, by record, what the replay's host reads of its files. It is kept under the host's name."""
    host, own_ids = host_named(request.profile.host), {card.book_id for card in request.cards}
    lorebooks = [bound.lorebook for bound in request.books]
    records: list[tuple[Record, bool]] = [(card, True) for card in request.cards]
    records += [
        (record, each.book.id in own_ids) for each in lorebooks for record in (each.book, *each.entries)
    ]
    found = ((record.id, host.source_data(record, is_in_card=is_own)) for record, is_own in records)
    return {record_id: {host.name: data[host.name]} for record_id, data in found if host.name in data}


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
    sources = object_at(data, _SOURCES)
    return ReplayRequest(
        books=tuple(_bound_book(each, sources) for each in data["books"]),
        cards=tuple(_CARD.load(each, carried=object_at(sources, each["id"])) for each in data["cards"]),
        persona=_PERSONA.load(data["persona"]),
        messages=tuple(map(_MESSAGE.load, data["messages"])),
        profile=_PROFILE.load(data["profile"], host=host_named(data["profile"]["host"]).name),
        chat=_CHAT.load(data["chat"]) if data.get("chat") else None,
        start=int(data.get("start", 0)),
        roll=roll,
    )


def _bound_book(data: JsonObject, sources: JsonObject) -> BoundBook:
    carried = {entry_id: {SPELLING: spelling} for entry_id, spelling in dict(data["spellings"]).items()}
    for entry_id, stored in object_at(data, "as_stored").items():
        carried.setdefault(entry_id, {})[AS_STORED] = stored
    for each in data["entries"]:
        carried.setdefault(each["id"], {}).update(object_at(sources, each["id"]))
    book = _BOOK.load(data["book"], carried=object_at(sources, data["book"]["id"]))
    entries = tuple(_ENTRY.load(each, carried=carried.get(each["id"], {})) for each in data["entries"])
    lorebook = Lorebook(book, entries, tuple(map(_FOLDER.load, data["folders"])))
    return BoundBook(lorebook, Tier(data["tier"]), data["card_id"])
