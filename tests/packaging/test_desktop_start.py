"""The ways in which Windows and macOS start the studio, imitated in a real process."""

import subprocess
import sys

from studio.project.project import Project

WITHOUT_CONSOLE = """
import sys
sys.stdout = sys.stderr = None
from studio.__main__ import main
sys.exit(main())
"""
DOUBLE_CLICK = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from studio.ui.launch import launch
from studio.ui.shell.main_window import MainWindow

def start(window, paths):
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1]))
    QTimer.singleShot(200, lambda: (print(ascii(window.windowTitle())), window.close(), QApplication.quit()))

MainWindow.start = start
launch([])
"""


def run(script, *arguments):
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=60
    )


def test_a_command_runs_without_a_console(tmp_path):
    book = tmp_path / "book.json"
    book.write_text('{"entries": {"0": {"uid": 0, "key": ["heron"], "content": "A bird."}}}')
    assert run(WITHOUT_CONSOLE, "convert", book, tmp_path / "book.lore", "--to", "project").returncode == 0
    assert (tmp_path / "book.lore").exists()
    assert run(WITHOUT_CONSOLE, "check", tmp_path / "missing.json").returncode == 2


def test_a_file_open_event_opens_the_project(tmp_path):
    Project.create(tmp_path / "Marsh.lore").close()
    result = run(DOUBLE_CLICK, tmp_path / "Marsh.lore")
    assert result.stdout.startswith("'Marsh "), result.stderr
