"""Edits to the tree: making, moving, copying and deleting folders and entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook, Node, next_uid
from studio.lore.entry import Entry, new_entry_values
from studio.lore.record import new_id
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.draft import in_one_step

_SMALLEST_GAP = 1e-6


@dataclass(frozen=True)
class TreePosition:
    book_id: str
    folder_id: str | None = None
    before_id: str | None = None  # a sibling; None for the end


def spot_after(library: Library, node: Node) -> TreePosition:
    siblings = [each.id for each in library.lorebook(node.book_id).children(node.folder_id)]
    following = siblings[siblings.index(node.id) + 1 :]
    return TreePosition(node.book_id, node.folder_id, following[0] if following else None)


def add_entry(library: Library, spot: TreePosition, **values: object) -> Edit:
    uid = next_uid(library.lorebook(spot.book_id).entries)
    entry = Entry(book_id=spot.book_id, uid=uid, values=new_entry_values() | values)
    return Edit("new entry", _settled(library, [entry], spot))


def add_folder(library: Library, spot: TreePosition, name: str = "New folder") -> Edit:
    return Edit("new folder", _settled(library, [Folder(book_id=spot.book_id, name=name)], spot))


def rename(subject: Book | Node, name: str) -> Edit:
    renamed = (
        subject.with_value(fields.TITLE, name) if isinstance(subject, Entry) else replace(subject, name=name)
    )
    return Edit("rename", [renamed], merge_key=("rename", subject.id))


def is_switched_on(subject: Book | Node) -> bool:
    """Returns the subject's own switch, whatever is around it."""
    return not subject.get(fields.DISABLED) if isinstance(subject, Entry) else subject.enabled


def switch(subjects: Iterable[Book | Node], *, on: bool) -> Edit:
    switched = [
        each.with_value(fields.DISABLED, not on) if isinstance(each, Entry) else replace(each, enabled=on)
        for each in subjects
        if is_switched_on(each) != on
    ]
    return Edit("switch on" if on else "switch off", switched)


def with_descendants(library: Library, nodes: Iterable[Node]) -> list[Node]:
    """Returns the nodes and all that is in them, each once, folders before what they hold."""
    found: list[Node] = []
    for node in _outermost(library, nodes):
        found.append(node)
        if isinstance(node, Folder):
            found.extend(library.lorebook(node.book_id).walk(node.id))
    return found


def delete_nodes(library: Library, nodes: Iterable[Node]) -> Edit:
    doomed = with_descendants(library, nodes)
    return Edit.deleting(describe(doomed), doomed)


def cut_nodes(library: Library, nodes: Iterable[Node]) -> Edit:
    doomed = with_descendants(library, nodes)
    return Edit(f"cut {describe(doomed)}", remove=doomed, done=f"Cut {describe(doomed)}.")


def move_nodes(library: Library, nodes: Sequence[Node], spot: TreePosition) -> Edit:
    """Arranges only: `order` is never touched, and a uid changes only if its new book has it already."""
    moving = with_descendants(library, nodes)
    if any(node.id == spot.folder_id for node in moving):
        raise StudioError("A folder cannot be moved into itself.")
    arriving = [node for node in moving if node.book_id != spot.book_id]
    adopted = {node.id: node for node in _adopted(library.lorebook(spot.book_id), arriving)}
    return Edit(f"move {describe(moving)}", _placed(library, [adopted.get(n.id, n) for n in moving], spot))


def paste_nodes(library: Library, nodes: Sequence[Node], spot: TreePosition) -> Edit:
    """Adds copies of what `with_descendants` gave, perhaps in another project or before a deletion."""
    ids = {node.id: new_id() for node in nodes}
    copies = [replace(node, id=ids[node.id], folder_id=ids.get(node.folder_id or "")) for node in nodes]
    copies = _adopted(library.lorebook(spot.book_id), copies)
    return Edit(f"paste {describe(nodes)}", _placed(library, copies, spot))


def paste_cut_nodes(library: Library, nodes: Sequence[Node], spot: TreePosition) -> Edit:
    """Puts back what was cut, under its own ids, so that its history and tests follow it."""
    returning = _adopted(library.lorebook(spot.book_id), nodes)
    return Edit(f"paste {describe(nodes)}", _placed(library, returning, spot))


def duplicate_nodes(library: Library, nodes: Sequence[Node]) -> Edit:
    """Puts marked copies after the last of the originals in each folder."""
    by_parent: dict[tuple[str, str | None], list[Node]] = {}
    for node in _outermost(library, nodes):
        by_parent.setdefault((node.book_id, node.folder_id), []).append(node)
    edit = in_one_step(library, [partial(_duplicate_siblings, siblings=each) for each in by_parent.values()])
    return replace(edit, label=f"duplicate {describe(with_descendants(library, nodes))}")


def _duplicate_siblings(library: Library, siblings: Sequence[Node]) -> Edit:
    marked = {node.id: _marked_as_copy(node) for node in siblings}
    originals = [marked.get(node.id, node) for node in with_descendants(library, siblings)]
    return paste_nodes(library, originals, spot_after(library, max(siblings, key=lambda node: node.place)))


def describe(nodes: Sequence[Node]) -> str:
    entries = sum(isinstance(node, Entry) for node in nodes)
    folders = len(nodes) - entries
    parts = [counted(folders, "folder")] * bool(folders) + [counted(entries, "entry")] * bool(entries)
    return " and ".join(parts)


def _marked_as_copy(node: Node) -> Node:
    if isinstance(node, Folder):
        return replace(node, name=f"{node.name} (copy)")
    return node.with_value(fields.TITLE, f"{node.label} (copy)")


def _outermost(library: Library, nodes: Iterable[Node]) -> list[Node]:
    chosen = {node.id: node for node in nodes}
    return [
        node
        for node in chosen.values()
        if not any(folder.id in chosen for folder in library.lorebook(node.book_id).folder_path(node))
    ]


def _adopted(lorebook: Lorebook, nodes: Sequence[Node]) -> list[Node]:
    """Returns the nodes as members of this book, under uids that it does not have yet."""
    taken = {name for entry in lorebook.entries for name in (str(entry.uid), entry.map_key)}
    fresh = count(next_uid([*lorebook.entries, *(node for node in nodes if isinstance(node, Entry))]))
    adopted: list[Node] = []
    for node in nodes:
        if isinstance(node, Entry):
            uid = next(fresh) if str(node.uid) in taken else node.uid
            taken.add(str(uid))
            node = replace(node, uid=uid, file_key=None)
        adopted.append(replace(node, book_id=lorebook.book.id))
    return adopted


def _placed(library: Library, nodes: Sequence[Node], spot: TreePosition) -> list[Node]:
    """Settles those of the nodes that none of the others holds."""
    ids = {node.id for node in nodes}
    inner = [node for node in nodes if node.folder_id in ids]
    return [*_settled(library, [node for node in nodes if node.folder_id not in ids], spot), *inner]


def _settled(library: Library, nodes: Sequence[Node], spot: TreePosition) -> list[Node]:
    """Returns the nodes at the spot, then any siblings that had to make room."""
    siblings = library.lorebook(spot.book_id).children(spot.folder_id)
    cut = next((row for row, node in enumerate(siblings) if node.id == spot.before_id), len(siblings))
    ids = {node.id for node in nodes}
    above = [node for node in siblings[:cut] if node.id not in ids]
    below = [node for node in siblings[cut:] if node.id not in ids]
    low = above[-1].place if above else (below[0].place if below else 0) - len(nodes) - 1
    high = below[0].place if below else low + len(nodes) + 1
    gap = (high - low) / (len(nodes) + 1)
    shifted: list[Node] = []
    if gap < _SMALLEST_GAP:
        gap = 1
        shifted = [replace(node, place=low + len(nodes) + row) for row, node in enumerate(below, 1)]
    settled = [
        replace(node, folder_id=spot.folder_id, place=low + gap * row) for row, node in enumerate(nodes, 1)
    ]
    return [*settled, *shifted]
