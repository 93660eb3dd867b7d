from dataclasses import replace

import pytest

from studio.analysis.budget_search import Probe, probe, smallest_budget
from studio.analysis.comparison import Shift, compare, reason_on
from studio.analysis.report.report import Finding, report_on
from studio.analysis.scenarios.reader import scenario_from_json
from studio.analysis.seeds import Rates, turns_fired
from studio.hosts.registry import HOSTS, run_replay
from studio.lore.card import Card
from tests.hosts.building import request_of
from tests.hosts.generated import Generator
from tests.hosts.plain_reading import PlainReading

pytestmark = pytest.mark.usefixtures("vocabularies")


def under(request, **changes):
    return replace(request, profile=replace(request.profile, **changes))


def report_of(request):
    return report_on(run_replay(request), request, lambda: None)


def by_title(request):
    return {entry.title: entry for entry in report_of(request).entries}


def generated(seeds):
    return ((seed, scenario_from_json(Generator(seed).scenario()).request) for seed in seeds)


def search_budget(request):
    tried = []
    found = smallest_budget(request, lambda trial: tried.append(trial) or probe(run_replay(trial)))
    return found, len(tried)


def cuts(request, budget):
    return any(turn.cut for turn in run_replay(under(request, budget=budget)).summaries)


def lore(title, order=100, size=1, **more):
    return {"comment": title, "key": [title.lower()], "order": order, "content": "word " * size, **more}


def test_each_entry_is_summed_over_the_chat():
    entries = [
        lore("Rules", 400, 4, constant=True),
        lore("Guild", 300, 20),
        lore("Reef", 200, 20),
        lore("Gratis", 100, 90, ignoreBudget=True, key=["reef"]),
        lore("Kraken"),
        lore("Shelved", disable=True),
    ]
    request = request_of(entries, ["reef", "…", "guild reef", "…", "calm"], settings={"depth": 1})
    report = report_of(under(request, budget=50, tokenizer="estimate"))
    reef = next(entry for entry in report.entries if entry.title == "Reef")
    assert (reef.fired, reef.cut, reef.tokens, reef.first_fired, reef.first_cut) == (1, 1, 30, 0, 1)
    assert reef.displacers == (("Guild", 1), ("Rules", 1))  # Gratis came after, and took nothing from it
    assert (report.overflows, report.tokens) == (1, sum(turn.tokens for turn in report.turns))
    assert {each: [entry.title for entry in report.having(each)] for each in Finding} == {
        Finding.NEVER_FIRES: ["Kraken"],
        Finding.ALWAYS_FIRES: ["Rules"],
        Finding.EVER_CUT: ["Reef"],
        Finding.NAMED_AND_CUT: ["Reef"],
        Finding.UNMATCHED_KEYS: ["Kraken"],
    }


@pytest.mark.parametrize("host", [name for name in HOSTS if name != "agnai"])  # it has no recursion
def test_keys_are_held_against_what_was_really_scanned(host):
    entries = [
        lore("Bell", key=["bell", "chime"], content="It warns of the reef."),
        lore("Reef", key=["reef", "shoal"], keysecondary=["warns", "wreck"], selective=True),
        lore("Unfired", key=["kraken"], content="It lives in the trench."),
        lore("Trench"),
        lore("Early"),
        lore("Deep", key=["early"], scanDepth=9),
        lore("Late"),
    ]
    request = request_of(entries, ["early", "and", "a bell"], settings={"depth": 1})
    first, second, third = request.messages
    # Three messages of the user's make one turn, and nothing scans the reply to it.
    reply = replace(second, id="reply", text="late")
    messages = (first, replace(second, is_user=True), third, reply)
    (bound,) = request.books
    book = replace(bound.lorebook.book, values={"recursive_scanning": True})
    bound = replace(bound, lorebook=replace(bound.lorebook, book=book))
    found = by_title(under(replace(request, messages=messages, books=(bound,)), host=host))
    assert {title: entry.unmatched for title, entry in found.items() if any(entry.unmatched)} == {
        "Bell": (("chime",), ()),
        "Reef": (("shoal",), ("wreck",)),
        "Unfired": (("kraken",), ()),
        "Trench": (("trench",), ()),
        "Early": (("early",), ()),
        "Late": (("late",), ()),
    }


def test_in_a_group_a_key_must_miss_on_every_characters_turns():
    request = request_of(
        [lore("Name", key=["{{char}} smiles", "{{char}} frowns"])], ["Isa smiles", "Hm", "So"]
    )
    first, second, third = request.messages
    request = replace(
        request,
        cards=(*request.cards, Card(values={"name": "Isa"})),
        messages=(first, replace(second, name="Isa"), third),
    )
    assert by_title(request)["Name"].unmatched.primary == ("{{char}} frowns",)


def test_unmatched_keys_agree_with_a_search_of_every_scan_text():
    for seed, request in generated(range(7000, 7120)):
        replay = run_replay(request)
        reported = {replay.rows[row].entry.id: keys for row, keys in replay.unmatched_keys().items()}
        assert reported == PlainReading(request).unmatched_keys(), seed


def test_the_smallest_budget_allows_for_what_recursion_brings_in():
    entries = [lore("Bell", content="A bell that warns of the reef."), lore("Reef", size=60)]
    request = under(request_of(entries, ["bell"]), budget=5, tokenizer="estimate")
    assert by_title(request)["Reef"].cut == 0  # so nothing in this replay tells of it
    smallest, _ = search_budget(request)
    assert smallest == next(budget for budget in range(1, 200) if not cuts(request, budget)) > 90


@pytest.mark.parametrize("host", HOSTS)
def test_the_smallest_budget_is_the_threshold(host):
    for seed, request in generated(range(7200, 7260)):
        request = under(request, host=host)
        smallest, replays = search_budget(request)
        assert not any(cuts(request, smallest + more) for more in (0, 1, 40)), seed
        assert all(cuts(request, less) for less in {smallest - 1, smallest // 2} - {0}), seed
        assert host != "sillytavern" or replays <= 3, seed


@pytest.mark.parametrize("threshold", [1, 2, 77, 100_000, None])
@pytest.mark.parametrize("guess", [0, 76, 5000])
def test_the_search_does_not_rely_on_its_guess(threshold, guess):
    tried = []

    def try_out(trial):
        tried.append(trial)
        return Probe(threshold is None or trial.profile.budget < threshold, guess)

    assert smallest_budget(request_of([], ["Hm"]), try_out) == threshold
    assert len(tried) <= 60


def test_rates_settle_near_the_odds():
    entries = [
        lore("Coin", 2, constant=True, useProbability=True, probability=30),
        lore("Sure", 1, constant=True),
    ]
    request = replace(request_of(entries, ["…"] * 19), roll=None)
    rates = Rates(10)
    for _ in range(60):
        rates = rates.including(turns_fired(run_replay(rates.next_request(request))))
    assert 0.24 < rates.share(0) < 0.36
    assert rates.least[0] < 3 < rates.most[0]
    assert (rates.share(1), rates.least[1]) == (1, 10)


def test_chance_is_denied_only_where_seeds_agree():
    denied = 0
    for seed, request in generated(range(7300, 7380)):
        request = replace(request, roll=None)
        if not report_of(request).involves_chance:
            denied += 1
            grids = {run_replay(under(request, seed=other)).overview().grid for other in range(4)}
            assert len(grids) == 1, seed
    assert 10 < denied < 70


def test_a_comparison_names_what_each_turn_gained_lost_or_resized():
    old = under(
        request_of([lore("Bell"), lore("Reef"), lore("Fog")], ["bell", "…", "reef fog"]), tokenizer="estimate"
    )
    (bound,) = old.books
    bell, reef, fog = bound.lorebook.entries
    edited = (
        replace(bell, values={**bell.values, "keys": ["bell", "fog"]}),
        replace(fog, values={**fog.values, "content": "word " * 4}),
    )
    new = replace(old, books=(replace(bound, lorebook=replace(bound.lorebook, entries=edited)),))
    before, after = run_replay(old), run_replay(new)
    comparison = compare(before, after, lambda: None, counts_alike=True)
    (turn,) = comparison.turns
    shifts = {entry_id: each.shift for entry_id, each in turn.entries.items()}
    assert shifts == {bell.id: Shift.GAINED, reef.id: Shift.LOST, fog.id: Shift.RESIZED}
    assert (turn.turn, turn.change) == (1, 4) == (1, comparison.after.tokens - comparison.before.tokens)
    assert {each.title: each[2:] for each in comparison.entries} == {
        "Bell": (1, 0, 2, (1,)),
        "Reef": (0, 1, -2, (1,)),
        "Fog": (0, 0, 4, (1,)),
    }
    assert [reason_on(side, reef.id, 1).reason for side in (before, after)] == ["key", "absent"]


def test_hosts_are_compared_by_what_fires_and_not_by_their_ways_of_counting():
    request = request_of([lore("King", size=9), lore("Bell", size=9)], ["kings and a bell"])
    sides = run_replay(request), run_replay(under(request, host="terva"))
    comparison = compare(*sides, lambda: None, counts_alike=False)
    assert [(each.title, each.gained) for each in comparison.entries] == [("King", 1)]
