import json
from pathlib import Path

import pytest

from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.project.project import Project, read_project, write_project
from tests.support.arcs import LATER, PARTS, summary

BOOK, PROJECT = Path("book.json"), Path("p.lore")
STATE = "{} — Established State (cumulative, always-on)"
OFF = """vectorized addMemo disable ignoreBudget excludeRecursion preventRecursion groupOverride matchScenario
matchPersonaDescription matchCharacterDescription matchCharacterPersonality matchCharacterDepthPrompt
matchCreatorNotes"""
NULL = "scanDepth caseSensitive matchWholeWords useGroupScoring sticky cooldown delay"
SHARED = {
    **dict.fromkeys(("order", "probability", "groupWeight"), 100),
    **dict.fromkeys(("selectiveLogic", "delayUntilRecursion", "role"), 0),
    **dict.fromkeys(OFF.split(), False),
    **dict.fromkeys(NULL.split()),
    **dict.fromkeys(("outletName", "group", "automationId"), ""),
    "useProbability": True,
    "keysecondary": [],
    "triggers": [],
    "depth": 4,
}


@pytest.fixture
def arc(cli):
    def run(*more, text=None, title="The Flood", name="Mara", into=BOOK):
        text = summary() if text is None else text
        Path("s.md").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("arc", into, "--summary", "s.md", "--title", title, "--name", name, *more)

    return run


def entries():
    return json.loads(BOOK.read_bytes())["entries"]


def write_book(*made):
    listed = [{"comment": each} if isinstance(each, str) else each for each in made]
    held = {str(uid): {"uid": uid, "key": [], "content": "Old."} | each for uid, each in enumerate(listed)}
    BOOK.write_text(json.dumps({"entries": held}))


def fired(cli, *texts, recursive=True):
    lines = [{"name": "Mara", "is_user": True, "mes": text} for text in texts]
    Path("c.jsonl").write_text("\n".join(map(json.dumps, lines)))
    Path("settings.json").write_text(json.dumps({"world_info_recursive": recursive}))
    options = ("--chat", "c.jsonl", "--settings", "settings.json", "--tokenizer", "estimate", "--json")
    return set(cli("simulate", BOOK, *options).json["turns"][-1]["fired"])


def homes():
    library = read_project(PROJECT)
    return {
        library.get(Book, each.book_id).name: (each.tier, library.record(each.owner_id).name, len(held))
        for each in library.bindings()
        if (held := library.inside(Entry, each.book_id))
    }


def test_a_new_file_gets_both_entries_with_their_exact_values(arc):
    result = arc("--with", "Guide")
    assert (result.code, result.err) == (0, "")
    assert "Created “Mara — Established" in result.out
    assert "2 entries" in result.out
    assert json.loads(BOOK.read_bytes())["name"] == "Mara Lore"
    state, log = entries().values()
    texts, keys = (state.pop("content"), log.pop("content")), log.pop("key")
    del log["extensions"]
    own = {"uid": 0, "comment": STATE.format("Mara"), "key": [], "constant": True, "selective": False}
    wanted = SHARED | own | {"position": 1, "preventRecursion": True}
    assert json.dumps(state, sort_keys=True) == json.dumps(wanted, sort_keys=True)
    own = {"uid": 1, "comment": "Mara Arc 1 — The Flood (event log, selective)", "position": 4}
    assert log == SHARED | own | {"constant": False, "selective": True}
    assert "- The Harbour Guild controls every berth." in texts[0]
    assert "2. **The theft:** Tobias stole" in texts[1]
    assert texts[1].endswith("owes her his life.")
    assert set(keys) == {
        *("Tobias", "Saltmarket", "Grey Coast", "Captain Orlo", "Orlo", "Drowned Bell", "Harbour Guild"),
        *("Vessany", "brass compass", "The Flood", r"/\barc 1\b/i", "remember the Flood"),
        "back during the Flood",
    }
    assert not list(Path().glob("*.bak"))


def test_the_rest_of_a_file_is_untouched_and_backed_up(arc):
    odd = {"uid": "7", "key": "a, b", "content": "x", "order": "5", "position": None, "mine": [1.0]}
    BOOK.write_text(json.dumps({"entries": {"7": odd}, "other": None}))
    before = BOOK.read_bytes()
    assert arc().code == 0
    after = json.loads(BOOK.read_bytes())
    assert (list(after), list(after["entries"])) == (["entries", "other"], ["7", "8", "9"])
    assert json.dumps(after["entries"]["7"]) == json.dumps(odd)
    assert Path("book.json.bak").read_bytes() == before


def test_the_state_is_merged_in_place(arc):
    arc()
    assert "Updated" in arc(text=summary(LATER), title="The Pass").out
    state = entries()["0"]["content"]
    assert state.startswith("**Mara — Established State (as of Arc 2 — The Pass)**\n")
    counts = [state.count(each) for each in ("Established", "scar", "owes her", "sworn", "Arc 1 — The Flood")]
    assert (counts, len(entries())) == ([1] * 5, 3)


@pytest.mark.parametrize(
    ("given", "warning"),
    [
        ({"title": " "}, "no title"),
        ({"text": "Setting: A mill.\nPlot events: It burned."}, "is short"),
        ({"text": summary({"Setting": PARTS["Plot Events"] * 2})}, "is missing 4 of the five"),
        ({"text": " ".join(PARTS["Plot Events"] * 2)}, "none of the five"),
    ],
)
def test_it_warns_where_the_dialog_would_ask(arc, given, warning):
    result = arc(**given)
    assert (result.code, len(entries())) == (0, 2)
    assert warning in result.err


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff", summary(dict.fromkeys(PARTS, ()))])
def test_an_empty_summary_is_refused(arc, text):
    result = arc(text=text)
    assert (result.code, result.err, BOOK.exists()) == (
        2,
        "lore-studio: s.md: the summary is empty.\n",
        False,
    )


@pytest.mark.parametrize(
    "held", ['{"entries": {"0": {', '{"spec": "chara_card_v2", "data": {"name": "A"}}', '[{"entries": {}}]']
)
def test_a_file_that_is_no_world_info_is_left_alone(arc, held):
    BOOK.write_text(held)
    assert (arc().code, BOOK.read_text(), list(Path().glob("*.bak"))) == (2, held, [])


def test_the_number_follows_the_highest_of_this_name(arc):
    write_book("Mara Arc 1 — A", "Mara Arc 3 — B", "Arc Lamp", "Amara Arc 9 — C", "Mara Voss Arc 7 — D")
    arc()
    assert entries()["6"]["comment"].startswith("Mara Arc 4 — The Flood")


@pytest.mark.parametrize(("typed", "number"), [(2, 3), (5, 5)])
def test_a_typed_number_is_stripped_and_checked(arc, typed, number):
    write_book("Mara Arc 2 — A (event log, selective)")
    result = arc(title=f"Arc {typed}: The Flood")
    assert entries()["2"]["comment"] == f"Mara Arc {number} — The Flood (event log, selective)"
    assert ("exists already" in result.err) == (typed != number)


def test_jo_leaves_joans_state_alone(arc):
    write_book(STATE.format("Joan"), STATE.format("Jo March"))
    before = entries()
    arc(name="Jo")
    assert before.items() <= entries().items()
    assert entries()["2"]["comment"] == STATE.format("Jo")


@pytest.mark.parametrize("off", [{"disable": True, "constant": True}, {"constant": False}])
def test_a_state_that_was_off_is_on_again_with_a_warning_and_its_old_text(arc, off):
    write_book({"comment": STATE.format("Mara"), "order": 7, **off})
    assert "switched off or not constant" in arc().err
    state = entries()["0"]
    assert (state["constant"], state.get("disable", False), state["order"]) == (True, False, 7)
    assert "\nOld.\n" in state["content"]


@pytest.mark.parametrize("into", [BOOK, PROJECT])
def test_the_same_summary_is_refused_however_it_is_saved(arc, into):
    write_project(PROJECT, [])
    arc(into=into)
    before = BOOK.read_bytes() if into is BOOK else homes()
    spaced = summary().replace("\n", "  \r\n\r\n").replace(" the ", "\xa0the  ")
    for text in (summary(), spaced.encode("utf-16"), summary(dict(reversed(PARTS.items())), "{}: ", "")):
        result = arc(text=text, title="Another", into=into)
        assert (result.code, result.out) == (2, "")
        assert "already baked" in result.err
    assert (BOOK.read_bytes() if into is BOOK else homes()) == before
    assert not list(Path().glob("*.bak"))


def test_a_repeat_is_known_after_a_conversion_and_without_the_mark(arc, cli):
    arc()
    cli("convert", BOOK, "card.json", "--to", "character-book")
    cli("convert", "card.json", "back.json", "--to", "world-info")
    assert "arc_summary" in Path("back.json").read_text(encoding="utf-8")
    write_book(entries()["1"] | {"extensions": {}, "uid": 0})
    assert "already baked" in arc().err


def test_arcs_do_not_fire_together_and_shared_keys_are_flagged(arc, cli):
    arc("--with", "Narrator")
    result = arc("--with", "Narrator", text=summary(LATER), title="Arc 12 — The Ashen Road")
    assert "Keys shared with Arc 1, so both fire on them: Tobias" in result.err
    assert fired(cli, "As in arc 12.", recursive=False) == {"book.0", "book.2"}
    assert fired(cli, "As in Arc 1, remember the flood?", recursive=False) == {"book.0", "book.1"}


def test_the_state_does_not_set_off_the_log(arc, cli):
    arc()
    assert fired(cli, "Do you remember, Mara?") == {"book.0"}
    BOOK.write_bytes(BOOK.read_bytes().replace(b'"preventRecursion": true', b'"preventRecursion": false'))
    assert fired(cli, "Do you remember, Mara?") == {"book.0", "book.1"}


def test_recall_phrases_follow_the_languages(arc):
    assert "The languages:" in arc("--language", "Elvish").err
    text = "情节：她在「黑水港」找到了青铜罗盘。青铜罗盘是船长的。"
    arc("--language", "German", text=text, title="洪水", name="玛拉")
    assert set(entries()["1"]["key"]) == {
        *("黑水港", "青铜罗盘", "洪水", r"/\barc 1\b/i", "记得洪水", "記得洪水", "erinnerst du dich an 洪水")
    }


def test_an_everyday_title_and_the_speakers_are_no_keys(arc):
    write_project(PROJECT, [Persona(name="Mara"), Card(values={"name": "Captain Orlo"})])
    arc(into=PROJECT, title="Home")
    keys = max(read_project(PROJECT).all(Entry), key=lambda each: each.uid).values["keys"]
    assert "Tobias" in keys
    assert not [key for key in keys if any(word in key for word in ("Mara", "Orlo", "Home"))]


def test_an_unsafe_name_names_no_file(arc, tmp_path):
    name = "../a/b:*? (.+"
    write_project(PROJECT, [])
    assert arc(name=name).code == 0
    assert "has no persona" in arc(name=name, into=PROJECT).err
    assert entries()["0"]["comment"] == STATE.format(name)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["book.json", "p.lore", "s.md"]
    assert not set("/:*?") & set(*homes())


@pytest.mark.parametrize(
    ("held", "home"),
    [
        ([], "Mara Lore"),
        ([Book(name="Mara")], "Mara"),
        (
            [
                Book(name="Mara"),
                Book(id="b", name="Diary"),
                Binding(book_id="b", tier=Tier.PERSONA, owner_id="p"),
            ],
            "Diary",
        ),
    ],
)
def test_a_personas_book_is_the_bound_one_else_a_namesake_else_new(arc, held, home):
    write_project(PROJECT, [Persona(id="p", name="Mara"), *held])
    assert arc(into=PROJECT, name="mara").err == ""
    assert homes() == {home: (Tier.PERSONA, "Mara", 2)}


@pytest.mark.parametrize(("world", "home"), [("Coast", "Coast"), ("", "Mara Lore")])
def test_a_characters_book_is_the_one_that_its_card_links_to(arc, world, home):
    write_project(
        PROJECT, [Card(values={"name": "Mara", "extensions": {"world": world}}), Book(name="Coast")]
    )
    arc("--char-bound", into=PROJECT)
    assert homes() == {home: (Tier.CHARACTER, "Mara", 2)}


def test_an_unknown_character_is_made_and_the_known_ones_are_listed(arc):
    write_project(PROJECT, [Card(values={"name": "Guide"})])
    assert "It has: “Guide”" in arc("--char-bound", into=PROJECT).err
    assert homes() == {"Mara Lore": (Tier.CHARACTER, "Mara", 2)}


def test_an_open_project_is_refused(arc):
    with Project.create(PROJECT):
        result = arc(into=PROJECT)
    assert (result.code, homes()) == (2, {})
    assert "open in another Lore Studio window" in result.err


def test_a_name_that_is_also_a_word_is_a_key(arc):
    arc(text="Events: Jack stole the map from Rose, and gave it to John.")
    assert {"Jack", "Rose", "John"} <= set(entries()["1"]["key"])


def test_names_are_taken_whole_from_running_prose(arc):
    arc(text="Events: They met at the Festival of Lamps. Slowly it ended.\nThreads: Will Queen Isolde hear?")
    assert {"Festival of Lamps", "Queen Isolde"} <= set(entries()["1"]["key"])
    assert {"Festival", "Slowly", "Will Queen"}.isdisjoint(entries()["1"]["key"])


@pytest.mark.parametrize(
    ("name", "text", "wanted", "unwanted"),
    [
        (
            "Jo",
            "Ansel stole the Gull's Lament from Lord Vexley. Bandits fled. Chaos spread and the war began.",
            {"Ansel", "Gull's Lament", "Vexley"},
            {"Gull", "Lament", "Bandits", "Chaos"},
        ),
        ("Jo", "She met Oda ({{char}}) and then Pim. Later, Oda left.", {"Pim"}, {"Oda"}),
        ("Jo", "Elle est avec Orlo dans les docks. Elle a peur et fuit.", {"Orlo"}, {"Elle"}),
        ("Мара", "Потом Орло помог Маре, и у Мары был Марат.", {"Марат"}, {"Маре", "Мары", "Потом Орло"}),
    ],
)
def test_which_words_are_names(arc, name, text, wanted, unwanted):
    report = arc(name=name, text=text).out
    keys = entries()["1"]["key"]
    assert wanted <= set(keys)
    assert unwanted.isdisjoint(keys)
    assert f"The log’s keys: {', '.join(keys)}" in report


@pytest.mark.parametrize("is_bare", [False, True])
@pytest.mark.parametrize("spelled", [{"keys": [], "enabled": False}, {"key": [], "disable": True}])
def test_entries_in_a_list_stay_a_list_in_their_spelling(arc, cli, spelled, is_bare):
    held = [
        {"uid": 4, "comment": title, "content": "Old.", **spelled} for title in ("A", STATE.format("Mara"))
    ]
    BOOK.write_text(json.dumps(held if is_bare else {"entries": held}))
    assert arc().code == 0
    after = json.loads(BOOK.read_bytes())
    other, state, log = after if is_bare else after["entries"]
    assert (other, spelled.keys() <= log.keys()) == (held[0], True)
    assert "\nOld.\n" in state["content"]
    assert "already baked" in arc().err
    cli("convert", BOOK, "map.json", "--to", "world-info")
    _, state, log = sorted(
        json.loads(Path("map.json").read_bytes())["entries"].values(),
        key=lambda each: len(each["comment"] + each["content"]),
    )
    assert (state["constant"], state["disable"], state["preventRecursion"]) == (True, False, True)
    assert (log["position"], log["depth"]) == (4, 4)


def test_a_name_typed_in_an_ascii_locale(arc):
    arc(name="Zoë".encode().decode("ascii", "surrogateescape"))
    assert entries()["0"]["comment"] == STATE.format("Zoë")
