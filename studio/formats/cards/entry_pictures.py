"""Entries' pictures as assets of a CHARX. Each is named after its entry, since programs renumber entries."""

from collections import Counter
from dataclasses import replace

from studio.formats.cards.assets import assets_of, path_in_archive
from studio.formats.cards.charx_files import split, with_files_behind
from studio.formats.cards.edits import with_field
from studio.formats.codec import Export, Format, NoticeCollector
from studio.formats.io import png
from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.card_fields import ASSETS
from studio.lore.contents import Contents
from studio.lore.entry import Entry

_TYPE = "x_entry_picture"  # the specification leaves types that start with "x_" to applications


def with_entry_assets(card: Card, export: Export) -> tuple[Card, dict[str, bytes]]:
    """Returns the card with an asset for each entry's picture, and their files."""
    assets, files = [], {}
    for name, entry in _by_name(export.lorebook).items() if export.lorebook else ():
        if picture := export.entry_pictures.get(entry.picture_id or ""):
            path = f"assets/{_TYPE}/images/{picture.id.rpartition(':')[2]}.png"
            files[path] = picture.data
            assets.append({"type": _TYPE, "uri": f"embeded://{path}", "name": name, "ext": "png"})
    return (with_field(card, ASSETS, [*assets_of(card), *assets]) if assets else card), files


def with_entry_pictures(contents: Contents) -> Contents:
    """Moves those assets from the card to its entries. One whose entry is gone stays the card's."""
    (card,) = contents.cards
    assets = assets_of(card)
    ours = [each for each in assets if isinstance(each, dict) and each.get("type") == _TYPE]
    if not (ours and contents.lorebooks and contents.pictures):
        return contents
    (lorebook,), (own,) = contents.lorebooks, contents.pictures
    front, archived = split(own.data)
    assert archived is not None
    entries, found = _by_name(lorebook), dict[str, Picture]()
    for asset in ours:
        entry, data = (
            entries.get(str(asset.get("name"))),
            archived.files.get(path_in_archive(asset) or "", b""),
        )
        if entry and entry.id not in found and data.startswith(png.SIGNATURE):
            found[entry.id] = Picture.shared(data)
            assets.remove(asset)
    moved = {*map(path_in_archive, ours)} - {*map(path_in_archive, assets)}
    files = {name: data for name, data in archived.files.items() if name not in moved}
    kept = [replace(own, data=with_files_behind(front, replace(archived, files=files)))]
    if not (files or archived.jpeg):
        kept, card = [], replace(card, picture_id=None)
    pictured = (replace(e, picture_id=found[e.id].id) if e.id in found else e for e in lorebook.entries)
    return replace(
        contents,
        cards=(with_field(card, ASSETS, assets),),
        lorebooks=(replace(lorebook, entries=tuple(pictured)),),
        pictures=(*kept, *{each.id: each for each in found.values()}.values()),
    )


def note_lost_pictures(export: Export, target: Format, notices: NoticeCollector) -> None:
    entries = export.lorebook.entries if export.lorebook else ()
    if labels := [entry.label for entry in entries if entry.picture_id]:
        notices.loss(
            "This format has no place for the pictures of entries. A CHARX card keeps them.", *labels
        )


def _by_name(lorebook: Lorebook) -> dict[str, Entry]:
    named, seen = dict[str, Entry](), Counter[str]()
    for entry in lorebook.entries_in_tree_order():
        name = entry.label
        while name in named:
            seen[entry.label] += 1
            name = f"{entry.label} ({seen[entry.label] + 1})"
        named[name] = entry
    return named
