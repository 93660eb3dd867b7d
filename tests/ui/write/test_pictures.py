from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from studio.formats.cards.cover import make_cover
from studio.lore.card import Persona, Picture
from tests.support.world import mill_records


def test_an_entrys_picture_is_dropped_undone_and_copied_to_another_project(mill, tmp_path):
    (tmp_path / "oda.png").write_bytes(data := make_cover("Oda"))
    mill.click_row("Oda")
    mill.drop(tmp_path / "oda.png", onto=mill.page.picture)
    assert not mill.settle().page.picture.portrait.image.isNull()
    mill.trigger("Show it larger", mill.page.picture.menu())
    mill.dismiss(mill.dialog(), "Close")
    mill.click_row("Oda")
    mill.trigger("Copy")
    mill.trigger("Undo")
    assert (mill.library.all(Picture), mill.page.picture.portrait.image.isNull()) == ([], True)
    mill.click_row("Market")
    mill.trigger("Paste")
    assert mill.library.get(Picture, mill.page.record.picture_id).data == data


def test_a_pasted_picture_is_scaled_down_and_can_be_removed(studio):
    studio.open([*mill_records(), Persona(id="ren", name="Ren")]).reveal("ren")
    menu = studio.page.picture.menu()
    QApplication.clipboard().setText("Words")
    studio.trigger("Paste", menu)
    assert studio.banner.news.text == "There is no picture on the clipboard."
    image = QImage(3200, 100, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    QApplication.clipboard().setImage(image)
    studio.trigger("Paste", menu)
    (picture,) = studio.settle().library.all(Picture)
    assert (QImage.fromData(picture.data).width(), studio.page.record.picture_id) == (1600, picture.id)
    studio.trigger("Remove", menu)
    assert studio.page.record.picture_id is None
