import json
import textwrap

import pytest

from studio.continuity.arc.languages import languages_of
from studio.continuity.arc.summary import PROMPT, read_summary
from studio.continuity.arc.titles import split_title
from tests.support.arcs import PARTS, summary

HEADINGS = [
    "# {}\n", "### 2. {}:\n", "**{}**\n", "**{}:** ", "**{}**: ", "1) **{}** - ", "__{}__\n", "{}: ",
    "[{}] ", "【{}】\n", "=== {} ===\n", "{}\n-----\n", "IV. {}\n", "- **{}:**\n", "📍 {} (in brief):\n",
    "[{}]\n", "<{}>\n", "{} — ", "> **{}**\n", "**1. {}**\n", "{}：",
]  # fmt: skip
SYNONYMS = ["Time & Place", "Key events", "Characters' Status", "World-building", "Loose Ends"]


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("names", [list(PARTS), [name.upper() for name in PARTS], SYNONYMS])
def test_headings_however_they_are_typed_and_in_any_order(heading, names):
    parts = dict(reversed(list(zip(names, PARTS.values(), strict=True))))
    for bullet in ("- ", "* ", "1. ", "• ", ""):
        read = read_summary(summary(parts, heading, bullet))
        assert (read.sections, read.warnings) == (PARTS, ()), bullet


def test_a_label_inside_a_section_is_no_heading():
    parts = PARTS | {"Character State": ["Location: the quay.", "Facts: few."]}
    assert read_summary(summary(parts)).sections == parts
    del parts["Setting"]
    assert read_summary(summary(parts)).sections == parts | {"Setting": []}


def test_wrapped_lines_are_joined_and_subheadings_name_their_items():
    wrapped = "\n".join(textwrap.fill(line, 44) for line in summary().splitlines())
    assert read_summary(wrapped).sections == PARTS
    nested = "Character State\n### Oda\n- limps\n- is rich\n- **Pim:**\n  - sulks\n- All are tired."
    assert read_summary(nested).items == ["Oda: limps", "Oda: is rich", "Pim: sulks", "All are tired."]


def test_prose_is_cut_into_events_but_not_at_abbreviations():
    assert read_summary("Dr. Oda came. She left!").items == ["Dr. Oda came.", "She left!"]


def test_the_prompt_asks_for_the_headings_that_are_read():
    assert all(read_summary(PROMPT).sections.values())


@pytest.mark.parametrize(
    ("typed", "parts"),
    [("arc #2: Flood", (2, "Flood")), ("Arc Lamp", (None, "Arc Lamp")), ("Arc 3rd", (None, "Arc 3rd"))],
)
def test_a_typed_number_is_split_off(typed, parts):
    assert split_title(typed) == parts


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (summary(), "en"),
        ("Mara und der Kapitän fanden die Karte im Hafen.", "de"),
        ("Mara y el capitán encontraron los mapas del puerto.", "es"),
        ("她在港口找到了船长的地图。", "zh"),
        ("マラは港で船長の地図を見つけた。", "ja"),
    ],
)
def test_the_language_of_a_text(text, code):
    assert languages_of(text) == [code]


@pytest.mark.parametrize("heading", ["## {}\n", "**{}** : ", "1. {}:\n", "{}\n"])
@pytest.mark.parametrize(
    "names",
    [
        "Setting & Mood|Plot of the arc|Characters now|World Facts & Rules|Open Threads / Future Hooks",
        "Seting|Plot Evnets|Charachter State|World Facts|Open Treads",
        "Schauplatz|Handlung|Zustand der Charaktere|Fakten über die Welt|Offene Handlungsstränge",
        "Cadre|Événements de l'intrigue|État des personnages|Faits sur le monde|Intrigues en suspens",
        "Обстановка|События сюжета|Состояние персонажей|Факты о мире|Незавершённые линии",
        "场景设定|剧情事件|角色状态|世界事实|未解决的线索",
    ],
)
def test_headings_in_other_words_and_languages(heading, names):
    read = read_summary(summary(dict(zip(names.split("|"), PARTS.values(), strict=True)), heading))
    assert (read.sections, read.warnings) == (PARTS, ())


def test_unknown_headings_go_by_their_order_but_chapters_are_no_headings():
    read = read_summary("".join(f"## Otsikko {each}\nRivi {each}.\n" for each in "ABCDE"))
    assert list(read.sections.values()) == [[f"Rivi {each}."] for each in "ABCDE"]
    assert "by their order" in read.warnings[-1]
    days = read_summary("".join(f"## Day {each}\nShe fed the bees and slept.\n" for each in range(5)))
    assert len(days.sections["Plot Events"]) == 5


@pytest.mark.parametrize(
    "text",
    [
        f"[Summary: {summary()}]",
        f"<think>\nSetting: hm.\n</think>\nHere is the summary:\n{summary()}\n\n---\nLet me know if it fits!",
        json.dumps(PARTS),
        "".join(f"<h2>{name}</h2><ul><li>{'</li><li>'.join(each)}</li></ul>" for name, each in PARTS.items()),
        summary(heading="[b]{}[/b]\n"),
        summary()
        .replace("- Mara: has", "| Who | State |\n|---|:-:|\n| Mara | has")
        .replace("hand.", "hand. |"),
    ],
)
def test_what_is_around_the_words_is_taken_off(text):
    read = read_summary(text)
    assert (read.sections, read.warnings) == (PARTS, ())


def test_a_summary_on_one_line():
    read = read_summary(" ".join(summary(heading="{}: ", bullet="").split()))
    assert [" ".join(each) for each in read.sections.values()] == [" ".join(each) for each in PARTS.values()]


def test_nested_bullets_belong_to_their_event():
    assert read_summary("Events\n- Oda came.\n    - She ate.\n- Pim left.").items == [
        "Oda came. She ate.",
        "Pim left.",
    ]


@pytest.mark.parametrize(("heading", "bullet"), [("{}:\n", ""), ("1. {}\n", "1. "), ("**{}**\n", "")])
@pytest.mark.parametrize("last", ["Plot Events", "Character State"])
def test_an_item_with_a_headings_word_stays_an_item(heading, bullet, last):
    parts = {"Setting": ["A mill."], "Plot Events": ["It burned."], "Character State": ["Sad."]}
    parts[last] = ["The world ends", "Oda opens the door", "**Open wound:** her arm."]
    read = read_summary(summary(parts, heading, bullet))
    assert read.sections == parts | {"World Facts": [], "Open Threads": []}
