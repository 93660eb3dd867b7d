"""Generated books, through every pair of formats."""

import copy
import itertools
import json
import random

import pytest

from studio.formats import registry
from studio.formats.books.dialects import CARD, WORLD_INFO
from studio.formats.codec import Export
from studio.lore import fields
from studio.lore.field import Kind
from tests.formats.generated import JUNK, any_book, any_value, essence, through
from tests.formats.making import BOOK_FORMATS, card, edited, read, rules, spelled, written

FIELDS = fields.FIELD_BY_NAME | {fields.PRIORITY.name: fields.PRIORITY}
TYPES = {
    Kind.LINE: (str,), Kind.TEXT: (str,), Kind.KEYS: (list,), Kind.SWITCH: (bool,), Kind.OVERRIDE: (bool,),
    Kind.NUMBER: (int, float), Kind.OPTIONAL_NUMBER: (int, float), Kind.LEVEL: (int, float, bool),
    Kind.CHOICE: (int,), Kind.CHOICES: (list,), Kind.CHARACTER_FILTER: (dict,),
}  # fmt: skip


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
                assert value is None or type(value) in TYPES[FIELDS[name].kind]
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
