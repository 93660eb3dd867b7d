from dataclasses import replace

import pytest

from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.tiers import Tier
from studio.project.library import Library
from studio.project.project import Project, read_project
from studio.workflows.files.importing import plan_import, read_for_import
from studio.workflows.files.notes_import import Recipe, store_recipe, stored_recipes
from studio.workflows.simulate.simulation import SimulationChoices, request_for, resolve_setup
from studio.workflows.tree import books
from tests.support.world import applied, write_card, write_chat, write_world_info

WEIR = {"key": ["weir"], "content": "It holds the river back."}


@pytest.fixture
def library():
    return Library()


def bring(library, path):
    planned = plan_import(library, read_for_import(path))
    applied(library, planned.edit)
    return planned


def books_in_replay(library, chat):
    request = request_for(library, resolve_setup(library, SimulationChoices(chat_id=chat.id)), "estimate")
    return {(each.lorebook.book.name, each.tier) for each in request.books}


def test_a_replay_uses_the_books_of_its_own_card_and_chat(library, tmp_path):
    for name in ("Oda", "Pim"):
        bring(library, write_card(tmp_path / f"{name}.json", name, {"keys": ["x"], "content": "y"}))
    bring(library, write_world_info(tmp_path / "River.json", WEIR))
    bring(library, write_chat(tmp_path / "day.jsonl", "Hi", "Hello", world_info="Diary"))
    bring(library, write_world_info(tmp_path / "Diary.json", WEIR))
    (chat,) = library.all(Chat)
    assert library.get(Card, chat.card_id).name == "Oda"
    expected = {("Oda’s notes", Tier.CHARACTER), ("River", Tier.GLOBAL), ("Diary", Tier.CHAT)}
    assert books_in_replay(library, chat) == expected


def test_two_files_of_one_name_are_both_kept(library, tmp_path):
    bring(library, write_world_info(tmp_path / "River.json", WEIR))
    planned = bring(library, write_world_info(tmp_path / "River.json", WEIR, WEIR))
    assert [(each.book.name, len(each.entries)) for each in library.lorebooks()] == [
        ("River", 1),
        ("River (2)", 2),
    ]
    assert "River (2)" in str(planned.notices[-1])
    assert len(library.all(Book)) == 2


def test_a_chat_that_has_grown_keeps_its_messages_identities(library, tmp_path):
    bring(library, write_chat(tmp_path / "day.jsonl", "One", "Two", "Three"))
    (chat,) = library.all(Chat)
    ids = [message.id for message in library.transcript(chat.id).messages]
    planned = bring(library, write_chat(tmp_path / "day.jsonl", "One", "Two", "Three, swiped", "Four"))
    messages = library.transcript(chat.id).messages
    assert [message.text for message in messages] == ["One", "Two", "Three, swiped", "Four"]
    assert ([message.id for message in messages[:3]], len(library.all(Chat))) == (ids, 1)
    assert "1 new message" in planned.summary


def test_a_chat_that_has_lost_messages_is_another_chat(library, tmp_path):
    bring(library, write_chat(tmp_path / "day.jsonl", "One", "Two", "Three"))
    bring(library, write_chat(tmp_path / "day.jsonl", "One", "Two"))
    assert [len(library.transcript(chat.id).messages) for chat in library.all(Chat)] == [3, 2]


def test_the_first_book_bound_to_a_card_travels_inside_it(library, tmp_path):
    bring(library, write_card(tmp_path / "oda.json"))
    for name in ("River", "Diary"):
        bring(library, write_world_info(tmp_path / f"{name}.json", WEIR))
    (card,), (river, diary) = library.all(Card), library.all(Book)
    for book in (river, diary):
        applied(library, books.bind(library, book.id, Tier.CHARACTER, card.id))
    assert library.get(Card, card.id).book_id == river.id
    assert books.left_outside(library, card, river.id) == [diary]


def test_notes_whose_file_name_is_not_unicode_keep_their_recipe(tmp_path):
    (tmp_path / "a.md").write_text("# Weir\nWet.\n# Mill\nDry.")
    file = replace(read_for_import(tmp_path / "a.md"), path=tmp_path / "caf\udce9.md")
    recipe = Recipe(most_tokens=50)
    with Project.create(tmp_path / "p.lore") as project:
        project.apply(plan_import(project.library, file).edit.then(store_recipe(file.path, recipe)))
    assert stored_recipes(read_project(project.path), [file.path]) == {file.path: recipe}
