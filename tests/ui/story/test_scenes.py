from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from studio.continuity.records import Memory, Scene, Story
from studio.ui.story.story_commands import ChatScenesDialog
from tests.ui.driver import CTRL, LEFT


def names(studio):
    return [scene.name for scene in studio.story.focus.line.scenes]


def test_scenes_are_written_split_moved_and_deleted(mill):
    mill.trigger("Continuity")
    mill.press_button("Write a scene")
    view = mill.story_view("Scenes")
    editor = view.editor
    mill.type("Dawn")
    mill.type("Oda wakes.", editor.summary)
    editor.text.insertPlainText("🔔 The wheel stops. Noon")
    assert editor.stale_strip.isVisible()
    mill.press_button("It is still true")
    assert not editor.stale_strip.isVisible()

    editor.text.setFocus()
    mill.press(Qt.Key.Key_Left, CTRL)
    mill.press_button("Split here")
    assert [scene.text for scene in mill.story.focus.line.scenes] == [
        "🔔 The wheel stops.",
        "Noon",
    ]
    view.list.setFocus()
    mill.press(Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    assert (names(mill), editor.title.text()) == (["Dawn (2)", "Dawn"], "Dawn")
    mill.press(Qt.Key.Key_Delete)
    assert (names(mill), editor.text.text()) == (["Dawn (2)"], "Noon")
    mill.press(Qt.Key.Key_Z, CTRL)
    assert [scene.summary for scene in mill.restart().library.all(Scene) if scene.name == "Dawn"] == [
        "Oda wakes."
    ]


def test_a_chat_is_cut_into_scenes_whose_ends_can_move(studio):
    studio.simulate(*"abcde").trigger("New story from a chat")
    dialog = studio.dialog(ChatScenesDialog)
    dialog.length.setValue(3)
    studio.dismiss(dialog, "Add the scenes")
    studio.wait(studio.story.isVisible)
    editor = studio.show_story_view("Scenes").editor
    assert [each.text for each in editor.messages.messages] == ["a", "b", "c"]
    editor.last.setValue(4)
    assert [each.text for each in editor.messages.messages] == ["a", "b", "c", "d"]
    studio.qtbot.mouseClick(
        editor.messages.viewport(), LEFT, pos=editor.messages.viewport().rect().bottomLeft()
    )
    studio.press_button("Split here")
    studio.press_button("Next scene")
    assert ([each.text for each in editor.messages.messages], len(names(studio))) == (["d"], 3)


def test_the_story_menu_fits_a_small_screen_in_one_column(studio):
    menu = studio.open([]).menu("story")
    assert sum(menu.actionGeometry(each).height() for each in menu.actions()) < 650


def test_a_split_says_what_it_moved_and_a_deletion_leaves_the_slider_in_place(studio):
    scenes = [Scene(story_id="s", place=at, name=name, text="One. Two.") for at, name in enumerate("ABC")]
    memory = Memory(story_id="s", scene_id=scenes[2].id, text="Two.")
    studio.open([Story(id="s", name="S"), *scenes, memory]).trigger("Continuity")
    view, news = studio.show_story_view("Scenes"), []
    studio.session.news.connect(news.append)
    view.editor.text.moveCursor(QTextCursor.MoveOperation.Start)
    view.editor.text.find("Two.")
    studio.press_button("Split here")
    assert news[-1].text == "Split “C”. These moved to the second half: 1 memory."
    view.list.moved.emit(0)
    studio.press_button("Delete the scene")
    assert studio.story.focus.scene.name == "A"


def test_a_half_typed_range_does_not_follow_to_a_scene_without_messages(studio):
    studio.simulate(*"abcde").trigger("New story from a chat")
    studio.dismiss(studio.dialog(ChatScenesDialog), "Add the scenes")
    studio.wait(studio.story.isVisible)
    last = studio.show_story_view("Scenes").editor.last
    last.setFocus()
    last.selectAll()
    studio.type("3")
    studio.trigger("New scene")
    assert [scene.chat_id is None for scene in studio.story.focus.line.scenes] == [False, True]
