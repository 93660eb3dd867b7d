import pytest

from studio.analysis.tuning.goals import Case, Goals, Wish, changed_entries
from studio.analysis.tuning.remedies import remedies
from studio.analysis.tuning.tuner import Tuner
from studio.hosts.registry import HOSTS, run_replay
from tests.hosts.building import entry_ids, on_host, request_of, scenario_of
from tests.support.damage import DAMAGES, Damaged

LONG = "The tide turns slowly here and the boats wait for it. " * 2  # 33 tokens
TIGHT = {"settings": {"budget_cap": 80, "recursive": False}}  # room for two of those


def replayer(request, earlier):
    return run_replay(request, earlier=earlier)


def case_of(request, *wishes):
    """Each wish is an entry's number, the messages before its turn, and whether it should fire."""
    ids = entry_ids(request)
    return Case(
        request,
        tuple(
            Wish(id=str(at), entry_id=ids[entry], message_id=request.messages[count - 1].id, fires=fires)
            for at, (entry, count, fires) in enumerate(wishes)
        ),
    )


def tune(*cases, **more):
    return Tuner(Goals(cases=cases, **more), replayer, lambda _: None).run()


def changes(request, tuning):
    numbers = {entry_id: at for at, entry_id in enumerate(entry_ids(request))}
    return {numbers[key]: values for each in tuning.proposals for key, values in each.values.items()}


def sized(key, **more):
    return {"key": [key], "comment": key, "content": LONG, **more}


@pytest.mark.parametrize(
    ("entry", "said", "fires", "change"),
    [
        ({"key": ["lighthuose"]}, "The lighthouse.", True, {"keys": ["lighthouse"]}),
        ({"key": ["lighthouse"]}, "The light-house.", True, {"keys": ["lighthouse", "light-house"]}),
        ({"key": ["x"], "comment": "Varda"}, "Ask Varda.", True, {"keys": ["x", "Varda"]}),
        ({"key": ["Varda"], "caseSensitive": True}, "VARDA!", True, {"case_sensitive": False}),
        ({"key": ["Varda"], "delay": 50}, "Varda", True, {"delay": None}),
        ({"key": ["Varda"], "scanDepth": 0}, "Varda", True, {"scan_depth": None}),
        (
            {"key": ["Varda"], "selective": True, "keysecondary": ["zzz"]},
            "Varda",
            True,
            {"secondary_keys": []},
        ),
        ({"key": ["Vrada"], "delay": 50}, "Varda", True, {"keys": ["Varda"], "delay": None}),
        ({"key": ["Varda", "time"]}, "No time.", False, {"keys": ["Varda"]}),
        ({"key": ["灯答"], "comment": "灯塔"}, "我去灯塔了", True, {"keys": ["灯答", "灯塔"]}),
        ({"key": ["and"], "comment": "Varda (queen)"}, "cat and dog", False, {"keys": ["Varda"]}),
        (
            {"key": ["and"], "comment": "", "content": "The old Varda."},
            "cat and dog",
            False,
            {"keys": ["Varda"]},
        ),
        ({"key": ["Long"], "comment": "Long"}, "a long story", False, {"case_sensitive": True}),
        ({"key": ["elf"], "matchWholeWords": False}, "a shelf", False, {"match_whole_words": True}),
    ],
)
def test_makes_the_plain_repair(entry, said, fires, change):
    request = request_of([entry], [said])
    tuning = tune(case_of(request, (0, 1, fires)))
    assert (changes(request, tuning), tuning.unmet) == ({0: change}, ())
    assert tuning.proposals[0].effect.mended == ("0",)


@pytest.mark.parametrize("host", HOSTS)
def test_works_on_every_host(host):
    request = on_host(request_of([{"key": ["lighthuose"]}], ["The lighthouse."]), host)
    assert changes(request, tune(case_of(request, (0, 1, True)))) == {0: {"keys": ["lighthouse"]}}


def test_removes_the_cause_of_a_cut_rather_than_cutting_another():
    entries = [sized("Varda") | {"key": ["Varda", "time"]}, sized("Orrin"), sized("Belis")]
    request = request_of(entries, ["No time for Orrin and Belis."], **TIGHT)
    assert changes(request, tune(case_of(request, (2, 1, True)))) == {0: {"keys": ["Varda"]}}


def test_repairs_the_entry_that_should_have_led_to_another():
    entries = [{"key": ["Vrada"], "content": "She keeps the Belis."}, {"key": ["Belis"]}]
    request = request_of(entries, ["Varda"])
    assert changes(request, tune(case_of(request, (1, 1, True)))) == {0: {"keys": ["Varda"]}}


def test_breaks_nothing_that_held_on_any_chat_and_says_why():
    request = request_of([sized("Varda"), sized("Orrin"), sized("Belis")], ["Varda Orrin Belis"], **TIGHT)
    tuning = tune(case_of(request, (2, 1, True)), case_of(request, (0, 1, True), (1, 1, True)))
    assert tuning.proposals == ()
    assert "would break 1 other test" in tuning.unmet[0].why


@pytest.mark.parametrize(
    ("entry", "wishes", "why"),
    [
        (sized("Varda"), [(0, 1, True), (0, 1, False)], "asks for the opposite"),
        (sized("Varda", content=LONG * 9), [(0, 1, True)], "the whole budget is 80"),
        (sized("Varda", disable=True), [(0, 1, True)], "Switched off"),
        ({"key": ["Orrin"]}, [(0, 1, True)], "No “Orrin” in the last message"),
    ],
)
def test_what_cannot_be_met_is_explained(entry, wishes, why):
    tuning = tune(case_of(request_of([entry], ["Varda"], **TIGHT), *wishes))
    assert tuning.proposals == () and why in tuning.unmet[0].why


def test_a_group_is_won_on_every_seed():
    request = request_of([sized(name, group="g") | {"key": ["Varda"]} for name in "ABCD"], ["Varda"])
    loser = min(set(range(4)) - set(run_replay(request).fired(0)))
    tuning = tune(case_of(request, (loser, 1, True)))
    assert (changes(request, tuning), tuning.notes) == ({loser: {"group_override": True}}, ())


def test_making_it_fit_keeps_the_named_and_stops_the_everyday_word():
    entries = [sized("Long"), sized("Orrin"), sized("Belis")]
    request = request_of(entries, ["It is a long story, of Orrin and Belis."], **TIGHT)
    tuning = tune(Case(request), make_it_fit=True)
    assert changes(request, tuning) == {0: {"case_sensitive": True}}
    assert "“Belis” would fire on 1 more turn." in tuning.proposals[0].effect.won


def test_a_sure_name_outweighs_everyday_words_that_may_name_an_entry():
    entries = [sized("The Surface"), sized("fire"), sized("Varda")]
    request = request_of(entries, ["There is fire on the surface. Who is Varda?"], **TIGHT)
    assert changes(request, tune(Case(request), make_it_fit=True)) == {2: {"order": 101}}


def test_a_star_outweighs_a_name():
    request = request_of([sized("Varda"), sized("Orrin"), sized("Belis")], ["Varda Orrin Belis"], **TIGHT)
    assert tune(Case(request), make_it_fit=True).proposals == ()
    tuning = tune(Case(request), starred=frozenset(entry_ids(request)[2:]))
    assert changes(request, tuning) == {2: {"order": 101}}


def test_a_remedy_says_what_it_would_cost():
    request = request_of([sized("Varda"), sized("Orrin"), sized("Belis")], ["Varda Orrin Belis"], **TIGHT)
    found = remedies(Case(request), run_replay(request), entry_ids(request)[2], 0, replayer)
    assert found[0].title == "Set the order of “Belis” to 101"
    assert found[0].effect.lost == ("“Orrin” would be cut on 1 turn.",)


@pytest.mark.parametrize("seed", range(4))
def test_undoes_damage_on_a_chat_that_it_did_not_see(seed):
    names = [
        f"{start}{end}"
        for start in ("Var", "Orr", "Bel", "Tum", "Kes")
        for end in ("ida", "onok", "eth", "ulan")
    ]
    sound = scenario_of([sized(name) for name in names], [], settings={"budget_cap": 110})
    damaged, reports = Damaged(sound, seed, list(DAMAGES)), []
    goals = damaged.goals(20)
    tuning = Tuner(goals, replayer, reports.append).run()
    before, after = damaged.wrong_on_the_unseen_chat(tuning)
    assert tuning.unmet == () and after <= 0.3 * before
    entries = {entry.id: entry for entry in damaged.request.books[0].lorebook.entries}
    for report in reports[::7]:  # any of them may be what the author applies, after Cancel
        changed = changed_entries(entries, (each.values for each in report.proposals))
        assert all(entry.values["content"] == LONG for entry in changed.values())
        again = tune(Case(damaged.request.with_entries(changed), goals.cases[0].wishes[tuning.failing :]))
        assert again.failing == 0
