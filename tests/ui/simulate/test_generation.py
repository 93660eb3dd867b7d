"""Further turns, the note, variables, the request and scripts, through the real engine."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import chat_metadata, further_turns
from studio.lore import card_fields
from studio.lore.card import Card
from studio.lore.profile import Profile
from studio.ui.simulate.note_dialog import NoteDialog
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.simulate.settings.embedding_dialog import EmbeddingDialog
from tests.support.scripted_endpoint import scripted_endpoint, use_keyring_in_memory
from tests.support.world import entry, write_chat, write_json
from tests.ui.driver import LEFT
from tests.ui.simulate.test_settings import go_to

pytestmark = pytest.mark.usefixtures("vocabularies")

CHAT = ("Is the wheel old?", "Ask at the market.", "Thanks.")


def profile(context=8192, **settings):
    return Profile(id="mine", tokenizer="cl100k_base", context=context, settings=settings)


def point_on(studio, number):
    view = studio.chat_view
    cursor = view.document().find(studio.session.resolved.messages[number].text)
    view.setTextCursor(cursor)
    cursor.clearSelection()
    view.setTextCursor(cursor)
    return view.cursorRect().center()


def from_menu(studio, number, submenu, text):
    studio.chat_view.customContextMenuRequested.emit(point_on(studio, number))
    menu = QApplication.activePopupWidget()
    studio.trigger(
        text, next(each for each in menu.findChildren(type(menu)) if each.title().startswith(submenu))
    )
    menu.close()
    studio.settle()


def turns(studio):
    return [(each.kind, each.messages) for each in studio.settle().replays.overview.turns]


def test_further_turns_are_added_stepped_through_and_removed(studio):
    studio.simulate(*CHAT, extra=[entry("Again", 9, constant=True, triggers=["swipe"])])
    from_menu(studio, 1, "Add", "Continue")
    from_menu(studio, 1, "Add", "Swipe")
    assert turns(studio) == [("normal", 1), ("continue", 2), ("swipe", 1), ("normal", 3)]
    visited = []
    for number in (0, 0, 0, 1, 2):
        studio.qtbot.mouseClick(studio.chat_view.viewport(), LEFT, pos=point_on(studio, number))
        fired = studio.settle().verdicts()["Again"][0] == "FIRED"
        visited.append((studio.replays.turn, studio.turn_pane.kind.text(), fired))
    assert visited == [
        (0, "", False),
        (2, "Swipe", True),
        (0, "", False),
        (1, "Continue", False),
        (3, "", False),
    ]

    studio.replays.go_to(2)
    studio.trigger("Go to turn 1", studio.turn_pane.expect_menu)
    studio.turn_pane.pick("Again")
    studio.trigger("This entry should not fire", studio.turn_pane.expect_menu)
    assert [(each.holds, each.turn) for each in studio.settle().engine.tests.findings] == [(True, 0)]

    from_menu(studio, 1, "Remove", "Continue")
    assert turns(studio) == [("normal", 1), ("swipe", 1), ("normal", 3)]
    studio.trigger("Undo")
    assert len(turns(studio)) == 4


def test_compare_leaves_out_the_turns_that_one_host_lacks(studio):
    studio.simulate(*CHAT, extra=[entry("Ask", 9, keys=["thank"])])
    from_menu(studio, 1, "Add", "Swipe")
    studio.simulator.show_view("compare")
    view = studio.simulator.compare_view
    studio.choose(view.bar.chooser, "Host: terva")
    comparison = studio.settle().settle().simulator.compare_view.comparer.comparison
    assert comparison.turn_count == 2
    assert {each.title: each.turns for each in comparison.entries}["Ask"] == (2,)


def test_turns_and_the_note_stay_when_the_chat_is_read_again(mill, tmp_path):
    path, texts = tmp_path / "day.jsonl", ["Hello.", "Go on.", "The wheel.", "Thanks."]
    mill.drop(write_chat(path, *texts, note_prompt="Rain.", note_depth=2, own=1))
    mill.settle().say("Typed here.")
    from_menu(mill, 2, "Add", "Regenerate")
    from_menu(mill, 4, "Add", "Quiet")
    mill.trigger("Author’s note", mill.setup_bar.chat_menu)
    dialog = mill.dialog(NoteDialog)
    box = dialog.editors["note_prompt"].control
    assert (box.text(), dialog.editors["note_depth"].control.number()) == ("Rain.", 2)
    box.selectAll()
    box.insertPlainText("Snow.")
    mill.dismiss(dialog, "Save")

    mill.settle().drop(write_chat(path, *texts, "Bye.", note_prompt="Rain.", note_depth=3, own=2))
    resolved = mill.settle().session.resolved
    assert [(each.text, *further_turns(each)) for each in resolved.messages[2:]] == [
        ("The wheel.", "regenerate"), ("Thanks.",), ("Bye.",), ("Typed here.", "quiet"),
    ]  # fmt: skip
    assert chat_metadata(resolved.chat) == {"note_prompt": "Snow.", "note_depth": 3, "own": 2}


def test_macros_complete_in_the_note_and_the_profiles_texts_which_take_line_breaks(studio):
    def complete(dialog, box):
        dialog.activateWindow()
        box.setFocus()
        studio.wait(box.hasFocus)
        studio.type("{{weekd")
        studio.qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
        studio.qtbot.keyClick(box, Qt.Key.Key_Return)

    studio.simulate(*CHAT, extra=[profile()]).trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    for field in (declared.NOTE, declared.JOIN_PREFIX):
        complete(dialog, go_to(dialog, field.section).editors[field].control)
        assert studio.session.resolved.profile.get(field) == "{{weekday}}\n"
    studio.dismiss(dialog, "Done")
    studio.settle().trigger("Author’s note", studio.setup_bar.chat_menu)
    dialog = studio.dialog(NoteDialog)
    complete(dialog, dialog.editors["note_prompt"].control)
    assert dialog.note["note_prompt"].count("{{weekday}}") == 2
    studio.dismiss(dialog, "Cancel")


def test_variables_show_their_writer_and_open_it(studio):
    counter = entry("Counter", 9, keys=["old"], content="{{incvar::asked}}")
    pane = studio.simulate(*CHAT, extra=[counter, profile(global_variables={"season": "<b>"})]).turn_pane
    pane.tabs.setCurrentIndex(2)
    table = pane.variables.table

    def cells():
        model = studio.settle() and table.rows
        return {
            model.index(row, 0).data(): [model.index(row, column).data() for column in range(1, 5)]
            for row in range(model.rowCount())
        }

    assert cells() == {"asked": ["1", "Chat", "Counter", "turn 1"], "season": ["<b>", "Global", "", "start"]}
    pane.step(-1)
    assert cells()["asked"][-1] == "this turn"
    writer = table.rows.index([each.name for each in table.rows.items].index("asked"), 3)
    studio.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(writer).center())
    assert (studio.shell.workspace_name, studio.page.record.id) == ("write", "Counter")


def test_the_request_shows_roles_tokens_and_what_was_trimmed(studio):
    chat = ["Long ago. " * 60, "<i>Yes.</i>", "Is the wheel old?"]
    pane = studio.simulate(*chat, extra=[profile(context=200, api="chat")]).turn_pane
    pane.tabs.setCurrentIndex(1)
    text, blocks = studio.settle().turn_pane.prompt.toPlainText(), studio.replays.detail.blocks
    sent = sum(each.tokens or 0 for each in blocks if not each.is_trimmed)
    assert f"take {sent} tokens" in text
    reply = next(each for each in blocks if each.role == "assistant")
    parts = (
        "SYSTEM · Main prompt", "[Placeholder", "SYSTEM · Lore before the character", "Trimmed · USER · Ren",
        f"ASSISTANT · Guide · {reply.tokens} tokens", "<i>Yes.</i>", "wheel old",
    )  # fmt: skip
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_a_cards_script_is_tried_as_it_is_typed_and_a_broken_one_is_reported(studio):
    studio.simulate(*CHAT, extra=[Card(id="guide", values={"name": "Guide"})])
    studio.choose(studio.setup_bar.card, "Guide")
    studio.reveal("guide")
    page = studio.settle().page
    page.tabs.setCurrentIndex(5)
    editor = page.tab.editor
    studio.press_button("Add", editor)
    find, try_out = editor.editors["findRegex"].control, editor.try_out

    def tried(pattern):
        find.selectAll()
        studio.type(pattern, find)
        studio.wait(lambda: try_out.job.is_current)
        return try_out.result.text(), try_out.verdict.property("look")

    studio.type("inn", editor.editors["replaceString"].control)
    assert tried("/market/") == ("Ask at the inn.", "help")
    assert "Market" not in studio.settle().verdicts()
    assert card_fields.SCRIPTS.read(studio.library.get(Card, "guide").values)[0]["findRegex"] == "/market/"
    assert not studio.turn_pane.caveats.isVisibleTo(studio.turn_pane)

    assert tried("/(market/") == ("", "problem")
    assert studio.settle().turn_pane.caveats.isVisibleTo(studio.turn_pane)

    try_out.text.insertPlainText("a" * 60 + "!")
    assert tried("/(a+)+$/") == ("", "problem")


def test_loading_settings_brings_scripts_and_keeps_what_the_file_has_no_place_for(studio, tmp_path):
    mine = profile(clock="2025-01-01", note="Mine.", chat_variables={"hp": 1})
    document = {"world_info_depth": 7, "extension_settings": {"regex": [{"findRegex": "a"}]}}
    studio.simulate(*CHAT, extra=[mine]).trigger("Profile settings")
    studio.press_button("Load SillyTavern’s settings.json…", studio.dialog(ProfileDialog))
    studio.pick_file(write_json(tmp_path / "settings.json", document))
    settings = studio.settle().session.resolved.profile.settings
    assert [settings.get(name) for name in ("depth", "regex_scripts", "clock", "chat_variables", "note")] == [
        7, [{"findRegex": "a"}], "2025-01-01", {"hp": 1}, None,
    ]  # fmt: skip


def test_a_chat_files_note_variables_and_summary_take_effect_and_are_kept(studio, tmp_path):
    path = write_chat(
        tmp_path / "day.jsonl", "Hello.", "Go on.", character="Guide", note_prompt="Pim is near.",
        variables={"place": "go on"},
        script_injects={"a": {"value": "The market.", "scan": True, "position": 1, "depth": 1, "role": 0}},
    )  # fmt: skip
    header, first, last = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    lines = header, {**first, "extra": {"memory": "The weir broke."}}, last
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    mine = profile(note_is_scanned=True, summary_is_scanned=True)
    studio.simulate(extra=[mine, entry("Here", 9, keys=["{{getvar::place}}"])])
    assert [each.rule.name for each in problems(studio)] == ["unset-variable"]
    studio.drop(path)
    for _ in range(2):
        studio.settle().trigger("Simulate")
        assert {title: sentence for title, (_, sentence) in studio.settle().verdicts().items()} == {
            "Here": "“go on” in message 2",
            "Pim": "“pim” in the author’s note",
            "Weir": "“weir” in the summary",
            "Market": "“market” in the injection “a”",
        }
        assert [(each.name, each.value) for each in studio.replays.detail.variables] == [("place", "go on")]
        assert not problems(studio)
        studio.restart()


def problems(studio):
    studio.wait(lambda: studio.engine.problems.is_current)
    return [line.first for line in studio.engine.problems.findings.lines]


def test_a_removed_word_and_a_note_that_is_not_due_are_explained(studio):
    script = {"scriptName": "<b>", "findRegex": "/market/", "placement": [2], "promptOnly": True}
    mine = profile(regex_scripts=[script], note_interval=3)
    pane = studio.simulate(*CHAT, extra=[mine, entry("Mood", 9, constant=True, position=2)]).turn_pane
    assert studio.verdicts()["Mood"] == (
        "FIRED",
        "Constant. The note is not added on this turn, so it was not inserted",
    )
    pane.pick("Market")
    studio.wait(lambda: "The regex script “<b>” removed “market” from message 2" in pane.why.sentence.text())


def test_a_vectorized_entry_has_a_caveat_without_embeddings_and_scores_with_them(studio, monkeypatch):
    use_keyring_in_memory(monkeypatch)
    alike = entry("Alike", 9, keys=[], vectorized=True, content="Is the wheel old?")
    pane = studio.simulate(*CHAT, extra=[profile(vectors_on=True, vector_threshold=0.9), alike]).turn_pane
    assert pane.caveats.isVisible()
    assert pane.caveats.text.text().endswith("embeddings are off. It affects 1 entry.")
    with scripted_endpoint() as endpoint:
        studio.trigger("Profile settings")
        dialog = studio.dialog(ProfileDialog)
        studio.press_button("Embeddings…", go_to(dialog, "Vectors"))
        embeddings = studio.dialog(EmbeddingDialog)
        studio.choose(embeddings.mode, "An OpenAI")
        embeddings.address.setText(endpoint.address)
        embeddings.accept()
        studio.wait(lambda: "endpoint" in dialog.pages["Vectors"].state.text())
        studio.dismiss(dialog, "Done")
        studio.wait(lambda: studio.replays.overview.similarities)
        pane.pick("Alike")
        studio.wait(lambda: "below the threshold of 0.9" in pane.why.sentence.text())
        assert not pane.caveats.isVisible()
        pane.step(-1)
        assert studio.settle().verdicts()["Alike"] == ("FIRED", "Matched by similarity, 1.00")
        assert pane.why.outcome.text() == "Fired · similarity 1.00"


def test_a_card_that_reads_an_unset_variable_is_reported_once_until_a_message_sets_it(studio):
    studio.simulate(*CHAT, extra=[Card(id="ann", values={"name": "Ann", "scenario": "At {{.place}}."})])
    assert [(each.rule.name, each.subject.record_id) for each in problems(studio)] == [
        ("unset-variable", "ann")
    ]
    studio.shell.show_workspace("problems")
    studio.settle().press_button("Open the card")
    assert studio.settle().page.record.id == "ann"
    assert not problems(studio.say("{{setvar::place::ford}}"))
