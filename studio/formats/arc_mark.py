"""The digests of the summary that an arc's log was baked from. They travel with it, in our own extension."""

from collections.abc import Sequence
from typing import Any

from studio.formats.json_text import object_at
from studio.lore.entry import Entry

_NAME = "arc_summary"


def carrying(digests: Sequence[str]) -> dict[str, Any]:
    """What a new entry carries."""
    return {"ours": {_NAME: list(digests)}}


def digests_of(entry: Entry) -> list[str]:
    stored = object_at(entry.carried, "ours").get(_NAME)
    return [each for each in stored if isinstance(each, str)] if isinstance(stored, list) else []
