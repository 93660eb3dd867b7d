import json

from PySide6.QtCore import Qt

from studio.formats.registry import read_file
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.tiers import Tier
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.history.deleted import DeletedDialog
from studio.ui.history.snapshots import SnapshotsDialog
from studio.ui.history.versions import HistoryDialog
from studio.ui.merge.dialog import DestinationPicker, MergeDialog
from studio.ui.widgets.dialogs import MessageDialog
from tests.support.world import outline, write_json, write_world_info
from tests.ui.driver import CTRL

WEIR = "It holds the river back."


def marked(view):
    """What is struck through, and what is underlined."""
    struck, underlined, block = [], [], view.document().begin()
    while block.isValid():
        for span in block.textFormats():
            text = block.text()[span.start : span.start + span.length]
            struck += [text] * span.format.fontStrikeOut()
            underlined += [text] * span.format.fontUnderline()
        block = block.next()
    return struck, underlined


def overtype(studio, title, text):
    studio.click_row(title)
    studio.page.text.setFocus()
    studio.press(Qt.Key.Key_A, CTRL)
    studio.type(text)


def answer(studio, text, over=None):
    """Types into the dialog that opens, and presses Enter."""
    studio.wait(lambda: studio.dialog() is not over)
    dialog = studio.dialog()
    studio.qtbot.keyClicks(dialog.focusWidget(), text)
    studio.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    studio.activate()


def rows(review):
    return {
        each.title: (each.status, each in review.ticked)
        for each in review.differences
        if each.mine or each.theirs
    }


def tick(studio, review, title):
    review.table.selectRow([each.title for each in review.rows.shown].index(title))
    studio.qtbot.keyClick(review.table, Qt.Key.Key_Space)


def text_of(studio, title):
    return studio.entry(title).get(fields.CONTENT)


def test_versions_and_deletions_come_back_after_a_restart(mill):
    overtype(mill, "Weir", "It holds the <b>sea back.")
    for name in ("Market", "People"):
        mill.click_row(name)
        mill.trigger("Delete")
    mill.restart().click_row("Weir")
    mill.press_button("History…")
    dialog = mill.dialog(HistoryDialog)
    assert (len(dialog.table.rows.items), marked(dialog.diff)) == (2, (["river"], ["<b>sea"]))
    assert not dialog.restore.isEnabled()
    mill.qtbot.keyClick(dialog.table, Qt.Key.Key_Down)
    mill.dismiss(dialog, "Restore this version")
    assert mill.settle().page.text.text() == WEIR
    mill.trigger("Undo “restore version”")
    assert "sea" in text_of(mill, "Weir")

    mill.trigger("Recently deleted")
    dialog = mill.dialog(DeletedDialog)
    mill.wait(lambda: "About Pim." in dialog.preview.toPlainText())
    mill.press_button("Restore", dialog)
    assert outline(mill.settle().library) == ["Wheel", {"People": ["Oda", {"Family": ["Pim"]}]}, "Weir"]
    for choice, left in (("Cancel", ["Market"]), ("Delete permanently", [])):
        mill.press_button("Delete permanently…", dialog)
        mill.dismiss(mill.dialog(MessageDialog), choice)
        mill.settle()
        assert [each.title for each in dialog.table.rows.items] == left
    assert dialog.empty.isVisible()
    mill.dismiss(dialog, "Close")


def test_snapshots_are_taken_compared_and_restored(mill):
    def open_snapshots():
        mill.click_row("Mill")
        mill.press_button("Compare and restore…")
        mill.settle()
        return mill.dialog(SnapshotsDialog)

    mill.click_row("Mill")
    mill.press_button("Take a snapshot…")
    answer(mill, "First")
    overtype(mill.settle(), "Weir", "Gone")
    mill.click_row("Wheel")
    mill.trigger("Delete")
    mill.trigger("Take a snapshot")
    answer(mill, "Second")
    mill.settle()

    dialog = open_snapshots()
    assert dialog.review.empty.isVisible()
    mill.press_button("Rename the snapshot", dialog)
    answer(mill, "Draft", over=dialog)
    mill.settle().choose(dialog.snapshot, "First")
    mill.choose(dialog.baseline, "Draft")
    mill.settle()
    assert rows(dialog.review) == {"Wheel": ("Added", False), "Weir": ("Changed", False)}
    assert not dialog.restore_all.isEnabled()
    mill.choose(dialog.baseline, "The book as it is now")
    tick(mill.settle(), dialog.review, "Weir")
    mill.dismiss(dialog, "Restore the ticked changes")
    assert (text_of(mill, "Weir"), mill.library.record("Wheel")) == (WEIR, None)

    dialog = open_snapshots()
    mill.choose(dialog.snapshot, "First")
    mill.settle().dismiss(dialog, "Restore the whole book")
    assert outline(mill.library)[0] == "Wheel"


def test_a_newer_file_is_merged_on_import_and_on_export(mill, tmp_path):
    def edition(**texts):
        entries = ({"comment": title, "key": [title], "content": text} for title, text in texts.items())
        return write_world_info(tmp_path / "Wood.json", *entries)

    mill.drop(edition(Ash="Grey bark.", Birch="White bark.", Cedar=WEIR))
    assert "1 of its entries repeats text that is already in “Mill”" in mill.settle().banner.news.text
    ash_id = mill.entry("Ash").id
    overtype(mill, "Birch", "Mine.")
    mill.drop(path := edition(Dock="A weed.", Ash="Black buds.", Birch="Silver bark."))
    dialog = mill.dialog(MergeDialog)
    assert rows(dialog.review) == {
        "Dock": ("Added", True),
        "Ash": ("Changed", True),
        "Birch": ("Changed", False),
        "Cedar": ("Removed", False),
    }
    mill.dismiss(dialog, "Import as a separate book")
    assert mill.settle().library.all(Book)[-1].name == "Wood (2)"
    mill.trigger("Undo “import")
    mill.drop(path)
    tick(mill, (dialog := mill.dialog(MergeDialog)).review, "Cedar")
    mill.dismiss(dialog, dialog.merge.text())
    assert outline(mill.settle().library, mill.entry("Ash").book_id) == ["Dock", "Ash", "Birch"]
    assert (mill.entry("Ash").id, text_of(mill, "Ash"), text_of(mill, "Birch")) == (
        ash_id,
        "Black buds.",
        "Mine.",
    )

    mill.press_button("Export…")
    mill.dismiss(mill.dialog(ExportDialog), "Export…")
    mill.pick_file(out := tmp_path / "out.json")
    overtype(mill.settle(), "Ash", "Written here.")
    write_json(out, json.loads(out.read_text().replace("Mine.", "Written there.")))
    mill.trigger("Publish")
    mill.dismiss(mill.dialog(MessageDialog), "Merge…")
    dialog = mill.dialog(MergeDialog)
    assert rows(dialog.review) == {"Ash": ("Changed", False), "Birch": ("Changed", True)}
    mill.dismiss(dialog, "Merge and export")
    mill.settle()
    texts = [each.get(fields.CONTENT) for each in read_file(out).lorebooks[0].entries]
    assert texts == ["A weed.", "Written here.", "Written there."]


def test_moving_copying_and_merging_between_books_and_tiers(mill):
    def send(name, command, search):
        mill.settle().click_row(name)
        mill.trigger(command)
        mill.dialog(DestinationPicker)
        answer(mill, search)

    send("Weir", "Copy to", "town")
    send("Market", "Move to", "mill family")
    mill.settle()
    assert (outline(mill.library, "town"), mill.entry("Market").folder_id) == (["Weir"], "Family")
    send("Mill", "Merge into", "town")
    dialog = mill.dialog(MergeDialog)
    assert set(rows(dialog.review)) == {"Wheel", "Oda", "Pim", "Market"}
    mill.dismiss(dialog, "Merge 4 changes")
    assert outline(mill.settle().library, "town") == outline(mill.library)
    send("Town", "Move to", "personal")
    send("Mill", "Copy to", "bundle")
    library = mill.settle().library
    tiers = {book.name: [each.tier for each in library.bindings(book.id)] for book in library.all(Book)}
    assert tiers == {"Mill": [Tier.GLOBAL], "Town": [Tier.PERSONAL], "Mill (copy)": [Tier.BUNDLE]}
