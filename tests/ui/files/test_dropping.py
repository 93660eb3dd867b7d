from studio.lore import fields
from studio.lore.book import Book
from studio.ui.merge.dialog import MergeDialog
from tests.support.world import write_card, write_chat, write_world_info


def test_a_card_two_books_and_a_chat_are_merged_and_opened(mill, tmp_path):
    def book(name, text):
        return write_world_info(tmp_path / f"{name}.json", {"comment": name, "key": [name], "content": text})

    mill.drop(book("Reef", "Sharp."))
    mill.wait(lambda: len(mill.library.all(Book)) == 3)
    card, chat = write_card(tmp_path / "oda.json"), write_chat(tmp_path / "night.jsonl", "Hello.", "Reef?")
    mill.drop(chat, card, book("Reef", "Sharper."), book("Cove", "Calm."))
    mill.dismiss(mill.dialog(MergeDialog), "Merge 1 change")
    mill.wait(mill.simulator.isVisible)
    assert mill.session.resolved.chat.name == "night"
    assert mill.entry("Reef").get(fields.CONTENT) == "Sharper."
    assert len(mill.library.all(Book)) == 4
