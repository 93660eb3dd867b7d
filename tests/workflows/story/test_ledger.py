import random
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from studio.common.errors import StudioError
from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, Story, Verb
from studio.formats.registry import read_bytes
from studio.formats.stories.ledger_csv import ledger_csv
from studio.formats.stories.ledger_markdown import ledger_markdown
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.story import stories
from studio.workflows.story.ledger.ledger import NewChange, ledger_of, record_changes, set_cell, values_in
from studio.workflows.story.ledger.ledger_entities import merge_entities, save_entity
from studio.workflows.story.ledger.ledger_import import import_ledger
from studio.workflows.story.ledger.state_book import StateChoices, stale_book, write_state
from tests.continuity.ledgers import VOYAGE, contents_of, ledger_in, library_of, state_in, told


def apply(library, edit):
    change = library.change_for(edit)
    library.apply_change(change)
    return change


def scene(library, name):
    return next(each for each in library.all(Scene) if each.name == name)


def entity(library, name):
    return ledger_in(library).entity_named(name)


def test_any_scene_in_any_order_is_what_a_plain_replay_gives():
    draw = random.Random(4)
    rows = [
        (
            at // 20,
            draw.choice("AB"),
            draw.choice(["status", "possession"]),
            draw.choice(list(Verb)),
            draw.choice("wxyz"),
        )
        for at in range(400)
    ]
    library = library_of(*(",".join(map(str, row)) for row in rows))
    for count in draw.sample(range(21), 21):
        cells = {}
        for _, name, category, verb, value in (row for row in rows if row[0] < count):
            held = cells.get((name, category), [])
            outcomes = {"set": [value], "add": [*held, value], "remove": [v for v in held if v != value]}
            cells[name, category] = list(dict.fromkeys(outcomes[verb]))
        found = {
            (name, key): v for name, state in state_in(library, count).items() for key, v in state.items()
        }
        assert found == {cell: values for cell, values in cells.items() if values}


def test_moving_or_deleting_a_scene_changes_what_follows():
    library = library_of(*VOYAGE)
    apply(library, stories.move_scene(library, scene(library, "Dawn"), 0))
    assert state_in(library)["Ada"]["location"] == ["the quay"]
    apply(library, stories.delete_scene(library, scene(library, "Night")))
    assert state_in(library)["Bram"] == {"status": ["alive"]}


def test_a_change_finds_its_entity_by_alias_and_goes_stale_with_the_text():
    library = library_of(*VOYAGE)
    apply(library, save_entity(library, replace(entity(library, "Ada"), aliases=["The Pilot"])))
    calm = NewChange("the  pilot", Category.EMOTIONAL, Verb.SET, "calm")
    edit = record_changes(library, scene(library, "Dawn"), [calm])
    apply(library, edit)
    assert list(state_in(library, 3)["Ada"].items()) == [
        ("location", ["the café"]),
        ("possession", ["map, torn"]),
        ("emotional", ["calm"]),
    ]
    apply(library, stories.set_text(scene(library, "Dawn"), "Other words."))
    assert stories.stale_in(library, scene(library, "Dawn")) == list(edit.put)
    with pytest.raises(StudioError, match="already a name of Ada"):
        save_entity(library, replace(entity(library, "Bram"), aliases=["the pilot"]))


@pytest.mark.parametrize(
    ("category", "typed", "steps"),
    [
        ("location", "the reef", [("set", "the reef")]),
        ("location", "the quay", []),
        ("possession", "map, torn; rope;", [("remove", "brass key"), ("add", "rope")]),
        ("possession", "", [("remove", "brass key"), ("remove", "map, torn")]),
    ],
)
def test_editing_a_cell_records_the_difference(category, typed, steps):
    library = library_of(*VOYAGE[:4], "Noon,,,,")
    values = values_in(typed, ())
    edit = set_cell(library, scene(library, "Noon"), entity(library, "Ada"), Category(category), values)
    assert ([(each.verb, each.value) for each in edit.put], edit.remove) == (steps, [])


def test_retyping_corrects_the_scenes_own_change_unless_its_text_bears_it_out():
    library = library_of(*VOYAGE)

    def retype(category, *values):
        night, ada = scene(library, "Night"), entity(library, "Ada")
        apply(library, set_cell(library, night, ada, category, values))
        assert sorted(state_in(library, 2)["Ada"][category]) == sorted(values)
        return [(each.verb, each.value) for each in ledger_in(library).timelines(ada.id)[category].within(1)]

    retype(Category.POSSESSION, "map, torn", "rpoe")
    assert retype(Category.POSSESSION, "map, torn", "rope") == [("remove", "Brass Key"), ("add", "rope")]
    assert retype(Category.POSSESSION, "map, torn", "brass key") == []
    moved = NewChange("Ada", Category.LOCATION, Verb.SET, "the inn", passage="At the inn")
    apply(library, record_changes(library, scene(library, "Night"), [moved]))
    assert retype(Category.LOCATION, "the reef") == [("set", "the inn"), ("set", "the reef")]
    assert retype(Category.LOCATION, "the inn") == [("set", "the inn")]
    apply(library, stories.set_text(scene(library, "Night"), "At sea."))
    assert retype(Category.LOCATION, "at sea") == [("set", "at sea")]
    assert not stories.stale_in(library, scene(library, "Night"))


def test_invisible_marks_do_not_make_another_name_or_value():
    library = library_of(
        "One,Ada,possession,add,key",
        "One,A\u200bda\u200e,possession,set,lan\xadtern",
        "Two,Ada,possession,remove,lantern",
    )
    assert (list(state_in(library, 1)), state_in(library)) == (["Ada"], {})


def test_a_held_value_keeps_its_own_semicolon():
    assert values_in("a; b; c ; d", ["a; b"]) == ["a; b", "c", "d"]


def test_merging_moves_changes_and_keeps_the_name_as_an_alias():
    library = library_of(*VOYAGE, "Dawn,Pilot,possession,add,rope")
    apply(library, merge_entities(library, entity(library, "Pilot"), entity(library, "Ada")))
    assert state_in(library)["Ada"]["possession"] == ["map, torn", "rope"]
    assert entity(library, "pilot").name == "Ada"


def test_importing_again_adds_only_what_is_new():
    library = Library()
    apply(library, import_ledger(library, contents_of(*VOYAGE))[0])
    assert not apply(library, import_ledger(library, contents_of(*VOYAGE, name="copy.csv"))[0]).pairs
    grown = (*VOYAGE[:-1], "Storm,Ada,physical,add,cut", "Dawn,Ada,location,set,a boat", VOYAGE[-1])
    edit, news = import_ledger(library, contents_of(*grown))
    apply(library, edit)
    assert news == "Added 2 changes to “voyage”."
    assert [each.name for each in ledger_in(library).line.scenes] == ["Quay", "Night", "Storm", "Dawn"]
    assert state_in(library) == state_in(library_of(*grown))
    assert (len(library.all(Story)), len(library.all(Entity)), len(library.all(StateChange))) == (1, 2, 10)


def test_kinds_are_guessed_from_use():
    library = library_of(*VOYAGE, "Dawn,Brass key,status,set,bent", "Dawn,The café,status,set,shut")
    kinds = [each.kind for each in library.all(Entity)]
    assert kinds == [EntityKind.CHARACTER, EntityKind.CHARACTER, EntityKind.OBJECT, EntityKind.PLACE]


def test_exports_keep_text_as_text_and_namesake_scenes_apart():
    library = library_of(*VOYAGE, "Dawn,@Cy,knowledge,add,=1+1", "Dawn,@Cy,status,set,<b>*a* | b")
    apply(library, stories.rename_scene(scene(library, "Dawn"), "Quay"))
    data = ledger_csv(ledger_in(library))
    assert b'"\'=1+1"' in data
    again = Library(read_bytes(data, "out.csv").story)
    assert [state_in(again, count) for count in range(4)] == [state_in(library, count) for count in range(4)]
    page = MarkdownIt().enable("table").render(ledger_markdown(ledger_in(library), 3).decode())
    assert "<td>&lt;b&gt;*a* | b</td>" in page


def write_after(library, name, book_id=""):
    apply(
        library, write_state(library, library.all(Story)[0], StateChoices(book_id, scene(library, name).id))
    )


def test_writing_the_state_again_updates_the_same_entries():
    library = library_of(*VOYAGE, "Dawn,Cy,status,set,aboard")
    write_after(library, "Dawn")
    (book,), ids = library.all(Book), [each.id for each in library.all(Entry)]
    write_after(library, "Quay", book.id)
    ada, bram, cy = entries = library.all(Entry)
    assert [each.id for each in entries] == ids
    assert (ada.get(fields.KEYS), bram.get(fields.CONTENT)) == (["Ada"], "Bram is alive.")
    assert stale_book(library, library.all(Story)[0]) is None
    assert cy.get(fields.DISABLED)
    assert [each.rule for each in library.all(Silence) if each.entry_id == ada.id] == [
        "own-name-key",
        "shared-key",
    ]
    write_after(library, "Dawn")
    write_after(library, "Dawn", book.id)
    assert [each.id for each in library.inside(Entry, book.id)] == ids


def test_returning_scenes_and_semicolons_are_not_added_twice():
    rows = ("Inn,Ada,status,set,well", "Road,Ada,knowledge,add,a\\; b", "Inn,Ada,location,set,inn")
    library = library_of(*rows)
    exported = ledger_csv(ledger_of(library, library.all(Story)[0].id))
    for contents in (contents_of(*rows), read_bytes(exported, "again.csv")):
        assert import_ledger(library, contents)[1].startswith("Every change was already in")


def test_message_numbers_tie_changes_to_a_chat_and_come_back_in_the_export():
    library = told(["One,Ada,status,set,well"], "a", "b", "c")
    text = "scene,entity,category,change,value,message\nX,Bo,status,set,dead,3\nX,Bo,location,set,sea,\n"
    edit, news = import_ledger(library, read_bytes(text.encode(), "voyage.csv"))
    apply(library, edit)
    exported = ledger_csv(ledger_in(library))
    again = read_bytes(exported, "voyage.csv")
    assert list(again.message_numbers.values()) == [1, 3, 3] and "not kept" not in news
    assert not apply(library, import_ledger(library, again)[0]).pairs
    assert "3 changes were not kept" in import_ledger(Library(), again)[1]
    assert "2 changes were not kept" in import_ledger(told(["One,Ada,status,set,well"], "a"), again)[1]
