from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from studio.continuity.extraction.scene import Extraction, Proposal, ProposalKind
from studio.continuity.records import Category, Entity, Scene, StateChange, Story
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.ui.story.story_commands import ChatScenesDialog
from studio.workflows.story.llm import proposals
from tests.continuity.ledgers import state_in
from tests.ui.driver import CTRL, LEFT

KEY = Qt.Key
CHAT = (
    ("Seraphina", "*I walk into the tavern.* 🔔 *I pick up the brass key.*"),
    ("Bram", "*Bram is tired of waiting.* “You are late.”"),
    ("Seraphina", "*I give the brass key to Bram.*"),
    ("Bram", "*Bram dies.*"),
    ("Oda", "*The next morning, Oda waves at Sera.*"),
    ("Bram", "*Bram laughs.*"),
)


def chat_of(said):
    messages = [
        Message(id=f"m{at}", chat_id="c", place=at, name=name, text=text)
        for at, (name, text) in enumerate(said)
    ]
    return [Chat(id="c", name="Night"), *messages]


def begin(studio, said=CHAT):
    studio.open(chat_of(said)).trigger("New story from a chat")
    dialog = studio.dialog(ChatScenesDialog)
    studio.wait(dialog.accept_button.isEnabled)
    studio.dismiss(dialog, "Add the scenes")
    studio.wait(studio.story.isVisible)
    return settled(studio)


def settled(studio):
    view = studio.story_view("Read")
    studio.wait(lambda: view.margin.job.is_current and studio.engine.problems.is_current)
    return view


def decide(studio, *keys):
    for key in keys:
        studio.press(key)
        settled(studio)


def waiting(view):
    return [each.text for each in view.margin.waiting]


def spot(view, at, offset):
    view.prose.go_to(at, offset)
    page = view.prose.page(at)
    points = (QPoint(x, page.top_of(offset) + 8) for x in range(24, 900))
    return view.prose.point_of(at, next(each for each in points if page.offset_at(each) == offset))


def drag_over(studio, view, at, words):
    start = view.prose.passages[at].text.index(words)
    first, last = spot(view, at, start), spot(view, at, start + len(words))
    studio.qtbot.mousePress(view.prose.viewport(), LEFT, pos=first)
    studio.qtbot.mouseMove(view.prose.viewport(), last)
    studio.qtbot.mouseRelease(view.prose.viewport(), LEFT, pos=last)


def hover(view, at, words):
    point = spot(view, at, view.prose.passages[at].text.index(words) + 1)
    viewport = view.prose.viewport()
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.Type.ToolTip, point, viewport.mapToGlobal(point)))
    text = QToolTip.text()
    QToolTip.hideText()
    return text


def test_a_chat_is_reviewed_with_one_key_for_each_proposal(studio):
    view = begin(studio)
    library = studio.library
    assert [each.name for each in library.all(Entity)] == ["Seraphina", "Bram", "Oda"]
    assert [each.name for each in studio.story.focus.line.scenes] == ["The tavern", "The next morning"]
    assert not studio.panel.isVisible()
    decide(studio, KEY.Key_A)
    assert not library.all(StateChange)

    decide(studio, KEY.Key_N, KEY.Key_R, KEY.Key_A)
    assert view.review.note.text == "Seraphina · possession: − brass key\nBram · possession: + brass key"
    decide(studio, KEY.Key_A, KEY.Key_A, KEY.Key_A)
    assert state_in(library, 1) == {"Bram": {"possession": ["brass key"], "status": ["dead"]}}
    assert library.all(Entity)[0].aliases == ["Sera"]
    assert "dead" not in hover(view, 2, "Bram")
    assert "Status: dead" in hover(view, 3, "Bram")

    assert waiting(view) == ["Bram acts, but is dead."]
    studio.restart().trigger("Continuity")
    view = settled(studio)
    assert len(waiting(view)) == 1
    studio.trigger("Show rejected", view.findChild(type(studio.menu("story"))))
    assert waiting(view)[0] == "Seraphina · location: tavern"
    studio.trigger("Write")
    assert studio.panel.isVisible()


def test_a_slip_is_opened_from_problems_and_has_three_ways_out(studio):
    view = begin(studio, CHAT[3:])
    decide(studio, KEY.Key_N, KEY.Key_A)
    studio.trigger("Problems")
    studio.settle()
    lines = [each for each in studio.engine.problems.findings.lines if each.first.at_message]
    studio.problems.detail.show_line(lines[0], lines, is_silenced=False)
    studio.problems.detail.open()
    assert view.isVisible()
    assert (view.prose.current, view.review.note.text.endswith("but is dead.")) == (2, True)
    decide(studio, KEY.Key_G)
    assert (view.prose.current, view.review.note.text) == (0, "Bram · status: dead")
    decide(studio, KEY.Key_N, KEY.Key_R)
    assert not waiting(view)
    studio.press(KEY.Key_Z, CTRL)
    decide(studio, KEY.Key_N, KEY.Key_A)
    assert (waiting(view), state_in(studio.library, 2)["Bram"]["status"]) == ([], ["alive"])


def test_selected_words_are_recorded_in_the_order_of_the_text(studio):
    view = begin(studio, [("Oda", "🔔 Bram is tired. Soon he is <b>cheerful</b>."), ("Bram", "*I am sad.*")])
    for at, words in ((1, "sad"), (0, "<b>cheerful</b>"), (0, "tired")):
        drag_over(studio, view, at, words)
        assert (view.record_bar.entity.text(), view.record_bar.value.text()) == ("Bram", words)
        decide(studio, KEY.Key_0)
    changes = sorted(studio.library.all(StateChange), key=lambda each: each.place)
    assert [(each.message_id, each.value, each.passage) for each in changes] == [
        ("m0", "tired", "🔔 Bram is tired."),
        ("m0", "<b>cheerful</b>", "Soon he is <b>cheerful</b>."),
        ("m1", "sad", "I am sad."),
    ]
    assert "Emotional: tired" in hover(view, 0, "Bram")
    assert view.cast.members.items[1].state == {Category.EMOTIONAL: ("<b>cheerful</b>",)}


def test_a_proposal_is_corrected_before_it_is_recorded(studio):
    view = begin(studio, [("Oda", "*I pick up the key.*")])
    decide(studio, KEY.Key_N, KEY.Key_E)
    studio.type("iron ring")
    studio.press_button("Record as possession")
    settled(studio)
    assert (state_in(studio.library, 1), waiting(view)) == ({"Oda": {"possession": ["iron ring"]}}, [])


def test_a_long_story_lays_out_what_is_in_sight_and_the_slider_follows(studio):
    view = begin(studio, [("Oda" if at != 300 else "Bram", f"Line {at}. " * 30) for at in range(400)])
    bar, focus = view.prose.verticalScrollBar(), studio.story.focus
    bar.setValue(bar.maximum())
    assert (view.prose.current, focus.scene) == (399, focus.line.scenes[-1])
    studio.story.bar.slider.setValue(5)
    assert view.prose.current == 100
    assert len(view.prose._pages) < 80
    row = next(at for at, each in enumerate(view.cast.members.items) if each.entity.name == "Bram")
    strip = view.cast.strip(view.cast.visualRect(view.cast.members.index(row, 0)))
    studio.qtbot.mouseClick(view.cast.viewport(), LEFT, pos=strip.center())
    assert (view.prose.current, view.place.text()) == (300, "After message 301")


def test_a_models_changes_join_the_review_and_the_view_outlives_its_story(studio):
    scene = Scene(story_id="s", name="One", text="Oda knows the secret of the mill now.")
    studio.open([Story(id="s", name="S"), scene]).trigger("Continuity")
    fact = Proposal(ProposalKind.CHANGE, "the secret", "knows the secret of the mill", entity="Oda")
    found = (Proposal(ProposalKind.SUMMARY, "Told."), fact, replace(fact, text="wrong"))
    basis = studio.story.focus.line.basis(scene.id)
    studio.session.apply(proposals.keep(Extraction(scene.id, basis, "small", found)))
    view = settled(studio)
    view.setFocus()
    decide(studio, KEY.Key_N, KEY.Key_A, KEY.Key_R)
    assert [(each.value, each.model) for each in studio.library.all(StateChange)] == [("the secret", "small")]
    assert [each.ticked for each in proposals.pending(studio.library, scene).proposals] == [True, True, False]
    assert not waiting(view)
    studio.trigger("Delete the story")
    assert studio.settle().story.empty.isVisible()


def test_every_category_fits_a_small_screen(studio):
    view = begin(studio)
    drag_over(studio, view, 1, "tired")
    studio.qtbot.wait(1)
    assert all(
        each.visibleRegion().boundingRect() == each.rect() for each in view.record_bar.categories.values()
    )
    decide(studio, KEY.Key_0)
    grid = studio.show_story_view("Ledger").grid
    studio.qtbot.wait(1)
    assert (grid.folded, grid.horizontalScrollBar().maximum(), studio.window.width()) == (set(), 0, 1280)


def test_what_is_taken_in_one_sentence_is_handed_over_in_the_next(studio):
    begin(studio, [("Bram", "Hello."), ("Oda", "*I pick up the brass key. I give the brass key to Bram.*")])
    decide(studio, KEY.Key_N, KEY.Key_A, KEY.Key_A)
    assert state_in(studio.library, 1) == {"Bram": {"possession": ["brass key"]}}


def test_a_message_after_the_last_scene_gets_one_when_a_fact_rests_on_it(studio):
    view = begin(studio, [("Oda", "Hello.")])
    studio.session.apply(Edit("", [Message(chat_id="c", place=9, name="Bram", text="*I pick up the key.*")]))
    assert waiting(settled(studio)) == ["New character: Bram", "Bram · possession: + key"]
    decide(studio, KEY.Key_N, KEY.Key_A, KEY.Key_A)
    assert (state_in(studio.library, 2), waiting(view)) == ({"Bram": {"possession": ["key"]}}, [])
    assert studio.story.focus.number == 1


def test_words_are_selected_and_recorded_with_the_keyboard_alone(studio):
    view = begin(studio, [("Oda", "Hm."), ("Bram", "*I am 🔔 very tired.*")])
    shift, values = Qt.KeyboardModifier.ShiftModifier, []
    for key in (*[(KEY.Key_Right,)] * 6, *[(KEY.Key_Left, shift)] * 2, (KEY.Key_Right, shift)):
        studio.press(*key)
        values.append(view.record_bar.value.text())
    assert values == ["Hm", "I", "am", "🔔", "very", "tired", "very tired", "🔔 very tired", "very tired"]
    decide(studio, KEY.Key_0)
    assert state_in(studio.library, 1) == {"Bram": {"emotional": ["very tired"]}}


def test_a_stale_change_is_marked_in_the_margin_until_it_is_confirmed(studio):
    view = begin(studio, [("Oda", "*I pick up the key.*")])
    decide(studio, KEY.Key_N, KEY.Key_A)
    studio.session.apply(Edit("", [replace(studio.library.all(Message)[0], text="*I leave the key.*")]))
    (note,) = (each for each in settled(studio).margin.notes(0) if not each.is_open)
    assert "text has changed" in note.text
    view.review.choose(note)
    decide(studio, KEY.Key_A)
    assert view.review.note.text == "Oda · possession: + key"


def test_the_next_proposal_is_ready_before_the_whole_story_is_read_again(studio):
    view = begin(
        studio, [("Bram", "Hello."), ("Oda", "*I pick up the brass key. I give the brass key to Bram.*")]
    )
    early = []

    def look():
        if (note := view.review.note) and view.margin.is_fresh(note) and not view.margin.job.is_current:
            early.append(note.text)

    view.review.chosen.connect(look)
    decide(studio, KEY.Key_N, KEY.Key_A)
    assert early == ["Oda · possession: − brass key\nBram · possession: + brass key"]
