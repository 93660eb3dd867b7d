"""Gives a card, an entry or a persona a picture, or takes it away."""

from dataclasses import replace

from studio.formats.cards.edits import with_assets_of
from studio.lore.card import Card, Persona, Picture
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library

Pictured = Card | Entry | Persona


def set_picture(library: Library, owner: Pictured, png: bytes | None) -> Edit:
    if isinstance(owner, Card):
        old = library.find(Picture, owner.picture_id)
        data = with_assets_of(old.data if old else None, png, owner.name)
        new = [Picture(data=data)] if data else []
    else:
        old, new = None, [Picture.shared(png)] if png else []
    return Edit(
        "change the picture" if png else "remove the picture",
        [*new, replace(owner, picture_id=new[0].id if new else None)],
        [old] if old else [],
    )
