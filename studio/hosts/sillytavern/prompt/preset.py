"""A chat-completion preset: its prompts in order, and what stands in for SillyTavern's own wording."""

from collections.abc import Iterator
from typing import NamedTuple

from studio.engine.javascript.values import to_number
from studio.formats.io.json_text import objects_in, text_at, texts_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.setup import Setup

MAIN, LAST, EXAMPLES, HISTORY = "main", "jailbreak", "dialogueExamples", "chatHistory"
USUAL_RANK = 100
_USUAL_ORDER = {
    MAIN: "Main prompt",
    "worldInfoBefore": "Lore before the character",
    "personaDescription": "Persona",
    "charDescription": "Description",
    "charPersonality": "Personality",
    "scenario": "Scenario",
    "nsfw": "Auxiliary prompt",
    "worldInfoAfter": "Lore after the character",
    EXAMPLES: "Example messages",
    HISTORY: "Chat history",
    LAST: "Post-history instructions",
}


class Prompt(NamedTuple):
    identifier: str
    label: str
    text: str | None  # None for SillyTavern's own, where no install supplies it
    role: str
    depth: float | None  # None unless it goes among the messages
    rank: float  # among those at its depth
    is_on: bool
    is_fixed: bool  # no card replaces it


def placeholder(label: str) -> str:
    return f"[Placeholder: SillyTavern’s own “{label}”]"


def prompts(setup: Setup, kind: str) -> Iterator[Prompt]:
    """Yields those that are on for a kind of generation, and the main one even when off, for its place."""
    stated = setup.get(declared.PROMPTS)
    known = {text_at(each, "identifier"): each for each in reversed(objects_in(stated))}
    order = setup.get(declared.PROMPT_ORDER) or [
        {"identifier": name, "enabled": True} for name in _USUAL_ORDER
    ]
    for step in objects_in(order):
        identifier = text_at(step, "identifier")
        data = known.get(identifier, {})
        kinds = texts_at(data, "injection_trigger")
        is_on = bool(step.get("enabled")) and (not kinds or kind in kinds)
        if (is_on and (data or identifier in _USUAL_ORDER)) or identifier == MAIN:
            is_own = identifier == MAIN and is_on and not isinstance(data.get("content"), str)
            yield Prompt(
                identifier,
                _USUAL_ORDER.get(identifier) or text_at(data, "name") or "Prompt",
                None if is_own else text_at(data, "content") * is_on,
                text_at(data, "role") or "system",
                to_number(data.get("injection_depth", 4)) if data.get("injection_position") == 1 else None,
                to_number(data.get("injection_order", USUAL_RANK)),
                is_on,
                bool(data.get("forbid_overrides")),
            )
