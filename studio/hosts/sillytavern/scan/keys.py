"""Keys, and where each matches in a text."""

import re
import string
from collections.abc import Iterator
from functools import cached_property

from studio.engine.javascript.regex import JsRegex
from studio.engine.javascript.regex_risk import Risk, risk_of
from studio.engine.javascript.values import SURROGATE, WHITE_SPACE, code_point_span, to_units
from studio.engine.keys import LoadedKey, Span
from studio.engine.runtime import Runtime

WORD_CHARACTERS = frozenset(string.ascii_letters + string.digits + "_")
_WHITE_SPACE = re.compile(f"[{WHITE_SPACE}]")
# Such a key can match across two pieces of the scan text, or half of an emoji.
_UNINDEXABLE = re.compile("[\n\x01\ud800-\udfff]")


class Haystack:
    """A text to search, with its lower-case form at hand."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    def span_before_lowering(self, start: int, end: int) -> Span:
        """Only “İ” changes length: it becomes two characters."""
        at = self.text.find("İ") if len(self.lowered) > len(self.text) else -1
        while 0 <= at < end:
            start -= at < start
            end -= at + 1 < end
            at = self.text.find("İ", at + 1)
        return start, end


class Key(LoadedKey):
    __slots__ = ("is_indexed", "is_settled_by_index")

    def spans_in(self, text: str) -> Iterator[Span]:
        return self.spans(Haystack(text))

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        raise NotImplementedError

    def find(self, haystack: Haystack) -> Span | None:
        return next(self.spans(haystack), None)


class PlainKey(Key):
    __slots__ = ()

    def __init__(self, text: str, case_sensitive: bool, whole_words: bool) -> None:
        is_word = text.isalnum()
        self.text = text
        self.owners = []
        self.needle = text if case_sensitive else text.lower()
        self.case_sensitive = case_sensitive
        self.whole_word = whole_words and (is_word or not _WHITE_SPACE.search(text))
        self.is_indexed = self.is_settled_by_index = is_word or (bool(text) and not _UNINDEXABLE.search(text))

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        text = haystack.text if self.case_sensitive else haystack.lowered
        by_units = not self.is_indexed and SURROGATE.search(self.needle)
        subject, needle = (to_units(text), to_units(self.needle)) if by_units else (text, self.needle)
        start = subject.find(needle)
        while start >= 0:
            span = start, start + len(needle)
            if not self.whole_word or _stands_alone(subject, *span):
                span = code_point_span(text, *span) if by_units else span
                yield span if self.case_sensitive else haystack.span_before_lowering(*span)
                if not needle:
                    return
            start = subject.find(needle, start + 1)


class RegexKey(Key):
    __slots__ = ("_runtime", "is_untried", "regex")
    is_regex = True

    def __init__(
        self, text: str, regex: JsRegex | None, runtime: Runtime, *, is_untried: bool = False
    ) -> None:
        self.text = text
        self.owners = []
        self.regex = regex
        self.is_untried = is_untried
        self.whole_word = False
        self.is_indexed = regex is None or bool(regex.literals)
        self.is_settled_by_index = bool(
            regex and regex.literals and regex.stays_in_piece and risk_of(text) is not Risk.HIGH
        )
        self._runtime = runtime

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        """Yields only the first, since looking further could take for ever where the scan itself did not."""
        if self.regex is None:
            return
        self._runtime.enter_regex(self.text, len(haystack.text))
        try:
            span = self.regex.find(haystack.text)
        finally:
            self._runtime.leave_regex()
        if span:
            yield span


def _stands_alone(text: str, start: int, end: int) -> bool:
    return text[end : end + 1] not in WORD_CHARACTERS and not (start and text[start - 1] in WORD_CHARACTERS)
