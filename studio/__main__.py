"""Picks the front: a command, or else the window."""

import multiprocessing
import sys


def main() -> int:
    multiprocessing.freeze_support()
    from studio.cli import commands

    arguments = sys.argv[1:]
    if commands.is_meant_for_cli(arguments):
        return commands.run(arguments)
    from studio.ui.launch import launch

    return launch(arguments)


if __name__ == "__main__":
    sys.exit(main())
