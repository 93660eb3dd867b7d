"""The checks that only SillyTavern has."""

import re
from collections.abc import Iterator
from operator import ge

from regress import Regex, RegressError

from studio.checks.lore.basics import OVERSIZED
from studio.checks.lore.constants import Meter, constants_over_budget
from studio.checks.lore.key_syntax import WORD_RULE_MISS
from studio.checks.lore.orders import equal_orders
from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.remedies import WORD_END, WORD_START, raise_budget, remove_keys, replace_keys, shorten
from studio.common.english import counted, quoted
from studio.engine.javascript.regex import parse_regex
from studio.engine.javascript.values import trim
from studio.hosts.sillytavern.explain.unset_variables import unset_variables
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.setup import uses_chat_completion
from studio.lore import fields
from studio.lore.fields import Position
from studio.lore.keys import looks_like_regex
from studio.tokens.catalog import load_tokenizer
from studio.tokens.tokenizer import utf8_length

ZERO_SCAN_DEPTH = Rule("zero-scan-depth", Severity.WARNING, "Scan depth of 0")
MISSING_POSITION = Rule("missing-position", Severity.WARNING, "No position")
OUTLET_WITHOUT_NAME = Rule("outlet-without-name", Severity.ERROR, "Outlet without a name")
INVALID_REGEX = Rule("invalid-regex", Severity.ERROR, "Invalid regex")
PATTERN_WITHOUT_SLASHES = Rule("pattern-without-slashes", Severity.WARNING, "Pattern without slashes")
ANCHORED_REGEX = Rule("anchored-regex", Severity.WARNING, "Regex matches only at the start")
UNSET_VARIABLE = Rule("unset-variable", Severity.WARNING, "Variable is never set")

_POSITIONS = frozenset(Position)
_LARGE_SHARE = 0.5  # of the budget
_LONG_BYTES, _LARGE_SHARE_IF_LONG = 4000, 0.1
_MARGIN = 0.8  # a fix aims this far below a limit, since tokens are not spread evenly
_SLASHED = re.compile(r"/(.+)/([A-Za-z]{0,6})", re.DOTALL)
_SYNTAX = re.compile(r"[\\()[\]{}|*+?^$]")
_FLAGS = "gimsuy"
# What prose does not hold. Plain brackets, a question mark or a spaced bar are no sign of a pattern.
_PATTERN_SIGNS = re.compile(
    r"\\[bdsw](?![A-Za-z]{2})|^\\b|\.[*+]|\(\?[:=!<i]|\S\|\S|\[[^\]]*\w-\w\][*+?{]|[)\]][?*+]"
    r"|^\^\w|\w\[\w{2,3}\]\w|\w\{\d+,\d*\}|^/.*[\\([]"
)
_TIED_TO_START = re.compile(r"/\^[^\W_][^|]*/[gisuy]*")


@check(Scope.ALL_BOOKS)
def variables_never_set(context: CheckContext) -> Iterator[Problem]:
    for subject, name, message, fixes in unset_variables(context):
        yield Problem(UNSET_VARIABLE, subject, message, fixes, cause=name)


@check(Scope.ENTRY)
def zero_scan_depth(item: CheckedEntry) -> Iterator[Problem]:
    depth = item.entry.get(fields.SCAN_DEPTH)
    if (
        depth is not None
        and depth <= 0
        and item.has_keys
        and not (item.is_constant or item.entry.get(fields.VECTORIZED))
    ):
        message = (
            "With a scan depth of 0 SillyTavern searches nothing, not even other entries, so it never fires."
        )
        fix = item.fix("Use the profile’s depth", (fields.SCAN_DEPTH, None), safe=True)
        yield item.problem(ZERO_SCAN_DEPTH, message, [fix], cause="depth", never_fires=True)


@check(Scope.ENTRY)
def never_inserted(item: CheckedEntry) -> Iterator[Problem]:
    position = item.entry.get(fields.POSITION)
    outcome = "SillyTavern spends budget on it and never inserts it."
    if position not in _POSITIONS:
        lack = "It has no position." if position is None else f"There is no position {position}."
        yield item.problem(
            MISSING_POSITION, f"{lack} {outcome}", _placings(item, safe=True), cause="position"
        )
    elif position == Position.OUTLET and not trim(item.entry.get(fields.OUTLET_NAME)):
        yield item.problem(OUTLET_WITHOUT_NAME, f"Its outlet has no name. {outcome}", _placings(item))


def _placings(item: CheckedEntry, *, safe: bool = False) -> list[Fix]:
    return [
        item.fix("Put it before the character", (fields.POSITION, int(Position.BEFORE_CHARACTER)), safe=safe),
        item.fix("Put it after the character", (fields.POSITION, int(Position.AFTER_CHARACTER))),
    ]


@check(Scope.KEYED_ENTRY)
def patterns(item: CheckedEntry) -> Iterator[Problem]:
    fixed = (key for key in (*item.keys, *item.secondary) if key not in item.varying.keys)
    suspects = [key for key in fixed if key[0] == "/" or _SYNTAX.search(key)]
    regexes = [key for key in suspects if item.is_regex(key)]
    plain = [key for key in suspects if key not in regexes]
    if faults := [(key, fault) for key in plain if (fault := _fault(key))]:
        key, fault = faults[0]
        message = (
            f"{quoted(key)} is not a valid JavaScript regex ({fault}), so it is searched for as plain text."
        )
        keys = [key for key, _ in faults]
        fixes = [
            replace_keys(item, "Repair the regex", {key: _repaired(key) for key in keys}),
            replace_keys(
                item, "Treat it as plain text", {key: key[1 : key.rindex("/")].strip("/") for key in keys}
            ),
        ]
        yield item.problem(INVALID_REGEX, message, [*fixes, *remove_keys(item, keys)])
    if bare := [key for key in plain if not _SLASHED.fullmatch(key) and _PATTERN_SIGNS.search(key)]:
        yield _without_slashes(item, bare)
    if tied := list(filter(_TIED_TO_START.fullmatch, regexes)):
        message = (
            f"{quoted(tied[0])} never matches: SillyTavern’s scan text starts with a marker, not a message."
        )
        fix = replace_keys(item, "Remove the ^", {key: key.replace("^", "", 1) for key in tied})
        fixes = [fix, *remove_keys(item, tied)]
        yield item.problem(ANCHORED_REGEX, message, fixes, "anchor", never_fires=_is_only(item, tied))
    if missing := [key for key in regexes if _has_foreign_boundary(key)]:
        message = (
            f"In {quoted(missing[0])}, \\b knows only ASCII letters, so the key misses the word"
            " on its own. Use (?<!\\p{L}) or (?!\\p{L}), with the u flag."
        )
        bounded = {key: _bounded(key) for key in missing}
        fixes = [
            replace_keys(item, "Make it know all letters", bounded, safe=True),
            *remove_keys(item, missing),
        ]
        yield item.problem(WORD_RULE_MISS, message, fixes, cause="boundary")


def _is_only(item: CheckedEntry, keys: list[str]) -> bool:
    by_vector = item.entry.get(fields.VECTORIZED)
    return set(keys).issuperset(item.keys) and not (item.varying.keys or by_vector)


def _if_valid(key: str) -> str:
    return key if parse_regex(key) else ""


def _repaired(key: str) -> str:
    """Mends its flags and inner slashes. The result is empty if more is wrong."""
    body, _, flags = key[1:].rpartition("/")
    body = re.sub(r"(?<!\\)/", r"\\/", body)
    return _if_valid(f"/{body}/{''.join(flag for flag in _FLAGS if flag in flags.lower())}")


def _bounded(key: str) -> str:
    body, _, flags = key.rpartition("/")
    body = re.sub(r"(?<=[\w)\]?*+}])(?<!\\s)\\b", lambda _: WORD_END, body).replace(r"\b", WORD_START)
    return _if_valid(f"{body}/{flags.replace('u', '')}u")


def _fault(key: str) -> str:
    """Says why a key that was meant as a regex is none. A path, such as /usr/bin, has no fault."""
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

    slashed = {key: _if_valid(f"/{key}/{flags}") for key in bare}
    message = (
        f"{quoted(bare[0])} looks like a regex, "
        "but is not between slashes, so it is searched for as plain text."
    )
    fixes = [replace_keys(item, "Add the slashes", slashed, safe=True), *remove_keys(item, bare)]
    return item.problem(PATTERN_WITHOUT_SLASHES, message, fixes, cause="slashes")


def _has_foreign_boundary(key: str) -> bool:
    if key.isascii() or r"\b" not in key:
        return False
    letter = r"[^\W\x00-\x7f]"
    opening, closing = r"\\b(?:\((?:\?:)?(?:[^()|]*\|)*)?", r"(?:(?:\|[^()|]*)*\))?\\b"
    return re.search(f"{opening}{letter}|{letter}{closing}", key) is not None


@check(Scope.BOOK)
def oversized(book: CheckedBook) -> Iterator[Problem]:
    budget = ScanSettings(book.context.request.profile).budget
    for item in book.items:
        book.context.runtime.checkpoint()
        size = utf8_length(item.text)
        share = _LARGE_SHARE_IF_LONG if size > _LONG_BYTES else _LARGE_SHARE
        limit = budget * share
        if size < limit:  # no token is shorter than a byte
            continue
        counter = _counter(book.context)
        tokens = counter.count(item.text)
        if tokens + counter.framing >= budget and not item.entry.get(fields.IGNORE_BUDGET):
            outcome = f"It never fits the budget of {budget:,}: it is cut, and so is every entry after it."
            cause = "never fits"
        elif tokens >= limit and budget:
            outcome = (
                f"That is {tokens / budget:.0%} of the budget of {budget:,}, so other entries may not fit."
            )
            cause = "crowds"
        else:
            continue
        kept = min(_LONG_BYTES / size, budget * _LARGE_SHARE / tokens) * _MARGIN
        fixes = [
            shorten(item, int(len(item.text) * kept)),
            raise_budget(book.context, tokens / share + counter.framing),
            item.switch_off(),
        ]
        message = f"It has {counted(tokens, 'token')}. {outcome}"
        yield item.problem(OVERSIZED, message, fixes, cause, never_fires=cause == "never fits")


@check(Scope.BOOK)
def orders(book: CheckedBook) -> Iterator[Problem]:
    return equal_orders(book, ScanSettings(book.context.request.profile).budget, _costs(book), ge)


def _costs(book: CheckedBook) -> Iterator[int]:
    """The tokenizer is loaded only once a cost is taken."""
    counter = _counter(book.context)
    yield from (counter.count(item.text) for item in book.items)


def _counter(context: CheckContext) -> TokenCounter:
    profile = context.request.profile
    return TokenCounter(
        load_tokenizer(profile.tokenizer), context.runtime, is_chat_completion=uses_chat_completion(profile)
    )


class _Meter(Meter):
    outcome = "On every turn something is cut, and no entry after them fits."

    def __init__(self, context: CheckContext) -> None:
        self._counter, self._budget = _counter(context), ScanSettings(context.request.profile).budget
        self.framing = self._counter.framing

    def budget(self, book: CheckedBook) -> int:
        return self._budget

    def cost(self, item: CheckedEntry) -> int:
        return self._counter.count(item.text)

    def total(self, items: list[CheckedEntry]) -> int:
        return self._counter.count_lines(item.text for item in items)

    def is_sure(self, item: CheckedEntry) -> bool:
        get = item.entry.get
        people = get(fields.CHARACTER_FILTER) or {}
        waits = get(fields.DELAY_UNTIL_RECURSION) or get(fields.COOLDOWN) or get(fields.TRIGGERS)
        return not (item.rolls or waits or people.get("names") or people.get("tags"))


@check(Scope.ALL_BOOKS)
def constants_fill_budget(context: CheckContext) -> Iterator[Problem]:
    if any(item.is_constant for item in context.items()):
        yield from constants_over_budget(context, _Meter(context))
