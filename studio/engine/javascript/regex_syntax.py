"""Reads just enough of a JavaScript regex to name text that every match must contain."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
      (?P<set>\[(?:\\.|[^\]\\])*\])
    | (?P<escaped>\\[^0-9A-Za-z])
    | (?P<escape>\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|c[A-Za-z]|[pPu]\{[\w=]+\}|k<[^>|()[\\]+>|[0-9]+|.))
    | (?P<negative>\(\?<?!)
    | (?P<group>\((?:\?(?:<?=|<[^>]+>|[a-z-]*:))?)
    | (?P<close>\))
    | (?P<bar>\|)
    | (?P<optional>(?:[*?]|\{0+(?:,[0-9]*)?\})\??)
    | (?P<repeat>(?:\+|\{[0-9]+(?:,[0-9]*)?\})\??)
    | (?P<special>[.^$])
    | (?P<plain>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_DEEPEST = 100

Token = tuple[str, str]  # a group name of _TOKEN, and the text
Gate = frozenset[str]  # empty where nothing is known


def tokens(pattern: str) -> list[Token]:
    return [(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(pattern)]


def required_literals(pattern: str) -> Gate:
    """Case-folded strings, one of which any text that a valid pattern matches holds once case-folded."""
    if pattern.count("(") > _DEEPEST:
        return Gate()
    return _alternatives(iter(tokens(pattern)))


def _alternatives(stream: Iterator[Token]) -> Gate:
    """Reads up to the end of the group."""
    branches: list[list[str | Gate]] = [[]]  # of literal characters, and the gates of all else
    for kind, text in stream:
        atoms = branches[-1]
        if kind == "close":
            break
        if kind == "bar":
            branches.append([])
        elif kind in ("group", "negative"):
            inner = _alternatives(stream)
            atoms.append(inner if kind == "group" else Gate())
        elif kind == "optional":
            atoms[-1:] = [Gate()]
        elif kind in ("plain", "escaped") and text[-1].isprintable() and ord(text[-1]) <= 0xFFFF:
            atoms.append(text[-1].casefold())
        else:
            atoms.append(Gate())
    gates = [_narrowest(atoms) for atoms in branches]
    return Gate().union(*gates) if all(gates) else Gate()


def _narrowest(atoms: list[str | Gate]) -> Gate:
    gates = []
    run = ""
    for atom in (*atoms, Gate()):
        if isinstance(atom, str):
            run += atom
        else:
            gates += [atom, Gate([run] if run else [])]
            run = ""
    return max(gates, key=lambda gate: min(map(len, gate), default=0))
