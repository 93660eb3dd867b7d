"""The macros whose value follows from the card and the persona. The rest are named as not simulated."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

from studio.engine.javascript.values import WHITE_SPACE, trim
from studio.lore.card import Card, Persona

_ANGLED = re.compile(r"<(user|bot|char|group|charifnotgroup)>", re.IGNORECASE | re.ASCII)
# The host passes over stray characters after a name, so {{char's}} is {{char}}.
_OPENING = re.compile(
    rf"\{{\{{[{WHITE_SPACE}!?~#>]*+(?P<closing>/(?=//|[A-Za-z]))?(?P<name>//|[.$]?[A-Za-z][A-Za-z0-9_-]*+)"
    rf"(?:(?<=//)|[^{WHITE_SPACE}:|{{}}]*+)"
)
_BRACES = re.compile(r"\{\{(?!\{)|\}\}")
_ESCAPED_BRACE = re.compile(r"\\([{}])")
_TRIM = re.compile(
    r"(?<!\n)(?:\r?\n)*+\{\{trim\}\}(?:\r?\n)*|\{\{trim\}\}(?:\r?\n)*", re.IGNORECASE | re.ASCII
)
_COUNT = re.compile(r"[0-9]{1,4}")
_DEEPEST = 50
_FALSE = ("", "0", "false", "off")

_CARD_MACROS = {
    "persona": ("persona",),
    "description": ("description", "chardescription"),
    "personality": ("personality", "charpersonality"),
    "depth_prompt": ("chardepthprompt",),
    "scenario": ("scenario", "charscenario"),
    "creator_notes": ("creatornotes", "charcreatornotes"),
    "system_prompt": ("charprompt",),
    "post_history_instructions": ("charinstruction",),
    "mes_example": ("mesexamplesraw",),
    "first_mes": ("charfirstmessage", "greeting"),
    "character_version": ("charversion", "char_version", "version"),
}
# With this many arguments they print nothing, at least while no variable is set.
_PRINT_NOTHING = {
    **dict.fromkeys(("input", "authorsnote", "charauthorsnote", "defaultauthorsnote"), 0),
    **dict.fromkeys(("getvar", "getglobalvar", "deletevar", "deleteglobalvar", "banned", "outlet"), 1),
    **dict.fromkeys(("setvar", "setglobalvar", "addvar", "addglobalvar"), 2),
}
# What SillyTavern 1.19 expands in an entry, and charprefix, charnegativeprefix and summary, which belong to
# extensions that come with it.
_KNOWN = frozenset(
    """
    addglobalvar addvar allchatrange authorsnote banned char char_version charauthorsnote
    charcreatornotes chardepthprompt chardescription charfirstmessage charifnotgroup charinstruction
    charnegativeprefix charpersonality charprefix charprompt charscenario charversion
    chatseparator chatstart comment creatornotes currentswipeid date datetimeformat decglobalvar
    decvar defaultauthorsnote defaultsystemprompt deleteglobalvar deletevar description else
    exampleseparator firstdisplayedmessageid firstincludedmessageid flushglobalvar flushvar
    getglobalvar getglobalvarindex getglobalvarkey getvar getvarindex getvarkey globalvarexists
    greeting group groupnotmuted hasextension hasglobalvar hasvar idle_duration idleduration if
    incglobalvar incvar input ismobile isodate isotime lastcharmessage lastgenerationtype
    lastmessage lastmessageid lastswipeid lastusermessage maxcontext maxcontexttokens maxprompt
    maxprompttokens maxresponse maxresponsetokens mesexamples mesexamplesraw model newline noop
    notchar outlet persona personality pick random reasoningprefix reasoningseparator
    reasoningsuffix reverse roll scenario setglobalvar setglobalvarindex setglobalvarkey setvar
    setvarindex setvarkey space summary systemprompt time timediff trim user varexists version
    weekday
    """.split()  # noqa: SIM905
)
_FAMILIES = ("instruct", "time_utc")


@dataclass
class _Call:
    name: str  # in lower case
    opening: str
    rest: "list[str | _Call]"  # between the name and the closing braces
    closes: bool  # {{/name}}
    body: "list[str | _Call] | None" = None  # up to its closing tag, where it has one


_Nodes = list[str | _Call]


@dataclass
class _Expansion:
    values: Mapping[str, str]
    unsimulated: list[str] = field(default_factory=list)

    def run(self, text: str) -> str:
        text = _ANGLED.sub(lambda match: "{{" + match[1].lower().replace("bot", "char") + "}}", text)
        text = _ESCAPED_BRACE.sub(r"\1", self._render(_parse(text)))
        return _TRIM.sub("", text) if "{{" in text else text

    def _render(self, nodes: _Nodes) -> str:
        return "".join(node if isinstance(node, str) else self._call(node) for node in _with_bodies(nodes))

    def _call(self, call: _Call) -> str:
        if call.name == "//" and not call.closes and (call.body is None) != _is_blank(call.rest):
            return ""
        rest = self._render(call.rest)
        value = None if call.closes else self._value(call, _arguments(rest))
        if value is not None:
            return value
        if not call.closes:
            self.unsimulated.append(call.name)
        written = f"{call.opening}{rest}}}}}"
        return written if call.body is None else f"{written}{self._render(call.body)}{{{{/{call.name}}}}}"

    def _value(self, call: _Call, arguments: list[str]) -> str | None:
        if call.body is not None:
            if call.name == "if" and len(arguments) == 1:
                return self._choose(arguments[0], call.body)
            arguments = [*arguments, _dedent(self._render(call.body))]
        match call.name, arguments:
            case name, [] if name in self.values:
                return self.values[name]
            case "trim", []:
                return "{{trim}}"
            case "trim", [text]:
                return "" if call.body is None else text
            case "comment", [_]:
                return ""
            case "reverse", [text]:
                return text[::-1]
            case (("newline" | "space") as name, [count]) if _COUNT.fullmatch(count):
                return self.values[name] * int(count)
            case "if", [condition, text]:
                return self._choose(condition, [text])
            case name, _ if _PRINT_NOTHING.get(name) == len(arguments) or name[0] in ".$":
                self.unsimulated.append(name)
                return ""
        return None

    def _choose(self, condition: str, body: _Nodes) -> str:
        subject = trim(condition.removeprefix("!"))
        if subject.startswith((".", "$")):
            self.unsimulated.append(subject)
            subject = ""
        holds = trim(self.values.get(subject.lower(), subject)).lower() not in _FALSE
        nodes = _with_bodies(body)
        elses = (at for at, node in enumerate(nodes) if isinstance(node, _Call) and node.name == "else")
        split = next(elses, len(nodes))
        return _dedent(
            self._render(nodes[:split] if holds != condition.startswith("!") else nodes[split + 1 :])
        )


class Macros:
    def __init__(self, card: Card, persona: Persona, everyone: Sequence[Card]) -> None:
        group = ", ".join(each.name for each in everyone)
        others = [each.name for each in everyone if each is not card]
        self._values = {
            "char": card.name,
            "user": persona.name,
            "notchar": ", ".join([*others, persona.name]),
            "newline": "\n",
            "space": " ",
            "noop": "",
            **dict.fromkeys(("group", "groupnotmuted", "charifnotgroup"), group),
            # While the card's fields are being expanded, they do not see one another.
            **{name: "" for names in _CARD_MACROS.values() for name in names},
        }
        texts = {name: card.text(name) for name in _CARD_MACROS}
        texts |= {"persona": persona.description, "depth_prompt": card.depth_prompt}
        self.card_texts = {name: self.expand(trim(text)).replace("\r", "") for name, text in texts.items()}
        self._values |= {
            macro: self.card_texts[name] for name, each in _CARD_MACROS.items() for macro in each
        }

    def expand(self, text: str) -> str:
        if "{" in text or "<" in text or "}" in text:
            return _Expansion(self._values).run(text)
        return text

    def unsimulated(self, text: str) -> list[str]:
        """Returns the names of the macros in a text that `expand` does not evaluate."""
        expansion = _Expansion(self._values)
        expansion.run(text)
        return expansion.unsimulated


def is_known(name: str) -> bool:
    return name == "//" or name in _KNOWN or name.startswith(_FAMILIES)


@lru_cache(maxsize=1000)
def nearest(name: str) -> str:
    return "".join(
        get_close_matches(name, ("char", "user"), 1, 0.6) or get_close_matches(name, _KNOWN, 1, 0.85)
    )


def _parse(text: str) -> _Nodes:
    """A macro that is never closed is text."""
    nodes: _Nodes = []
    open_calls: list[tuple[re.Match[str], int]] = []  # each with its place in `nodes`
    position = 0
    while braces := _BRACES.search(text, position):
        nodes.append(text[position : braces.start()])
        position = braces.end()
        if len(open_calls) < _DEEPEST and (opening := _OPENING.match(text, braces.start())):
            position = opening.end()
            if opening["name"] == "//" or not text.startswith("{", position):
                open_calls.append((opening, len(nodes)))
            nodes.append(opening[0])
        elif braces[0] == "}}" and open_calls:
            opened, place = open_calls.pop()
            call = _Call(opened["name"].lower(), opened[0], nodes[place + 1 :], bool(opened["closing"]))
            nodes[place:] = [call]
        else:
            nodes.append(braces[0])
    return [*nodes, text[position:]]


def _with_bodies(nodes: _Nodes) -> _Nodes:
    """Hands each macro that can enclose text what lies before its closing tag."""
    paired: _Nodes = []
    open_calls: list[tuple[_Call, int]] = []
    for node in nodes:
        if isinstance(node, _Call) and node.closes:
            names = [call.name for call, _ in open_calls]
            if node.name in names:
                depth = len(names) - 1 - names[::-1].index(node.name)
                call, place = open_calls[depth]
                paired[place:] = [_Call(call.name, call.opening, call.rest, False, paired[place + 1 :])]
                del open_calls[depth:]
                continue
        elif isinstance(node, _Call) and _can_enclose(node) and len(open_calls) < _DEEPEST:
            open_calls.append((node, len(paired)))
        paired.append(node)
    return paired


def _can_enclose(call: _Call) -> bool:
    if call.body is not None:
        return False
    if call.name in ("//", "comment", "trim", "reverse"):
        return _is_blank(call.rest)
    return call.name in ("if", "setvar", "setglobalvar")


def _is_blank(nodes: _Nodes) -> bool:
    return all(isinstance(node, str) and not trim(node) for node in nodes)


def _arguments(rest: str) -> list[str]:
    rest = trim(rest)
    if not rest:
        return []
    rest = rest[2:] if rest.startswith("::") else rest.removeprefix(":")
    return [trim(argument) for argument in rest.split("::")]


def _dedent(text: str) -> str:
    lines = text.split("\n")
    first = next((line for line in lines if trim(line)), "")
    indent = re.compile(f"[ \t]{{0,{len(first) - len(first.lstrip(' ' + chr(9)))}}}")
    return trim("\n".join(indent.sub("", line, count=1) for line in lines))
