"""JavaScript regexes, run by `regress` and corrected where it differs from a browser."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from regress import Match, Regex, RegressError

from studio.engine.javascript.regex_syntax import Token, required_literals, tokens
from studio.engine.javascript.values import code_point_span, to_units

_SHAPE = re.compile(r"/(.+?)/([gimsuy]*)", re.DOTALL)
_PLAIN_SET = re.compile(r"\[(?!\^)(?:[^\\]|\\[wd])*\]")
_BARE_SLASH = re.compile(r"(?<!\\)/")

# regress cannot hold a surrogate. Moving them up into the private-use area, and that area along with them,
# keeps the meaning of ranges.
_MOVED = re.compile("[\ud800-\uf0ff]")
_MOVE_BY = 0x800
_UNIT_ESCAPE = re.compile(r"\\(?:u([dD][89abAB]..\\u[dD][c-fC-F]..)|u([0-9a-fA-F]{4})|.)", re.DOTALL)

# Without the u flag these have no other case in a browser. regress pairs them up, so they get stand-ins.
_LONERS = "\u0131\u017f\u03f4\u1e9e\u2126\u212a\u212b"
_STAND_INS = {loner: chr(0xFDD0 + number) for number, loner in enumerate(_LONERS)}
_LONER = re.compile(f"[{_LONERS}]")
_FALSE_PARTNERS = ("iI", "sS", "kK", "ß", "åÅ", "ωΩ", "θΘϑ")
_NOT_WORD_WHEN_FOLDED = r"\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\u017e\u0180-\u2129\u212b-\u{10ffff}"


def has_regex_shape(key: str) -> bool:
    return _SHAPE.fullmatch(key) is not None


class JsRegex:
    def __init__(self, pattern: str, flags: str) -> None:
        self._by_units = "u" not in flags
        self._hides_loners = self._by_units and "i" in flags
        self._is_anchored = "y" in flags
        self._is_global = "g" in flags
        self._regex = Regex(self._translate(pattern, flags), flags)
        self._groups = sum(kind == "group" and text[-1] in "(>" for kind, text in tokens(pattern))
        self.literals = required_literals(pattern)
        # Whether no match can hold, or depend on, what stands between the pieces of a scan text.
        self.stays_in_piece = not self._is_anchored and all(map(_stays_in_piece, tokens(pattern)))

    def find(self, text: str) -> tuple[int, int] | None:
        """Returns the first match, in code points."""
        subject = text if text.isascii() else self._disguise(text)
        match = self._regex.find(subject)
        if match is None:
            return None
        start, end = match.range().start, match.range().stop
        if self._is_anchored and start:
            return None
        if subject.isascii():
            return start, end
        encoded = subject.encode()
        start, end = len(encoded[:start].decode()), len(encoded[:end].decode())
        return code_point_span(text, start, end) if len(subject) > len(text) else (start, end)

    def replace(self, text: str, replacement: Callable[[Callable[[int | str], str]], str]) -> str:
        """`replacement` is given a function that returns a group's text, by its number or name.

        As in JavaScript's callback, the match's offset and the whole text follow the last group.
        """
        plain = to_units(text) if self._by_units else text
        subject = text if text.isascii() else self._disguise(text)
        encoded = b"" if subject.isascii() else subject.encode()
        parts, done, done_bytes = [], 0, 0

        def index(offset: int) -> int:
            """regress counts bytes. Counting on from the last match keeps a long text quick."""
            if not encoded:
                return offset
            if offset < done_bytes:
                return done - len(encoded[offset:done_bytes].decode())
            return done + len(encoded[done_bytes:offset].decode())

        def group(match: Match, which: int | str) -> str:
            if isinstance(which, int) and (beyond := which - self._groups) in (1, 2):
                return text if beyond == 2 else str(len(to_units(plain[: index(match.range().start)])) or "")
            span = match.group(which) if isinstance(which, int) else match.named_group(which)
            return _from_units(plain[index(span.start) : index(span.stop)]) if span else ""

        matches = self._regex.find_iter(subject) if self._is_global else [self._regex.find(subject)]
        for match in filter(None, matches or ()):
            start, end = index(match.range().start), index(match.range().stop)
            if self._is_anchored and start != done:
                break
            parts += [plain[done:start], replacement(partial(group, match))]
            done, done_bytes = end, match.range().stop
        return _from_units("".join([*parts, plain[done:]])) if parts else text

    def _disguise(self, text: str) -> str:
        text = _move(to_units(text) if self._by_units else text)
        return _LONER.sub(lambda match: _STAND_INS[match[0]], text) if self._hides_loners else text

    def _translate(self, pattern: str, flags: str) -> str:
        pattern = _move(to_units(pattern) if self._by_units else pattern)
        parts = tokens(_UNIT_ESCAPE.sub(self._translate_escape, pattern))
        for (_, text), (next_kind, _) in pairwise(parts):
            if text in (r"\b", r"\B") and next_kind in ("optional", "repeat"):
                raise RegressError("Nothing to repeat")
        if self._hides_loners:
            return "".join(map(_without_loners, parts))
        if "i" in flags:
            return "".join(_spell_out_not_word(text) if kind == "set" else text for kind, text in parts)
        return "".join(text for _, text in parts)

    def _translate_escape(self, match: re.Match[str]) -> str:
        if match[1] and self._by_units:
            return "".join(
                _UNIT_ESCAPE.sub(self._translate_escape, half) for half in (match[0][:6], match[0][6:])
            )
        if match[2]:
            return f"\\u{ord(_move(chr(int(match[2], 16)))):04x}"
        return r"\x75" if match[0] == r"\u" and self._by_units else match[0]


def parse_regex(key: str) -> JsRegex | None:
    """Returns None for a key that the host reads as plain text."""
    shape = _SHAPE.fullmatch(key)
    if not shape or _BARE_SLASH.search(shape[1]) or len(set(shape[2])) < len(shape[2]):
        return None
    try:
        return JsRegex(shape[1].replace("\\/", "/", 1), shape[2])
    except RegressError:
        return None


def _from_units(text: str) -> str:
    return (
        text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    )


def _stays_in_piece(token: Token) -> bool:
    kind, text = token
    if kind in ("plain", "escaped"):
        return text.isprintable()
    if kind == "set":
        return _PLAIN_SET.fullmatch(text) is not None and text.isprintable()
    return kind in ("close", "bar", "optional", "repeat") or text in ("(", "(?:", r"\b", r"\w", r"\d")


def _move(text: str) -> str:
    return _MOVED.sub(lambda match: chr(ord(match[0]) + _MOVE_BY), text)


def _without_loners(token: Token) -> str:
    kind, text = token
    if kind == "set":
        return _set_without_loners(text)
    if kind == "escape" and text.startswith(r"\u"):
        return _STAND_INS.get(chr(int(text[2:], 16)), text)
    return _STAND_INS.get(text[-1], text)


def _set_without_loners(characters: str) -> str:
    """Settles the doubtful characters by asking the set with letter case respected."""
    exact, folding = Regex(characters, ""), Regex(characters, "i")
    holds = all if characters.startswith("[^") else any
    wanted = {stand_in: bool(exact.find(loner)) for loner, stand_in in _STAND_INS.items()}
    wanted |= {cases[0]: holds(exact.find(case) for case in cases) for cases in _FALSE_PARTNERS}
    wrong = [character for character, matches in wanted.items() if bool(folding.find(character)) != matches]
    if not wrong:
        return characters
    return f"(?:(?![{''.join(wrong)}]){characters}|[{''.join(each for each in wrong if wanted[each])}])"


def _spell_out_not_word(characters: str) -> str:
    r"""With the i and u flags, regress lets [\W] match k and s."""
    Regex(characters, "u")  # spelled out, a faulty set might pass
    return re.sub(r"\\.", lambda match: _NOT_WORD_WHEN_FOLDED if match[0] == r"\W" else match[0], characters)
