from collections import Counter
from dataclasses import fields as dataclass_fields
from dataclasses import replace

import pytest

from studio.continuity.layers import LAYERS, layers_on
from studio.continuity.memories.memory_list import ListSettings, at_risk
from studio.continuity.records import Memory, Story
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.results import Outcome
from studio.hosts.registry import host_named
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Message
from studio.lore.entry import Entry, new_entry_values
from studio.lore.profile import Profile
from studio.lore.tiers import Binding
from studio.worker.client import Worker
from studio.workflows.samples.sample import sample_records
from studio.workflows.simulate.jobs import DescribeTurn, ReplayChat

pytestmark = pytest.mark.usefixtures("vocabularies")

RECORDS = sample_records()


def every(kind):
    return [record for record in RECORDS if isinstance(record, kind)]


def lorebook(book):
    entries, folders = (tuple(n for n in every(kind) if n.book_id == book.id) for kind in (Entry, Folder))
    return Lorebook(book, entries, folders)


def test_every_record_comes_after_those_it_names():
    seen = {None}
    for record in RECORDS:
        named = {getattr(record, each.name) for each in dataclass_fields(record) if each.name.endswith("_id")}
        assert named <= seen, record
        seen.add(record.id)
    assert seen.isdisjoint(record.id for record in sample_records())


def test_it_covers_every_tier_with_nested_and_switched_off_folders():
    bindings = every(Binding)
    assert {binding.tier for binding in bindings} == set(host_named("sillytavern").tiers)
    assert all(binding.tier.has_owner == bool(binding.owner_id) for binding in bindings)
    assert {binding.book_id for binding in bindings} == {book.id for book in every(Book)}
    assert any(folder.folder_id for folder in every(Folder))
    books = map(lorebook, every(Book))
    off = [entry.label for book in books for entry in book.entries if not book.is_on(entry)]
    assert off == ["Wintering", "The Ice Fair"]


def test_the_card_has_its_picture_and_opens_the_chat():
    (card,), (picture,) = every(Card), every(Picture)
    assert picture.data.startswith(b"\x89PNG") and len(picture.data) < 60_000
    assert card.values["alternate_greetings"]
    assert every(Message)[0].text == card.text("first_mes")
    assert [message.is_user for message in every(Message)] == [False, True] * 21


def test_the_entries_are_sound():
    entries = every(Entry)
    for entry in entries:
        assert entry.values.keys() == new_entry_values().keys(), entry.label
        assert entry.get(fields.TITLE)
        assert bool(entry.get(fields.KEYS)) != entry.get(fields.CONSTANT), entry.label
        assert 30 <= len(entry.get(fields.CONTENT).split()) <= 120, entry.label
    keys = Counter(key.lower() for entry in entries for key in entry.get(fields.KEYS))
    assert max(keys.values()) == 1
    assert min(Counter(entry.get(fields.GROUP) for entry in entries).values()) > 1


@pytest.fixture(scope="module", params=["estimate", "gpt2", "cl100k_base"])
def turns(request):
    books = {book.id: lorebook(book) for book in every(Book)}
    replay = ReplayRequest(
        books=tuple(BoundBook(books[binding.book_id], binding.tier) for binding in every(Binding)),
        cards=tuple(every(Card)),
        persona=every(Persona)[0],
        messages=tuple(every(Message)),
        profile=replace(every(Profile)[0], tokenizer=request.param),
    )
    with Worker() as worker:
        overview = worker.run(ReplayChat(replay))[0]
        assert not overview.key_problems
        return [worker.run(DescribeTurn(replay, index)) for index in range(len(overview.turns))]


def verdicts(turn):
    labels = {entry.id: entry.label for entry in every(Entry)}
    return {labels[each.entry_id]: each for each in turn.explanations}


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("Mutter Tunnel", "sticky"),
        ("Bishop, the mule", "cooldown"),
        ("What the will says", "delay"),
        ("What the will says", "key"),
        ("Jar marks", "key"),
    ],
)
def test_the_chat_shows_a_rule_at_work(turns, title, reason):
    assert (title, reason) in {
        (label, each.reason) for turn in turns for label, each in verdicts(turn).items()
    }


def test_the_chat_shows_recursion(turns):
    first = verdicts(turns[0])
    assert first["The Paper Bill"].outcome is Outcome.FIRED
    assert first["The Paper Bill"].related == (first["Weights and Records"].entry_id,)


def test_one_piece_of_gossip_wins_its_group(turns):
    gossip = [each for turn in turns for label, each in verdicts(turn).items() if label.startswith("Gossip")]
    assert sorted(each.reason for each in gossip) == ["group-draw", "group-draw", "key"]


def test_only_the_court_scene_overflows_the_budget(turns):
    (court,) = (turn for turn in turns if turn.summary.overflowed)
    assert verdicts(court)["The Ladle and Veil"].outcome is Outcome.CUT
    assert verdicts(court)["Honey remembers"].outcome is Outcome.FIRED
    assert all(turn.summary.tokens < turn.summary.budget for turn in turns)


def test_the_story_has_memories_at_risk_and_a_profile_with_every_layer():
    assert at_risk(every(Memory), ListSettings.of(every(Story)[0]).limit)
    assert [layers_on(each) for each in every(Profile)] == [(), LAYERS]
