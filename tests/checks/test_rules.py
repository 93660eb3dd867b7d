import re
from dataclasses import replace

import pytest

from studio.checks.findings import gather
from studio.checks.problem import Rule
from studio.checks.run import MODULES, find_problems
from studio.checks.story import ledger_checks, outrun_lore, prose_checks
from studio.engine.javascript.regex import parse_regex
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
from tests.checks.agnai_faults import AGNAI_FAULTS
from tests.support.paths import ROOT
from tests.support.world import applied, chat_records, entry, mill_records


def check(library):
    resolved = resolve_setup(library, stored_setup(library))
    return find_problems(host_of(resolved.profile), checking.check_request(library, resolved, "estimate"))


# Their fixes are tried in test_ledger_slips.py and test_story_checker.py.
STORY_MODULES = (ledger_checks, prose_checks, outrun_lore)


def rules_in(*modules):
    return {each for module in modules for each in vars(module).values() if isinstance(each, Rule)}


def all_rules():
    return rules_in(*MODULES, *STORY_MODULES, *(host.checks for host in HOSTS.values()))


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


# The rule, and the fault.
FAULTS = [
    ("no-keys", {"keys": []}),
    ("no-keys", {"keys": ["", " "]}),
    ("empty-content", {"content": " \n", "keys": []}),
    ("blank-key", {"keys": ["sluice", " "]}),
    ("blank-key", {"secondary_keys": ["rain", ""]}),
    *(("invalid-regex", {"keys": [key]}) for key in ("/(gate/i", "/gate/x", "/a/b+/", "/gate/ii")),
    *(
        ("runaway-regex", {"keys": [key]})
        for key in ("/(a+)+$/", r"/lock (\w+\s?)*;/i", "/(x|xx)+y/", r"/^(\d*)*$/", "/.*.*.*.*=/")
    ),
    *(("pattern-without-slashes", {"keys": [key]}) for key in ("gate|lock", r"\bgates?\b", "gr[ae]y")),
    ("anchored-regex", {"keys": ["/^open/i"]}),
    ("word-rule-miss", {"keys": [r"/\bшлюз\b/i"]}),
    ("word-rule-miss", {"keys": [r"/\b(café|inn)\b/"]}),
    ("secondary-keys-ignored", {"secondary_keys": ["rain"], "selective": None}),
    ("secondary-keys-ignored", {"secondary_keys": ["rain"], "constant": True}),
    ("secondary-keys-never-hold", {"secondary_keys": ["Sluice"], "logic": 2}),
    ("secondary-keys-never-hold", {"keys": ["old gate"], "secondary_keys": ["gate"], "logic": 1}),
    ("secondary-keys-always-hold", {"secondary_keys": ["sluice", "rain"]}),
    ("common-word-key", {"keys": ["sluice", "The"]}),
    ("common-word-key", {"keys": ["/.*/"]}),
    ("common-word-key", {"keys": ["She"]}),
    ("own-name-key", {"keys": ["{{char}}"]}),
    ("own-name-key", {"keys": ["ren"]}),
    ("key-inside-words", {"keys": ["art"], "match_whole_words": False}),
    ("key-inside-words", {"keys": ["кот"], "content": "Тот, который спит."}),
    ("key-inside-words", {"keys": ["Ana"], "content": "Anaïs keeps it."}),
    ("ascii-word-rule", {"keys": ["кот"]}),
    ("ascii-word-rule", {"keys": ["水門"], "match_whole_words": True}),
    ("zero-chance", {"probability": 0}),
    ("zero-scan-depth", {"scan_depth": 0}),
    ("missing-position", {"position": None}),
    ("outlet-without-name", {"position": 7}),
    ("unknown-macro", {"content": "Ask {{usr}}."}),
    ("unknown-macro", {"content": "{{original}} belongs in a card’s prompts."}),
    ("unknown-macro", {"content": "Ask {user} or {{char}."}),
    ("unknown-macro", {"content": "{{#if_pure {{equal::{{incvar::flood}}::1}}}}Wet.{{/if}}"}),
    ("unknown-macro", {"content": "{{shout::{{user}}}}"}),
    ("unknown-macro", {"content": "{{random::a::{{usr}}}}"}),
    ("list-as-key", {"keys": ["水門，水車（東）"]}),
    ("oversized-entry", {"content": "Water. " * 600}),
    ("unreachable-entry", {"delay_until_recursion": True}),
    ("duplicate-entry", {"content": "it holds the  river back."}),
    ("duplicate-entry", {"content": "It holds the river back.", "keys": ["weir"]}),
    ("shared-key", {"keys": ["WEIR", "sluice"]}),
    ("repeated-key", {"keys": ["sluice", "sluice"]}),
    ("list-as-key", {"keys": ["sluice, gate, lock"]}),
    ("group-of-one", {"group": "works"}),
    *(
        ("wildcard-key", {"keys": [key]})
        for key in ("drink*", "*berry", "fire*ball", "old mi*ler", "мельниц*")
    ),
    ("wildcard-key", {"secondary_keys": ["rain*"]}),
    ("everyday-name-key", {"keys": ["Long", "Aeon"], "content": "The oldest of them is Long."}),
    ("everyday-name-key", {"keys": ["Rose"], "content": "Rose keeps the inn."}),
    ("common-word-key", {"keys": ["sluice", "und"], "content": "Das ist die Schleuse, und sie ist zu. " * 9}),
    ("common-word-key", {"keys": ["sluice", "что"]}),
    ("secondary-keys-never-hold", {"secondary_keys": ["rain"], "logic": 9}),
    ("unset-variable", {"content": "{{setvar::flood::1}} It is {{getvar::floods}}."}),
    ("unset-variable", {"content": "It is {{getglobalvar::tide}}."}),
]
SOUND = [
    {"keys": ["*sighs*", "5*", "f*ck", "M*A*S*H", "A*", "2 * 3"]},
    {"keys": ["John", "Japan", "Germany"], "content": "It took John from Japan to Germany."},
    {"keys": ["Gun", "house", "war"], "content": "Guns are rare, and a gun is dear."},
    {"keys": ["Long"], "content": "The oldest of them is Long.", "case_sensitive": True},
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
    {"keys": ["barn"], "content": "Two barns.", "match_whole_words": False},
    {"content": "{{User}} {{random::a::{{char}}}} {{// a note}} {{getvar::x}} {{.x}} {{.x = 1}} {a: {b}}"},
    {"keys": ["river"], "delay_until_recursion": 1},
    {"probability": 0, "use_probability": False},
    {"position": 7, "outlet_name": "works"},
]


def fixed(library, *chosen):
    edit, left_out = fixes.fix(library, chosen)
    assert edit.put and not left_out
    return applied(Library(library.everything()), edit)


def assert_each_fix_clears(library, rule):
    problems = [each for each in check(library) if each.rule.name == rule]
    assert problems
    for problem in problems:
        assert problem.fixes
        for fix in problem.fixes:
            assert (rule, problem.subject.record_id) not in found(fixed(library, fix)), fix.label


@pytest.mark.parametrize(("rule", "values"), FAULTS)
def test_a_fault_gives_one_problem_and_each_fix_clears_it(rule, values):
    library = mill(entry("Sluice", 9, **values))
    assert found(library) == [(rule, "Sluice")]
    assert_each_fix_clears(library, rule)
    if safe := fixes.safe_fixes(check(library)):
        assert check(fixed(library, *safe)) == []


def stalls(count, **values):
    return [entry(f"Stall{n}", 10 + n, **{"content": f"Wares {n}. " * 9, **values}) for n in range(count)]


def ring(*names):
    return [entry(name, 10 + at, content=f"See {names[at - 1]}.") for at, name in enumerate(names)]


def in_terva(values, **lore_json):
    return [*terva(**lore_json), entry("Sluice", 9, **values)]


def in_risuai(values, *more):
    return [Profile(host="risuai"), entry("Sluice", 9, **values), *more]


def in_risuai_card(values, **card):
    own = Card(id="own", values={"name": "Ada"}, book_id="mill", **card)
    return in_risuai(values, own, Binding(book_id="mill", tier=Tier.CHARACTER, owner_id="own"))


TWINS = [
    entry(f"{book}{n}", n, book=book, keys=[f"k{n}"], content=f"Fact {n}.") for book in "AB" for n in range(5)
]
WIDER_FAULTS = [
    ("recursion-cycle", ring("Ash", "Elm")),
    ("recursion-cycle", ring("Ash", "Elm", "Yew")),
    ("recursion-cycle", in_terva({"keys": ["river"], "content": "By the weir."}, recursive_scanning=True)),
    ("recursion-flood", [entry("Fair", 9, content=" ".join(each.id for each in stalls(12))), *stalls(12)]),
    ("shared-key", stalls(3, keys=["boat"])),
    ("shared-key", [entry(name, 9, keys=[name, "boat"]) for name in ("Barge", "Punt", "Skiff")]),
    ("shared-key", in_terva({"keys": ["weir"]})),
    ("group-of-one", [entry("Barge", 9, group="boats"), entry("Punt", 10, group="Boats")]),
    ("duplicate-book", [Book(id="A", name="A"), Book(id="B", name="B"), *TWINS]),
    ("constants-fill-budget", [Profile(budget=200), *stalls(9, constant=True)]),
    ("equal-orders", [Profile(budget=200), *stalls(20), entry("Law", 9, order=101)]),
    ("equal-orders", [Profile(budget=200), *stalls(20), *chat_records("See stall7.")]),
    *(
        ("equal-orders", [Profile(host=host, budget=200), *stalls(20)])
        for host in ("risuai", "agnai", "terva")
    ),
    ("constants-fill-budget", [Profile(host="risuai", budget=200), *stalls(12, constant=True)]),
    ("constants-fill-budget", [Profile(host="agnai", budget=200), *stalls(12, constant=True, keys=["*"])]),
    ("unread-decorators", [entry("Sluice", 9, content="@@depth 0\n@@probability 50\n@@activate\nIt leaks.")]),
    ("outlet-without-name", stalls(2, position=7)),
    ("terva-error", [entry("Sluice", 9, disabled=True, terva_error="no keys")]),
    ("risuai-regex", in_risuai({"keys": ["/\\b(gate|lock)s?\\b/i"]})),
    ("risuai-regex", in_risuai({"keys": ["sluice", "/g.te/"]})),
    ("split-key", in_risuai({"keys": ["Sluice, the"]})),
    ("macro-in-key", in_risuai({"keys": ["{{char}}’s gate", "sluice"]})),
    ("word-rule-miss", in_risuai({"keys": ["sluice gate"], "content": "@@match_full_word\nIt leaks."})),
    ("oversized-entry", in_risuai({"content": "It leaks. " * 400})),
    ("risuai-ignores", in_risuai({"sticky": 2, "delay": 1, "position": 2, "group": "works"})),
    ("depth-from-oldest", in_risuai({"content": "@@depth 2\nIt leaks."})),
    ("depth-from-oldest", in_risuai_card({"position": 4, "depth": 2, "role": 0})),
    ("lost-in-card", in_risuai_card({"scan_depth": 1, "prevent_recursion": True})),
    ("lost-in-card", in_risuai_card({"secondary_keys": ["dam"], "selective": False, "logic": 2})),
    ("risuai-error", in_risuai_card({}, carried={"format": "card-v3"})),
    ("terva-error", in_terva({"terva_encoding_error": "a byte order mark"})),
    ("terva-ignores", in_terva({"keys": ["/a+b/", "gate"], "sticky": 2, "delay": 1, "position": 4})),
    ("key-inside-words", in_terva({"keys": ["ore"]})),
    ("word-rule-miss", in_terva({"keys": ["水門"]}, match_whole_words=True)),
    ("oversized-entry", in_terva({"content": "Café. " * 900})),
    ("unknown-macro", in_terva({"content": "Ask {{user}}."})),
]


@pytest.mark.parametrize(("rule", "records"), WIDER_FAULTS)
def test_each_fix_of_a_wider_fault_clears_it(rule, records):
    assert_each_fix_clears(mill(*records), rule)


def test_the_fixes_of_every_rule_of_lore_are_tried():
    ledger = {rule.name for rule in rules_in(*STORY_MODULES)}
    untried = {rule.name for rule in all_rules()} - {
        rule for rule, _ in (*FAULTS, *WIDER_FAULTS, *AGNAI_FAULTS)
    }
    assert untried - ledger == {"untried-regex"}  # it depends on time, and has the fixes of runaway-regex


@pytest.mark.parametrize(
    ("key", "matched", "missed"),
    [
        ("drink*", "Drinks", "outdrink"),
        ("*berry", "a cranberry", "berrying"),
        (r"/\bшлюз\b/i", "а шлюз.", "шлюзы"),
    ],
)
def test_a_rewritten_key_matches_what_was_meant(key, matched, missed):
    library = mill(entry("Sluice", 9, keys=[key]))
    (new,) = fixed(library, *fixes.safe_fixes(check(library))).get(Entry, "Sluice").values["keys"]
    assert parse_regex(new).find(matched) and not parse_regex(new).find(missed)


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("zero-scan-depth", {"scan_depth": 0}),
        ("zero-chance", {"probability": 0}),
        ("secondary-keys-never-hold", {"secondary_keys": ["the", "weir", "Ren"], "logic": 2}),
        ("unreachable-entry", {"delay_until_recursion": 1, "exclude_recursion": True}),
        ("oversized-entry", {"content": "By the wheel. " * 900}),
    ],
)
def test_what_never_fires_is_not_also_said_to_fire(rule, values):
    broad = {"keys": ["the", "weir", "Ren"], "content": "By the wheel."}
    assert found(mill(entry("Sluice", 9, **broad | values))) == [(rule, "Sluice")]


def said(library):
    return {each.rule.name: each.message for each in check(library)}


def test_chats_decide_which_keys_are_blamed():
    broad = [
        entry("Return", 9, keys=["back", "art"], match_whole_words=False),
        entry("Aeon", 10, keys=["Long"], content="The oldest is Long."),
    ]
    assert said(mill(*broad)).keys() == {"common-word-key", "key-inside-words", "everyday-name-key"}
    assert said(mill(*broad, *chat_records("Who is Long?", "Nobody knows."))) == {}
    messages = said(mill(*broad, *chat_records("Come back.", "It is a long story.", "Start it.", "No.")))
    assert len(messages) == 3 and all("in 1 of 4 messages" in each for each in messages.values())
    assert "“a long story”" in messages["everyday-name-key"]


def test_a_capital_marks_no_name_in_a_book_that_gives_every_key_one():
    inn = entry("Inn", 9, keys=["Hope"])
    habit = [entry(word, 10, keys=[word], content=f"A {word.lower()}.") for word in ("Gun", "Wife", "Ship")]
    assert (found(mill(inn)), found(mill(inn, *habit))) == ([("everyday-name-key", "Inn")], [])


def test_any_speaker_of_a_chat_is_found_as_a_key_but_only_in_books_that_meet_the_chat():
    chat = chat_records("Hello.", "Welcome.", "Thanks.")
    assert "1 of 3 messages" in said(mill(entry("Usher", 9, keys=["guide"]), *chat))["own-name-key"]
    ann = owned_book("Ann", entry("Usher", 9, keys=["guide"]))
    assert said(mill(*ann, *chat)).keys() == {"own-name-key"}
    assert said(mill(*ann, *chat, Card(values={"name": "Guide"}))) == {}


def test_equal_orders_matter_once_the_book_is_larger_than_the_budget():
    assert said(mill(*stalls(20))) == {}
    library = mill(
        Profile(budget=200), *stalls(20), entry("Law", 9, order=101), *chat_records("See stall17.")
    )
    (problem,) = check(library)
    assert problem.message.startswith("24 of its 25 entries have the order 100.")
    orders = {each.id: each.values["order"] for each in fixed(library, problem.fixes[0]).all(Entry)}
    assert orders["Law"] > orders["Stall17"] > orders["Stall16"]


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
    assert found(fixed(library, check(library)[0].fixes[0])) == []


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
    edit, left_out = fixes.fix(mill(entry("Sluice", 9, keys=["sluice", " ", "gate"])), problems[0].fixes)
    assert (list(edit.put), left_out) == ([], 1)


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
    assert sorted(listed.items()) == sorted((rule.name, rule.severity.word) for rule in all_rules())


def test_a_key_that_the_host_never_finds_is_not_said_to_fire_two_entries():
    library = mill(
        Profile(host="agnai"), *(entry(name, 9, keys=[name, "маяк"]) for name in ("Barge", "Punt"))
    )
    assert found(library) == [("word-rule-miss", "Barge"), ("word-rule-miss", "Punt")]
