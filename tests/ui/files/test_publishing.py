import shutil

import pytest

from studio.formats.registry import read_file
from studio.hosts.registry import HOSTS
from studio.lore import fields
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.widgets.dialogs import MessageDialog
from studio.workflows.files import exporting
from studio.workflows.files.export_destinations import DESTINATIONS
from studio.workflows.write.writing import set_field

PLACES = {"Chub": "a/mill.json", "RisuAI": "b/mill.json", "A spreadsheet": "c/mill.csv"}


@pytest.fixture
def published(mill, tmp_path):
    """The book went to three places, and has been edited since."""
    mill.click_row("Mill")
    for destination, name in PLACES.items():
        (tmp_path / name).parent.mkdir()
        mill.press_button("Export…")
        dialog = mill.dialog(ExportDialog)
        mill.choose(dialog.destination, destination)
        mill.dismiss(dialog, "Export…")
        mill.pick_file(tmp_path / name)
        mill.settle()
    mill.session.apply(set_field([mill.entry("Weir")], fields.CONTENT, "Rebuilt."))
    return mill


def are_current(folder):
    return [
        (folder / name).exists() and b"Rebuilt." in (folder / name).read_bytes() for name in PLACES.values()
    ]


def test_destinations_name_real_formats_and_hosts():
    for each in DESTINATIONS:
        assert each.kinds.keys() <= DESTINATIONS[-1].kinds.keys() and each.host in ("", *HOSTS)


def test_publish_writes_every_target_with_one_summary(published, tmp_path):
    published.restart().click_row("Mill")
    assert published.page.export_row.state.text() == "Out of date in 3 of 3 places"
    published.trigger("Publish")
    assert published.settle().banner.text.text() == "Published to 3 places."
    assert [line.partition(":")[0] for line in published.banner.news.details] == list(PLACES)
    assert [read_file(tmp_path / name).format for name in PLACES.values()] == ["world-info", "risu", "csv"]
    assert all(are_current(tmp_path)) and not list(tmp_path.rglob("*.bak"))
    assert len(exporting.targets_of(published.library, "mill")) == 3


def test_a_changed_or_missing_place_does_not_stop_the_others(published, tmp_path):
    (tmp_path / "a/mill.json").write_text("theirs")
    shutil.rmtree(tmp_path / "b")
    published.trigger("Publish")
    published.dismiss(published.dialog(MessageDialog), "Cancel")
    assert published.settle().banner.text.text() == "Published to only 1 of 3 places."
    assert are_current(tmp_path) == [False, False, True]

    published.trigger("Publish")
    published.dismiss(published.dialog(MessageDialog), "Replace it")
    assert "mill.json.bak" in published.settle().banner.news.details[0]
    assert (tmp_path / "a/mill.json.bak").read_text() == "theirs"


def test_a_merge_reaches_the_places_that_were_written_before_it(published, tmp_path):
    sheet = tmp_path / "c/mill.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"Pim", b"Pimm"))
    published.trigger("Publish")
    published.dismiss(published.dialog(MessageDialog), "Merge…")
    published.wait(lambda: not isinstance(published.dialog(), MessageDialog))
    published.dialog().accept()
    assert published.settle().banner.text.text() == "Published to 3 places."
    assert b"Pimm" in (tmp_path / "a/mill.json").read_bytes() and all(are_current(tmp_path))


def test_a_place_can_be_dropped(published, tmp_path):
    published.trigger("Stop publishing here", published.page.export_row.targets_menu)
    published.trigger("Publish")
    published.settle()
    assert are_current(tmp_path) == [False, True, True]
