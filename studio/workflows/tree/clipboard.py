"""Folders and entries as they travel on the clipboard, between projects too."""

import base64
import json
from collections.abc import Sequence
from dataclasses import fields as attributes

from studio.common.errors import StudioError
from studio.lore import fields
from studio.lore.book import Folder, Node
from studio.lore.card import Picture
from studio.lore.entry import Entry
from studio.project.library import Library

MIME_TYPE = "application/x-lore-studio-nodes+json"
PICTURES_MIME_TYPE = "application/x-lore-studio-pictures"
_KINDS: dict[str, type[Node]] = {"Folder": Folder, "Entry": Entry}


def pack(nodes: Sequence[Node]) -> bytes:
    rows = [
        [type(node).__name__, {each.name: getattr(node, each.name) for each in attributes(node)}]
        for node in nodes
    ]
    return json.dumps(rows).encode()


def unpack(data: bytes) -> list[Node]:
    try:
        return [_KINDS[kind](**values) for kind, values in json.loads(data)]
    except (KeyError, TypeError, ValueError) as error:
        raise StudioError("The entries on the clipboard come from another version of the studio.") from error


def pack_pictures(library: Library, nodes: Sequence[Node]) -> bytes:
    return b"\n".join(base64.b64encode(each.data) for each in library.pictures_of(nodes).values())


def unpack_pictures(data: bytes) -> list[Picture]:
    return [Picture.shared(base64.b64decode(line)) for line in data.splitlines()]


def as_text(nodes: Sequence[Node]) -> str:
    """Returns the text that other programs get from the clipboard."""
    return "\n\n".join(
        f"{node.label}\n{node.get(fields.CONTENT)}" for node in nodes if isinstance(node, Entry)
    )
