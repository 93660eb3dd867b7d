"""Agnai's rules beyond the recordings, and that its replay reads what our exports would give it."""

import json
import random
import re
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.analysis.scenarios.writer import write_scenario
from studio.formats import registry
from studio.formats.codec import Export
from studio.hosts.agnai.keys import AgnaiIndex, Key, is_word
from studio.hosts.registry import run_replay
from studio.lore.card import Card
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.profile import Profile
from studio.workflows.files.sources import read_sources
from studio.workflows.simulate.source_replay import request_from_sources
from tests.hosts.building import answer_of, explanations_of, request_of
from tests.support.terva_folders import card_with, put

KEYS = ["bell", "Reef", "bel*", "r?ef", "/\\bree/i", "/bel|ree/", "St. Elmo", "", "маяк", "old bell"]
SAID = ["A bell.", "The reef, the old bell", "Bells of St Elmo", "маяк", "Nothing"]


def why(entry, *chat, **more):
    return explanations_of(request_of([entry], chat, host="agnai", **more))[0]


@pytest.mark.parametrize(
    ("key", "text", "matches"),
    [
        ("aσb", "AςB", True),
        ("aßb", "aẞb", True),
        ("aßb", "assb", False),
        ("aib", "aİb", False),
        ("aib", "aıb", False),
        ("bell", "İ ß bell", True),
        ("bell", "bell\u017f", False),
        ("a-b", "\ud800 a-b", True),
        ("*a*a*a*a*a*a*a*a*a*a*b", "a" * 200, False),
    ],
)
def test_letter_case_and_word_characters(key, text, matches):
    index = AgnaiIndex(is_word)
    (loaded,) = index.keys([key], False, True)
    assert (loaded in index.hits(text)) == loaded.is_in(text) == matches


def test_keys_and_the_index_equal_the_plain_pattern():
    rng = random.Random(1)
    keys = ["".join(rng.choices("ab*?- é.", k=rng.randrange(6))) for _ in range(300)]
    index = AgnaiIndex(is_word)
    loaded = index.keys(keys, False, True)
    for text in ("".join(rng.choices("aAb -é_", k=rng.randrange(12))) for _ in range(200)):
        for key, each in zip(keys, loaded, strict=True):
            body = key.strip().replace(".", "").replace("*", r"\w*").replace("?", r"\w")
            expected = bool(re.search(rf"\b{body}\b", text.lower(), re.ASCII))
            assert Key(key, False, True).is_in(text) == expected, (key, text)
            assert not each.is_indexed or (each in index.hits(text)) == expected, (key, text)


@pytest.mark.parametrize(
    ("entry", "said", "reason", "words"),
    [
        ({"key": ["маяк"]}, "Вот маяк.", "word-rule", "must begin and end"),
        ({"key": ["маяк"]}, "Nothing.", "word-rule", "must begin and end"),
        ({"key": ["St. Elmo"]}, "St. Elmo burns", "deleted-signs", "looks for “St Elmo”"),
        ({"key": ["/bel|ree/"]}, "bell", "regex-key", "no regex keys"),
        ({"key": ["bell"]}, "A bellows", "whole-words", "“bellows”"),
        ({"key": ["lighthouse"]}, "The lighthuose", "spelling", "“lighthuose”"),
        ({"key": [], "constant": True}, "So", "constant-ignored", "only a key"),
        ({"key": ["*"], "constant": True}, "So", "key", "matches any word"),
        ({"key": ["bell"], "content": ""}, "bell", "dropped", "drops it"),
        ({"key": ["Rowan"]}, "So", "key", "the speaker’s name"),
        ({"key": ["bell"], "content": "Lore. " * 400}, "bell", "over-budget", "tokens over"),
    ],
)
def test_a_verdict_names_its_cause(entry, said, reason, words):
    explanation = why(entry, said)
    assert explanation.reason == reason and words in explanation.sentence


def test_a_key_beyond_the_depth_is_a_near_miss():
    assert why({"key": ["bell"]}, "bell", *["So"] * 50).reason == "too-long-ago"


def test_marks_skip_the_speakers_name_and_follow_macros():
    said = "  {{USER}} rang {{char}} a bell"
    explanation = why({"key": ["bel*", "Maren", "Rowan"]}, said)
    assert [said[mark.start : mark.end] for mark in explanation.marks] == ["{{USER}}", "{{char}}", "bell"]
    assert explanation.key == "bel*"


def random_file(rng):
    def rows(keys, text, order):
        for at in range(6):
            row = {keys: rng.sample(KEYS, 2), text: rng.choice(["", f"Fact {at}. " * rng.randrange(1, 4)])}
            for name, choices in (("priority", [1, 2, 100]), (order, [1, 2, "7"]), ("enabled", [True, None])):
                row |= {name: rng.choice(choices)} if rng.random() < 0.8 else {}
            yield row | {"name": f"Row {at}", "notes": "Private."}

    if rng.random() < 0.5:
        return {"kind": "memory", "entries": list(rows("keywords", "entry", "weight"))}
    card = card_with(*rows("keys", "content", "insertion_order"))
    return card | {"spec": rng.choice(["chara_card_v2", "chara_card_v3"])}


def test_a_replay_equals_agnais_import_of_our_export_and_so_does_a_saved_scenario(tmp_path):
    chat, seen = Chat(name="chat", user_name="Rowan", character_name="Maren"), set()
    for seed in range(150):
        rng = random.Random(seed)
        sources = read_sources([put(tmp_path, {"in.json": random_file(rng)}) / "in.json"], [])
        said = rng.sample(SAID, 3)
        messages = tuple(Message(chat_id=chat.id, name="Rowan", text=text, is_user=True) for text in said)
        profile = Profile(host="agnai", tokenizer="estimate", budget=14)
        request = request_from_sources(sources, Transcript(chat, messages), profile, None, None)
        (lorebook,), card = sources.library.lorebooks(), next(iter(sources.library.all(Card)), None)
        data = json.loads(registry.render("agnai-card" if card else "agnai", Export(lorebook, card)).data)
        book = {"name": "B", "tier": "character", "format": "card" if card else "agnai", "data": data}
        lines = [{"name": "Rowan", "is_user": True, "mes": text} for text in said]
        real = scenario_from_json(
            {"host": "agnai", "books": [book], "chat": lines, "user": {"name": "Rowan"}}
        )
        assert not real.refusal, seed
        (ours,) = answer = answer_of(run_replay(request))
        (theirs,) = answer_of(run_replay(replace(real.request, profile=profile)))
        assert (ours["prompt"], ours["overflowed"]) == (theirs["prompt"], theirs["overflowed"]), seed
        saved = write_scenario("saved", request, [])
        assert answer_of(run_replay(scenario_from_json(json.loads(saved)).request)) == answer, seed
        assert b"Private." not in saved, seed
        seen.add((bool(card), ours["overflowed"]))
    assert len(seen) == 4
