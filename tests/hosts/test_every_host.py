"""What every host in the registry must do. A new host needs only its recordings added here."""

import gzip
import json
import random
import re
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.common.errors import StudioError
from studio.engine.prompt_layout import BlockSource
from studio.engine.results import Outcome
from studio.engine.runtime import Runtime
from studio.formats.sillytavern.chat_file import chat_metadata, message_extras
from studio.hosts.registry import HOSTS, run_replay
from studio.lore.features import Feature
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.worker.client import Worker
from studio.workflows.files.sources import read_sources
from studio.workflows.simulate.jobs import TurnsAsJson
from studio.workflows.simulate.source_replay import find_chat, request_from_sources
from tests.hosts.building import answer_of, links_of, on_host, random_entry, request_of
from tests.hosts.generated import Generator
from tests.support.jobs import Echo
from tests.support.paths import ROOT
from tests.support.terva_folders import card_with, put, put_recording, recorded_turns

every_host = pytest.mark.parametrize("host", HOSTS)


def from_scenario(scenario, host, folder):
    return scenario_from_json(scenario).request


def from_files(scenario, host, folder):
    books = [(Tier(tier), path) for tier, path in put_recording(folder, scenario)]
    cards = [path for tier, path in books if tier is Tier.CHARACTER]
    sources = read_sources(cards, [each for each in books if each[1] not in cards])
    trust = {HOSTS[host].trust_setting.name: scenario["settings"].get("trusted", True)}
    profile = Profile(host=host, settings=trust)
    return request_from_sources(sources, find_chat(sources, folder / "chat.jsonl"), profile, None, None)


# By host: how one of its recordings becomes a request, and their files.
RECORDED = {
    "sillytavern": (from_scenario, ("awkward", "mixed", "rules")),
    "risuai": (from_scenario, ("risuai",)),
    "terva": (from_files, ("terva",)),
    "agnai": (from_scenario, ("agnai",)),
}


def recordings():
    for host in HOSTS:
        for name in RECORDED[host][1]:
            packed = (ROOT / f"tests/hosts/conformance/{name}.jsonl.gz").read_bytes()
            for scenario in map(json.loads, gzip.decompress(packed).splitlines()):
                if scenario.get("refused") and RECORDED[host][0] is from_scenario:
                    continue  # it has no replay; the command line's test covers it
                yield pytest.param(host, scenario, id=f"{name}: {scenario['name']}")


@pytest.mark.usefixtures("vocabularies")
@pytest.mark.parametrize(("host", "scenario"), list(recordings()))
def test_gives_the_recorded_answer(host, scenario, tmp_path):
    request = RECORDED[host][0](scenario, host, tmp_path)
    assert answer_of(run_replay(request)) == recorded_turns(scenario)


def generated(seed, host, folder):
    """Other hosts get the books as an import repairs them, since only a scenario holds raw values."""
    scenario = Generator(seed).scenario()
    request = scenario_from_json(scenario).request
    if request.profile.host != host:
        files = {f"{seed}-{number}.json": book["data"] for number, book in enumerate(scenario["books"])}
        library = read_sources([put(folder, files) / name for name in files], []).library
        books = zip(request.books, library.lorebooks(), strict=False)
        request = replace(request, books=tuple(replace(bound, lorebook=book) for bound, book in books))
    return replace(request, profile=replace(request.profile, host=host, tokenizer="estimate"))


@every_host
def test_every_entry_has_an_explanation_that_agrees_with_the_grid(host, tmp_path):
    seen = set()
    for seed in range(6000, 6080):
        request = generated(seed, host, tmp_path)
        texts = {message.id: message.text for message in request.messages}
        replay = run_replay(request)
        overview = replay.overview()
        for row, entry_id in enumerate(overview.entry_ids):
            for index, outcome in enumerate(overview.outcomes(row)):
                explanation = replay.explain(entry_id, index)
                seen.add(explanation.outcome)
                assert explanation.outcome is Outcome(outcome), seed
                assert explanation.sentence.splitlines() == [explanation.sentence], seed
                assert set(explanation.related) <= set(overview.entry_ids), seed
                assert all(0 <= m.start < m.end <= len(texts[m.message_id]) for m in explanation.marks), seed
    can_block = Feature.SECONDARY_KEYS in HOSTS[host].features
    assert seen >= {Outcome.SILENT, Outcome.FIRED, *[Outcome.BLOCKED] * can_block}


@every_host
def test_a_sure_link_is_there_exactly_when_a_replay_fires_its_target(host):
    rng, seen = random.Random(4), set()
    for _ in range(300):
        source, target = random_entry(rng) | {"key": ["zzz"], "selective": False}, random_entry(rng)
        more = {"settings": {"include_names": False}}
        fired = run_replay(on_host(request_of([source, target], ["zzz"], **more), host)).fired(0)
        link = links_of([source, target], host, **more).get((0, 1))
        assert (len(fired) == 2) == (link is not None and not link[1]), (source, target)
        seen.add(link and link[1])
    request = on_host(request_of([], ["Hello."]), host)
    is_recursive = HOSTS[host].load(request, request.cards[0], Runtime()).is_recursive
    assert seen == ({None, False, True} if is_recursive else {None})


@every_host
def test_the_prompt_holds_the_fired_text_and_the_messages_before_the_turn(host):
    request = on_host(request_of([{"key": ["bell"], "content": "It rings."}], ["bell", "Yes", "So"]), host)
    blocks = run_replay(request).turn(0).blocks
    assert "It rings." in "".join(each.text for each in blocks if each.source is BlockSource.LORE)
    assert [each.text for each in blocks if each.source is BlockSource.MESSAGE] == ["bell"]


@every_host
def test_the_worker_sees_the_same_source_data_and_gives_the_same_answer(host, tmp_path):
    metadata, extras = {"variables": {"tide": "low"}}, {"reasoning": "A bell?"}
    lines = [
        {"user_name": "Rowan", "character_name": "Maren", "chat_metadata": metadata},
        {"name": "Rowan", "is_user": True, "mes": "The bell", "extra": extras, "swipes": ["unused"]},
    ]
    # Whether these two are on, and their order, is told only by what the card leaves out.
    card = card_with(
        {"keys": ["bell"], "enabled": None}, {"keys": ["bell"], "content": "Second", "x": 1, "priority": 3}
    )
    put(tmp_path, {"card.json": card, "chat.jsonl": "\n".join(map(json.dumps, lines))})
    sources, profile = read_sources([tmp_path / "card.json"], []), Profile(host=host, tokenizer="estimate")
    transcript = find_chat(sources, tmp_path / "chat.jsonl")
    request, again = (request_from_sources(sources, transcript, profile, None, None) for _ in range(2))
    assert (chat_metadata(request.chat), message_extras(request.messages[0])) == (metadata, extras)
    assert "swipes" not in request.messages[0].carried
    with Worker() as worker:
        assert worker.run(Echo(request)) == request
        turns = worker.run(TurnsAsJson(request))
        assert turns == list(run_replay(request).turns_json()) and turns[0]["fired"]
        assert again.messages[0] is request.messages[0]
        assert again.books[0].lorebook.entries[0] is request.books[0].lorebook.entries[0]


def test_no_two_hosts_share_the_name_of_a_setting():
    names = [setting.name for host in HOSTS.values() for setting in host.settings]
    assert len(names) == len(set(names))


def test_an_unknown_host_is_named_with_the_known_ones():
    with pytest.raises(StudioError, match=f"no host “inn”.*{', '.join(HOSTS)}"):
        run_replay(on_host(request_of([], ["Hello."]), "inn"))


def test_nothing_outside_the_hosts_branches_on_a_hosts_name():
    name = f"(?:{'|'.join(HOSTS)})"
    text = rf"""["']{name}["']"""
    branch = re.compile(
        rf"\bis_{name}|(?:[=!]=|\bin|\bcase) \(?{text}|{text} [=!]=|HOSTS\[{text}|host_named\({text}",
        re.IGNORECASE,
    )
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for path in (ROOT / "studio").rglob("*.py")
        if path.relative_to(ROOT).parts[1] not in ("hosts", "formats")
        for line in path.read_text(encoding="utf-8").splitlines()
        if branch.search(line)
    ]
    assert found == []
