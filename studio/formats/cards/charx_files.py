"""A CHARX card's files, kept behind the end of its `Picture`, where no edit of the card rewrites them.

Projects store this layout: the PNG, a mark, the length of a JSON index, the index, and the files.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from studio.formats.codec import FormatError
from studio.formats.io import png
from studio.formats.io.archive import is_safe_name

_MARK = b"lore_studio files 1\0"


@dataclass(frozen=True)
class CharxFiles:
    files: Mapping[str, bytes] = field(default_factory=dict)
    jpeg: bytes = b""  # the picture that the archive was wrapped in
    icon: str = ""  # the name of the file that is the card's main picture
    front: str = ""  # the digest of the PNG that stood for that on import

    def stands_behind(self, picture: bytes) -> bool:
        """Tells whether the card still has the picture that it came with."""
        return self.front == front_digest(picture)


def front_digest(picture: bytes) -> str:
    return hashlib.sha256(picture).hexdigest()


def with_files_behind(picture: bytes, archived: CharxFiles) -> bytes:
    sizes = {name: len(data) for name, data in archived.files.items()}
    about = {"jpeg": len(archived.jpeg), "icon": archived.icon, "front": archived.front, "files": sizes}
    index = json.dumps(about).encode()
    parts = (_MARK, len(index).to_bytes(4), index, archived.jpeg, *archived.files.values())
    return b"".join((picture[: end_of(picture)], *parts))


def split(data: bytes) -> tuple[bytes, CharxFiles | None]:
    end = end_of(data)
    if not data.startswith(_MARK, end):
        return data, None
    start = end + len(_MARK) + 4
    at = start + int.from_bytes(data[start - 4 : start])
    try:
        about = json.loads(data[start:at])
        jpeg, files = data[at : (at := at + about["jpeg"])], {}
        for name, size in about["files"].items():
            if size < 0:
                return data, None
            files[name] = data[at : (at := at + size)]
        safe = {name: file for name, file in files.items() if is_safe_name(name)}
        return data[:end], CharxFiles(safe, jpeg, str(about["icon"]), str(about["front"]))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return data, None


def shown_image(data: bytes) -> bytes:
    """Returns what to show for a card: its main picture, which in a CHARX need not be a PNG."""
    try:
        picture, archived = split(data)
    except FormatError:
        return data
    if archived and archived.stands_behind(picture):
        return archived.files.get(archived.icon) or archived.jpeg or picture
    return picture


def end_of(picture: bytes) -> int:
    *_, last = png.chunks(picture)
    return last.end
