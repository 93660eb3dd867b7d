"""A book: an ordered tree of folders and entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, Record


@dataclass(frozen=True, slots=True, kw_only=True)
class Book(Record):
    name: str
    enabled: bool = True
    # The book's own description, notes, scan_depth, token_budget and recursive_scanning, where it has them.
    values: JsonObject = field(default_factory=dict)
    carried: JsonObject = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Folder(Record):
    book_id: str
    folder_id: str | None = None  # the folder that holds it
    place: float = 0
    name: str
    enabled: bool = True


Node = Folder | Entry


@dataclass(frozen=True)
class Lorebook:
    """A book with all that is in it. The tuples are in no particular order; `walk` gives the tree's."""

    book: Book
    entries: tuple[Entry, ...] = ()
    folders: tuple[Folder, ...] = ()

    def __reduce__(self) -> tuple[type["Lorebook"], tuple[object, ...]]:
        """Leaves the cached look-ups out of a pickle."""
        return Lorebook, (self.book, self.entries, self.folders)

    def children(self, folder_id: str | None = None) -> list[Node]:
        return self._children.get(folder_id, [])

    def walk(self, folder_id: str | None = None) -> Iterator[Node]:
        """Yields everything below a folder, or in the book, from top to bottom."""
        pending = self.children(folder_id)[::-1]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node, Folder):
                pending.extend(reversed(self.children(node.id)))

    def entries_in_tree_order(self) -> list[Entry]:
        return [node for node in self.walk() if isinstance(node, Entry)]

    def folder_path(self, node: Node) -> list[Folder]:
        """Returns the folders around a node, outermost first."""
        path = []
        while node.folder_id is not None:
            node = self._folders[node.folder_id]
            path.append(node)
        return path[::-1]

    def is_shut_off(self, node: Node) -> bool:
        """Tells whether its book or a folder around it is switched off."""
        return not self.book.enabled or node.folder_id in self._shut_folders

    def is_on(self, entry: Entry) -> bool:
        return not (entry.get(fields.DISABLED) or self.is_shut_off(entry))

    @cached_property
    def _children(self) -> dict[str | None, list[Node]]:
        nodes: list[Node] = [*self.folders, *self.entries]
        children = defaultdict(list)
        for node in sorted(nodes, key=lambda node: node.place):
            children[node.folder_id].append(node)
        return dict(children)

    @cached_property
    def _folders(self) -> dict[str, Folder]:
        return {folder.id: folder for folder in self.folders}

    @cached_property
    def _shut_folders(self) -> frozenset[str]:
        return frozenset(
            folder.id
            for folder in self.folders
            if not all(each.enabled for each in (folder, *self.folder_path(folder)))
        )


def next_uid(entries: Iterable[Entry]) -> int:
    """Returns a whole number above every uid and map key in use."""
    names = (name for entry in entries for name in (str(entry.uid), entry.map_key))
    return max((int(name) for name in names if name.isascii() and name.isdigit()), default=-1) + 1
