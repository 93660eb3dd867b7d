"""What a format's module gives the registry, and what it gets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

from studio.formats.format import Export, FolderImage, Format
from studio.formats.notes import Notes
from studio.formats.speakers import Cast
from studio.lore.contents import Contents


class Unreadable(Exception):
    """Why a file cannot be read. Whoever knows the file's name puts it in front."""


class Unrelated(Unreadable):
    """The file is sound, but holds something else."""


class Container(Enum):
    """What a file is on the outside, and so what a format's opener gets as the document."""

    FOLDER = auto()  # a Path
    ZIP = auto()  # bytes
    WEBP = auto()  # bytes
    TEXT = auto()  # a str that does not start as JSON does
    JSON_LINES = auto()  # a str that does; if no format takes it, it is parsed as one document


@dataclass(frozen=True)
class Source:
    """A file with some or all of its wrapping taken off."""

    document: Any
    stem: str
    notes: Notes
    picture: bytes | None = None
    chunks_alike: bool = False  # the PNG's `chara` chunk held the V3 card itself, not a V2 copy
    known_names: Cast | None = None  # given where a chat is expected

    def holding(self, document: Any) -> Self | None:
        return None if document is None else replace(self, document=document)


@dataclass(frozen=True)
class Codec:
    """A format is known by `recognises`, in a JSON file or a PNG, or by `opens`, in another container."""

    format: Format
    read: Callable[[Source], Contents]
    write: Callable[[Export, Notes], bytes | FolderImage] | None = None
    recognises: Callable[[Any], bool] = lambda document: False
    # Each gives what `read` takes, or None for a file of another format.
    opens: Mapping[Container, Callable[[Source], Source | None]] = field(default_factory=dict)
    is_asked_first: bool = False  # its files would pass for another format's
    # Says what an export to another format means for the users of this one.
    remarks_on: Callable[[Export, Format, Notes], None] | None = None
