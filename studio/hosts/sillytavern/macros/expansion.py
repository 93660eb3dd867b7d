"""Expands macros for one speaker: once where nothing in a text can vary, and else on each turn."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import cast

from studio.engine.javascript.values import to_text, to_units, trim
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.hashing import cyrb53, seeded_number
from studio.hosts.sillytavern.macros import cards, names
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.syntax import VARIABLE, Call, Nodes, dedent, may_hold_macros, parse
from studio.hosts.sillytavern.macros.variables import (
    LONGEST_VALUE,
    NOBODY,
    Name,
    Owner,
    Runaway,
    Variables,
    is_false,
)
from studio.hosts.sillytavern.setup import Setup
from studio.lore.card import Card

RUNAWAY = (
    "Its macros make too much text or take too many steps, so they are left as they are written. "
    "They could freeze SillyTavern."
)
_ESCAPED_BRACE = re.compile(r"\\([{}])")
_TRIM = re.compile(
    r"(?<!\n)(?:\r?\n)*+\{\{trim\}\}(?:\r?\n)*|\{\{trim\}\}(?:\r?\n)*", re.IGNORECASE | re.ASCII
)
_COUNT = re.compile(r"[0-9]+")
_DICE = re.compile(r"(?:([1-9][0-9]{0,20})?d)?([1-9][0-9]{0,20})([+-][0-9]{1,20})?", re.I)
_SEPARATOR = re.compile(r"(?<!\\),")
_VARIABLE = re.compile(VARIABLE)
_MOST_DICE = 10_000  # in one text
_MOST_ITEMS = 200_000  # of lists and objects, that one text may write out again
_MOST_CHARACTERS = 5 * LONGEST_VALUE  # that the macros of one text may print
_ACTIONS = {
    f"{verb}{scope}var{member}": (action + "key" * bool(member), bool(scope))
    for scope in ("", "global")
    for verb in ("get", "set", "add", "inc", "dec", "has", "delete", "flush")
    for action in [verb.replace("flush", "delete")]
    for member in ("", "key", "index")
} | {"varexists": ("has", False), "globalvarexists": ("has", True)}
_READING = ("get", "has", "getkey", None, "==", "!=", ">", ">=", "<", "<=", "||", "??")
_ADDING = ("add", "inc", "dec", "+=", "-=", "++", "--")
_SILENT = ("set", "add", "setkey", "delete", "=", "+=", "-=")


@dataclass(slots=True)
class Outline:
    """A text with all expanded that no turn changes. Both branches of an open condition are in it."""

    text: str = ""
    varies: bool = False
    reads: set[Name] = field(default_factory=set)
    writes: set[Name] = field(default_factory=set)
    counts: bool = False  # it adds to a variable, so the number of expansions matters
    unpredictable: set[str] = field(default_factory=set)
    runs_away: bool = False


class Macros:
    def __init__(self, setup: Setup, card: Card) -> None:
        self.setup, self.card = setup, card
        self._outlines: dict[str, Outline] = {}
        request, get = setup.request, setup.get
        context, reply = request.profile.context, int(get(declared.REPLY_LENGTH))
        self.values = {
            **self._names(card),
            "user": setup.persona.name,
            **dict.fromkeys(("group", "charifnotgroup"), ", ".join(each.name for each in setup.members)),
            "groupnotmuted": ", ".join(each.name for each in setup.unmuted) if setup.is_group else card.name,
            **dict.fromkeys(("maxprompt", "maxprompttokens"), str(context)),
            **dict.fromkeys(("maxresponse", "maxresponsetokens"), str(reply)),
            **dict.fromkeys(("maxcontext", "maxcontexttokens"), str(context + reply)),
            **dict.fromkeys(("chatstart", "chatseparator", "exampleseparator"), cards.TEXT_SEPARATOR),
            **dict.fromkeys(("noop", "else", "input", "//", "comment", "banned"), ""),
            "model": get(declared.MODEL),
            "authorsnote": setup.chat_note(),
            "charauthorsnote": text_at(setup.character_note(card), "prompt"),
            "defaultauthorsnote": get(declared.NOTE),
            "reasoningprefix": get(declared.REASONING_PREFIX),
            "reasoningsuffix": get(declared.REASONING_SUFFIX),
            "reasoningseparator": get(declared.REASONING_SEPARATOR),
            "ismobile": "false",
            "firstdisplayedmessageid": "0",
        }

    def _names(self, card: Card) -> dict[str, str]:
        setup = self.setup
        others = ", ".join(each.name for each in setup.unmuted if each is not card)
        return {"char": card.name, "notchar": others if setup.is_group else setup.persona.name}

    def outline(self, text: str) -> Outline:
        if (outline := self._outlines.get(text)) is None:
            outline = self._outlines[text] = Outline(text)
            if may_hold_macros(text):
                outline.text = _Expansion(self, outline).run(text)
        return outline

    def writes(self, text: str) -> bool:
        return "{{" in text and bool(self.outline(text).writes)

    def expand(self, text: str, moment: Moment | None = None, owner: Owner = NOBODY) -> str:
        """With no moment, what varies stays as it is written."""
        if not may_hold_macros(text):
            return text
        outline = self.outline(text)
        return _Expansion(self, moment, owner).run(text) if moment and outline.varies else outline.text

    def expand_with(
        self,
        text: str,
        moment: Moment | Outline,
        owner: Owner,
        values: Mapping[str, str],
        escape: Callable[[str], str] = str,
    ) -> str:
        """`values` adds macros, or replaces them. `escape` changes what each macro prints."""
        return _Expansion(self, moment, owner, values, escape).run(text) if may_hold_macros(text) else text

    def card_text(self, name: str, moment: Moment | Outline, owner: Owner | None = None) -> str:
        """Expands one of the card's texts, or the persona's."""
        expand = partial(self.as_card_text, moment=moment, owner=owner or Owner(cards.LABELS[name]))
        return cards.card_text(self.setup, self.card, name, expand)

    def as_card_text(self, text: str, card: Card, moment: Moment | Outline, owner: Owner) -> str:
        """Within a card's texts, the macros for those texts are empty."""
        return self.expand_with(text, moment, owner, _NO_CARD | self._names(card)).replace("\r", "")

    def card_texts(self, moment: Moment) -> Mapping[str, str]:
        """Expands them all, as each generation does."""
        varying = [name for name, outline in self.card_outlines.items() if outline.varies]
        return self.fixed_card_texts | {name: self.card_text(name, moment) for name in varying}

    @cached_property
    def card_outlines(self) -> dict[str, Outline]:
        outlines = {name: Outline() for name in cards.LABELS}
        for name, outline in outlines.items():
            outline.text = self.card_text(name, outline)
        return outlines

    @cached_property
    def fixed_card_texts(self) -> dict[str, str]:
        return {name: outline.text for name, outline in self.card_outlines.items()}


_NO_CARD = dict.fromkeys((*names.CARD_TEXT_OF, "mesexamples", "greeting", "charfirstmessage"), "")


class _Expansion:
    """Given an outline in place of a moment, it notes there what it cannot work out."""

    def __init__(
        self,
        macros: Macros,
        at: Moment | Outline,
        owner: Owner = NOBODY,
        values: Mapping[str, str] = {},
        escape: Callable[[str], str] = str,
    ) -> None:
        self._macros, self._at, self._owner, self._values, self._escape = macros, at, owner, values, escape
        self._card_texts: dict[str, str] = {}
        self._printed = self._dice = self._items = self._open_values = self._shift = 0

    def run(self, text: str) -> str:
        self._text = text
        try:
            text = self._render(parse(text))
        except (Runaway, RecursionError):
            if isinstance(self._at, Outline):
                self._at.varies = self._at.runs_away = True
            else:
                self._at.fail(self._owner, RUNAWAY)
            return text
        text = _ESCAPED_BRACE.sub(r"\1", text) if "\\" in text else text
        return _TRIM.sub("", text) if "{{" in text else text

    def _render(self, nodes: Nodes) -> str:
        return "".join([node if isinstance(node, str) else self._call(node) for node in nodes])

    def _call(self, call: Call) -> str:
        value = self._value(call) if call.is_valid else None
        if value is None:
            return (
                f"{call.opening[0]}{self._render(call.rest)}}}}}{self._render(call.body or [])}{call.closing}"
            )
        self._printed += len(value)
        if self._printed > _MOST_CHARACTERS + 10 * len(self._text):
            raise Runaway
        return self._escape(value)

    def _value(self, call: Call) -> str | None:
        name = call.name
        if not name:
            operand = call.arguments[0] if call.arguments else []
            variable = Name(call.opening["variable"], call.opening["scope"] == "$")
            return self._short(call.opening["operator"], variable, operand)
        if name in self._values and not call.arguments:
            return self._values[name]
        if len(call.arguments) + (call.body is not None) not in names.ARGUMENTS.get(name, ()):
            return self._unknown(name)
        keeps_space = "#" in call.opening["flags"]
        if name == "if":
            chosen = self._choose(call)
            return chosen if keeps_space else dedent(chosen)
        arguments = [self._render(argument) for argument in call.arguments]
        if call.body is not None:
            arguments.append(self._render(call.body) if keeps_space else dedent(self._render(call.body)))
        if name == "trim":
            return "{{trim}}" if not arguments else "" if call.body is None else arguments[0]
        return self._named(name, arguments, call)

    def _named(self, name: str, arguments: list[str], call: Call | None = None) -> str | None:
        if name in self._values and not (arguments and self._values[name]):
            return self._values[name]
        if (value := self._macros.values.get(name)) is not None:
            return value
        if name in _ACTIONS:
            action, is_global = _ACTIONS[name]
            return self._variable(action, Name(arguments[0], is_global), arguments[1:])
        match name, arguments:
            case "reverse", [text]:
                return text[::-1]
            case (("newline" | "space"), _):
                count = _count(arguments[0] if arguments else "1")
                return None if count is None else ("\n" if name == "newline" else " ") * count
            case (("greeting" | "charfirstmessage"), _):
                count = _count(arguments[0] if arguments else "0")
                return None if count is None else self._card_text(f"greeting {count}")
            case "mesexamples", _:
                return cards.examples_text(self._macros.setup, self._card_text("mes_example"))
        if name in names.CARD_TEXT_OF:
            return self._card_text(names.CARD_TEXT_OF[name])
        if names.is_unpredictable(name) or (
            name == "summary" and not self._macros.setup.get(declared.SUMMARIES_ON)
        ):
            return self._unknown(name)
        if isinstance(self._at, Outline):
            return self._open(self._at, "" if name == "outlet" else _as_written(name, arguments))
        if name == "roll":
            return self._roll(self._at, arguments[0])
        if name in ("random", "pick"):
            return self._choice(self._at, arguments, call.opening if call and name == "pick" else None)
        return self._at.value(name, arguments)

    def _unknown(self, name: str) -> str | None:
        if isinstance(self._at, Outline) and names.is_unpredictable(name):
            self._at.unpredictable.add(name)
        return None

    def _open(self, outline: Outline, text: str) -> str:
        outline.varies = True
        self._open_values += 1
        return text

    def _card_text(self, name: str) -> str:
        if name not in self._card_texts:
            self._card_texts[name] = self._macros.card_text(name, self._at, self._owner)
            self._open_values += isinstance(self._at, Outline) and self._at.varies
        return self._card_texts[name]

    def _variable(self, action: str, name: Name, arguments: list[str]) -> str:
        if isinstance(self._at, Outline):
            return self._note(self._at, action, name)
        return self._variables(self._at, action, name).run(action, name, *arguments)

    def _short(self, sign: str | None, name: Name, operand: Nodes) -> str:
        if isinstance(self._at, Outline):
            self._render(operand)
            return self._note(self._at, sign, name)
        return self._variables(self._at, sign, name).run_short(
            sign, name, lambda: trim(self._render(operand))
        )

    def _variables(self, moment: Moment, action: str | None, name: Name) -> Variables:
        if action in _ADDING or action == "setkey":
            self._items += moment.variables.item_count(name)
            if self._items > _MOST_ITEMS:
                raise Runaway
        moment.variables.writer = self._owner, moment.step.index
        return moment.variables

    def _note(self, outline: Outline, action: str | None, name: Name) -> str:
        if action not in _READING:
            outline.writes.add(name)
        elif action not in ("has", "||", "??"):  # those three expect it to be unset
            outline.reads.add(name)
        outline.counts |= action in _ADDING
        return self._open(outline, "" if action in _SILENT else f"{{{{{'.$'[name.is_global]}{name.text}}}}}")

    def _choose(self, call: Call) -> str:
        condition, body = call.arguments[0], call.arguments[-1] if call.body is None else call.body
        render = partial(self._render_part_of, call)
        first = condition[0] if condition and isinstance(condition[0], str) else ""
        is_negated, before = first.startswith("!"), self._open_values
        subject = trim(render([first[1:], *condition[1:]] if is_negated else condition))
        if variable := _VARIABLE.fullmatch(subject):
            subject = self._variable("get", Name(variable["variable"], variable["scope"] == "$"), [])
        elif 0 in names.ARGUMENTS.get(subject.lower(), ()) and subject.lower() != "trim":
            value = self._named(subject.lower(), [])
            subject = subject if value is None else value
        elses = (at for at, node in enumerate(body) if isinstance(node, Call) and node.name == "else")
        split = next(elses, len(body))
        if self._open_values > before:
            return f"{render(body[:split])}\n{render(body[split + 1 :])}"
        return render(body[:split] if is_false(subject) == is_negated else body[split + 1 :])

    def _render_part_of(self, call: Call, nodes: Nodes) -> str:
        """For {{pick}}, a part of a condition counts as starting where the whole condition does."""
        first = next((at for at, node in enumerate(nodes) if isinstance(node, Call)), None)
        if first is None or isinstance(self._at, Outline):
            return self._render(nodes)
        start = _offset(cast(Call, nodes[first]).opening) - len(to_units(self._render(nodes[:first])))
        outer, self._shift = self._shift, self._shift + _offset(call.opening) - start
        text, self._shift = self._render(nodes), outer
        return text

    def _draw(self, moment: Moment) -> float:
        return moment.draw_for(self._owner)

    def _roll(self, moment: Moment, formula: str) -> str:
        dice = _DICE.fullmatch(formula)
        if not dice or (dice[3] and "d" not in formula.lower()):
            return ""
        self._dice += (count := int(dice[1] or 1))
        if self._dice > _MOST_DICE:
            raise Runaway
        total = sum(1 + math.floor(self._draw(moment) * int(dice[2])) for _ in range(count))
        return to_text(float(total + int(dice[3] or 0)))

    def _choice(self, moment: Moment, items: list[str], picked_at: re.Match[str] | None) -> str:
        if len(items) == 1:
            parts = items[0].split("::") if "::" in items[0] else _SEPARATOR.split(items[0])
            items = [trim(part if "::" in items[0] else part.replace("\\,", ",")) for part in parts]
        if not items:
            return ""
        if picked_at is None:
            return items[math.floor(self._draw(moment) * len(items))]
        setup, offset = moment.setup, _offset(picked_at) + self._shift
        chat = setup.metadata.get("chat_id_hash") or cyrb53(
            setup.request.chat.name if setup.request.chat else ""
        )
        seed = cyrb53(f"{to_text(chat)}-{cyrb53(self._text)}-{offset}")
        return items[math.floor(seeded_number(seed) * len(items))]


def _offset(opening: re.Match[str]) -> int:
    return len(to_units(opening.string[: opening.start()]))


def _count(text: str) -> int | None:
    if not _COUNT.fullmatch(text):
        return None
    if len(text) > len(str(LONGEST_VALUE)):
        raise Runaway
    return int(text)


def _as_written(name: str, arguments: list[str]) -> str:
    return "{{" + "::".join([name, *arguments]) + "}}"
