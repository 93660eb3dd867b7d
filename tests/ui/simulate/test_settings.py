"""The profile's settings for what surrounds the scan."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

from studio.formats.sillytavern import generation_settings as declared
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.profile import Profile
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.simulate.settings.embedding_dialog import EmbeddingDialog
from tests.ui.driver import CTRL
from tests.ui.shell.test_access import every_tab, nameless

pytestmark = pytest.mark.usefixtures("vocabularies")

ODA = Card(id="oda", values={"name": "Oda"}, file_name="oda")
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def settings_page(studio, title, **settings):
    profile = Profile(id="mine", tokenizer="estimate", settings=settings)
    studio.simulate("Is the wheel old?", "The market is.", extra=[ODA, profile]).trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    dialog.activateWindow()
    studio.wait(dialog.isActiveWindow)
    return go_to(dialog, title)


def go_to(dialog, title):
    dialog.contents.setCurrentItem(dialog.contents.findItems(title, Qt.MatchFlag.MatchExactly)[0])
    return dialog.pages[title]


def stored(studio, field):
    return studio.session.resolved.profile.get(field)


def test_every_field_has_an_editor_and_looking_changes_nothing(studio):
    odd = [{"scriptName": 7, "placement": "2", "trimStrings": [3], "minDepth": "x", "substituteRegex": []}, 4]
    dialog = settings_page(
        studio,
        "Lore",
        regex_scripts=odd,
        character_notes=[{}],
        prompts=[{}],
        prompt_order=[{"identifier": 1}],
    ).window()
    before, shown = studio.session.resolved.profile, set()
    assert len(dialog.pages) == 2
    for title in {each.section for each in declared.GENERATION_SETTINGS}:
        shown |= set(go_to(dialog, title).editors)
        for _ in every_tab(dialog, []):
            assert not nameless(dialog)
    # These have editors of their own, which the tests below use.
    lists = {
        declared.CHARACTER_NOTES,
        declared.TAG_MAP,
        declared.TAGS,
        declared.PROMPTS,
        declared.PROMPT_ORDER,
    }
    scripts = dialog.pages[declared.SCRIPT_SECTION].scripts
    assert {*shown, *lists, *scripts} == set(declared.GENERATION_SETTINGS)
    assert studio.session.resolved.profile is before
    studio.choose(dialog.attributes["host"].control, "terva")
    assert dialog.contents.count() == 2


def test_a_fraction_and_the_embeddings_are_set_from_the_vectors_page(studio):
    page = settings_page(studio, "Vectors")
    box = page.editors[declared.VECTOR_THRESHOLD].control
    for typed in ("1", "0.41"):
        box.setFocus()
        box.selectAll()
        studio.type(typed)
        assert stored(studio, declared.VECTOR_THRESHOLD) == float(typed)
    assert "are off" in page.state.text()
    studio.press_button("Embeddings…", page)
    dialog = studio.dialog(EmbeddingDialog)
    studio.choose(dialog.mode, "An OpenAI")
    dialog.address.setText("http://127.0.0.1:8080/v1")
    dialog.accept()
    studio.wait(lambda: "endpoint" in page.state.text())


def test_an_empty_text_differs_from_sillytaverns_own(studio):
    page = settings_page(studio, declared.PROMPT_SECTION)
    page.findChild(QTabBar).setCurrentIndex(1)
    editor = page.editors[declared.NEW_CHAT]
    assert editor.control.placeholderText() == "SillyTavern’s own text"
    studio.type("x", editor.control)
    studio.press(Qt.Key.Key_Backspace)
    assert (stored(studio, declared.NEW_CHAT), editor.control.placeholderText()) == ("", "")
    studio.press_button("Reset", editor)
    assert stored(studio, declared.NEW_CHAT) is None


def test_variables_are_added_and_removed(studio):
    page = settings_page(studio, "Variables", chat_variables={"hp": 10})
    editor = page.editors[declared.CHAT_VARIABLES]
    studio.press_button("Add a variable", editor)
    studio.type("hp")
    assert editor.problem.isVisible()
    studio.type("Most")
    studio.type("12", editor.rows[1].value)
    assert stored(studio, declared.CHAT_VARIABLES) == {"hp": 10, "hpMost": "12"}
    studio.press_button("Remove the variable", editor.rows[0])
    assert stored(studio, declared.CHAT_VARIABLES) == {"hpMost": "12"}


def test_tags_go_by_name_in_the_profile_and_in_a_filter(studio):
    page = settings_page(
        studio, "Groups", tags=[{"id": "17", "name": "miller"}], disabled_members=["far.png"]
    )
    studio.choose(page.tags.card, "Oda")
    studio.type("miller,old,", page.tags.tags)
    assert stored(studio, declared.TAG_MAP) == {"oda.png": ["17", "old"]}
    page.editors[declared.MUTED].control.item(1).setCheckState(CHECKED)
    assert stored(studio, declared.MUTED) == ["far.png", "oda.png"]
    studio.dismiss(page.window(), "Done")
    studio.reveal("Wheel")
    editor = studio.settle().page.rules.editors[fields.CHARACTER_FILTER]
    studio.trigger("miller", editor.tag_menu)
    assert studio.entry("Wheel").get(fields.CHARACTER_FILTER)["tags"] == ["17"]
    assert editor.tags.keys() == ["miller"]


def test_a_character_gets_a_note(studio):
    notes = settings_page(studio, declared.NOTE_SECTION).notes
    studio.press_button("Add", notes)
    studio.choose(notes.editors["name"].control, "Oda")
    studio.choose(notes.editors["position"].control, "After")
    studio.type("Be brief.", notes.editors["prompt"].control)
    assert stored(studio, declared.CHARACTER_NOTES) == [
        {"name": "oda", "prompt": "Be brief.", "useChara": True, "position": 2}
    ]


def test_prompts_are_switched_moved_and_added_and_unlisted_ones_stay(studio):
    unlisted = {"identifier": "spare", "content": "Unused."}
    editor = settings_page(studio, declared.PROMPT_SECTION, prompts=[unlisted]).prompts
    assert not editor.remove.isEnabled()
    editor.list.item(1).setCheckState(UNCHECKED)
    studio.click(editor.down)
    assert stored(studio, declared.PROMPT_ORDER)[:2] == [
        {"identifier": "worldInfoBefore", "enabled": False},
        {"identifier": "main", "enabled": True},
    ]
    studio.press_button("Add", editor)
    studio.type("Style")
    studio.choose(editor.editors["injection_position"].control, "In the chat")
    editor.editors["injection_depth"].control.setValue(1)
    kept, added = stored(studio, declared.PROMPTS)
    assert (kept, added["name"], added["injection_position"], added["injection_depth"]) == (
        unlisted,
        "Style",
        1,
        1,
    )
    studio.click(editor.remove)
    assert stored(studio, declared.PROMPTS) == [unlisted]


def test_a_script_keeps_its_unknown_keys_and_its_removal_is_undone(studio):
    script = {"scriptName": "Old", "findRegex": "", "placement": [0, 2], "own": 1}
    page = settings_page(studio, declared.SCRIPT_SECTION, regex_scripts=[script])
    editor = page.scripts[declared.SCRIPTS]
    studio.choose(editor.editors["when"].control, "Prompt only")
    studio.press_button("Entries", editor)
    studio.type("a, b", editor.editors["trimStrings"].control)
    studio.press(Qt.Key.Key_Return)
    studio.type("c")
    editor.list.item(0).setCheckState(UNCHECKED)
    changed = {"placement": [2, 5, 0], "trimStrings": ["a, b", "c"], "disabled": True}
    expected = [{**script, **changed, "promptOnly": True, "markdownOnly": False}]
    assert stored(studio, declared.SCRIPTS) == expected
    studio.click(editor.remove)
    assert stored(studio, declared.SCRIPTS) == []
    studio.press(Qt.Key.Key_Z, CTRL)
    assert editor.items == stored(studio, declared.SCRIPTS) == expected

    cards = page.editors[declared.SCRIPTED_CARDS]
    page.findChild(QTabBar).setCurrentIndex(2)
    studio.press_button("Every card", cards)
    cards.control.item(0).setCheckState(UNCHECKED)
    assert stored(studio, declared.SCRIPTED_CARDS) == ["oda.png"]
