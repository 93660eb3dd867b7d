"""A tiny world for tests, as records and as files."""

import json

from studio.lore.book import Book, Folder
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry, new_entry_values
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library


def entry(title, uid, *, book="mill", folder=None, place=None, **values):
    values = {"title": title, "keys": [title.lower()], "content": f"About {title}.", **values}
    return Entry(
        id=title,
        book_id=book,
        folder_id=folder,
        place=uid if place is None else place,
        uid=uid,
        values=new_entry_values() | values,
    )


def mill_records():
    """Mill: Wheel, People/(Oda, Family/Pim), Weir. Town: Market. Ids are the names."""
    return [
        Book(id="mill", name="Mill"),
        Book(id="town", name="Town"),
        Binding(id="mill-global", book_id="mill", tier=Tier.GLOBAL, place=0),
        Binding(id="town-global", book_id="town", tier=Tier.GLOBAL, place=1),
        Folder(id="People", book_id="mill", name="People", place=0.5),
        Folder(id="Family", book_id="mill", folder_id="People", name="Family", place=9),
        entry("Wheel", 0, content="The wheel turns below the weir."),
        entry("Oda", 1, folder="People"),
        entry("Pim", 2, folder="Family"),
        entry("Weir", 3, content="It holds the river back."),
        entry("Market", 0, book="town"),
    ]


def chat_records(*texts):
    """Ren and Guide alternate, Ren first."""
    messages = [
        Message(
            id=f"m{row}",
            chat_id="day",
            place=row,
            name="Guide" if row % 2 else "Ren",
            is_user=not row % 2,
            text=text,
        )
        for row, text in enumerate(texts)
    ]
    return [Chat(id="day", name="Day", user_name="Ren"), *messages]


def applied(library: Library, edit):
    library.apply_edit(edit)
    return library


def outline(library, book_id="mill", folder_id=None):
    """The tree as nested lists of names."""
    return [
        node.label if isinstance(node, Entry) else {node.name: outline(library, book_id, node.id)}
        for node in library.lorebook(book_id).children(folder_id)
    ]


def write_json(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def write_world_info(path, *entries):
    rows = {str(uid): {"uid": uid, "order": 100, "position": 0, **each} for uid, each in enumerate(entries)}
    return write_json(path, {"entries": rows})


def write_card(path, name="Oda", *entries):
    rows = [{"enabled": True, "insertion_order": 100, "extensions": {}, **each} for each in entries]
    data = {"name": name, "description": "A miller.", "first_mes": "Mind the flour, {{user}}."}
    if rows:
        data["character_book"] = {"name": f"{name}’s notes", "entries": rows, "extensions": {}}
    return write_json(path, {"spec": "chara_card_v2", "spec_version": "2.0", "data": data})


def write_chat(path, *texts, user="Ren", character="Oda", **metadata):
    """The character speaks first, then they alternate."""
    lines = [{"user_name": user, "character_name": character, "chat_metadata": metadata}]
    lines += [
        {"name": user if row % 2 else character, "is_user": bool(row % 2), "mes": text}
        for row, text in enumerate(texts)
    ]
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return path
