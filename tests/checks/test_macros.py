"""Variables that nothing sets, and the other rules where macros vary from turn to turn."""

from dataclasses import replace

import pytest

from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.profile import Profile
from tests.checks.test_rules import check, found, mill
from tests.support.world import chat_records, entry

SET = "{{setvar::place::ford}}"
GIVEN = Profile(settings={"chat_variables": {"place": "ford"}})
READER = entry("Sluice", 9, content="At {{getvar::place}}.")
LONG = "Water. " * 400


@pytest.mark.parametrize(
    "values",
    [
        {"content": "At {{getvar::place}}, {{.place}}."},
        {"content": "{{if .place}}Wet.{{/if}}"},
        {"content": "{{if {{.place > 2}}}}Wet.{{/if}}"},
        {"content": "{{getglobalvar::place}}"},
        {"keys": ["{{getvar::place}}"]},
        {"secondary_keys": ["{{.place}}"]},
    ],
)
def test_a_variable_that_nothing_sets_is_one_problem(values):
    (problem,) = check(mill(entry("Sluice", 9, **values)))
    assert (problem.rule.name, problem.subject.record_id) == ("unset-variable", "Sluice")
    assert "“place”" in problem.message


@pytest.mark.parametrize(
    "setter",
    [
        GIVEN,
        entry("Ford", 9, book="town", content=SET),
        entry("Ford", 10, content="{{.place++}}"),
        entry("Ford", 10, content="{{setvar::pl{{lastMessageId}}::1}}"),
        Card(values={"name": "Ann", "first_mes": SET}),
        Profile(settings={"note": SET}),
        Profile(settings={"regex_scripts": [{"findRegex": "a", "replaceString": SET}]}),
        Chat(id="day", name="Day", carried={"chat_metadata": {"variables": {"place": "ford"}}}),
        Chat(id="day", name="Day", carried={"chat_metadata": {"note_prompt": SET}}),
        chat_records(SET)[1],
    ],
)
def test_whatever_sets_a_variable_counts(setter):
    assert found(mill(READER, setter)) == []


@pytest.mark.parametrize(
    ("content", "is_off", "advice"),
    [
        ("{{setglobalvar::place::ford}}", False, "Only a global variable has that name."),
        ("{{setvar::Place::ford}}", False, "Did you mean “Place”?"),
        (SET, True, "in the profile’s settings."),
    ],
)
def test_a_setter_that_misses_is_pointed_out(content, is_off, advice):
    (problem,) = check(mill(READER, entry("Ford", 10, content=content, disabled=is_off)))
    assert problem.message.endswith(advice)


@pytest.mark.parametrize(
    "values",
    [
        {"content": "{{.far ?? here}} {{hasvar::far}} {{getvar::{{getvar::place}}}}"},
        {"content": "{{#if !.place}}{{roll::1d6}}{{else}}{{pick::a::b}}{{/if}} {{time_UTC-5}} {{outlet::x}}"},
        {"keys": ["{{getvar::place}}"]},
        {"keys": ["{{random::gate|lock,ford,dam}}"]},
        {"keys": ["/{{getvar::place}}s?/u"]},
        {"keys": ["{{if .place}}the{{/if}}"]},
        {"keys": ["{{getvar::place}}"], "secondary_keys": ["place"], "logic": 2},
        {"keys": ["{{getvar::place}}"], "delay_until_recursion": True},
        {"content": f"{{{{if .place}}}}{LONG[:1500]}{{{{else}}}}{LONG[:1500]}{{{{/if}}}}"},
    ],
)
def test_simulated_macros_are_not_misjudged(values):
    assert found(mill(GIVEN, entry("Sluice", 9, **values))) == []


def test_what_every_turn_has_is_still_judged():
    faulty = entry("Sluice", 9, keys=["{{.place}}", "the"], content="{{time}}" + 2 * LONG)
    assert found(mill(GIVEN, faulty)) == [("common-word-key", "Sluice"), ("oversized-entry", "Sluice")]


def test_texts_that_differ_in_their_macros_are_no_copies():
    wet = entry("Sluice", 9, content="{{if .place}}Wet.{{/if}}")
    assert found(mill(GIVEN, wet, entry("Ford", 10, content="{{if !.place}}Wet.{{/if}}"))) == []
    assert found(mill(GIVEN, wet, replace(wet, id="Ford", uid=10))) == [("duplicate-entry", "Ford")]


def test_a_variables_name_is_no_link_and_a_branch_may_be_one():
    assert found(mill(GIVEN, READER, entry("Place", 10, content="It has a sluice."))) == []
    branch = entry("Sluice", 9, content="{{if .place}}See the ford.{{/if}}")
    assert found(mill(GIVEN, branch, entry("Ford", 10, delay_until_recursion=True))) == []
