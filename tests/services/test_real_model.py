"""Against the real server whose address is in LORE_STUDIO_TEST_MODEL. It proves the protocol only."""

import asyncio
import os

import pytest

from studio.continuity.records import Mind, Scene, Story
from studio.project.library import Library
from studio.services.models.chat_model import ChatModel, ModelSettings
from studio.workflows.story.llm import extracting, proposals
from tests.support.world import applied

ADDRESS = os.environ.get("LORE_STUDIO_TEST_MODEL", "")
SCENE = Scene(story_id="s", name="One", text="Ada walked to the mill. There Bram gave her a brass key.")
pytestmark = pytest.mark.skipif(not ADDRESS, reason="LORE_STUDIO_TEST_MODEL names no server")


@pytest.fixture
def model():
    return ChatModel(ModelSettings(ADDRESS, ChatModel(ModelSettings(ADDRESS)).models()[0], context=2048))


@pytest.fixture
def library():
    return Library([Story(id="s", name="S"), SCENE])


def test_the_connection(model):
    assert asyncio.run(extracting.try_out(model)).startswith("It works")


def test_a_turn(model, library):
    mind = Mind(story_id="s", name="Ada", mindspace_size=1)
    turn = asyncio.run(extracting.propose_turn(library, mind, SCENE, None, model))
    print(turn)
    assert turn.impression
    assert turn.passage in SCENE.text


def test_a_scene(model, library):
    found = asyncio.run(extracting.extract_scene(library, SCENE, model))
    print(found)
    assert all(each.passage in SCENE.text for each in found.proposals if each.ticked)
    applied(library, proposals.accept(library, SCENE, found))
    assert library.get(Scene, SCENE.id).model == model.settings.name
