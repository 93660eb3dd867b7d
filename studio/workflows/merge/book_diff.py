"""Two lorebooks side by side: what taking "theirs" would do to "mine". Can run on any thread."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from studio.common.english import counted
from studio.formats.books.extension import with_shell_of
from studio.formats.private_notes import keeping_notes
from studio.lore.book import Folder, Lorebook, Node
from studio.lore.card import Card, Picture
from studio.lore.entry import Entry
from studio.lore.record import JsonObject
from studio.workflows.merge.entry_matching import pair_entries
from studio.workflows.merge.text_diff import FieldChange, changed_fields, entry_changes, loose_changes

_MOST_LISTED = 200


class Status(StrEnum):
    ADDED = "Added"
    CHANGED = "Changed"
    REMOVED = "Removed"


class Part(Enum):
    ENTRY = auto()
    CARD = auto()
    SETTINGS = auto()  # the book's own
    ARRANGEMENT = auto()  # folders, and the order in the tree
    DETAILS = auto()  # uids, spelling and unknown fields: what shows only in an export


@dataclass(frozen=True, eq=False)
class Difference:
    """A difference is one thing that can be taken or left."""

    part: Part
    status: Status
    title: str
    summary: str = ""
    mine: Entry | None = None
    theirs: Entry | None = None
    described: Sequence[FieldChange] = ()  # for all but entries
    is_suggested: bool = False
    caution: str = ""  # why it is not

    @property
    def changes(self) -> Sequence[FieldChange]:
        if self.part is not Part.ENTRY:
            return self.described
        before, after = (each.values if each else None for each in (self.mine, self.theirs))
        changes = entry_changes(before, after)
        if self.mine and self.theirs and self.mine.picture_id != self.theirs.picture_id:
            old, new = (
                "The current one" * bool(self.mine.picture_id),
                "Another one" * bool(self.theirs.picture_id),
            )
            return [*changes, FieldChange("Picture", old, new)]
        return changes


@dataclass(frozen=True)
class Cards:
    mine: Card | None
    theirs: Card
    my_picture: Picture | None
    their_picture: Picture | None
    entry_pictures: Sequence[Picture] = ()  # of the entries in their file

    @property
    def has_other_picture(self) -> bool:
        old, new = self.my_picture, self.their_picture
        return new is not None and (old is None or old.data != new.data)


@dataclass(frozen=True)
class BookDiff:
    mine: Lorebook
    theirs: Lorebook
    paired: Mapping[str, Entry]  # mine, by the id of theirs
    folders: Mapping[str, Folder]  # likewise
    differences: Sequence[Difference] = ()
    cards: Cards | None = None

    @property
    def is_same_book(self) -> bool:
        """Tells whether the two are one book at two times, as with a snapshot."""
        return self.mine.book.id == self.theirs.book.id

    @property
    def sets_folders(self) -> bool:
        """A file without folders says nothing about them."""
        return self.is_same_book or bool(self.theirs.folders)

    @property
    def reads_the_same(self) -> bool:
        return all(each.part is Part.DETAILS for each in self.differences)


def compare(mine: Lorebook, theirs: Lorebook, cards: Cards | None = None) -> BookDiff:
    paired = pair_entries(mine.entries, theirs.entries)
    if mine.book.id != theirs.book.id:
        entries = (_keeping_own(each, paired.get(each.id, each)) for each in theirs.entries)
        theirs = Lorebook(keeping_notes(theirs.book, mine.book), tuple(entries), theirs.folders)
    if cards and cards.mine:
        cards = replace(cards, theirs=keeping_notes(cards.theirs, cards.mine))
    both = BookDiff(mine, theirs, paired, _pair_folders(mine, theirs), cards=cards)
    wholes = (
        (Part.CARD, "The card’s fields and picture", _card_changes(cards)),
        (Part.SETTINGS, "The book’s own settings", _settings_changes(both)),
        (Part.ARRANGEMENT, "Folders and order in the tree", _arrangement_changes(both)),
        (Part.DETAILS, "Numbering and file details", _detail_changes(both)),
    )
    differences = list(_entry_differences(both))
    for part, title, found in wholes:
        if changes := list(found):
            status = Status.ADDED if part is Part.CARD and cards and not cards.mine else Status.CHANGED
            summary = ", ".join(dict.fromkeys(each.label for each in changes[:8]))
            differences.append(Difference(part, status, title, summary, described=changes))
    return replace(both, differences=differences)


def _keeping_own(theirs: Entry, mine: Entry) -> Entry:
    """Most files have no place for notes or pictures, so their lack says nothing."""
    theirs = keeping_notes(theirs, mine)
    return (
        replace(theirs, picture_id=mine.picture_id) if mine.picture_id and not theirs.picture_id else theirs
    )


def _entry_differences(both: BookDiff) -> Iterator[Difference]:
    for theirs in both.theirs.entries_in_tree_order():
        if (mine := both.paired.get(theirs.id)) is None:
            yield Difference(Part.ENTRY, Status.ADDED, theirs.label, theirs=theirs)
            continue
        changed = [field.label for field in changed_fields(mine.values, theirs.values)]
        if changed := changed + ["Picture"] * (mine.picture_id != theirs.picture_id):
            yield Difference(Part.ENTRY, Status.CHANGED, mine.label, ", ".join(changed), mine, theirs)
    kept = {entry.id for entry in both.paired.values()}
    for mine in both.mine.entries_in_tree_order():
        if mine.id not in kept:
            yield Difference(Part.ENTRY, Status.REMOVED, mine.label, mine=mine)


def _path(lorebook: Lorebook, node: Node) -> str:
    around = [*lorebook.folder_path(node), *([node] if isinstance(node, Folder) else [])]
    return " › ".join(folder.name for folder in around)


def _pair_folders(mine: Lorebook, theirs: Lorebook) -> dict[str, Folder]:
    free = {folder.id: folder for folder in mine.folders}
    paired = {folder.id: free.pop(folder.id) for folder in theirs.folders if folder.id in free}
    by_path: dict[str, list[Folder]] = {}
    for node in mine.walk():
        if isinstance(node, Folder) and node.id in free:
            by_path.setdefault(_path(mine, node), []).append(node)
    for node in theirs.walk():
        if isinstance(node, Folder) and node.id not in paired and (same := by_path.get(_path(theirs, node))):
            paired[node.id] = same.pop(0)
    return paired


def _card_changes(cards: Cards | None) -> Iterator[FieldChange]:
    if cards:
        yield from loose_changes(cards.mine.values if cards.mine else {}, cards.theirs.values)
        if cards.has_other_picture:
            yield FieldChange("Picture", "The current one" if cards.my_picture else "", "The file’s")


def _settings_changes(both: BookDiff) -> Iterator[FieldChange]:
    def settings(lorebook: Lorebook) -> JsonObject:
        book = lorebook.book
        return {**book.values, "switched_on": book.enabled, "name": book.name if both.is_same_book else ""}

    return loose_changes(settings(both.mine), settings(both.theirs))


def _arrangement_changes(both: BookDiff) -> Iterator[FieldChange]:
    mine, theirs = both.mine, both.theirs
    own: dict[str, Node] = {**both.paired, **both.folders}
    shared = [node for node in theirs.walk() if node.id in own]
    if both.sets_folders:
        yield from _folder_changes(both)
        moved = [n for n in shared if own[n.id].folder_id != _own_folder_id(both, n.folder_id)]
        for node in moved[:_MOST_LISTED]:
            name = node.label if isinstance(node, Entry) else node.name
            places = (_path(mine, own[node.id]) or "The top", _path(theirs, node) or "The top")
            yield FieldChange(f"Place of “{name}”", *places)
        if moved:
            return
    last: dict[str | None, float] = {}
    for node in (own[each.id] for each in shared):
        if node.place < last.get(node.folder_id, node.place):
            yield FieldChange("Order", "As it is here", "As it is there")
            return
        last[node.folder_id] = node.place


def _own_folder_id(both: BookDiff, their_id: str | None) -> str | None:
    return both.folders[their_id].id if their_id and their_id in both.folders else their_id


def _folder_changes(both: BookDiff) -> Iterator[FieldChange]:
    def spoken(lorebook: Lorebook, folder: Folder | None) -> str:
        return f"{_path(lorebook, folder)}{'' if folder.enabled else ' (off)'}" if folder else ""

    kept = {folder.id for folder in both.folders.values()}
    pairs = [(spoken(both.mine, both.folders.get(f.id)), spoken(both.theirs, f)) for f in both.theirs.folders]
    pairs += [(spoken(both.mine, folder), "") for folder in both.mine.folders if folder.id not in kept]
    return (FieldChange("Folder", old, new) for old, new in pairs if old != new)


def _detail_changes(both: BookDiff) -> Iterator[FieldChange]:
    pairs = [(both.paired[each.id], each) for each in both.theirs.entries if each.id in both.paired]
    renumbered = [(old, new) for old, new in pairs if (old.uid, old.file_key) != (new.uid, new.file_key)]
    taken = {str(entry.uid) for entry in both.mine.entries}
    clashing = sum(str(each.uid) in taken for each in both.theirs.entries if each.id not in both.paired)
    respelled = sum(
        (old.carried != new.carried or old.values != new.values)
        and not changed_fields(old.values, new.values)
        for old, new in pairs
    )
    if renumbered or clashing:
        yield _note("Numbers", f"The uid of {counted(len(renumbered) + clashing, 'entry')} follows.")
    if respelled:
        entries = counted(respelled, "entry")
        yield _note("Layout", f"Place in the file, spelling or fields unknown to the studio, for {entries}.")
    if with_shell_of(both.mine.book, both.theirs.book).carried != both.mine.book.carried:
        yield _note("Around the entries", "Fields of the book that are unknown to the studio.")
    if both.cards and both.cards.mine and both.cards.mine.carried != both.cards.theirs.carried:
        yield _note("Around the card", "Its layout, and copies of its fields.")


def _note(label: str, text: str) -> FieldChange:
    return FieldChange(label, text, text)
