from dataclasses import replace

import pytest

from studio.continuity.prose.proposals import Proposal
from studio.continuity.prose.status_fields import Target
from studio.continuity.records import Category, Scene, StateChange, Story
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry, new_entry_values
from studio.project.edit import Edit
from studio.services.sillytavern.link import InstallLink, remember_link
from studio.ui.sillytavern.commands import SendDialog
from studio.ui.story.ledger.state_book import StateForm
from studio.ui.story.ledger.status_dialog import StatusDialog
from studio.ui.story.read.view import ReadView
from studio.workflows.story.ledger.status_fields import map_fields
from studio.workflows.tree.books import add_book
from tests.continuity.ledgers import state_in, told
from tests.support.tavern import Server, Tavern

ROWS = "1,Bren,status,set,dead", "1,Ada,possession,add,brass key"


def open_story(studio, *texts, lore=""):
    library = told(ROWS, *texts, scene_length=len(texts))
    library.apply_edit(add_book(library, "World"))
    values = new_entry_values() | {"content": lore or "Rain.", "keys": ["mill"]}
    said = [replace(each, is_user=at % 2 == 0) for at, each in enumerate(library.all(Message))]
    library.apply_edit(Edit("", [*said, Entry(book_id=library.all(Book)[0].id, uid=0, values=values)]))
    studio.open(library.everything())
    studio.trigger("Continuity")
    studio.settle()


def test_a_slip_leads_to_the_earlier_fact_and_can_be_recorded(studio):
    open_story(studio, "The wave comes.", "Bren laughs.")
    for button in ("Go to the earlier fact", "Record that Bren is alive"):
        studio.trigger("Problems")
        studio.settle()
        table = studio.problems.table
        table.selectRow([each.first.rule.name for each in table.rows.items].index("dead-in-prose"))
        studio.press_button(button)
        assert studio.story.isVisible() == button.startswith("Go")
    studio.wait(lambda: state_in(studio.library)["Bren"] == {"status": ["alive"]})


def test_status_lines_and_variables_fill_the_ledger(studio):
    open_story(studio, "Hi.", "Place: inn", "To the mill.", "Place: mill", lore="{{setvar::mood::wary}}")
    studio.show_story_view("Ledger")
    studio.trigger("Status blocks and variables")
    dialog = studio.dialog(StatusDialog)
    for label, category in (("place", "Location"), ("{{getvar::mood}}", "Emotional")):
        dialog.choosers[label][0].setCurrentText(category)
    studio.wait(lambda: len(dialog.proposals) == 3)
    studio.dismiss(dialog, "Record 3 changes")
    studio.wait(lambda: "Sam" in state_in(studio.library))
    assert state_in(studio.library)["Sam"] == {"location": ["mill"], "emotional": ["wary"]}
    assert studio.library.all(StateChange)[-1].message_id == studio.library.all(Message)[-1].id
    assert studio.library.all(Story)[0].settings["status_fields"]["place"][0] == "location"


def test_the_state_book_says_when_it_is_behind_and_is_refreshed(studio):
    open_story(studio, "The wave comes.")
    library, strip = studio.library, studio.story.state_strip
    studio.show_story_view("Ledger")
    studio.trigger("Write the state")
    form = studio.dialog(StateForm)
    form.templates[Category.POSSESSION].setText("{name} trägt {value}.")
    assert form.preview.toPlainText() == "Bren is dead.\n\nAda trägt brass key."
    studio.dismiss(form, "Write")
    studio.wait(lambda: len(library.all(Entry)) == 3)
    ada = library.all(Entry)[-1]
    assert (ada.get(fields.POSITION), ada.get(fields.DEPTH)) == (fields.Position.AT_DEPTH, 1)
    assert library.bindings(ada.book_id)[0].owner_id == library.all(Chat)[0].id
    scene = Scene(story_id=library.all(Story)[0].id, name="Later", place=1)
    oar = replace(library.all(StateChange)[-1], id="oar", scene_id=scene.id, value="oar", message_id=None)
    studio.session.apply(Edit("", [scene, oar]))
    studio.wait(strip.isVisible)
    studio.press_button("Refresh")
    assert library.get(Entry, ada.id).get(fields.CONTENT) == "Ada trägt brass key, oar."


@pytest.mark.parametrize("is_server", [False, True])
def test_the_state_book_is_refreshed_and_sent_to_sillytavern(studio, tmp_path, is_server):
    def drop_and_send(number):
        change = library.all(StateChange)[-1]
        studio.session.apply(Edit("", [replace(change, value=f"key {number}")]))
        studio.wait(studio.story.state_strip.isVisible)
        studio.press_button("Refresh and send…")
        studio.dismiss(studio.dialog(SendDialog), "Send")
        return studio.settle().banner.text.text()

    tavern = Tavern(tmp_path / "tavern")
    with Server(tavern) as server:
        remember_link(InstallLink(server.address if is_server else str(tavern.folder)))
        open_story(studio, "The wave comes.")
        library = studio.library
        studio.trigger("Write the state")
        studio.dismiss(studio.dialog(StateForm), "Write")
        studio.wait(lambda: len(library.all(Entry)) == 3)
        assert "Chat Lore" in drop_and_send(1)
        assert "backup" in drop_and_send(2)
    (sent,) = tavern.folder.glob("worlds/*current state.json")
    assert tavern.texts(sent.stem) == ["Bren is dead.", "Ada has: key 2."]
    assert not studio.story.state_strip.isVisible()


def test_recall_shows_where_something_was_said_and_leads_there(studio):
    open_story(studio, "Rain.", "She was running to the ferry.")
    pane = studio.show_story_view("Memories").recall
    pane.tabs.setCurrentIndex(2)
    studio.type("runs", pane.words)
    studio.wait(lambda: pane.said.isVisible())
    assert pane.said.item(0).text() == "Message 2 · Sam · 1\nShe was running to the ferry."
    shown = []
    studio.session.navigator.to_prose.connect(lambda *where: shown.append(where[1:]))
    pane.said.itemActivated.emit(pane.said.item(0))
    assert shown == [(studio.library.all(Message)[1].id, 8, 15)]


def test_mapped_fields_join_the_review(studio):
    open_story(studio, "Hi.", "Place: inn", "To the mill.", "Yes.", lore="{{setvar::mood::wary}}")
    targets = {"place": Target(Category.LOCATION), "{{getvar::mood}}": Target(Category.EMOTIONAL)}
    studio.session.apply(map_fields(studio.library, studio.library.all(Story)[0], targets))
    margin = studio.story.show_view(ReadView).margin

    def offered():
        found = margin.reading.offers if margin.reading else ()
        return [(each.at, each.what.facts[0].value) for each in found if isinstance(each.what, Proposal)]

    studio.wait(lambda: offered() == [(1, "inn"), (3, "wary")])


def test_reviewing_each_field_starts_at_the_first_proposal(studio):
    open_story(studio, "Hi.", "Place: inn")
    studio.trigger("Status blocks and variables")
    dialog = studio.dialog(StatusDialog)
    dialog.choosers["place"][0].setCurrentText("Location")
    studio.wait(lambda: dialog.proposals)
    studio.dismiss(dialog, "Save, and review each")
    view = studio.story_view("Read")
    studio.wait(lambda: view.review.note)
    assert view.review.note.text == "Sam · location: inn" and not view.record_bar.isVisible()
