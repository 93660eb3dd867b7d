from dataclasses import replace

from PySide6.QtCore import Qt

from studio.continuity.records import Category, Entity, StateChange, Story
from studio.lore.book import Book
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.ui.files.encoding_choice import EncodingDialog
from studio.ui.story.ledger.dialogs import ChangeForm, ChoiceForm, EntityForm
from studio.ui.story.ledger.painting import MARGIN
from studio.ui.story.ledger.state_book import StateForm
from studio.workflows.story.stories import add_chat_scenes
from tests.continuity.ledgers import VOYAGE, contents_of, csv_text, ledger_in, state_in
from tests.support.world import chat_records, mill_records


def spoken(view):
    return view.grid.currentIndex().data(Qt.ItemDataRole.AccessibleTextRole)


def names(view):
    return [each.name for each in view.grid.cells.entities]


def test_a_dropped_ledger_is_read_edited_checked_and_written_out(studio):
    path = studio.folder / "voyage.csv"
    path.write_text(csv_text(*VOYAGE), encoding="utf-8")
    studio.open(mill_records())
    books = studio.library.all(Book)
    studio.drop(path)
    studio.settle()
    library, continuity = studio.library, studio.story
    view = studio.story_view("Ledger")
    assert spoken(view) == "the café (new in this scene)"
    studio.trigger("Problems")
    studio.drop(path)
    studio.settle()
    assert (library.all(Book), len(library.all(StateChange))) == (books, len(VOYAGE))
    assert view.isVisible()

    continuity.bar.slider.setValue(1)
    view.grid.go_to(ledger_in(library).entity_named("Ada").id, Category.POSSESSION)
    assert spoken(view) == "brass key (gone in this scene); map, torn"
    assert len(view.history.table.rows.items) == 3
    view.grid.setFocus()
    studio.press(Qt.Key.Key_R)
    studio.type("ope")
    studio.press(Qt.Key.Key_Return)
    studio.wait(lambda: state_in(library, 2)["Ada"]["possession"] == ["map, torn", "rope"])
    assert "rope" not in state_in(library, 1)["Ada"]["possession"]

    continuity.bar.slider.setValue(2)
    view.grid.go_to(ledger_in(library).entity_named("Bram").id, Category.POSSESSION)
    view.grid.setFocus()
    studio.press(Qt.Key.Key_F2)
    assert view.grid.isAncestorOf(studio.window.focusWidget())  # and not the tree, to rename its book
    studio.press(Qt.Key.Key_Escape)
    studio.press(Qt.Key.Key_Return)
    studio.type("oar")
    studio.press(Qt.Key.Key_Return)
    problems = studio.engine.problems
    studio.wait(lambda: any(each.first.rule.name == "dead-acting" for each in problems.findings.lines))
    continuity.bar.slider.setValue(0)
    studio.type("ada", view.filter)
    assert names(view) == ["Ada"]
    studio.trigger("Problems")
    studio.settle()
    table = studio.problems.table
    table.selectRow([each.first.rule.name for each in table.rows.items].index("dead-acting"))
    studio.press_button("Open the ledger")
    assert continuity.focus.scene.name == "Dawn"
    slip = "In “Dawn”, Bram has been dead since “Night”, but has the new possession “oar”."
    assert (spoken(view), view.history.slip.text()) == (f"oar (new in this scene); brass key; {slip}", slip)
    studio.settle()
    assert view.history.height() > 100
    studio.press_button("Delete the change")
    studio.wait(lambda: all(each.first.rule.name != "dead-acting" for each in problems.findings.lines))

    view.grid.horizontalHeader().sectionClicked.emit(list(Category).index(Category.STATUS))
    assert names(view) == ["Bram", "Ada"]
    studio.trigger("Hide or show the tree")  # which leaves too little room for every category
    studio.wait(lambda: Category.POSTURE in view.grid.folded)
    entries = len(library.all(Entry))
    studio.trigger("Write the state")
    studio.dismiss(studio.dialog(StateForm), "Write")
    studio.wait(lambda: len(library.all(Entry)) == entries + 2)
    studio.trigger("Undo")
    assert (len(library.all(Entry)), library.all(Book)) == (entries, books)
    studio.trigger("Export the ledger as CSV", studio.menu("story.files"))
    studio.pick_file(studio.folder / "out.csv")
    studio.settle()
    assert '"Night","Ada","possession","add","rope"' in (studio.folder / "out.csv").read_text("utf-8")


def test_a_change_is_recorded_by_form_and_leads_to_its_message(studio):
    records = [*mill_records(), *chat_records("We set out.", "I found an oar.")]
    scratch = Library(records)
    scenes = add_chat_scenes(scratch, Story(name="Trip"), scratch.all(Chat)[0], 5)
    studio.open([*records, *scenes.put]).trigger("Continuity")
    library = studio.library
    studio.show_story_view("Ledger")
    view = studio.story_view("Ledger")
    for name in ("Ada", "Pilot"):
        studio.press_button("Record a change…")
        form = studio.dialog(ChangeForm)
        form.entity.clear()
        studio.press_button("Record", form)
        assert "needs the name" in form.complaint.text()
        form.entity.setText("ada")
        assert form.kind.isEnabled() == (name == "Ada")
        form.entity.setText(name)
        studio.choose(form.kind, "Object")
        form.value.setText(f"{name}’s boat")
        form.message.setCurrentIndex(2)
        studio.dismiss(form, "Record")
        studio.settle()
    assert names(view) == ["Ada", "Pilot"]
    studio.trigger("Merge into", view.entity_button.menu())
    studio.dismiss(studio.dialog(ChoiceForm), "Merge")
    studio.settle()
    (ada,) = library.all(Entity)
    assert ada.kind == "object"
    view.commands.edit_entity(ada)
    form, entry = studio.dialog(EntityForm), library.all(Entry)[-1]
    studio.type(entry.label, form.search)
    studio.dismiss(form, "Save")
    studio.settle()
    assert library.all(Entity) == [replace(ada, aliases=["Pilot"], entry_id=entry.id)]

    view.mode.setCurrentIndex(1)
    view.all_changes.table.selectRow(1)
    studio.press_button("Edit the change")
    form = studio.dialog(ChangeForm)
    form.value.setText("ashore")
    studio.dismiss(form, "Save")
    studio.settle()
    assert state_in(library) == {"Ada": {"location": ["ashore"]}}
    studio.press_button("Read the message")
    chat = studio.story_view("Scenes").editor.messages
    assert chat.isVisible()
    assert chat.message_at_cursor() == library.all(Message)[-1]


def test_long_values_wrap_and_an_object_shows_who_holds_it(studio):
    facts = ["the miller has kept a second set of books since the flood", "Bram cannot swim and told nobody"]
    rows = [f"Quay,Ada,knowledge,add,{each}" for each in facts]
    studio.open(contents_of(*VOYAGE[:4], *rows, "Quay,Brass key,appearance,set,bent", *VOYAGE[4:]).story)
    ledger, continuity = ledger_in(studio.library), studio.story
    studio.reveal(ledger.entity_named("brass key").id)
    studio.settle()
    view = studio.story_view("Ledger")
    assert spoken(view) == "with Bram (from their possessions)"
    continuity.bar.slider.setValue(0)
    assert spoken(view) == "with Ada (from their possessions)"

    grid = view.grid
    grid.go_to(ledger.entity_named("Ada").id, Category.KNOWLEDGE)
    area = grid.visualRect(grid.currentIndex()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
    chips = grid.chips.lay_out(area, grid.cells.values(grid.currentIndex()))
    assert [" ".join(each.texts) for each in chips] == facts
    assert len(chips[0].texts) > 1


def test_a_slip_stays_marked_for_as_long_as_its_value_is_held(studio):
    studio.open(
        contents_of(
            *VOYAGE[:4], "Quay,Cleo,possession,add,brass key", *VOYAGE[4:], "Dawn,Cleo,possession,set,oar"
        ).story
    )
    studio.reveal(ledger_in(studio.library).entity_named("Cleo").id)
    view, slider = studio.story_view("Ledger"), studio.story.bar.slider
    view.grid.go_to(view.grid.cell[0].id, Category.POSSESSION)
    slider.setValue(1)
    studio.wait(lambda: "which Ada holds too" in view.history.slip.text())
    assert "which Ada holds too" in spoken(view)
    slider.setValue(2)
    assert (spoken(view), view.history.slip.text()) == ("oar (new in this scene)", "")


def test_a_young_ledger_opens_the_columns_that_fit_and_adds_to_a_list(studio):
    studio.open(contents_of(*VOYAGE[:2]).story)
    studio.reveal(studio.library.all(Entity)[0].id)
    grid = studio.settle().story_view("Ledger").grid
    assert not grid.folded
    studio.trigger("Hide or show the tree")
    studio.wait(lambda: grid.folded)
    assert (Category.KNOWLEDGE in grid.folded, Category.EMOTIONAL in grid.folded) == (False, True)
    assert grid.horizontalScrollBar().maximum() == 0
    studio.press_button("Record a change…")
    form = studio.dialog(ChangeForm)
    studio.choose(form.category, "Possession")
    form.value.setText("oar")
    studio.dismiss(form, "Record")
    studio.wait(lambda: state_in(studio.library)["Ada"]["possession"] == ["brass key", "oar"])


def test_a_ledgers_encoding_can_be_corrected(studio):
    path = studio.folder / "more.csv"
    path.write_bytes(csv_text("Dawn,Ada,location,set,az erdő hűvös mélyén").encode("cp1250"))
    studio.open(contents_of(*VOYAGE).story)
    studio.reveal(studio.library.all(Entity)[0].id)
    studio.settle().story_view("Ledger").commands.import_csv()
    studio.pick_file(path)
    studio.settle().press_button("Change the encoding…")
    dialog = studio.dialog(EncodingDialog)
    studio.choose(dialog.encodings, "cp1252 (Western)")
    studio.dismiss(dialog, "Import again")
    values = [each.value for each in studio.settle().library.all(StateChange)]
    assert [each for each in values if each.startswith("az ")] == ["az erdõ hûvös mélyén"]
