"""Working by keyboard and with a screen reader, and in other scripts."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QMenu, QTabBar, QWidget

from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.ui.widgets.dialogs import MessageDialog
from studio.ui.widgets.section import Section
from tests.ui.driver import CTRL

KEY = Qt.Key
DIALOGS = (
    "Export…", "Move to", "Find and replace", "History", "Take a snapshot", "Recently deleted",
    "Paste messages", "Profile settings", "Open from SillyTavern", "Go to…", "Handbook", "Bake an arc",
    "Language model", "Record a change", "New entity", "Scenes from a chat", "Embeddings",
    "Budget", "Manual", "Keyboard shortcuts",
)  # fmt: skip


def name_of(widget):
    return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def nameless(root):
    shown = (each for each in root.findChildren(QWidget) if each.isVisible() and each.focusProxy() is None)
    stops = (each for each in shown if each.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return [f"{type(each).__name__} in {type(each.parent()).__name__}" for each in stops if not name_of(each)]


def every_tab(root, seen):
    """Opens each tab of each tab bar that comes into view."""
    yield
    for bar in root.findChildren(QTabBar):
        if bar.isVisible() and bar not in seen:
            seen.append(bar)
            for index in range(bar.count()):
                bar.setCurrentIndex(index)
                yield from every_tab(root, seen)


def test_whatever_takes_the_focus_has_a_name(studio):
    studio.window.start()
    library = studio.settle().library
    entries, faults, seen = library.all(Entry), set(), [studio.tabs]

    def look_at(root):
        for section in root.findChildren(Section):
            section.heading.setChecked(True)
        for _ in every_tab(root, seen):
            studio.qtbot.wait(1)
            faults.update(nameless(root))

    for records in (*(library.all(kind)[:1] for kind in (Book, Card, Persona)), entries[:2], entries[:1]):
        studio.panel.reveal([each.id for each in records])
        look_at(studio.shell)
    for index in range(1, studio.tabs.count()):
        studio.tabs.setCurrentIndex(index)
        look_at(studio.settle().shell)
    for command in DIALOGS:
        studio.trigger(command)
        look_at(dialog := studio.dialog())
        dialog.reject()
        studio.activate()
    assert len(seen) > 6
    assert not faults


def test_no_key_is_bound_twice(mill):
    menus = mill.window.menuBar().findChildren(QMenu) + mill.menus()
    actions = {each for menu in menus for each in menu.actions()}
    keys = [key.toString() for each in actions for key in each.shortcuts()]
    assert len(keys) == len(set(keys)) > 30


def test_tab_goes_down_the_page(mill):
    def stops_from(widget, count):
        widget.setFocus()
        return [mill.press(KEY.Key_Tab) or name_of(QApplication.focusWidget()) for _ in range(count)]

    mill.click_row("Wheel")
    expected = [
        "Workspaces",
        "Change the picture",
        "History…",
        "Title",
        "Star",
        "Constant",
        "On",
        "Keys",
    ]
    assert stops_from(mill.tree, 8) == expected
    mill.click_row("Mill")
    assert stops_from(mill.settle().page.title, 5) == ["New entry", "On", "Unbind", "Bind to", "Export…"]


def test_enter_leads_from_the_title_to_the_text(mill):
    mill.click_row("Mill")
    mill.trigger("New entry")
    for words in ("Sluice", "gate", "", "It sticks."):
        mill.type(words)
        mill.press(KEY.Key_Return)
    assert (mill.entry("Sluice").values["keys"], mill.entry("Sluice").values["content"]) == (
        ["gate"],
        "It sticks.\n",
    )


def test_the_table_takes_the_keys_of_the_tree(mill):
    def pick(row):
        point = grid.visualRect(grid.rows.index(row, 0)).center()
        mill.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=point)

    def titles():
        return sorted(each.label for each in mill.library.lorebook("mill").entries)

    mill.click_row("Mill")
    grid = mill.page.table.grid
    grid.setFocus()
    mill.press(KEY.Key_Delete)  # no row is picked, and the book must not go in its place
    mill.press(KEY.Key_Escape)
    assert titles() == ["Oda", "Pim", "Weir", "Wheel"]
    pick(0)
    mill.press(KEY.Key_Delete)
    mill.press(KEY.Key_Delete)
    mill.press(KEY.Key_Escape)
    assert titles() == ["Oda", "Pim", "Weir"]
    pick(0)
    mill.press(KEY.Key_X, CTRL)
    assert titles() == ["Pim", "Weir"]
    pick(1)
    mill.press(KEY.Key_C, CTRL)
    mill.press(KEY.Key_V, CTRL)
    assert titles() == ["Pim", "Weir", "Weir"]


def test_an_input_method_saves_only_what_it_commits(mill):
    mill.click_row("Wheel")
    box = mill.page.text
    box.setFocus()
    box.selectAll()
    box.insertPlainText("𠮷")
    QApplication.sendEvent(box, QInputMethodEvent("とうだい", []))
    assert mill.settle().entry("Wheel").values["content"] == "𠮷"
    commit = QInputMethodEvent()
    commit.setCommitString("灯台")
    QApplication.sendEvent(box, commit)
    assert mill.entry("Wheel").values["content"] == "𠮷灯台"


def test_right_to_left_text(mill, tmp_path):
    mill.click_row("Wheel")
    box, keys = mill.page.text, mill.page.keys
    box.selectAll()
    box.insertPlainText("שלום!\nHello!")
    mill.qtbot.wait(1)
    blocks = (box.document().findBlockByNumber(number) for number in (0, 1))
    hebrew, english = (block.layout().lineAt(0).naturalTextRect() for block in blocks)
    assert english.right() < box.width() / 2 < hebrew.left()
    assert box.cursorForPosition(QPoint(box.viewport().width() - 4, 14)).position() == 0

    keys.box.insert("ميناء\u060c")
    assert [chip.key for chip in keys.chips] == mill.entry("Wheel").values["keys"] == ["wheel", "ميناء"]

    mill.drop(tmp_path / "עולם.json")
    assert mill.dialog(MessageDialog).message.text() == "\u200eעולם.json: there is no such file."
