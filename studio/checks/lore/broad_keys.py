"""Keys that fire far more often than their author means."""

from collections import defaultdict
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.common.english import listed, quoted
from studio.common.words import EVERYDAY, HANGUL, SMALL_TALK, UNSPACED, VERY_COMMON, WORD
from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import Feature
from studio.lore import fields
from studio.lore.fields import Logic

COMMON_WORD = Rule("common-word-key", Severity.WARNING, "Key is a very common word")
OWN_NAME = Rule("own-name-key", Severity.WARNING, "Key is a speaker’s name")
INSIDE_WORDS = Rule("key-inside-words", Severity.WARNING, "Key fires inside other words")
ASCII_WORD_RULE = Rule("ascii-word-rule", Severity.HINT, "Whole words knows only ASCII")

_SHORT = 4
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "r", "er", "ers", "y", "ly", "en")
_LONGEST_ENDING = 3  # a key at the start of a word this much longer is taken for its stem
_MARKS = frozenset(".,!?\"'*")
_NAME_MACROS = {"{{char}}": "character", "<bot>": "character", "<char>": "character"}
_NAME_MACROS |= {"{{user}}": "user", "<user>": "user"}


@check(Scope.KEYED_ENTRY)
def common_words(item: CheckedEntry) -> Iterator[Problem]:
    if _is_held_back(item) or not (common := [key for key in item.keys if _is_common(item, key)]):
        return
    verb = "is" if len(common) == 1 else "are"
    message = (
        f"{listed(list(map(quoted, common)))} {verb} in almost any message, so it fires on nearly every turn."
    )
    yield item.problem(COMMON_WORD, message, _remove(item, common), cause=common[0].lower())


@check(Scope.KEYED_ENTRY)
def own_names(item: CheckedEntry) -> Iterator[Problem]:
    if _is_held_back(item) or not (found := dict(_names_among_keys(item))):
        return
    (key, whose), host = next(iter(found.items())), item.book.host.label
    if item.book.lore.scans_names:
        outcome = f"{host} scans it before each of their messages, so the entry is as good as always on"
    else:
        outcome = "The entry fires whenever someone says it"
    message = f"{quoted(key)} matches the {whose}’s own name. {outcome}."
    yield item.problem(OWN_NAME, message, cause=whose)


@check(Scope.BOOK)
def inside_words(book: CheckedBook) -> Iterator[Problem]:
    suspects: defaultdict[str, list[tuple[CheckedEntry, str]]] = defaultdict(list)
    context, words = book.context, _words_of(book)
    has_ascii_rule = Feature.ASCII_WORDS in book.host.features
    hides_whole_words = has_ascii_rule and not all(map(str.isascii, words))
    for item in book.items:
        context.runtime.checkpoint()
        for key in () if item.is_constant else item.keys:
            if (hides_whole_words if item.whole_words else len(key) <= _SHORT) and _may_hide(key):
                suspects[key.lower()].append((item, key))
    found = dict(_hiding_places(suspects, words, context)) if suspects else {}
    for item in book.items:
        context.runtime.checkpoint()
        if item in found:
            yield _inside(item, *found[item])
        elif item.whole_words and has_ascii_rule and not item.is_constant:
            yield from _beyond_ascii(item)


def _is_held_back(item: CheckedEntry) -> bool:
    """A broad key is the usual way to leave the choice to another rule."""
    needs_more = bool(item.secondary) and item.logic in (Logic.AND_ANY, Logic.AND_ALL)
    return needs_more or item.rolls or item.waits_for_recursion


def _is_common(item: CheckedEntry, key: str) -> bool:
    if item.is_regex(key):
        return all(item.matches(key, text) for text in SMALL_TALK)
    return key in _MARKS or item.folded(key).replace("’", "'") in VERY_COMMON


def _remove(item: CheckedEntry, unwanted: list[str]) -> Fix | None:
    written = item.entry.get(fields.KEYS)
    kept = [key for key in written if trim(key) not in unwanted]
    if len(kept) == len(written) or not any(map(trim, kept)):
        return None
    return item.fix("Remove the key" if len(unwanted) == 1 else "Remove those keys", (fields.KEYS, kept))


def _names_among_keys(item: CheckedEntry) -> Iterator[tuple[str, str]]:
    book = item.book
    if item.has(Feature.MACROS):
        for key in item.entry.get(fields.KEYS):
            if whose := _NAME_MACROS.get(trim(key).lower()):
                yield key, whose
    for whose, names in (("character", book.scope.characters), ("user", book.scope.users)):
        for name in names:
            lowered = name.lower()
            for key in item.keys:
                if key[0] == "/":
                    is_name = item.matches(key, name) and not _is_common(item, key)
                else:
                    is_name = key.lower() in lowered and _is_word_of(key.lower(), lowered)
                    is_name = is_name and item.matches(key, name) and key.lower() not in VERY_COMMON
                if is_name:
                    yield key, whose


def _is_word_of(key: str, name: str) -> bool:
    return key == name or f" {key} " in f" {' '.join(WORD.findall(name))} "


def _words_of(book: CheckedBook) -> list[str]:
    """Returns everyday words, and those of the book's own texts where they could tell anything."""
    by_parts = not all(item.whole_words for item in book.items)
    chunks: set[str] = set()
    for item in book.items:
        book.context.runtime.checkpoint()
        if by_parts or not item.text.isascii():
            chunks.update(item.text.lower().split())
    own = {word for word in WORD.findall(" ".join(chunks)) if not UNSPACED.search(word)}
    return [*sorted(EVERYDAY), *sorted(own - EVERYDAY)]


def _may_hide(key: str) -> bool:
    return key.isalpha() and key.lower() not in VERY_COMMON and not HANGUL.search(key)


def _hiding_places(
    suspects: dict[str, list[tuple[CheckedEntry, str]]], words: list[str], context: CheckContext
) -> Iterator[tuple[CheckedEntry, tuple[str, str]]]:
    needles, seen = list(suspects), set()
    # Entries that read a key alike are tried as one, until they are reported.
    waiting: list[dict[tuple[str, bool, bool], list[CheckedEntry]]] = [{} for _ in needles]
    for alike, pairs in zip(waiting, suspects.values(), strict=True):
        for item, key in pairs:
            alike.setdefault((key, item.case_sensitive, item.whole_words), []).append(item)
    search = AhoCorasick(needles)
    for word in words:
        context.runtime.checkpoint()
        for number, start, end in search.find_matches_as_indexes(word, overlapping=True):
            if start == 0 and _is_inflection(needles[number], word[end:]):
                continue
            for (key, _, _), items in waiting[number].items():
                if items and items[0].matches(key, word):
                    found = [
                        item for item in items if item not in seen and word not in map(str.lower, item.keys)
                    ]
                    seen.update(found)
                    items[:] = [item for item in items if item not in seen]
                    yield from ((item, (key, word)) for item in found)


def _is_inflection(stem: str, ending: str) -> bool:
    if not stem.isascii():
        return len(ending) < _LONGEST_ENDING
    return ending.removeprefix(stem[-1]) in _ENDINGS


def _inside(item: CheckedEntry, key: str, word: str) -> Problem:
    host, fix = item.book.host, None
    if item.whole_words:
        why = f"{host.label}’s whole-word rule takes only ASCII letters for part of a word"
    elif item.has(Feature.OWN_WHOLE_WORDS):
        why = "whole words is off"
        if key.isascii() and word.isascii():
            fix = item.fix("Match whole words", (fields.WHOLE_WORDS, True))
    else:
        why = f"whole words is off in {host.settings_file.name if host.settings_file else 'the profile'}"
    message = f"{quoted(key)} also fires inside {quoted(word)}, because {why}."
    return item.problem(INSIDE_WORDS, message, fix, cause=why)


def _beyond_ascii(item: CheckedEntry) -> Iterator[Problem]:
    """With no word at hand to show the fault, this reports it only where it is likely to matter."""
    asked = item.entry.get(fields.WHOLE_WORDS) is True
    limit = f"{item.book.host.label}’s whole-word rule knows only ASCII"
    for key in item.keys:
        if key.isascii() or not key.isalpha() or key.lower() in VERY_COMMON:
            continue
        is_unspaced = bool(UNSPACED.search(key) or HANGUL.search(key))
        if is_unspaced and (asked or len(key) == 1):
            message = (
                f"{limit}: {quoted(key)} still fires inside"
                " longer words, and misses beside a Latin letter or a digit."
            )
            fix = item.fix("Switch whole words off", (fields.WHOLE_WORDS, False))
            is_safe = not any(map(str.isascii, item.keys))
            yield item.problem(ASCII_WORD_RULE, message, fix if is_safe else None, cause="unspaced")
            return
        if not is_unspaced and not any(map(str.isascii, key)) and (asked or len(key) <= _SHORT):
            message = f"{limit}, so {quoted(key)} fires inside longer words."
            yield item.problem(ASCII_WORD_RULE, message, cause="alphabet")
            return
