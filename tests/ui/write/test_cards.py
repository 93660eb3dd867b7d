import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from studio.formats.io import png
from studio.lore import card_fields as fields
from studio.lore.book import Book
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat
from studio.tokens.catalog import load_tokenizer
from studio.ui.handbook.reader import HandbookReader
from studio.ui.widgets.text import TextBox
from studio.ui.widgets.waiting import WaitingDialog
from studio.workflows.files.exporting import plan_export
from tests.formats.making import PICTURE, card, card_entry, picture_with, text_chunk
from tests.ui.driver import CTRL


def open_card(mill, document):
    (mill.folder / "ada.json").write_text(json.dumps(document))
    mill.drop(mill.folder / "ada.json")
    mill.settle().reveal(mill.library.all(Card)[0].id)
    return mill.settle().page


def go_to(page, title):
    page.tabs.setCurrentIndex([page.tabs.tabText(row) for row in range(page.tabs.count())].index(title))
    return page.tab


def exported(mill, format_name):
    ada = mill.library.all(Card)[0]
    plan = plan_export(mill.library, ada.book_id, ada.id, format_name, mill.folder / "out.json")
    rendered = plan.render()
    return json.loads(rendered.data), " ".join(map(str, rendered.notices))


def test_looking_changes_nothing_and_every_field_reaches_the_export(mill):
    asset = {"type": "emotion", "name": "joy", "ext": "png", "uri": "data:image/png;base64," + "A" * 4000}
    odd = {"nickname": 7, "scenario": None, "creation_date": 1e300, "assets": [asset, 3], "mood": [1]}
    original = card(extensions={"fav": True, "depth_prompt": {"depth": "2", "own": 1}}, **odd)
    page = open_card(mill, original)
    before = mill.library.all(Card)[0]
    for row in range(page.tabs.count()):
        page.tabs.setCurrentIndex(row)
        for _ in range(14):
            mill.press(Qt.Key.Key_Tab)
    assert mill.library.all(Card)[0] is before
    assert "joy  ·  emotion  ·  png  ·  embedded, 3 kB" in page.tab.assets.text()
    assert (page.tab.others.text(), page.tab.assets.isReadOnly()) == ("mood\nextensions.fav", True)

    typed = {}
    for title in ("Character", "Examples", "Instructions", "About"):
        for field, box in go_to(page, title).boxes.items():
            box.selectAll()
            mill.type(typed.setdefault(field, f"New {field.key}"), box)
    about = page.tab
    mill.type("river, mill,", about.tags.box)
    mill.type("Hello", about.notes)
    mill.trigger("German", about.language_menu)
    mill.type("Hallo")
    assert about.caption.needs.isVisible()
    assert not about.captions[fields.TAGS].needs.isVisible()
    mill.choose(go_to(page, "Instructions").note_role, "User")
    mill.choose(go_to(page, "Lore").inside, "Town")

    data = exported(mill.settle(), "card-v3")[0]["data"]
    assert {field: field.read(data) for field in typed} == typed
    assert (data["tags"], data["creator_notes"]) == (["river", "mill"], "Hello")
    assert data["creator_notes_multilingual"] == {"de": "Hallo"}
    note = {"depth": "2", "own": 1, "prompt": "New extensions", "role": "user"}
    assert data["extensions"] == {"fav": True, "depth_prompt": note}
    assert (data["assets"], data["mood"], data["character_book"]["name"]) == ([asset, 3], [1], "Town")
    older, notices = exported(mill, "card-v2")
    assert "creator_notes_multilingual" in notices
    assert "creator_notes_multilingual" not in older["data"]
    vocabulary = mill.engine.vocabulary
    total = sum(load_tokenizer(vocabulary.name).count(typed[field]) for field in fields.PROMPT_FIELDS)
    assert page.total.text() == f"{vocabulary.figure(total)} tokens in every prompt"


def test_greetings_are_arranged_and_any_of_them_opens_a_chat(mill):
    page = open_card(mill, card(version=3, alternate_greetings=["Back, {{user}}?"]))
    tab = go_to(page, "Greetings")
    for kind, text in (("A group-only", "All of you?"), ("An alternate", "Mind the wheel.")):
        mill.trigger(kind, tab.add_menu)
        mill.type(text)
    assert not tab.down.isEnabled()
    for _ in range(2):
        mill.click(tab.up)
    tab.list.setCurrentRow(1)
    mill.click(tab.remove)
    data = exported(mill, "card-v3")[0]["data"]
    greetings = (data["first_mes"], data["alternate_greetings"], data["group_only_greetings"])
    assert greetings == ("Mind the wheel.", ["Back, {{user}}?"], ["All of you?"])

    session, simulate = mill.session, mill.simulator
    mill.click(tab.start)
    assert simulate.isVisible()
    assert [each.text for each in session.resolved.messages] == ["Back, User?"]
    mill.trigger("Group only 1", simulate.setup_bar.chat_menu)
    assert [each.text for each in session.resolved.messages] == ["All of you?"]
    mill.trigger("New chat", simulate.setup_bar.chat_menu)
    assert simulate.chat_pane.greetings_button.isVisible()
    mill.trigger("First greeting", simulate.chat_pane.greetings_menu)
    assert [each.text for each in session.resolved.messages] == ["Mind the wheel."]
    assert len(mill.library.all(Chat)) == 3


def test_typing_on_a_heavy_card_is_held_but_never_lost(mill):
    page = open_card(mill, card(version=3, description="", assets=[{"uri": "data:," + "A" * 400_000}]))
    box, changes = page.tab.boxes[fields.DESCRIPTION], []
    mill.session.changed.connect(changes.append)

    def stored():
        return mill.library.all(Card)[0].text("description")

    mill.type("After a pause", box)
    mill.wait(lambda: stored() == "After a pause")
    assert len(changes) == 1
    mill.type("!", page.title)
    mill.press(Qt.Key.Key_Z, CTRL)
    assert (page.title.text(), stored()) == ("Ada", "After a pause")
    mill.type(", and on closing", box)
    mill.restart()
    assert stored() == "After a pause, and on closing"


def test_pictures_are_chosen_dropped_and_removed_and_owners_duplicated(mill, tmp_path):
    page = open_card(mill, card(card_entry()))

    def pictures():
        return [each.data for each in mill.settle().library.all(Picture)]

    (tmp_path / "other.png").write_bytes(picture_with(text_chunk("chara", card(name="Other"))))
    mill.drop(tmp_path / "other.png", onto=page.picture)
    assert (pictures(), len(mill.library.all(Card))) == ([PICTURE], 1)
    image = QImage(30, 40, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    for name in ("photo.jpg", "photo.webp"):
        assert image.save(str(tmp_path / name))
        mill.trigger("Choose", page.picture.menu())
        mill.pick_file(tmp_path / name)
        (data,) = pictures()
        assert data.startswith(png.SIGNATURE)
        assert QImage.fromData(data).pixelColor(29, 39).red() == pytest.approx(255, abs=5)
    mill.drop(tmp_path / "ada.json", onto=page.picture)
    assert pictures() == [data]
    assert mill.banner.news.text.startswith("ada.json: this cannot be used as a picture")

    mill.press_button("Duplicate the card")
    ada, copy = mill.library.all(Card)
    assert (page.title.text(), pictures()) == ("Ada (copy)", [data, data])
    assert [each.owner_id for each in mill.library.bindings(copy.book_id)] == [copy.id]
    mill.trigger("Remove", page.picture.menu())
    assert [each.id for each in mill.library.all(Picture)] == [ada.picture_id]

    mill.panel.commands.new_persona()
    mill.type("A clerk.", mill.page.description)
    mill.trigger("Town", mill.page.books.bind_menu)
    mill.trigger("Duplicate")
    assert [each.description for each in mill.library.all(Persona)] == ["A clerk."] * 2
    assert len(mill.library.bindings("town")) == 3
    assert mill.settle().page.caption.tokens.text().lstrip("≈")[0] in "234"


def test_a_folder_is_one_undo_step_and_can_be_cancelled(mill, tmp_path):
    folder = tmp_path / "cards"
    (folder / "more").mkdir(parents=True)
    for number in range(300):
        data = picture_with(text_chunk("chara", card(name=f"Card {number}")))
        (folder / ("more" if number % 2 else ".") / f"{number}.png").write_bytes(data)
    (folder / "more" / "cut.png").write_bytes(data[:60])
    (folder / "notes.md").write_text("My favourites.")
    before, resets = mill.library.everything(), []
    mill.tree.lore.modelReset.connect(lambda: resets.append(True))

    mill.drop(folder)
    mill.dismiss(mill.dialog(WaitingDialog), "Cancel")
    assert mill.settle().library.everything() == before
    assert "cancelled" in mill.banner.news.text

    mill.trigger("Import a folder of cards")
    mill.pick_file(folder)
    summary = "Imported 300 cards. 1 file failed. Ignored 1 file with no card, book or chat."
    assert (mill.settle().banner.news.text, len(resets)) == (summary, 1)
    report = mill.dialog()
    assert report.findChild(TextBox).text().startswith("more/cut.png: the PNG is cut off")
    mill.dismiss(report, "Close")
    mill.trigger("Undo “import 300 files”")
    assert mill.library.all(Card) == []
    mill.drop(*sorted(folder.glob("*.png"))[:5])
    mill.settle().trigger("Undo “import 5 files”")


def test_the_handbook_is_read_searched_and_copied(mill):
    mill.press(Qt.Key.Key_F1, Qt.KeyboardModifier.ControlModifier)
    reader = mill.dialog(HandbookReader)
    assert (reader.isModal(), reader.title.text()) == (False, "What a lorebook does")
    mill.qtbot.keyClicks(reader.search, "cooldown")
    assert reader.title.text() == "Timers"
    assert "Sticky keeps an entry" in reader.preview.toPlainText()
    mill.qtbot.keyClicks(reader.search, " zebra")
    assert reader.nothing.isVisible()
    for _ in range(2):
        mill.press_button("Copy into this project", reader)
    copies = mill.library.all(Book)[2:]
    assert [book.name for book in copies] == ["Handbook", "Handbook (2)"]
    assert [len(mill.library.lorebook(book.id).entries) for book in copies] == [20, 20]
    assert mill.library.bindings(copies[0].id) == []
