"""An entry, read the way the scan reads it, for one character's turns."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from studio.common.english import quoted
from studio.engine.javascript.values import WHITE_SPACE, key_texts, to_number, to_text, trim
from studio.engine.loaded_lore import LoadedEntry
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.index import SillyTavernIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import Ranked
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.verdicts import Reason
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.record import JsonObject

FEATURES = (
    Feature.REGEX_KEYS | Feature.BLANK_KEYS | Feature.MACROS | Feature.CHANCE | Feature.GROUPS
    | Feature.FILTERS | Feature.VECTORS | Feature.AUTOMATION | Feature.WAITING_FOR_RECURSION
    | Feature.RECURSION_SWITCHES | Feature.OWN_WHOLE_WORDS | Feature.ASCII_WORDS | Feature.LINKED_BOOKS
    | Feature.ALWAYS_ON | Feature.SECONDARY_KEYS | Feature.LETTER_CASE | Feature.TIMERS | Feature.POSITIONS
    | Feature.OWN_DEPTH | Feature.IGNORING_BUDGET | Feature.CARD_SOURCES | Feature.DELAY
)  # fmt: skip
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


class ScanEntry(LoadedEntry):
    """Rare fields keep the defaults below, which makes reading a large book quick."""

    features = FEATURES
    raw_text: str  # less its decorators
    keys: list[Key]

    # Where macros can change them from turn to turn, `text` and the keys hold those macros as written.
    text_varies = False
    has_macros_left = False  # after one expansion, as with escaped braces
    varying_keys: Sequence[str] = ()  # all the primary ones as written, if any of them varies
    varying_secondary: Sequence[str] = ()
    secondary: tuple[Key | None, ...] = ()
    scan_depth: float | None = None
    sources: tuple[str, ...] = ()
    unkeyed: Reason | None = None  # why it needs no key
    has_conditions = False  # whether any of the next six, or `excludes_recursion`, is set
    triggers: Sequence[object] = ()  # the kinds of generation that it is limited to
    is_filtered_out = False  # by its character filter
    forbidden = False
    delay: float = 0
    cooldown: float = 0
    recursion_level: float | None = None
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

    def __init__(self, ranked: Ranked, rank: int) -> None:
        self.entry, self.lorebook, self.tier, self.order = ranked
        self.rank = rank
        self.identity = self.entry.book_id, str(self.entry.uid)  # the host's: shared where uids repeat
        self.is_on = self.lorebook.is_on(self.entry)
        self.prevents_recursion = bool(self.entry.values.get(fields.PREVENT_RECURSION.name))

    @property
    def content(self) -> str:
        return to_text(self.entry.values.get(fields.CONTENT.name) or "")

    @cached_property
    def owner(self) -> Owner:
        return Owner(self.label, self.entry.id)

    @cached_property
    def may_be_unpredictable(self) -> bool:
        get = self.entry.values.get
        written = f"{self.raw_text}{get(fields.KEYS.name)}{get(fields.SECONDARY_KEYS.name)}"
        return bool(
            "{{" in written
            or "<%" in written
            or get(fields.VECTORIZED.name)
            or get(fields.AUTOMATION_ID.name)
        )

    def barred_on(self, kind: str) -> Reason | None:
        """Returns why it cannot fire in this kind of generation by this character."""
        if self.triggers and kind not in self.triggers:
            return verdicts.TRIGGER
        return verdicts.CHARACTER if self.is_filtered_out else None

    def key_problems(self) -> tuple[str, ...]:
        every = (*self.keys, *self.secondary, *self.scored_keys, *self.scored_secondary)
        keys = {key.text: key for key in every if key and key.is_regex and key.regex is None}
        return tuple(
            f"The regex {quoted(pattern)} was not tried, so it never matches here."
            " Other regexes ran for too long, and it might too."
            if key.is_untried
            else f"The regex {quoted(pattern)} ran for too long and was stopped, so it never matches here."
            " It could freeze SillyTavern."
            for pattern, key in keys.items()
        )


class EntryLoader:
    def __init__(self, settings: ScanSettings, macros: Macros, index: SillyTavernIndex) -> None:
        self._settings = settings
        self._macros = macros
        self._index = index
        self._file_name = macros.card.file_name or macros.card.name
        self._tags = macros.setup.tags_of(macros.card)

    def read(self, ranked: Ranked, rank: int) -> ScanEntry:
        item = ScanEntry(ranked, rank)
        values = ranked.entry.values
        self._read_content(item, values)
        self._read_keys(item, values)
        self._read_conditions(item, values)
        self._read_extras(item, values)
        if values.get(fields.GROUP.name):
            self._read_group(item, values)
        return item

    def _read_content(self, item: ScanEntry, values: JsonObject) -> None:
        content = item.content
        if values.get(fields.CONSTANT.name):
            item.unkeyed = verdicts.CONSTANT
        if content.startswith("@@"):
            decorators, content = split_decorators(content)
            if ACTIVATE in decorators:
                item.unkeyed = verdicts.DECORATOR
            elif DONT_ACTIVATE in decorators:
                item.forbidden = item.has_conditions = True
        item.is_constant = item.unkeyed is not None
        item.raw_text = content
        item.text = self._macros.expand(content)
        if "{{" in content and self._macros.outline(content).varies:
            item.text_varies = True
        elif "{{" in item.text:
            item.has_macros_left = True

    def _read_keys(self, item: ScanEntry, values: JsonObject) -> None:
        expand = self._macros.expand
        manner = item.case_sensitive, item.whole_words = self._manner(values)
        written = key_texts(values, fields.KEYS.name)
        item.keys = self._index.keys([trim(text) for key in written if (text := expand(key))], *manner)
        if self._any_varies(written):
            item.varying_keys = written
        if values.get(fields.SELECTIVE.name) and (written := key_texts(values, fields.SECONDARY_KEYS.name)):
            expanded = map(expand, written)
            item.secondary = tuple(
                self._index.keys([trim(text)], *manner)[0] if text else None for text in expanded
            )
            item.logic = _logic(values.get(fields.LOGIC.name), fields.Logic.AND_ANY)
            if self._any_varies(written):
                item.varying_secondary = written
        if (depth := values.get(fields.SCAN_DEPTH.name)) is not None:
            item.scan_depth = to_number(depth)
        if not values.keys().isdisjoint(SOURCES):
            item.sources = tuple(source for switch, source in SOURCES.items() if values.get(switch))

    def _any_varies(self, keys: list[str]) -> bool:
        return "{{" in "".join(keys) and any(self._macros.outline(key).varies for key in keys)

    def _read_conditions(self, item: ScanEntry, values: JsonObject) -> None:
        triggers = values.get(fields.TRIGGERS.name)
        character_filter = values.get(fields.CHARACTER_FILTER.name)
        if triggers and isinstance(triggers, list):
            item.triggers, item.has_conditions = triggers, True
        if character_filter and _filters_out(character_filter, self._file_name, self._tags):
            item.is_filtered_out = item.has_conditions = True
        if delay := values.get(fields.DELAY.name):
            item.delay, item.has_conditions = to_number(delay), True
        if cooldown := values.get(fields.COOLDOWN.name):
            item.cooldown, item.has_conditions = to_number(cooldown), True
        if level := values.get(fields.DELAY_UNTIL_RECURSION.name):
            item.recursion_level, item.has_conditions = to_number(level), True
        if values.get(fields.EXCLUDE_RECURSION.name):
            item.excludes_recursion = item.has_conditions = True

    def _read_extras(self, item: ScanEntry, values: JsonObject) -> None:
        if sticky := values.get(fields.STICKY.name):
            item.sticky = to_number(sticky)
        if values.get(fields.USE_PROBABILITY.name):
            probability = to_number(values.get(fields.PROBABILITY.name, math.nan))
            item.probability = None if probability == 100 else probability
        if values.get(fields.IGNORE_BUDGET.name):
            item.ignores_budget = True

    def _read_group(self, item: ScanEntry, values: JsonObject) -> None:
        item.group = to_text(values[fields.GROUP.name])
        item.group_names = tuple(filter(None, _GROUP_SEPARATOR.split(item.group)))
        item.group_weight = to_number(fields.GROUP_WEIGHT.read(values))
        item.group_priority = bool(values.get(fields.GROUP_OVERRIDE.name))
        scoring = values.get(fields.GROUP_SCORING.name)
        item.group_scoring = self._settings.group_scoring if scoring is None else bool(scoring)
        # Scores go by the keys as written: no macros, no trimming.
        manner = item.case_sensitive, item.whole_words
        item.scored_keys = tuple(self._index.keys(key_texts(values, fields.KEYS.name), *manner))
        logic = _logic(values.get(fields.LOGIC.name), None)
        if logic in (fields.Logic.AND_ANY, fields.Logic.AND_ALL):
            item.logic = logic
            item.scored_secondary = tuple(
                self._index.keys(key_texts(values, fields.SECONDARY_KEYS.name), *manner)
            )

    def _manner(self, values: JsonObject) -> tuple[bool, bool]:
        case_sensitive = values.get(fields.CASE_SENSITIVE.name)
        whole_words = values.get(fields.WHOLE_WORDS.name)
        return (
            self._settings.case_sensitive if case_sensitive is None else bool(case_sensitive),
            self._settings.whole_words if whole_words is None else bool(whole_words),
        )


def split_decorators(content: str) -> tuple[list[str], str]:
    """Returns the decorator lines that count, and the text after them."""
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


def _filters_out(character_filter: object, file_name: str, tags: list[str]) -> bool:
    if not isinstance(character_filter, Mapping):
        return False
    excludes = bool(character_filter.get("isExclude"))
    names = character_filter.get("names")
    if names and isinstance(names, list | tuple | str) and (file_name in names) == excludes:
        return True
    wanted = character_filter.get("tags")
    return (
        bool(wanted) and isinstance(wanted, list | tuple) and any(tag in wanted for tag in tags) == excludes
    )
