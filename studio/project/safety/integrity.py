"""Whether a project file is sound. SQLite does the work, so other threads run meanwhile."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from studio.common.progress import Progress
from studio.project import schema
from studio.project.database import DamagedProjectError, connect, explained
from studio.project.tables import TABLES, JsonText

_STEPS_BETWEEN_LOOKS = 50_000


def check_file(path: Path, progress: Progress | None = None) -> None:
    with explained(path), closing(connect(path, mode="ro")) as connection:
        check(connection, path, progress)


def check(connection: sqlite3.Connection, path: Path, progress: Progress | None = None) -> None:
    """Raises DamagedProjectError in the name of `path`; once cancelled, a plain StudioError."""
    connection.set_progress_handler(progress.cancelled.is_set if progress else None, _STEPS_BETWEEN_LOOKS)
    with explained(path):
        if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise DamagedProjectError(f"{path.name}: the file is damaged.")
        if schema.stored_version(connection, path) == schema.VERSIONS[-1]:
            _check_json(connection)


def _check_json(connection: sqlite3.Connection) -> None:
    """SQLite's own check does not look inside values."""
    for table in TABLES.values():
        for name in (column.name for column in table.columns if isinstance(column.type, JsonText)):
            doubtful = f'SELECT "{name}" FROM {table.name} WHERE NOT json_valid("{name}")'
            for (text,) in connection.execute(doubtful):
                json.loads(text)  # has the last word, as it also takes NaN
