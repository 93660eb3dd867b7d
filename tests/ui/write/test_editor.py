import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication

from studio.lore import fields
from studio.lore.entry import Entry
from studio.project.project import read_project
from studio.tokens.catalog import load_tokenizer
from tests.support.world import entry, mill_records
from tests.ui.driver import CTRL, LEFT

pytestmark = pytest.mark.usefixtures("vocabularies")


def stored(studio, field, name="Wheel"):
    return read_project(studio.project.path).get(Entry, name).get(field)


def open_with(studio, **values):
    studio.open([*mill_records(), entry("Odd", 9, **values)]).click_row("Odd")
    return studio.page


def editor(studio, field):
    studio.page.rules.sections[field.section].heading.setChecked(True)
    return studio.page.rules.editors[field]


def test_every_keystroke_is_on_disk_and_undo_takes_back_the_burst(mill):
    mill.type("Slowly, ", mill.page.text)
    assert stored(mill, fields.CONTENT) == "Slowly, The wheel turns below the weir."
    mill.press(Qt.Key.Key_Z, CTRL)
    assert mill.page.text.toPlainText() == stored(mill, fields.CONTENT) == "The wheel turns below the weir."
    mill.press(Qt.Key.Key_Y, CTRL)
    assert mill.page.text.textCursor().position() == len("Slowly, ")


def test_undo_shows_the_entry_that_it_changed(mill):
    mill.type("!", mill.page.title)
    mill.click_row("Market")
    mill.press(Qt.Key.Key_Z, CTRL)
    assert mill.page.title.text() == "Wheel"


def test_the_token_count_follows_the_text(mill):
    mill.type("One two three. ", mill.page.text)
    assert mill.settle().page.tokens.text() == f"{load_tokenizer('gpt2').count(mill.page.text.text())} tokens"


def test_typing_keeps_unusual_characters_and_line_endings(studio):
    text = "a\xa0b\r\n🔔 龍\r\n"
    studio.type("x", open_with(studio, content=text).text)
    assert stored(studio, fields.CONTENT, "Odd") == f"x{text}"


def test_looking_at_an_entry_changes_nothing(studio):
    open_with(
        studio, order=7.5, position=42, probability=None, sticky=-3, keys=["", "a, b"], triggers=["new"]
    )
    assert studio.page.rules.editors[fields.POSITION].control.currentText() == "Unknown (42)"
    studio.click_row("Wheel")
    assert not studio.project.undo_stack.done


def test_keys_are_typed_and_pasted_as_chips(mill):
    mill.type("/go{1,3}d/i, mill", mill.page.keys)
    assert stored(mill, fields.KEYS) == ["wheel", "/go{1,3}d/i", "mill"]
    mill.press(Qt.Key.Key_Return)
    QApplication.clipboard().setText("dam\nrace, /a,b/, mill")
    mill.press(Qt.Key.Key_V, CTRL)
    expected = ["wheel", "/go{1,3}d/i", "mill", "dam", "race", "/a,b/"]
    assert [chip.key for chip in mill.page.keys.chips] == stored(mill, fields.KEYS) == expected


def test_chips_are_removed_and_edited(studio):
    keys = open_with(studio, keys=["one", "Ash, the elder", "two"]).keys
    studio.qtbot.wait(1)
    studio.qtbot.mouseClick(keys.chips[2], LEFT, pos=keys.chips[2].cross_rect().center())
    keys.setFocus()
    studio.press(Qt.Key.Key_Backspace)
    assert keys.box.text() == "Ash, the elder"
    studio.click_row("Wheel")
    assert stored(studio, fields.KEYS, "Odd") == ["one", "Ash, the elder"]
    assert stored(studio, fields.KEYS) == ["wheel"]


def test_every_field_has_a_control(mill):
    on_the_page = {fields.TITLE, fields.CONTENT, fields.KEYS, fields.CONSTANT, fields.DISABLED}
    assert set(mill.page.rules.editors) | on_the_page == {*fields.ENTRY_FIELDS, fields.PRIORITY}


def test_each_kind_of_control_writes_its_field(mill):
    mill.choose(editor(mill, fields.POSITION).control, "In the chat")
    mill.choose(editor(mill, fields.WHOLE_WORDS).control, "No")
    mill.click(editor(mill, fields.PREVENT_RECURSION).control)
    mill.click(editor(mill, fields.TRIGGERS).boxes["swipe"])
    mill.type("weather", editor(mill, fields.GROUP).control)
    mill.type("Oda,", editor(mill, fields.CHARACTER_FILTER).names)
    for field, text in ((fields.STICKY, "3"), (fields.ORDER, "-20"), (fields.DEPTH, "12")):
        editor(mill, field).control.selectAll()
        mill.type(text, editor(mill, field).control)
    mill.click(mill.page.constant)
    expected = {
        "position": 4, "match_whole_words": False, "prevent_recursion": True, "triggers": ["swipe"],
        "group": "weather", "sticky": 3, "order": -20, "depth": 12, "constant": True,
        "character_filter": {"isExclude": False, "names": ["Oda"], "tags": []},
    }  # fmt: skip
    assert {name: mill.entry("Wheel").values[name] for name in expected} == expected
    assert mill.page.rules.sections[fields.TIMING].heading.summary == "sticky 3"


@pytest.mark.parametrize(
    "markup", ['<img src="picture.png"><b>x</b>', "<script>go()</script>", "[Name]: Ada"]
)
def test_the_preview_keeps_html_as_text(studio, markup):
    preview = open_with(studio, content=f"**Bold** ![a](picture.png)\n\n{markup}").preview
    assert markup in preview.toPlainText()
    assert "**" not in preview.toPlainText()
    assert "<img" not in preview.toHtml()


def test_the_preview_loads_nothing(mill, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    url = QUrl.fromLocalFile(str(tmp_path / "note.txt"))
    assert not mill.page.preview.document().resource(QTextDocument.ResourceType.HtmlResource, url)


def test_cards_and_personas_are_edited_and_given_books(mill):
    for command, name in (("New card", "Oda the miller"), ("New persona", "Ren")):
        mill.trigger(command)
        mill.type(name)
        if command == "New card":
            tabs = mill.page.tabs
            lore = next(index for index in range(tabs.count()) if tabs.tabText(index) == "Lore")
            mill.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(lore).center())
        mill.qtbot.wait(1)
        mill.press_button("New book")
        mill.type(f"Of {name}")
        assert mill.item(f"Of {name}").note == name


def test_a_great_many_keys_scroll_and_leave_room_for_the_text(mill):
    mill.click_row("Wheel")
    page, one_row = mill.page, mill.page.keys.height()
    QApplication.clipboard().setText(", ".join(f"key number {each}" for each in range(60)))
    page.keys.setFocus()
    mill.press(Qt.Key.Key_V, CTRL)
    mill.settle().wait(lambda: page.keys_area.verticalScrollBar().value())
    assert one_row * 3 < page.keys_area.height() < page.keys.height()
    assert not page.keys.box.visibleRegion().isEmpty()
    assert mill.window.height() == 720
    assert page.text.height() > page.text.fontMetrics().height() * 6

    mill.click_row("Weir")
    mill.wait(lambda: page.keys_area.height() == one_row)


def test_the_preview_scrolls_with_the_text(mill):
    mill.click_row("Market")
    mill.page.text.insertPlainText("A *stall*.\n" * 80)
    mill.wait(mill.page.preview.isVisible)
    bar = mill.page.preview.verticalScrollBar()
    mill.page.text.setFocus()
    mill.press(Qt.Key.Key_End, CTRL)
    mill.wait(lambda: bar.value() > bar.maximum() * 0.9 > 0)
    mill.press(Qt.Key.Key_Home, CTRL)
    assert bar.value() == 0


def test_the_preview_takes_room_only_for_markdown_or_when_asked(studio):
    page = open_with(studio, content="A *red* door.")

    def shown_for(name):
        studio.click_row(name)
        return page.preview.isVisible()

    assert (shown_for("Odd"), shown_for("Wheel")) == (True, False)
    studio.click(page.preview_switch)
    assert page.preview.isVisible()
    assert (shown_for("Weir"), shown_for("Odd")) == (False, True)
    studio.click(page.preview_switch)
    assert (shown_for("Wheel"), shown_for("Odd")) == (False, False)
