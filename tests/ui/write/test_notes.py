from studio.formats.private_notes import notes_of
from studio.formats.registry import read_file
from studio.lore.book import Book
from studio.lore.card import Card
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.widgets.dialogs import MessageDialog
from tests.support.world import mill_records


def export(studio, path, *ticks):
    """Returns what the dialog said."""
    studio.press_button("Export…")
    dialog = studio.dialog(ExportDialog)
    for text in ticks:
        studio.press_button(text, dialog)
    studio.wait(lambda: dialog.notices.text() != "Checking…")
    said = dialog.notices.text()
    studio.dismiss(dialog, "Export…")
    studio.pick_file(path)
    studio.settle()
    return said


def test_notes_are_exported_only_with_the_tick(mill, tmp_path):
    mill.click_row("Weir")
    mill.press_button("Notes")
    mill.type("Ask Odo", mill.page.notes)
    mill.click_row("Mill")
    mill.type("Unfinished", mill.page.notes)
    mill.restart().click_row("Mill")
    assert [notes_of(mill.entry("Weir")), mill.page.notes.text()] == ["Ask Odo", "Unfinished"]

    assert "Private notes are left out" in export(mill, tmp_path / "plain.json")
    assert not any(word in (tmp_path / "plain.json").read_text(encoding="utf-8") for word in ("Odo", "Unfin"))
    mill.type("!", mill.page.notes)
    assert mill.settle().page.export_row.state.text() == "Exported to plain.json"

    assert "has private notes" in export(mill, tmp_path / "all.json", "Include notes")
    assert "Ask Odo" in map(notes_of, read_file(tmp_path / "all.json").lorebooks[0].entries)
    assert mill.page.export_row.state.text() == "Published to 2 places, 1 with notes"


def test_a_card_has_notes(studio):
    studio.open([*mill_records(), Card(id="ada", values={"name": "Ada"})]).reveal("ada")
    tabs = studio.page.tabs
    tabs.setCurrentIndex([tabs.tabText(each) for each in range(tabs.count())].index("Notes"))
    studio.type("Shy", *studio.page.tab.boxes.values())
    assert notes_of(studio.library.get(Card, "ada")) == "Shy"


def test_what_was_left_out_stays_out_when_exporting_again(mill, tmp_path):
    mill.click_row("People")
    mill.click(mill.page.switch)
    mill.click_row("Mill")
    export(mill, tmp_path / "out.json", "Leave out what the model never reads")
    (tmp_path / "out.json").unlink()
    mill.restart().trigger("Publish")
    mill.wait((tmp_path / "out.json").exists)
    lorebook = read_file(tmp_path / "out.json").lorebooks[0]
    assert ([each.label for each in lorebook.entries], lorebook.folders) == (["Wheel", "Weir"], ())


def test_an_export_does_not_replace_a_source_that_is_not_unicode(mill, tmp_path):
    data = "Title,Keys,Text\nErdő,erdő,A sűrű erdőben ősszel tűz ég.\n".encode("cp1250")
    (tmp_path / "Old.csv").write_bytes(data)
    mill.drop(tmp_path / "Old.csv")
    mill.wait(lambda: any(book.name == "Old" for book in mill.library.all(Book)))
    mill.settle().click_row("Old")
    export(mill, tmp_path / "Old.csv")
    assert "not changed in place" in mill.dialog(MessageDialog).message.text()
    assert (tmp_path / "Old.csv").read_bytes() == data
