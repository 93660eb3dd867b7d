import csv
import io

import pytest

from studio.analysis.evidence import quote
from studio.analysis.report.csv_file import is_csv_report, report_csv
from studio.analysis.report.html_file import report_html
from studio.analysis.report.wording import causes
from studio.hosts.registry import HOSTS, run_replay
from tests.analysis.test_report import generated, lore, report_of, under
from tests.hosts.building import on_host, request_of

pytestmark = pytest.mark.usefixtures("vocabularies")


def keys_of(report):
    return {key.key: key for key in report.keys}


def crowded(host):
    """“A long story” fires Long, whose place the entry that was asked about needs."""
    entries = [
        lore("Giant", 300, 40),
        lore("Long", 200, 20, key=["Long"]),
        lore("Tessik", size=20),
        lore("Orchard", size=2),
        lore("Spare", size=20, key=["Story"]),
    ]
    chat = ["An orchard.", "Yes.", "Hm.", "Hm.", "A giant, <i>, is a long story. Who is Tessik?"]
    request = on_host(request_of(entries, chat, settings={"depth": 1}), host)
    sizes = [entry.tokens for entry in report_of(under(request, budget=9999, tokenizer="estimate")).entries]
    return report_of(under(request, budget=sizes[0] + sizes[1] + 8, tokenizer="estimate"))


@pytest.mark.parametrize("host", [name for name in HOSTS if name != "agnai"])  # it has no recursion
def test_a_key_is_charged_for_its_entry_and_for_all_that_it_pulls_in(host):
    entries = [
        lore("Bell", key=["bell", "chime", "gong"], content="Old bronze. It warns of the reef. Loud."),
        lore("Reef", content="The kraken lives here."),
        lore("Kraken", size=9),
    ]
    chat = ["Hush. A bell! Again.", "…", "A chime, and the kraken.", "…", "The bell."]
    request = on_host(request_of(entries, chat, settings={"depth": 1}), host, scan_depth=1)
    report = report_of(request)
    bell, reef, kraken = (
        next(each.tokens // 3 for each in report.entries if each.title == title)
        for title in ("Bell", "Reef", "Kraken")
    )
    keys = keys_of(report)
    assert {text: (key.hits, key.fired, key.direct, key.by_recursion) for text, key in keys.items()} == {
        "bell": (2, 2, 2 * bell, 2 * (reef + kraken)),
        "chime": (1, 1, bell, reef),
        "gong": (0, 0, 0, 0),
        "reef": (0, 3, 3 * reef, 2 * kraken),
        "kraken": (1, 3, 3 * kraken, 0),
    }
    assert [(each.where, each.sentence) for text in ("bell", "reef") for each in keys[text].quotes] == [
        ("Message 1", "A bell!"),
        ("Message 5", "The bell."),
        ("Bell", "It warns of the reef."),
    ]


def test_sticky_turns_are_charged_to_the_key_that_began_them():
    request = request_of([lore("Bell", sticky=4)], ["bell", "…", "calm"], settings={"depth": 1})
    (key,) = (report := report_of(request)).keys
    assert (key.fired, key.direct) == (2, report.tokens)


@pytest.mark.parametrize("host", HOSTS)
def test_keys_account_for_every_firing_by_a_key_and_for_no_more_than_was_spent(host):
    for seed, request in generated(range(7400, 7460)):
        request = under(request, host=host)
        by_key = [
            verdict["tokens"]
            for turn in run_replay(request).turns_json()
            for verdict in turn["verdicts"]
            if verdict["reason"] in ("key", "recursion") and "across two" not in verdict["why"]
        ]
        report = report_of(request)
        assert sum(by_key) <= sum(key.direct for key in report.keys) <= report.tokens, seed


@pytest.mark.parametrize("host", HOSTS)
def test_the_report_tells_what_was_named_from_filler_and_blames_the_filler(host):
    report = crowded(host)
    entries = {entry.title: entry for entry in report.entries}
    assert [(entries[each].cut, entries[each].cut_when_named) for each in ("Tessik", "Spare")] == [
        (1, 1),
        (1, 0),
    ]
    assert entries["Tessik"].displacers == (("Long", 1),)
    assert list(causes(report).values()) == [
        "“Tessik” was cut just after the chat named it.",
        "3 entries share one order, 100, so nothing says which of them matter most.",
        "The key “Long” spends the budget on lore that the chat did not name.",
    ]


def test_the_files_hold_the_evidence():
    report = crowded("sillytavern")
    data = report_csv(report)
    rows = {row["entry"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}
    assert (rows["Long"]["order"], rows["Long"]["turns_as_filler"], rows["Long"]["key_hits"]) == (
        "200",
        "1",
        "Long: 1",
    )
    assert rows["Long"]["key_tokens_direct"] == f"Long: {rows['Long']['tokens']}"
    assert (rows["Tessik"]["turns_cut_when_named"], rows["Tessik"]["key_sentences"]) == (
        "1",
        "tessik: Who is Tessik?",
    )
    assert is_csv_report(data[: data.index(b',"order"')] + b"\r\n")
    page = report_html(report, "Chat").decode()
    assert "A giant, &lt;i&gt;, is a <b>long</b> story." in page
    assert "3 entries share one order" in page


def test_a_long_sentence_is_shortened_around_its_words():
    text = "word " * 100 + "bell" + " more" * 100
    sentence = quote("id", "", text, (500, 504)).sentence
    assert (sentence[:6], sentence[-6:], len(sentence) < 200) == ("…word ", " more…", True)
