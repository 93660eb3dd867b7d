"""The `lore-studio` command, and its exit codes."""

import errno
import io
import os
import sys
from collections.abc import Sequence

import click

from studio import __version__
from studio.cli.arc import bake_arc
from studio.cli.check import check
from studio.cli.convert import convert
from studio.cli.ledger import show_ledger
from studio.cli.listing import list_entries
from studio.cli.output import complain
from studio.cli.recall import recall
from studio.cli.simulate import simulate
from studio.cli.testing import run_tests
from studio.cli.tune import tune
from studio.common.errors import StudioError

BAD_INPUT = 2
INTERRUPTED = 130


@click.group(
    commands=[simulate, tune, convert, list_entries, check, run_tests, show_ledger, recall, bake_arc],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[SOURCE]... | COMMAND [ARGS]...",
)
@click.version_option(__version__, prog_name="Lore Studio")
def lore_studio() -> None:
    """A studio for lorebooks. With no command it opens the window, and any SOURCE in it.

    A SOURCE is a project, a lorebook, a terva lore folder, a character card or a chat.
    """


def is_meant_for_cli(arguments: Sequence[str]) -> bool:
    return bool(arguments) and (arguments[0] in lore_studio.commands or arguments[0].startswith("-"))


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = lore_studio.main(list(arguments), "lore-studio", standalone_mode=False)
        sys.stdout.flush()
    except StudioError as error:
        complain(str(error))
        return BAD_INPUT
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except SystemExit:  # only click's own answer to a closed pipe
        return 0
    except OSError as error:  # such as a name too long for the system to look up
        if _is_closed_pipe(error):  # as under `| head`; Python would complain again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        return BAD_INPUT
    return status if isinstance(status, int) else 0


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument."""
    is_windows_form = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return is_windows_form or isinstance(error, BrokenPipeError)
