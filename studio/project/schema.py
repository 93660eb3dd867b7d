"""Versions of the project format, and the way from each to the current one."""

import sqlite3
from datetime import datetime
from pathlib import Path

from studio.common.errors import StudioError
from studio.project.database import DamagedProjectError, copy_database, engine_over

APPLICATION_ID = 0x4C4F5245  # "LORE"
# Oldest first. Listed here so that opening a current project need not import Alembic.
VERSIONS: tuple[str, ...] = ("0001", "0002", "0003", "0004", "0005", "0006")
BACKUP_STAMP = "%Y-%m-%d %H.%M.%S"
MIGRATIONS = Path(__file__).with_name("migrations")


def stored_version(connection: sqlite3.Connection, path: Path) -> str:
    """Returns the file's version. Refuses one that is no project, or is from a later release."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise DamagedProjectError(f"{path.name}: this is not a Lore Studio project.")
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    if row is None or row[0] not in VERSIONS:
        raise StudioError(
            f"{path.name}: this project was saved by a newer Lore Studio. "
            "Update the studio to open it; the file has not been changed."
        )
    return str(row[0])


def backups_folder(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def back_up_before_migrating(connection: sqlite3.Connection, path: Path, version: str) -> None:
    folder = backups_folder(path)
    folder.mkdir(exist_ok=True)
    copy_database(connection, folder / f"{datetime.now():{BACKUP_STAMP}} format {version}.lore")


def migrate(connection: sqlite3.Connection, version: str | None = None) -> None:
    """Brings an empty or older database to a version, the current one by default, in one transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine_over(connection).begin() as transaction:
        transaction.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        config.attributes["connection"] = transaction
        command.upgrade(config, version or VERSIONS[-1])
