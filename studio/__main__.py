"""Picks the front: a command, or else the window."""

import gc
import multiprocessing
import os
import sys

# At Python's 700, a third of reading a large book goes on searching its records for garbage.
_OBJECTS_PER_COLLECTION = 200_000


def main() -> int:
    _replace_missing_streams()
    multiprocessing.freeze_support()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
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
