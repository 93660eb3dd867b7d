import json
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from studio.continuity.records import Category, Entity, Memory, Scene, StateChange, Story, Verb
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.link import InstallLink, remember_link
from studio.ui.sillytavern.commands import SendDialog
from studio.ui.story.arcs.dialog import ArcDialog, ReportDialog
from studio.ui.widgets.dialogs import MessageDialog
from tests.support.arcs import LATER, summary
from tests.support.tavern import Tavern
from tests.support.world import chat_records, mill_records


def begin(studio):
    studio.trigger("Bake an arc")
    return studio.dialog(ArcDialog)


def review(studio, dialog):
    studio.press_button("Review", dialog)
    studio.wait(lambda: dialog.review.isVisible() and dialog.review.firing.text())
    return dialog.review


def finish(studio):
    report = studio.dialog(ReportDialog)
    text = report.message.text()
    studio.dismiss(report, "Done")
    return text


def test_from_a_stored_summary_to_one_undo_step(studio):
    chat, *messages = chat_records("Hello.", "Hm.", "Hm.", "Hm.", "To Vessany!", "Aye.")
    for row, text in ((0, summary(LATER)), (3, summary())):
        messages[row] = replace(messages[row], carried={"extra": {"memory": text}})
    studio.open([*mill_records(), Persona(name="Mara"), Story(name="Tale"), chat, *messages])
    before = studio.library.all(Entry)
    dialog = begin(studio)
    studio.press_button("Copy the prompt", dialog)
    assert "## Open Threads" in QGuiApplication.clipboard().text()
    for wanted in ("The summary is empty.", "Give the arc a title."):
        studio.press_button("Review", dialog)
        studio.wait(lambda wanted=wanted: dialog.message.text() == wanted)
        studio.choose(dialog.inputs.source, "Stored in a chat")
    dialog.inputs.title.setText("The <b>Flood")
    step = review(studio, dialog)
    assert step.firing.text() == "The keys match on 1 of 3 turns in “Day”: 3"
    assert "tokens on every turn" in step.state_cost.text()
    assert "Guide" not in step.draft().keys
    step.state.insertPlainText("Mine. ")
    studio.press_button("Back", dialog)
    review(studio, dialog)
    assert step.diff.toPlainText().count("Mine.") == 1
    assert studio.library.all(Entry) == before
    dialog.remember.setChecked(True)
    studio.press_button("Bake", dialog)
    assert "Created the book “Mara Lore”, and bound it" in finish(studio)
    assert studio.library.all(Entry)[-2].values["content"].startswith("Mine. ")
    assert studio.library.all(Memory)[0].text.startswith("Arc 1 — The <b>Flood. Mara met")
    studio.trigger("Undo")
    assert (studio.library.all(Entry), studio.library.all(Memory)) == (before, [])


def test_scenes_for_a_character_when_there_is_no_persona(studio):
    ours = {"story_id": "s"}
    scenes = [
        Scene(id=name, place=place, name=name, summary=f"It is {name}.", **ours)
        for place, name in enumerate(("Dawn", "Noon", "Dusk"))
    ]
    held = {"entity_id": "e", "category": Category.POSSESSION, "verb": Verb.ADD, **ours}
    changes = [
        StateChange(scene_id=at, value=value, **held)
        for at, value in (("Noon", "the astrolabe"), ("Dusk", "a cutlass"))
    ]
    story = [Story(id="s", name="Tale"), *scenes, Entity(id="e", name="Pim", **ours), *changes]
    studio.open([Card(values={"name": "Guide"}), *story])
    dialog = begin(studio)
    assert dialog.inputs.target.currentText() == "Character: Guide"
    studio.choose(dialog.inputs.source, "Scenes")
    studio.choose(dialog.inputs.last, "Noon")
    dialog.inputs.title.setText("Stars")
    for answer in ("Cancel", "Continue"):
        assert dialog.inputs.isVisible()
        studio.press_button("Review", dialog)
        question = studio.dialog(MessageDialog)
        assert "is short" in question.message.text()
        studio.press_button(answer, question)
    studio.wait(dialog.review.isVisible)
    draft = dialog.review.draft()
    assert draft.keys[:2] == ("Pim", "astrolabe")
    assert "2. **Noon:** It is Noon." in draft.log
    assert "- Pim — possession: the astrolabe." in draft.state
    studio.dismiss(dialog, "Cancel")
    assert not studio.library.all(Entry)


def test_a_ticked_arc_is_sent_and_bound_in_sillytavern(studio, tmp_path):
    tavern = Tavern(tmp_path / "tavern")
    install, settings = FolderInstall(tavern.folder), tavern.folder / "settings.json"
    persona = next(each for each in install.settings().personas() if not each.book_name)
    wanted = json.loads(settings.read_bytes())
    remember_link(InstallLink(str(tavern.folder)))
    studio.open([Persona(name=persona.name)])
    dialog = begin(studio)
    dialog.inputs.summary.show_text(summary())
    dialog.inputs.title.setText("The Flood")
    review(studio, dialog)
    assert not dialog.send.isChecked()
    dialog.send.setChecked(True)
    studio.press_button("Bake", dialog)
    studio.click(studio.dialog(SendDialog).buttons.buttons()[0])
    assert "is bound to the persona" in finish(studio)
    remember_link(None)
    book = f"{persona.name} Lore"
    assert len(json.loads(install.read_book(book))["entries"]) == 2
    wanted["power_user"]["persona_descriptions"].setdefault(persona.avatar, {})["lorebook"] = book
    wanted["power_user"]["persona_description_lorebook"] = book  # it is the active one
    assert json.loads(settings.read_bytes()) == wanted


def test_the_diff_is_shown_once_there_is_an_earlier_state(studio):
    studio.open([Persona(name="Mara")])
    for is_first, text in ((True, summary()), (False, summary(LATER))):
        dialog = begin(studio)
        dialog.inputs.summary.show_text(text)
        dialog.inputs.title.setText("The Flood")
        assert not dialog.writer.isVisible()
        step = review(studio, dialog)
        assert (step.is_new.isVisible(), step.diff.isVisible()) == (is_first, not is_first)
        assert [each in step.diff.toPlainText() for each in ("scar", "sworn")] == [is_first, not is_first]
        studio.press_button("Bake", dialog)
        finish(studio)


def test_a_chats_arc_goes_to_its_player_and_outlasts_a_stray_escape(studio):
    chat, *messages = chat_records("Hello.")
    dialog = begin(
        studio.open([Card(values={"name": "Stranger"}), replace(chat, user_name="Mara"), *messages])
    )
    assert dialog.inputs.home().owner.name == "Mara"
    dialog.inputs.summary.setPlainText(summary())
    for answer, stays in (("Cancel", True), ("Discard", False)):
        studio.qtbot.keyClick(dialog.inputs.summary, Qt.Key.Key_Escape)
        studio.press_button(answer, studio.dialog(MessageDialog))
        studio.qtbot.wait(1)
        studio.wait(lambda stays=stays: (QApplication.activeModalWidget() is dialog) is stays)
