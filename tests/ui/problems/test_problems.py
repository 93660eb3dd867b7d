import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from studio.checks.findings import Line
from studio.checks.problem import Problem, Rule, Severity, Subject
from studio.continuity.records import Scene, Story
from studio.lore import fields
from studio.lore.chat import Chat, Message
from tests.support.world import chat_records, entry, mill_records


def checked(studio):
    studio.wait(lambda: studio.engine.problems.is_current)
    studio.qtbot.wait(1)
    return studio.engine.problems


def listed(studio):
    checked(studio)
    return [(line.first.rule.name, line.first.subject.record_id) for line in studio.problems.table.rows.items]


def test_problems_are_listed_fixed_silenced_and_restored(studio):
    stalls = [entry(name, uid, probability=0) for uid, name in enumerate(("Baker", "Cooper", "Dyer"), 10)]
    studio.open([*mill_records(), entry("<b>Loft", 9, folder="Family", keys=[]), *stalls])
    problems = checked(studio)
    assert studio.tabs.tabText(studio.tabs.count() - 1) == "Problems 4"
    assert problems.worst_inside == dict.fromkeys(("mill", "People", "Family"), Severity.ERROR)

    studio.trigger("Problems")
    everything = listed(studio)
    assert everything == [("no-keys", "<b>Loft"), *(("zero-chance", each.id) for each in stalls)]
    studio.press_button("Silence")
    assert listed(studio) == everything[1:]
    assert problems.worst_inside == {"mill": Severity.WARNING}

    studio.press_button("Set it to 100%")
    assert listed(studio) == everything[2:]
    studio.press_button("Fix all 2 of this rule")
    assert listed(studio) == []
    assert studio.problems.empty.isVisible()
    studio.trigger("Undo")
    assert listed(studio) == everything[2:]

    studio.restart()
    studio.trigger("Problems")
    checked(studio)
    studio.press_button("Show silenced (1)")
    assert listed(studio) == everything[:1]
    studio.press_button("Restore")
    assert listed(studio) == [everything[0], *everything[2:]]
    studio.problems.table.setFocus()
    studio.press(Qt.Key.Key_Return)
    assert studio.page.isVisible()
    assert studio.page.record.id == "<b>Loft"


def test_problems_are_filtered_and_a_choice_of_fix_is_one_undo_step(studio):
    boats = [entry(name, uid, keys=[name, "boat"]) for uid, name in enumerate(("Barge", "Punt", "Skiff"), 10)]
    studio.open([*mill_records(), *boats, entry("Loft", 9, keys=[]), entry("Fair", 9, book="town", keys=[])])
    checked(studio)
    studio.trigger("Problems")
    studio.choose(studio.problems.rule_filter, "No keys (2)")
    assert listed(studio) == [("no-keys", "Loft"), ("no-keys", "Fair")]
    studio.choose(studio.problems.book_filter, "Mill (2)")
    assert listed(studio) == [("no-keys", "Loft")]
    studio.press_button("Use the key “Loft”")
    assert listed(studio) == [("shared-key", "Skiff")]

    studio.trigger("Group them", studio.problems.detail.more_button.menu())
    assert listed(studio) == [("no-keys", "Fair")]
    studio.trigger("Undo")
    assert [studio.entry(each.id).get(fields.GROUP) for each in boats] == [""] * 3


def test_a_new_message_is_evidence(studio):
    studio.open([*mill_records(), *chat_records("Hello."), entry("Return", 9, keys=["back"])])
    assert not checked(studio).by_entry
    studio.settle().say("Come back.")
    assert "1 of 2 messages" in checked(studio).by_entry["Return"][0].message


def test_the_open_entry_shows_its_problems_as_it_is_written(mill):
    mill.click_row("Weir")
    checked(mill)
    assert not mill.page.problems.isVisible()
    mill.type("the,", mill.page.keys)
    assert checked(mill).by_entry["Weir"][0].rule.name == "common-word-key"
    mill.press_button("Remove “the”")
    assert mill.entry("Weir").get(fields.KEYS) == ["weir"]
    checked(mill)
    assert not mill.page.problems.isVisible()

    mill.type("{{usr}}", mill.page.text)
    checked(mill)
    mill.press_button("Silence for this entry")
    assert not mill.page.problems.isVisible()
    mill.trigger("Undo")
    assert "{{user}}?" in mill.page.problems.shown[0].message


def test_the_menu_fixes_and_silences_and_a_new_entry_is_left_in_peace(studio):
    studio.open([*mill_records(), entry("Baker", 10, probability=0), entry("Loft", 9, keys=[])])
    menu = studio.submenu("Fi&x or silence")
    studio.click_row("Baker")
    checked(studio)
    studio.trigger("Fix: Set it to 100%", menu)
    assert studio.entry("Baker").get(fields.PROBABILITY) == 100
    studio.trigger("Problems")
    assert listed(studio) == [("no-keys", "Loft")]
    studio.trigger("Silence: No keys", menu)
    assert listed(studio) == []

    for leave in (lambda: studio.click_row("Wheel"), lambda: studio.trigger("Problems")):
        studio.trigger("New entry")
        new_id = studio.page.record.id
        studio.type("Pond")
        assert new_id not in checked(studio).by_entry
        leave()
        assert [each.rule.name for each in checked(studio).by_entry[new_id]] == ["empty-content"]


@pytest.mark.parametrize(
    ("subject", "opening", "selected"),
    [
        (Subject("Loft", "mill", (6, 10)), "Open the passage", "loft"),
        (Subject("dawn", "tale", (2, 6)), "Open the passage", "Mist"),
        (Subject("call", "night", (2, 5)), "Open the passage", "Who"),
        (Subject("call", "night"), "Open the message", "🌙 Who is there?"),
    ],
)
def test_a_problem_opens_the_passage_or_message_that_it_points_at(studio, subject, opening, selected):
    story = [
        Story(id="tale", name="Tale"),
        Scene(id="dawn", story_id="tale", name="Dawn", text="🌊 Mist rose."),
    ]
    night = [
        Chat(id="night", name="Night"),
        Message(id="call", chat_id="night", name="Ren", text="🌙 Who is there?", is_user=True),
    ]
    loft = entry("Loft", 9, keys=[], content="🌊\r\nA  loft.")
    studio.open([*mill_records(), *chat_records("Hi", "Hello", "Well"), *night, *story, loft])
    checked(studio)
    studio.trigger("Problems")
    assert listed(studio.settle()) == [("no-keys", "Loft")]
    line = Line([Problem(Rule("made-up", Severity.HINT, "Made up"), subject, "Look here.")])
    studio.problems.detail.show_line(line, [line], is_silenced=False)
    studio.press_button(opening)
    studio.settle()
    boxes = [each for each in studio.window.findChildren(QPlainTextEdit) if each.isVisible()]
    marked = [each.textCursor().selectedText() for each in boxes]
    if subject.container_id == "tale":
        prose = studio.story_view("Read").prose
        at, start, end = prose.selection
        marked = [prose.passages[at].text[start:end]] * prose.isVisible()
    assert selected in marked
