from PySide6.QtCore import Qt

from studio.ui.widgets.choosers import NumberBox
from tests.ui.driver import CTRL


def results(studio):
    table = studio.settle().simulator.tests_view.table
    rows = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [(row.text(0), row.text(1), row.text(2)) for row in rows]


def test_an_expectation_turns_red_when_an_edit_breaks_it_even_from_another_chat(studio):
    simulate = studio.simulate("The market", "Yes", "Oda").simulator
    studio.click_row("Oda")
    studio.trigger("This entry should fire", simulate.turn_pane.expect_menu)
    studio.trigger("This turn should stay under", simulate.turn_pane.expect_menu)
    studio.dialog().findChild(NumberBox).setValue(40)
    studio.dismiss(studio.dialog(), "Save the test")
    studio.settle().choose(simulate.setup_bar.chat, "New chat")
    studio.trigger("Switch off")
    studio.settle().press_button("1 test failing")
    assert results(studio) == [
        ("Fails", "“Oda” fires", "Day, turn 2"),
        ("Passes", "The turn stays under 40 tokens", "Day, turn 2"),
    ]

    studio.press(Qt.Key.Key_Z, CTRL)
    assert [row[0] for row in results(studio)] == ["Passes", "Passes"]
    assert not studio.status.failing.isVisible()
    simulate.tests_view.table.topLevelItem(0).setSelected(True)
    studio.press_button("Go to the turn")
    assert (list(studio.settle().verdicts()), simulate.turn_pane.why.title.text()) == (["Oda"], "Oda")


def test_a_run_that_is_interrupted_for_another_job_is_tried_again(studio):
    simulate = studio.simulate("Oda").simulator
    studio.click_row("Oda")
    studio.trigger("This entry should fire", simulate.turn_pane.expect_menu)
    studio.settle().choose(simulate.setup_bar.chat, "New chat")
    studio.settle()

    studio.trigger("Switch off")
    assert studio.settle().engine.tests.failing == 1
