"""Going back: to an entry's earlier version, or to something deleted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from studio.common.english import counted, one_line
from studio.continuity.records import Entity, Memory, Mind, Scene, Story, StoryPart
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit, Origin
from studio.project.history.deletions import DeletedRecords, Deletion, read_deleted
from studio.project.history.entry_versions import Version
from studio.project.library import Library
from studio.project.records import Owned, Snapshot
from studio.project.tables import TABLES
from studio.workflows.merge.merging import with_free_uids
from studio.workflows.tree import books

_COUNTED = (
    Book,
    Card,
    Persona,
    Chat,
    Folder,
    Entry,
    Message,
    Snapshot,
    Picture,
    Story,
    Scene,
    Entity,
    Memory,
    Mind,
)
_LINKS = {
    kind: [(key.parent.key, bool(key.parent.nullable)) for key in table.foreign_keys]
    for kind, table in TABLES.items()
}


def restore_version(entry: Entry, version: Version) -> Edit:
    return Edit("restore version", [replace(entry, values=version.values)], origin=Origin.RESTORE)


def moment(at: float) -> str:
    then, today = datetime.fromtimestamp(at), datetime.now().date()
    day = {0: "Today", 1: "Yesterday"}.get((today - then.date()).days, f"{then.day} {then:%b %Y}")
    return f"{day}, {then:%H:%M}"


def tally(records: Iterable[Record]) -> str:
    kinds = Counter(map(type, records))
    return ", ".join(counted(kinds[kind], kind.__name__.lower()) for kind in _COUNTED if kinds[kind])


def read_with_parents(path: Path, deletion: Deletion, others: Sequence[Deletion]) -> DeletedRecords:
    """Reads what a deletion holds, and what it belongs to that was deleted since, such as its book."""
    own = read_deleted(path, deletion)
    records, links = {each.id: each for each in own.records}, list(own.links)
    read: dict[int, DeletedRecords] = {}
    pending = list(records.values())
    while pending:
        for parent_id in _parent_ids(pending.pop()) - records.keys():
            if holder := next((each for each in others if parent_id in each.missing), None):
                if holder.id not in read:
                    read[holder.id] = read_deleted(path, holder)
                found = [each for each in read[holder.id].records if _returns_with(each, parent_id)]
                found = [each for each in found if each.id not in records]
                records.update((each.id, each) for each in found)
                links += read[holder.id].links
                pending += found
    return DeletedRecords(list(records.values()), links)


def restore_deleted(library: Library, deletion: Deletion, deleted_part: DeletedRecords) -> Edit:
    """Everything goes back under its old id, so its history and tests find it again."""
    records = {each.id: each for each in deleted_part.records if library.record(each.id) is None}
    records.update((each.id, each) for each in list(_stand_ins(library, records)))
    attached = [found for each in records.values() if (found := _attached(library, records, each))]
    entries: dict[str, list[Entry]] = defaultdict(list)
    put: list[Record] = []
    for record in attached:
        if isinstance(record, Entry):
            entries[record.book_id].append(record)
        elif isinstance(record, Book):
            put.append(replace(record, name=books.unused_book_name(library, record.name)))
        else:
            put.append(record)
    for book_id, returning in entries.items():
        put += with_free_uids(returning, library.lorebook(book_id).entries if library.record(book_id) else ())
    relinked: dict[str, Record] = {}
    for holder_id, column, target_id in deleted_part.links:
        if (holder := relinked.get(holder_id) or library.record(holder_id)) and target_id in records:
            name = next(each.key for each in TABLES[type(holder)].columns if each.name == column)
            if getattr(holder, name) is None:
                relinked[holder_id] = replace(holder, **{name: target_id})
    return Edit(
        f"restore “{one_line(deletion.title, 60)}”", [*put, *relinked.values()], origin=Origin.RESTORE
    )


def _parent_ids(record: Record) -> set[str]:
    if isinstance(record, Entry | Folder):
        return {record.book_id, record.folder_id or record.book_id}
    if isinstance(record, Snapshot):
        return {record.book_id}
    if isinstance(record, StoryPart):
        return {record.story_id, *_subject_ids(record)}
    return {record.chat_id} if isinstance(record, Message) else set()


def _subject_ids(record: Record) -> set[str]:
    """Returns the scene, entity or mind that a note of a story is about."""
    return {found for name in ("scene_id", "entity_id", "mind_id") if (found := getattr(record, name, None))}


def _returns_with(record: Record, parent_id: str) -> bool:
    """A scene's or an entity's notes must return with it, since its deletion is then spent."""
    if isinstance(record, Owned):
        return record.owner_id == parent_id
    if isinstance(record, StoryPart) and parent_id in _subject_ids(record):
        return True
    return record.id == parent_id or (isinstance(record, Binding) and record.book_id == parent_id)


def _stand_ins(library: Library, records: dict[str, Record]) -> Iterator[Record]:
    """Makes replacements for books, chats and stories that are gone permanently."""
    found = records.values()
    for book_id in {each.book_id for each in found if isinstance(each, Entry | Folder | Snapshot)}:
        if book_id not in records and not library.record(book_id):
            yield Book(id=book_id, name="Restored")
            yield books.new_binding(library, book_id, Tier.GLOBAL)
    for chat_id in {each.chat_id for each in found if isinstance(each, Message)}:
        if chat_id not in records and not library.record(chat_id):
            yield Chat(id=chat_id, name="Restored messages")
    for story_id in {each.story_id for each in found if isinstance(each, StoryPart)}:
        if story_id not in records and not library.record(story_id):
            yield Story(id=story_id, name="Restored")


def _attached(library: Library, returning: dict[str, Record], record: Record) -> Record | None:
    """Returns the record without its links to what is gone, or None if it needs them."""

    def target(record_id: str | None) -> Record | None:
        return returning.get(record_id or "") or library.record(record_id)

    if isinstance(record, Binding):
        present = [(each.tier, each.owner_id) for each in library.bindings(record.book_id)]
        if (record.owner_id and not target(record.owner_id)) or (record.tier, record.owner_id) in present:
            return None
    if isinstance(record, Entry | Folder):
        folder = target(record.folder_id)
        if isinstance(folder, Folder) and folder.book_id != record.book_id:  # it has moved to another book
            return replace(record, folder_id=None)
    if (
        isinstance(record, Card)
        and record.book_id
        and any(c.book_id == record.book_id for c in library.all(Card))
    ):
        record = replace(record, book_id=None)
    for name, is_optional in _LINKS[type(record)]:
        if getattr(record, name) and not target(getattr(record, name)):
            if not is_optional:
                return None
            record = replace(record, **{name: None})  # type: ignore[arg-type]
    return record
