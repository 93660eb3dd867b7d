"""Keys that the host does not read the way they were meant."""

import re
from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.checks.remedies import WORD_END, WORD_START, escaped, regex_key, remove_keys, replace_keys
from studio.common.english import quoted
from studio.common.words import UNSPACED
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.keys import split_keys

BLANK_KEY = Rule("blank-key", Severity.WARNING, "Blank key")
REPEATED_KEY = Rule("repeated-key", Severity.HINT, "Repeated key")
LIST_AS_KEY = Rule("list-as-key", Severity.HINT, "Several keys in one")
WILDCARD_KEY = Rule("wildcard-key", Severity.WARNING, "Key has a wildcard")
WORD_RULE_MISS = Rule("word-rule-miss", Severity.WARNING, "Whole words blocks the key")  # by each host

_LIST = re.compile(r"\D[，、]\D|,\D.*,\D")
# Not *an action*, a rating such as 5*, a censored word or a regex without its slashes.
_WILDCARD = re.compile(rf"(?!\*.*\*$)(?=.*(?:[^\W\d_]{{2}}|{UNSPACED.pattern}))[\w*'’ -]+")
_NO_WILDCARD = re.compile(r"\*\*|\d\*|(?<!\w)[A-Za-z]\*|\*[A-Za-z](?!\w)")
# A comma between brackets or quotation marks belongs to a phrase.
_PAIRS = '() [] {} <> "" “” ‘’ «» （） ［］ 【】 〔〕 〖〗 「」 『』 《》 〈〉'
_PHRASE = re.compile(
    "|".join(rf"\{left}[^\{left}\{right}]*\{right}" for left, right in map(tuple, _PAIRS.split()))
)


@check(Scope.KEYED_ENTRY)
def blank_keys(item: CheckedEntry) -> Iterator[Problem]:
    get, host = item.entry.get, item.book.host.label
    is_selective = get(fields.SELECTIVE) and item.has(Feature.SECONDARY_KEYS)
    written = (*get(fields.KEYS), *(get(fields.SECONDARY_KEYS) if is_selective else ()))
    blank = [key for key in written if not trim(key)]
    if not blank or not item.has_keys:
        return
    if not item.has(Feature.BLANK_KEYS):
        message, cause = f"It has a blank key, which {host} drops.", "dropped"
    elif any(blank):
        message, cause = (
            f"It has a key of nothing but spaces, which {host} finds in nearly any text.",
            "spaces",
        )
    elif not all(key.text for key in item.loaded.keys):
        message, cause = f"It has an empty key, which {host} finds in nearly any text.", "everywhere"
    elif "" in get(fields.KEYS):
        message, cause = "It has an empty key, which never matches.", "empty"
    else:
        message, cause = "It has an empty secondary key, which never matches.", "secondary"
    fix = item.fix_keys("Remove blank keys", lambda key: [key] if trim(key) else [], safe=True)
    yield item.problem(BLANK_KEY, message, [fix], cause)


@check(Scope.KEYED_ENTRY)
def repeated_keys(item: CheckedEntry) -> Iterator[Problem]:
    written = item.entry.get(fields.KEYS)
    if len(set(map(trim, written))) == len(written):
        return
    first: dict[str, int] = {}
    again = [at for at, key in enumerate(written) if trim(key) and first.setdefault(trim(key), at) != at]
    if again:
        kept = [key for at, key in enumerate(written) if first.get(trim(key), at) == at]
        # Each copy counts in a group's score.
        fix = item.fix("Remove the repeats", (fields.KEYS, kept), safe=not item.entry.get(fields.GROUP))
        message = (
            f"It has the key {quoted(written[again[0]])} more than once, and fires no more often for that."
        )
        yield item.problem(REPEATED_KEY, message, [fix], cause="repeat")


@check(Scope.KEYED_ENTRY)
def lists_as_keys(item: CheckedEntry) -> Iterator[Problem]:
    if found := [key for key in item.keys if key[0] != "/" and _is_list(key)]:
        message = (
            f"{quoted(found[0])} is one key, so {item.book.host.label} looks for all of it, commas included."
        )
        fix = item.fix_keys("Split it", lambda key: split_keys(key) if trim(key) in found else [key])
        yield item.problem(LIST_AS_KEY, message, [fix], cause="list")


def _is_list(key: str) -> bool:
    return bool(_LIST.search(key) and _LIST.search(_PHRASE.sub("_", key)))


@check(Scope.KEYED_ENTRY)
def wildcards(item: CheckedEntry) -> Iterator[Problem]:
    if item.has(Feature.WILDCARDS):
        return
    evidence = item.book.evidence
    keys = [key for key in (*item.keys, *item.secondary) if "*" in key and _WILDCARD.fullmatch(key)]
    if not (keys := [key for key in dict.fromkeys(keys) if not _NO_WILDCARD.search(key)]):
        return
    host = item.book.host.label
    message = f"{host} has no wildcards, so {quoted(keys[0])} matches only text that has the star itself."
    if evidence:
        message += f" It matches in {evidence.share(item.times_said(keys[0]))}."
    regexes = {key: regex_key(item, _as_regex(key)) for key in keys}
    plain = {key: "" if "*" in key.strip("*") else key.strip("* ") for key in keys}
    fixes = [
        replace_keys(
            item, f"Use the regex {quoted(regexes[keys[0]])}", regexes, safe=True, general="Use a regex"
        )
        if item.has(Feature.REGEX_KEYS)
        else None,
        replace_keys(item, f"Use {quoted(plain[keys[0]])}", plain, general="Remove the star"),
        *remove_keys(item, keys),
    ]
    yield item.problem(WILDCARD_KEY, message, fixes, cause="star")


def _as_regex(key: str) -> str:
    start, end, letters = (r"\b", r"\b", r"\w*") if key.isascii() else (WORD_START, WORD_END, r"\p{L}*")
    if UNSPACED.search(key):
        start = end = ""
    body = letters.join(map(escaped, key.strip("*").split("*")))
    return ("" if key[0] == "*" else start) + body + ("" if key[-1] == "*" else end)
