"""Generated books, through every pair of formats."""

import copy
import itertools
import json
import random
from dataclasses import replace

import pytest

from studio.formats import registry
from studio.formats.books.dialects import CARD, WORLD_INFO
from studio.formats.codec import Export
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry
from studio.lore.field import Kind
from tests.formats.making import BOOK_FORMATS, card, edited, outline, read, rules, spelled, written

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
TYPES = {
    Kind.LINE: (str,), Kind.TEXT: (str,), Kind.KEYS: (list,), Kind.SWITCH: (bool,), Kind.OVERRIDE: (bool,),
    Kind.NUMBER: (int, float), Kind.OPTIONAL_NUMBER: (int, float), Kind.LEVEL: (int, float, bool),
    Kind.CHOICE: (int,), Kind.CHOICES: (list,), Kind.CHARACTER_FILTER: (dict,),
}  # fmt: skip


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


def any_mess(chance):
    def entry():
        top = chance.sample(sorted({*WORLD_INFO.top, *CARD.top, "mood", "priority"}), chance.randrange(14))
        nested = chance.sample(sorted({*CARD.nested, "x", "lore_studio"}), chance.randrange(6))
        made = {key: chance.choice(JUNK) for key in top} | {"content": "Salt."}
        return made | chance.choice(
            [{}, {"extensions": ""}, {"extensions": {key: chance.choice(JUNK) for key in nested}}]
        )

    entries = [entry() for _ in range(3)]
    shapes = [{"entries": dict(zip("2x0", entries, strict=True))}, {"entries": entries}, card(*entries)]
    return chance.choice(shapes)


def through(lorebook, to):
    """As a project would store it, too."""
    stored = tuple(
        replace(entry, carried=json.loads(json.dumps(entry.carried))) for entry in lorebook.entries
    )
    return read(registry.render(to, Export(replace(lorebook, entries=stored))).data)


def essence(lorebook):
    entries = [(entry.uid, rules(entry)) for entry in lorebook.entries_in_tree_order()]
    return lorebook.book.enabled, outline(lorebook), entries


@pytest.mark.parametrize(("first", "second"), list(itertools.product(BOOK_FORMATS, repeat=2)))
def test_a_book_survives_any_two_formats(first, second):
    chance = random.Random(first + second)
    for _ in range(12):
        lorebook = any_book(chance)
        there = through(lorebook, first).lorebooks[0]
        assert essence(through(there, second).lorebooks[0]) == essence(lorebook)


@pytest.mark.parametrize("to", BOOK_FORMATS)
def test_our_own_file_comes_back_unchanged(to):
    chance = random.Random(to)
    for _ in range(20):
        data = registry.render(to, Export(any_book(chance))).data
        assert spelled(written(read(data))) == spelled(json.loads(data))


@pytest.mark.parametrize("seed", range(8))
def test_any_mess_gives_clean_values_that_its_export_gives_again(seed):
    chance = random.Random(seed)
    for _ in range(40):
        document = any_mess(chance)
        contents = read(document)
        lorebook = contents.lorebooks[0]
        for entry in lorebook.entries:
            for name, value in entry.values.items():
                assert value is None or type(value) in TYPES[fields.FIELD_BY_NAME[name].kind]
        if all(notice.kind != "repair" for notice in contents.notices):
            assert spelled(written(contents)) == spelled(document)
        field = chance.choice(fields.ENTRY_FIELDS)
        lorebook = edited(lorebook, **{field.name: any_value(field, chance)})
        before = copy.deepcopy(lorebook)
        for to in BOOK_FORMATS:
            again = through(lorebook, to).lorebooks[0].entries_in_tree_order()
            for old, new in zip(lorebook.entries_in_tree_order(), again, strict=True):
                stated = {
                    name: value
                    for name, value in rules(old).items()
                    if value is not None or name not in ("position", "probability")
                }
                assert {name: rules(new)[name] for name in stated} == stated, (to, document)
        assert lorebook == before
