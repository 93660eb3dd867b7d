import pytest

from studio.common.errors import StudioError
from studio.continuity.records import Category, Entity, Memory, Scene, StateChange, Story, Verb
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate import chats
from studio.workflows.story import stories
from studio.workflows.story.ledger.ledger import ledger_of
from tests.support.world import applied, chat_records

STORY = Story(id="tale", name="Tale")


@pytest.fixture
def library():
    """Six messages in two scenes of three."""
    made = Library(chat_records(*"abcdef"))
    return applied(made, stories.add_chat_scenes(made, STORY, made.get(Chat, "day"), 3))


def scenes(library):
    return library.storyline("tale").scenes


def texts(library):
    return [
        "".join(each.text for each in library.storyline("tale").messages(scene)) for scene in scenes(library)
    ]


def note(library, kind, scene, **values):
    basis = library.storyline("tale").basis(scene.id)
    return kind(story_id="tale", scene_id=scene.id, basis=basis, **values)


def test_only_new_messages_become_further_scenes(library):
    with pytest.raises(StudioError, match="in a scene already"):
        stories.add_chat_scenes(library, STORY, library.get(Chat, "day"), 3)
    applied(library, Edit("", chat_records(*"abcdefg")))
    applied(library, stories.add_chat_scenes(library, STORY, library.get(Chat, "day"), 3))
    assert (texts(library), scenes(library)[-1].name) == (["abc", "def", "g"], "Scene 3")


def test_an_edit_to_a_message_makes_its_scenes_notes_stale_until_confirmed(library):
    first, second = scenes(library)
    memory = note(library, Memory, first, text="A fact.")
    applied(library, stories.set_summary(library, first, "Things happen.").then(Edit("", [memory])))
    assert stories.stale_scene_ids(library, "tale") == set()
    applied(library, Edit("", chat_records(*"aXcdYf")))
    assert stories.stale_scene_ids(library, "tale") == {first.id}
    stale = stories.stale_in(library, scenes(library)[0])
    assert [each.id for each in stale] == [first.id, memory.id]
    applied(library, stories.confirm(library, stale))
    assert stories.stale_scene_ids(library, "tale") == set()
    assert stories.stale_in(library, second) == []


def test_a_split_never_makes_anything_known_too_early(library):
    first, ada = scenes(library)[0], Entity(story_id="tale", name="Ada")
    cell = {"entity_id": ada.id, "category": Category.STATUS, "verb": Verb.SET, "value": "awake"}
    notes = [
        note(library, StateChange, first, message_id="m0", **cell),
        note(library, StateChange, first, message_id="m2", **cell),
        note(library, Memory, first, text="From somewhere in it."),
    ]
    applied(library, Edit("", [ada, *notes]))
    applied(library, stories.split_scene(library, first, 1))
    numbers = library.storyline("tale").numbers
    assert texts(library) == ["a", "bc", "def"]
    assert [numbers[library.record(each.id).scene_id] for each in notes] == [0, 1, 1]
    assert stories.stale_scene_ids(library, "tale") == set()


def test_a_turn_knows_only_the_scenes_that_are_over(library):
    interlude = Scene(story_id="tale", name="Meanwhile", text="Elsewhere.", place=0.5)
    line = applied(library, Edit("", [interlude])).storyline("tale")
    assert [line.scenes_over_by("day", f"m{row}") for row in range(6)] == [0, 0, 1, 2, 2, 3]


def test_deleting_a_scenes_first_or_last_message_keeps_the_rest_of_it(library):
    for message_id in ("m0", "m5"):
        applied(library, chats.delete_message(library, library.get(Message, message_id)))
    assert texts(library) == ["bc", "de"]


def test_a_split_leaves_what_is_true_afterwards_as_it_was(library):
    first, ada = scenes(library)[0], Entity(story_id="tale", name="Ada")
    cell = {"entity_id": ada.id, "category": Category.LOCATION, "verb": Verb.SET}
    moves = [
        note(library, StateChange, first, place=0, value="quay", **cell),
        note(library, StateChange, first, place=1, value="mill", message_id="m0", **cell),
    ]
    applied(library, Edit("", [ada, *moves]))
    applied(library, stories.split_scene(library, first, 2))
    assert ledger_of(library, "tale").values(ada.id, Category.LOCATION, 3) == ("mill",)
