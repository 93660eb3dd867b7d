"""Bringing a file's contents into a project. The file itself is only read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from studio.common.english import counted
from studio.common.errors import Notice
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.formats.io.decoding import chosen_encoding
from studio.formats.io.file_names import is_same_world, world_file_stem
from studio.formats.notes.choices import Cut, choosing
from studio.formats.notes.document import MAYBE_A_CHAT, MAYBE_A_GLOSSARY
from studio.formats.notes.note import FOLDER, are_notes
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Transcript
from studio.lore.contents import Contents
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.project.records import FileLink
from studio.workflows.files.digests import file_digest, stamp_of
from studio.workflows.files.file_notices import chat_phrase, summary_of
from studio.workflows.files.notes_import import Recipe, with_long_entries_split
from studio.workflows.simulate import chat_updates
from studio.workflows.story.ledger.ledger_import import import_ledger
from studio.workflows.tree import books
from studio.workflows.wording import unused_name

_PASTED = Path("Pasted notes")


@dataclass(frozen=True)
class ReadFile:
    path: Path
    contents: Contents
    digest: str
    folder_digests: Mapping[str, str] = field(default_factory=dict)  # by book id

    @property
    def is_pasted(self) -> bool:
        """Then there is no file to link to."""
        return self.path == _PASTED

    def place_of(self, subject_id: str) -> tuple[str, str]:
        """Returns the path and digest of the file, or of the lore folder in it that a book came from."""
        origin = self.contents.origins.get(subject_id)
        return (
            (str(origin.path), self.folder_digests[subject_id]) if origin else (str(self.path), self.digest)
        )


@dataclass(frozen=True)
class Import:
    edit: Edit
    summary: str
    notices: tuple[Notice, ...]


def read_for_import(
    path: Path, encoding: str | None = None, recipe: Recipe | None = None, **choices: Any
) -> ReadFile:
    """Does the slow half of an import. It needs no project, so it can run in the background.

    With a recipe, the file is read as notes. `choices` are further fields of the notes' `Choices`.
    """
    stamp = stamp_of(path)  # first, so that a note that is saved meanwhile counts as a change
    with chosen_encoding(encoding), choosing(cut=Cut(recipe.cut) if recipe else None, **choices):
        contents = _split(registry.read_file(path), recipe)
    if contents.format == FOLDER.name:
        return ReadFile(path.absolute(), contents, stamp)
    digests = {book_id: file_digest(origin.path) for book_id, origin in contents.origins.items()}
    return ReadFile(path.absolute(), contents, "" if digests else file_digest(path), digests)


def read_pasted(text: str, recipe: Recipe) -> ReadFile:
    with choosing(cut=Cut(recipe.cut)):
        contents = registry.read_bytes(text.encode(errors="replace"), f"{_PASTED}.md")
    return ReadFile(_PASTED, _split(contents, recipe), "")


def could_be_either(file: ReadFile) -> bool:
    """Tells whether the file could be a glossary or a chat."""
    return any(notice.text in (MAYBE_A_CHAT, MAYBE_A_GLOSSARY) for notice in file.contents.notices)


def _split(contents: Contents, recipe: Recipe | None) -> Contents:
    if not (recipe and are_notes(contents)):
        return contents
    return replace(contents, lorebooks=(with_long_entries_split(contents.lorebooks[0], recipe),))


def earlier_import(library: Library, file: ReadFile) -> str | None:
    """Returns the book or card that already came from this very file."""
    known = {(link.path, link.file_digest): link.subject_id for link in library.source_links()}
    found = [known.get(file.place_of(book_id)) for book_id in file.contents.origins or [""]]
    return found[0] if all(found) else None


def plan_import(library: Library, file: ReadFile) -> Import:
    if file.contents.story:
        return Import(*import_ledger(library, file.contents), file.contents.notices)
    known_names = KnownNames(
        "", [each.name for each in library.all(Persona)], [each.name for each in library.all(Card)]
    )
    contents = assign_speakers(file.contents, known_names)
    records: list[Record] = [*contents.pictures, *contents.cards]
    notices = list(contents.notices)
    chat_phrases = []
    for card in contents.cards:
        records += _link_to_named_book(library, card)
        records.append(_source_link(file, card.book_id or card.id, card))
    for lorebook in contents.lorebooks:
        records += _book_records(library, file, lorebook, notices)
    for transcript in contents.transcripts:
        phrase, chat_records = _chat_records(library, transcript, notices)
        chat_phrases.append(phrase)
        records += chat_records
    summary = summary_of(contents, "Imported", chat_phrases)
    return Import(Edit(f"import {file.path.name}", records, origin=Origin.FILE), summary, tuple(notices))


def _source_link(file: ReadFile, subject_id: str, card: Card | None = None) -> FileLink:
    path, digest = file.place_of(subject_id)
    return FileLink(
        subject_id=subject_id,
        card_id=card.id if card else None,
        path=path,
        format=file.contents.format,
        exported=False,
        file_digest=digest,
    )


def _book_records(
    library: Library, file: ReadFile, lorebook: Lorebook, notices: list[Notice]
) -> list[Record]:
    book, nodes = lorebook.book, [*lorebook.folders, *lorebook.entries]
    if card := next((card for card in file.contents.cards if card.book_id == book.id), None):
        return [book, *nodes, books.new_binding(library, book.id, Tier.CHARACTER, card.id)]
    bindings = [books.new_binding(library, book.id, *each) for each in _waiting_owners(library, book.name)]
    name = books.unused_book_name(library, book.name)
    if name != book.name:
        notices.append(
            Notice(f"The project already has a book named “{book.name}”, so this one is “{name}”.")
        )
    origin = file.contents.origins.get(book.id)
    bindings = bindings or [books.new_binding(library, book.id, origin.tier if origin else Tier.GLOBAL)]
    links = [] if file.is_pasted else [_source_link(file, book.id)]
    return [replace(book, name=name), *nodes, *bindings, *links]


def _waiting_owners(library: Library, book_name: str) -> list[tuple[Tier, str]]:
    """Cards and chats whose files name this book, and that have none yet."""
    served = {binding.owner_id for binding in library.bindings()}
    named = [
        (Tier.CHARACTER, each.id)
        for each in library.all(Card)
        if is_same_world(each.linked_book_name, book_name)
    ]
    named += [
        (Tier.CHAT, each.id) for each in library.all(Chat) if is_same_world(each.linked_book_name, book_name)
    ]
    return [(tier, owner_id) for tier, owner_id in named if owner_id not in served]


def _link_to_named_book(library: Library, owner: Card | Chat) -> list[Record]:
    if isinstance(owner, Card) and owner.book_id is not None:
        return []
    tier = Tier.CHARACTER if isinstance(owner, Card) else Tier.CHAT
    named = [book for book in library.all(Book) if is_same_world(book.name, owner.linked_book_name)]
    named.sort(key=lambda book: book.name != world_file_stem(owner.linked_book_name))
    return [books.new_binding(library, book.id, tier, owner.id) for book in named[:1]]


def _chat_records(
    library: Library, transcript: Transcript, notices: list[Notice]
) -> tuple[str, list[Record]]:
    chat = transcript.chat
    for known in library.all(Chat):
        present = library.transcript(known.id).messages
        earlier = Transcript(known, tuple(chat_updates.as_imported(present)))
        same_people = (known.user_name, known.character_name) == (chat.user_name, chat.character_name)
        if not same_people or known.name != chat.name:
            continue
        wanted, left_out = chat_updates.without_deleted(library, known.id, transcript.messages)
        if messages := chat_updates.grown_into(earlier, Transcript(chat, tuple(wanted))):
            added = counted(len(messages) - len(earlier.messages), "new message")
            messages, kept = chat_updates.keeping_own(present, messages)
            chat, kept_note = chat_updates.keeping_note(known, chat)
            notices += map(Notice, [*kept, *left_out, *kept_note])
            return f"{added} into the chat “{known.name}”", [replace(known, carried=chat.carried), *messages]

    card = next((each for each in library.all(Card) if each.name == chat.character_name), None)
    persona = next((each for each in library.all(Persona) if each.name == chat.user_name), None)
    chat = replace(
        chat,
        name=unused_name(chat.name, (each.name for each in library.all(Chat))),
        card_id=card.id if card else None,
        persona_id=persona.id if persona else None,
    )
    phrase = chat_phrase(replace(transcript, chat=chat))
    return phrase, [chat, *transcript.messages, *_link_to_named_book(library, chat)]
