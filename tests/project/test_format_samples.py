import sqlite3
from contextlib import closing

import pytest

from studio.lore import fields
from studio.project import backups, history, integrity, versions
from studio.project.edit import Edit
from studio.project.project import Project
from studio.project.records import Snapshot
from studio.project.tables import TABLES
from studio.workflows import snapshots
from tests.project.format_samples import DELETED, FIRST_DRAFT, RECORDS, table_names, unpack
from tests.world import entry


@pytest.mark.parametrize("version", versions.VERSIONS)
def test_a_project_of_each_format_opens_whole(version, tmp_path):
    path = unpack(version, tmp_path / "old.lore")
    with closing(sqlite3.connect(path)) as old:
        assert versions.stored_version(old, path) == version
        tables = table_names(old)
        assert [name for name in tables if not old.execute(f"SELECT 1 FROM {name}").fetchall()] == []

    with Project(path) as project:
        library = project.library
        found = {each.id: each for each in library.everything() if not isinstance(each, Snapshot)}
        assert found == {each.id: each for each in RECORDS if TABLES[type(each)].name in tables}
        if "snapshots" in tables:
            (snapshot,) = library.all(Snapshot)
            assert snapshots.unpack_snapshot(snapshot).entries == library.lorebook("mill").entries
        if "history" in tables:
            texts = [fields.CONTENT.read(each.values) for each in history.read_versions(path, found["Oda"])]
            assert texts == ["About Oda.", FIRST_DRAFT, "About Oda."]
            assert [each.missing for each in project.deleted()] == [{DELETED}]
        project.apply(Edit("write on", [entry("New", 20)], [found["Weir"]]))
    integrity.check_file(path)
    expected = [] if version == versions.VERSIONS[-1] else [f"format {version}"]
    assert [each.note for each in backups.list_backups(path)] == expected
