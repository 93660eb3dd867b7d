"""Picks the front: a command, or else the window."""

import multiprocessing
import os
import sys


def main() -> int:
    _replace_missing_streams()
    multiprocessing.freeze_support()
    if arguments := sys.argv[1:]:
        from studio.cli import commands

        if commands.is_meant_for_cli(arguments):
            return commands.run(arguments)
    from studio.ui.launch import launch

    return launch(arguments)


def _replace_missing_streams() -> None:
    """Without a console, as on Windows, they are None."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115


if __name__ == "__main__":
    sys.exit(main())
