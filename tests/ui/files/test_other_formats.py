import json

from studio.lore.card import Card, Picture
from studio.ui.files.export_dialog import ExportDialog
from tests.formats.app_samples import NOVELAI
from tests.formats.charx_samples import CARD, FILES, JPEG, charx
from tests.formats.making import opened


def export(studio, row, path, format_label=None):
    """Returns what the dialog said beforehand."""
    studio.click_row(row)
    studio.press_button("Export…")
    dialog = studio.dialog(ExportDialog)
    if format_label:
        studio.choose(dialog.destination, "Somewhere else")
        studio.choose(dialog.format, format_label)
    studio.wait(lambda: dialog.notices.toPlainText() != "Checking…")
    said = dialog.notices.toPlainText()
    studio.dismiss(dialog, "Export…")
    studio.pick_file(path)
    studio.settle()
    return said


def test_other_applications_files_come_in_and_go_out(mill, tmp_path):
    (tmp_path / "Salt.lorebook").write_text(json.dumps(NOVELAI))
    (tmp_path / "ada.jpeg").write_bytes(JPEG + charx())
    mill.drop(tmp_path / "Salt.lorebook", tmp_path / "ada.jpeg", onto=mill.tree)
    mill.settle().restart()
    assert any(mill.library.find(Picture, card.picture_id) for card in mill.library.all(Card))

    export(mill, "Salt", tmp_path / "out.lorebook")
    assert json.loads((tmp_path / "out.lorebook").read_bytes()) == NOVELAI
    said = export(mill, "Salt", tmp_path / "out.json", "Agnai memory book (.json)")
    assert "Agnai stores secondary keys but does not test them: 1 entry" in said
    said = export(mill, "Mill lore", tmp_path / "out.charx", "CHARX card with assets (.charx)")
    assert "“module.risum” cannot be read" in said
    assert opened((tmp_path / "out.charx").read_bytes()) == (CARD, FILES)


def test_summaries_and_long_lists_of_entries_can_be_read_in_full(mill, tmp_path):
    heard = []
    mill.session.news.connect(heard.append)
    for name in "abcd":
        rows = (f"{name}{n},{name}key{n},x,{name * 9} {n}" for n in range(7))
        (tmp_path / f"{name}.csv").write_text("\n".join(["Title,Keys,Secondary keys,Text", *rows]))
    mill.drop(*sorted(tmp_path.glob("?.csv")), onto=mill.tree)
    mill.wait(lambda: heard)
    assert heard[0].text == "Imported 4 files."
    assert heard[0].details[3].startswith("Imported “d” with 7 entries")
    mill.settle()
    brief, full = export(mill, "d", tmp_path / "out.json", "Agnai memory book (.json)").split("In full:")[:2]
    assert "and 2 more" in brief and "“d6”" in full
