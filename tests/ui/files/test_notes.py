from dataclasses import replace

from studio.lore import fields
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.files.linked_folders import LinkedFolders
from studio.ui.files.notes_preview import NotesPreview
from studio.ui.merge.dialog import MergeDialog
from studio.ui.widgets.dialogs import Dialog, MessageDialog
from studio.ui.widgets.text import TextBox
from tests.support.terva_folders import files_in, put


def titles(dialog):
    return [each.entry.label for each in dialog.table.rows.items]


def accept(studio, dialog, button=None):
    studio.dismiss(dialog, button or dialog.confirm.text())
    studio.wait(lambda: studio.session.tasks.are_idle)


def review_changes(studio):
    studio.activate()
    studio.shell.part(LinkedFolders).look()
    studio.wait(lambda: "have changed" in studio.banner.text.text())
    studio.click(studio.banner.offer_button)
    return studio.dialog(MergeDialog)


def test_a_document_is_previewed_cut_and_split_before_anything_is_made(studio, tmp_path):
    long = "Salt and weed. " * 900
    put(tmp_path, {"World.md": f"# People\n## Ilse\n{long}\n# Ships\n## Gull\nFast."})
    studio.open([]).drop(tmp_path / "World.md")
    dialog = studio.dialog(NotesPreview)
    assert titles(dialog) == ["Ilse", "Gull"] and "Too long" in dialog.warning.text()
    assert ["⚠" in dialog.table.rows.index(at, 3).data() for at in (0, 1)] == [True, False]
    studio.choose(dialog.cut, "At the top headings")
    studio.wait(lambda: titles(dialog) == ["People", "Ships"])
    studio.press_button("Split long entries", dialog)
    studio.wait(lambda: "People (2)" in titles(dialog))
    assert "fits" in dialog.warning.text() and not studio.library.all(Entry)
    accept(studio, dialog)
    parts = [each for each in studio.library.all(Entry) if each.get(fields.KEYS) == ["People"]]
    assert sum(each.get(fields.CONTENT).count("Salt and weed.") for each in parts) == 900

    put(tmp_path, {"World.md": f"# People\n## Ilse\n{long}\n# Ships\n## Gull\nSlow."})
    studio.drop(tmp_path / "World.md")
    assert [each.title for each in studio.dialog(MergeDialog).review.ticked] == ["Ships"]


def test_a_linked_folder_is_reviewed_and_keeps_what_was_tuned(studio, tmp_path):
    vault = put(tmp_path / "vault", {"Ilse.md": "Captain.", "Gull.md": "A ship.", "Mill.md": "Salt."})
    studio.open([]).drop(vault)
    accept(studio, studio.dialog(NotesPreview))
    ilse = studio.entry("Ilse")
    tuned = replace(
        ilse, values={**ilse.values, fields.STICKY.name: 3, fields.KEYS.name: ["Ilse", "skipper"]}
    )
    rewritten = [studio.entry(name).with_value(fields.CONTENT, "Mine.") for name in ("Gull", "Mill")]
    own = Entry(book_id=ilse.book_id, uid=9, place=9, values={fields.TITLE.name: "Own"})
    studio.session.apply(Edit("edit", [tuned, *rewritten, own]))
    put(vault, {"Ilse.md": "---\nalias: Varn\n---\nAdmiral.", "Gull.md": "A wreck.", "Weir.md": "Wet."})
    before = files_in(vault)
    dialog = review_changes(studio)
    assert [each.title for each in dialog.review.ticked] == ["Ilse", "Weir"]
    accept(studio, dialog, "Merge 2 changes")
    ilse = studio.entry("Ilse")
    assert (ilse.get(fields.CONTENT), ilse.get(fields.STICKY)) == ("Admiral.", 3)
    assert ilse.get(fields.KEYS) == ["Ilse", "skipper", "Varn"]
    assert [studio.entry(name).get(fields.CONTENT) for name in ("Gull", "Mill")] == ["Mine.", "Mine."]
    assert len(studio.library.all(Entry)) == 5 and files_in(vault) == before

    studio.trigger("Linked folders")
    accept(studio, studio.dialog(MessageDialog), "Unlink")
    assert not studio.shell.part(LinkedFolders).folders()


def test_a_changed_card_in_a_folder_is_reviewed(studio, tmp_path):
    def card(description):
        return {"spec": "chara_card_v2", "data": {"name": "Ada", "description": description}}

    folder = put(tmp_path / "cards", {"ada.json": card("A witch."), "old.json": card("A draft.")})
    studio.open([]).drop(folder)
    studio.wait(lambda: bool(studio.shell.part(LinkedFolders).folders()))
    drafts = [each for each in studio.library.all(Card) if each.values["description"] == "A draft."]
    studio.session.apply(Edit("delete", [], drafts))
    put(folder, {"ada.json": card("A miller now.")})
    dialog = review_changes(studio)
    studio.press_button("Tick all", dialog)
    accept(studio, dialog, "Merge 1 change")
    assert [each.values["description"] for each in studio.library.all(Card)] == ["A miller now."]


def test_a_text_that_could_be_a_glossary_or_a_chat_is_asked_about(studio, tmp_path):
    put(tmp_path, {"a.txt": "Ilse: Captain of the Gull.\nGull: A smuggler."})
    studio.open([]).drop(tmp_path / "a.txt")
    studio.dismiss(studio.dialog(MessageDialog), "A glossary")
    dialog = studio.dialog(NotesPreview)
    assert titles(dialog) == ["Ilse", "Gull"]
    accept(studio, dialog, "Cancel")
    studio.drop(tmp_path / "a.txt")
    accept(studio, studio.dialog(MessageDialog), "A chat")
    assert "a" in [each.name for each in studio.library.all(Chat)] and not studio.library.all(Entry)


def test_pasted_notes_become_a_book(studio):
    studio.open([]).trigger("Paste notes")
    dialog = studio.dialog(Dialog)
    dialog.findChild(TextBox).show_text("Ilse: Captain of the Gull.\nGull: A smuggler.")
    studio.dismiss(dialog, "Preview")
    accept(studio, studio.dialog(NotesPreview))
    assert studio.entry("Gull").get(fields.CONTENT) == "A smuggler."


def test_nothing_is_exported_into_a_linked_folder(studio, tmp_path):
    vault = put(tmp_path / "vault", {"People/Ilse.md": "Captain.", "Gull.md": "A ship."})
    studio.open([]).drop(vault)
    accept(studio, studio.dialog(NotesPreview))
    before = files_in(vault)
    for place, target in (("terva", vault), ("terva", vault / "People"), ("SillyTavern", vault / "a.json")):
        studio.trigger("Export…")
        dialog = studio.dialog(ExportDialog)
        studio.choose(dialog.destination, place)
        studio.dismiss(dialog, "Export…")
        studio.pick_file(target)
        refusal = studio.dialog(MessageDialog)
        assert "is a linked folder" in refusal.message.text()
        accept(studio, refusal, "OK")
        assert files_in(vault) == before
