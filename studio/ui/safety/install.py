"""Adds the bar for unsaved edits, and starts the backups."""

from studio.ui.feature import Shell
from studio.ui.safety.backup_scheduler import BackupScheduler
from studio.ui.safety.unsaved import UnsavedBar


def install(shell: Shell) -> None:
    shell.add_bar(UnsavedBar(shell.session))
    backups = shell.provide(BackupScheduler(shell.session))
    shell.closing.connect(lambda back_up: backups.close(back_up=back_up))
