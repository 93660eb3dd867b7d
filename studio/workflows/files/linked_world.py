"""Writes a card's World Info beside it, because SillyTavern scans that and not the book in the card."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.common.errors import Notice, StudioError
from studio.formats import registry
from studio.formats.books import world_info
from studio.formats.cards.writer import linked_world
from studio.formats.codec import Export
from studio.formats.io.backups import is_export_of, kept_in, present_bytes, replace_file
from studio.formats.io.file_names import safe_file_stem, world_file_stem


def write_linked_world(
    export: Export, card_path: Path, source: str, *, is_update: bool
) -> tuple[Notice, ...]:
    """A card that was never linked, and is exported for the first time, has no old World Info anywhere."""
    name = linked_world(export)
    if not (name and (is_update or (export.card and export.card.linked_book_name))):
        return ()
    data = registry.render(world_info.FORMAT.name, replace(export, card=None, ending=".json")).data
    try:
        path, backup = _write(
            card_path, f"{world_file_stem(name) or safe_file_stem(name)}.json", data, source
        )
    except StudioError as error:
        return (
            Notice(f"The card’s World Info is missing. {error} In SillyTavern, choose Import Card Lore."),
        )
    advice = (
        f"SillyTavern uses its own World Info “{name}”, not the book in this card. Import the card there, "
        f"and import {path.relative_to(card_path.parent)} under World Info, replacing the old one."
    )
    return tuple(map(Notice, (advice, *kept_in(backup))))


def _write(card_path: Path, file_name: str, data: bytes, source: str) -> tuple[Path, Path | None]:
    """SillyTavern goes by the file's name, so where that is taken the file gets a folder of its own."""
    path = card_path.with_name(file_name)
    old = present_bytes(path)
    if old is not None and _is_same_json(old, data):
        return path, None
    is_card = file_name.casefold() == card_path.name.casefold()
    if is_card or (old is not None and not is_export_of(source, path, old)):
        path = card_path.with_name(f"{card_path.stem} World Info") / file_name
        with suppress(OSError):  # writing the file then says why
            path.parent.mkdir(exist_ok=True)
    return path, replace_file(path, data, source)


def _is_same_json(one: bytes, other: bytes) -> bool:
    try:
        return bool(json.loads(one) == json.loads(other))
    except (ValueError, RecursionError):
        return False
