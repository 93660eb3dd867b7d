"""What a baked entry came from: its summary's digests, and any model. They travel in our own extension."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from studio.formats.io.json_text import object_at
from studio.lore.entry import Entry

_NAME = "arc_summary"
_MODEL = "drafted_by"


def carrying(digests: Sequence[str]) -> dict[str, Any]:
    """Returns what a new entry carries."""
    return {"ours": {_NAME: list(digests)}}


def digests_of(entry: Entry) -> list[str]:
    stored = object_at(entry.carried, "ours").get(_NAME)
    return [each for each in stored if isinstance(each, str)] if isinstance(stored, list) else []


def drafted_by(entry: Entry, model: str) -> Entry:
    ours = {**object_at(entry.carried, "ours"), _MODEL: model}
    return replace(entry, carried={**entry.carried, "ours": ours})


def model_of(entry: Entry) -> str:
    stored = object_at(entry.carried, "ours").get(_MODEL)
    return stored if isinstance(stored, str) else ""
