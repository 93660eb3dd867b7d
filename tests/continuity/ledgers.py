"""Ledgers for tests, written as CSV rows."""

from dataclasses import replace

from studio.checks.story.story_checker import StoryChecker
from studio.continuity.records import Scene, StateChange, Story
from studio.engine.runtime import Runtime
from studio.formats.registry import read_bytes
from studio.hosts.registry import host_of
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.problems.story_checking import story_job
from studio.workflows.simulate.simulation import resolve_setup, stored_setup
from studio.workflows.story.ledger.ledger import ledger_of

HEADER = "scene,entity,category,change,value"
VOYAGE = (
    "Quay,Ada,location,set,the quay",
    "Quay,Ada,possession,add,brass key",
    'Quay,Ada,possession,add,"map, torn"',
    "Quay,Bram,status,set,alive",
    "Night,ADA,possession,remove,Brass Key",
    "Night,Bram,possession,add,brass key",
    "Night,Bram,status,set,dead",
    "Dawn,Ada,location,set,the café",
)


def csv_text(*rows):
    return "\n".join((HEADER, *rows)) + "\n"


def contents_of(*rows, name="voyage.csv"):
    return read_bytes(csv_text(*rows).encode(), name)


def library_of(*rows):
    return Library(contents_of(*rows).story)


def ledger_in(library):
    return ledger_of(library, library.all(Story)[0].id)


def state_in(library, scene_count=10**6):
    ledger = ledger_in(library)
    return {
        ledger.entities[entity_id].name: {category: list(values) for category, values in state.items()}
        for entity_id, state in ledger.state_after(scene_count).items()
    }


def told(rows, *texts, scene_length=1):
    """One scene's rows, tied to the first of Sam's messages. The scene covers that many of them."""
    library, chat = library_of(*rows), Chat(name="Chat")
    said = [Message(chat_id=chat.id, place=at, name="Sam", text=text) for at, text in enumerate(texts)]
    ends = {"first_message_id": said[0].id, "last_message_id": said[scene_length - 1].id}
    scene = replace(library.all(Scene)[0], chat_id=chat.id, **ends)
    changes = [replace(each, message_id=said[0].id) for each in library.all(StateChange)]
    library.apply_edit(Edit("", [chat, *said, scene, *changes]))
    return library


def find_slips(library, checker=None):
    job = story_job(library, resolve_setup(library, stored_setup(library)))
    host = host_of(job.lore.lore.profile)
    return (checker or StoryChecker()).check(job.stories[0], host, job.lore, Runtime())
