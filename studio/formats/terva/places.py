"""Where terva looks for lore, and what lies there."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from studio.formats.codec import FormatError
from studio.formats.io.files import MAX_ENTRIES, MAX_NESTING, file_bytes
from studio.formats.terva.layout import MANIFEST_FILE, SETTINGS_FILE, discovery_key, is_entry_file
from studio.lore.tiers import Tier

LORE = "lore"
_WORKSPACE_FOLDERS = (".terva", ".zot")
_EXTENSIONS = "extensions"
_EXTENSION_FILE = "extension.json"
_FRONTMATTER = re.compile(r"(?s)[\s\ufeff]*+---(.*?)(?:[\r\n]---|\Z)")
_LORE_FIELD = r"""["']?(?:keys|constant)["']?[ \t]*:"""


class LoreFolder(NamedTuple):
    path: Path
    tier: Tier = Tier.PROJECT
    is_enabled: bool = True
    needs_trust: bool = False  # for an extension; project lore always does


class FolderListing(NamedTuple):
    """Paths inside a folder, with forward slashes, in discovery order."""

    entries: list[str]
    others: list[str]
    folders: list[str]


def lore_folders(source: Path) -> list[LoreFolder]:
    """Returns the lore folders of a workspace, terva's home or an extension, or else the source itself."""
    root = source.parent if source.name in _WORKSPACE_FOLDERS else source
    found = [LoreFolder(root / name / LORE) for name in _WORKSPACE_FOLDERS]
    found += _bundles(root / ".terva", needs_trust=True)
    if (source / _EXTENSION_FILE).is_file():
        found.append(_bundle(source, needs_trust=False))
    elif root == source and (_is_home(source) or any(_bundles(source, needs_trust=False))):
        found += [LoreFolder(source / LORE, Tier.PERSONAL), *_bundles(source, needs_trust=False)]
    return [each for each in found if each.path.is_dir()] or [LoreFolder(source)]


def is_lore(source: Path) -> bool:
    """Tells terva's lore, or a place where terva looks for it, from a folder of plain notes."""
    is_marked = any(os.path.isfile(source / name) for name in (SETTINGS_FILE, MANIFEST_FILE))  # noqa: PTH113 (never raises)
    if is_marked or lore_folders(source)[0].path != source:
        return True
    for parent, _, names in os.walk(source):
        for path in (Path(parent, name) for name in names if is_entry_file(name)):
            with suppress(FormatError):
                data = file_bytes(path) if os.path.isfile(path) else b""  # noqa: PTH113 (never raises)
                # The two words are ASCII, so this finds them in any encoding.
                if has_lore_fields(data.replace(b"\0", b"").decode("ascii", errors="ignore")):
                    return True
    return False


def has_lore_fields(text: str) -> bool:
    """Tells whether the frontmatter has `keys` or `constant` at its top level."""
    if not (found := _FRONTMATTER.match(text)):
        return False
    yaml = found[1].replace("\r", "\n")
    if yaml.lstrip().startswith("{"):
        return bool(re.search(rf"[{{,]\s*{_LORE_FIELD}", yaml))
    first = re.search(r"(?m)^( *)[^\s#]", yaml)
    return bool(first and re.search(rf"(?m)^{first[1]}{_LORE_FIELD}", yaml))


def is_trusted_place(folder: Path) -> bool:
    """Tells whether terva loads what lies in it, as a tier's folder or below one."""
    for path in {folder.absolute(), Path(os.path.realpath(folder))}:
        for holder in (each.parent for each in (path, *path.parents) if each.name.lower() == LORE):
            is_extension = holder.parent.name.lower() == _EXTENSIONS or (holder / _EXTENSION_FILE).exists()
            if is_extension or holder.name.lower().lstrip(".") in ("terva", "zot") or _is_home(holder):
                return True
    return False


def folder_to_write(chosen: Path, name: str) -> Path:
    """A workspace's lore goes where terva looks. A folder in other use gets a new one inside it."""
    inner = lore_folders(chosen)[0].path
    is_lore = inner.name == LORE or any((inner / each).exists() for each in (SETTINGS_FILE, MANIFEST_FILE))
    return inner if is_lore or not any(inner.glob("*")) else inner / name


def name_for(folder: Path) -> str:
    """Nearly all are called “lore”, so those go by what holds them."""
    names = reversed(folder.parts[1:])
    return next((name for name in names if name not in (LORE, *_WORKSPACE_FOLDERS)), LORE)


def list_folder(root: Path) -> FolderListing:
    listing = FolderListing([], [], [])
    pending = [""]
    while pending:
        prefix = pending.pop()
        for item in _items(root, prefix):
            path = prefix + item.name
            if item.is_dir(follow_symlinks=False):
                listing.folders.append(path)
                pending.append(f"{path}/")
            elif item.is_file():
                (listing.entries if is_entry_file(item.name) else listing.others).append(path)
        if sum(map(len, listing)) > MAX_ENTRIES or prefix.count("/") >= MAX_NESTING:
            raise FormatError(f"the folder has more than {MAX_ENTRIES:,} files, or is nested too deeply.")
    return FolderListing(*(sorted(paths, key=discovery_key) for paths in listing))


def lore_files(root: Path) -> list[str]:
    """Those that decide what a book is."""
    listing = list_folder(root)
    return [*listing.entries, *(name for name in (SETTINGS_FILE, MANIFEST_FILE) if name in listing.others)]


def _items(root: Path, prefix: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(root / prefix) as items:
            return list(items)
    except OSError as error:
        raise FormatError(f"the folder {prefix or root.name} cannot be read ({error.strerror}).") from None


def _is_home(folder: Path) -> bool:
    home = os.environ.get("TERVA_HOME")
    return bool(home) and os.path.realpath(home or "") == os.path.realpath(folder)


def _bundles(holder: Path, *, needs_trust: bool) -> Iterator[LoreFolder]:
    for marker in sorted(
        (holder / _EXTENSIONS).glob(f"*/{_EXTENSION_FILE}"), key=lambda each: each.parent.name
    ):
        yield _bundle(marker.parent, needs_trust=needs_trust)


def _bundle(extension: Path, *, needs_trust: bool) -> LoreFolder:
    try:
        document = json.loads(file_bytes(extension / _EXTENSION_FILE).decode(errors="replace"))
        is_enabled = document.get("enabled") is None or document["enabled"] is True
    except (FormatError, ValueError, AttributeError, RecursionError):
        is_enabled = False
    return LoreFolder(extension / LORE, Tier.BUNDLE, is_enabled, needs_trust)
