"""An entry, read the way the scan reads it, for one character's turns."""

import math
import re
from collections.abc import Mapping
from typing import Any

from studio.engine.javascript.values import WHITE_SPACE, to_number, to_text, trim
from studio.hosts.sillytavern.generation.macros import Macros
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.index import KeyIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import Ranked
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.verdicts import Reason
from studio.lore import fields
from studio.lore.record import JsonObject

ACTIVATE = "@@activate"
DONT_ACTIVATE = "@@dont_activate"
_GROUP_SEPARATOR = re.compile(f",[{WHITE_SPACE}]*")

# The switches that add to an entry's scan text, in that text's order, and the card text that each adds.
SOURCES = {
    fields.MATCH_PERSONA.name: "persona",
    fields.MATCH_DESCRIPTION.name: "description",
    fields.MATCH_PERSONALITY.name: "personality",
    fields.MATCH_DEPTH_PROMPT.name: "depth_prompt",
    fields.MATCH_SCENARIO.name: "scenario",
    fields.MATCH_CREATOR_NOTES.name: "creator_notes",
}


class LoadedEntry:
    """Rare fields keep the defaults below, which makes reading a large book quick."""

    rank: int
    row: int
    raw_text: str  # less its decorators
    text: str  # with macros expanded
    keys: list[Key]

    secondary: tuple[Key | None, ...] = ()  # None for an empty one, which never matches
    logic: int | None = fields.Logic.AND_ANY  # None for a value that the host does not know
    scan_depth: float | None = None
    sources: tuple[str, ...] = ()
    unkeyed: Reason | None = None  # why it needs no key
    has_conditions = False  # whether any of the next six is set
    barred: Reason | None = None  # why it cannot fire on this character's turns
    forbidden = False
    delay: float = 0
    cooldown: float = 0
    recursion_level: float | None = None
    excludes_recursion = False
    sticky: float = 0
    probability: float | None = None  # None where it does not roll; NaN where it always fails
    ignores_budget = False
    group = ""
    group_names: tuple[str, ...] = ()
    group_weight: float = 100
    group_priority = False
    group_scoring = False
    scored_keys: tuple[Key, ...] = ()
    scored_secondary: tuple[Key, ...] = ()

    def __init__(self, ranked: Ranked, rank: int, row: int) -> None:
        self.entry, self.lorebook, self.tier, self.order = ranked
        self.rank = rank
        self.row = row
        self.identity = self.entry.book_id, str(self.entry.uid)  # the host's: shared where uids repeat
        self.is_on = self.lorebook.is_on(self.entry)
        self.prevents_recursion = bool(self.entry.values.get(fields.PREVENT_RECURSION.name))


class EntryLoader:
    def __init__(self, settings: ScanSettings, macros: Macros, index: KeyIndex, file_name: str) -> None:
        self._settings = settings
        self._macros = macros
        self._index = index
        self._file_name = file_name

    def read(self, ranked: Ranked, rank: int, row: int) -> LoadedEntry:
        rule = LoadedEntry(ranked, rank, row)
        values = ranked.entry.values
        self._read_content(rule, values)
        self._read_keys(rule, values)
        self._read_conditions(rule, values)
        self._read_extras(rule, values)
        if values.get(fields.GROUP.name):
            self._read_group(rule, values)
        return rule

    def _read_content(self, rule: LoadedEntry, values: JsonObject) -> None:
        content = to_text(values.get(fields.CONTENT.name) or "")
        if values.get(fields.CONSTANT.name):
            rule.unkeyed = verdicts.CONSTANT
        if content.startswith("@@"):
            decorators, content = split_decorators(content)
            if ACTIVATE in decorators:
                rule.unkeyed = verdicts.DECORATOR
            elif DONT_ACTIVATE in decorators:
                rule.forbidden = rule.has_conditions = True
        rule.raw_text = content
        rule.text = self._macros.expand(content)

    def _read_keys(self, rule: LoadedEntry, values: JsonObject) -> None:
        expand = self._macros.expand
        manner = self._manner(values)
        texts = [trim(text) for key in key_texts(values, fields.KEYS.name) if (text := expand(key))]
        rule.keys = self._index.keys(texts, *manner)
        if values.get(fields.SELECTIVE.name) and (written := key_texts(values, fields.SECONDARY_KEYS.name)):
            expanded = map(expand, written)
            rule.secondary = tuple(
                self._index.keys([trim(text)], *manner)[0] if text else None for text in expanded
            )
            rule.logic = _logic(values.get(fields.LOGIC.name), fields.Logic.AND_ANY)
        if (depth := values.get(fields.SCAN_DEPTH.name)) is not None:
            rule.scan_depth = to_number(depth)
        if not values.keys().isdisjoint(SOURCES):
            rule.sources = tuple(source for switch, source in SOURCES.items() if values.get(switch))

    def _read_conditions(self, rule: LoadedEntry, values: JsonObject) -> None:
        triggers = values.get(fields.TRIGGERS.name)
        character_filter = values.get(fields.CHARACTER_FILTER.name)
        if triggers and isinstance(triggers, list) and self._settings.trigger not in triggers:
            rule.barred, rule.has_conditions = verdicts.TRIGGER, True
        elif character_filter and _filters_out(character_filter, self._file_name):
            rule.barred, rule.has_conditions = verdicts.CHARACTER, True
        if delay := values.get(fields.DELAY.name):
            rule.delay, rule.has_conditions = to_number(delay), True
        if cooldown := values.get(fields.COOLDOWN.name):
            rule.cooldown, rule.has_conditions = to_number(cooldown), True
        if level := values.get(fields.DELAY_UNTIL_RECURSION.name):
            rule.recursion_level, rule.has_conditions = to_number(level), True
        if values.get(fields.EXCLUDE_RECURSION.name):
            rule.excludes_recursion = rule.has_conditions = True

    def _read_extras(self, rule: LoadedEntry, values: JsonObject) -> None:
        if sticky := values.get(fields.STICKY.name):
            rule.sticky = to_number(sticky)
        if values.get(fields.USE_PROBABILITY.name):
            probability = to_number(values.get(fields.PROBABILITY.name, math.nan))
            rule.probability = None if probability == 100 else probability
        if values.get(fields.IGNORE_BUDGET.name):
            rule.ignores_budget = True

    def _read_group(self, rule: LoadedEntry, values: JsonObject) -> None:
        rule.group = to_text(values[fields.GROUP.name])
        rule.group_names = tuple(filter(None, _GROUP_SEPARATOR.split(rule.group)))
        rule.group_weight = to_number(fields.GROUP_WEIGHT.read(values))
        rule.group_priority = bool(values.get(fields.GROUP_OVERRIDE.name))
        scoring = values.get(fields.GROUP_SCORING.name)
        rule.group_scoring = self._settings.group_scoring if scoring is None else bool(scoring)
        # Scores go by the keys as written: no macros, no trimming.
        manner = self._manner(values)
        rule.scored_keys = tuple(self._index.keys(key_texts(values, fields.KEYS.name), *manner))
        logic = _logic(values.get(fields.LOGIC.name), None)
        if logic in (fields.Logic.AND_ANY, fields.Logic.AND_ALL):
            rule.logic = logic
            rule.scored_secondary = tuple(
                self._index.keys(key_texts(values, fields.SECONDARY_KEYS.name), *manner)
            )

    def _manner(self, values: JsonObject) -> tuple[bool, bool]:
        case_sensitive = values.get(fields.CASE_SENSITIVE.name)
        whole_words = values.get(fields.WHOLE_WORDS.name)
        return (
            self._settings.case_sensitive if case_sensitive is None else bool(case_sensitive),
            self._settings.whole_words if whole_words is None else bool(whole_words),
        )


def key_texts(values: JsonObject, name: str) -> list[str]:
    keys = values.get(name)
    if not isinstance(keys, list | tuple):
        return []
    return [key if type(key) is str else to_text(key or "") for key in keys]


def split_decorators(content: str) -> tuple[list[str], str]:
    """The decorator lines that count, and the text after them."""
    lines = content.split("\n")
    decorators: list[str] = []
    wants_fallback = False
    for number, line in enumerate(lines):
        if not line.startswith("@@"):
            return decorators, "\n".join(lines[number:])
        if line.startswith("@@@"):
            if not wants_fallback:
                continue
            line = line[1:]
        wants_fallback = not line.startswith((ACTIVATE, DONT_ACTIVATE))
        decorators.append(line)
    return decorators, content


def _logic(value: Any, missing: int | None) -> int | None:
    if value is None:
        return missing
    return int(value) if not isinstance(value, bool) and value in (0, 1, 2, 3) else None


def _filters_out(character_filter: object, file_name: str) -> bool:
    """Tags live in the host's own settings, so the character is taken to have none."""
    if not isinstance(character_filter, Mapping):
        return False
    excludes = bool(character_filter.get("isExclude"))
    names = character_filter.get("names")
    if names and isinstance(names, list | tuple | str) and (file_name in names) == excludes:
        return True
    return bool(character_filter.get("tags")) and not excludes
