import os
import subprocess
import sys

import pytest

from tests.support.world import write_chat, write_world_info

pytestmark = pytest.mark.usefixtures("vocabularies")


def run(*arguments, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    plain = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=plain | environment, timeout=120
    )


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="There is always a display")
def test_without_a_display_it_points_to_the_command_line():
    result = run("-m", "studio")
    assert result.returncode == 2
    assert "no display" in result.stderr
    assert "--help" in result.stderr


def test_a_mistyped_command_does_not_open_the_window():
    result = run("-m", "studio", "simulte")
    assert (result.returncode, "simulte: there is no such file or command" in result.stderr) == (2, True)


def test_commands_never_import_qt_and_print_any_script(tmp_path):
    book = write_world_info(tmp_path / "b.json", {"key": ["堰"], "content": "x"})
    chat = write_chat(tmp_path / "c.jsonl", "Hi", "堰")
    result = run(
        "-m",
        "studio",
        "simulate",
        book,
        "--chat",
        chat,
        PYTHONPROFILEIMPORTTIME="1",
        PYTHONIOENCODING="ascii",
    )
    assert (result.returncode, "堰" in result.stdout) == (0, True)
    assert "studio.cli" in result.stderr
    assert "PySide6" not in result.stderr


def test_a_reader_that_stops_early_is_no_error(tmp_path):
    book = write_world_info(tmp_path / "b.json", {"key": ["weir"], "content": "x"})
    command = [sys.executable, "-m", "studio", "list", book]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read().splitlines(), process.wait()) == ([b"Counting tokens with gpt2."], 0)
