import textwrap

import pytest

from studio.continuity.arc.languages import languages_of
from studio.continuity.arc.summary import PROMPT, read_summary
from studio.continuity.arc.titles import split_title
from tests.arcs import PARTS, summary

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
