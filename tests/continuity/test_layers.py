import asyncio
from dataclasses import replace

import pytest

from studio.continuity.records import Memory, Scene
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.services.models.embeddings import KEY_VARIABLE, EmbeddingSettings, Mode
from studio.tokens.catalog import load_tokenizer
from studio.workflows.simulate import layers
from studio.workflows.story import stories
from studio.workflows.story.memories import memory_vectors
from tests.support.layered_story import ALL_ON, TEXTS, story_records
from tests.support.scripted_endpoint import scripted_endpoint
from tests.support.world import applied, chat_records

COUNT = load_tokenizer("estimate").count


@pytest.fixture
def library():
    return Library([*chat_records(*TEXTS), *story_records()])


def shares(library, name, messages=None, **settings):
    messages = messages or library.transcript("day").messages
    request = layers.layer_request(
        library, "day", messages, (1, 3, 5, 7), Profile(settings=ALL_ON | settings)
    )
    gathered = layers.gather(request, {})
    turns = gathered.fitted({text: COUNT(text) for text in gathered.texts})
    return [share for turn in turns for share in turn if share.layer.name == name]


def lines(*arguments, **settings):
    return [[piece.line[2:-1] for piece in share.kept] for share in shares(*arguments, **settings)]


def test_nothing_is_known_before_its_time(library):
    assert lines(library, "summaries", layer_summaries_window=2) == [
        [],
        [],
        ["Ren arrives."],
        ["The <b>weir</b> gives.", "All is wet."],
    ]
    assert lines(library, "memories") == [
        ["The wheel is oak."],
        ["The wheel is oak."],
        [],
        ["The weir broke."],
    ]
    assert lines(library, "ledger") == [
        [],
        ["Oda: possession: key"],
        ["Pim: possession: sack", "Oda: possession: lamp, key"],
        ["Pim: possession: sack", "Oda: possession: lamp"],
    ]
    assert lines(library, "minds") == [
        [],
        *[["Debts.", "A stranger."]] * 2,
        ["Debts.", "A stranger.", "Water."],
    ]


@pytest.mark.parametrize(
    ("name", "first_dropped"),
    [
        ("summaries", "- Ren arrives.\n"),
        ("ledger", "- Oda: possession: lamp\n"),
        ("minds", "- A stranger.\n"),
    ],
)
def test_a_budget_one_token_short_drops_the_least_wanted(library, name, first_dropped):
    whole = shares(library, name)[-1]
    assert whole.tokens == sum(map(COUNT, whole.text.splitlines(keepends=True)))
    assert shares(library, name, **{f"layer_{name}_budget": whole.tokens})[-1].text == whole.text
    short = shares(library, name, **{f"layer_{name}_budget": whole.tokens - 1})[-1]
    assert [piece.line for piece in short.dropped] == [first_dropped]
    empty = shares(library, name, **{f"layer_{name}_budget": 1})[-1]
    assert (empty.text, empty.tokens) == ("", 0)


def test_scenes_out_of_their_chats_order_give_nothing_away(library):
    applied(library, stories.move_scene(library, library.get(Scene, "s1"), 0))
    assert lines(library, "summaries")[:3] == [[], [], []]
    assert lines(library, "minds")[2:] == [["Debts.", "A stranger."], ["Debts.", "Water.", "A stranger."]]


def test_a_chat_file_knows_the_story_only_as_far_as_it_matches(library):
    copy = [replace(each, id=f"file {each.id}") for each in library.transcript("day").messages]
    assert lines(library, "summaries", copy) == lines(library, "summaries")
    copy[4] = replace(copy[4], text="The weir holds.")
    assert lines(library, "summaries", copy)[-1] == ["Ren arrives."]


def test_an_endpoint_adds_similarity_only_once_allowed_and_may_fail(library, monkeypatch):
    def reasons(*turns):
        messages = library.transcript("day").messages
        request = layers.layer_request(library, "day", messages, turns, Profile(settings=ALL_ON))
        queries, notice = asyncio.run(layers.embed_queries(library, request))
        offers = next(iter(layers.gather(request, queries).offers.values()))
        return " ".join(piece.why for piece in offers[0]), notice

    monkeypatch.setenv(KEY_VARIABLE, "key")
    with scripted_endpoint() as server:
        settings = EmbeddingSettings(Mode.ENDPOINT, server.address, "m")
        settings.save()
        applied(library, asyncio.run(memory_vectors.embed_memories(settings, library.all(Memory))))
        assert "similarity" not in reasons(1)[0]
        assert len(server.requests) == 1
        memory_vectors.allow_sending(library, settings)
        assert "similarity" in reasons(1)[0]
    why, notice = reasons(3)
    assert "“wheel”" in why
    assert notice.startswith("Memories are recalled by keywords alone.")
