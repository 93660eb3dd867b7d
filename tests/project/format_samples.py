"""A small project in each version of the format, kept as SQL in formats/.

After adding a migration, give `RECORDS` one of each new kind of record and run
`python -m tests.project.format_samples`. It writes only the samples that are missing: the others stand for
files that people already have.
"""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from studio.continuity import records as story
from studio.lore import fields
from studio.lore.card import Card, Persona, Picture
from studio.lore.profile import Profile
from studio.project import records as owned
from studio.project import schema
from studio.project.edit import Edit
from studio.project.project import Project
from studio.project.records import Claim, Expectation, FileLink, Preference, Silence, Snapshot
from studio.workflows.history import snapshots
from tests.support.world import chat_records, entry, mill_records

FOLDER = Path(__file__).with_name("formats")
FIRST_DRAFT, DELETED = "A first draft.", "Ferry"
_PART = {"story_id": "story"}
RECORDS = [
    *mill_records(),
    *chat_records("Is the wheel turning?", "It is. 龍 🔔 ‘Oda’s’ too."),
    Picture(id="picture", data=bytes(range(16))),
    Card(id="card", values={"name": "Guide"}, book_id="town", picture_id="picture", carried={"x": [None]}),
    Persona(id="persona", name="Ren", description="A carter."),
    Profile(id="profile", name="Small", budget=300),
    FileLink(id="link", subject_id="mill", path="m.json", format="x", exported=True, file_digest="d", at=0),
    Preference(id="last-place", value={"record": "Oda"}),
    Expectation(
        id="expectation",
        chat_id="day",
        message_id="m0",
        profile_id="profile",
        books={"town": False},
        claim=Claim.FIRES,
        entry_id="Wheel",
    ),
    Silence(id="silence", entry_id="Oda", rule="short-key"),
    story.Story(id="story", name="The flood"),
    story.Scene(id="scene", name="Dawn", text="Oda opens the weir.", **_PART),
    story.Entity(id="entity", name="Oda", aliases=["the miller"], entry_id="Oda", **_PART),
    story.StateChange(
        id="change",
        scene_id="scene",
        entity_id="entity",
        category=story.Category.LOCATION,
        verb=story.Verb.SET,
        value="the weir",
        **_PART,
    ),
    story.Memory(id="memory", scene_id="scene", text="The weir is open.", **_PART),
    story.Embedding(id="embedding", model="tiny", data=bytes(8)),
    story.Mind(id="mind", name="Oda", **_PART),
    story.MindTurn(id="turn", mind_id="mind", fills=["Rain is coming."], **_PART),
    owned.ChatParticipants(
        id="participants:day", owner_id="day", shared_book_ids=["mill"], card_ids=["card"]
    ),
    owned.DeletedMessages(id="deleted-messages:day", owner_id="day", messages={"m9": ["ab", 5]}),
    owned.SyncBase(id="sillytavern-base:mill:ab", owner_id="mill", fingerprints={"Wheel": "ab"}),
    owned.PendingExtraction(id="proposals:scene", owner_id="scene", extraction={"proposals": []}),
    owned.QueuedScene(id="queued:scene", owner_id="scene", place=1),
]
_SHARED = Picture.shared(bytes(range(8)))
# Added in format 6 to tables that older formats have too.
PICTURED = [
    _SHARED,
    replace(entry("Stall", 1, book="town"), picture_id=_SHARED.id),
    Persona(id="pictured", name="Sam", picture_id=_SHARED.id),
]


def unpack(version, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FOLDER / f"{version}.sql").read_text(encoding="utf-8"))
    return path


def table_names(connection):
    listed = connection.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'")
    return [name for (name,) in listed if name != "alembic_version"]


def _write_current(path):
    with Project.create(path, [*RECORDS, *PICTURED, entry(DELETED, 9)]) as project:
        oda = project.library.record("Oda")
        project.apply(Edit("draft", [oda.with_value(fields.CONTENT, FIRST_DRAFT)]))
        project.apply(Edit("rewrite", [oda]))
        project.apply(Edit("delete", remove=[project.library.record(DELETED)]))
        project.apply(snapshots.snapshot_edit(project.library.lorebook("mill"), "First"))
        assert project.library.all(Snapshot)


def _dump(version, current):
    """The tables and columns of that version, filled from the current project."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as old:
        schema.migrate(old, version)
        old.execute("ATTACH ? AS current", (str(current),))
        for table in table_names(old):
            columns = ", ".join(f'"{row[1]}"' for row in old.execute(f"PRAGMA main.table_info({table})"))
            old.execute(f"INSERT INTO main.{table} SELECT {columns} FROM current.{table}")
        return "\n".join([f"PRAGMA application_id = {schema.APPLICATION_ID};", *old.iterdump(), ""])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        _write_current(Path(scratch, "current.lore"))
        for each in schema.VERSIONS:
            if not (sample := FOLDER / f"{each}.sql").exists():
                sample.write_text(_dump(each, Path(scratch, "current.lore")), encoding="utf-8")
                print(f"Wrote {sample}")
