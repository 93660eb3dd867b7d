import re

import pytest
from PySide6.QtCore import Qt

from studio.lore import fields
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.widgets.dialogs import MessageDialog
from studio.workflows.problems import fixes
from tests.support.terva_folders import card_with, files_in, lore, put, put_recording, recordings
from tests.ui.driver import CTRL


def sections(studio):
    return [item.name for item in studio.tree.lore.root.children]


def export_as_terva(studio, folder):
    studio.trigger("Export…")
    dialog = studio.dialog(ExportDialog)
    studio.choose(dialog.destination, "terva")
    studio.wait(lambda: dialog.notices.text() != "Checking…")
    notices = dialog.notices.text()
    studio.dismiss(dialog, "Export…")
    studio.pick_file(folder)
    return notices


def test_a_folder_is_imported_simulated_edited_and_exported_again(studio, tmp_path):
    files = {"ships/verity.md": lore(name="Verity", keys=["wreck"]), "lore.json": {"token_budget": 50}}
    folder = put(tmp_path / "harbor/.terva/lore", files)
    studio.open([])
    assert "Project" not in sections(studio)
    studio.trigger("Import a terva folder")
    studio.pick_file(tmp_path / "harbor")
    studio.settle().say("The wrecks")
    assert "Project" in sections(studio) and studio.verdicts() == {}

    studio.trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    studio.choose(dialog.attributes["host"].control, "terva")
    assert studio.settle().verdicts() == {"Verity": ("FIRED", "“wreck” in message 1")}
    assert studio.engine.vocabulary.name == "terva-estimate"
    assert dialog.forms["terva"].winner.text() == "The lore.json of “harbor” wins, in the project tier."
    assert not dialog.settings["depth"].isVisible()
    studio.press_button("Trusted workspace", dialog)
    assert studio.settle().verdicts() == {} and "defaults apply" in dialog.forms["terva"].winner.text()
    studio.press_button("Trusted workspace", dialog)
    studio.press_button("Recursion", dialog)
    studio.dismiss(dialog, "Done")

    studio.click_row("Verity")
    assert export_as_terva(studio, folder) == "Nothing is lost in this format."
    studio.wait(lambda: b'"recursive_scanning": true' in files_in(folder)["lore.json"])
    studio.settle()
    put(folder, {"ships/verity.md": lore("Theirs", keys=["wreck"])})
    studio.session.apply(Edit("edit", [studio.entry("Verity").with_value(fields.CONTENT, "Ours")]))
    studio.press(Qt.Key.Key_E, CTRL)
    question = studio.dialog(MessageDialog)
    assert "ships/verity.md" in question.message.text() and b"Theirs" in files_in(folder)["ships/verity.md"]
    studio.dismiss(question, "Replace them")
    studio.wait(lambda: b"Ours" in files_in(folder)["ships/verity.md"])
    studio.settle()


def test_a_dropped_cards_lore_enters_a_trusted_folder_only_after_a_question(studio, tmp_path):
    folder = put(tmp_path / "work/.terva/lore", {})
    put(
        tmp_path, {"card.json": card_with({"keys": ["/wreck/"]}), "notes/a.md": lore(name="Note", keys=["k"])}
    )
    studio.open([])
    studio.drop(tmp_path / "notes", tmp_path / "card.json")
    studio.settle().click_row("/wreck/")
    assert studio.entry("Note")
    assert "terva has no regex keys: they are searched for as plain text. This affects 1 entry" in (
        export_as_terva(studio, tmp_path / "work")
    )
    question = studio.dialog(MessageDialog)
    assert "came in a card" in question.message.text() and files_in(folder) == {}
    studio.dismiss(question, "I have read it: export")
    studio.settle()
    assert list(files_in(folder)) == ["wreck.md"]


def test_a_cards_own_settings_are_not_called_tervas_defaults(studio, tmp_path):
    put(tmp_path, {"card.json": card_with({"keys": ["wreck"]}, token_budget=40)})
    studio.open([]).drop(tmp_path / "card.json")
    studio.settle().trigger("Simulate")
    studio.choose(studio.setup_bar.card, "Maren")
    studio.settle().trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    studio.choose(dialog.attributes["host"].control, "terva")
    assert studio.settle() and "except where the card sets its own" in dialog.forms["terva"].winner.text()


@pytest.mark.parametrize(
    "scenario",
    [each for each in recordings() if re.search("byte order|splitting|anchors", each["name"])],
    ids=lambda scenario: scenario["name"],
)
def test_an_imported_folder_replays_as_in_terva_with_no_vocabulary(studio, tmp_path, scenario):
    [(_, folder)] = put_recording(tmp_path, scenario)
    studio.open([Profile(host="terva", tokenizer="o200k_base")]).drop(folder, tmp_path / "chat.jsonl")
    replays = studio.settle().replays
    assert "o200k_base" in studio.engine.vocabulary.problem
    assert [turn.fired for turn in replays.overview.turns] == [len(t["fired"]) for t in scenario["turns"]]
    assert replays.detail.prompt["tail"] == scenario["turns"][-1]["prompt"]["tail"]


def test_a_file_with_a_byte_order_mark_fires_once_it_is_marked_as_repaired(studio, tmp_path):
    put(tmp_path, {"lore/a.md": "\ufeff" + lore(name="Bell", keys=["bell"])})
    studio.open([Profile(host="terva")]).drop(tmp_path / "lore")
    problems = studio.settle().say("a bell").engine.problems
    studio.wait(lambda: problems.is_current)
    [line] = problems.findings.lines
    assert "byte order mark" in line.message and studio.verdicts() == {}
    studio.session.apply(fixes.fix(studio.library, line.first.fixes)[0])
    assert studio.settle().verdicts()["Bell"][0] == "FIRED"
