import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from studio.cli import commands
from studio.lore import fields
from studio.project import schema
from studio.project.edit import Edit
from studio.project.history import entry_versions
from studio.project.history.deletions import MEMBER_KINDS
from studio.project.project import Project
from studio.project.records import ChatParticipants, DeletedMessages, Owned, Preference, Snapshot, SyncBase
from studio.project.safety import backups, integrity
from studio.project.tables import TABLES
from studio.workflows.history import snapshots
from studio.workflows.history.restoring import read_with_parents, restore_deleted
from studio.workflows.simulate import simulation
from studio.workflows.story.llm import proposals
from tests.project.format_samples import DELETED, FIRST_DRAFT, FOLDER, PICTURED, RECORDS, table_names, unpack
from tests.support.world import entry


@pytest.mark.parametrize("version", schema.VERSIONS)
def test_a_project_of_each_format_opens_whole(version, tmp_path):
    path = unpack(version, tmp_path / "old.lore")
    with closing(sqlite3.connect(path)) as old:
        assert schema.stored_version(old, path) == version
        tables = table_names(old)
        assert [name for name in tables if not old.execute(f"SELECT 1 FROM {name}").fetchall()] == []

    with Project(path) as project:
        library = project.library
        found = {each.id: each for each in library.everything() if not isinstance(each, Snapshot)}
        stored = [*RECORDS, *(PICTURED if version >= "0006" else ())]
        assert found == {each.id: each for each in stored if TABLES[type(each)].name in tables}
        if "snapshots" in tables:
            (snapshot,) = library.all(Snapshot)
            assert snapshots.unpack_snapshot(snapshot).entries == library.lorebook("mill").entries
        if "history" in tables:
            texts = [
                fields.CONTENT.read(each.values) for each in entry_versions.read_versions(path, found["Oda"])
            ]
            assert texts == ["About Oda.", FIRST_DRAFT, "About Oda."]
            assert [each.missing for each in project.deleted()] == [{DELETED}]
        project.apply(Edit("write on", [entry("New", 20)], [found["Weir"]]))
    integrity.check_file(path)
    expected = [] if version == schema.VERSIONS[-1] else [f"format {version}"]
    assert [each.note for each in backups.list_backups(path)] == expected


@pytest.fixture
def full(tmp_path):
    """Format 5, with every kind of preference, deletion and snapshot."""
    with Project(unpack("0005-full", tmp_path / "old.lore")) as project:
        yield project


def test_what_format_5_kept_among_its_preferences_has_owners(full):
    library, noon = full.library, full.library.record("noon")
    assert library.owned(ChatParticipants, "eve").card_ids == ["card"]
    assert list(library.owned(DeletedMessages, "eve").messages) == ["e0"]
    assert [each.fingerprints for each in library.all(SyncBase)] == [{"Wheel": "ab", "SETTINGS": "cd"}]
    assert proposals.queue(library) == [noon]
    pending = proposals.pending(library, noon)
    assert (pending.model, pending.summary, pending.instead_of) == ("tiny", "A key is taken.", "Mine")
    assert [(each.entity, each.verb, each.ticked, each.edited) for each in pending.proposals[1:]] == [
        ("Pim", "add", False, True)
    ]
    assert simulation.stored_setup(library) == simulation.SimulationChoices(
        "day", "card", "persona", "profile", {"town": True}
    )
    assert len(library.all(Preference)) == 13  # the set-up, and what the window remembers


def test_the_tabs_of_format_5_are_remembered_by_id(full):
    assert full.library.preference("last-place") == {"record": "Market", "workspace": "map"}
    assert full.library.preference("simulate-view") == "compare"


def test_every_kind_of_deletion_of_format_5_comes_back_whole(full):
    library = full.library
    assert {each.kind for each in full.deleted()} == set(MEMBER_KINDS)
    while deleted := full.deleted():
        full.apply(restore_deleted(library, deleted[0], read_with_parents(full.path, deleted[0], deleted)))
    plain = [each for each in RECORDS if not isinstance(each, Owned | Preference)]
    assert [library.record(each.id) for each in plain] == plain
    sizes = {each.name: len(snapshots.unpack_snapshot(each).entries) for each in library.all(Snapshot)}
    assert sizes == {"First": 4, "Second": 4, "Third": 1}
    owners = Counter(each.owner_id for each in library.everything() if isinstance(each, Owned))
    assert owners == {"day": 2, "eve": 2, "mill": 1, "town": 1, "scene": 2, "noon": 2}


def test_a_scenario_of_format_5_gives_its_saved_answer(capsys):
    path = FOLDER / "0005-scenario.jsonl"
    assert commands.run(["simulate", "--scenarios", str(path), "--json"]) == 0
    saved, replayed = (json.loads(text)["turns"] for text in (path.read_bytes(), capsys.readouterr().out))
    assert saved == [{key: turn[key] for key in saved[0]} for turn in replayed]


@pytest.mark.parametrize(
    ("table", "label", "kept"),
    [
        ("history", "change content", ""),
        ("history", "undo change content", "undo change content"),
        ("deletions", "delete 1 entry", ""),
        ("deletions", "cut 1 entry", "cut 1 entry"),
    ],
)
def test_the_history_of_format_5_keeps_the_labels_that_name_a_cause(table, label, kept, tmp_path):
    path = unpack("0005", tmp_path / "old.lore")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute(f"UPDATE {table} SET label = ?", (label,))
    Project(path).close()
    with closing(sqlite3.connect(path)) as new:
        assert new.execute(f"SELECT DISTINCT label FROM {table}").fetchall() == [(kept,)]
