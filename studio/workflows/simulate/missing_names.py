"""The names that recur in a project's chats and have no entry."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ahocorasick_rs import AhoCorasick, MatchKind

from studio.analysis.evidence import MOST_QUOTES, Quote, quote
from studio.common.english import shortened
from studio.common.word_frequency import EVERYDAY, VERY_COMMON, commonness, language_of
from studio.common.words import WORD
from studio.lore import fields
from studio.lore.chat import Transcript
from studio.lore.entry import Entry
from studio.lore.suggestions import proper_names

_LEAST_MESSAGES = 2
_CAPITALISES_NOUNS = "de"


@dataclass(frozen=True)
class NameSearch:
    chats: tuple[Transcript, ...]
    entries: tuple[Entry, ...]
    speakers: tuple[str, ...]  # besides those of the messages


@dataclass
class MissingName:
    name: str
    messages: int = 0
    chats: int = 0
    quotes: list[Quote] = field(default_factory=list)


def missing_names(search: NameSearch, checkpoint: Callable[[], None]) -> list[MissingName]:
    """Returns the most frequent first."""
    texts = [[each.text for each in chat.messages if not each.hidden] for chat in search.chats]
    known, wanted = _KnownNames(search), set()
    for chat in texts:
        language = language_of(chat)
        checkpoint()
        most_common = 0 if language == _CAPITALISES_NOUNS else VERY_COMMON
        names = proper_names("\n".join(chat))
        checkpoint()
        wanted |= {
            name
            for name in names
            if commonness(name, language) <= most_common and not known.has(name, language)
        }
    for chat in texts:  # one stray capital does not make a name of a word that another chat writes small
        checkpoint()
        words = set(WORD.findall("\n".join(chat)))
        wanted = {name for name in wanted if name.lower() not in words}
    found = _counted(sorted(wanted), search, checkpoint) if wanted else ()
    return sorted(
        (each for each in found if each.messages >= _LEAST_MESSAGES), key=lambda each: -each.messages
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.casefold()))


def _phrases(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (
        words[start:end]
        for start in range(len(words))
        for end in range(start + 1, min(start + 6, len(words)) + 1)
    )


class _KnownNames:
    def __init__(self, search: NameSearch) -> None:
        speakers = {*search.speakers, *(each.name for chat in search.chats for each in chat.messages)}
        titles = (entry.get(fields.TITLE) for entry in search.entries)
        self._whole = {_words(key) for entry in search.entries for key in entry.get(fields.KEYS)}
        self._whole |= {(word,) for name in speakers for word in _words(name)}
        self._parts = {phrase for name in (*titles, *speakers) for phrase in _phrases(_words(name))}

    def has(self, name: str, language: str) -> bool:
        """“Captain Oda” has the entry of the key “Oda”, but the key “fire” is not for “Fire Temple”."""
        words = _words(name)
        return (
            words in self._parts
            or words in self._whole
            or any(
                phrase in self._whole and commonness(" ".join(phrase), language) < EVERYDAY
                for phrase in _phrases(words)
            )
        )


def _counted(names: list[str], search: NameSearch, checkpoint: Callable[[], None]) -> list[MissingName]:
    found, automaton = list(map(MissingName, names)), AhoCorasick(names, MatchKind.LeftmostLongest)
    for chat in search.chats:
        in_chat: Counter[int] = Counter()
        prefix = f"{shortened(chat.chat.name)}, message" if len(search.chats) > 1 else "Message"
        for number, message in enumerate((each for each in chat.messages if not each.hidden), 1):
            checkpoint()
            text = message.text
            spans = {
                at: (start, end)
                for at, start, end in reversed(automaton.find_matches_as_indexes(text))
                if not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha())
            }
            in_chat.update(spans.keys())
            for at, span in spans.items():
                if len(found[at].quotes) < MOST_QUOTES:
                    found[at].quotes.append(quote(message.id, f"{prefix} {number:,}", text, span))
        for at, messages in in_chat.items():
            found[at].messages += messages
            found[at].chats += 1
    return found
