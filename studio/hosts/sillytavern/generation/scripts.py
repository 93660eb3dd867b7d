"""Regex scripts: which of them run on a text, and what they make of it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum

from regress import RegressError

from studio.common.english import quoted
from studio.engine.javascript.regex import JsRegex
from studio.engine.javascript.values import to_number
from studio.engine.runtime import Runtime
from studio.formats.io.json_text import objects_in, text_at, texts_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.regex_scripts import as_regex_key, card_scripts
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.variables import LONGEST_VALUE, Owner, Runaway
from studio.hosts.sillytavern.setup import avatar_of
from studio.lore.record import JsonObject

_GROUP = re.compile(r"\{\{match\}\}|\$([0-9]{1,9})|\$<([^>]+)>", re.IGNORECASE)
_SPECIAL = re.compile(r"[\n\r\t\v\f\0.^$*+?{}[\]\\/|()]")
_ESCAPES = dict(zip("\n\r\t\v\f\0", "nrtvf0", strict=True))


class Placement(IntEnum):
    USER = 1
    REPLY = 2
    ENTRY = 5
    REASONING = 6


class Script:
    def __init__(self, data: JsonObject, macros: Macros, runtime: Runtime) -> None:
        self._macros, self._runtime = macros, runtime
        self._pattern, self._replacement = text_at(data, "findRegex"), text_at(data, "replaceString")
        self._trims, self._substitutes = texts_at(data, "trimStrings"), to_number(data.get("substituteRegex"))
        self.owner = Owner(f"the regex script {quoted(text_at(data, 'scriptName') or self._pattern)}")
        self.placements = places if isinstance(places := data.get("placement"), list) else []
        self.is_for_prompt = bool(data.get("promptOnly"))
        self.is_plain = not (self.is_for_prompt or data.get("markdownOnly"))
        self.depths = _bound(data.get("minDepth"), -1, -math.inf), _bound(data.get("maxDepth"), 0, math.inf)
        texts = [self._replacement, *self._trims, *[self._pattern] * (self._substitutes in (1, 2))]
        self.outlines = list(map(macros.outline, texts))
        self.has_varied = False  # whether a result has depended on its turn
        self.problem = ""
        self._regex(Outline())

    def run(self, text: str, at: Moment | Outline) -> str:
        key, regex = self._regex(at)
        if not (regex and text):
            return text
        room = 5 * LONGEST_VALUE + 10 * len(text)

        def replacement(group: Callable[[int | str], str]) -> str:
            nonlocal room
            filled = _GROUP.sub(
                lambda ref: self._trimmed(group(ref[2] or int(ref[1] or 0)), at), self._replacement
            )
            room -= len(filled := self._expand(filled, at))
            if room < 0:
                raise Runaway
            return filled

        self._runtime.enter_regex(key, 50 * len(text))
        try:
            return regex.replace(text, replacement)
        except Runaway:
            self.problem = "It makes too much text, so it was left out. It could freeze SillyTavern."
            return text
        finally:
            self._runtime.leave_regex()

    def _trimmed(self, text: str, at: Moment | Outline) -> str:
        for trim in self._trims if text else ():
            text = text.replace(self._expand(trim, at), "")
        return text

    def _expand(self, text: str, at: Moment | Outline) -> str:
        self.has_varied |= "{{" in text and self._macros.outline(text).varies
        return self._macros.expand(text, at if isinstance(at, Moment) else None, self.owner)

    def _regex(self, at: Moment | Outline) -> tuple[str, JsRegex | None]:
        pattern = self._pattern
        if self._substitutes in (1, 2):
            self.has_varied |= self.outlines[-1].varies
            pattern = self._macros.expand_with(
                pattern, at, self.owner, {}, _escaped if self._substitutes == 2 else str
            )
        key, known = as_regex_key(pattern), self._runtime.memo("scripts")
        if not pattern:
            return key, None
        if self._runtime.is_timed_out(key) or self._runtime.is_untried(key):
            self.problem = (
                "Its pattern could run for too long, so it was left out. It could freeze SillyTavern."
            )
            return key, None
        if key not in known:
            self._runtime.enter_regex(key)
            try:
                source, flags = key[1:].rsplit("/", 1)
                known[key] = JsRegex(source, flags) if set(flags) <= set("gimsu") else "unknown flag"
            except RegressError as error:
                known[key] = str(error)
            finally:
                self._runtime.leave_regex()
        if isinstance(known[key], JsRegex):
            return key, known[key]
        if isinstance(at, Moment) or not self.has_varied:
            self.problem = f"Its pattern is not a valid regex ({known[key]}), so it does nothing."
        return key, None


class Scripts:
    """The scripts that run on one speaker's turns, in order."""

    def __init__(self, macros: Macros, runtime: Runtime) -> None:
        self.all = [Script(data, macros, runtime) for data in _allowed(macros) if not data.get("disabled")]
        self._results: dict[tuple[str, tuple[Script, ...]], str] = {}
        self._for_prompt = {
            place: [each for each in self.all if each.is_for_prompt and place in each.placements]
            for place in Placement
        }

    def for_prompt(self, placement: Placement, depth: float | None = None) -> tuple[Script, ...]:
        scripts = self._for_prompt[placement]
        return tuple([each for each in scripts if depth is None or each.depths[0] <= depth <= each.depths[1]])

    def plain(self, placement: Placement) -> tuple[Script, ...]:
        return tuple(each for each in self.all if each.is_plain and placement in each.placements)

    def run(self, scripts: tuple[Script, ...], text: str, at: Moment | Outline) -> str:
        if not scripts:
            return text
        if (result := self._results.get((text, scripts))) is None:
            result = text
            for script in scripts:
                script.has_varied = False
                result = script.run(result, at)
            if not any(script.has_varied for script in scripts):
                self._results[text, scripts] = result
        return result


def culprit(scripts: Sequence[Script], text: str, is_there: Callable[[str], bool]) -> Script | None:
    """Returns the script after which something is no longer in a text."""
    return next((script for script in scripts if not is_there(text := script.run(text, Outline()))), None)


def _allowed(macros: Macros) -> Iterator[JsonObject]:
    get = macros.setup.get
    if get(declared.SCRIPTS_ON):
        yield from objects_in(get(declared.SCRIPTS))
        yield from objects_in(get(declared.PRESET_SCRIPTS))
        if (cards := get(declared.SCRIPTED_CARDS)) is None or avatar_of(macros.card) in cards:
            yield from card_scripts(macros.card)


def _bound(value: object, least: int, otherwise: float) -> float:
    return number if value is not None and (number := to_number(value)) >= least else otherwise


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: "\\" + _ESCAPES.get(match[0], match[0]), text)
