"""Explanations and caveats for what surrounds the scan."""

import struct
from dataclasses import replace

import pytest

from studio.engine.request import Vectors
from studio.hosts.registry import run_replay
from tests.hosts.building import entry_ids, explanations_of, request_of


def request(entries, *chat, metadata=None, **settings):
    made = request_of(entries, chat, chat_metadata=metadata or {})
    return replace(made, profile=replace(made.profile, settings={**made.profile.settings, **settings}))


def script(find, *placement, name="Tidy", replacement=""):
    return {
        "scriptName": name, "findRegex": find, "replaceString": replacement, "placement": list(placement),
        "promptOnly": True,
    }  # fmt: skip


def embedded(made):
    """A text's vector counts its letters x, y and z."""
    texts = run_replay(replace(made, vectors=Vectors(by_text={}))).overview().missing_vectors
    by_text = {text: struct.pack("<3f", *map(text.count, "xyz")) for text in texts}
    return replace(made, vectors=Vectors(by_text=by_text))


def test_the_script_that_removed_a_word_is_named_and_the_word_is_marked():
    scripts = [script("/fog/", 1, name="Other"), script(r"/\(.*\)/", 1)]
    (why,) = explanations_of(request([{"key": ["bell"]}], "Hm (a bell).", regex_scripts=scripts))
    assert why.sentence == "The regex script “Tidy” removed “bell” from message 1 before the scan"
    assert (why.reason, [(each.start, each.end) for each in why.marks]) == ("removed-by-script", [(6, 10)])


def test_a_secondary_key_that_a_script_removed_is_noted():
    entry = {"key": ["bell"], "selective": True, "keysecondary": ["fog"]}
    (why,) = explanations_of(request([entry], "A bell in fog.", regex_scripts=[script("/fog/", 1)]))
    assert "The regex script “Tidy” removed “fog” from message 1 before the scan." in why.notes


def test_a_script_that_empties_or_rewrites_an_entry_is_told():
    entries = [{"constant": True, "content": text} for text in ("Secret", "Secret door")]
    emptied, rewritten = explanations_of(request(entries, "Hm.", regex_scripts=[script("/Secret/", 5)]))
    assert emptied.sentence == "Constant. A regex script left nothing of it to insert"
    assert "A regex script rewrites its text, after the budget is counted." in rewritten.notes


def test_an_entry_beside_the_note_is_inserted_only_when_the_note_is_due():
    made = request([{"constant": True, "position": 2}], "One.", "Yes.", "Two.", metadata={"note_interval": 2})
    assert [explanations_of(made, turn)[0].sentence for turn in (0, 1)] == [
        "Constant. The note is not added on this turn, so it was not inserted",
        "Constant",
    ]


@pytest.mark.parametrize(
    ("is_scanned", "interval", "sentence"),
    [
        (True, 1, "“bell” in the author’s note"),
        (True, 2, "“bell” is in the author’s note, which is not added on this turn"),
        (False, 1, "“bell” is in the author’s note, which is not scanned"),
    ],
)
def test_a_key_in_the_note(is_scanned, interval, sentence):
    settings = {"note": "A bell.", "note_is_scanned": is_scanned, "note_interval": interval}
    assert explanations_of(request([{"key": ["bell"]}], "Hm.", **settings))[0].sentence == sentence


def test_vectorized_entries_have_their_score_on_each_turn():
    entries = [{"vectorized": True, "content": text} for text in ("x", "xyz", "z")]
    made = embedded(request(entries, "z", "Hm.", "x", vectors_on=True, vector_most=1))
    assert [each.sentence for each in explanations_of(made)] == [
        "Matched by similarity, 1.00",
        "Its similarity is 0.58, but others are closer, and the limit is 1 entry",
        "Its similarity is 0.00, below the threshold of 0.25",
    ]
    overview = run_replay(made).overview()
    assert (overview.similarities[entry_ids(made)[0]], overview.caveats) == ((0, 1), ())


def test_what_cannot_be_predicted_is_said_once_with_its_number_of_entries():
    entries = [
        *({"constant": True, "content": f"<%= {number} %>"} for number in range(2)),
        {"vectorized": True},
        {"vectorized": True, "disable": True},
    ]
    assert run_replay(request(entries, "a", "b", "c", vectors_on=True)).overview().caveats == (
        "Not simulated: vector matching, because embeddings are off. It affects 1 entry.",
        "Not simulated: <% … %> templates, which an extension may run. They affect 2 entries.",
    )


def test_a_broken_script_and_a_runaway_macro_are_said_once_and_the_replay_goes_on():
    entries = [{"comment": "Flood", "constant": True, "content": "{{roll::99999d6}}"}, {"key": ["bell"]}]
    made = request(entries, "a", "b", "bell", regex_scripts=[script("/(/", 1)])
    owners = [each.partition(":")[0] for each in run_replay(made).overview().caveats]
    assert owners == ["The regex script “Tidy”", "“Flood”"]
    assert explanations_of(made)[1].outcome.fired


@pytest.mark.parametrize("macro", ["{{roll::9999d6}}", "{{setvarkey::a::30000::x}}"])
def test_macros_that_run_away_only_together_are_stopped(macro):
    (caveat,) = run_replay(request([{"constant": True, "content": macro * 500}], "a")).overview().caveats
    assert "left as they are written" in caveat


def test_odd_values_in_a_chats_metadata_do_not_stop_the_replay():
    huge = 10**400
    metadata = {
        "variables": {"a": huge, "b": f"[{huge}]"}, "note_interval": huge, "note_depth": -huge,
        "script_injects": {"gone": None, "odd": "x", "good": {"value": "bell", "scan": True}},
    }  # fmt: skip
    entry = {"key": ["bell"], "content": "{{.a}} {{getvarkey::b::0}}"}
    made = request([entry], "a", metadata=metadata, regex_scripts=[script("/x/", 1) | {"maxDepth": huge}])
    (turn,) = run_replay(made).turns_json()
    assert list(turn["prompt"].values()) == ["Infinity Infinity"]


def test_a_clock_that_is_no_date_is_reported():
    def caveats(clock):
        return run_replay(request([{"constant": True}], "a", clock=clock)).overview().caveats

    assert caveats("14.3.2025")[0].startswith("The clock “14.3.2025” is not a date")
    assert not caveats("2025-03-14 15:09")


def test_an_entry_that_is_trimmed_from_the_request_says_so():
    made = request([{"constant": True, "position": 4, "depth": 2}], "a", "Long ago. " * 200, "c", api="chat")
    (why,) = explanations_of(replace(made, profile=replace(made.profile, context=300)))
    assert "It was trimmed from the request, because the prompt is full." in why.notes
