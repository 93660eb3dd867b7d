import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from studio.lore.book import Book
from studio.lore.card import Persona
from studio.lore.tiers import Tier
from studio.tokens.catalog import load_tokenizer
from tests.support.world import mill_records, outline
from tests.ui.driver import CTRL

pytestmark = pytest.mark.usefixtures("vocabularies")

PEOPLE = {"People": ["Oda", {"Family": ["Pim"]}]}


def test_the_tiers_come_first(mill):
    assert [item.name for item in mill.tree.lore.root.children][:4] == [
        "Chat",
        "Persona",
        "Character",
        "Global",
    ]


def test_totals_add_up_and_leave_out_what_is_switched_off(mill):
    count = load_tokenizer("gpt2").count
    assert mill.item("People").tokens == count("About Oda.") + count("About Pim.")
    assert mill.item("Global").tokens == mill.item("Mill").tokens + mill.item("Town").tokens
    before = mill.item("Mill").tokens
    mill.click_row("People")
    mill.trigger("Switch off")
    assert mill.item("Mill").tokens == before - mill.item("People").tokens
    assert not mill.item("Pim").is_on


def test_a_new_entry_lands_after_the_selection_ready_for_its_title(mill):
    mill.click_row("Wheel")
    mill.press(Qt.Key.Key_N, CTRL)
    mill.type("Sluice")
    assert outline(mill.library) == ["Wheel", "Sluice", PEOPLE, "Weir"]


def test_the_first_entry_of_an_empty_project_brings_its_book(studio):
    studio.open([]).press_button("New entry")
    studio.type("First")
    (book,) = studio.library.all(Book)
    assert outline(studio.library, book.id) == ["First"]


def test_renaming_in_place(mill):
    mill.click_row("People")
    mill.press(Qt.Key.Key_F2)
    mill.type("Folk & <i>kin")
    mill.press(Qt.Key.Key_Return)
    mill.wait(lambda: mill.selected() == ["Folk & <i>kin"])
    tip = mill.tree.lore.data(mill.tree.currentIndex(), Qt.ItemDataRole.ToolTipRole)
    assert tip == "<qt>Folk &amp; &lt;i&gt;kin</qt>"


def test_cut_copy_paste_and_duplicate_several(mill):
    mill.click_row("Wheel")
    mill.click_row("People", CTRL)
    mill.press(Qt.Key.Key_X, CTRL)
    assert "The wheel turns" in QApplication.clipboard().text()
    mill.click_row("Market")
    mill.press(Qt.Key.Key_V, CTRL)
    assert (outline(mill.library), outline(mill.library, "town")) == (["Weir"], ["Market", "Wheel", PEOPLE])
    assert mill.selected() == ["Wheel", "People"]

    mill.click_row("Weir")
    mill.press(Qt.Key.Key_C, CTRL)
    mill.press(Qt.Key.Key_D, CTRL)
    mill.press(Qt.Key.Key_V, CTRL)
    assert outline(mill.library) == ["Weir", "Weir (copy)", "Weir"]


def test_what_is_cut_and_pasted_stays_itself_but_never_buries_a_newer_text(mill):
    mill.click_row("Pim")
    mill.press(Qt.Key.Key_X, CTRL)
    mill.click_row("Market")
    mill.press(Qt.Key.Key_V, CTRL)
    assert (mill.entry("Pim").id, mill.entry("Pim").book_id) == ("Pim", "town")
    assert outline(mill.library, "town") == ["Market", "Pim"]
    assert mill.project.deleted() == []

    mill.type("Newer. ", mill.page.text)
    mill.click_row("Pim")
    mill.press(Qt.Key.Key_Delete)
    mill.press(Qt.Key.Key_V, CTRL)
    assert mill.entry("Pim").id != "Pim"
    assert [each.missing for each in mill.project.deleted()] == [{"Pim"}]


def test_deleting_moves_on_and_can_be_taken_back(mill):
    mill.click_row("People")
    mill.press(Qt.Key.Key_Delete)
    assert (outline(mill.library), mill.selected()) == (["Wheel", "Weir"], ["Weir"])
    assert mill.banner.text.text() == "Deleted 2 folders and 2 entries."
    mill.press_button("Undo")
    assert outline(mill.library) == ["Wheel", PEOPLE, "Weir"]


def test_deleting_a_book_with_one_of_its_entries_is_one_step(mill):
    mill.click_row("Town")
    mill.click_row("Market", CTRL)
    mill.click_row("Weir", CTRL)
    mill.trigger("Delete")
    assert (outline(mill.library), len(mill.library.all(Book))) == (["Wheel", PEOPLE], 1)
    mill.press(Qt.Key.Key_Z, CTRL)
    assert outline(mill.library, "town") == ["Market"]


def test_dragging_entries_and_folders(mill):
    assert mill.drag_rows(["Weir", "Market"], "People", 0)
    assert outline(mill.library) == ["Wheel", {"People": ["Weir", "Market", "Oda", {"Family": ["Pim"]}]}]
    assert not mill.drag_rows(["People"], "Family")
    assert not mill.drag_rows(["Wheel"], "Global")


def test_dragging_a_book_moves_or_adds_a_binding(studio):
    studio.open([*mill_records(), Persona(id="ren", name="Ren")])
    studio.drag_rows(["Town"], "Global", 0)
    assert [item.name for item in studio.item("Global").children] == ["Town", "Mill"]
    studio.drag_rows(["Town"], "Persona", action=Qt.DropAction.CopyAction)
    tiers = {(each.tier, each.owner_id) for each in studio.library.bindings("town")}
    assert tiers == {(Tier.GLOBAL, None), (Tier.PERSONA, "ren")}
    studio.drag_rows(["Mill"], "Character")
    assert "Make or import a card first" in studio.banner.text.text()


def test_binding_and_unbinding_on_the_books_page(studio):
    studio.open([*mill_records(), Persona(id="ren", name="Ren")]).click_row("Town")
    studio.wait(lambda: studio.page.bindings.isVisible())
    studio.qtbot.wait(1)
    studio.press_button("Unbind")
    assert studio.item("Town").parent.name == "Unbound"
    studio.trigger("Ren", studio.page.bindings.menu)
    assert (studio.item("Town").parent.name, studio.item("Town").note) == ("Persona", "Ren")


def test_search_waits_for_a_pause_and_looks_in_the_text(mill):
    mill.press(Qt.Key.Key_F, CTRL)
    mill.type("RIVER holds")
    assert not mill.tree.lore.search
    mill.wait(lambda: mill.tree.lore.search)
    assert [item.name for item in mill.tree.lore.root.walk()] == ["Global", "Mill", "Weir"]
    assert mill.page.title.text() == "Wheel"
    mill.press(Qt.Key.Key_Return)
    assert mill.page.title.text() == "Weir"


def test_the_place_is_kept_over_a_restart(mill):
    mill.click_row("Pim")
    assert mill.restart().selected() == ["Pim"]


def test_a_command_during_a_search_spares_what_the_search_hides(mill):
    mill.type("Pim", mill.panel.search_box)
    mill.press(Qt.Key.Key_Return)
    mill.press(Qt.Key.Key_A, CTRL)
    mill.press(Qt.Key.Key_Delete)
    assert outline(mill.library) == ["Wheel", {"People": ["Oda", {"Family": []}]}, "Weir"]
    assert mill.page is mill.write.start


def test_a_rename_is_saved_as_it_is_typed_and_escape_takes_it_back(mill):
    mill.click_row("People")
    mill.press(Qt.Key.Key_F2)
    mill.type("Folk")
    mill.press(Qt.Key.Key_Escape)
    assert outline(mill.library)[1] == PEOPLE
    mill.press(Qt.Key.Key_F2)
    mill.type("Kin")
    assert mill.restart().selected() == ["Kin"]


def test_unbinding_says_so_and_the_banner_moves_nothing(mill):
    mill.click_row("Mill")
    before = (mill.write.mapTo(mill.window, QPoint()), mill.write.size())
    mill.press_button("Unbind")
    banner = mill.banner
    assert (banner.text.text(), banner.offer_button.text()) == (
        "The book no longer applies in “Global”.",
        "Undo",
    )
    for is_pointed_at in (True, False):
        banner.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, is_pointed_at)
        banner.expiry.timeout.emit()
        assert banner.isVisible() is is_pointed_at
        assert (mill.settle().write.mapTo(mill.window, QPoint()), mill.write.size()) == before


def test_an_open_entry_that_a_search_hides_closes_when_it_is_undone(mill):
    mill.click_row("Mill")
    mill.trigger("New entry")
    mill.type("wheel", mill.panel.search_box)
    mill.panel.search_now()
    assert mill.page is mill.write.entry_page
    mill.trigger("Undo")
    assert mill.page is not mill.write.entry_page


def test_a_warning_uncovers_the_page_and_waits_beside_the_tabs(mill):
    banner = mill.banner
    mill.session.announce("Imported.", ["A key was repaired."])
    banner.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    banner.expiry.timeout.emit()
    assert (banner.isVisible(), banner.reminder.isVisible()) == (False, True)
    mill.click(banner.reminder)
    assert (banner.isVisible(), banner.reminder.isVisible()) == (True, False)
    mill.press_button("Close", banner)
    banner.expiry.timeout.emit()
    assert (banner.isVisible(), banner.reminder.isVisible()) == (False, False)
