"""Makes SillyTavern's keys, and tells the index how to find each."""

from collections.abc import Iterable

from studio.engine.javascript.regex import JsRegex, parse_regex
from studio.engine.javascript.values import SURROGATE
from studio.engine.keys import Fold, KeyIndex
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.scan.keys import WORD_CHARACTERS, Key, PlainKey, RegexKey


class SillyTavernIndex(KeyIndex[Key]):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(WORD_CHARACTERS.__contains__)
        self._runtime = runtime
        self._regexes: dict[str, JsRegex | None] = runtime.memo("regexes")
        self._settled_regexes: set[Key] = set()  # a hit on one of their literals is not yet a match

    def new_key(self, text: str, case_sensitive: bool, whole_words: bool) -> Key:
        regex = self._regex_key(text) if text[:1] == "/" else None
        if regex and regex.is_settled_by_index:
            self._settled_regexes.add(regex)
        return regex or PlainKey(text, case_sensitive, whole_words)

    def _needles(self, key: Key) -> Iterable[tuple[str, Fold, bool]]:
        if key.is_regex or not key.is_indexed:
            return [(literal, str.casefold, False) for literal in key.regex.literals] if key.regex else ()
        is_one_word = key.whole_word and key.needle.isascii() and key.needle.isalnum()
        return ((key.needle, str if key.case_sensitive else str.lower, is_one_word),)

    def _search(self, text: str) -> frozenset[Key]:
        # No indexed key holds U+0001, and like a surrogate it ends a word.
        found = super()._search(text if text.isascii() else SURROGATE.sub("\x01", text))
        missed = [key for key in found & self._settled_regexes if not key.is_in(text)]
        return found.difference(missed) if missed else found

    def _regex_key(self, text: str) -> RegexKey | None:
        if self._runtime.is_timed_out(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime)
        if text not in self._regexes:
            self._runtime.enter_regex(text)
            try:
                self._regexes[text] = parse_regex(text)
            finally:
                self._runtime.leave_regex()
        regex = self._regexes[text]
        if regex and self._runtime.is_untried(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime, is_untried=True)
        return RegexKey(text, regex, self._runtime) if regex else None
