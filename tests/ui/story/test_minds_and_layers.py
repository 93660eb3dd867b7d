import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from studio.continuity.records import Memory, Mind, MindTurn, Scene
from studio.formats.stories.tracked_items import merge_into_world
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.story.minds.export_dialog import MindExportDialog
from studio.ui.story.minds.view import MindsView
from studio.ui.story.workspace import VIEWS
from studio.workflows.story import stories
from studio.workflows.story.memories import memories
from tests.support.layered_story import TEXTS, story_records
from tests.support.world import chat_records, write_json


def rows(shown):
    return [shown.list.item(row).text() for row in range(shown.list.count())]


def test_a_mind_is_guided_stepped_through_and_exported(studio, tmp_path):
    studio.open([*chat_records(*TEXTS), *story_records()]).trigger("New mind")
    studio.dialog()
    studio.type("Ren")
    studio.press(Qt.Key.Key_Return)
    studio.activate()
    view = studio.settle().window.findChild(MindsView)
    form, session = view.form, studio.session
    assert view.isVisible()
    assert view.chooser.currentText() == "Ren"
    for box in view.sizes:
        box.setValue(1)

    studio.type("Home.", form.fills)
    studio.press_button("Record the turn")
    assert view.turns.count() == 1  # neither an impression nor absence was given
    studio.choose(view.message, "After message 7")
    studio.type("Loud.", form.impression)
    studio.press(Qt.Key.Key_Return)
    assert (rows(view.impressions), rows(view.mindspace)) == (["Loud.  (judged now)"], ["Home."])
    studio.choose(form.verdict, "Yes, and replace: Home.")
    studio.type(" Always.", form.promotion)
    studio.click(form.absent)
    studio.press_button("Record the turn")
    assert (rows(view.impressions), rows(view.mindspace)) == ([], ["Loud. Always."])
    assert [each.message_id for each in studio.library.all(MindTurn)[-2:]] == ["m6", "m6"]

    studio.press_button("Earlier turn", view)
    assert rows(view.mindspace) == ["Home.  (gone)", "Loud. Always.  (promoted)"]
    view.sizes[0].setValue(2)
    assert "Not used" in view.warning.text()
    studio.press_button("Delete the turn")
    assert view.turns.count() == 2
    session.undo()
    assert view.turns.count() == 3

    messages = studio.library.transcript("day").messages
    session.apply(stories.set_range(studio.library.get(Scene, "s2"), messages[5], messages[6]))
    session.navigator.to_record.emit(studio.library.all(MindTurn)[-1].id)
    studio.press_button("It is still true", view)
    assert not view.confirm.isVisible()

    studio.trigger("Export the mind", studio.menu("story.files"))
    dialog = studio.dialog(MindExportDialog)
    studio.press_button("Copy this field", dialog)
    assert QGuiApplication.clipboard().text() == "Background Mindspace: Ren"
    world = write_json(tmp_path / "world.json", {"title": "Mill", "trackedItems": []})
    studio.press_button("Merge into a world file…", dialog)
    studio.pick_file(world)
    studio.settle().dismiss(dialog, "Done")
    assert len(json.loads(world.read_bytes())["trackedItems"]) == 2
    assert not merge_into_world(view.commands.mind, world)
    assert json.loads((tmp_path / "world.json.bak").read_bytes()) == {"title": "Mill", "trackedItems": []}
    assert [each.impressions_size for each in studio.restart().library.all(Mind)] == [3, 2]


def test_layers_join_the_simulator_and_leave_the_verdicts_alone(studio):
    simulate = studio.simulate(*TEXTS, extra=story_records()).simulator
    pane, verdicts = simulate.turn_pane, studio.verdicts()
    assert not (pane.layer_meter.isVisible() or pane.tabs.isTabVisible(3))

    simulate.setup_bar.edit_profile()
    dialog = studio.dialog(ProfileDialog)
    dialog.contents.setCurrentRow(dialog.contents.count() - 1)
    for name in ("Minds", "Summaries", "Ledger", "Memories"):
        studio.press_button(name, dialog)
    dialog.layers.editors["layer_ledger_budget"].control.setValue(16)
    studio.dismiss(dialog, "Done")
    assert studio.settle().verdicts() == verdicts
    assert pane.layer_meter.usage.text().endswith("/ 1,116 tokens · 1 dropped")
    assert len(simulate.timeline.map.layers) == 4

    pane.tabs.setCurrentIndex(1)
    prompt = pane.prompt.toPlainText()
    places = [prompt.index(each) for each in ("Pim: poss", "<b>weir</b>", "A stranger.", "Pim, the flour!")]
    assert places == sorted(places)
    studio.session.apply(stories.set_summary(studio.library, studio.library.get(Scene, "s2"), "All is dry."))
    studio.settle()
    assert "All is dry." in pane.prompt.toPlainText()

    memory = next(each for each in studio.library.all(Memory) if each.text == "The weir broke.")
    studio.session.apply(memories.update(studio.library, memory, text="The weir burst."))
    studio.settle()
    assert "The weir broke." in prompt
    assert "The weir burst." in pane.prompt.toPlainText()

    pane.tabs.setCurrentIndex(3)
    assert pane.layers.tree.topLevelItem(1).child(1).text(1).startswith("no room")
    pane.step(-3)
    assert pane.layers.tree.topLevelItem(2).text(1) == "nothing on this turn"


def test_the_first_turn_to_be_picked_is_shown(studio):
    studio.open([*chat_records(*TEXTS), *story_records()]).trigger("Continuity")
    studio.show_story_view("Minds")
    view = studio.story_view("Minds")
    view.turns.setCurrentRow(0)
    assert (view.title.text(), studio.story.focus.number) == ("Turn 1", 0)


def test_no_view_of_a_story_needs_more_height_than_a_small_screen_leaves_it(studio):
    continuity = studio.open([*chat_records(*TEXTS), *story_records()]).story
    assert max(continuity.view(kind).minimumSizeHint().height() for kind in VIEWS) < 440
