import pytest

from studio.engine.request import BoundBook, ReplayRequest
from studio.hosts.registry import run_replay
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Message
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.workflows.samples.shipped_books import read_handbook
from tests.support.world import entry


def fired(lorebook, text):
    request = ReplayRequest(
        books=(BoundBook(lorebook, Tier.GLOBAL),),
        cards=(Card(values={"name": "Guide"}),),
        persona=Persona(name="Pim"),
        messages=(Message(chat_id="day", name="Pim", text=text, is_user=True),),
        profile=Profile(tokenizer="estimate"),
    )
    return [name.rpartition(".")[2] for name in next(run_replay(request).turns_json())["fired"]]


def test_each_key_fetches_its_own_page_and_no_other():
    handbook = read_handbook()
    for page in handbook.entries:
        for key in page.get(fields.KEYS):
            assert fired(handbook, f"What about {key}?") == [str(page.uid)], key


@pytest.mark.parametrize(
    ("key", "hit", "miss"),
    [
        ("ferry", "the ferry's bow", "ferries"),
        ("京都", "東京都", "東京"),
        ("東京", "東京都", "東京2020"),
        ("кот", "который", "кит"),
        ("Ren", "René", "Rene"),
        ("red inn", "sacred innards", "red"),
        (r"/(?<!\p{L})кот(?!\p{L})/iu", "Кот спит", "который"),
        (r"/\bsmuggl/i", "Smuggling", "unsmuggled"),
        (r"/\bgr[ae]y friars?\b/i", "gray friars", "grey friary"),
        (r"/\bring\b.{0,20}\bbell/i", "ring the old bell", "a ring"),
    ],
)
def test_its_examples_hold(key, hit, miss):
    assert any(f"`{key}`" in page.get(fields.CONTENT) for page in read_handbook().entries)
    book = Lorebook(Book(id="mill", name="Mill"), (entry("Example", 0, keys=[key]),))
    assert (fired(book, hit), fired(book, miss)) == (["0"], [])
