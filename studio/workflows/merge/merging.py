"""The edit that takes chosen differences of a comparison into the project's book."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from studio.formats.books.extension import with_shell_of
from studio.lore.book import Book, Folder, Lorebook, Node, next_uid
from studio.lore.entry import Entry
from studio.lore.record import Record, new_id
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.merge.book_diff import BookDiff, Cards, Difference, Part, Status, compare
from studio.workflows.merge.text_diff import changed_fields
from studio.workflows.tree import books


def merge(library: Library, both: BookDiff, chosen: Sequence[Difference], label: str) -> Edit:
    """Entries that are here already keep their ids, and with those their history."""
    parts = {each.part for each in chosen}
    draft = _Draft(library, both)
    draft.take_entries(chosen)
    if Part.DETAILS in parts:
        draft.take_details()
    if Part.ARRANGEMENT in parts and both.sets_folders:
        draft.take_folders()
    elif Part.ARRANGEMENT in parts:
        draft.take_order()
    draft.settle_uids(theirs_first=Part.DETAILS in parts)
    old: list[Node] = [*both.mine.folders, *both.mine.entries]
    changed = [node for node in draft.nodes.values() if node is not library.record(node.id)]
    edit = Edit(label, [_book(both, parts), *changed], [node for node in old if node.id not in draft.nodes])
    if both.cards is None:
        return edit
    shown = {node.picture_id for node in changed if isinstance(node, Entry)}
    pictures = Edit("", [each for each in both.cards.entry_pictures if each.id in shown])
    return edit.then(pictures).then(card_edit(library, both.cards, both.mine.book.id, parts))


def compare_for_joining(target: Lorebook, source: Lorebook) -> BookDiff:
    """Compares for putting one book's entries into another, which loses none and keeps its order."""
    both = compare(target, source)
    offered = [
        replace(each, is_suggested=True)
        if each.status is Status.ADDED
        else replace(each, caution=f"This would overwrite the entry in “{target.book.name}”.")
        for each in both.differences
        if each.theirs
    ]
    return replace(both, differences=offered)


def with_free_uids(entries: Iterable[Entry], settled: Sequence[Entry] = ()) -> list[Entry]:
    """Returns the entries, each with a new uid if a settled or earlier one has its own."""
    entries = list(entries)
    uids, keys = {str(each.uid) for each in settled}, {each.map_key for each in settled}
    fresh = count(next_uid([*settled, *entries]))
    for row, entry in enumerate(entries):
        if str(entry.uid) in uids or entry.map_key in keys:
            entry = entries[row] = replace(entry, uid=next(fresh), file_key=None)
        uids.add(str(entry.uid))
        keys.add(entry.map_key)
    return entries


class _Draft:
    """A draft holds the book's folders and entries while they are merged."""

    def __init__(self, library: Library, both: BookDiff) -> None:
        self._library, self._both = library, both
        self.nodes: dict[str, Node] = {node.id: node for node in both.mine.walk()}
        counterparts: dict[str, Node] = {**both.paired, **both.folders}
        self._own_ids = {their_id: node.id for their_id, node in counterparts.items()}
        self._added: set[str] = set()

    def take_entries(self, chosen: Sequence[Difference]) -> None:
        for each in chosen:
            if each.mine and each.theirs:
                self.nodes[each.mine.id] = replace(
                    each.mine,
                    values=each.theirs.values,
                    carried=each.theirs.carried,
                    picture_id=each.theirs.picture_id,
                )
            elif each.mine:
                del self.nodes[each.mine.id]
            elif each.theirs:
                for folder in self._both.theirs.folder_path(each.theirs):
                    self._add(folder)
                self._add(each.theirs)
        if self._added:
            self._place_added()

    def take_details(self) -> None:
        for theirs in self._both.theirs.entries:
            if isinstance(own := self._own(theirs.id), Entry):
                own = replace(own, uid=theirs.uid, file_key=theirs.file_key)
                if not changed_fields(own.values, theirs.values):
                    own = replace(own, values=theirs.values, carried=theirs.carried)
                self.nodes[own.id] = own

    def take_folders(self) -> None:
        for theirs in self._both.theirs.walk():
            if isinstance(theirs, Folder):
                self._add(theirs)
            if own := self._own(theirs.id):
                own = replace(own, folder_id=self._own_ids.get(theirs.folder_id or ""), place=theirs.place)
                if isinstance(own, Folder) and isinstance(theirs, Folder):
                    own = replace(own, name=theirs.name, enabled=theirs.enabled)
                self.nodes[own.id] = own
        # A folder that they lack goes, unless something is still in it.
        wanted, tree = set(self._own_ids.values()), self._tree()
        staying = [node for node in self.nodes.values() if isinstance(node, Entry) or node.id in wanted]
        wanted.update(folder.id for node in staying for folder in tree.folder_path(node))
        for folder in tree.folders:
            if folder.id not in wanted:
                del self.nodes[folder.id]

    def take_order(self) -> None:
        """Within each folder, their entries swap places until they stand in their order."""
        siblings = defaultdict(list)
        for theirs in self._both.theirs.walk():
            if own := self._own(theirs.id):
                siblings[own.folder_id].append(own)
        for nodes in siblings.values():
            for node, place in zip(nodes, sorted(node.place for node in nodes), strict=True):
                self.nodes[node.id] = replace(node, place=place)

    def settle_uids(self, *, theirs_first: bool) -> None:
        shared = set(self._own_ids.values())
        yielding = self.nodes.keys() - shared if theirs_first else self._added
        entries = sorted(self._tree().entries, key=lambda entry: entry.id in yielding)
        self.nodes.update((entry.id, entry) for entry in with_free_uids(entries))

    def _own(self, their_id: str | None) -> Node | None:
        return self.nodes.get(self._own_ids.get(their_id or "", ""))

    def _add(self, theirs: Node) -> None:
        if theirs.id not in self._own_ids:
            # Its id is in use if it stands in another book of the project.
            own_id = self._own_ids[theirs.id] = new_id() if self._library.record(theirs.id) else theirs.id
            folder_id = self._own_ids.get(theirs.folder_id or "")
            self.nodes[own_id] = replace(
                theirs, id=own_id, book_id=self._both.mine.book.id, folder_id=folder_id
            )
            self._added.add(own_id)

    def _place_added(self) -> None:
        """Puts each added node after the sibling that it follows in their book."""
        followers: dict[str, list[Node]] = defaultdict(list)  # by that sibling's id, or "first in" a folder's
        anchors: dict[str | None, str] = {}
        for theirs in self._both.theirs.walk():
            if (own := self._own(theirs.id)) and own.id in self._added:
                followers[anchors.get(own.folder_id, f"first in {own.folder_id}")].append(own)
            elif own:
                anchors[own.folder_id] = own.id
        tree = self._tree()
        for folder_id in {self.nodes[key].folder_id for key in self._added}:
            first = followers[f"first in {folder_id}"]
            stayed = (node for node in tree.children(folder_id) if node.id not in self._added)
            rest = [each for node in stayed for each in (node, *followers.get(node.id, ()))]
            for place, node in enumerate([*first, *rest] if folder_id in anchors else [*rest, *first]):
                self.nodes[node.id] = node if node.place == place else replace(node, place=place)

    def _tree(self) -> Lorebook:
        nodes = self.nodes.values()
        entries = tuple(node for node in nodes if isinstance(node, Entry))
        return Lorebook(self._both.mine.book, entries, tuple(n for n in nodes if isinstance(n, Folder)))


def _book(both: BookDiff, parts: set[Part]) -> Book:
    book, theirs = both.mine.book, both.theirs.book
    if Part.SETTINGS in parts:
        name = theirs.name if both.is_same_book else book.name
        book = replace(book, name=name, enabled=theirs.enabled, values=theirs.values)
    return with_shell_of(book, theirs) if Part.DETAILS in parts else book


def card_edit(library: Library, cards: Cards, book_id: str, parts: set[Part]) -> Edit:
    mine, theirs = cards.mine, cards.theirs
    if Part.CARD not in parts:
        follows = (
            mine and Part.DETAILS in parts and (mine.values, mine.version) == (theirs.values, theirs.version)
        )
        return Edit("", [replace(mine, carried=theirs.carried)] if mine and follows else [])
    put: list[Record] = [cards.their_picture] if cards.their_picture and cards.has_other_picture else []
    if mine is None:
        binding = books.new_binding(library, book_id, Tier.CHARACTER, theirs.id)
        return Edit("", [*put, replace(theirs, book_id=book_id), binding])
    picture_id = theirs.picture_id if put else mine.picture_id
    card = replace(
        mine, values=theirs.values, version=theirs.version, carried=theirs.carried, picture_id=picture_id
    )
    return Edit("", [*put, card], [cards.my_picture] if put and cards.my_picture else [])
