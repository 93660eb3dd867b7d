import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.lore.card import Card
from tests.support.world import mill_records

KEY = Qt.Key


def keys(studio, *pressed):
    """A list that is open gets the keys, as it does from a real keyboard."""
    for each in pressed:
        for key in each if isinstance(each, str) else [each]:
            studio.qtbot.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), key)


@pytest.mark.parametrize(
    ("pressed", "text"),
    [
        (["Hi {{USE", KEY.Key_Return, "!"], "Hi {{user}}!"),
        (["{{getv", KEY.Key_Return, "hp"], "{{getvar::hp}}"),
        (["{{if", KEY.Key_Return, ".hp"], "{{if .hp}}"),
        (["{{iso", KEY.Key_Down, KEY.Key_Tab], "{{isotime}}"),
        (["{{use", KEY.Key_Escape, KEY.Key_Return], "{{use\n"),
        (["{{zzz", KEY.Key_Return], "{{zzz\n"),
        (["{{user}}", KEY.Key_Return], "{{user}}\n"),
        (["{{}}", KEY.Key_Left, KEY.Key_Left, "isod", KEY.Key_Return], "{{isodate}}"),
    ],
)
def test_a_macro_completes_in_an_entry(mill, pressed, text):
    mill.click_row("Wheel")
    box = mill.page.text
    box.setFocus()
    box.selectAll()
    box.insertPlainText("🔔 ")
    keys(mill, *pressed)
    assert mill.entry("Wheel").values["content"] == f"🔔 {text}"
    assert QApplication.activePopupWidget() is None


def test_a_macro_completes_in_a_card(studio):
    studio.open([*mill_records(), Card(id="ada", values={"name": "Ada"})]).reveal("ada")
    next(iter(studio.settle().page.tab.boxes.values())).setFocus()
    keys(studio, "{{use", KEY.Key_Tab)
    assert studio.library.get(Card, "ada").text("description") == "{{user}}"
