"""Keys that the host does not read the way they were meant."""

import re
from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import quoted
from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import Feature
from studio.lore import fields
from studio.lore.keys import split_keys

BLANK_KEY = Rule("blank-key", Severity.WARNING, "Blank key")
REPEATED_KEY = Rule("repeated-key", Severity.HINT, "Repeated key")
LIST_AS_KEY = Rule("list-as-key", Severity.HINT, "Several keys in one")
WORD_RULE_MISS = Rule(
    "word-rule-miss", Severity.WARNING, "Key misses because of the word rule"
)  # by each host

_LIST = re.compile(r"\D[，、]\D|,\D.*,\D")
# A comma between brackets or quotation marks belongs to a phrase.
_PAIRS = '() [] {} <> "" “” ‘’ «» （） ［］ 【】 〔〕 〖〗 「」 『』 《》 〈〉'
_PHRASE = re.compile(
    "|".join(rf"\{left}[^\{left}\{right}]*\{right}" for left, right in map(tuple, _PAIRS.split()))
)


@check(Scope.KEYED_ENTRY)
def blank_keys(item: CheckedEntry) -> Iterator[Problem]:
    get, host = item.entry.get, item.book.host.label
    written = (*get(fields.KEYS), *(get(fields.SECONDARY_KEYS) if get(fields.SELECTIVE) else ()))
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
    elif "" in get(fields.KEYS):
        message, cause = "It has an empty key, which never matches.", "empty"
    else:
        message, cause = "It has an empty secondary key, which never matches.", "secondary"
    fix = item.fix_keys("Remove blank keys", lambda key: [key] if trim(key) else [])
    yield item.problem(BLANK_KEY, message, fix, cause)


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
        fix = None if item.entry.get(fields.GROUP) else item.fix("Remove the repeats", (fields.KEYS, kept))
        message = (
            f"It has the key {quoted(written[again[0]])} more than once, and fires no more often for that."
        )
        yield item.problem(REPEATED_KEY, message, fix, cause="repeat")


@check(Scope.KEYED_ENTRY)
def lists_as_keys(item: CheckedEntry) -> Iterator[Problem]:
    if found := [key for key in item.keys if key[0] != "/" and _is_list(key)]:
        message = (
            f"{quoted(found[0])} is one key, so {item.book.host.label} looks for all of it, commas included."
        )
        fix = item.fix_keys("Split it", lambda key: split_keys(key) if trim(key) in found else [key])
        yield item.problem(LIST_AS_KEY, message, fix, cause="list")


def _is_list(key: str) -> bool:
    return bool(_LIST.search(key) and _LIST.search(_PHRASE.sub("_", key)))
