import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from studio.common.errors import StudioError
from studio.lore.book import Book
from studio.project import schema, tables
from studio.project.database import connect, engine_over
from studio.project.project import Project, read_project
from tests.support.world import mill_records


@pytest.fixture
def path(tmp_path):
    Project.create(tmp_path / "mill.lore", mill_records()).close()
    return tmp_path / "mill.lore"


@pytest.fixture
def release_with_migration(tmp_path, monkeypatch):
    """Makes this a later release, with one more migration."""

    def install(*statements):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        body = "".join(f"    op.execute({statement!r})\n" for statement in statements)
        header = f"from alembic import op\nrevision = 'next'\ndown_revision = {schema.VERSIONS[-1]!r}\n"
        (folder / "versions" / "next.py").write_text(f"{header}def upgrade():\n{body}")
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        monkeypatch.setattr(schema, "VERSIONS", (*schema.VERSIONS, "next"))

    return install


def version_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def test_the_list_of_versions_is_alembics():
    scripts = ScriptDirectory(str(schema.MIGRATIONS))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == schema.VERSIONS


def test_the_migrations_make_the_tables_that_the_code_expects(path):
    with closing(connect(path)) as connection, engine_over(connection).connect() as opened:
        assert compare_metadata(MigrationContext.configure(opened), tables.metadata) == []


def test_a_newer_project_is_refused_untouched(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    for opener in (Project, read_project):
        with pytest.raises(StudioError, match=r"mill\.lore: .*newer Lore Studio"):
            opener(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_an_older_project_is_backed_up_and_then_migrated(path, release_with_migration):
    old = version_of(path)
    release_with_migration("UPDATE books SET name = upper(name)")
    with Project(path) as project:
        assert project.library.get(Book, "mill").name == "MILL"
    (backup,) = schema.backups_folder(path).iterdir()
    assert (version_of(backup), version_of(path)) == (old, "next")


def test_a_failed_migration_leaves_the_project_as_it_was(path, release_with_migration):
    old = version_of(path)
    release_with_migration("ALTER TABLE books RENAME TO volumes", "NONSENSE")
    with pytest.raises(StudioError, match=r"mill\.lore"):
        Project(path)
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM books").fetchone() == (2,)
    assert version_of(path) == old


def test_reading_an_older_project_does_not_change_it(path, release_with_migration):
    before = path.read_bytes()
    release_with_migration("UPDATE books SET name = upper(name)")
    assert read_project(path).get(Book, "mill").name == "MILL"
    assert path.read_bytes() == before
