"""A story's state as lore: an entry for each entity, in its chat's book."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from studio.checks.lore.broad_keys import OWN_NAME
from studio.checks.lore.overlaps import SHARED_KEY
from studio.common.errors import StudioError
from studio.continuity.ledger import Ledger, distinct
from studio.continuity.records import Category, Entity, Scene, Story
from studio.continuity.state_sentences import TEMPLATES, state_sentences
from studio.lore import fields
from studio.lore.book import Book, next_uid
from studio.lore.chat import Chat
from studio.lore.entry import Entry, new_entry_values
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.tree import books

_SETTING = "state_book"
# A state is keyed by its entity's names, which its lore entry or a speaker usually has too.
_MEANT_BY_A_STATE = (OWN_NAME, SHARED_KEY)
_DEPTH = 1  # before the newest message


class StateChoices(NamedTuple):
    book_id: str = ""  # empty for a new book
    scene_id: str = ""  # empty for the story's last, whichever that is
    templates: Mapping[Category, str] = TEMPLATES


def choices_of(library: Library, story: Story) -> StateChoices:
    """Returns those that the state was last written with. At first, the book is the chat's own."""
    stored = story.settings.get(_SETTING, {})
    book, scene = _written_book(library, story) or _chat_book(library, story), stored.get("scene_id")
    templates = {each: stored.get("templates", {}).get(each, usual) for each, usual in TEMPLATES.items()}
    return StateChoices(book.id if book else "", scene if library.find(Scene, scene) else "", templates)


def book_options(library: Library, story: Story) -> list[tuple[str, str]]:
    """A chat has one book. Another new one would not be the chat's, and would tell every chat this state."""
    own, chat = _chat_book(library, story), _chat(library, story)
    first = (
        (own.id, f"{own.name} (the chat’s book)")
        if own
        else ("", "A new book for the chat" if chat else "A new book")
    )
    return [first, *((each.id, each.name) for each in library.all(Book) if each is not own)]


def state_texts(ledger: Ledger, choices: StateChoices) -> dict[str, str]:
    """Returns them by entity id, empty where nothing is known."""
    count = ledger.line.numbers.get(choices.scene_id, len(ledger.line.scenes) - 1) + 1
    return {
        each.id: state_sentences(each.name, ledger.state_of(each.id, count), choices.templates)
        for each in ledger.entities.values()
    }


def stale_book(library: Library, story: Story) -> Book | None:
    """Returns the state's book if writing the state again would change an entry."""
    if book := _written_book(library, story):
        records = _entries(library, story, book, choices_of(library, story))
        if any(isinstance(each, Entry) and each != library.record(each.id) for each in records):
            return book
    return None


def write_state(library: Library, story: Story, choices: StateChoices) -> Edit:
    book = library.find(Book, choices.book_id)
    start = Edit("", [book]) if book else _new_book(library, story)
    records = _entries(library, story, book := start.first(Book), choices)
    if not records:
        raise StudioError("The ledger is empty after that scene, so there is nothing to write.")
    changed = {str(key): text for key, text in choices.templates.items() if text != TEMPLATES[key]}
    settings = {**story.settings, _SETTING: {"scene_id": choices.scene_id, "templates": changed}}
    put = [*start.put, *records, replace(story, settings=settings)]
    return Edit("write the state into a book", put, done=f"Wrote the state into “{book.name}”.")


def _entries(library: Library, story: Story, book: Book, choices: StateChoices) -> list[Record]:
    """Returns the book's state entries as they should be, with what goes with them."""
    ledger, present = ledger_of(library, story.id), library.inside(Entry, book.id)
    # By title too, for a book that was written into before another one was.
    titled = {each.get(fields.TITLE): each for each in present}
    uid = next_uid(present)
    siblings = library.lorebook(book.id).children(None) if library.record(book.id) else ()
    place, put = max((each.place for each in siblings), default=0) + 1, list[Record]()
    for entity_id, text in state_texts(ledger, choices).items():
        entity = ledger.entities[entity_id]
        title, entry = f"{entity.name}, in “{story.name}”", library.find(Entry, entity.state_entry_id)
        if entry and entry.book_id != book.id:  # nothing would keep it current
            put.append(entry.with_value(fields.DISABLED, True))
        entry = entry if entry and entry.book_id == book.id else titled.get(title)
        if text:
            if entry is None:
                entry = Entry(book_id=book.id, uid=uid, place=place, values=_first_values(entity, title))
                uid, place = uid + 1, place + 1
                put += [Silence(entry_id=entry.id, rule=rule.name) for rule in _MEANT_BY_A_STATE]
            keys = distinct([*entry.get(fields.KEYS), entity.name, *entity.aliases])
            values = {fields.CONTENT.name: text, fields.KEYS.name: keys, fields.DISABLED.name: False}
            put += [
                replace(entry, values={**entry.values, **values}),
                replace(entity, state_entry_id=entry.id),
            ]
        elif entry:  # it would tell of a time that is not this one
            put += [entry.with_value(fields.DISABLED, True), replace(entity, state_entry_id=entry.id)]
        elif entity.state_entry_id:
            put.append(replace(entity, state_entry_id=None))
    return put


def _written_book(library: Library, story: Story) -> Book | None:
    entries = (library.find(Entry, each.state_entry_id) for each in library.inside(Entity, story.id))
    return next((library.get(Book, each.book_id) for each in entries if each), None)


def _chat(library: Library, story: Story) -> Chat | None:
    chats = (library.find(Chat, each.chat_id) for each in reversed(library.storyline(story.id).scenes))
    return next(filter(None, chats), None)


def _chat_book(library: Library, story: Story) -> Book | None:
    chat = _chat(library, story)
    own = (each.book_id for each in library.bindings() if chat and each.owner_id == chat.id)
    return library.find(Book, next(own, None))


def _new_book(library: Library, story: Story) -> Edit:
    if own := _chat_book(library, story):
        return Edit("", [own])
    name, chat = f"{story.name}: current state", _chat(library, story)
    return books.add_book(library, name, Tier.CHAT, chat.id) if chat else books.add_book(library, name)


def _first_values(entity: Entity, title: str) -> dict[str, object]:
    return new_entry_values() | {
        fields.TITLE.name: title,
        fields.WHOLE_WORDS.name: all(each.isascii() for each in (entity.name, *entity.aliases)),
        fields.PREVENT_RECURSION.name: True,  # states name one another, and would all fire at once
        fields.POSITION.name: int(fields.Position.AT_DEPTH),
        fields.DEPTH.name: _DEPTH,
    }
