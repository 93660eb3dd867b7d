"""Catches what nothing else did, from a slot, a task or a thread, logs it, and tells the user once.

An exception's message can quote anything: a password, a key, the user's writing. No filter could know them
all, so the log holds kinds of error and places in the code, and only those messages that name nothing else.
"""

import asyncio
import logging
import platform
import re
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from studio import __version__
from studio.common.errors import StudioError
from studio.common.locations import data_folder
from studio.ui.widgets.basics import label
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import TextBox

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


def write_log(trace: str) -> None:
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


QUIET_SECONDS = 30  # after a dialog is dismissed
_SAME_AGAIN_SECONDS = 600
_MOST_SHOWN = 5
_ADVICE = "That action may not have finished, but you can keep working. To report it, copy the details."


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Unexpected error", 680)
        self._reports: list[str] = []
        self.details = TextBox("Details")
        self.details.setReadOnly(True)
        self.details.setMinimumHeight(240)
        copy = self.buttons.addButton("Copy the details", QDialogButtonBox.ButtonRole.ActionRole)
        copy.setAutoDefault(False)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.details.text()))
        self.add_accept("Close", cancel=False)
        self.fill(
            label("Something went wrong in Lore Studio", "strong"),
            label(_ADVICE, wrap=True),
            self.details,
            label(f"Also logged in {log_path()}", "muted", wrap=True),
            grow=self.details,
        )

    def add(self, report: str) -> None:
        if len(self._reports) < _MOST_SHOWN:
            self._reports.append(report)
            self.details.show_text("\n\n".join(self._reports))


class ErrorReporter(QObject):
    _reported = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__()  # no parent: an error can come after the window has gone
        self._window = window
        self._dialog: ErrorDialog | None = None
        self._quiet_until = 0.0
        self._seen: dict[str, float] = {}
        self._lock = threading.RLock()
        # Queued, since the error may come from another thread, or from the middle of painting.
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @contextmanager
    def catching(self, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda _kind, error, _trace: self.report(error)
        threading.excepthook = lambda failure: self.report(failure.exc_value)
        loop.set_exception_handler(self._report_from_loop)
        try:
            yield
        finally:
            sys.excepthook, threading.excepthook = hooks
            loop.set_exception_handler(None)

    def report(self, error: BaseException | None) -> None:
        """Reports an error, and may be called from any thread."""
        if not isinstance(error, Exception):
            return
        trace, now = trace_of(error), time.monotonic()
        with self._lock:
            if now < self._seen.get(trace, 0):
                return
            self._seen[trace] = now + _SAME_AGAIN_SECONDS
            write_log(trace)
        message = message_of(error)
        summary = message if isinstance(error, StudioError) else f"{type(error).__name__}: {message}"
        if sys.stderr:
            print(f"Traceback: {trace}", file=sys.stderr)
        self._reported.emit(f"{summary}\n\n{trace}")

    def _report_from_loop(self, _loop: object, context: dict[str, Any]) -> None:
        self.report(context.get("exception"))

    def _show(self, report: str) -> None:
        if self._dialog is None and self._window.isVisible() and time.monotonic() >= self._quiet_until:
            self._dialog = ErrorDialog(self._window)
            self._dialog.finished.connect(self._dismissed)
            self._dialog.present()
        if self._dialog:
            self._dialog.add(report)

    def _dismissed(self) -> None:
        self._dialog, self._quiet_until = None, time.monotonic() + QUIET_SECONDS
