import json
import random
import unicodedata
from dataclasses import replace

import pytest

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats import registry
from studio.formats.codec import Export
from studio.formats.terva.golang import lower, trim
from studio.hosts.registry import run_replay
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from tests.support.terva_folders import card_with, last_turn, lore, put, replay_of, request_of, verdicts_of

WORDS = [
    "ore", "Ore", "forest", "red fox", "ore-cart", "龍", "ΟΔΟΣ", "οδοσ",
    "İz", "iz", "e\u0301", "x²", "x", "a\x01x", "a",
]  # fmt: skip
GAPS = [" ", " ", "", "_", "’", "😀", "\n", "2"]


def test_text_is_treated_as_go_treats_it():
    assert lower("ΟΔΟΣ İ ẞ") == "οδοσ i ß"
    everything = "".join(map(chr, range(0x20000)))
    assert len(lower(everything)) == len(everything)
    assert trim("\x85\u3000\x1fa\ufeff\xa0") == "\x1fa\ufeff"


def plainly_matches(key, text, case_sensitive, whole_words):
    if not case_sensitive:
        key, text = ("".join(letter.lower()[0] for letter in each) for each in (key, text))
    if not whole_words or " " in key:
        return key in text
    text = f" {text} "
    edges = (text[at - 1] + text[at + len(key)] for at in range(len(text)) if text.startswith(key, at))
    in_words = ("Lu", "Ll", "Lt", "Lm", "Lo", "Nd")
    return any(all(c != "_" and unicodedata.category(c) not in in_words for c in pair) for pair in edges)


def plainly_fires(entry, text, settings):
    rules = (entry["case_sensitive"] or settings["case_sensitive"], settings["match_whole_words"])
    found = [plainly_matches(key, text, *rules) for key in entry["secondary_keys"]]
    holds = not found or [any(found), not all(found), not any(found), all(found)][entry["logic"]]
    return holds and any(plainly_matches(key, text, *rules) for key in entry["keys"])


def plain_reading(entries, settings, chat):
    recent = [text.strip() for text in reversed(chat) if text.strip()]
    active, buffer = [], ""
    for number in range(100):
        new = []
        for entry in entries:
            text = "\x01".join(recent[: entry["scan_depth"] or settings["scan_depth"] or 2])
            may = not (entry["constant"] or entry in active or (number and entry["exclude_recursion"]))
            if may and plainly_fires(entry, text + ("\x01" + buffer if buffer else ""), settings):
                new.append(entry)
        active += new
        added = "".join("\x01" + entry["content"] for entry in new if not entry["prevent_recursion"])
        if not (settings["recursive_scanning"] and added):
            break
        buffer += added
    kept, used = [], 0
    for entry in sorted(active, key=lambda entry: -entry["order"]):
        used += len(entry["content"].encode()) // 4
        if kept and 0 < settings["token_budget"] < used:
            break
        kept.append(entry)
    return [entry["title"] for entry in (*(each for each in entries if each["constant"]), *kept)]


def made_up(rng):
    def text(most):
        return "".join(rng.choice(GAPS) + rng.choice(WORDS) for _ in range(rng.randint(0, most)))

    switches = ("constant", "case_sensitive", "prevent_recursion", "exclude_recursion")
    entries = [
        {name: rng.random() < 0.15 for name in switches}
        | {"title": f"e{at}", "content": f"Z{text(3)}", "order": rng.randint(0, 2), "selective": True}
        | {
            "keys": rng.sample(WORDS, rng.randint(1, 2)),
            "secondary_keys": rng.sample(WORDS, rng.randint(0, 2)),
        }
        | {"logic": rng.randrange(4), "scan_depth": rng.choice([0, 0, 1, 4])}
        for at in range(9)
    ]
    settings = {name: rng.random() < 0.6 for name in ("recursive_scanning", "match_whole_words")}
    settings |= {"scan_depth": rng.randrange(3), "token_budget": rng.choice([0, 4, 9])}
    return entries, settings | {"case_sensitive": rng.random() < 0.2}, [text(3) for _ in range(9)]


def test_the_index_agrees_with_a_plain_reading_and_every_verdict_has_words():
    reasons = set()
    for seed in range(150):
        entries, settings, chat = made_up(random.Random(seed))
        book = Book(name="B", values=settings)
        records = tuple(Entry(book_id=book.id, uid=each["title"], values=each) for each in entries)
        request = ReplayRequest(
            books=(BoundBook(Lorebook(book, records[::-1]), Tier.PROJECT),),
            cards=(Card(values={"name": "Maren"}),),
            persona=Persona(name="Rowan"),
            messages=tuple(
                Message(chat_id="", name="M", text=t, is_user=n % 2 == 0) for n, t in enumerate(chat)
            ),
            profile=Profile(host="terva"),
        )
        replay, texts = run_replay(request), {message.id: message.text for message in request.messages}
        for index, turn in enumerate(replay.turns_json()):
            assert [name[2:] for name in turn["fired"]] == plain_reading(
                entries, settings, chat[: turn["messages"]]
            ), seed
            for entry in records:
                verdict = replay.explain(entry.id, index)
                reasons.add(verdict.reason)
                keys = {lower(key) for key in (*entry.get(fields.KEYS), *entry.get(fields.SECONDARY_KEYS))}
                assert {lower(texts[m.message_id][m.start : m.end]) for m in verdict.marks} <= keys
                assert verdict.outcome.fired == (f"B.{entry.uid}" in turn["fired"])
    assert reasons >= {
        "recursion",
        "secondary-keys",
        "after-overflow",
        "excluded-from-recursion",
        "letter-case",
    }


def test_verdicts_say_why_and_why_not(tmp_path):
    files = {
        "lore.json": {"recursive_scanning": True, "match_whole_words": True, "token_budget": 5},
        "always.md": lore("The abbey bell", constant=True),
        "abbey.md": lore(keys=["abbey"]),
        "big.md": lore("x" * 40 + " Odo", name="Big", keys=["kiln"], order=50),
        "first.md": lore(name="First", keys=["kiln"]),
        "odo.md": lore(keys=["odo"], order=1),
        "king.md": lore(keys=["king"]),
        "reef.md": lore(keys=["reef"]),
        "rowan.md": lore(keys=["Rowan"]),
        "ruled.md": lore(keys=["kiln"], secondary_keys=["kings"], logic="not_any"),
        "typo.md": lore(keys="kiln"),
    }
    replay = replay_of([put(tmp_path, files)], [" 😀 kiln", "kings", " ", "reef"])
    verdicts = verdicts_of(replay)
    assert {name: each.sentence for name, each in verdicts.items()} == {
        "always.md": "Constant, in the cached prefix",
        "abbey.md": "“abbey” is in the text of always.md. terva never scans a constant entry",
        "big.md": "Cut: 8 tokens over, behind First",
        "first.md": "“kiln” in message 4",
        "odo.md": "Cut: 10 tokens over, behind First",
        "king.md": "“kings” in message 3 does not match “king” because of whole words",
        "reef.md": "“reef” was said 3 messages ago; scan depth is 2",
        "rowan.md": "“Rowan” is a speaker’s name, and terva scans no names",
        "ruled.md": "Blocked by “kings” in message 3",
        "typo.md": "Switched off, because terva rejected its file: “keys” is not a list of texts",
    }
    assert [(mark.start, mark.end) for mark in verdicts["first.md"].marks] == [(3, 7)]
    assert sum(note.startswith("Unusual rule in terva") for note in verdicts["odo.md"].notes) == 2
    assert (replay.summaries[0].tokens, replay.summaries[0].prefix_tokens) == (2, 3)
    unmatched = {replay.rows[row].name for row, keys in replay.unmatched_keys().items() if keys.primary}
    assert unmatched == {"abbey.md", "king.md", "reef.md", "rowan.md"}


def test_what_terva_lacks_is_ignored_and_named(tmp_path):
    entry = {"key": ["/k+/", "kiln"], "content": "{{char}}", "probability": 0, "useProbability": True}
    entry |= {"uid": 4, "delay": 9, "group": "g", "position": 4}
    put(tmp_path, {"World.json": {"entries": {"4": entry}}})
    assert last_turn([tmp_path / "World.json"], ["kk"])["fired"] == []
    replay = replay_of([tmp_path / "World.json"], ["kiln"])
    assert replay.prompt(0) == {"tail": "<lore>\n{{char}}\n</lore>"}
    notes = " ".join(verdicts_of(replay)["World.4"].notes)
    for thing in ("regex keys", "probability", "timers", "groups", "placement by depth", "macros"):
        assert f"Ignored here: terva has no {thing}" in notes


def test_a_card_is_read_as_terva_reads_it(tmp_path):
    not_any = {"selective": True, "secondary_keys": ["kiln"], "extensions": {"selectiveLogic": 2}}
    card = card_with(
        {"keys": ["kiln"], "content": "<BOT> and {{USER}}", "insertion_order": 1, **not_any},
        {"keys": ["{{char}}"], "content": "No order"},
        {"keys": ["KILN"], "case_sensitive": True},
        {
            "keys": ["KILN"],
            "content": "Any case",
            "insertion_order": 2,
            "extensions": {"case_sensitive": True},
        },
        {
            "keys": ["kiln"],
            "content": "First",
            "insertion_order": 9,
            "position": "before_char",
            "enabled": None,
        },
        {"constant": True, "content": "Card constant"},
    )
    put(tmp_path, {"card.json": card, "lore/a.md": lore("File constant", constant=True, order=500)})
    paths = [tmp_path / "card.json", tmp_path / "lore"]
    turn = last_turn(paths, ["maren at the kiln"])
    assert turn["fired"] == ["a.md", "card.5", "card.4", "card.3", "card.0", "card.1"]
    assert turn["prompt"] == {
        "prefix": "<lore>\nFile constant\n</lore>\n\n<lore>\nCard constant\n</lore>",
        "tail": "<lore>\nFirst\n\nNo order\n\nMaren and Rowan\n\nAny case\n</lore>",
    }
    notes = verdicts_of(replay_of(paths, ["kiln"]))["card.0"].notes
    assert "Unusual rule in terva: it reads NOT ANY in a card as AND ANY." in notes
    assert last_turn([], ["kiln"], tiers=[(Tier.PERSONAL, paths[0])])["fired"].count("card.0") == 0


@pytest.mark.parametrize("fault", [{"position": 1}, {"insertion_order": 1.5}])
def test_one_wrong_type_fails_the_whole_card(tmp_path, fault):
    put(tmp_path, {"card.json": card_with({"keys": ["k"]}, {"keys": ["x"], **fault})})
    assert verdicts_of(replay_of([tmp_path / "card.json"], ["k"]))["card.0"].reason == "card-rejected"
    contents = registry.read_file(tmp_path / "card.json")
    rendered = registry.render("card-v2", Export(contents.lorebooks[0], contents.cards[0]))
    assert fault.items() <= json.loads(rendered.data)["data"]["character_book"]["entries"][1].items()
    assert any("terva refuses" in notice.text for notice in rendered.notices)


def test_ties_follow_the_files_of_an_export_and_each_host_maps_the_others_tiers(tmp_path):
    titles = ["Zed", "alder", "Alder", "Mill"]
    entries = {
        at: {"uid": at, "comment": t, "key": ["k"], "content": t, "position": 0}
        for at, t in enumerate(titles)
    }
    put(
        tmp_path,
        {
            "World.json": {"entries": entries},
            "lore/a-b.md": lore(keys=["k"]),
            "lore/a/z.md": lore(keys=["k"]),
        },
    )
    paths = [tmp_path / "World.json", tmp_path / "lore"]
    assert last_turn(paths, ["k"])["fired"] == [
        "a/z.md",
        "a-b.md",
        "World.2",
        "World.1",
        "World.3",
        "World.0",
    ]
    request = request_of(paths, ["k"], host="sillytavern")
    assert set(run_replay(request).summaries[0].tokens_by_tier) == {Tier.GLOBAL, Tier.PROJECT}
    bundled = replace(request, books=(replace(request.books[1], tier=Tier.BUNDLE),))
    assert run_replay(bundled).summaries[0].fired == 2


def test_a_cut_names_a_nameless_file_by_its_path_and_says_what_its_count_holds(tmp_path):
    put(tmp_path, {name: lore(keys=["kiln"]) for name in ("a/first.md", "b.md", "c.md")})
    replay = replay_of([tmp_path], ["kiln"], budget=2)
    last = verdicts_of(replay)["c.md"]
    assert last.sentence == "Cut: 4 tokens over, behind a/first.md"
    assert "With it and those cut before it, the count is 6; the budget is 2." in last.notes
    assert next(replay.turns_json())["prompt"] == {"prefix": "", "tail": "<lore>\n12345678\n</lore>"}
