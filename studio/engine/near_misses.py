"""Why an entry stayed silent, and what nearly fired it. A host supplies the facts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studio.common.english import counted, figure, listed, quoted
from studio.common.near_spellings import Difference, near_spellings
from studio.common.word_frequency import ENGLISH, commonness, language_of
from studio.engine.explanations import MatchLocation, ScannedText
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.results import Explanation, Mark, Outcome

_MOST_LETTERS_AROUND = 12  # outside ASCII, since in a script without spaces a whole sentence is one word
_DIFFERENCES = {
    Difference.SPACING: (
        "spacing",
        "{seen} does not match {key} because of a hyphen, space, apostrophe or accent",
    ),
    Difference.PLURAL: ("plural", "{seen} does not match {key} because only one of them is plural"),
    Difference.SLIP: ("spelling", "{seen} does not match {key} because of its spelling"),
}
_LANGUAGE_SAMPLE = 30  # messages
# A short invented name is often one letter away from a familiar word, as “Rell” is from “well”.
_SHORT_NAME, _FAMILIAR = 5, 4.0


class Miss(NamedTuple):
    reason: str
    sentence: str
    marks: tuple[Mark, ...] = ()
    related: tuple[str, ...] = ()

    def explanation(self, item: LoadedEntry, tokens: int, notes: Iterable[str]) -> Explanation:
        return Explanation(
            entry_id=item.entry.id, outcome=Outcome.SILENT, tokens=tokens, notes=(*notes,), **self._asdict()
        )


SWITCHED_OFF = Miss("disabled", "Switched off")
NO_KEYS = Miss("no-keys", "Has no keys, and is not constant")


def shut_off(item: LoadedEntry) -> Miss | None:
    """Names the entry's book or folder, if one of them is switched off."""
    book = item.lorebook.book
    if not book.enabled:
        return Miss("disabled", f"Its book {quoted(book.name)} is switched off")
    folder = next((each for each in item.lorebook.folder_path(item.entry) if not each.enabled), None)
    return Miss("disabled", f"Its folder {quoted(folder.name)} is switched off") if folder else None


@dataclass
class NearMisses(ABC):
    """Searches one turn for what nearly matched one entry's keys."""

    lore: LoadedLore
    item: LoadedEntry
    scanned: ScannedText
    lines: Sequence[str]  # the chat's messages as the host scans them, oldest first
    window: range  # those of the lines that it scanned for this entry
    depth: float
    fired: Sequence[LoadedEntry]

    @abstractmethod
    def _scan_of_line(self, line: int) -> ScannedText: ...

    @abstractmethod
    def _why_scan_ended(self) -> str:
        """Says why the text of an entry that may fire others was not scanned for this one."""

    def all(self) -> list[Miss]:
        """Returns at least one miss, the most telling first."""
        keys = listed([quoted(key.text) for key in dict.fromkeys(self.item.keys)], "or")
        count = len(self.window)
        sentence = (
            f"No {keys} in the last message" if count == 1 else f"No {keys} in the last {count:,} messages"
        )
        return [*self.of_keys(self.item.keys)] or [Miss("no-match", sentence)]

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        """The keys must be ones that did not match."""
        for find in (self._nearly_spelled, self._in_unread_entry, self._said_too_early):
            yield from filter(None, map(find, dict.fromkeys(keys)))

    def _nearly_spelled(self, key: LoadedKey) -> Miss | None:
        if key.is_regex:
            return None
        looser = (
            ("letter-case", "letter case", False, key.whole_word),
            ("whole-words", "whole words", key.case_sensitive, False),
            ("letter-case", "letter case and whole words", False, False),
        )
        for reason, cause, case_sensitive, whole_words in looser:
            loose = self.lore.index.new_key(key.text, case_sensitive, whole_words)
            if seen := self.scanned.locate(loose):
                sentence = (
                    f"{self._word_at(seen)} {seen.where} does not match {quoted(key.text)} because of {cause}"
                )
                related = (seen.feeder.entry.id,) if seen.feeder else ()
                return Miss(reason, sentence, self.scanned.marks([loose]), related)
        return self._spelled_otherwise(key)

    def _spelled_otherwise(self, key: LoadedKey) -> Miss | None:
        found = (
            (near.difference, near.slips, -line, self.lines[line][near.start : near.end])
            for line in self.window
            for near in near_spellings(key.text, self.lines[line])
        )
        for difference, _, line, words in sorted(found):
            if difference is Difference.SLIP and self._is_another_word(words, key.text):
                continue
            scanned = self._scan_of_line(-line)
            for said in (self.lore.index.new_key(words, True, whole) for whole in (True, False)):
                if (marks := scanned.marks([said])) and (seen := scanned.locate(said)):
                    reason, sentence = _DIFFERENCES[difference]
                    return Miss(reason, sentence.format(seen=seen, key=quoted(key.text)), marks)
        return None

    def _is_another_word(self, said: str, key: str) -> bool:
        """Tells “kind” beside “king”, or another entry's key, from a slip."""
        if any(each.text.casefold() == said.casefold() for each in self.lore.index.hits(said)):
            return True
        recent = range(self.window.stop)[-_LANGUAGE_SAMPLE:]
        languages = {language_of(self.lines[line] for line in reversed(recent)), ENGLISH}

        def known(word: str) -> float:
            return max(commonness(word, language) for language in languages)

        pairs = zip(said.casefold().split(), key.casefold().split(), strict=False)
        return all(
            known(one) and (known(other) or (len(other) <= _SHORT_NAME and known(one) >= _FAMILIAR))
            for one, other in pairs
            if one != other
        )

    def _in_unread_entry(self, key: LoadedKey) -> Miss | None:
        for source in self.fired:
            if source is not self.item and self.lore.holds(source.text, key, "\x01"):
                sentence = f"{quoted(key.text)} is in the text of {source.label}. {self._why_unread(source)}"
                return Miss("no-recursion", sentence, related=(source.entry.id,))
        return None

    def _why_unread(self, source: LoadedEntry) -> str:
        if not self.lore.recursion_is_on:
            return "Recursion is off"
        return "That entry fires no others" if source.prevents_recursion else self._why_scan_ended()

    def _said_too_early(self, key: LoadedKey) -> Miss | None:
        for line in reversed(range(self.window.start)):
            if self.lore.holds(self.lines[line], key, "\x01"):
                scanned = self._scan_of_line(line)
                words = seen.words if (seen := scanned.locate(key)) else quoted(key.text)
                ago = counted(self.window.stop - line, "message")
                sentence = f"{words} was said {ago} ago; scan depth is {figure(self.depth)}"
                return Miss("too-long-ago", sentence, scanned.marks([key]))
        return None

    def _word_at(self, seen: MatchLocation) -> str:
        def belongs(at: int, distance: int) -> bool:
            letter = seen.text[at : at + 1]
            return self.lore.index.is_word(letter) and (letter.isascii() or distance < _MOST_LETTERS_AROUND)

        start, end = seen.span
        while start and belongs(start - 1, seen.span[0] - start):
            start -= 1
        while belongs(end, end - seen.span[1]):
            end += 1
        return quoted(seen.text[start:end])
