import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from studio.tokens import catalog
from studio.ui.simulate.budget_dialog import BudgetDialog
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.simulate.settings.attributes import FIXED_BUDGET
from studio.ui.theme.theme import DARK, LIGHT, apply_theme, color
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import TextBox
from tests.support.world import entry, write_chat
from tests.ui.driver import CTRL

pytestmark = pytest.mark.usefixtures("vocabularies")


def marked(studio):
    return [each.cursor.selectedText() for each in studio.chat_view.extraSelections()]


def test_a_typed_message_shows_what_fires_and_why(mill):
    verdicts = mill.say("Is the wheel old?").verdicts()
    assert list(verdicts) == ["Wheel", "Weir"]
    assert "“wheel”" in verdicts["Wheel"][1]
    assert "Wheel" in verdicts["Weir"][1]
    assert "/ 2,048 tokens" in mill.turn_pane.usage.text()


def test_the_edit_menu_acts_on_the_verdict_that_is_selected(mill):
    mill.click_row("Market")
    verdicts = mill.say("Is the wheel old?").turn_pane.list
    verdicts.setFocus()
    verdicts.setCurrentIndex(verdicts.verdicts.index(1))
    assert (mill.selected(), verdicts.hasFocus()) == (["Weir"], True)
    mill.trigger("Switch off")
    assert list(mill.settle().verdicts()) == ["Wheel"]


def test_a_box_with_nothing_of_its_own_to_undo_leaves_undo_to_the_project(mill):
    box = mill.say("Is the wheel old?").message_box
    mill.type("Draft")
    mill.press(Qt.Key.Key_Z, CTRL)
    assert (box.text(), len(mill.session.resolved.messages)) == ("", 1)
    mill.press(Qt.Key.Key_Z, CTRL)
    assert not mill.session.resolved.messages
    mill.trigger("Search lore")
    mill.press(Qt.Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert len(mill.session.resolved.messages) == 1


def test_keys_are_marked_after_emoji_cjk_and_line_breaks(studio):
    assert marked(studio.simulate("🔔🔔 龍\r\nİ the Market 🔔")) == ["Market"]
    for theme in (DARK, LIGHT):
        apply_theme(theme)
        [mark] = studio.chat_view.extraSelections()
        assert mark.format.background().color() == color("mark")


def test_an_edit_runs_the_replay_again_and_only_the_last_answer_counts(studio):
    assert studio.simulate("The sluice is stuck").verdicts() == {}
    studio.trigger("Write")
    studio.click_row("Market")
    for letter in "sluices":
        studio.type(letter, studio.page.keys)
        studio.qtbot.wait(15)
    studio.press(Qt.Key.Key_Backspace)
    assert list(studio.settle().verdicts()) == ["Market"]


def test_turns_are_stepped_through_with_their_timers(studio):
    studio.simulate("A bell", "Yes", "No", "Yes", "No", extra=[entry("Bell", 9, sticky=3)])
    assert studio.verdicts() == {}
    studio.trigger("Previous turn")
    assert studio.settle().verdicts()["Bell"][0] == "STICKY"
    studio.press_button("Previous turn")
    assert studio.settle().verdicts()["Bell"][0] == "FIRED"
    assert studio.turn_pane.title.text() == "Turn 1 of 3"


def test_a_silent_entry_is_explained_when_selected(studio):
    studio.simulate("So many markets").click_row("Market")
    why = studio.settle().turn_pane.why
    assert "whole words" in f"{why.sentence.text()} {why.notes.text()}".lower()
    studio.press_button("Edit")
    assert studio.page.isVisible()


def test_switching_off_a_folder_or_leaving_out_a_book_silences_it(studio):
    assert list(studio.simulate("Pim is at the market").verdicts()) == ["Pim", "Market"]
    studio.click_row("People")
    studio.trigger("Switch off")
    assert [title for title, (outcome, _) in studio.settle().verdicts().items() if outcome == "FIRED"] == [
        "Market"
    ]
    studio.trigger("Town", studio.setup_bar.books.menu())
    assert "Market" not in studio.settle().verdicts()


def test_a_profiles_budget_cuts_entries(studio):
    studio.simulate("Oda and Pim").trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    studio.choose(dialog.tokenizer.chooser, "SillyTavern")
    studio.click(dialog.budget)
    budget = studio.dialog(BudgetDialog)
    budget.editors[FIXED_BUDGET].control.setValue(6)
    studio.press_button("Done", budget)
    studio.dismiss(dialog, "Done")
    assert [outcome for outcome, _ in studio.settle().verdicts().values()] == ["FIRED", "CUT"]
    pane = studio.turn_pane
    assert pane.usage.text() == "≈3 / 6 tokens"
    studio.press_button("1 cut")
    assert studio.settle().verdicts()[pane.why.title.text()][0] == "CUT"


def test_a_tokenizer_that_cannot_be_had_is_not_replaced(studio):
    studio.simulate("Oda").trigger("Profile settings")
    studio.choose(studio.dialog(ProfileDialog).tokenizer.chooser, "o200k_base")
    pane = studio.settle().settle().turn_pane
    assert pane.currentWidget() is pane.waiting
    assert "o200k_base" in pane.waiting.advice.text()


def test_a_chat_can_be_pasted(mill):
    mill.trigger("Paste messages")
    dialog = mill.dialog(Dialog)
    dialog.findChild(TextBox).setPlainText("User: the market?\nGuide: Closed.\nUser: Pim, then")
    mill.dismiss(dialog, "Add to the chat")
    assert len(mill.settle().settle().replays.overview.turns) == 2
    assert list(mill.verdicts()) == ["Pim"]


def test_a_runaway_regex_is_reported_on_its_entry(studio):
    studio.simulate("market " + "a" * 60 + "!", extra=[entry("Greedy", 9, keys=["/(a+)+$/"])])
    assert studio.verdicts()["Market"][0] == "FIRED"
    studio.trigger("Write")
    studio.click_row("Greedy")
    studio.wait(lambda: studio.engine.problems.is_current)
    shown = [each.text() for each in studio.page.findChildren(QLabel) if each.isVisible()]
    assert sum("/(a+)+$/" in text for text in shown) == 1
    studio.press_button("Silence for this entry")  # the replay still goes without it
    assert "/(a+)+$/" in studio.page.warning.text()


def test_a_half_typed_message_survives_a_restart(mill):
    mill.trigger("Simulate")
    mill.type("Not sent", mill.message_box)
    assert mill.restart().message_box.text() == "Not sent"


def test_undo_in_the_message_box_leaves_the_lore_alone(mill):
    mill.type("Slowly. ", mill.page.text)
    mill.trigger("Simulate")
    mill.type("oops", mill.message_box)
    mill.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert mill.message_box.text() == ""
    assert mill.entry("Wheel").values["content"].startswith("Slowly. ")


def test_a_replay_is_saved_as_a_scenario(studio, tmp_path):
    studio.simulate("The market").trigger("Save as a scenario")
    studio.pick_file(tmp_path / "saved.jsonl")
    studio.settle()
    assert json.loads((tmp_path / "saved.jsonl").read_text())["turns"][0]["fired"] == ["Town.0"]


def test_the_turn_is_kept_while_there_is_no_tokenizer(studio):
    replays = studio.simulate("Oda", "Yes", "Pim", "Yes", "Oda").replays
    replays.go_to(1)
    studio.trigger("Profile settings")
    picker = studio.dialog(ProfileDialog).tokenizer
    picker.chosen.emit("nobody/nothing")
    assert studio.settle() and replays.turn == -1
    studio.choose(picker.chooser, "SillyTavern")
    assert studio.settle() and replays.turn == 1


def test_a_download_is_cancelled_from_the_dialog_that_began_it(studio, monkeypatch):
    def endless(name, progress):
        progress.cancelled.wait(30)
        progress.check()

    studio.simulate("Oda").trigger("Profile settings")
    monkeypatch.setattr(catalog, "fetch_vocabulary", endless)
    picker = studio.dialog(ProfileDialog).tokenizer
    picker.chosen.emit("nobody/nothing")
    studio.press_button("Cancel the download", picker)
    studio.settle()
    assert picker.state.text() == "The download was cancelled."
    assert (picker.retry.isVisible(), picker.cancel.isVisible()) == (True, False)


def test_tervas_counts_are_estimates_whatever_the_tokenizer(studio):
    studio.simulate("Oda").trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    studio.choose(dialog.tokenizer.chooser, "cl100k_base")
    usage = studio.settle().turn_pane.usage
    assert usage.text()[0].isdigit()
    studio.choose(dialog.attributes["host"].control, "terva")
    assert studio.settle() and usage.text().startswith("≈")


def test_updating_a_chat_keeps_what_was_hidden_and_deleted_here(mill, tmp_path):
    def said():
        return [(each.text, each.hidden) for each in mill.settle().session.resolved.messages]

    texts = ["Hello.", "Go on.", "The wheel.", "Go on.", "The weir.", "Thanks."]
    mill.drop(write_chat(tmp_path / "day.jsonl", *texts))
    messages, commands = mill.settle().session.resolved.messages, mill.simulator.commands
    commands.toggle_hidden(messages[2])
    commands.delete_message(messages[3])
    commands.delete_message(messages[4])
    mill.trigger("Undo")

    mill.drop(write_chat(tmp_path / "day.jsonl", *texts, "Bye."))
    kept = ["Hello.", "Go on.", "The wheel.", "The weir.", "Thanks.", "Bye."]
    assert said() == [(text, text == "The wheel.") for text in kept]
    assert mill.banner.news.details == [
        "day.jsonl: The chat keeps 1 message hidden or shown as you chose here.",
        "day.jsonl: The chat stays without 1 message that you deleted here.",
    ]
