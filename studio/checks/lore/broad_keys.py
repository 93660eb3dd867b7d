"""Keys that fire far more often than their author means. Where there are chats, they decide."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.checks.remedies import always_on, remove_keys
from studio.common.english import listed, quoted
from studio.common.word_frequency import ENGLISH, EVERYDAY, VERY_COMMON, is_plain_english
from studio.common.words import SMALL_TALK, WORD
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.fields import Logic

COMMON_WORD = Rule("common-word-key", Severity.WARNING, "Key is a very common word", presumes_firing=True)
OWN_NAME = Rule("own-name-key", Severity.WARNING, "Key is a speaker’s name", presumes_firing=True)
EVERYDAY_NAME = Rule("everyday-name-key", Severity.WARNING, "Name is an everyday word", presumes_firing=True)

# On the Zipf scale. Below the first are words that are fair subjects of lore, such as "house" and "war".
_IN_ANY_CHAT, _KNOWN_WORD = 5.75, 3.5
# A key that is this common is blamed once it is in this share of the messages, and in this many.
_TOO_OFTEN = ((VERY_COMMON, 0.1, 1), (EVERYDAY, 0.4, 8), (0, 0.8, 20))
_NEARLY_ALWAYS = 0.6  # of the messages, since a scan reads more than one
_SELDOM_A_NAME, _NEVER_A_NAME = 5.9, 6.5  # "Back" and "Will" are above the first; "The" is above both
_FEWEST_IN_A_HABIT, _HABIT_SHARE = 3, 0.15  # keys, and their number against that of the entries
_MARKS = frozenset(".,!?\"'*")
_NAME_MACROS = {"{{char}}": False, "<bot>": False, "<char>": False, "{{user}}": True, "<user>": True}
_MID_SENTENCE = re.compile(r"[^\W\d_][,;]? [*_]{0,2}$")
_AROUND = 14  # characters of an example, on each side


class _Uses(NamedTuple):
    """How an entry's own text writes a key that is a word with a capital."""

    capitals: int
    in_lower_case: int
    has_capital_mid_sentence: bool


@check(Scope.BOOK)
def broad_keys(book: CheckedBook) -> Iterator[Problem]:
    uses: dict[CheckedEntry, dict[str, _Uses]] = {}
    for item in (each for each in book.items if not (each.is_constant or _is_held_back(each))):
        book.context.runtime.checkpoint()
        uses[item] = {key: _uses(item, key) for key in item.keys if _is_word_with_capital(item, key)}
    # Some authors give every key a capital, which then does not mark a name.
    plain = sum(each.in_lower_case > each.capitals for own in uses.values() for each in own.values())
    trusts_capitals = plain < max(_FEWEST_IN_A_HABIT, _HABIT_SHARE * len(uses))
    for item, own in uses.items():
        book.context.runtime.checkpoint()
        yield from _blamed(item, [key for key in own if _is_name(item, key, own[key], trusts_capitals)])


def _is_name(item: CheckedEntry, key: str, uses: _Uses, trusts_capitals: bool) -> bool:
    if uses.in_lower_case >= max(uses.capitals, 1):
        return False
    if uses.has_capital_mid_sentence or not trusts_capitals:
        return uses.has_capital_mid_sentence
    common = item.book.commonness(key)
    return common >= EVERYDAY and (common < _SELDOM_A_NAME or key in item.entry.get(fields.TITLE).split())


def _blamed(item: CheckedEntry, names: list[str]) -> Iterator[Problem]:
    """A key is blamed once, for the most exact reason."""
    if speakers := dict(_speakers_among_keys(item)):
        yield _own_name(item, speakers)
    keys = [key for key in dict.fromkeys(item.keys) if key not in speakers and key not in item.unusable]
    if mistaken := {key: found for key in keys if key in names and (found := _as_everyday_word(item, key))}:
        yield _everyday_name(item, mistaken)
    if common := [key for key in keys if key not in mistaken and _is_common(item, key, is_name=key in names)]:
        yield _common_word(item, common)


def _is_held_back(item: CheckedEntry) -> bool:
    """A broad key is the usual way to leave the choice to another rule."""
    needs_more = bool(item.secondary) and item.logic in (Logic.AND_ANY, Logic.AND_ALL)
    return needs_more or item.rolls or item.waits_for_recursion


def _commonness(item: CheckedEntry, key: str) -> float:
    if key in _MARKS or (item.is_regex(key) and all(item.matches(key, text) for text in SMALL_TALK)):
        return _NEVER_A_NAME
    return 0 if key.isdigit() or item.folded(key) != key.lower() else item.book.commonness(key)


def _is_common(item: CheckedEntry, key: str, *, is_name: bool) -> bool:
    common, evidence = 0 if is_name else _commonness(item, key), item.book.evidence
    if not evidence:
        return common >= _IN_ANY_CHAT
    share, fewest = next(rest for least, *rest in _TOO_OFTEN if common >= least)
    needed = max(share * len(evidence.messages), fewest)
    is_possible = bool(common) if item.is_regex(key) else len(evidence.holding(key)) >= needed
    return is_possible and item.times_said(key) >= needed and not _is_speaker(item, key)


def _common_word(item: CheckedEntry, keys: list[str]) -> Problem:
    evidence, is_sure = item.book.evidence, all(_commonness(item, key) >= _IN_ANY_CHAT for key in keys)
    if evidence:
        count = len({each.id for key in keys for each in evidence.matched_by(item.key(key))})
        is_nearly_always = count >= _NEARLY_ALWAYS * len(evidence.messages)
        fact = f"{listed(list(map(quoted, keys)), 'or')} is in {evidence.share(count)}."
    else:
        is_nearly_always = any(_commonness(item, key) >= _NEVER_A_NAME for key in keys)
        words = listed(list(map(quoted, keys)))
        fact = (
            f"{words} is very common in any chat."
            if len(keys) == 1
            else f"{words} are very common in any chat."
        )
    outcome = (
        "The entry fires on nearly every turn."
        if is_nearly_always
        else "The entry can fire when nobody means it."
    )
    fixes = [*remove_keys(item, keys, safe=is_sure), always_on(item) if is_nearly_always else None]
    return item.problem(COMMON_WORD, f"{fact} {outcome}", fixes, cause=keys[0].lower())


def _is_word_with_capital(item: CheckedEntry, key: str) -> bool:
    is_word = (
        key.istitle()
        and key.isalpha()
        and not item.case_sensitive
        and key in map(trim, item.entry.get(fields.KEYS))
    )
    return is_word and _KNOWN_WORD <= item.book.commonness(key) < _NEVER_A_NAME


def _uses(item: CheckedEntry, key: str) -> _Uses:
    found = list(re.finditer(rf"\b{key}(?=s?\b)", item.text, re.IGNORECASE))
    capitals = [each.start() for each in found if each[0] == key]
    is_sure = any(_MID_SENTENCE.search(item.text, max(start - 5, 0), start) for start in capitals)
    return _Uses(len(capitals), sum(each[0].islower() for each in found), is_sure)


def _as_everyday_word(item: CheckedEntry, key: str) -> str:
    """Returns a sentence on where a name also stands as a plain word, if it does."""
    book, word = item.book, key.lower()
    is_plain = book.language == ENGLISH and is_plain_english(key)
    if not book.evidence:
        is_shown = book.commonness(key) >= EVERYDAY and (is_plain or word in book.words_as_written)
        return f"{quoted(key)} also matches the everyday word {quoted(word)}." if is_shown else ""
    alone = re.compile(rf"{word}(?<!\w{word})\b")
    # Users often type a name without its capital.
    messages = (each for each in book.evidence.holding(key) if is_plain or not each.is_user)
    if not (found := [match for each in messages if (match := alone.search(each.text))]):
        return ""
    return (
        f"{quoted(key)} matches the everyday word in {book.evidence.share(len(found))},"
        f" as in {quoted(_around(found[0]))}."
    )


def _around(match: re.Match[str]) -> str:
    before = re.search(r"(?<!\w)(?:\w+ )?$", match.string[max(match.start() - _AROUND, 0) : match.start()])
    after = re.match(r"(?: \w+)?", match.string[match.end() : match.end() + _AROUND])
    return f"{before[0] if before else ''}{match[0]}{after[0] if after else ''}"


def _everyday_name(item: CheckedEntry, sentences: dict[str, str]) -> Problem:
    first, *others = sentences
    message = sentences[first] + (
        f" The same is true of {listed(list(map(quoted, others)))}." if others else ""
    )
    # The switch is the entry's, and would make a key in lower case miss at the start of a sentence.
    is_safe = not any(key[0].islower() for key in (*item.keys, *item.secondary))
    match_case = item.fix("Match letter case", (fields.CASE_SENSITIVE, True), safe=is_safe)
    fixes = [match_case if item.has(Feature.LETTER_CASE) else None, *remove_keys(item, sentences)]
    return item.problem(EVERYDAY_NAME, message, fixes, cause="name")


def _speakers_among_keys(item: CheckedEntry) -> Iterator[tuple[str, tuple[str, bool]]]:
    """Yields each such key as it is written, with the name and whether that is the user's."""
    book, written = item.book, list(map(trim, item.entry.get(fields.KEYS)))
    macros = [key for key in written if key.lower() in _NAME_MACROS] if item.has(Feature.MACROS) else []
    macros = [key for key in macros if key not in item.keys]  # a host may fill in only the text
    for key in macros:
        is_user = _NAME_MACROS[key.lower()]
        yield key, (next(iter(book.scope.users if is_user else book.scope.characters), ""), is_user)
    for key in (each for each in item.keys if each in written or not macros):
        for speaker in _speakers_matched(item, key):
            is_scanned = book.lore.scans_names and speaker in book.evidence.speakers
            if not book.evidence or is_scanned or item.times_said(key):
                yield key, speaker
                break


def _speakers_matched(item: CheckedEntry, key: str) -> Iterator[tuple[str, bool]]:
    lowered = key.lower()
    for name, is_user in item.book.speakers:
        if key[0] == "/":
            is_name = not _commonness(item, key)
        elif lowered in name.lower():
            is_part = f" {lowered} " in f" {' '.join(WORD.findall(name.lower()))} "
            is_name = lowered == name.lower() or (is_part and item.book.commonness(key) < _NEVER_A_NAME)
        else:
            continue
        if is_name and item.matches(key, name):
            yield name, is_user


def _is_speaker(item: CheckedEntry, key: str) -> bool:
    """A macro's key is blamed as it is written, and not again as the name that it stands for."""
    return any(_speakers_matched(item, key))


def _own_name(item: CheckedEntry, speakers: dict[str, tuple[str, bool]]) -> Problem:
    (key, speaker), book = next(iter(speakers.items())), item.book
    whose, evidence = "user" if speaker[1] else "character", book.evidence
    scanned = f"{book.host.label} scans the name before each of their messages."
    if not book.lore.scans_names:
        outcome = "The entry fires whenever someone says it."
        if evidence and (count := item.times_said(key)):
            outcome += f" It is in {evidence.share(count)}."
    elif count := evidence.speakers[speaker]:
        outcome = f"{scanned} The key matches in at least {evidence.share(count)}."
    else:
        outcome = f"{scanned} The entry fires on nearly every turn."
    fact = (
        f"{quoted(key)} matches the user’s own name."
        if speaker[1]
        else f"{quoted(key)} matches the character’s own name."
    )
    removal = remove_keys(item, speakers)
    is_only_key = len(speakers) >= len(item.keys)
    fixes = [always_on(item), *removal] if is_only_key else [*removal, always_on(item)]
    return item.problem(OWN_NAME, f"{fact} {outcome}", fixes, cause=whose)
