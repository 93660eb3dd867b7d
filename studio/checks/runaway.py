"""Provokes a regex with text made to fit its own repeats, a little longer each time."""

import string
import time
from collections.abc import Iterator

from regress import Regex, RegressError

from studio.activation.runtime import Runtime
from studio.activation.sillytavern.keys import Haystack, RegexKey
from studio.activation.sillytavern.regex_syntax import Token, tokens

# Of processor time, so that a busy computer condemns nothing. A sound regex takes a thousandth of it.
_TOO_LONG_SECONDS = 0.04
# Small steps while the time can still double with each, so that the last try stays short of the watchdog.
_REPEATS = (*range(4, 48, 2), 56, 68, 84, 104, 130, 160, 200, 250, 310, 390, 480)
_MOST_BAITS = 40
_ENDINGS = ("!\x02", "\n\x02")
_CANDIDATES = "q1 " + string.printable + "éя龍"


def runs_away(key: RegexKey, runtime: Runtime) -> bool:
    if key.regex is None:  # the watchdog has already had to stop it
        return True
    known: dict[str, bool] = runtime.memo("runaways")
    if key.text not in known:
        baits = list(dict.fromkeys(_baits(tokens(key.text[1 : key.text.rindex("/")]))))[:_MOST_BAITS]
        known[key.text] = any(
            _takes_too_long(key, lead + pump * repeats + ending)
            for repeats in _REPEATS
            for lead, pump in baits
            for ending in _ENDINGS
            if len(pump) * repeats <= _REPEATS[-1]
        )
    return known[key.text]


def _takes_too_long(key: RegexKey, text: str) -> bool:
    started = time.thread_time()
    key.find(Haystack(text))
    return time.thread_time() - started > _TOO_LONG_SECONDS


def _baits(parts: list[Token]) -> Iterator[tuple[str, str]]:
    """Text that leads up to a repeat, and text that the repeat may be able to match in many ways."""
    many_repeats = sum(map(_repeats, parts)) >= 3
    open_groups: list[tuple[str, list[str]]] = [("", [""])]  # each one's kind, and a sample of each branch
    for part, following in zip(parts, [*parts[1:], ("", "")], strict=True):
        kind, text = part
        sample, pumps = "", []
        if kind in ("group", "negative"):
            open_groups.append((kind, [""]))
        elif kind == "bar":
            open_groups[-1][1].append("")
        elif kind == "close" and len(open_groups) > 1:
            opened_as, branches = open_groups.pop()
            sample = branches[0] if opened_as == "group" else ""
            pumps = [*branches, "".join(branches), *"".join(branches)]
        elif kind not in ("optional", "repeat"):
            sample = _sample(kind, text)
            pumps = [sample] if many_repeats else []
        if _repeats(following):
            lead = "".join(branches[-1] for _, branches in open_groups)
            yield from ((lead, pump) for pump in pumps if pump)
        open_groups[-1][1][-1] += sample


def _repeats(part: Token) -> bool:
    return part[0] in ("optional", "repeat") and part[1][0] != "?"


def _sample(kind: str, text: str) -> str:
    if kind in ("plain", "escaped"):
        return text[-1]
    if text in ("^", "$", r"\b", r"\B"):
        return ""
    try:
        atom = Regex(text, "u" if text[:2] in (r"\p", r"\P") else "")
        return next((each for each in _CANDIDATES + text if atom.find(each)), "")
    except (RegressError, UnicodeError):  # such as a back-reference
        return ""
