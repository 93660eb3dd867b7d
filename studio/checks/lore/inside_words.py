"""Keys that also fire inside longer words."""

from collections import defaultdict
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.checks.remedies import as_whole_words, change_settings_file, remove_keys
from studio.common.english import quoted
from studio.common.word_frequency import everyday_words
from studio.common.words import HANGUL, UNSPACED
from studio.lore import fields
from studio.lore.features import Feature

INSIDE_WORDS = Rule(
    "key-inside-words", Severity.WARNING, "Key fires inside other words", presumes_firing=True
)
ASCII_WORD_RULE = Rule("ascii-word-rule", Severity.HINT, "Whole words knows only ASCII", presumes_firing=True)

_SHORT = 4
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "r", "er", "ers", "y", "ly", "en")
_LONGEST_ENDING = 3  # a key at the start of a word this much longer is taken for its stem
_MOST_PLACES = 20  # words that are kept for one key
_STOP_WORD = 6  # on the Zipf scale; such a key is blamed as a common word

_Manner = tuple[str, bool, bool]  # entries that read a key alike are tried as one


@check(Scope.BOOK)
def inside_words(book: CheckedBook) -> Iterator[Problem]:
    keyed = [item for item in book.items if not item.is_constant]
    has_ascii_rule = Feature.ASCII_WORDS in book.host.features
    words = _words_of(book, has_parts=not all(item.whole_words for item in keyed))
    hides_whole_words = has_ascii_rule and not all(map(str.isascii, words))
    suspects: defaultdict[str, dict[_Manner, CheckedEntry]] = defaultdict(dict)
    for item in keyed:
        book.context.runtime.checkpoint()
        for key in item.keys:
            if (hides_whole_words if item.whole_words else len(key) <= _SHORT) and _may_hide(book, key):
                suspects[key.lower()][key, item.case_sensitive, item.whole_words] = item
    places = _hiding_places(book, suspects, words) if suspects else {}
    for item in keyed:
        book.context.runtime.checkpoint()
        own, found = set(map(str.lower, item.keys)), {}
        for key in item.keys:
            around = places.get((key, item.case_sensitive, item.whole_words), ())
            if word := next((each for each in around if each not in own), ""):
                found[key] = word
        if found:
            yield _inside(item, found)
        elif item.whole_words and has_ascii_rule:
            yield from _beyond_ascii(item)


def _words_of(book: CheckedBook, *, has_parts: bool) -> list[str]:
    """Returns the chats' words, or else everyday words and the book's own. The commonest come first."""
    if book.evidence:
        words = [word for word, _ in book.evidence.words.most_common()]
    elif has_parts or not all(item.text.isascii() for item in book.items):
        words = [*everyday_words(book.language), *sorted(set(map(str.lower, book.words_as_written)))]
    else:
        return []
    # A whole word hides only beside a letter outside ASCII.
    return [word for word in words if (has_parts or not word.isascii()) and not UNSPACED.search(word)]


def _may_hide(book: CheckedBook, key: str) -> bool:
    return key.isalpha() and not HANGUL.search(key) and book.commonness(key) < _STOP_WORD


def _hiding_places(
    book: CheckedBook, suspects: dict[str, dict[_Manner, CheckedEntry]], words: list[str]
) -> dict[_Manner, list[str]]:
    needles = list(suspects)
    search = AhoCorasick(needles)
    places: defaultdict[_Manner, list[str]] = defaultdict(list)
    for word in words:
        book.context.runtime.checkpoint()
        for number, start, end in search.find_matches_as_indexes(word, overlapping=True):
            if not (start == 0 and _is_inflection(needles[number], word[end:])):
                for manner, item in suspects[needles[number]].items():
                    if len(places[manner]) < _MOST_PLACES and item.matches(manner[0], word):
                        places[manner].append(word)
    return places


def _is_inflection(stem: str, ending: str) -> bool:
    if not stem.isascii():
        return len(ending) < _LONGEST_ENDING
    return ending.removeprefix(stem[-1]) in _ENDINGS


def _inside(item: CheckedEntry, found: dict[str, str]) -> Problem:
    (key, word), book = next(iter(found.items())), item.book
    fixes: list[Fix | None]
    if item.whole_words:
        why = f"{book.host.label}’s whole-word rule knows only ASCII letters."
        fixes = as_whole_words(item, found)
    elif item.has(Feature.OWN_WHOLE_WORDS):
        why = "Whole words is off."
        is_enough = "".join((*found, *found.values())).isascii()
        switch = item.fix("Match whole words", (fields.WHOLE_WORDS, True), safe=True)
        fixes = [switch] if is_enough else as_whole_words(item, found)
    else:
        file = book.host.settings_file
        why = f"Whole words is off in {file.name}." if file else "Whole words is off in the profile."
        fixes = [change_settings_file(book, "Match whole words", fields.WHOLE_WORDS.name, True)]
    message = f"{quoted(key)} also fires inside {quoted(word)}. {why}"
    if book.evidence:
        message += f" That word is in {book.evidence.share(book.evidence.words[word])}."
    return item.problem(INSIDE_WORDS, message, [*fixes, *remove_keys(item, found)], cause=why)


def _beyond_ascii(item: CheckedEntry) -> Iterator[Problem]:
    """With no word at hand to show the fault, this reports it only where it is likely to matter."""
    asked, book = item.entry.get(fields.WHOLE_WORDS) is True, item.book
    limit = f"{book.host.label}’s whole-word rule knows only ASCII letters."
    keys = [
        key for key in item.keys if not key.isascii() and key.isalpha() and book.commonness(key) < _STOP_WORD
    ]
    keys = [
        key for key in keys if (not book.evidence or book.evidence.holding(key)) and item.matches(key, key)
    ]
    unspaced = [key for key in keys if UNSPACED.search(key) or HANGUL.search(key)]
    spaced = [key for key in keys if key not in unspaced and not any(map(str.isascii, key))]
    if found := [key for key in unspaced if asked or len(key) == 1]:
        message = (
            f"{limit} {quoted(found[0])} still fires inside"
            " longer words, and does not match beside a Latin letter or a digit."
        )
        is_safe = not any(map(str.isascii, item.keys))
        fix = item.fix("Switch whole words off", (fields.WHOLE_WORDS, False), safe=is_safe)
        yield item.problem(ASCII_WORD_RULE, message, [fix], cause="unspaced")
    elif found := [key for key in spaced if asked or len(key) <= _SHORT]:
        message = f"{limit} {quoted(found[0])} fires inside longer words."
        yield item.problem(ASCII_WORD_RULE, message, as_whole_words(item, found), cause="alphabet")
