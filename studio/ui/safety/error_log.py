"""The log of unexpected errors.

An exception's message can quote anything: a password, a key, the user's writing. No filter could know them
all, so the log holds kinds of error and places in the code, and only those messages that name nothing else.
"""

import logging
import platform
import re
import traceback
from contextlib import closing, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from studio import __version__
from studio.common.locations import data_folder

MOST_BYTES = 500_000
_OLDER_FILES = 2
_MOST_FRAMES = 60
_LONGEST_MESSAGE = 600
_CREDENTIAL = re.compile(
    r"""(?ix) (?<=://)[^/\s]+(?=@) | \bsk-[\w-]+
    | (?:bearer\s|basic\s|(?:password|key|token|secret|cookie)['"]?\s*[:=]).*"""
)


def log_path() -> Path:
    return data_folder() / "logs" / "errors.log"


def trace_of(error: BaseException) -> str:
    """Returns the traceback, with the errors that led to it, the earliest first."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    heading = f"Lore Studio {__version__}, Python {platform.python_version()}, {platform.platform()}"
    return "\n".join([heading, *map(_one_trace, reversed(chain))])


def message_of(error: BaseException) -> str:
    """Returns the text for the dialog, where the user reads it before passing it on."""
    return _CREDENTIAL.sub("[hidden]", str(error)[:_LONGEST_MESSAGE])


def write(trace: str) -> None:
    """Appends to the log. The file is closed again, so that a second window can rotate it too."""
    with suppress(OSError):  # a full disk must not make one error into two
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with closing(RotatingFileHandler(log_path(), "a", MOST_BYTES, _OLDER_FILES, "utf-8")) as file:
            file.emit(logging.makeLogRecord({"msg": f"{datetime.now():%Y-%m-%d %H:%M:%S} {trace}\n"}))


def _one_trace(error: BaseException) -> str:
    # Without the lines of carets, which point at nothing in a proportional font.
    stack = traceback.extract_tb(error.__traceback__, -_MOST_FRAMES)
    frames = "".join(traceback.format_list([(at.filename, at.lineno or 0, at.name, at.line) for at in stack]))
    name = error.name if isinstance(error, AttributeError | NameError | ImportError) else None
    return f"{frames}{type(error).__qualname__}{f': {name}' if name else ''}"
