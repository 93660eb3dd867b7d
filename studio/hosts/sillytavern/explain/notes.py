"""Remarks on an entry that hold on every turn: quirks, and what is not simulated."""

import math
from collections.abc import Iterator, Mapping

from studio.common.english import listed, quoted
from studio.engine.javascript.regex import has_regex_shape
from studio.hosts.sillytavern.generation.macros import Macros
from studio.hosts.sillytavern.generation.placement import position_of
from studio.hosts.sillytavern.scan.entries import LoadedEntry, key_texts
from studio.hosts.sillytavern.scan.keys import Key, PlainKey, RegexKey
from studio.lore import fields

QUIRK = "SillyTavern quirk: "
NOT_SIMULATED = "Not simulated: "


def timeout_notes(rule: LoadedEntry) -> list[str]:
    keys = {key.text: key for key in _all_keys(rule) if isinstance(key, RegexKey) and key.regex is None}
    return [
        f"The regex {quoted(pattern)} was not tried, so it never matches here."
        " Other regexes ran for too long, and it might too."
        if key.is_untried
        else f"The regex {quoted(pattern)} ran for too long and was set aside, so it never matches here."
        " It could freeze SillyTavern."
        for pattern, key in keys.items()
    ]


def standing_notes(rule: LoadedEntry, macros: Macros) -> Iterator[str]:
    yield from timeout_notes(rule)
    yield from dict.fromkeys(_key_notes(rule))
    if position_of(rule) is None:
        is_outlet = rule.entry.get(fields.POSITION) == fields.Position.OUTLET
        lack = "its outlet has no name" if is_outlet else "it has no position of a known kind"
        yield f"{QUIRK}{lack}, so when it fires it uses budget but is not inserted."
    if math.isnan(rule.order):
        yield f"{QUIRK}it has no order, so it ties with every entry and can unsettle the ranking of others."
    yield from _unsimulated(rule, macros)


def _all_keys(rule: LoadedEntry) -> list[Key]:
    return [key for key in (*rule.keys, *rule.secondary, *rule.scored_keys, *rule.scored_secondary) if key]


def _key_notes(rule: LoadedEntry) -> Iterator[str]:
    for key in (*rule.keys, *rule.secondary):
        if isinstance(key, PlainKey) and has_regex_shape(key.text):
            yield f"{quoted(key.text)} is not a valid JavaScript regex, so it is sought as plain text."
        elif key and not key.text:
            yield f"{QUIRK}a key of nothing but spaces matches nearly any text."
    if rule.entry.get(fields.SECONDARY_KEYS) and not rule.entry.get(fields.SELECTIVE):
        yield f"Its secondary keys are ignored, because “{fields.SELECTIVE.label}” is off."


def _unsimulated(rule: LoadedEntry, macros: Macros) -> Iterator[str]:
    values = rule.entry.values
    texts = (
        rule.raw_text,
        *key_texts(values, fields.KEYS.name),
        *key_texts(values, fields.SECONDARY_KEYS.name),
    )
    names = dict.fromkeys(name for text in texts if "{{" in text for name in macros.unsimulated(text))
    if names:
        spelled = listed(["{{" + name + "}}" for name in names], most=5)
        yield f"{NOT_SIMULATED}{spelled}. SillyTavern may put other text there."
    if rule.entry.get(fields.VECTORIZED):
        yield f"{NOT_SIMULATED}vector matching. SillyTavern may also fire this entry by meaning."
    character_filter = rule.entry.get(fields.CHARACTER_FILTER)
    if isinstance(character_filter, Mapping) and character_filter.get("tags"):
        yield f"{NOT_SIMULATED}character tags. The character is taken to have none."
