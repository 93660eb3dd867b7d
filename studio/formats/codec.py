"""What a file format is, what goes into one, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

from studio.common.errors import Notice, NoticeKind
from studio.formats.chats.speakers import KnownNames
from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.contents import Contents


class NoticeCollector:
    def __init__(self) -> None:
        self._labels: dict[tuple[str, NoticeKind], list[str]] = {}
        self.legacy_encoding: str | None = None  # what the text was read as, if it was not Unicode

    def add(self, kind: NoticeKind, text: str, *entries: str) -> None:
        self._labels.setdefault((text, kind), []).extend(entries)

    def repair(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.REPAIR, text, *entries)

    def loss(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.LOSS, text, *entries)

    def info(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.INFO, text, *entries)

    def all(self) -> tuple[Notice, ...]:
        return tuple(Notice(text, kind, tuple(labels)) for (text, kind), labels in self._labels.items())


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
    keeps_texts: bool = False  # it is the author's own copy, so no text is changed for others' sake


@dataclass(frozen=True)
class Export:
    lorebook: Lorebook | None
    card: Card | None = None
    picture: Picture | None = None
    ending: str = ".json"
    options: ExportOptions = field(default_factory=ExportOptions)
    entry_pictures: Mapping[str, Picture] = field(default_factory=dict)  # by their own ids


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


class FormatError(Exception):
    """Why a file cannot be read. Whoever knows the file's name puts it in front."""


class UnsupportedContent(FormatError):
    """The file is sound, but holds something else."""


class Container(Enum):
    """What a file is on the outside, and so what a format's opener gets as the document."""

    FOLDER = auto()  # a Path
    ZIP = auto()  # bytes
    WEBP = auto()  # bytes
    HTML = auto()  # a str
    TEXT = auto()  # a str that does not start as JSON does
    JSON_LINES = auto()  # a str that does; if no format takes it, it is parsed as one document


@dataclass(frozen=True)
class OpenedFile:
    """A file with some or all of its wrapping taken off."""

    document: Any
    stem: str
    notices: NoticeCollector
    picture: bytes | None = None
    chunks_alike: bool = False  # the PNG's `chara` chunk held the V3 card itself, not a V2 copy
    known_names: KnownNames | None = None  # given where a chat is expected
    ending: str = ""  # in lower case

    def holding(self, document: Any) -> Self | None:
        return None if document is None else replace(self, document=document)


@dataclass(frozen=True)
class Codec:
    """A format is known by `recognises`, in a JSON file or a PNG, or by `opens`, in another container."""

    format: Format
    read: Callable[[OpenedFile], Contents]
    write: Callable[[Export, NoticeCollector], bytes | FolderImage] | None = None
    recognises: Callable[[Any], bool] = lambda document: False
    # Each gives what `read` takes, or None for a file of another format.
    opens: Mapping[Container, Callable[[OpenedFile], OpenedFile | None]] = field(default_factory=dict)
    is_asked_first: bool = False  # its files would pass for another format's
    # Says what an export to another format means for the users of this one.
    remarks_on: Callable[[Export, Format, NoticeCollector], None] | None = None
