"""Keys that the host does not read the way they were meant."""

import re
from collections.abc import Callable, Iterator

from regress import Regex, RegressError

from studio.checks import rules
from studio.checks.lore.runaway import Verdict
from studio.checks.problem import Fix, Problem
from studio.checks.reading import CheckedEntry
from studio.common.english import listed, quoted
from studio.common.words import UNSPACED
from studio.engine.javascript.regex import parse_regex
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.keys import looks_like_regex, split_keys

_SLASHED = re.compile(r"/(.+)/([A-Za-z]{0,6})", re.DOTALL)
_SYNTAX = re.compile(r"[\\()[\]{}|*+?^$]")
_FLAGS = "gimsuy"
# What prose does not hold. Plain brackets, a question mark or a spaced bar are no sign of a pattern.
_PATTERN_SIGNS = re.compile(
    r"\\[bdsw](?![A-Za-z]{2})|^\\b|\.[*+]|\(\?[:=!<i]|\S\|\S|\[[^\]]*\w-\w\][*+?{]|[)\]][?*+]"
    r"|^\^\w|\w\[\w{2,3}\]\w|\w\{\d+,\d*\}|^/.*[\\([]"
)
_TIED_TO_START = re.compile(r"/\^[^\W_][^|]*/[gisuy]*")
_LIST = re.compile(r"\D[，、]\D|,\D.*,\D")
# A comma between brackets or quotation marks belongs to a phrase.
_PAIRS = (
    "()",
    "[]",
    "{}",
    "<>",
    '""',
    "“”",
    "‘’",
    "«»",
    "（）",
    "［］",
    "【】",
    "〔〕",
    "〖〗",
    "「」",
    "『』",
    "《》",
    "〈〉",
)
_PHRASE = re.compile("|".join(rf"\{left}[^\{left}\{right}]*\{right}" for left, right in map(tuple, _PAIRS)))


def blank_keys(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    blank = [key for key in _written(item) if not trim(key)]
    if not blank or not item.keys:
        return
    if item.book.is_terva:
        message, cause = "It has a blank key, which terva drops.", "dropped"
    elif any(blank):
        message, cause = (
            "It has a key of nothing but spaces, which SillyTavern finds in nearly any text.",
            "spaces",
        )
    elif "" in get(fields.KEYS):
        message, cause = "It has an empty key, which never matches.", "empty"
    else:
        message, cause = "It has an empty secondary key, which never matches.", "secondary"
    fix = _rewrite(item, "Remove blank keys", lambda key: [key] if trim(key) else [])
    yield item.problem(rules.BLANK_KEY, message, fix, cause)


def repeated_keys(item: CheckedEntry) -> Iterator[Problem]:
    written = item.entry.get(fields.KEYS)
    if len(set(map(trim, written))) == len(written):
        return
    first: dict[str, int] = {}
    again = [at for at, key in enumerate(written) if trim(key) and first.setdefault(trim(key), at) != at]
    if again:
        kept = [key for at, key in enumerate(written) if first.get(trim(key), at) == at]
        # Each copy counts in a group's score.
        fix = None if item.entry.get(fields.GROUP) else item.fix("Remove the repeats", (fields.KEYS, kept))
        message = (
            f"It has the key {quoted(written[again[0]])} more than once, and fires no more often for that."
        )
        yield item.problem(rules.REPEATED_KEY, message, fix, cause="repeat")


def lists_as_keys(item: CheckedEntry) -> Iterator[Problem]:
    if found := [key for key in item.keys if key[0] != "/" and _is_list(key)]:
        message = f"{quoted(found[0])} is one key, so {item.book.host} looks for all of it, commas included."
        fix = _rewrite(item, "Split it", lambda key: split_keys(key) if trim(key) in found else [key])
        yield item.problem(rules.LIST_AS_KEY, message, fix, cause="list")


def _is_list(key: str) -> bool:
    return bool(_LIST.search(key) and _LIST.search(_PHRASE.sub("_", key)))


def patterns(item: CheckedEntry) -> Iterator[Problem]:
    runaways = [key for key, verdict in item.unusable.items() if verdict is Verdict.RUNAWAY]
    if untried := [quoted(key) for key in item.unusable if key not in runaways]:
        message = f"Other regexes took too long, so this was not tried: {listed(untried)}."
        yield item.problem(rules.UNTRIED_REGEX, message, cause="untried")
    if runaways:
        message = (
            f"The regex {quoted(runaways[0])} takes far too long on text that nearly matches,"
            " and would freeze SillyTavern. Look for a repeat inside or beside another."
        )
        yield item.problem(rules.RUNAWAY_REGEX, message)
    suspects = [key for key in (*item.keys, *item.secondary) if key[0] == "/" or _SYNTAX.search(key)]
    regexes = [key for key in suspects if item.is_regex(key)]
    plain = [key for key in suspects if key not in regexes]
    if faults := [(key, fault) for key in plain if (fault := _fault(key))]:
        key, fault = faults[0]
        message = f"{quoted(key)} is not a valid JavaScript regex ({fault}), so it is sought as plain text."
        yield item.problem(rules.INVALID_REGEX, message)
    if bare := [key for key in plain if not _SLASHED.fullmatch(key) and _PATTERN_SIGNS.search(key)]:
        yield _without_slashes(item, bare)
    if tied := next(filter(_TIED_TO_START.fullmatch, regexes), None):
        message = (
            f"{quoted(tied)} never matches: SillyTavern’s scan text starts with a marker, not a message."
        )
        yield item.problem(rules.ANCHORED_REGEX, message, cause="anchor")
    if missing := [key for key in regexes if _has_foreign_boundary(key)]:
        message = (
            f"In {quoted(missing[0])}, \\b knows only ASCII letters, so the key misses the word"
            " on its own. Use (?<!\\p{L}) or (?!\\p{L}), with the u flag."
        )
        yield item.problem(rules.WORD_RULE_MISS, message, cause="boundary")


def unspaced_whole_words(item: CheckedEntry) -> Iterator[Problem]:
    """terva's word rule knows every letter, and so finds no word in text without spaces."""
    if item.whole_words and (keys := [key for key in item.keys if " " not in key and UNSPACED.search(key)]):
        message = (
            f"Whole words is on in lore.json, so terva misses {listed(list(map(quoted, keys)))}"
            " in text written without spaces."
        )
        yield item.problem(rules.WORD_RULE_MISS, message, cause="unspaced")


def _written(item: CheckedEntry) -> list[str]:
    get = item.entry.get
    return [*get(fields.KEYS), *(get(fields.SECONDARY_KEYS) if get(fields.SELECTIVE) else ())]


def _rewrite(item: CheckedEntry, label: str, rewritten: Callable[[str], list[str]]) -> Fix | None:
    get = item.entry.get
    lists = [
        (each, [new for key in get(each) for new in rewritten(key)])
        for each in (fields.KEYS, fields.SECONDARY_KEYS)
    ]
    changes = [(each, keys) for each, keys in lists if keys != get(each)]
    return item.fix(label, *changes) if changes else None


def _fault(key: str) -> str:
    """Why a key that was meant as a regex is none. Empty for a path, such as /usr/bin."""
    if not (parts := _SLASHED.fullmatch(key)):
        return ""
    body, flags = parts.groups()
    if not (_SYNTAX.search(body) or looks_like_regex(key) or ("/" not in body and len(flags) == 1)):
        return ""
    if unknown := [flag for flag in flags if flag not in _FLAGS]:
        return f"SillyTavern knows no flag “{unknown[0]}”"
    if len(set(flags)) < len(flags):
        return "a flag is repeated"
    if re.search(r"(?<!\\)/", body):
        return "a slash inside it needs a backslash"
    try:
        Regex(body, flags)
    except (RegressError, UnicodeError) as error:
        return str(error).rstrip(".").lower()
    return "its syntax is wrong"


def _without_slashes(item: CheckedEntry, bare: list[str]) -> Problem:
    flags = "" if item.case_sensitive else "i"

    def slashed(key: str) -> list[str]:
        pattern = f"/{trim(key)}/{flags}"
        return [pattern if trim(key) in bare and parse_regex(pattern) else key]

    message = (
        f"{quoted(bare[0])} looks like a regex, but is not between slashes, so it is sought as plain text."
    )
    fix = _rewrite(item, "Add the slashes", slashed)
    return item.problem(rules.PATTERN_WITHOUT_SLASHES, message, fix, cause="slashes")


def _has_foreign_boundary(key: str) -> bool:
    if key.isascii() or r"\b" not in key:
        return False
    letter = r"[^\W\x00-\x7f]"
    opening, closing = r"\\b(?:\((?:\?:)?(?:[^()|]*\|)*)?", r"(?:(?:\|[^()|]*)*\))?\\b"
    return re.search(f"{opening}{letter}|{letter}{closing}", key) is not None
