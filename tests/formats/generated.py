"""Generated books, and what must be left of one after a round trip."""

import json
from dataclasses import replace

from studio.formats import registry
from studio.formats.codec import Export
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry
from studio.lore.field import Kind
from tests.formats.making import outline, read, rules

TEXTS = ["", "mill", "a, b", "/go{1,3}d/i", " 塔\r\n🌊 ", "\ud83d", '"\\', "<b>{{user}}", "\u2028"]


JUNK = [
    None,
    "",
    "3",
    "x, y",
    "false",
    "after_char",
    0,
    1,
    4,
    2.0,
    -7,
    10**400,
    True,
    False,
    [],
    [1, "a"],
    {},
    {"a": 1},
]


def any_value(field, chance):
    choices = [value for value, _ in field.choices]
    options = {
        Kind.LINE: TEXTS,
        Kind.TEXT: TEXTS,
        Kind.KEYS: [[], chance.sample(TEXTS, 2)],
        Kind.SWITCH: [True, False],
        Kind.OVERRIDE: [True, False, None],
        Kind.NUMBER: [0, 40, 100, 2.5, 2**70],
        Kind.OPTIONAL_NUMBER: [None, 0, 3],
        Kind.LEVEL: [False, True, 0, 2],
        Kind.CHOICE: choices,
        Kind.CHOICES: [[], choices[:2]],
        Kind.CHARACTER_FILTER: [None, {"isExclude": False, "names": ["Ada"], "tags": []}],
    }
    return chance.choice(options[field.kind])


def any_book(chance):
    book = Book(name="Harbor", enabled=chance.random() < 0.8)
    parents, folders, entries = [None], [], []
    for _ in range(chance.randrange(4)):
        spot = {"book_id": book.id, "folder_id": chance.choice(parents), "place": chance.random()}
        folders.append(Folder(name=chance.choice(TEXTS), enabled=chance.random() < 0.6, **spot))
        parents.append(folders[-1].id)
    for uid in chance.sample(range(20), chance.randrange(6)):
        spot = {"book_id": book.id, "folder_id": chance.choice(parents), "place": chance.random()}
        # A card cannot leave these two unsaid.
        wanted = [
            f
            for f in fields.ENTRY_FIELDS
            if f in (fields.POSITION, fields.PROBABILITY) or chance.random() < 0.6
        ]
        entries.append(
            Entry(uid=uid, values={field.name: any_value(field, chance) for field in wanted}, **spot)
        )
    return Lorebook(book, tuple(entries), tuple(folders))


def through(lorebook, to):
    """As a project would store it, too."""
    stored = tuple(
        replace(entry, carried=json.loads(json.dumps(entry.carried))) for entry in lorebook.entries
    )
    return read(registry.render(to, Export(replace(lorebook, entries=stored))).data)


def essence(lorebook):
    entries = [(entry.uid, rules(entry)) for entry in lorebook.entries_in_tree_order()]
    return lorebook.book.enabled, outline(lorebook), entries
