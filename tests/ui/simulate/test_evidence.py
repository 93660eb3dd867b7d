from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from studio.engine.results import Mark
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.ui.simulate.word_commands import EntryPicker
from studio.ui.widgets.dialogs import Dialog
from tests.support.world import chat_records, entry
from tests.ui.driver import CTRL, LEFT
from tests.ui.simulate.test_reports import TIGHT, cells, click_cell, click_tab, open_view


def select_rows(studio, table, *titles):
    table.clearSelection()
    for title in titles:
        index = table.model().index([each.title for each in table.rows.items].index(title), 0)
        studio.qtbot.mouseClick(table.viewport(), LEFT, CTRL, table.visualRect(index).center())


def words_menu(studio, message_id, words):
    view, start = studio.chat_view, studio.library.get(Message, message_id).text.index(words)
    view.select_mark(Mark(message_id, start, start + len(words)))
    view.customContextMenuRequested.emit(view.cursorRect().center())
    menu = next(each for each in studio.simulator.chat_pane.findChildren(QMenu) if each.isVisible())
    menu.hide()
    return menu


def test_the_editor_shows_what_each_key_did_and_leads_to_the_sentence(studio):
    studio.simulate("Hello. <b>The wheel</b> is loud.", "Yes", "Stop the wheel")
    studio.reveal("Wheel")
    section = studio.page.key_tools.evidence
    studio.wait(lambda: section.rows)
    (row,) = section.rows
    assert (row.name.text(), row.hits.text()) == ("wheel", "2 hits")
    assert row.cost.text().startswith("Fired it on 2 turns")
    assert "Recursion added" in row.cost.text()
    assert "&lt;b&gt;The <b>wheel</b>" in row.quotes.text()
    studio.click(row.more)
    row.quotes.linkActivated.emit("1")
    assert studio.settle().chat_view.isVisible()
    assert studio.chat_view.textCursor().selectedText() == "wheel"
    assert studio.chat_view.message_at_cursor().id == "m2"


def test_the_reports_rows_are_changed_together_in_one_step(studio):
    twin = entry("Twin", 8, keys=["oda", "never"])
    view = open_view(studio.simulate("Oda", "Yes", "Oda and Pim", extra=[TIGHT, twin]), "report")
    assert not view.change.isEnabled()
    select_rows(studio, view.table, "Twin", "Weir", "Pim")
    studio.trigger("Fires no others", view.change_menu)
    studio.settle()
    assert {e.id for e in studio.library.all(Entry) if e.get(fields.PREVENT_RECURSION)} == {
        "Twin",
        "Weir",
        "Pim",
    }
    assert view.change.text() == "Change 3 entries"
    studio.session.undo()
    assert not any(each.get(fields.PREVENT_RECURSION) for each in studio.settle().library.all(Entry))

    studio.trigger("Remove the keys that never match", view.change_menu)
    assert [studio.settle().entry(each).get(fields.KEYS) for each in ("Twin", "Weir")] == [["oda"], ["weir"]]

    studio.trigger("Set the order", view.change_menu)
    dialog = studio.dialog(Dialog)
    studio.wait(dialog.focusWidget)
    studio.qtbot.keyClicks(dialog.focusWidget(), "250")
    studio.dismiss(dialog, "Set")
    studio.settle()
    assert dict(cells(view.table, "Entry", "Order"))["Pim"] == "250"

    studio.trigger("Edit the 3 entries together", view.change_menu)
    assert studio.page.isVisible()
    assert {each.id for each in studio.page.entries} == {"Twin", "Weir", "Pim"}


def test_the_reports_causes_lead_to_their_rows_and_a_key_is_removed_there(studio):
    filler = entry("Long", 8, keys=["Long", "dragon"], order=200)
    view = open_view(studio.simulate("Oda", "Yes", "A long day, Pim", extra=[TIGHT, filler]), "report")
    studio.press_button("Show")
    assert cells(view.table, "Entry", "Named, but cut", "Pushed out by") == [("Pim", "1", "Long")]
    studio.press_button("Select them")
    assert view.change.text() == "Change 5 entries"
    studio.press_button("Show the keys")
    assert [each.sentence for each in view.keys.sentences.quotes.quotes] == ["A long day, Pim"]
    studio.trigger("Remove the key", view.change_menu)
    assert studio.settle().entry("Long").get(fields.KEYS) == ["dragon"]
    assert not any(each.isVisible() for each in view.causes.values())


def test_selected_words_become_a_key_or_an_entry(studio):
    studio.simulate("Is *the millwheel,* near Tarn Hollow?")
    studio.trigger("Add “the millwheel” as a key of…", words_menu(studio, "m0", "*the millwheel,*"))
    picker = studio.dialog(EntryPicker)
    assert picker.table.current.id == "Wheel"
    studio.qtbot.keyClicks(picker.search, "mark")
    studio.dismiss(picker, "Add the key")
    assert studio.settle().entry("Market").get(fields.KEYS) == ["market", "the millwheel"]
    assert studio.verdicts()["Market"][0] == "FIRED"

    studio.turn_pane.pick("Oda")
    studio.trigger("Add “near” as a key of Oda", words_menu(studio.settle(), "m0", "near"))
    assert studio.settle().verdicts()["Oda"][0] == "FIRED"

    studio.trigger("Town", words_menu(studio, "m0", "Tarn Hollow"))
    made = studio.settle().page.record
    assert (made.label, made.get(fields.KEYS), made.book_id) == ("Tarn Hollow", ["Tarn Hollow"], "town")


def test_names_that_recur_in_any_chat_and_have_no_entry_are_listed(studio):
    other = [
        Chat(id="eve", name="Eve"),
        Message(chat_id="eve", name="Ilsa", text="Ask Tobrin, or the Fire Temple, and congrats."),
    ]
    texts = (
        "Suddenly I saw Tobrin with Captain Oda and Ren on Monday. Ilsa waved to Zed, and to Quill.",
        "Suddenly Tobrin’s boat left the Fire Temple, Ren, with Captain Oda, Zed and Ilsa, on Monday.",
        "Tobrinite is a stone. Oh, Congrats!",
        "Congrats to you.",
    )
    keyed = [entry("Flame", 8, keys=["fire"]), entry("Sleeper", 9, keys=["/z[ae]d/i"])]
    studio.simulate(*texts, extra=[*other, *keyed]).session.choose(chat_id="day")
    view = open_view(studio, "report")
    click_tab(studio, view.subjects, "Names")
    studio.settle()
    assert cells(view.names.table, "Name", "Messages", "Chats") == [
        ("Tobrin", "3", "2"),
        ("Fire Temple", "2", "2"),
    ]
    click_cell(studio, view.names.table, 0)
    studio.press_button("Make an entry")
    assert studio.settle().page.record.get(fields.KEYS) == ["Tobrin"]
    open_view(studio, "report")
    assert cells(view.names.table, "Name") == [("Fire Temple",)]


def test_an_entry_for_a_name_gets_a_book_if_there_is_none(studio):
    studio.open(chat_records("I met Tobrin.", "Who is Tobrin?"))
    view = open_view(studio, "report")
    click_tab(studio, view.subjects, "Names")
    click_cell(studio.settle(), view.names.table, 0)
    studio.press(Qt.Key.Key_Return)
    assert list(studio.settle().replays.rows) == [studio.entry("Tobrin").id]


def glade(studio, *records):
    studio.open(
        [Book(id="glade", name="Glade"), entry("Fern", 0, book="glade"), *records, *chat_records("A fern")]
    )
    studio.trigger("Simulate")
    studio.settle().turn_pane.pick("Fern")
    return studio.settle()


SERA = Card(id="sera", values={"name": "Sera"})
SERAS = Binding(book_id="glade", tier=Tier.CHARACTER, owner_id="sera")


@pytest.mark.parametrize(
    ("records", "sentence", "offer"),
    [
        ([SERA, SERAS], "is bound to the card Sera. This chat has no card.", "Replay with Sera"),
        (
            [Persona(id="ash", name="Ash"), replace(SERAS, tier=Tier.PERSONA, owner_id="ash")],
            "is bound to the persona Ash, who is not in this chat.",
            "Replay as Ash",
        ),
        ([], "is not bound to anything.", "Use the book in this replay"),
    ],
)
def test_a_book_that_takes_no_part_says_why_and_is_brought_in(studio, records, sentence, offer):
    pane = glade(studio, *records).turn_pane
    assert (pane.why.sentence.text(), pane.quiet.title.text()) == (
        f"“Glade” {sentence}",
        "No entry is used",
    )
    studio.press_button(offer, pane.why)
    assert studio.settle().verdicts()["Fern"][0] == "FIRED"
    assert not pane.why.bring_in.isVisible()


def test_a_book_that_was_unticked_is_ticked_again(studio):
    glade(studio, Binding(book_id="glade", tier=Tier.GLOBAL)).session.choose(books={"glade": False})
    assert studio.settle().turn_pane.why.sentence.text() == "“Glade” is not ticked under Books."
    studio.press_button("Use the book in this replay", open_view(studio, "report"))
    assert list(studio.settle().replays.rows) == ["Fern"]


@pytest.mark.parametrize("place", ["setup_bar", "write"])
def test_a_chat_with_no_card_is_offered_one(studio, place):
    glade(studio, SERA, SERAS)
    if place == "write":
        studio.reveal("Fern")
    studio.press_button("Replay with Sera", getattr(studio.settle(), place))
    assert studio.settle().library.get(Chat, "day").card_id == "sera"
    assert not studio.setup_bar.card_offer.isVisibleTo(studio.setup_bar)
