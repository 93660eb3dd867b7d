"""What a file format is, what goes into one and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.errors import Notice


@dataclass(frozen=True)
class Format:
    name: str  # as the command line and projects spell it, so it never changes
    label: str
    endings: tuple[str, ...] = (".json",)  # the usual one first
    holds_card: bool = False
    holds_book: bool = True
    is_folder: bool = False
    can_be_read: bool = True
    family: str = ""  # of the dialect that its entries are spelled in, for World Info and cards


@dataclass(frozen=True)
class ExportOptions:
    with_notes: bool = False
    without_unused: bool = False  # leaves out what the model never reads


@dataclass(frozen=True)
class Export:
    lorebook: Lorebook | None
    card: Card | None = None
    picture: Picture | None = None
    ending: str = ".json"
    options: ExportOptions = field(default_factory=ExportOptions)


@dataclass(frozen=True)
class FolderImage:
    """Paths are inside the folder, with forward slashes."""

    files: Mapping[str, bytes]
    folders: tuple[str, ...]
    imported: Mapping[str, str]  # the SHA-256 of each entry file that the book was read from


@dataclass(frozen=True)
class Rendered:
    data: bytes
    notices: tuple[Notice, ...] = ()
    folder: FolderImage | None = None  # in place of `data`, where the format is a folder
