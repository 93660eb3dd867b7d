"""What a format's module gives the registry, and what it gets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from studio.formats.format import Export, Format
from studio.formats.notes import Notes
from studio.lore.contents import Contents


class Unreadable(Exception):
    """Why a file cannot be read. Whoever knows the file's name puts it in front."""


class Unrelated(Unreadable):
    """The file is sound, but holds something else."""


@dataclass(frozen=True)
class Source:
    """A file with its wrapping (encoding, PNG, JSON Lines) taken off."""

    document: Any
    stem: str
    notes: Notes
    picture: bytes | None = None
    chunks_alike: bool = False  # the PNG's `chara` chunk held the V3 card itself, not a V2 copy


@dataclass(frozen=True)
class Codec:
    format: Format
    recognises: Callable[[Any], bool]
    read: Callable[[Source], Contents]
    write: Callable[[Export, Notes], bytes] | None = None
