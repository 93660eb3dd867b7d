"""What scenario files cannot say: seeds, group chats and a budget in tokens."""

import gzip
import json
import math
from dataclasses import replace

from studio.engine.request import BoundBook
from studio.hosts.registry import run_replay
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.lore.card import Card
from studio.lore.tiers import Tier
from tests.hosts.building import answer_of, entry_ids, request_of
from tests.support.paths import ROOT

COIN = {"constant": True, "useProbability": True, "probability": 50}


def turns_firing(name, entries, seed=0):
    request = request_of(entries, [""] * 399)
    turns = answer_of(run_replay(replace(request, profile=replace(request.profile, seed=seed))))
    return [turn["messages"] for turn in turns if name in turn["fired"]]


def test_draws_follow_the_seed_and_not_the_other_entries():
    alone = turns_firing("Harbor.7", [{**COIN, "uid": 7}])
    assert 80 < len(alone) < 120
    assert turns_firing("Harbor.7", [COIN, COIN, {**COIN, "uid": 7}]) == alone
    assert turns_firing("Harbor.7", [{**COIN, "uid": 7}], seed=1) != alone


def test_group_draws_follow_the_weights():
    members = [{"constant": True, "group": "g", "groupWeight": weight} for weight in (10, 90)]
    assert 8 < len(turns_firing("Harbor.0", members)) < 35


def test_a_budget_in_tokens_replaces_percentage_and_cap():
    request = request_of([], [""], settings={"budget_cap": 5})
    [summary] = run_replay(replace(request, profile=replace(request.profile, budget=9000))).summaries
    assert summary.budget == 9000


def test_a_chat_with_no_turns_still_lists_its_entries():
    request = request_of([{"constant": True}], [])
    overview = run_replay(request).overview()
    assert (overview.turns, overview.grid, list(overview.entry_ids)) == ((), b"", entry_ids(request))


def test_in_a_group_chat_each_turn_belongs_to_whoever_replies():
    shared = [
        {"constant": True, "content": "{{char}} speaks."},
        {
            "constant": True,
            "content": "Filtered.",
            "characterFilter": {"isExclude": False, "names": ["alder-v2"]},
        },
        {"key": ["bell"], "content": "Sticky.", "sticky": 4, "scanDepth": 1},
    ]
    request = request_of(shared, ["bell", "", "", "", ""])
    own = request_of([{"constant": True, "content": "Private."}], [])
    alder = Card(values={"name": "Alder"}, file_name="alder-v2")
    request = replace(
        request,
        cards=(*request.cards, alder),
        books=(*request.books, BoundBook(own.books[0].lorebook, Tier.CHARACTER, alder.id)),
        messages=tuple(replace(each, name="Alder") if each.place == 3 else each for each in request.messages),
    )
    replay = run_replay(request)
    assert [set(turn["prompt"]["before_char"].split("\n")) for turn in answer_of(replay)] == [
        {"Maren speaks.", "Sticky."},
        {"Alder speaks.", "Sticky.", "Filtered.", "Private."},
        {"Maren speaks."},
    ]
    assert replay.explain(entry_ids(own)[0], 0).sentence == "Its book does not apply when Maren replies"


def test_entries_with_no_order_sort_as_in_chromium():
    for case in json.loads(
        gzip.decompress((ROOT / "tests/hosts/conformance" / "chromium-sorts.json.gz").read_bytes())
    ):
        orders = [math.nan if order is None else order for order in case["orders"]]
        assert highest_first(range(len(orders)), orders.__getitem__) == case["sorted"]
