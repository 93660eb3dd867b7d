"""Chat and global variables, which hold text or numbers as JavaScript does."""

import json
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from studio.engine.javascript.values import to_json, to_number, to_text, trim
from studio.lore.record import JsonObject

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_LONGEST_LIST = 100_000
LONGEST_VALUE = 200_000  # characters; a variable that is added to itself doubles on every turn


class Runaway(Exception):
    """A macro makes more text, or takes more steps, than any prompt could need."""


class Owner(NamedTuple):
    """Whose text is being expanded."""

    label: str
    entry_id: str = ""


NOBODY = Owner("")


class Name(NamedTuple):
    text: str
    is_global: bool


class Held(NamedTuple):
    value: Any
    writer: Owner = NOBODY
    turn: int | None = None


def is_false(text: str) -> bool:
    return trim(text).lower() in ("", "0", "false", "off")


class Variables:
    """A copy costs nothing until one of the two is written to, so that every turn can keep its own."""

    def __init__(self, held: dict[Name, Held] | None = None) -> None:
        self._held, self._is_shared = held or {}, True
        self.writer: tuple[Owner, int | None] = NOBODY, None

    def copy(self) -> "Variables":
        self._is_shared = True
        return Variables(self._held)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variables) and (self._held is other._held or self._held == other._held)

    def __iter__(self) -> Iterator[tuple[Name, Held]]:
        return iter(self._held.items())

    def load(self, values: JsonObject, *, is_global: bool = False) -> None:
        for text, value in values.items():
            if (held := self._held.get(name := Name(text, is_global))) is None or held.value != value:
                self._writable()[name] = Held(value)

    def as_json(self) -> JsonObject:
        scopes: dict[str, dict[str, Any]] = {}
        for name, (value, _, _) in self:
            plain = json.loads(to_json(value)) if isinstance(value, float) else value
            scopes.setdefault("global" if name.is_global else "local", {})[name.text] = plain
        return scopes

    def get(self, name: Name) -> Any:
        held = self._held.get(name)
        return "" if held is None else _as_read(held.value)

    def item_count(self, name: Name) -> int:
        """Returns about how many items a variable's list or object has."""
        value = self._held[name].value if name in self._held else None
        return value.count(",") if isinstance(value, str) and value.startswith(("[", "{")) else 0

    def run(self, action: str, name: Name, *arguments: str) -> str:
        """Does what a macro such as `addvar` or `setvarkey` does, and returns what it prints."""
        match action:
            case "get":
                return printed(self.get(name))
            case "has":
                return to_text(name in self._held)
            case "inc" | "dec":
                return printed(self._add(name, 1 if action == "inc" else -1))
            case "getkey":
                return printed(self._member(name, *arguments))
            case "set":
                self._set(name, *arguments)
            case "add":
                self._add(name, *arguments)
            case "setkey":
                self._set_member(name, *arguments)
            case "delete":
                self._writable().pop(name, None)
        return ""

    def run_short(self, sign: str | None, name: Name, operand: Callable[[], str]) -> str:
        """Does what `{{.name <sign> operand}}` does. The operand is expanded only if it is needed."""
        match sign:
            case None | "++" | "--":
                return self.run({None: "get", "++": "inc", "--": "dec"}[sign], name)
            case "=" | "+=":
                return self.run("set" if sign == "=" else "add", name, operand())
            case "-=":
                if not math.isnan(number := to_number(operand())):
                    self._add(name, -number)
                return ""
            case "==" | "!=":
                return to_text((self.run("get", name) == operand()) == (sign == "=="))
            case ">" | ">=" | "<" | "<=":
                return to_text(_COMPARISONS[sign](to_number(self.get(name)), to_number(operand())))
        value = self.run("get", name)
        if is_false(value) if sign.startswith("||") else name not in self._held:
            value = operand()
            if sign.endswith("="):
                self._set(name, value)
        return value

    def _writable(self) -> dict[Name, Held]:
        if self._is_shared:
            self._held, self._is_shared = dict(self._held), False
        return self._held

    def _set(self, name: Name, value: str | float) -> None:
        if isinstance(value, str) and len(value) > LONGEST_VALUE:
            raise Runaway
        if name.text:
            self._writable()[name] = Held(value, *self.writer)

    def _add(self, name: Name, addend: str | float) -> Any:
        value = self.get(name) or 0
        if isinstance(value, str) and isinstance(items := _parsed(value), list):
            result: str | float = to_json([*items, addend])
        elif math.isnan(result := to_number(value) + to_number(addend)):
            result = to_text(value or "") + to_text(addend)
        self._set(name, result)
        return result

    def _member(self, name: Name, key: str) -> Any:
        value = self._held[name].value if name in self._held else ""
        holder = _parsed(value) if isinstance(value, str) else value
        if isinstance(holder, list):
            holder = {str(index): each for index, each in enumerate(holder)}
        if not isinstance(holder, dict):
            return _as_read(value) if holder is None else ""
        member = holder.get(key if math.isnan(to_number(key)) else to_text(to_number(key)), "")
        return to_json(member) if member is None or isinstance(member, dict | list) else _as_read(member)

    def _set_member(self, name: Name, key: str, value: str) -> None:
        index = to_number(key)
        holder = _parsed(self.run("get", name)) if name in self._held else {} if math.isnan(index) else []
        if isinstance(holder, dict):
            holder[key if math.isnan(index) else to_text(index)] = value
        elif isinstance(holder, list) and index >= 0 and index % 1 == 0:
            if index > _LONGEST_LIST:
                raise Runaway
            holder += [None] * (int(index) + 1 - len(holder))
            holder[int(index)] = value
        if isinstance(holder, dict | list):
            self._set(name, to_json(holder))


def printed(value: object) -> str:
    return to_json(value) if isinstance(value, dict | list) else to_text(value)


def _as_read(value: Any) -> Any:
    """Text that spells a number is read as that number."""
    if isinstance(value, str) and not trim(value):
        return value
    return value if math.isnan(number := to_number(value)) else float(number) if number < 1e308 else math.inf


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
