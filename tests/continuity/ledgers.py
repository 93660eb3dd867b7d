"""Ledgers for tests, written as CSV rows."""

from studio.continuity.records import Story
from studio.formats.registry import read_bytes
from studio.project.library import Library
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
