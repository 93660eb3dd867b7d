"""Every rule. Its name is stored in projects and printed for scripts, so it never changes."""

from typing import NamedTuple

from studio.checks.problem import Severity


class Rule(NamedTuple):
    name: str
    severity: Severity
    title: str
    most_listed: int = 8  # past this, a book's problems with one cause make one line


_ERROR, _WARNING, _HINT = Severity.ERROR, Severity.WARNING, Severity.HINT

NO_KEYS = Rule("no-keys", _ERROR, "No keys", most_listed=25)
EMPTY_CONTENT = Rule("empty-content", _ERROR, "No text", most_listed=25)
INVALID_REGEX = Rule("invalid-regex", _ERROR, "Invalid regex")
RUNAWAY_REGEX = Rule("runaway-regex", _ERROR, "Runaway regex")
SECONDARY_NEVER_HOLDS = Rule("secondary-keys-never-hold", _ERROR, "Secondary keys can never hold")
OUTLET_WITHOUT_NAME = Rule("outlet-without-name", _ERROR, "Outlet without a name")
TERVA_ERROR = Rule("terva-error", _ERROR, "Rejected by terva")

BLANK_KEY = Rule("blank-key", _WARNING, "Blank key")
PATTERN_WITHOUT_SLASHES = Rule("pattern-without-slashes", _WARNING, "Pattern without slashes")
UNTRIED_REGEX = Rule("untried-regex", _WARNING, "Regex was not tried")
ANCHORED_REGEX = Rule("anchored-regex", _WARNING, "Regex tied to the start")
SECONDARY_IGNORED = Rule("secondary-keys-ignored", _WARNING, "Secondary keys are ignored")
COMMON_WORD = Rule("common-word-key", _WARNING, "Key is a very common word")
OWN_NAME = Rule("own-name-key", _WARNING, "Key is a speaker’s name")
INSIDE_WORDS = Rule("key-inside-words", _WARNING, "Key fires inside other words")
WORD_RULE_MISS = Rule("word-rule-miss", _WARNING, "Key misses because of the word rule")
ZERO_CHANCE = Rule("zero-chance", _WARNING, "Chance of 0")
ZERO_SCAN_DEPTH = Rule("zero-scan-depth", _WARNING, "Scan depth of 0")
MISSING_POSITION = Rule("missing-position", _WARNING, "No position")
UNKNOWN_MACRO = Rule("unknown-macro", _WARNING, "Unknown macro")
OVERSIZED = Rule("oversized-entry", _WARNING, "Oversized entry")
CONSTANTS_FILL_BUDGET = Rule("constants-fill-budget", _WARNING, "Always-on entries fill the budget")
RECURSION_FLOOD = Rule("recursion-flood", _WARNING, "Pulls in much of the book")
UNREACHABLE = Rule("unreachable-entry", _WARNING, "Nothing reaches it")
DUPLICATE_ENTRY = Rule("duplicate-entry", _WARNING, "Duplicate entry")
DUPLICATE_BOOK = Rule("duplicate-book", _WARNING, "Duplicate book")

DEAD_ACTING = Rule("dead-acting", _WARNING, "The dead act")
NEVER_HELD = Rule("never-held", _WARNING, "Loses what was not held")
TWO_HOLDERS = Rule("two-holders", _WARNING, "One object, two holders")
TWO_PLACES = Rule("two-places", _WARNING, "In two places")

TWO_MOVES = Rule("two-moves", _HINT, "Two places in one scene")
SHARED_KEY = Rule("shared-key", _HINT, "Shared key", most_listed=25)
REPEATED_KEY = Rule("repeated-key", _HINT, "Repeated key")
LIST_AS_KEY = Rule("list-as-key", _HINT, "Several keys in one")
SECONDARY_ALWAYS_HOLDS = Rule("secondary-keys-always-hold", _HINT, "Secondary keys always hold")
ASCII_WORD_RULE = Rule("ascii-word-rule", _HINT, "Whole words knows only ASCII")
RECURSION_CYCLE = Rule("recursion-cycle", _HINT, "Recursion cycle", most_listed=25)
GROUP_OF_ONE = Rule("group-of-one", _HINT, "Group of one")
TERVA_IGNORES = Rule("terva-ignores", _HINT, "Ignored by terva")

RULES = {each.name: each for each in list(globals().values()) if isinstance(each, Rule)}
