from dataclasses import replace

import pytest

from studio.continuity.records import StateChange
from studio.lore.chat import Message
from studio.project.edit import Edit
from studio.workflows.problems.fixes import fix
from studio.workflows.story.ledger.slips import earlier_fact, record_slip
from tests.continuity.ledgers import find_slips, library_of, state_in, told

ROWS = "2,Ada,activity,set,rowing"
SLIPS = [
    ("dead-acting", ["1,Ada,status,set,Dead", ROWS, "2,Ada,emotional,set,glad"]),
    ("dead-acting", ["1,Ada,status,add,killed by the tide", "2,Ada,possession,add,oar"]),
    ("never-held", ["1,Ada,possession,remove,key"]),
    (
        "never-held",
        ["1,Ada,possession,add,key", "2,Ada,possession,remove,key", "3,Ada,possession,remove,key"],
    ),
    (
        "two-holders",
        ["1,Ada,possession,add,brass key", "2,Bo,possession,add,the Brass Key", "3,Bo,possession,add,oar"],
    ),
    ("two-holders", ["1,Ada,possession,add,the sword", "1,Bo,possession,add,the sword"]),
    ("two-holders", ["1,Sword,status,set,keen", "1,Ada,possession,add,sword", "2,Bo,possession,set,sword"]),
    ("two-places", ["1,Ada,location,set,quay", "2,Ada,location,add,reef", "3,Ada,status,set,wet"]),
    ("two-moves", ["1,Ada,location,set,quay", "1,Ada,location,set,reef"]),
]
SOUND = [
    *(
        [f"1,Ada,status,set,{status}", ROWS]
        for status in (
            "not dead",
            "presumed dead",
            "dead tired",
            "undead",
            "left for dead",
            "killed the guard",
            "dead?",
        )
    ),
    ["1,Ada,status,set,dead", "2,Ada,activity,set,rowing", "2,Ada,status,set,alive"],
    ["1,Ada,status,set,dead", "2,Ada,status,add,revived", "3,Ada,activity,set,rowing"],
    ["1,Ada,status,set,dead", "1,Ada,activity,set,fighting"],
    ["1,Ada,status,set,dead", "2,Ada,location,set,crypt", "2,Ada,posture,set,lying", "2,Ada,activity,set,"],
    ["1,Ada,possession,add,key", "2,Bo,possession,add,key", "2,Ada,possession,remove,KEY"],
    ["1,Ada,possession,add,key", "2,Bo,possession,add,key", "2,Ada,possession,set,map"],
    ["1,Ada,possession,add,key", "1,Ada,possession,remove,key"],
    *(
        [f"1,Ada,possession,add,{thing}", f"1,Bo,possession,add,{thing}"]
        for thing in ("sword", "coins", "a key", "3 gold")
    ),
    ["1,Ada,location,set,quay", "1,Ada,location,set,Quay"],
    ["1,Ada,location,set,the inn", "1,Ada,location,set,the inn's cellar"],
    ["1,Ada,location,set,quay", "2,Ada,location,add,reef", "2,Ada,location,remove,quay"],
    ["1,Ada,location,set,the inn", "1,Ada,location,add,the inn's cellar"],
    ["1,Inn,location,set,Harbour", "1,Ada,location,set,harbour", "1,Ada,location,add,inn"],
]


@pytest.mark.parametrize(("rule", "rows"), SLIPS)
def test_a_slip_is_reported_once(rule, rows):
    assert [each.rule.name for each in find_slips(library_of(*rows))] == [rule]


@pytest.mark.parametrize("rows", SOUND)
def test_a_sound_story_is_left_alone(rows):
    assert find_slips(library_of(*rows)) == []


def test_a_walk_that_the_messages_show_is_left_alone():
    library = library_of("1,Ada,location,set,quay", "1,Ada,location,set,reef")
    told = [replace(each, message_id=each.value) for each in library.all(StateChange)]
    library.apply_edit(Edit("", told))
    assert find_slips(library) == []


@pytest.mark.parametrize(("rule", "rows"), SLIPS)
@pytest.mark.parametrize("choice", [0, 1])
def test_each_fix_clears_its_slip(rule, rows, choice):
    library = library_of(*rows)
    edit, left_out = fix(library, [find_slips(library)[0].fixes[choice]])
    library.apply_edit(edit)
    assert (find_slips(library), left_out) == ([], 0)


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Bren laughs.", {"Bren": {"status": ["alive"]}}),
        ("*I unlock the door with the brass key.*", {"Sam": {"possession": ["brass key"]}}),
        ("Ada is waiting at the mill.", {"Ada": {"location": ["mill"], "possession": ["brass key"]}}),
    ],
)
@pytest.mark.parametrize("scene_length", [1, 3])
def test_recording_a_slip_of_the_prose_clears_it(text, state, scene_length):
    rows = "1,Bren,status,set,dead", "1,Ada,possession,add,brass key", "1,Ada,location,set,the harbour"
    library = told(rows, "Rain falls.", "It goes on.", text, scene_length=scene_length)
    (problem,) = find_slips(library)
    assert earlier_fact(library, problem).message_id == library.all(Message)[0].id
    library.apply_edit(record_slip(library, problem))
    assert find_slips(library) == [] and state.items() <= state_in(library).items()
    assert library.all(StateChange)[-1].message_id == library.all(Message)[-1].id
