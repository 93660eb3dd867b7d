import subprocess
import sys

from PySide6.QtCore import Qt

from studio.common.locations import config_folder
from studio.formats.registry import read_file
from studio.lore import fields
from studio.lore.card import Card, Picture
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.ui.files.export_dialog import ExportDialog
from studio.workflows.files.exporting import plan_export
from studio.workflows.samples.sample import sample_records
from tests.ui.driver import CTRL


def sample_card_png(path):
    library = Library(sample_records())
    card = library.all(Card)[0]
    plan = plan_export(library, card.book_id, card.id, "card-v3", path)
    plan.write(plan.render())
    return card, library.lorebook(card.book_id), library.get(Picture, card.picture_id)


def test_the_command_starts_the_window_with_nothing_imported_beforehand(qtbot):
    settings = config_folder() / "window.ini"

    def has_opened_the_sample():
        return settings.exists() and "Telling the Bees" in settings.read_text()

    with subprocess.Popen([sys.executable, "-m", "studio"], stderr=subprocess.PIPE, text=True) as process:
        try:
            qtbot.waitUntil(lambda: process.poll() is not None or has_opened_the_sample(), timeout=60_000)
        finally:
            process.kill()
        assert has_opened_the_sample(), process.stderr.read()


def test_the_first_launch_opens_the_sample_at_an_entry(studio):
    studio.window.start()
    studio.settle()
    assert "Lore Studio" in studio.window.windowTitle()
    assert studio.page is studio.write.entry_page
    assert studio.page.text.text()
    assert len(studio.replays.overview.turns) > 15


def test_from_a_dropped_card_to_an_exported_one(studio, tmp_path):
    source, target = tmp_path / "card.png", tmp_path / "edited.png"
    card, lorebook, picture = sample_card_png(source)
    original = source.read_bytes()
    studio.open([]).drop(source)
    studio.settle()
    assert card.name in studio.page.card_name.text()
    assert not studio.page.portrait.image.isNull()
    assert studio.page.table.rows.rowCount() == len(lorebook.entries)

    plain = (each for each in lorebook.entries if each.get(fields.KEYS) and lorebook.is_on(each))
    entry = next(each for each in plain if not (each.get(fields.SECONDARY_KEYS) or each.get(fields.DELAY)))
    key = entry.get(fields.KEYS)[0]
    outcome, sentence = studio.say(f"What about {key}?").verdicts()[entry.label]
    assert outcome == "FIRED"
    assert key in sentence

    studio.trigger("Write")
    studio.click_row(entry.label)
    studio.page.text.setFocus()
    studio.press(Qt.Key.Key_End, CTRL)
    studio.type(" It is blue.")
    studio.trigger("Export…")
    studio.dismiss(studio.dialog(ExportDialog), "Export…")
    studio.pick_file(target)
    studio.settle()

    exported = read_file(target)
    texts = {each.label: each.get(fields.CONTENT) for each in exported.lorebooks[0].entries}
    assert texts == {each.label: each.get(fields.CONTENT) for each in studio.library.all(Entry)}
    assert texts[entry.label].endswith(" It is blue.")
    assert (exported.pictures[0].data, source.read_bytes()) == (picture.data, original)
