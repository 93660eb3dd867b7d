from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QToolTip

from studio.lore import fields
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.tiers import Binding, Tier
from tests.support.world import entry, mill_records
from tests.ui.driver import CTRL, LEFT

TEXT = "🌊🌊 灯台 shines.\r\n\r\nFrom it, Tam Reed sees the weir and Gull."


def underlined(page):
    return page.text.marked("keys")


def point_in(page, word):
    cursor = page.text.document().find(word)
    cursor.setPosition(cursor.selectionStart() + 1)
    return page.text.cursorRect(cursor).center() + QPoint(2, 0)


def test_the_key_tools_of_a_book_that_is_not_in_the_replay(studio):
    studio.open(
        [
            *mill_records(),
            Card(id="keeper", values={"name": "Keeper"}),
            Book(id="coast", name="Coast"),
            Binding(book_id="coast", tier=Tier.CHARACTER, owner_id="keeper"),
            entry("Cliff", 0, book="coast", content=TEXT),
            entry("Lamp", 1, book="coast", keys=["灯台"], content="It stands on the cliff."),
            entry("<b>Gull</b>", 2, book="coast", keys=["/gul+/i"], exclude_recursion=True),
        ]
    )
    studio.reveal("Cliff")
    page = studio.settle().page
    tools = page.key_tools
    assert "Cliff" not in studio.replays.rows
    assert underlined(page) == ["灯台", "weir", "Gull"]
    assert page.text.text() == TEXT and not studio.project.undo_stack.done

    point = point_in(page, "Gull")
    QApplication.sendEvent(page.text.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "&lt;b&gt;Gull&lt;/b&gt;”. That entry is set to fire from the chat only." in QToolTip.text()
    QToolTip.hideText()

    studio.type("steep cliffs", tools.bar.sentence)
    studio.settle()
    assert tools.bar.verdict.text().startswith("Does not fire · “cliffs”")
    assert "whole words" in tools.bar.verdict.text()
    assert tools.bar.suggestions.keys == ("Tam Reed",)
    studio.press_button("Add the key Tam Reed")
    assert studio.entry("Cliff").get(fields.KEYS) == ["cliff", "Tam Reed"]
    studio.type(", says Tam Reed", tools.bar.sentence)
    studio.settle()
    assert tools.bar.verdict.text().startswith("Fires · “Tam Reed”")
    assert tools.bar.suggestions.keys == ()

    page.text.moveCursor(QTextCursor.MoveOperation.Start)
    studio.type("Oda: ", page.text)
    assert underlined(page)[-2:] == ["weir", "Gull"]
    assert underlined(studio.settle().page) == ["Oda", "灯台", "weir", "Gull"]

    studio.click(tools.links.heading)
    assert tools.links.heading.summary == "fired by 1, fires 3"
    assert {row.title for row in tools.links.outgoing.rows} == {"Lamp", "Oda", "Weir"}
    studio.click(tools.links.incoming.rows[0])
    assert studio.settle().selected() == ["Lamp"]
    page.text.setTextCursor(page.text.document().find("cli"))
    studio.trigger("Go to the entry of this key")
    assert studio.settle().selected() == ["Cliff"]
    studio.qtbot.mouseClick(
        page.text.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, point_in(page, "weir")
    )
    assert studio.selected() == ["Cliff"]
    studio.qtbot.mouseClick(page.text.viewport(), LEFT, CTRL, point_in(page, "weir"))
    assert studio.settle().selected() == ["Weir"]

    studio.press_button("Show on the map")
    assert set(studio.settle().map.canvas.scene.nodes) == {"Wheel", "Weir"}
