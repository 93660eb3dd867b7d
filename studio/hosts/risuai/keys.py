"""RisuAI's keys, and how the index finds them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from regress import RegressError

from studio.engine.javascript.regex import JsRegex
from studio.engine.javascript.values import SURROGATE
from studio.engine.keys import Fold, KeyIndex, LoadedKey, Span
from studio.engine.runtime import Runtime

_COMMENTS = [re.compile(r"\{\{" + start + r"[^\n\r\u2028\u2029]+?\}\}") for start in ("//", "comment:")]


def lowered(text: str) -> str:
    text = text.lower()
    for comment in _COMMENTS if "{{" in text else ():
        text = comment.sub("", text)
    return _encodable(text)


def squeezed(text: str) -> str:
    return lowered(text).replace(" ", "")


def _encodable(text: str) -> str:
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def _casefolded(text: str) -> str:
    return _encodable(text.casefold())


@lru_cache(maxsize=256)
def _origins(text: str, keeps_spaces: bool) -> Sequence[int]:
    """Returns, for each character that is searched, its place in the text."""
    left = text.lower()
    places = list(range(len(text))) if len(left) == len(text) else [
        at for at, letter in enumerate(text) for _ in letter.lower()
    ]  # fmt: skip
    for comment in _COMMENTS if "{{" in left else ():
        for found in reversed(list(comment.finditer(left))):
            del places[found.start() : found.end()]
        left = comment.sub("", left)
    return places if keeps_spaces else [at for at, letter in zip(places, left, strict=True) if letter != " "]


_SEARCHED = {True: lru_cache(maxsize=1024)(lowered), False: lru_cache(maxsize=1024)(squeezed)}


class Key(LoadedKey):
    __slots__ = ("wakes",)

    def __init__(self, text: str, whole_words: bool) -> None:
        self.text, self.case_sensitive, self.whole_word, self.owners = text, False, whole_words, []
        self.needle = _encodable(text.lower() if whole_words else text.lower().replace(" ", ""))
        self.wakes: list[int] = []  # the ranks of the entries to try when the index finds it

    @property
    def can_match(self) -> bool:
        return bool(self.needle) and " " not in self.needle

    def spans_in(self, text: str) -> Iterator[Span]:
        for start, end in self._found(text):
            places = _origins(text, self.whole_word)
            yield places[start], places[end - 1] + 1

    def is_in(self, text: str) -> bool:
        return next(self._found(text), None) is not None

    def _found(self, text: str) -> Iterator[Span]:
        searched = _SEARCHED[self.whole_word](text)
        start = searched.find(self.needle) if self.can_match else -1
        while start >= 0:
            end = start + len(self.needle)
            if not self.whole_word or not (searched[start - 1 : start] + searched[end : end + 1]).strip(" "):
                yield start, end
            start = searched.find(self.needle, start + 1)


class RegexKey(Key):
    """A key of an entry with `useRegex` that RisuAI can run. Its pattern keeps the opening slash."""

    __slots__ = ("_runtime", "is_indexed", "is_untried", "regex")
    is_regex, is_settled_by_index = True, False

    def __init__(
        self, text: str, regex: JsRegex | None, runtime: Runtime, *, is_untried: bool = False
    ) -> None:
        super().__init__(text, False)
        self.regex, self.is_untried, self._runtime = regex, is_untried, runtime
        self.is_indexed = regex is None or bool(regex.literals)

    def spans_in(self, text: str) -> Iterator[Span]:
        return self._found(text)

    def _found(self, text: str) -> Iterator[Span]:
        if self.regex is None:
            return
        self._runtime.enter_regex(self.text, len(text))
        try:
            span = self.regex.find(text)
        finally:
            self._runtime.leave_regex()
        if span:
            yield span


def pattern_and_flags(key: str) -> tuple[str, str]:
    flags = key.rpartition("/")[2]
    return key.replace(f"/{flags}", "", 1), flags


def _compiled(pattern: str, flags: str) -> JsRegex | None:
    if not set(flags) <= set("dgimsuvy") or len(set(flags)) < len(flags) or {"u", "v"} <= set(flags):
        return None
    try:
        return JsRegex(pattern, flags.replace("d", "").replace("v", "u"))
    except RegressError:
        return None


class RisuIndex(KeyIndex[Key]):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(lambda letter: letter not in ("", " "))
        self._runtime = runtime
        self._compiled: dict[str, JsRegex | None] = runtime.memo("risuai/regexes")
        self._regex_keys: dict[str, RegexKey | None] = {}

    def new_key(self, text: str, case_sensitive: bool, whole_words: bool) -> Key:
        return Key(text, whole_words)

    def regex_key(self, text: str) -> RegexKey | None:
        """Returns None for a key that RisuAI does not run."""
        if text not in self._regex_keys:
            key = self._regex_keys[text] = self._new_regex_key(text)
            if key:
                # No plain key is trimmed to start with a space.
                self._keys[False, False][f" {text}"] = key
        return self._regex_keys[text]

    def _new_regex_key(self, text: str) -> RegexKey | None:
        if not text.startswith("/") or text.endswith("/"):
            return None
        if self._runtime.is_timed_out(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime)
        if text not in self._compiled:
            self._runtime.enter_regex(text)
            try:
                self._compiled[text] = _compiled(*pattern_and_flags(text))
            finally:
                self._runtime.leave_regex()
        if self._compiled[text] and self._runtime.is_untried(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime, is_untried=True)
        return RegexKey(text, self._compiled[text], self._runtime) if self._compiled[text] else None

    def _needles(self, key: Key) -> Iterable[tuple[str, Fold, bool]]:
        if key.is_regex:
            return [(each, _casefolded, False) for each in key.regex.literals] if key.regex else ()
        return ((key.needle, lowered if key.whole_word else squeezed, False),) if key.can_match else ()

    def first_regex_match(self, keys: Sequence[Key], texts: Iterable[str]) -> tuple[Key, int] | None:
        """Returns the key that matches, and in which text. Each pattern tried replaces the first key."""
        written = [key.text for key in keys]
        for number, text in enumerate(texts):
            if all(each[:1] == each[-1:] == "/" for each in written):
                return None
            for each in written:
                if each[:1] == each[-1:] == "/":
                    continue
                if (key := self.regex_key(each)) is None:
                    return None
                written[0] = pattern_and_flags(each)[0]
                if key.is_in(text):
                    return key, number
        return None
