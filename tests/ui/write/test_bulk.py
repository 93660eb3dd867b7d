from PySide6.QtCore import QPoint, Qt

from studio.lore import fields
from studio.ui.write.bulk.replace_dialog import ReplaceDialog
from tests.support.world import entry, mill_records
from tests.ui.driver import CTRL, LEFT, NO_MODIFIER

SHIFT = Qt.KeyboardModifier.ShiftModifier


def values(studio, field, *names):
    return [studio.entry(name).get(field) for name in names]


def cell(table, title, heading):
    row = [each.label for each in table.rows.entries].index(title)
    return table.rows.index(row, [each.heading for each in table.rows.columns].index(heading))


def click_cell(studio, table, title, heading, modifier=NO_MODIFIER):
    table.grid.setFocus()
    table.grid.scrollTo(cell(table, title, heading))
    rect = table.grid.visualRect(cell(table, title, heading))
    studio.qtbot.mouseClick(
        table.grid.viewport(), LEFT, modifier, QPoint(rect.left() + 14, rect.center().y())
    )


def test_the_table_sorts_shows_chosen_columns_and_edits_in_place(studio):
    studio.open([*mill_records(), entry("Ash", 9, keys=["Ash, the elder"], order=7)]).click_row("Mill")
    table = studio.page.table
    studio.trigger("Sticky", table.columns_menu)
    table.grid.sortByColumn(cell(table, "Ash", "Order").column(), Qt.SortOrder.AscendingOrder)
    assert [each.label for each in table.rows.entries] == ["Ash", "Wheel", "Oda", "Pim", "Weir"]

    click_cell(studio, table, "Ash", "Keys")
    studio.press(Qt.Key.Key_F2)
    studio.press(Qt.Key.Key_End)
    studio.type(", cinder")
    studio.press(Qt.Key.Key_Return)
    studio.wait(lambda: values(studio, fields.KEYS, "Ash") == [["Ash, the elder", "cinder"]])

    click_cell(studio, table, "Wheel", "Sticky")
    click_cell(studio, table, "Pim", "Sticky", SHIFT)
    studio.type("3")
    studio.press(Qt.Key.Key_Return)
    studio.wait(lambda: values(studio, fields.STICKY, "Wheel", "Oda", "Pim", "Weir") == [3, 3, 3, None])

    click_cell(studio, table, "Weir", "On")
    assert values(studio, fields.DISABLED, "Weir", "Pim") == [True, False]
    click_cell(studio, table, "Weir", "Title")
    studio.press(Qt.Key.Key_Return)
    assert studio.page.title.text() == "Weir"


def test_several_entries_show_mixed_values_and_change_in_one_step(studio):
    extra = [
        entry("A", 8, keys=["a", "old"], order=5, constant=True),
        entry("B", 9, keys=["old"], position=1),
    ]
    studio.open([*mill_records(), *extra]).click_row("A")
    studio.click_row("B", CTRL)
    page, steps = studio.page, studio.project.undo_stack.done
    order = page.rules.editors[fields.ORDER].control
    assert (page.constant.checkState(), order.text()) == (Qt.CheckState.PartiallyChecked, "")
    assert page.rules.editors[fields.POSITION].control.currentIndex() == -1
    assert [chip.key for chip in page.keys.chips] == ["old"]

    order.setFocus()
    studio.type("fresh,", page.keys)
    studio.press_button("Apply")
    assert values(studio, fields.KEYS, "A", "B") == [["a", "old", "fresh"], ["old", "fresh"]]
    assert (values(studio, fields.ORDER, "A", "B"), len(steps)) == ([15, 110], 2)

    studio.type("250", order)
    studio.press(Qt.Key.Key_Return)
    studio.click(page.constant)
    assert (values(studio, fields.ORDER, "A", "B"), len(steps)) == ([250, 250], 4)
    assert values(studio, fields.CONSTANT, "A", "B") == [True, True]

    studio.choose(page.change_bar.field, "Keys")
    studio.choose(page.change_bar.operation, "remove")
    studio.type("a, OLD", page.change_bar.text)
    studio.press(Qt.Key.Key_Return)
    assert values(studio, fields.KEYS, "A", "B") == [["fresh"], ["fresh"]]
    studio.press(Qt.Key.Key_Z, CTRL)
    assert (values(studio, fields.KEYS, "B"), studio.selected()) == ([["old", "fresh"]], ["A", "B"])


def test_find_and_replace_previews_and_spares_what_is_unticked(mill):
    mill.press(Qt.Key.Key_H, CTRL)
    dialog = mill.dialog(ReplaceDialog)
    dialog.find_box.setText("weir")
    dialog.replace_box.setText("dam")
    mill.wait(dialog.replace_button.isEnabled)
    assert [(each.entry.id, each.field.name) for each in dialog.preview.found] == [
        ("Wheel", "content"),
        ("Weir", "title"),
        ("Weir", "keys"),
    ]
    title_row = dialog.table.visualRect(dialog.preview.index(1, 0))
    mill.qtbot.mouseClick(
        dialog.table.viewport(), LEFT, pos=QPoint(title_row.left() + 14, title_row.center().y())
    )
    mill.dismiss(dialog, "Replace")
    assert (mill.entry("Weir").label, values(mill, fields.KEYS, "Weir")) == ("Weir", [["dam"]])
    assert mill.page.text.text() == "The wheel turns below the dam."
    mill.press_button("Undo")
    assert not mill.project.undo_stack.done


def test_commands_act_on_the_selected_rows_and_keep_a_half_typed_cell(mill):
    mill.click_row("Mill")
    table = mill.page.table
    click_cell(mill, table, "Oda", "Title")
    mill.press(Qt.Key.Key_T, CTRL)
    assert values(mill, fields.DISABLED, "Oda", "Pim") == [True, False]
    mill.trigger("Delete")
    assert mill.shown_entries() == ["Wheel", "Pim", "Weir", "Market"]

    click_cell(mill, table, "Weir", "Title")
    mill.type("O")
    mill.type("ld weir")
    mill.press(Qt.Key.Key_N, CTRL)
    mill.wait(lambda: values(mill, fields.TITLE, "Weir") == ["Old weir"])
    assert mill.page.record.get(fields.TITLE) == ""
