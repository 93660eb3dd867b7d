"""terva's documented behaviour, case by case, from files on disk. Chats are listed newest first."""

import pytest

from studio.engine.results import Outcome
from studio.formats.terva.frontmatter import parse_file
from studio.formats.terva.validation import file_problems
from studio.lore.tiers import Tier
from tests.support.terva_folders import card_with, last_turn, lore, put, replay_of, verdicts_of

WHOLE, RECURSIVE = {"match_whole_words": True}, {"recursive_scanning": True}
KILN, ODO = lore("Odo tends it", keys=["kiln"]), lore(keys=["odo"])


def keyed(key, **more):
    return [lore(keys=[key], **more)]


def filtered(logic, *secondary):
    return keyed("kiln", logic=logic, secondary_keys=secondary)


def costing(*costs):
    return [lore("x" * 4 * cost, keys=["k"], order=30 - 10 * at) for at, cost in enumerate(costs)]


def budget(tokens):
    return {"token_budget": tokens}


# The case's number, entries a, b and c, lore.json, the chat, and the entries that fire.
CASES = [
    (1, [lore(constant=True)], {}, [""], "a"),
    (3, keyed("kiln") + keyed("ferry"), {}, ["light the kiln"], "a"),
    (4, keyed("Kiln"), {}, ["the kiln"], "a"),
    (5, keyed("Kiln", case_sensitive=True), {}, ["the kiln"], ""),
    (6, keyed("Kiln"), {"case_sensitive": True}, ["the kiln"], ""),
    (6, keyed("Kiln"), {"case_sensitive": True}, ["the Kiln"], "a"),
    (7, keyed("ore"), {}, ["the forest"], "a"),
    (7, keyed("ore"), WHOLE, ["the forest"], ""),
    (8, keyed("rosé"), WHOLE, ["rosé wine"], "a"),
    (8, keyed("rosé"), WHOLE, ["roséwood"], ""),
    (9, keyed("ore"), WHOLE, ["forest ore-cart"], "a"),
    (9, keyed("ore"), WHOLE, ["ore_cart"], ""),
    (9, keyed("ore"), WHOLE, ["ore2"], ""),
    (10, keyed("red fox"), WHOLE, ["tired foxes"], "a"),
    (11, keyed("龍"), WHOLE, ["青龍です"], ""),
    (12, keyed("salt road") + keyed("salt"), {}, ["salt", "road"], "b"),
    (13, keyed("ferry"), {"scan_depth": 1}, ["hello", "the ferry"], ""),
    (13, keyed("ferry"), {"scan_depth": 2}, ["hello", "the ferry"], "a"),
    (14, keyed("ferry", scan_depth=0), {}, ["a", "b", "ferry"], ""),
    (14, keyed("ferry", scan_depth=3), {}, ["a", "b", "ferry"], "a"),
    (15, filtered("and_any", "clay", "tin"), {}, ["kiln clay ash"], "a"),
    (15, filtered("and_any", "tin"), {}, ["kiln clay ash"], ""),
    (16, filtered("and_all", "clay", "ash"), {}, ["kiln clay ash"], "a"),
    (16, filtered("and_all", "clay", "tin"), {}, ["kiln clay ash"], ""),
    (17, filtered("not_any", "tin"), {}, ["kiln clay ash"], "a"),
    (17, filtered("not_any", "clay"), {}, ["kiln clay ash"], ""),
    (18, filtered("not_all", "clay", "tin"), {}, ["kiln clay ash"], "a"),
    (18, filtered("not_all", "clay", "ash"), {}, ["kiln clay ash"], ""),
    (19, [KILN, ODO], {}, ["kiln"], "a"),
    (19, [KILN, ODO], RECURSIVE, ["kiln"], "ab"),
    (20, [lore("Odo tends it", keys=["kiln"], prevent_recursion=True), ODO], RECURSIVE, ["kiln"], "a"),
    (21, [KILN, *keyed("odo", exclude_recursion=True)], RECURSIVE, ["kiln"], "a"),
    (22, [*filtered("and_any", "odo"), KILN], RECURSIVE, ["kiln"], "ba"),
    (23, [*filtered("not_any", "odo"), KILN], RECURSIVE, ["kiln"], "ab"),
    (24, [lore("Odo", constant=True), ODO], RECURSIVE, ["hi"], "a"),
    (26, costing(2, 2, 2), budget(5), ["k"], "ab"),
    (27, costing(2, 2, 2), budget(4), ["k"], "ab"),
    (27, costing(2, 2, 2), budget(6), ["k"], "abc"),
    (28, costing(500, 300), budget(10), ["k"], "a"),
    (29, costing(2, 50, 1), budget(5), ["k"], "a"),
    (30, [*costing(2, 2), lore("x" * 3600, constant=True)], budget(4), ["k"], "cab"),
    (34, keyed("k") + keyed("k"), budget(2), ["k"], "a"),
    (38, [lore(constant=True)], {}, ["hi"], "a"),
]


@pytest.mark.parametrize(("number", "entries", "settings", "chat", "fired"), CASES, ids=[c[0] for c in CASES])
def test_what_fires(tmp_path, number, entries, settings, chat, fired):
    put(tmp_path, {f"{name}.md": text for name, text in zip("abc", entries, strict=False)})
    put(tmp_path, {"lore.json": settings})
    assert last_turn([tmp_path], chat)["fired"] == [f"{name}.md" for name in fired]
    assert file_problems(tmp_path) == []


def test_2_no_entries_render_as_nothing(tmp_path):
    turn = last_turn([put(tmp_path / "lore", {})], ["hi"])
    assert (turn["fired"], turn["prompt"]) == ([], {"prefix": "", "tail": ""})


def test_25_a_chain_ends_after_a_hundred_passes(tmp_path):
    put(tmp_path, {f"{n:03}.md": lore(f"k{n + 1:03}", keys=[f"k{n:03}"]) for n in range(150)})
    replay = replay_of([put(tmp_path, {"lore.json": RECURSIVE})], ["k000"])
    assert [replay.rows[row].name for row in replay.fired(0)] == [f"{n:03}.md" for n in range(100)]
    assert verdicts_of(replay)["100.md"].sentence.endswith("The scan ends after pass 100")


def test_31_cost_is_a_quarter_of_the_bytes_whatever_the_tokenizer(tmp_path):
    put(
        tmp_path, {f"{at}.md": lore(text, keys=["k"]) for at, text in enumerate(["abc", "abcdefg", "龍" * 4])}
    )
    assert [each["tokens"] for each in last_turn([tmp_path], ["k"])["verdicts"]] == [0, 1, 3]


def test_32_the_matched_keys_are_shown_and_the_first_in_key_order_is_named(tmp_path):
    put(tmp_path, {"a.md": lore(keys=["ash", "tin", "clay"])})
    verdict = verdicts_of(replay_of([tmp_path], ["clay and ash"]))["a.md"]
    assert verdict.sentence == "“ash” in message 1"
    assert {"clay and ash"[mark.start : mark.end] for mark in verdict.marks} == {"ash", "clay"}


def test_33_before_comes_first_and_then_order_ascends(tmp_path):
    placed = {"X": ("before", 50), "Y": ("after", 70), "Z": ("after", 10)}
    put(tmp_path, {f"{x}.md": lore(x, keys=["k"], position=side, order=n) for x, (side, n) in placed.items()})
    assert last_turn([tmp_path], ["k"])["prompt"] == {"prefix": "", "tail": "<lore>\nX\n\nZ\n\nY\n</lore>"}


def test_34_35_ties_print_in_discovery_order(tmp_path):
    put(tmp_path, {"b.md": lore("Q", keys=["k"]), "a.md": lore("P", keys=["k"])})
    assert last_turn([tmp_path], ["k"])["prompt"] == {"prefix": "", "tail": "<lore>\nP\n\nQ\n</lore>"}


def test_36_37_defaults_and_cleaned_keys():
    read = parse_file(lore(keys=[" tin ", "", "ash"])).lore
    assert (read.order, read.position, read.logic, read.keys) == (100, "after", "and_any", ("tin", "ash"))


def test_39_40_44_a_bad_file_is_an_error_and_its_siblings_load(tmp_path):
    bad = {
        "a.md": lore(name="No keys"),
        "b.md": lore(" ", keys=["k"]),
        "c.md": lore(keys=["k"], logic="nand"),
        "d.md": lore(keys=["k"], position="middle"),
        "e.md": "---\nkeys: [k\n---\nText",
    }
    put(tmp_path, bad | {"good.md": lore(keys=["k"]), "off.md": lore("", enabled=False, logic="nand")})
    assert [each.path for each in file_problems(tmp_path) if each.is_error] == list(bad)
    assert last_turn([tmp_path], ["k"])["fired"] == ["good.md"]


@pytest.fixture
def tiers(tmp_path):
    put(tmp_path / "work/.terva/lore", {"project.md": lore(keys=["k"]), "lore.json": budget(640)})
    put(tmp_path / "mine", {"personal.md": lore(keys=["k"]), "lore.json": budget(80)})
    for name, enabled in (("on", True), ("off", False)):
        files = {"extension.json": {"enabled": enabled}, f"lore/{name}.md": lore(keys=["k"])}
        put(tmp_path / "work/.terva/extensions" / name, files)
    return {
        "paths": [tmp_path / "work"],
        "tiers": [(Tier.PERSONAL, tmp_path / "mine")],
        "newest_first": ["k"],
    }


def test_41_an_untrusted_workspace_loads_only_personal_lore(tiers):
    turn = last_turn(**tiers, trusted=False)
    assert (turn["fired"], turn["budget"]) == (["personal.md"], 80)
    assert verdicts_of(replay_of(**tiers, trusted=False))["on.md"].reason == "untrusted"


def test_42_43_a_disabled_extension_is_absent_and_the_projects_settings_win(tiers):
    turn = last_turn(**tiers)
    assert (turn["fired"], turn["budget"]) == (["project.md", "personal.md", "on.md"], 640)


@pytest.mark.parametrize(("text", "wins"), [("{}", 0), ("{", 80), ('{"token_budget": 6.0}', 80), ("[]", 80)])
def test_an_empty_lore_json_wins_and_a_broken_one_passes_on(tiers, text, wins):
    put(tiers["paths"][0] / ".terva/lore", {"lore.json": text})
    assert last_turn(**tiers)["budget"] == wins
    assert last_turn(**tiers, budget=7)["budget"] == 7


def test_45_a_card_replaces_only_the_settings_that_it_has(tmp_path):
    folder = put(tmp_path / "lore", {"a.md": lore(keys=["k"]), "lore.json": {"scan_depth": 6, **budget(700)}})
    put(tmp_path, {"card.json": card_with(token_budget=250)})
    turn = last_turn([folder, tmp_path / "card.json"], [*"abcde", "k"])
    assert (turn["fired"], turn["budget"]) == (["a.md"], 250)


def test_46_a_cards_secondary_keys_count_only_if_it_is_selective(tmp_path):
    entries = ({"keys": ["k"], "secondary_keys": ["tin"], "selective": each} for each in (False, True))
    put(tmp_path, {"card.json": card_with(*entries)})
    verdicts = verdicts_of(replay_of([tmp_path / "card.json"], ["k"]))
    assert [verdicts[f"card.{at}"].outcome for at in (0, 1)] == [Outcome.FIRED, Outcome.BLOCKED]
