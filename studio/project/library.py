"""All of a project's records, in memory, and the usual ways to look them up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast

from studio.continuity.records import Scene, Story, StoryPart
from studio.continuity.scenes import Storyline
from studio.lore.book import Book, Folder, Lorebook, Node
from studio.lore.card import Card, Picture
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.lore.tiers import Binding
from studio.project.edit import Change, Edit, Pair, subject_of
from studio.project.records import FileLink, Owned, Preference

R = TypeVar("R", bound=Record)
OwnedKind = TypeVar("OwnedKind", bound=Owned)


def _container_id(record: Record) -> str | None:
    if isinstance(record, Entry | Folder):
        return record.book_id
    if isinstance(record, StoryPart):
        return record.story_id
    return record.chat_id if isinstance(record, Message) else None


class Library:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._records: dict[str, Record] = {}
        self._by_kind: dict[type[Record], dict[str, Record]] = defaultdict(dict)
        self._by_container: dict[tuple[type[Record], str], dict[str, Record]] = defaultdict(dict)
        self._lorebooks: dict[str, Lorebook] = {}
        self._transcripts: dict[str, Transcript] = {}
        self._storylines: dict[str, Storyline] = {}
        self._contents: dict[tuple[type[Record], str], tuple[Record, ...]] = {}
        self._bindings: dict[str, dict[str, Binding]] = defaultdict(dict)  # by book
        self._books_in_cards: set[str | None] | None = None
        self.last_binding_place: float = 0  # the highest that any has had
        for record in records:
            self._add(record)

    def record(self, record_id: str | None) -> Record | None:
        return self._records.get(record_id or "")

    def find(self, kind: type[R], record_id: str | None) -> R | None:
        return cast(R | None, self._by_kind[kind].get(record_id or ""))

    def get(self, kind: type[R], record_id: str) -> R:
        return cast(R, self._by_kind[kind][record_id])

    def all(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self._by_kind[kind].values()))

    def everything(self) -> list[Record]:
        return list(self._records.values())

    def lorebook(self, book_id: str) -> Lorebook:
        """Returns the same object for as long as nothing in the book changes."""
        if book_id not in self._lorebooks:
            entries, folders = self.inside(Entry, book_id), self.inside(Folder, book_id)
            self._lorebooks[book_id] = Lorebook(self.get(Book, book_id), entries, folders)
        return self._lorebooks[book_id]

    def lorebooks(self) -> list[Lorebook]:
        return [self.lorebook(book_id) for book_id in self._by_kind[Book]]

    def transcript(self, chat_id: str) -> Transcript:
        if chat_id not in self._transcripts:
            messages = sorted(self.inside(Message, chat_id), key=lambda message: message.place)
            self._transcripts[chat_id] = Transcript(self.get(Chat, chat_id), tuple(messages))
        return self._transcripts[chat_id]

    def transcripts(self) -> list[Transcript]:
        return [self.transcript(chat.id) for chat in self.all(Chat)]

    def messages_of(self, chat_id: str) -> tuple[Message, ...]:
        """A chat that has been deleted has none."""
        return self.transcript(chat_id).messages if self.find(Chat, chat_id) else ()

    def storyline(self, story_id: str) -> Storyline:
        """Returns the same object while the story, its scenes and every chat stay as they are."""
        if story_id not in self._storylines:
            scenes = self.inside(Scene, story_id)
            self._storylines[story_id] = Storyline(self.get(Story, story_id), scenes, self.messages_of)
        return self._storylines[story_id]

    def inside(self, kind: type[R], container_id: str) -> tuple[R, ...]:
        """Returns the records of a book, chat or story, oldest first, as one tuple until they change."""
        key = (kind, container_id)
        if key not in self._contents:
            self._contents[key] = tuple(self._by_container[key].values())
        return cast(tuple[R, ...], self._contents[key])

    def bindings(self, book_id: str | None = None) -> list[Binding]:
        """Returns the bindings of one book, or all, in their order."""
        chosen = self.all(Binding) if book_id is None else self._bindings[book_id].values()
        return sorted(chosen, key=lambda binding: binding.place)

    def is_in_card(self, book_id: str) -> bool:
        if self._books_in_cards is None:
            self._books_in_cards = {card.book_id for card in self.all(Card)}
        return book_id in self._books_in_cards

    def pictures_of(self, nodes: Iterable[Node]) -> dict[str, Picture]:
        """Returns the pictures of the entries among the nodes, by their own ids."""
        named = (node.picture_id for node in nodes if isinstance(node, Entry) and node.picture_id)
        return {found.id: found for each in named if (found := self.find(Picture, each))}

    def source_links(self) -> list[FileLink]:
        """Returns the links to the files that were imported, without those whose record has been deleted."""
        return [link for link in self.all(FileLink) if not link.exported and link.subject_id in self._records]

    def preference(self, name: str, default: Any = None) -> Any:
        stored = self.find(Preference, name)
        return default if stored is None else stored.value

    def change_for(self, edit: Edit) -> Change:
        """Returns what an edit would do, leaving out what it would not alter."""
        wanted: dict[str, Record | None] = {record.id: record for record in edit.put}
        wanted.update((record.id, None) for record in edit.remove)
        pairs: Iterable[Pair] = ((self._records.get(key), after) for key, after in wanted.items())
        altered = tuple(pair for pair in pairs if pair[0] != pair[1])
        return self.with_owned(Change(edit.label, altered, edit.origin, edit.is_plain))

    def with_owned(self, change: Change) -> Change:
        """Adds the removal of what removed records own. Owned records may have changed outside undo."""
        removed = {before.id for before, after in change.pairs if before and after is None}
        kinds = [kind for kind in self._by_kind if issubclass(kind, Owned)] if removed else []
        owned: dict[str, Owned | None] = {subject_of(pair).id: pair[1] for pair in change.of(Owned)}
        present = (each for kind in kinds for each in self.all(kind))
        owned |= {
            each.id: None for each in (*present, *filter(None, owned.values())) if each.owner_id in removed
        }
        if not owned:
            return change
        others = (pair for pair in change.pairs if subject_of(pair).id not in owned)
        pairs = ((self._records.get(key), after) for key, after in owned.items())
        return replace(change, pairs=(*others, *(pair for pair in pairs if pair[0] != pair[1])))

    def owned(self, kind: type[OwnedKind], subject: str) -> OwnedKind | None:
        return self.find(kind, kind.id_for(subject))

    def apply_edit(self, edit: Edit) -> None:
        """Edits a library that is no project's. Nothing is stored, and nothing can be undone."""
        self.apply_change(self.change_for(edit))

    def apply_change(self, change: Change) -> None:
        for before, after in change.pairs:
            if before is not None:
                self._forget(before, for_good=after is None)
                if (container := _container_id(before)) and (
                    after is None or _container_id(after) != container
                ):
                    del self._by_container[type(before), container][before.id]
            if after is not None:
                self._add(after)

    def _add(self, record: Record) -> None:
        self._records[record.id] = record
        self._by_kind[type(record)][record.id] = record
        if container := _container_id(record):
            self._by_container[type(record), container][record.id] = record
        elif isinstance(record, Binding):
            self._bindings[record.book_id][record.id] = record
            self.last_binding_place = max(self.last_binding_place, record.place)
        self._drop_views(record, container)

    def _forget(self, record: Record, *, for_good: bool) -> None:
        # A record that is only replaced keeps its slot, so that lists keep their order.
        if for_good:
            del self._records[record.id]
            del self._by_kind[type(record)][record.id]
        if isinstance(record, Binding):
            del self._bindings[record.book_id][record.id]
        self._drop_views(record, _container_id(record))

    def _drop_views(self, record: Record, container_id: str | None) -> None:
        owner_id = container_id or record.id
        self._lorebooks.pop(owner_id, None)
        self._transcripts.pop(owner_id, None)
        self._contents.pop((type(record), owner_id), None)
        if isinstance(record, Card):
            self._books_in_cards = None
        if self._storylines and isinstance(record, Story | Scene | Chat | Message):
            self._storylines.clear()
