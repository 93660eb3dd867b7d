"""What the window is like when it opens again."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.ui.driver import CTRL


def test_the_zoom_of_text(mill):
    def size():
        return mill.page.text.font().pointSizeF()

    mill.click_row("Wheel")
    usual = size()
    mill.press(Qt.Key.Key_Equal, CTRL)
    spot, nothing = QPointF(20, 20), Qt.MouseButton.NoButton
    notch = QWheelEvent(
        spot, spot, QPoint(), QPoint(0, 120), nothing, CTRL, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(mill.page.preview.viewport(), notch)
    assert size() == pytest.approx(usual * 1.25)

    mill.restart()
    assert size() == pytest.approx(usual * 1.25)
    mill.trigger("Reset the zoom")
    assert size() == usual


def test_the_turn_the_view_and_the_map(studio):
    studio.simulate("The wheel.", "Yes.", "The weir.", "No.", "The market.")
    studio.trigger("Previous turn")
    studio.simulator.view_tabs.setCurrentIndex(1)
    studio.trigger("Map")
    studio.settle().map.scope.unlinked.setChecked(False)
    studio.settle().trigger("Zoom out")
    outlook = studio.map.canvas.outlook
    assert outlook

    studio.restart().settle()
    assert studio.map.canvas.outlook == pytest.approx(outlook)
    assert not studio.map.scope.unlinked.isChecked()
    assert (studio.replays.turn, studio.simulator.view_tabs.currentIndex()) == (1, 1)


def test_the_tree_makes_room_and_comes_back(mill):
    width = mill.panel.width()
    mill.click_row("Wheel")
    mill.trigger("Hide or show the tree")
    mill.press(Qt.Key.Key_Delete)
    assert mill.entry("Wheel") and not mill.tree.isVisible()
    mill.trigger("Search lore")
    assert mill.panel.search_box.hasFocus()

    mill.trigger("Hide or show the tree")
    assert mill.restart().panel.width() == width


def test_hiding_the_tree_does_not_interrupt_typing_and_renaming_brings_it_back(mill):
    mill.click_row("Wheel")
    mill.page.text.setFocus()
    mill.trigger("Hide or show the tree")
    assert mill.page.text.hasFocus()
    mill.trigger("Rename")
    mill.type("Big wheel")
    mill.press(Qt.Key.Key_Return)
    mill.wait(lambda: mill.selected() == ["Big wheel"])
    assert mill.tree.isVisible()
