"""A card's texts as a generation takes them: with the chat's replacements, and joined in a group."""

import re
from collections.abc import Callable

from studio.engine.javascript.values import trim
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.setup import Setup
from studio.lore import card_fields
from studio.lore.card import Card

# In the order in which a generation expands them.
LABELS = {
    "system_prompt": "the card’s system prompt",
    "mes_example": "the card’s examples",
    "description": "the card’s description",
    "personality": "the card’s personality",
    "persona": "the persona’s description",
    "scenario": "the card’s scenario",
    "post_history_instructions": "the card’s post-history instructions",
    "depth_prompt": "the character’s note",
    "creator_notes": "the creator’s notes",
    "greeting 0": "the card’s greeting",
}
START, TEXT_SEPARATOR = "<START>", "***"
_JOINED = {
    "description": "Description",
    "personality": "Personality",
    "scenario": "Scenario",
    "mes_example": "Example Messages",
}
_REPLACEABLE = ("scenario", "mes_example", "system_prompt")
_SWITCHES = {
    "system_prompt": declared.PREFERS_CARD_PROMPT,
    "post_history_instructions": declared.PREFERS_CARD_INSTRUCTIONS,
}
_FIELD_NAME = re.compile("<FIELDNAME>", re.IGNORECASE)
_START = re.compile(START, re.IGNORECASE)

Expand = Callable[[str, Card], str]  # with that card as {{char}}


def card_text(setup: Setup, card: Card, name: str, expand: Expand) -> str:
    """The name is one of `LABELS`, `character_version`, or `greeting` with any number."""
    if name in _SWITCHES and not setup.get(_SWITCHES[name]):
        return ""
    if name == "character_version":
        return card.text(name)
    replaced = text_at(setup.metadata, name) if name in _REPLACEABLE else ""
    if name in _JOINED and not trim(replaced) and (members := setup.joined_cards(card)):
        return "\n".join(filter(None, (_joined(setup, each, name, expand) for each in members)))
    return expand(trim(replaced or _written(setup, card, name)), card)


def _written(setup: Setup, card: Card, name: str) -> str:
    if name.startswith("greeting"):
        greetings = [card.text("first_mes"), *card_fields.ALTERNATE_GREETINGS.read(card.values)]
        return "".join(each for each in greetings[int(name.split()[1]) :][:1] if isinstance(each, str))
    others = {"persona": setup.persona.description, "depth_prompt": card.depth_prompt}
    return others.get(name, card.text(name))


def _joined(setup: Setup, card: Card, name: str, expand: Expand) -> str:
    if not (text := trim(card.text(name))):
        return ""
    if name == "mes_example" and not text.startswith(START):
        text = f"{START}\n{text}"
    prefix, suffix = map(setup.of_group, (declared.JOIN_PREFIX, declared.JOIN_SUFFIX))
    before, after = (expand(_FIELD_NAME.sub(_JOINED[name], each), card) for each in (prefix, suffix))
    return f"{before}{expand(_FIELD_NAME.sub(_JOINED[name], text), card)}{after}"


def example_blocks(text: str) -> list[str]:
    if text in ("", START):
        return []
    return [trim(block) for block in _START.split(text if text.startswith(START) else START + text)[1:]]


def examples_text(setup: Setup, text: str) -> str:
    heading = START if setup.is_chat_completion else TEXT_SEPARATOR
    return "".join(f"{heading}\n{block}\n" for block in example_blocks(text))
