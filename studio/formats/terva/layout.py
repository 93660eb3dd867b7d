"""Which file each entry of a book is, in a lore folder. Their order settles terva's ties."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count

from studio.formats.terva.entry import FILE_NAME
from studio.formats.terva.golang import valid
from studio.lore.book import Folder, Lorebook, Node
from studio.lore.entry import Entry

ENDING = ".md"
README = "readme.md"
SETTINGS_FILE = "lore.json"
MANIFEST_FILE = ".lore-studio.json"

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-^`{-\xbf\u2000-\u206f\u3000-\u3002\ud800-\udfff]+")
_LONGEST_NAME = 200  # bytes; file systems allow 255
_LONGEST_NEW_NAME = 60


def lay_out(lorebook: Lorebook, *, portable: bool = True) -> dict[str, str]:
    """Returns each entry's and folder's path, by id. Unless `portable`, names stay as they were on disk."""
    paths: dict[str, str] = {}
    pending: list[tuple[str | None, str]] = [(None, "")]
    while pending:
        folder_id, prefix = pending.pop()
        for node, name in _named(lorebook.children(folder_id), portable):
            paths[node.id] = prefix + name
            if isinstance(node, Folder):
                pending.append((node.id, f"{prefix}{name}/"))
    return paths


def discovery_key(path: str) -> str:
    """Sorts names in byte order at each level, a folder being entered where its name sorts."""
    return path.replace("/", "\0")


def is_entry_file(name: str) -> bool:
    return name.lower().endswith(ENDING) and name.lower() != README


def _named(nodes: list[Node], portable: bool) -> Iterable[tuple[Node, str]]:
    fold: Callable[[str], str] = _folded if portable else str
    taken = {README, SETTINGS_FILE, MANIFEST_FILE}
    numbers: dict[str, count[int]] = {}
    for node in sorted(nodes, key=_claim):
        stem, ending = _wanted_name(node, portable)
        name = stem + ending
        while fold(name) in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, count(2)))}{ending}"
        taken.add(fold(name))
        yield node, name


def _claim(node: Node) -> tuple[int, int, str]:
    """Decides who keeps a name that two want. It ignores the tree's order, so dragging renames no file."""
    if isinstance(node, Folder):
        return 1, 0, ""
    return 0 if FILE_NAME in node.values else 2, len(uid := str(node.uid)), uid


def _wanted_name(node: Node, portable: bool) -> tuple[str, str]:
    if isinstance(node, Folder):
        return node.name if not portable and _is_one_name(node.name) else _safe(node.name, "folder"), ""
    own = node.values.get(FILE_NAME)
    if not (isinstance(own, str) and is_entry_file(own)):
        return _new_stem(node), ENDING
    stem, ending = own[: -len(ENDING)], own[-len(ENDING) :]
    return stem if not portable and _is_one_name(own) else _safe(stem, "entry"), ending


def _new_stem(entry: Entry) -> str:
    words = _PUNCTUATION.sub("-", entry.label.lower()).strip("-")
    return _safe(words[:_LONGEST_NEW_NAME].rstrip("-"), "entry")


def _is_one_name(name: str) -> bool:
    return "/" not in name and name not in ("", ".", "..")


def _safe(name: str, otherwise: str) -> str:
    name = _UNSAFE.sub("_", name).encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip(" .")
    return f"_{name}" if _DEVICE.fullmatch(name) else name or otherwise


def _folded(name: str) -> str:
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", valid(name).upper().casefold())
