"""What stands between a mishap and lost work: backups, unsaved edits, unexpected errors and closing."""
