from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.continuity.minds import MindState, advance
from studio.continuity.records import Mind, MindTurn, Scene, Story
from studio.project.library import Library
from studio.workflows.story import minds, stories
from studio.workflows.story.minds import Answers
from tests.support.world import applied, chat_records

ODA = Mind(id="oda", story_id="s", name="Oda", impressions_size=3, mindspace_size=2)


@pytest.fixture
def library():
    one = Scene(
        id="one", story_id="s", name="One", chat_id="day", first_message_id="m0", last_message_id="m2"
    )
    two = Scene(id="two", story_id="s", name="Two", place=1, text="Rain.")
    return Library([*chat_records("a", "b", "c"), Story(id="s", name="S"), one, two, ODA])


def record(library, impression, scene="one", message_id=None, **answers):
    answered = Answers(impression=impression, **answers)
    applied(library, minds.record_turn(library, ODA, scene, answered, message_id=message_id))


def lists(library, mind=ODA):
    after = minds.history(library, mind).steps[-1].after
    return "".join(after.impressions), "".join(after.mindspace)


def test_each_impression_is_judged_once_as_it_leaves(library):
    trace = []
    for impression in ("a", "b", "c", "d", "", "", "e"):
        question = minds.next_question(library, ODA, "one")
        record(library, impression, fills="XY"[: question.fills])
        trace.append((len(question.state.impressions), question.fills, question.candidate, lists(library)[0]))
    assert trace == [
        (0, 2, None, "a"),
        (1, 0, None, "ab"),
        (2, 0, None, "abc"),
        (3, 0, "a", "bcd"),
        (3, 0, "b", "cd"),
        (2, 0, None, "cd"),
        (2, 0, None, "cde"),
    ]


def test_an_overgrown_list_loses_several_and_only_the_first_is_judged():
    turn = MindTurn(story_id="s", mind_id="oda", promotion="A", replaces=1, impression="f")
    step = advance(ODA, MindState(tuple("abcde"), ("X", "Y")), turn)
    assert (step.question.candidate, step.after) == ("a", MindState(tuple("def"), ("X", "A")))


def test_answers_that_no_longer_fit_are_set_aside_not_lost(library):
    record(library, "a", fills="XY")
    record(library, "b")
    record(library, "c")
    record(library, "d", "two", promotion="A", replaces=1)
    assert lists(library) == ("bcd", "XA")
    assert lists(library, replace(ODA, impressions_size=1)) == ("d", "XY")
    assert lists(library, replace(ODA, impressions_size=5)) == ("abcd", "XY")
    narrow = minds.history(library, replace(ODA, mindspace_size=1))
    assert [step.unused for step in narrow.steps] == [("Y",), (), (), ("A",)]

    applied(library, stories.move_scene(library, library.get(Scene, "two"), 0))
    assert lists(library) == ("abc", "XY")
    applied(library, minds.delete_turn(minds.history(library, ODA).steps[1].turn))
    assert lists(library) == ("dbc", "")
    assert minds.next_question(library, ODA, "one").fills == 2


def test_a_turn_takes_its_place_by_its_message(library):
    record(library, "c")
    record(library, "b", message_id="m2")
    assert minds.next_question(library, ODA, "one", "m0").state == MindState()
    record(library, "a", message_id="m0")
    assert lists(library)[0] == "abc"


@pytest.mark.parametrize(
    ("earlier", "answers", "cause"),
    [
        ("", {"fills": "XYZ"}, "room for 2"),
        ("ab", {"fills": "XY", "promotion": "A", "replaces": 0}, "No impression is judged"),
        ("abc", {"fills": "XY", "promotion": "A", "replaces": 2}, "Choose the mindspace entry"),
        ("abc", {"fills": "XY", "promotion": " ", "replaces": 0}, "Rewrite"),
    ],
)
def test_answers_against_the_rules_are_refused(library, earlier, answers, cause):
    for impression in earlier:
        record(library, impression)
    with pytest.raises(StudioError, match=cause):
        record(library, "z", **answers)


def test_a_models_turn_becomes_the_users_when_changed(library):
    edit = minds.record_turn(library, ODA, "two", Answers(impression="Wet."), model="small", passage="Rain.")
    turn = edit.first(MindTurn)
    assert (turn.model, turn.passage, turn.basis) == ("small", "Rain.", library.storyline("s").basis("two"))
    changed = minds.change_turn(applied(library, edit), turn, Answers(impression="Cold."), None)
    assert changed.put == [replace(turn, impression="Cold.", model="", passage="")]
    with pytest.raises(StudioError, match="already"):
        minds.add_mind(library, "s", " ODA ")


def test_a_promotion_never_comes_to_judge_another_impression(library):
    for impression in "abcd":
        record(library, impression, fills="XY" * (impression == "a"))
    record(library, "e", promotion="B", replaces=0)
    _, second, third, *_ = (step.turn for step in minds.history(library, ODA).steps)
    applied(library, minds.change_turn(library, second, Answers(impression="β"), None))
    assert lists(library) == ("cde", "BY")
    applied(library, minds.delete_turn(third))
    last = minds.history(library, ODA).steps[-1]
    assert (last.question.candidate, last.unused, last.after.mindspace) == ("a", ("B",), ("X", "Y"))
