import re
from dataclasses import replace

import pytest

from studio.checks.findings import gather
from studio.checks.problem import Rule
from studio.checks.run import MODULES, find_problems
from studio.hosts.registry import HOSTS, host_of
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.workflows.problems import checking, fixes
from studio.workflows.samples.sample import sample_records
from studio.workflows.simulate.simulation import resolve_setup, stored_setup
from tests.support.paths import ROOT
from tests.support.world import applied, chat_records, entry, mill_records


def check(library):
    resolved = resolve_setup(library, stored_setup(library))
    return find_problems(host_of(resolved.profile), checking.check_request(library, resolved, "estimate"))


def mill(*records):
    return Library([*mill_records(), *chat_records(), *records])


def found(library):
    return sorted((each.rule.name, each.subject.record_id) for each in check(library))


def terva(**lore_json):
    return Profile(host="terva"), Book(id="mill", name="Mill", values=lore_json)


def owned_book(name, *entries):
    card = Card(id=f"card {name}", values={"name": name})
    binding = Binding(book_id=name, tier=Tier.CHARACTER, owner_id=card.id)
    return [card, Book(id=name, name=name), binding, *(replace(each, book_id=name) for each in entries)]


# The rule, whether it has a fix, and the fault.
FAULTS = [
    ("no-keys", False, {"keys": []}),
    ("no-keys", False, {"keys": ["", " "]}),
    ("empty-content", True, {"content": " \n", "keys": []}),
    ("blank-key", True, {"keys": ["sluice", " "]}),
    ("blank-key", True, {"secondary_keys": ["rain", ""]}),
    *(("invalid-regex", False, {"keys": [key]}) for key in ("/(gate/i", "/gate/x", "/a/b+/", "/gate/ii")),
    *(
        ("runaway-regex", False, {"keys": [key]})
        for key in ("/(a+)+$/", r"/lock (\w+\s?)*;/i", "/(x|xx)+y/", r"/^(\d*)*$/", "/.*.*.*.*=/")
    ),
    *(("pattern-without-slashes", True, {"keys": [key]}) for key in ("gate|lock", r"\bgates?\b", "gr[ae]y")),
    ("anchored-regex", False, {"keys": ["/^open/i"]}),
    ("word-rule-miss", False, {"keys": [r"/\bшлюз\b/i"]}),
    ("word-rule-miss", False, {"keys": [r"/\b(café|inn)\b/"]}),
    ("secondary-keys-ignored", True, {"secondary_keys": ["rain"], "selective": None}),
    ("secondary-keys-ignored", False, {"secondary_keys": ["rain"], "constant": True}),
    ("secondary-keys-never-hold", False, {"secondary_keys": ["Sluice"], "logic": 2}),
    ("secondary-keys-never-hold", False, {"keys": ["old gate"], "secondary_keys": ["gate"], "logic": 1}),
    ("secondary-keys-always-hold", False, {"secondary_keys": ["sluice", "rain"]}),
    ("common-word-key", True, {"keys": ["sluice", "The"]}),
    ("common-word-key", False, {"keys": ["/.*/"]}),
    ("own-name-key", False, {"keys": ["{{char}}"]}),
    ("own-name-key", False, {"keys": ["ren"]}),
    ("key-inside-words", True, {"keys": ["art"], "match_whole_words": False}),
    ("key-inside-words", False, {"keys": ["кот"], "content": "Тот, который спит."}),
    ("key-inside-words", False, {"keys": ["Ana"], "content": "Anaïs keeps it."}),
    ("ascii-word-rule", False, {"keys": ["кот"]}),
    ("ascii-word-rule", True, {"keys": ["水門"], "match_whole_words": True}),
    ("zero-chance", True, {"probability": 0}),
    ("zero-scan-depth", True, {"scan_depth": 0}),
    ("missing-position", True, {"position": None}),
    ("outlet-without-name", False, {"position": 7}),
    ("unknown-macro", False, {"content": "Ask {{usr}}."}),
    ("unknown-macro", False, {"content": "{{original}} belongs in a card’s prompts."}),
    ("unknown-macro", True, {"content": "Ask {user} or {{char}."}),
    ("unknown-macro", False, {"content": "{{#if_pure {{equal::{{incvar::flood}}::1}}}}Wet.{{/if}}"}),
    ("unknown-macro", False, {"content": "{{shout::{{user}}}}"}),
    ("unknown-macro", False, {"content": "{{random::a::{{usr}}}}"}),
    ("list-as-key", True, {"keys": ["水門，水車（東）"]}),
    ("oversized-entry", False, {"content": "Water. " * 600}),
    ("unreachable-entry", True, {"delay_until_recursion": True}),
    ("duplicate-entry", False, {"content": "it holds the  river back."}),
    ("duplicate-entry", True, {"content": "It holds the river back.", "keys": ["weir"]}),
    ("shared-key", False, {"keys": ["WEIR", "sluice"]}),
    ("repeated-key", True, {"keys": ["sluice", "sluice"]}),
    ("list-as-key", True, {"keys": ["sluice, gate, lock"]}),
    ("group-of-one", False, {"group": "works"}),
]
SOUND = [
    {"keys": [], "constant": True},
    {"keys": [], "vectorized": True},
    {"keys": [], "content": "@@activate\nAlways."},
    {"keys": [], "content": "", "disabled": True},
    {"keys": ["/usr/local", "/usr/bin", "I/O", "C++", "Why?", "Oda (young)", "1,000,000", "[SYSTEM]"]},
    {
        "keys": [
            r"/\bsluices?\b/i",
            r"/(?:\w+ ){1,3}gate/",
            "/(lock|dam)+s/",
            r"/old.*gate.*key/",
            "/caf[eé]/",
        ]
    },
    {"keys": ["【河水啊，请安静】", "「はい、そうです」", "[Hush, river, hush]", "“Row, row, row”"]},
    {"content": "{{// ask {{usr}} about {{char}} }} and {{never closed"},
    {"keys": ["the"], "secondary_keys": ["sluice"]},
    {"keys": ["weir"], "secondary_keys": ["flood"], "logic": 2},
    {"keys": ["sluice", "gate"], "secondary_keys": ["gate"], "logic": 2},
    {"keys": ["art", "水門", "мельница"]},
    {"keys": ["mill"], "content": "Two mills.", "match_whole_words": False},
    {"content": "{{User}} {{random::a::{{char}}}} {{// a note}} {{getvar::x}} {{.x}} {{.x = 1}} {a: {b}}"},
    {"keys": ["river"], "delay_until_recursion": 1},
    {"probability": 0, "use_probability": False},
    {"position": 7, "outlet_name": "works"},
]


@pytest.mark.parametrize(("rule", "has_fix", "values"), FAULTS)
def test_a_fault_gives_one_problem_and_its_fix_removes_it(rule, has_fix, values):
    library = mill(entry("Sluice", 9, **values))
    problems = check(library)
    assert [(each.rule.name, each.subject.record_id, bool(each.fix)) for each in problems] == [
        (rule, "Sluice", has_fix)
    ]
    if has_fix:
        assert check(applied(library, fixes.fix(library, problems))) == []


@pytest.mark.parametrize("values", SOUND)
def test_a_sound_entry_is_quiet(values):
    assert check(mill(entry("Sluice", 9, **values))) == []


def test_the_sample_project_is_quiet():
    assert check(Library(sample_records())) == []


def test_what_is_switched_off_is_passed_over():
    shut = Folder(id="shut", book_id="mill", name="Shut", enabled=False)
    faulty = entry("Loft", 9, folder="shut", keys=[]), entry("Stall", 9, book="town", keys=[])
    assert found(mill(shut, Book(id="town", name="Town", enabled=False), *faulty)) == []


def test_a_cycle_is_one_problem_and_needs_recursion():
    weir = entry("Weir", 3, content="It feeds the wheel.")
    (problem,) = check(mill(weir))
    assert (problem.rule.name, {problem.subject.record_id, *problem.related}) == (
        "recursion-cycle",
        {"Wheel", "Weir"},
    )
    assert found(mill(weir, Profile(settings={"recursive": False}))) == []


def test_a_flood_is_laid_at_the_hub_and_not_at_those_that_lead_to_it():
    stalls = [entry(f"Stall{n}", 10 + n) for n in range(12)]
    hub = entry("Fair", 9, content=" ".join(each.id for each in stalls))
    library = mill(hub, entry("Road", 8, content="It leads to the fair."), *stalls)
    assert found(library) == [("recursion-flood", "Fair")]
    assert found(applied(library, fixes.fix(library, check(library)))) == []


def test_entries_that_wait_only_for_each_other_are_unreachable():
    pair = (
        entry(name, 9 + at, content=f"See {other}.", delay_until_recursion=1)
        for at, (name, other) in enumerate([("Ash", "Elm"), ("Elm", "Ash")])
    )
    assert {("unreachable-entry", "Ash"), ("unreachable-entry", "Elm")} <= set(found(mill(*pair)))


def test_constants_fill_the_budget_only_with_books_that_are_in_play_together():
    def law(name):
        return entry(name, 9, constant=True, content=f"{name} " * 30)

    cards = [*owned_book("Ann", law("Toll")), *owned_book("Bo", law("Levy"))]
    small = Profile(budget=92)
    assert found(mill(small, *cards)) == []
    more = law("Duty"), replace(law("Fine"), book_id="town")
    assert [rule for rule, _ in found(mill(Profile(budget=120), *cards, *more))] == [
        "constants-fill-budget"
    ] * 2
    assert [rule for rule, _ in found(mill(Profile(budget=91), *cards, *more))] == ["constants-fill-budget"]


def test_books_are_judged_among_those_they_can_meet():
    ann = owned_book("Ann", entry("Barge", 0, keys=["boat"], group="boats"), entry("Dam", 1, keys=["weir"]))
    bo = owned_book("Bo", entry("Punt", 0, keys=["boat", "Bo", "Ann"], group="boats"))
    spare = Book(id="spare", name="Spare"), entry("Fair", 0, book="spare", keys=["market", "boat"])
    assert found(mill(*ann, *bo, *spare, Persona(name="Market"))) == [
        ("group-of-one", "Barge"),
        ("group-of-one", "Punt"),
        ("own-name-key", "Punt"),
        ("shared-key", "Dam"),
        ("shared-key", "Fair"),
    ]


def test_rivals_in_a_group_may_share_a_key():
    assert found(mill(*(entry(name, 9, keys=["boat"], group="boats") for name in ("Barge", "Punt")))) == []


def test_a_copied_book_is_one_problem():
    entries = [each for each in mill_records() if isinstance(each, Entry) and each.book_id == "mill"]
    copies = [replace(each, id=f"{each.id} 2", book_id="copy", folder_id=None) for each in entries]
    binding = Binding(book_id="copy", tier=Tier.GLOBAL, place=5)
    assert found(mill(Book(id="copy", name="Copy"), binding, *copies)) == [("duplicate-book", "copy")]


def test_many_entries_that_name_their_shared_key_are_one_flood_and_one_shared_key():
    berths = (entry(f"Berth{n}", 10 + n, keys=["quay"], content=f"Quay {n}.") for n in range(300))
    problems = {each.rule.name: each.message for each in check(mill(*berths))}
    assert problems.keys() == {"recursion-flood", "shared-key"}
    assert "fires 299 other entries" in problems["recursion-flood"] and "all 300" in problems["shared-key"]


def test_a_long_chain_is_laid_at_its_head():
    links = [entry(f"Link{n}", 10 + n, content=f"See link{n + 1}.") for n in range(300)]
    (problem,) = check(mill(*reversed(links)))
    assert (problem.subject.record_id, "299 in all" in problem.message) == ("Link0", True)


def test_each_of_many_copies_names_the_first_book():
    def copy(name):
        entries = (entry(f"{name}{n}", n, book=name, keys=[f"k{n}"], content=f"Fact {n}.") for n in range(5))
        return Book(id=name, name=name), Binding(book_id=name, tier=Tier.GLOBAL), *entries

    problems = check(mill(*(record for name in "ABCD" for record in copy(name))))
    assert [(each.rule.name, each.subject.container_id) for each in problems] == [
        ("duplicate-book", name) for name in "BCD"
    ]
    assert all("“A”" in each.message for each in problems)


def test_one_cause_makes_one_line_and_a_silence_takes_an_entry_out_of_it():
    problems = check(mill(*(entry(f"Stall{n}", 10 + n, position=None) for n in range(30))))
    findings = gather(problems, {("Stall0", "missing-position"), ("Stall1", "no-keys")})
    (line,), (silenced,) = findings.lines, findings.silenced
    assert (line.first.subject.record_id, silenced.first.subject.record_id, len(findings.by_entry)) == (
        "Stall1",
        "Stall0",
        29,
    )
    assert "28 more" in line.message


def test_a_fix_never_overwrites_a_later_edit():
    problems = check(mill(entry("Sluice", 9, keys=["sluice", " "])))
    assert not fixes.fix(mill(entry("Sluice", 9, keys=["sluice", " ", "gate"])), problems).put


@pytest.mark.parametrize(
    ("lore_json", "values", "expected"),
    [
        ({}, {"keys": ["ore"]}, ["key-inside-words"]),
        ({"match_whole_words": True}, {"keys": ["ore"]}, []),
        ({"match_whole_words": True}, {"keys": ["水門"]}, ["word-rule-miss"]),
        ({}, {"content": "é" * 2000}, []),
        ({}, {"content": "é" * 2000 + "."}, ["oversized-entry"]),
        ({}, {"content": "Ask {{user}}."}, ["unknown-macro"]),
        ({}, {"keys": ["/(a+)+$/"], "group": "works"}, ["terva-ignores"]),
        ({}, {"keys": ["river"], "content": "By the weir."}, []),
        ({"recursive_scanning": True}, {"keys": ["river"], "content": "By the weir."}, ["recursion-cycle"]),
    ],
)
def test_terva_is_judged_by_its_own_rules(lore_json, values, expected):
    library = mill(*terva(**lore_json), entry("Sluice", 9, **values))
    assert [
        each.rule.name for each in check(library) if each.subject.record_id not in ("Oda", "Pim")
    ] == expected


def test_the_manual_lists_every_rule_with_its_severity():
    manual = (ROOT / "docs" / "problems.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `([a-z-]+)` \| (\w+) ", manual, re.MULTILINE))
    modules = (*MODULES, *(host.checks for host in HOSTS.values()))
    rules = {each for module in modules for each in vars(module).values() if isinstance(each, Rule)}
    assert sorted(listed.items()) == sorted((rule.name, rule.severity.word) for rule in rules)
