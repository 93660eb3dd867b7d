import os

import pytest
from PySide6.QtCore import Qt

from studio.formats.registry import read_file
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.chat import Chat
from studio.project.project import Project, read_project, write_project
from studio.ui.files.encoding_choice import EncodingDialog
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.widgets.dialogs import MessageDialog
from tests.support.world import mill_records, outline, write_chat, write_world_info
from tests.ui.driver import CTRL

WEIR = {"key": ["weir"], "content": "It holds the river back."}


def book_names(studio):
    return [book.name for book in studio.library.all(Book)]


def export_mill(studio, path):
    studio.click_row("Mill")
    studio.press_button("Export…")
    studio.dismiss(studio.dialog(ExportDialog), "Export…")
    studio.pick_file(path)
    studio.settle()


def test_files_come_in_by_menu_drop_and_argument(mill, tmp_path):
    paths = [write_world_info(tmp_path / f"{name}.json", WEIR) for name in ("Menu", "Drop", "Argument")]
    mill.drop(paths[1], onto=mill.page.text)
    mill.settle().trigger("Import")
    mill.pick_file(paths[0])
    mill.settle().window.start([paths[2]])
    assert book_names(mill.settle())[2:] == ["Drop", "Menu", "Argument"]
    mill.trigger("Undo “import Argument.json”")
    assert book_names(mill)[2:] == ["Drop", "Menu"]


def test_an_unreadable_file_gets_one_message_and_changes_nothing(mill, tmp_path):
    name = "&lt;cut.json" if os.name == "nt" else "<b>cut.json"  # Windows allows no “<” in a name
    (tmp_path / name).write_text('{"entries": {')
    before = mill.library.everything()
    mill.drop(tmp_path / name, onto=mill.tree)
    message = mill.dialog(MessageDialog).message
    assert message.text().startswith(f"{name}: ")
    assert message.textFormat() == Qt.TextFormat.PlainText
    assert mill.library.everything() == before


def test_the_same_file_again_is_imported_only_if_asked(mill, tmp_path):
    path = write_world_info(tmp_path / "River.json", WEIR)
    for _ in range(2):
        mill.drop(path)
        mill.settle()
    assert book_names(mill)[2:] == ["River"]
    mill.press_button("Import again")
    assert book_names(mill.settle())[2:] == ["River", "River (2)"]


def test_an_imported_chat_is_replayed(mill, tmp_path):
    mill.drop(write_chat(tmp_path / "day.jsonl", "Hi", "To the market", character="Guide"))
    assert list(mill.settle().settle().verdicts()) == ["Market"]
    assert mill.simulator.isVisible()


def test_a_sheet_and_a_text_chat_come_in_and_the_book_goes_out_as_both_tables_and_prose(mill, tmp_path):
    (tmp_path / "Harbor.csv").write_text("Name;Keywords;Text;Folder\nReef;reef;=Sharp.;Places")
    mill.drop(tmp_path / "Harbor.csv")
    mill.wait(lambda: any(book.name == "Harbor" for book in mill.library.all(Book)))
    for label, name, words in (
        ("Spreadsheet (.csv)", "a.csv", "'=Sharp."),
        ("World bible in Markdown (.md)", "a.md", "### Reef"),
    ):
        mill.click_row("Harbor")
        mill.press_button("Export…")
        dialog = mill.dialog(ExportDialog)
        mill.choose(dialog.destination, "Somewhere else")
        mill.choose(dialog.format, label)
        mill.dismiss(dialog, "Export…")
        mill.pick_file(tmp_path / name)
        mill.wait((tmp_path / name).exists)
        assert words in (tmp_path / name).read_text(encoding="utf-8")
    (tmp_path / "night.txt").write_text("Tom: The reef?\nMeg: Keep off.")
    mill.drop(tmp_path / "night.txt")
    mill.wait(lambda: any(chat.user_name == "Tom" for chat in mill.library.all(Chat)))


def test_a_book_shows_that_it_has_changed_and_exports_again_with_one_key(mill, tmp_path):
    export_mill(mill, tmp_path / "out.json")
    assert mill.page.export_row.state.text() == "Exported to out.json"
    mill.click_row("People")
    mill.click(mill.page.switch)
    mill.wait(lambda: mill.export_hint.text() == "Changed since it was exported to out.json")

    mill.restart().press(Qt.Key.Key_E, CTRL)
    mill.wait(lambda: mill.export_hint.text() == "Exported to out.json")
    lorebook = read_file(tmp_path / "out.json").lorebooks[0]
    assert [entry.label for entry in lorebook.entries_in_tree_order() if lorebook.is_on(entry)] == [
        "Wheel",
        "Weir",
    ]
    assert not any(entry.get(fields.DISABLED) for entry in lorebook.entries)


def test_a_file_that_changed_on_disk_is_not_replaced_unasked(mill, tmp_path):
    export_mill(mill, tmp_path / "out.json")
    theirs = write_world_info(tmp_path / "out.json", WEIR).read_bytes()
    mill.trigger("Publish")
    mill.dismiss(mill.dialog(MessageDialog), "Cancel")
    mill.settle()
    assert (tmp_path / "out.json").read_bytes() == theirs
    mill.trigger("Publish")
    mill.dismiss(mill.dialog(MessageDialog), "Replace it")
    mill.settle()
    assert len(read_file(tmp_path / "out.json").lorebooks[0].entries) == 4


def test_new_copy_and_recent(mill, tmp_path):
    mill.trigger("Save a copy")
    mill.pick_file(tmp_path / "copy")
    mill.wait((tmp_path / "copy.lore").exists)
    assert outline(read_project(tmp_path / "copy.lore")) == outline(mill.library)

    mill.trigger("New project")
    mill.pick_file(tmp_path / "fresh.lore")
    mill.wait(lambda: mill.window.windowTitle().startswith("fresh"))
    assert (book_names(mill), mill.page) == ([], mill.write.start)

    mill.trigger("test", mill.submenu("Open &recent"))
    assert book_names(mill) == ["Mill", "Town"]


def test_a_project_that_is_open_elsewhere_is_said_to_be(mill, tmp_path):
    write_project(tmp_path / "busy.lore", mill_records())
    with Project(tmp_path / "busy.lore"):
        mill.drop(tmp_path / "busy.lore")
        assert "open in another Lore Studio window" in mill.dialog(MessageDialog).message.text()
    assert mill.window.windowTitle().startswith("test")


@pytest.mark.parametrize("in_folder", [False, True])
def test_another_encoding_replaces_the_first_import(mill, tmp_path, in_folder):
    path = tmp_path / "books" / "Forest.csv"
    path.parent.mkdir()
    path.write_bytes("Title,Keys,Text\nErdő,erdő,Az erdő mélyén áll a hűvös malom.\n".encode("cp1250"))
    mill.drop(path.parent if in_folder else path)
    for encoding, title in (("cp932", None), ("cp1252", "Erdõ"), ("cp1250", "Erdő")):
        mill.settle().press_button("Change the encoding…")
        dialog = mill.dialog(EncodingDialog)
        dialog.encodings.setCurrentIndex(dialog.encodings.findData(encoding))
        dialog.accept()
        if title is None:
            refusal = mill.dialog(MessageDialog)
            assert "not valid cp932" in refusal.message.text()
            refusal.accept()
        assert book_names(mill.settle())[2:] == ["Forest"]
        assert mill.library.lorebooks()[-1].entries[0].label == (title or "Erdő")
