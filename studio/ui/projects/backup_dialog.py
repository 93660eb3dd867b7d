"""Choosing a backup to go back to."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QListWidget, QWidget

from studio.project.safety.backups import Backup
from studio.project.schema import backups_folder
from studio.ui.widgets.basics import label
from studio.ui.widgets.dialogs import Dialog, answer_of

_ADVICE = "The whole project goes back to that moment. What it holds now is kept as one more backup."
_NONE_YET = "There are no backups yet. One is made every ten minutes while you write."


def moment_of(backup: Backup) -> str:
    return f"{backup.at.day} {backup.at:%B %Y, %H:%M}"


async def ask_backup(parent: QWidget, project: Path, backups: Sequence[Backup]) -> Backup | None:
    dialog = Dialog(parent, "Restore a backup", 520)
    choices = QListWidget()
    choices.setAccessibleName("Backups")
    choices.addItems([_row_of(backup) for backup in backups])
    choices.setCurrentRow(0)
    choices.setMinimumHeight(240)
    choices.itemDoubleClicked.connect(dialog.accept)
    dialog.add_accept("Restore").setEnabled(bool(backups))
    advice = label(_ADVICE if backups else _NONE_YET, wrap=True)
    where = label(
        f"They are kept beside the project, in “{backups_folder(project).name}”.", "muted", wrap=True
    )
    dialog.fill(advice, choices, where, grow=choices)
    choices.setFocus()
    return backups[choices.currentRow()] if await answer_of(dialog) else None


def _row_of(backup: Backup) -> str:
    note = f"before upgrading from {backup.note}" if backup.note.startswith("format ") else backup.note
    size = QLocale().formattedDataSize(backup.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
    return "  ·  ".join(part for part in (moment_of(backup), size, note) if part)
