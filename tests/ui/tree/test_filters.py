from PySide6.QtCore import Qt

from tests.support.world import entry, mill_records


def test_filters_by_state_key_and_problem(studio):
    extra = [entry("Law", 8, constant=True), entry("Lost", 9, keys=[], content="Nobody names this.")]
    panel = studio.open([*mill_records(), *extra]).panel
    studio.trigger("Marked constant", panel.filter_menu)
    assert (studio.shown_entries(), panel.found.text()) == (["Law"], "1 entry · marked constant")
    studio.trigger("Show everything", panel.filter_menu)
    studio.trigger("With a certain key", panel.filter_menu)
    studio.type("weir")
    studio.wait(lambda: studio.shown_entries() == ["Weir"])
    studio.click_row("Mill")
    assert [each.label for each in studio.page.table.rows.entries] == ["Weir"]
    panel.clear_search()
    studio.trigger("With a problem", panel.filter_menu)
    studio.wait(lambda: "Lost" in studio.shown_entries())
    assert "Weir" not in studio.shown_entries()


def test_the_very_title_comes_before_a_longer_one_and_a_text(studio):
    extra = [entry("Ferry", 10, content="By the toll."), entry("Toll house", 11), entry("Toll", 12)]
    studio.open([*mill_records(), *extra]).type("toll", studio.panel.search_box)
    studio.press(Qt.Key.Key_Return)
    assert (studio.shown_entries(), studio.selected()) == (["Toll", "Toll house", "Ferry"], ["Toll"])
    studio.panel.clear_search()
    assert [each for each in studio.shown_entries() if each in ("Ferry", "Toll")] == ["Ferry", "Toll"]
