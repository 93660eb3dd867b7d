"""Real failures of a project's file."""

import sqlite3
from contextlib import closing, contextmanager, suppress

import pytest


@contextmanager
def full_disk(project):
    """SQLite refuses to let the file grow, exactly as when the disk has no room."""
    project.connection.execute("PRAGMA max_page_count = 1")
    yield
    project.connection.execute("PRAGMA max_page_count = 1000000")


@contextmanager
def no_writing(_project):
    """The system refuses every write, to any file."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(project):
    """Permissions would not do: they bind neither root nor a file that is already open."""
    project.connection.execute("PRAGMA query_only = ON")
    yield
    with suppress(sqlite3.ProgrammingError):  # closed meanwhile
        project.connection.execute("PRAGMA query_only = OFF")


def damage(path, table):
    """Overwrites the first page of a table, in a closed project."""
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
