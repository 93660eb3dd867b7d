"""Why an entry stayed silent, and what nearly fired it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from studio.common.english import counted, listed, quoted
from studio.engine.results import Mark
from studio.formats.terva.entry import ENCODING_ERROR, FILE_ERROR
from studio.formats.terva.golang import is_word
from studio.hosts.terva.keys import Key
from studio.hosts.terva.loaded_lore import LoadedEntry, TervaLore
from studio.hosts.terva.match_locations import Scanned, name_of
from studio.hosts.terva.scan import MOST_PASSES, ChatText, Turn


class Miss(NamedTuple):
    reason: str
    sentence: str
    marks: tuple[Mark, ...] = ()
    related: tuple[str, ...] = ()


def why_not_loaded(rule: LoadedEntry, collection: TervaLore) -> Miss:
    entry, lorebook = rule.entry, rule.bound.lorebook
    if collection.discovery.is_untrusted(rule.bound):
        return Miss("untrusted", "Not loaded: its book belongs to the workspace, which is not trusted")
    if rule.is_in_card and collection.card_fault:
        culprit, field = collection.card_fault
        sentence = f"terva refuses the whole card: “{field}” of {quoted(culprit.label)} has the wrong type"
        return Miss("card-rejected", sentence, related=(culprit.id,))
    if not rule.lore.enabled:
        if error := entry.values.get(FILE_ERROR):
            return Miss("file-rejected", f"Switched off, because terva rejected its file: {error}")
        return Miss("disabled", "Switched off")
    if not lorebook.book.enabled:
        return Miss("disabled", f"Its book {quoted(lorebook.book.name)} is switched off")
    if folder := next((each for each in lorebook.folder_path(entry) if not each.enabled), None):
        return Miss("disabled", f"Its folder {quoted(folder.name)} is switched off")
    if not rule.is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        return Miss("file-rejected", f"terva skips its file: {error}")
    if not rule.lore.content:
        return Miss("no-text", "Has no text, so terva does not load it")
    return Miss("no-keys", "Has no keys, and is not always on")


class NearMisses:
    def __init__(self, turn: Turn, chat: ChatText, rule: LoadedEntry) -> None:
        self._turn, self._chat, self._rule = turn, chat, rule
        self._hits = turn.collection.index.hits
        self._scanned = Scanned(chat, turn.window(rule), turn.feeders(MOST_PASSES - 1))

    def all(self) -> list[Miss]:
        """The most telling first; never empty."""
        return [*self.of_keys(self._rule.keys)] or [self._no_match()]

    def of_keys(self, keys: Sequence[Key]) -> Iterator[Miss]:
        for find in (self._nearly_spelled, self._in_unread_entry, self._said_too_early, self._in_a_name):
            yield from filter(None, map(find, dict.fromkeys(keys)))

    def _no_match(self) -> Miss:
        reach = len(self._scanned.lines)
        where = "the last message" if reach == 1 else f"the last {reach:,} messages"
        keys = listed([quoted(key.text) for key in dict.fromkeys(self._rule.keys)], "or")
        return Miss("no-match", f"No {keys} in {where}")

    def _nearly_spelled(self, key: Key) -> Miss | None:
        looser = (
            ("letter-case", "letter case", False, key.whole_word),
            ("whole-words", "whole words", key.case_sensitive, False),
            ("letter-case", "letter case and whole words", False, False),
        )
        for reason, cause, case_sensitive, whole_words in looser:
            loose = Key(key.text, case_sensitive, whole_words)
            if seen := self._scanned.sight([loose]):
                word = _word_around(seen.text, *next(loose.spans(seen.text)))
                sentence = f"{quoted(word)} in {seen.where} misses {quoted(key.text)} because of {cause}"
                related = (seen.feeder.entry.id,) if seen.feeder else ()
                return Miss(reason, sentence, self._scanned.marks([loose]), related)
        return None

    def _in_unread_entry(self, key: Key) -> Miss | None:
        for source in (*self._turn.active, *self._turn.collection.constants):
            if key in self._hits(source.lore.content) and (why := self._why_unread(source)):
                sentence = f"{quoted(key.text)} is in the text of {name_of(source)}, {why}"
                return Miss("no-recursion", sentence, related=(source.entry.id,))
        return None

    def _why_unread(self, source: LoadedEntry) -> str:
        if source.lore.constant:
            return "but terva never scans an entry that is always on"
        if not self._turn.collection.settings.recursive:
            return "but recursion is off"
        if source.lore.prevent_recursion:
            return "which fires no others"
        if self._rule.lore.exclude_recursion:
            return "but only the chat can fire this entry"
        return f"but the scan ends after pass {MOST_PASSES}"

    def _said_too_early(self, key: Key) -> Miss | None:
        lines = self._turn.lines
        for line in reversed(range(lines - len(self._scanned.lines))):
            if key in self._hits(self._chat.lines[line]):
                ago = counted(lines - line, "message")
                sentence = f"{quoted(key.text)} was said {ago} ago; scan depth is {self._rule.depth:,}"
                return Miss("too-long-ago", sentence, Scanned(self._chat, [line], ()).marks([key]))
        return None

    def _in_a_name(self, key: Key) -> Miss | None:
        speakers = (self._chat.messages[self._chat.numbers[line]].name for line in self._scanned.lines)
        if any(map(key.is_in, speakers)):
            return Miss("speaker-name", f"{quoted(key.text)} is a speaker’s name, and terva scans no names")
        return None


def _word_around(text: str, start: int, end: int) -> str:
    """Within reason: in a script without spaces, the whole sentence is one word."""
    earliest, latest = max(start - 12, 0), end + 12
    while start > earliest and is_word(text[start - 1]):
        start -= 1
    while end < latest and is_word(text[end : end + 1]):
        end += 1
    return text[start:end]
