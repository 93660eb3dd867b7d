"""One chat on every host: what differs, why, and which file each host is given."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from studio.analysis.travel.differences import Cause, fired_ids
from studio.engine.scenario import Refused, ScenarioBook
from studio.formats.codec import ExportOptions
from studio.hosts.registry import HOSTS, run_replay
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.profile import Profile
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.worker.client import Worker
from studio.workflows.files.export_destinations import DESTINATIONS
from studio.workflows.files.exporting import plan_export
from studio.workflows.files.sources import read_sources
from studio.workflows.problems.fixes import fix
from studio.workflows.samples.sample import sample_records
from studio.workflows.simulate.simulation import request_for, resolve_setup, stored_setup
from studio.workflows.travel.deliveries import Delivery
from studio.workflows.travel.jobs import FindTravelFixes, Travel
from studio.workflows.travel.requests import other_requests, request_on
from tests.support.world import chat_records, entry, write_card

FILES = [(each, kind) for each in DESTINATIONS if each.host for kind in each.kinds]
CHARX = ("charx", ".charx")
LONG = "Stone and slate, and more of both than anyone could count. " * 40


@pytest.fixture(scope="module")
def worker():
    with Worker() as made:
        yield made


def library_of(entries, *texts, more=()):
    book = Book(id="mill", name="Mill"), Binding(book_id="mill", tier=Tier.GLOBAL)
    return Library([*book, *entries, *chat_records("Hello.", "Welcome.", *texts), *more])


def home_of(library):
    return request_for(library, resolve_setup(library, stored_setup(library)), "estimate")


def differences(worker, library, host):
    home = home_of(library)
    [result] = worker.run(Travel(home, (request_on(library, home, host, None),)))
    return {each.title: each for each in result.differences}


@pytest.mark.parametrize(
    ("host", "values", "is_missing", "sentence"),
    [
        ("agnai", {"keys": ["маяк"]}, True, "Agnai does not find “маяк”, because a key must begin and end"),
        ("agnai", {"keys": [], "constant": True}, True, "Agnai has no constant entries"),
        ("agnai", {"keys": ["bell"], "secondary_keys": ["owl"]}, False, "Agnai ignores its secondary keys."),
        ("agnai", {"keys": ["BELL"], "case_sensitive": True}, False, "Agnai matches its keys in any letter"),
        ("terva", {"keys": ["bell"], "probability": 1}, False, "terva ignores its chance"),
        ("terva", {"keys": ["bell"], "delay": 9}, False, "terva ignores its delay."),
        ("risuai", {"keys": ["/bel+/"]}, True, "RisuAI runs its keys as regexes"),
        ("risuai", {"keys": ["ring"]}, False, "In SillyTavern: “rings” in message 3 does not match “ring”"),
    ],
)
def test_the_books_causes_are_named(worker, host, values, is_missing, sentence):
    library = library_of(
        [entry("One", 0, **values), entry("Plain", 1, keys=["bell"])], "The bell rings. маяк"
    )
    [found] = differences(worker, library, host).values()
    assert (found.title, found.cause, found.is_missing) == ("One", Cause.BOOK, is_missing)
    assert found.sentence.startswith(sentence) and 1 in found.turns


def test_another_depth_or_budget_is_not_the_books_fault(worker):
    entries = [
        entry("Bell", 0, order=200),
        entry("Quarry", 1, content=LONG),
        entry("Light", 2, keys=["маяк"]),
    ]
    library = library_of(entries, "A bell.", "Yes.", "So.", "Well.", "The quarry, and the маяк")
    found = differences(worker, library, "agnai")
    assert {title: (each.cause, each.turns) for title, each in found.items()} == {
        "Bell": (Cause.DEPTH, (2, 3)),
        "Quarry": (Cause.BUDGET, (3,)),
        "Light": (Cause.BOOK, (3,)),
    }
    assert found["Bell"].sentence == "Agnai searches 50 messages, and SillyTavern searches 2."
    assert found["Quarry"].sentence == "The budget of 500 tokens runs out in Agnai."


def test_a_host_whose_depth_is_in_the_book_is_levelled_too(worker):
    deep = Profile(settings={"depth": 6})
    library = library_of([entry("Bell", 0)], "A bell.", "Yes.", "So.", more=[deep])
    assert differences(worker, library, "terva")["Bell"].cause is Cause.DEPTH


def test_a_projects_own_profile_for_a_host_is_used(worker):
    profiles = Profile(), Profile(name="Mine", host="agnai", settings={"agnai_depth": 2})
    library = library_of([entry("Bell", 0)], "A bell.", "Yes.", "So.", more=profiles)
    assert differences(worker, library, "agnai") == {}


def test_luck_is_not_the_books_fault(worker):
    entries = [entry(f"Bell {uid}", uid, keys=["bell"], probability=50) for uid in range(12)]
    found = differences(worker, library_of(entries, "A bell."), "risuai")
    assert {each.cause for each in found.values()} == {Cause.CHANCE}


@pytest.mark.parametrize(
    ("host", "values", "label"),
    [
        ("agnai", {"keys": [], "constant": True}, "Make it constant, with the key “*”"),
        ("agnai", {"keys": ["St. Elmo"]}, "Use “Elmo”"),
        ("risuai", {"keys": ["/bell|gong/"]}, "Use “bell” and “gong”"),
        ("terva", {"keys": ["bronze"]}, "Switch “Recursion” on for “Mill”"),
        ("agnai", {"keys": ["маяк"]}, None),
        ("agnai", {"keys": ["bell"], "secondary_keys": ["owl"]}, None),
    ],
)
def test_a_fix_is_offered_only_if_it_ends_the_difference(worker, host, values, label):
    entries = [entry("One", 0, **values), entry("Bell", 1, content="It is bronze.")]
    library = library_of(entries, "The bell of St. Elmo, and the маяк")
    home = home_of(library)
    away = request_on(library, home, host, None)
    found = worker.run(FindTravelFixes(differences(worker, library, host)["One"], home, away))
    assert [each.label for each in found] == [label] * bool(label)
    if found:
        library.apply_edit(fix(library, found)[0])
        assert differences(worker, library, host) == {}


def imported_from(host, request, plan):
    """Has the host import the exported file itself, in place of the project's book."""
    rendered = plan.render()
    if rendered.folder:
        data = {name: text.decode() for name, text in rendered.folder.files.items()}
    elif plan.path.suffix == ".charx":
        data = json.loads(zipfile.ZipFile(io.BytesIO(rendered.data)).read("card.json"))
        data["data"].pop("assets", None)  # they are in the archive, which a scenario cannot hold
    else:
        data = json.loads(rendered.data)
    [bound] = request.books
    file = ScenarioBook(
        bound.lorebook.book.name, bound.tier, "card" if plan.format.holds_card else host, data
    )
    return HOSTS[host].read_scenario(replace(request, books=()), [file], {})


def plan_of(library, book_id, card_id, kind, without_unused=False):
    path = Path("export" + kind[1].replace(".png", ".json"))
    return plan_export(library, book_id, card_id, kind[0], path, ExportOptions(without_unused=without_unused))


@pytest.mark.parametrize("without_unused", [False, True])
@pytest.mark.parametrize(("destination", "kind"), FILES, ids=[kind[0] for _, kind in FILES])
def test_a_host_gets_what_it_would_import_from_the_real_export(destination, kind, without_unused):
    library = Library(sample_records())
    home = replace(home_of(library), roll=0.5)
    for bound in home.books:
        book_id, alone = bound.lorebook.book.id, replace(home, books=(bound,))
        delivery = Delivery(book_id, destination, kind, home.cards[0].id, without_unused)
        request = request_on(library, alone, destination.host, delivery)
        plan = plan_of(library, book_id, home.cards[0].id, kind, without_unused)
        ours, theirs = run_replay(request), run_replay(imported_from(destination.host, request, plan))
        turns = range(len(ours.summaries))
        assert len(turns) > 10 and list(map(ours.prompt, turns)) == list(map(theirs.prompt, turns))


@pytest.mark.parametrize(
    ("version", "kind"), [(2, ("card-v2", ".json")), (2, CHARX), (3, CHARX), (2, ("risu", ".json"))]
)
def test_a_refused_card_is_reported_exactly_when_the_export_is_refused(worker, tmp_path, version, kind):
    source = write_card(tmp_path / "oda.json", "Oda", {"keys": ["bell"], "content": "It is bronze."})
    source.write_text(
        source.read_text().replace("card_v2", f"card_v{version}").replace("2.0", f"{version}.0")
    )
    library = Library([*read_sources([source], ()).library.everything(), *chat_records("A bell.")])
    [card] = library.all(Card)
    library.apply_edit(Edit("", [replace(library.get(Chat, "day"), card_id=card.id)]))
    home, risuai = home_of(library), next(each for each in DESTINATIONS if each.host == "risuai")
    others = tuple(other_requests(library, home, Delivery(card.book_id, risuai, kind, card.id)))
    refusing = [each.host for each in worker.run(Travel(home, others)) if each.refusals]
    try:
        imported_from("risuai", home, plan_of(library, card.book_id, card.id, kind))
    except Refused:
        assert refusing == ["risuai"]
    else:
        assert refusing == [] and kind[0] != "card-v2"


@pytest.mark.parametrize("host", HOSTS)
def test_any_host_can_be_home_and_each_listed_turn_really_differs(worker, host):
    library = Library(sample_records())
    home = home_of(library)
    home = replace(home, profile=replace(home.profile, host=host))
    others, here = tuple(other_requests(library, home)), run_replay(home)
    for request, result in zip(others, worker.run(Travel(home, others)), strict=True):
        there = run_replay(request)
        differing = {
            (entry_id, turn)
            for turn, (one, other) in enumerate(zip(fired_ids(here), fired_ids(there), strict=True))
            for entry_id in one ^ other
        }
        assert sorted(each.entry_id for each in result.differences) == sorted({each for each, _ in differing})
        assert {(each.entry_id, turn) for each in result.differences for turn in each.turns} <= differing
        assert result.by_the_book and all(each.sentence.endswith(".") for each in result.differences)


def result_on(worker, library, host, tried=None, home=None):
    home = home or home_of(library)
    return worker.run(Travel(home, (request_on(library, home, host, tried),)))[0]


def with_card(path, **more):
    document = json.loads(path.read_text())
    document["data"] |= {"extensions": {}, **more}
    path.write_text(json.dumps(document | {"spec": "chara_card_v3", "spec_version": "3.0"}))
    chat = chat_records("Hello.", "Well.", "So.", "Yes.", "No.", "Oh.", "A bell.")
    library = Library([*read_sources([path], ()).library.everything(), *chat])
    library.apply_edit(Edit("", [replace(library.get(Chat, "day"), card_id=library.all(Card)[0].id)]))
    return library


@pytest.mark.parametrize(
    ("host", "values", "sentences"),
    [
        ("agnai", {"position": 4, "depth": 2}, ["Agnai puts it before the chat, among the card’s texts."]),
        ("agnai", {"position": 1}, []),
        ("risuai", {"position": 4, "depth": 2}, []),
        ("risuai", {"position": 4, "depth": 0}, []),
        ("terva", {"position": 0}, ["terva puts it after the newest message."]),
        ("terva", {"position": 4, "depth": 0}, []),
        (
            "agnai",
            {"content": "@@activate\nBronze."},
            ["Agnai shows its decorators (@@ lines) to the model."],
        ),
        ("agnai", {"content": "{{random:a,b}}"}, ["Agnai leaves the macro {{random}} in the text."]),
        ("risuai", {"content": "{{random:a,b}}"}, []),  # RisuAI may have it, though the replay does not
        ("risuai", {"content": "A{{// b}}"}, ["RisuAI leaves the macro {{//}} in the text."]),
        ("risuai", {"content": " {{user}} rings.\n"}, []),
    ],
)
def test_another_place_or_text_is_listed(worker, host, values, sentences):
    library = library_of([entry("Bell", 0, **{"position": 0, **values})], "So.", "Yes.", "A bell.")
    result = result_on(worker, library, host)
    assert [each.sentence for each in result.landed_otherwise] == sentences
    assert ("place or text" in result.sentence) == bool(sentences)


def test_a_cards_depth_from_the_oldest_message_is_listed_and_fixed(worker, tmp_path):
    rules = {"position": 4, "depth": 1, "role": 0}
    row = {"keys": ["bell"], "content": "It is bronze.", "extensions": rules}
    library = with_card(write_card(tmp_path / "oda.json", "Oda", row))
    [found], home = result_on(worker, library, "risuai").landed_otherwise, home_of(library)
    assert found.cause is Cause.PLACE and "from the oldest message" in found.sentence
    fixes = worker.run(FindTravelFixes(found, home, request_on(library, home, "risuai", None)))
    library.apply_edit(fix(library, fixes[:1])[0])
    assert result_on(worker, library, "risuai").landed_otherwise == []


def test_no_fix_moves_the_entry_at_home(worker):
    library = library_of([entry("Bell", 0, position=4, depth=2)], "A bell.")
    [found], home = result_on(worker, library, "agnai").landed_otherwise, home_of(library)
    assert worker.run(FindTravelFixes(found, home, request_on(library, home, "agnai", None))) == []


def test_a_card_whose_assets_have_no_files_is_refused_until_they_are_removed(worker, tmp_path):
    assets = [
        {"type": "emotion", "uri": uri, "name": "wry", "ext": "png"}
        for uri in ("embeded://a.png", "ccdefault:")
    ]
    source = write_card(tmp_path / "oda.json", "Oda", {"keys": ["bell"], "content": "It is bronze."})
    library = with_card(source, assets=assets)
    [refusal] = result_on(worker, library, "risuai").refusals
    assert "“wry”" in refusal.message
    library.apply_edit(fix(library, refusal.fixes)[0])
    [card] = library.all(Card)
    assert card.values["assets"] == assets[1:] and result_on(worker, library, "risuai").refusals == []
    imported_from("risuai", home_of(library), plan_of(library, card.book_id, card.id, ("card-v3", ".json")))


def test_a_cards_decorators_reach_sillytavern_as_its_export_translates_them(worker, tmp_path):
    row = {"keys": ["bell"], "content": "@@activate_only_after 50\nIt is bronze."}
    library = with_card(write_card(tmp_path / "oda.json", "Oda", row))
    home = home_of(library)
    home = replace(home, profile=replace(home.profile, host="risuai"))
    assert result_on(worker, library, "sillytavern", None, home).by_the_book
    tried = Delivery(home.cards[0].book_id, DESTINATIONS[0], ("world-info", ".json"))
    assert result_on(worker, library, "sillytavern", tried, home).differences == []


def test_a_chat_that_fires_nothing_shows_nothing_about_the_book(worker):
    result = result_on(worker, library_of([entry("Bell", 0)], "A gull."), "agnai")
    assert result.sentence == "Agnai: not tried, because this chat fires no entry"


def test_a_nickname_is_named_as_the_cause(worker, tmp_path):
    source = write_card(tmp_path / "oda.json", "Oda Lind", {"keys": ["bell"], "content": "{{char}} rings."})
    [found] = result_on(worker, with_card(source, nickname="Oda"), "risuai").landed_otherwise
    assert found.sentence == "RisuAI uses the card’s nickname for {{char}}."
    assert found.sides == ("The model reads “Oda Lind rings.”", "The model reads “Oda rings.”")


def test_a_key_in_a_speakers_name_is_not_said_to_be_in_the_chat(worker):
    name = next(each for each in home_of(library_of([])).messages if each.is_user).name
    library = library_of([entry("One", 0, keys=[name]), entry("Two", 1, keys=["/bel+/"])], "A bell.")
    assert "such as in a name" in differences(worker, library, "risuai")["One"].sentence
    assert "in the chat" in differences(worker, library, "terva")["Two"].sentence
