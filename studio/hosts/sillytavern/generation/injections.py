"""Texts that are put into the prompt beside the messages: the note, the summary and the like."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from studio.engine.javascript.values import to_number, trim
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.macros.cards import LABELS
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.setup import Setup
from studio.lore import card_fields
from studio.lore.card import Card
from studio.lore.field import Field

NOTE, SUMMARY, QUIET = "the author’s note", "the summary", "the quiet prompt"
PERSONA, CHARACTER_NOTE = LABELS["persona"], LABELS["depth_prompt"]
PERSONA_AT_DEPTH = 4
ROLES = ("system", "user", "assistant")
_NOTE_PLACE: tuple[Field[Any], ...] = declared.NOTE_POSITION, declared.NOTE_DEPTH, declared.NOTE_ROLE
_SUMMARY_PLACE: tuple[Field[Any], ...] = (
    declared.SUMMARY_POSITION,
    declared.SUMMARY_DEPTH,
    declared.SUMMARY_ROLE,
)
_SUMMARY_MACRO = re.compile(r"\{\{summary\}\}", re.IGNORECASE)


class Where(IntEnum):
    NOWHERE = -1
    AFTER_MAIN = 0
    IN_CHAT = 1
    BEFORE_MAIN = 2


class Injection(NamedTuple):
    label: str
    text: str  # its macros are expanded at each use
    position: float
    depth: float
    role: float
    is_scanned: bool = False
    entries: tuple[ScanEntry, ...] = ()  # whose texts it holds


def note_is_due(setup: Setup, user_messages: int) -> bool:
    interval = setup.of_note(declared.NOTE_INTERVAL)
    return interval == 1 or (interval > 0 and user_messages > 0 and user_messages % interval == 0)


def note_text(setup: Setup, speaker: Card) -> str:
    note, own = setup.chat_note(), setup.character_note(speaker)
    if not own.get("useChara"):
        return note
    text = text_at(own, "prompt")
    if own.get("position") == 1:
        return f"{text}\n{note}"
    return f"{note}\n{text}" if own.get("position") == 2 else text


def injections(
    macros: Macros, moment: Moment, card_texts: Mapping[str, str], *, is_due: bool, is_first: bool
) -> list[Injection]:
    """Returns them in the order in which they are scanned. The note is there if it is due, even empty."""
    setup, get = macros.setup, macros.setup.get
    found = list(_script_injections(setup))
    if get(declared.SUMMARIES_ON) and (summary := trim(moment.summary)):
        text = _SUMMARY_MACRO.sub(lambda _: summary, get(declared.SUMMARY_TEMPLATE) or "Summary: {{summary}}")
        position, depth, role = (get(each) for each in _SUMMARY_PLACE)
        found.append(Injection(SUMMARY, text, position, depth, role, get(declared.SUMMARY_IS_SCANNED)))
    if is_due:
        position, depth, role = map(setup.of_note, _NOTE_PLACE)
        found.append(
            Injection(
                NOTE, note_text(setup, macros.card), position, depth, role, get(declared.NOTE_IS_SCANNED)
            )
        )
    if moment.step.kind == "quiet":
        text = macros.expand(get(declared.QUIET_PROMPT), moment, Owner(QUIET))
        found.append(Injection(QUIET, text, Where.NOWHERE, 0, 0, True))
    if get(declared.PERSONA_POSITION) == PERSONA_AT_DEPTH:
        # SillyTavern places it only after the scan, so the first scan misses it.
        depth, role = get(declared.PERSONA_DEPTH), get(declared.PERSONA_ROLE)
        found.append(Injection(PERSONA, setup.persona.description, Where.IN_CHAT, depth, role, not is_first))
    return [*found, *_character_notes(macros, moment, card_texts["depth_prompt"])]


def _script_injections(setup: Setup) -> Iterator[Injection]:
    for name, data in setup.script_injections().items():
        if text := text_at(data, "value"):
            position, depth, role = (to_number(data.get(key)) for key in ("position", "depth", "role"))
            yield Injection(f"the injection “{name}”", text, position, depth, role, bool(data.get("scan")))


def _character_notes(macros: Macros, moment: Moment, own_text: str) -> Iterator[Injection]:
    setup, speaker = macros.setup, macros.card
    joined = [each for each in setup.joined_cards(speaker) if each is speaker or each in setup.unmuted]
    owner = Owner(CHARACTER_NOTE)
    for card in joined or [speaker]:
        text = macros.as_card_text(trim(card.depth_prompt), card, moment, owner) if joined else own_text
        if text:
            depth, role = card_fields.NOTE_DEPTH.read(card.values), card_fields.NOTE_ROLE.read(card.values)
            number = ROLES.index(role) if role in ROLES else 0
            yield Injection(
                CHARACTER_NOTE, text, Where.IN_CHAT, depth, number, setup.get(declared.NOTE_IS_SCANNED)
            )
