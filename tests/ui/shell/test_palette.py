from PySide6.QtCore import Qt

from studio.ui.shell.palette import Palette
from tests.ui.driver import CTRL


def test_the_palette_goes_to_entries_and_runs_commands(mill):
    for text, done in (
        ("mark", lambda: mill.selected() == ["Market"]),
        ("> switch off", lambda: not mill.item("Market").is_on),
    ):
        mill.press(Qt.Key.Key_P, CTRL)
        palette = mill.dialog(Palette)
        mill.qtbot.keyClicks(palette.box, text)
        mill.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
        mill.wait(done)
        mill.activate()
