"""Parses a text into plain pieces and macro calls."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from studio.engine.javascript.values import WHITE_SPACE, trim
from studio.hosts.sillytavern.macros.names import ANY_NUMBER, ARGUMENTS

_ANGLED = re.compile(r"<(user|bot|char|group|charifnotgroup)>", re.IGNORECASE | re.ASCII)
_OLD_TIME = re.compile(r"\{\{time_(UTC[+-][0-9]+)\}\}", re.IGNORECASE)
VARIABLE = rf"(?P<scope>[.$])[{WHITE_SPACE}]*(?P<variable>[A-Za-z](?:[A-Za-z0-9_-]*[A-Za-z0-9_])?)"
# The host ignores stray characters after a name, so {{char's}} is {{char}}.
_OPENING = re.compile(
    rf"\{{\{{(?P<flags>[{WHITE_SPACE}!?~#>]*+)(?:"
    rf"(?>{VARIABLE})(?:[{WHITE_SPACE}]*(?P<operator>\+\+|--|\|\|=?|\?\?=?|[-+=!<>]?=|[<>])|(?=[{WHITE_SPACE}}}]))"
    rf"|(?P<closing>/(?=//|[A-Za-z]))?(?P<name>//|[A-Za-z][A-Za-z0-9_-]*+)"
    rf"(?:(?<=//)|[^{WHITE_SPACE}:|{{}}]*+))"
)
_BRACES = re.compile(r"\{\{(?!\{)|\}\}")
_DEEPEST = 50


@dataclass(slots=True)
class Call:
    opening: re.Match[str]
    name: str  # in lower case, and empty for a variable's short form
    rest: "Nodes"  # between the opening and the closing braces
    arguments: "list[Nodes]" = field(default_factory=list)
    body: "Nodes | None" = None  # up to its closing tag, where it has one
    closing: str = ""
    is_valid: bool = True  # False if it stays as it is written, whatever its name


Nodes = list[str | Call]


def may_hold_macros(text: str) -> bool:
    return "{" in text or "<" in text or "}" in text


@lru_cache(maxsize=4096)
def parse(text: str) -> Nodes:
    """A macro that is never closed is text."""
    text = _ANGLED.sub(lambda match: "{{" + match[1].lower().replace("bot", "char") + "}}", text)
    text = _OLD_TIME.sub(r"{{time::\1}}", text)
    nodes: Nodes = []
    open_calls: list[tuple[re.Match[str], int]] = []  # each with its place in `nodes`
    position = 0
    while braces := _BRACES.search(text, position):
        nodes.append(text[position : braces.start()])
        position = braces.end()
        if len(open_calls) < _DEEPEST and (opening := _OPENING.match(text, braces.start())):
            position = opening.end()
            if opening["name"] in ("//", None) or not text.startswith("{", position):
                open_calls.append((opening, len(nodes)))
            nodes.append(opening[0])
        elif braces[0] == "}}" and open_calls:
            opened, place = open_calls.pop()
            nodes[place:] = [_call(opened, nodes[place + 1 :])]
        else:
            nodes.append(braces[0])
    return _with_bodies([*nodes, text[position:]])


def _call(opening: re.Match[str], rest: Nodes) -> Call:
    call = Call(opening, (opening["name"] or "").lower(), _with_bodies(rest))
    nodes = _trimmed(call.rest)
    first = nodes[0] if nodes and isinstance(nodes[0], str) else ""
    if not call.name or call.name == "//":
        call.arguments = [nodes] if nodes else []
    elif first.startswith("::"):
        call.arguments = [[]]
        for node in [first[2:], *nodes[1:]]:
            head, *others = node.split("::") if isinstance(node, str) else [node]
            call.arguments[-1].append(head)
            call.arguments += [[other] for other in others]
        call.arguments = list(map(_trimmed, call.arguments))
    elif nodes:
        call.arguments = [_trimmed([first[1:], *nodes[1:]]) if first.startswith(":") else nodes]
    call.is_valid = not (opening["closing"] or (call.name not in ("", "//") and first.startswith("|")))
    return call


def _trimmed(nodes: Nodes) -> Nodes:
    nodes = list(nodes)
    if nodes and isinstance(nodes[0], str):
        nodes[0] = nodes[0].lstrip(WHITE_SPACE)
    if nodes and isinstance(nodes[-1], str):
        nodes[-1] = nodes[-1].rstrip(WHITE_SPACE)
    return [node for node in nodes if node]


def _with_bodies(nodes: Nodes) -> Nodes:
    """Hands each macro that can enclose text what lies before its closing tag. It joins plain neighbours."""
    closed = {node.name for node in nodes if isinstance(node, Call) and node.opening["closing"]}
    paired: Nodes = []
    open_calls: list[tuple[Call, int]] = []
    unable: dict[str, Call] = {}
    for node in nodes:
        if isinstance(node, str):
            if paired and isinstance(paired[-1], str):
                node = f"{paired.pop()}{node}"
        elif node.opening["closing"]:
            found = [at for at, (call, _) in enumerate(open_calls) if call.name == node.name]
            if found:
                call, place = open_calls[found[-1]]
                call.body, call.closing = paired[place + 1 :], f"{node.opening[0]}}}}}"
                del paired[place + 1 :], open_calls[found[-1] :]
                continue
            if node.name in unable:
                unable.pop(node.name).is_valid = False
        elif node.name in closed and node.body is None:
            counts = ARGUMENTS.get(node.name, ())
            if len(node.arguments) + 1 not in counts or counts is ANY_NUMBER:
                unable[node.name] = node
            elif len(open_calls) < _DEEPEST:
                open_calls.append((node, len(paired)))
        paired.append(node)
    return paired


def dedent(text: str) -> str:
    if "\n" not in text:
        return trim(text)
    lines = text.split("\n")
    first = next((line for line in lines if trim(line)), "")
    indent = re.compile(f"[ \t]{{0,{len(first) - len(first.lstrip(' ' + chr(9)))}}}")
    return trim("\n".join(indent.sub("", line, count=1) for line in lines))
