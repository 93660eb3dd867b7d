"""Starts the window, or says why it cannot. Qt is imported only once there is a display for it."""

import asyncio
import builtins
import gc
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_BAD_START = 2
_NO_DISPLAY = (
    "There is no display to open the window on (neither DISPLAY nor WAYLAND_DISPLAY is set).\n"
    "The command line needs none: see `lore-studio --help`."
)


def launch(arguments: Sequence[str]) -> int:
    paths = [Path(argument) for argument in arguments]
    if missing := next((path for path in paths if not os.path.exists(path)), None):  # noqa: PTH110 (never raises)
        return _refuse(f"{missing}: there is no such file or command. See `lore-studio --help`.")
    if not _has_display():
        return _refuse(_NO_DISPLAY)
    gc.disable()  # the imports leave no garbage, and searching them for it takes a sixth of the launch
    plain_import = builtins.__import__
    try:
        from studio.ui.application import Application
    except ImportError as error:
        return _refuse(f"Qt cannot start: {error}. Install that library, or use the command line.")
    # After PySide, or it might pick another Qt binding; before the hook goes, as it uses `import *`.
    import qtawesome  # noqa: F401

    # PySide's import hook serves `import *` and `from __feature__`, and reads every later module's source.
    builtins.__import__ = plain_import
    import qasync

    from studio.ui.application import GarbageCollector
    from studio.ui.safety.errors import ErrorReporter
    from studio.ui.safety.shutdown import wind_down
    from studio.ui.shell.main_window import MainWindow

    gc.freeze()
    app = Application(sys.argv[:1])
    app.setApplicationName("Lore Studio")
    app.setDesktopFileName("lore-studio")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already on disk
    GarbageCollector(app)
    loop = qasync.QEventLoop(app)
    loop.set_default_executor(ThreadPoolExecutor(4))  # qasync's own starts ten threads at once
    asyncio.set_event_loop(loop)
    window = MainWindow()
    app.file_opened.connect(lambda path: loop.call_soon(window.open_paths, [path]))
    window.show()
    loop.call_soon(window.start, paths)
    with loop, ErrorReporter(window).catching(loop):
        loop.run_forever()
        wind_down(loop)
    return 0


def _has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    # xcb and wayland, if named, still need a server; Qt's other platforms do not.
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb")
    has_server = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return has_server or not (platform == "" or platform.startswith(("xcb", "wayland")))


def _refuse(message: str) -> int:
    print(f"lore-studio: {message}", file=sys.stderr)
    return _BAD_START
