from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.engine.results import Outcome
from studio.hosts.registry import run_replay
from studio.lore.book import Folder
from tests.hosts.building import entry_ids, explanations_of, request_of

RIVAL = {"comment": "Fog", "key": ["fog", "mist"], "group": "weather"}
LONG = "x" * 66  # with its newline, 20 tokens by the estimate


def case(entry, chat, reason, sentence, *others, **more):
    chat = [chat] if isinstance(chat, str) else chat
    return pytest.param([*others, entry], chat, more, reason, sentence, id=sentence)


SENTENCES = [
    case({"key": ["the wreck"]}, ["Hm.", "See The Wreck?"], "key", "“the wreck” in message 2"),
    case({"key": ["/salvag(e|ing)/i"]}, "Salvaging!", "key", "“Salvaging” in message 1"),
    case({"key": ["{{user}}"]}, "Hello", "key", "“Rowan” in the speaker’s name, message 1"),
    case({"constant": True}, "", "constant", "Constant"),
    case({"content": "@@activate\nLore."}, "", "activate", "Constant, by @@activate"),
    case(
        {"key": ["pilot"], "matchScenario": True},
        "",
        "key",
        "“pilot” in the card’s scenario",
        character={"scenario": "A pilot."},
    ),
    case(
        {"key": ["Alder"]},
        "ship",
        "recursion",
        "Through Verity (“Alder”), pass 2",
        {"comment": "Verity", "key": ["ship"], "content": "Alder sails her."},
    ),
    case(
        {"key": ["bell"], "sticky": 4, "scanDepth": 1},
        ["bell", "", ""],
        "sticky",
        "Sticky for 2 more messages",
    ),
    case(
        {"key": ["bell"], "cooldown": 3}, ["bell", "", "bell"], "cooldown", "Cooling down for 1 more message"
    ),
    case({"key": ["bell"], "delay": 5}, "bell", "delay", "Waits for 5 messages; the chat has 1"),
    case(
        {"key": ["bell"], "selective": True, "keysecondary": ["fog", "tide"]},
        "bell",
        "secondary-keys",
        "Also needs “fog” or “tide”",
    ),
    case(
        {"key": ["bell"], "selective": True, "keysecondary": ["fog", "tide"], "selectiveLogic": 3},
        "bell fog",
        "secondary-keys",
        "Also needs “tide”",
    ),
    case(
        {"key": ["bell"], "selective": True, "keysecondary": ["fog", "tide"], "selectiveLogic": 2},
        "bell tide",
        "secondary-keys",
        "Blocked by “tide” in message 1",
    ),
    case(
        {"key": ["bell"], "selective": True, "keysecondary": ["fog", "tide"], "selectiveLogic": 1},
        "bell tide fog",
        "secondary-keys",
        "Blocked by “fog” and “tide” together",
    ),
    case(
        {"key": ["fog"], "group": "weather"},
        "fog",
        "group-draw",
        "Lost the group “weather” to Fog",
        RIVAL,
        roll=0,
    ),
    case(
        {"key": ["fog"], "group": "weather", "useGroupScoring": True},
        "fog mist",
        "group-score",
        "Lost the group “weather” to Fog",
        RIVAL,
    ),
    case(
        {"constant": True},
        "",
        "group-bystander",
        "Dropped by an unusual rule, because Twice lost twice",
        {"constant": True, "group": "a,b"},
        {"constant": True, "group": "a,b", "comment": "Twice"},
        roll=0,
        settings={"recursive": False},
    ),
    case(
        {"constant": True, "useProbability": True, "probability": 40},
        "",
        "probability",
        "Rolled 73, over its chance of 40%",
        roll=0.73,
    ),
    case(
        {"constant": True, "content": LONG},
        "",
        "over-budget",
        "Cut: 12 tokens over, behind Guild charter",
        {"constant": True, "content": LONG, "comment": "Guild charter"},
        settings={"budget_cap": 29},
    ),
    case(
        {"constant": True, "content": LONG},
        "",
        "after-overflow",
        "Cut: 31 tokens over",
        {"constant": True, "content": LONG},
        settings={"budget_cap": 10},
    ),
    case(
        {"key": ["bell"], "triggers": ["swipe"]},
        "bell",
        "generation-kind",
        "Only for swipe generations; this one is normal",
    ),
    case(
        {"key": ["bell"], "characterFilter": {"isExclude": True, "names": ["Maren"]}},
        "bell",
        "character-filter",
        "Its character filter leaves out Maren",
    ),
    case(
        {"key": ["bell"], "delayUntilRecursion": True},
        "bell",
        "awaits-recursion",
        "Waits for recursion, and this turn had none",
    ),
    case(
        {"key": ["Lore"], "excludeRecursion": True},
        "",
        "excluded-from-recursion",
        "Only the chat can fire it, not “Lore” in the text of Port",
        {"constant": True, "comment": "Port"},
    ),
    case(
        {"key": ["reef"]}, ["reef", "", ""], "too-long-ago", "“reef” was said 3 messages ago; scan depth is 2"
    ),
    case(
        {"key": ["king"]},
        "Two kings",
        "whole-words",
        "“kings” in message 1 does not match “king” because of whole words",
    ),
    case(
        {"key": ["Rose"], "caseSensitive": True},
        "a rose",
        "letter-case",
        "“rose” in message 1 does not match “Rose” because of letter case",
    ),
    case(
        {"key": ["Lore"]},
        "",
        "no-recursion",
        "“Lore” is in the text of Port. That entry fires no others",
        {"constant": True, "comment": "Port", "preventRecursion": True},
    ),
    case({"key": ["bell"], "disable": True}, "bell", "disabled", "Switched off"),
    case({"key": [""]}, "bell", "no-keys", "Has no keys, and is not constant"),
    case(
        {"key": ["bell"], "scanDepth": 0},
        "bell",
        "scan-depth-zero",
        "Scan depth is 0, so nothing is searched",
    ),
    case({"key": ["bell", "reef"]}, ["", ""], "no-match", "No “bell” or “reef” in the last 2 messages"),
]


@pytest.mark.parametrize(("entries", "chat", "more", "reason", "sentence"), SENTENCES)
def test_says_why(entries, chat, more, reason, sentence):
    explanation = explanations_of(request_of(entries, chat, **more))[-1]
    assert (explanation.reason, explanation.sentence) == (reason, sentence)


@pytest.mark.parametrize("include_names", [True, False])
@pytest.mark.parametrize(
    ("key", "text", "marked"),
    [
        ("reef", "  😀😀 the Reef, 灯台 reef\n", ["Reef", "reef"]),
        ("灯台", "😀あの灯台へ", ["灯台"]),
        ("reef", "İİİ reef İ", ["reef"]),
        ("İz", "İİ İz!", ["İz"]),
        ("/r.ef/", "😀é灯 reef", ["reef"]),
        ("/r.ef/u", "😀\ud83d r😀ef", ["r😀ef"]),
        ("/xa./", "😀 xa😀 b", ["xa😀"]),
        ("\ude00", "😁 😀", ["😀"]),
    ],
)
def test_marks_are_code_points_of_the_message(key, text, marked, include_names):
    request = request_of(
        [{"key": [key], "matchWholeWords": False}], ["-", text], settings={"include_names": include_names}
    )
    [explanation] = explanations_of(request)
    assert {mark.message_id for mark in explanation.marks} == {request.messages[1].id}
    assert [text[mark.start : mark.end] for mark in explanation.marks] == marked


def test_a_near_miss_is_marked_and_hidden_messages_are_not_numbered():
    request = request_of([{"key": ["reef"]}, {"key": ["tide"]}], ["a reef", "aside", "", "tide"])
    messages = tuple(replace(each, hidden=each.text == "aside") for each in request.messages)
    reef, tide = explanations_of(replace(request, messages=messages))
    assert [(mark.message_id, mark.start, mark.end) for mark in reef.marks] == [(messages[0].id, 2, 6)]
    assert tide.sentence == "“tide” in message 3"


def test_gives_the_whole_chain_of_recursion():
    links = [("Verity", "ship", "Alder"), ("Captain", "Alder", "guild"), ("Guild", "guild", "")]
    request = request_of([{"comment": a, "key": [b], "content": c} for a, b, c in links], ["ship"])
    verity, captain, guild = explanations_of(request)
    assert guild.related == (captain.entry_id, verity.entry_id)
    assert "Chain: “ship” in message 1 → Verity → Captain → Guild." in guild.notes


def test_a_cut_entry_fires_once_the_budget_grows_by_the_amount_named():
    entries = [{"constant": True, "content": LONG}] * 3
    assert explanations_of(request_of(entries, [""], settings={"budget_cap": 30}))[2].sentence.startswith(
        "Cut: 31 "
    )
    outcomes = [
        explanations_of(request_of(entries, [""], settings={"budget_cap": cap}))[2].outcome
        for cap in (60, 61)
    ]
    assert outcomes == [Outcome.CUT, Outcome.FIRED]


@pytest.mark.parametrize(
    ("entry", "note"),
    [
        ({"content": "{{char}} {{roll:d6}} {{systemPrompt}}"}, "Not simulated: {{systemPrompt}}."),
        ({"content": "<% tide() %>"}, "Not simulated: its <% … %> template"),
        ({"vectorized": True}, "It is vectorized, but vector matching is off"),
        ({"position": None}, "Unusual rule in SillyTavern: it has no known position"),
        ({"key": [" "]}, "Unusual rule in SillyTavern: a key of nothing but spaces"),
        ({"key": ["/(/"]}, "“/(/” is not a valid JavaScript regex"),
        (
            {"key": ["bell"], "selective": True, "keysecondary": ["king"]},
            "“kings” in message 1 does not match “king”",
        ),
    ],
)
def test_notes_name_quirks_and_what_is_not_simulated(entry, note):
    [explanation] = explanations_of(request_of([entry], ["bell kings"]))
    assert any(each.startswith(note) for each in explanation.notes), explanation.notes


def test_a_folder_or_book_that_is_off_silences_its_entries():
    request = request_of([{"constant": True}], [""])
    bound = request.books[0]
    lorebook = bound.lorebook
    folder = Folder(book_id=lorebook.book.id, name="Ships", enabled=False)
    in_folder = replace(
        lorebook, folders=(folder,), entries=(replace(lorebook.entries[0], folder_id=folder.id),)
    )
    book_off = replace(lorebook, book=replace(lorebook.book, enabled=False))
    for changed, what in ((in_folder, "folder “Ships”"), (book_off, "book “Harbor”")):
        [explanation] = explanations_of(replace(request, books=(replace(bound, lorebook=changed),)))
        assert (explanation.outcome, explanation.sentence) == (Outcome.SILENT, f"Its {what} is switched off")


def test_a_turn_lists_fired_then_cut_then_blocked():
    entries = [
        {"constant": True, "delay": 9},
        {"constant": True, "order": 1, "content": LONG},
        {"constant": True},
        {},
    ]
    request = request_of(entries, [""], settings={"budget_cap": 10})
    replay = run_replay(request)
    detail = replay.turn(0)
    assert [each.entry_id for each in detail.explanations] == entry_ids(request)[2::-1]
    assert (detail.summary.fired, detail.summary.cut, detail.summary.tokens) == (1, 1, 2)
    assert detail.summary.tokens_by_tier == {"global": 2}
    with pytest.raises(StudioError, match="no turn 2"):
        replay.turn(1)
    with pytest.raises(StudioError, match="none of the books"):
        replay.explain("unknown", 0)


def test_notes_say_what_a_count_holds_and_when_a_rest_begins():
    entries = [{"constant": True, "content": LONG, "order": order, "cooldown": 2} for order in (3, 2, 1)]
    fired, first_cut, later = explanations_of(request_of(entries, [""], settings={"budget_cap": 30}))
    assert "It now has a cooldown of 2 messages." in fired.notes
    assert "With it the count is 40; it must stay below 30." in first_cut.notes
    assert "With it and those cut before it, the count is 60; it must stay below 30." in later.notes
