"""What RisuAI can do with our rules, for its host and for the notices of an export."""

from collections.abc import Iterator

from studio.formats.apps.unsupported import tested_keys
from studio.formats.risu.translation import suits_full_words
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.fields import Logic, Position
from studio.lore.keys import looks_like_regex

# Regex keys are not among them, since RisuAI runs them so that hardly any can match.
FEATURES = (
    Feature.ALWAYS_ON | Feature.SECONDARY_KEYS | Feature.CHANCE | Feature.DELAY | Feature.MACROS
    | Feature.RECURSION_SWITCHES | Feature.OWN_WHOLE_WORDS | Feature.OWN_DEPTH | Feature.POSITIONS
    | Feature.DECORATORS
)  # fmt: skip
_PLACES = (Position.BEFORE_CHARACTER, Position.AFTER_CHARACTER, Position.AT_DEPTH, None)


def lesser_rules(entry: Entry) -> Iterator[str]:
    """Yields a sentence for each rule that RisuAI has only in part."""
    if entry.get(fields.POSITION) not in _PLACES:
        yield "RisuAI has no place beside the note or the examples, and no outlets"
    if len(tested_keys(entry)) > 1 and entry.get(fields.LOGIC) == Logic.NOT_ALL:
        yield "RisuAI follows NOT ALL only when every scanned message has all the keys"


def changed_rules(entry: Entry) -> Iterator[str]:
    """Yields those sentences, and the ones for keys that it reads in another way."""
    yield from lesser_rules(entry)
    keys = [] if entry.get(fields.CONSTANT) else [*entry.get(fields.KEYS), *tested_keys(entry)]
    plain = [key for key in keys if not looks_like_regex(key)]
    if len(plain) < len(keys) and Feature.REGEX_KEYS not in FEATURES:
        yield "RisuAI misreads regex keys, so that they hardly ever match"
    if any("," in key for key in plain):
        yield "RisuAI splits a key at its commas"
    if any("{{" in key for key in plain):
        yield "RisuAI expands no macros in keys"
    if keys and fields.WHOLE_WORDS.read(entry.values) is True:
        yield (
            "RisuAI finds no whole word beside a punctuation mark"
            if suits_full_words(entry.values)
            else "RisuAI has whole words only between spaces, so these keys match inside words too"
        )
