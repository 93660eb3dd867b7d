"""Finds the pictures of entries and personas that nothing shows or can bring back."""

import zlib
from itertools import chain

import sqlalchemy as sa

from studio.lore.card import Persona, Picture
from studio.lore.entry import Entry
from studio.project.history.deletions import deleted_records, list_deletions
from studio.project.library import Library
from studio.project.records import Snapshot


def unused_pictures(db: sa.Connection, library: Library) -> list[Picture]:
    """Ask only when there is nothing left to undo, since an undo can need any of them."""
    unused = {each.id: each for each in library.all(Picture) if each.is_shared}
    owners: list[Entry | Persona] = [*library.all(Entry), *library.all(Persona)] if unused else []
    for owner in owners:
        unused.pop(owner.picture_id or "", None)
    if not unused:
        return []
    deleted = (each for row in list_deletions(db, library) for each in deleted_records(db, row).records)
    try:
        for record in chain(library.all(Snapshot), deleted):
            if isinstance(record, Entry | Persona):
                unused.pop(record.picture_id or "", None)
            elif isinstance(record, Snapshot):
                text = zlib.decompress(record.data)
                unused = {name: each for name, each in unused.items() if name.encode() not in text}
            if not unused:
                break
    except zlib.error:
        return []  # what is damaged may name any of them
    return list(unused.values())
