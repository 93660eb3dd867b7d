"""The checks that only terva has."""

from collections.abc import Iterator

from studio.checks.lore.basics import OVERSIZED, TERVA_ERROR
from studio.checks.lore.key_syntax import WORD_RULE_MISS
from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.common.english import listed, quoted
from studio.common.words import UNSPACED
from studio.formats.terva.card import card_spelling
from studio.formats.terva.entry import ENCODING_ERROR, LONGEST_QUIET_TEXT, card_fault
from studio.formats.terva.unsupported import card_changes, lacks
from studio.hosts.terva.loaded_lore import ScanEntry
from studio.tokens.tokenizer import utf8_length

TERVA_IGNORES = Rule("terva-ignores", Severity.HINT, "Ignored by terva")


@check(Scope.ENTRY)
def unsupported(item: CheckedEntry) -> Iterator[Problem]:
    entry, is_in_card = item.entry, isinstance(item.loaded, ScanEntry) and item.loaded.is_in_card
    if not is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        message = f"terva skips its file: {error}. An export repairs it, as does saving it as plain UTF-8."
        fix = Fix("Mark the file as repaired", {ENCODING_ERROR: None}, {ENCODING_ERROR: error})
        yield item.problem(TERVA_ERROR, message, fix)
    if is_in_card and (fault := card_fault(entry, card_spelling(entry))):
        message = f"Its “{fault}” is of a type that makes terva refuse the whole card."
        yield item.problem(TERVA_ERROR, message, cause=fault)
    sentences = [f"terva has no {thing}: {outcome}" for thing, outcome in lacks(entry)]
    sentences += card_changes(entry) if is_in_card else ()
    if sentences:
        yield item.problem(TERVA_IGNORES, f"{'. '.join(sentences)}.", cause=sentences[0])


@check(Scope.KEYED_ENTRY)
def unspaced_whole_words(item: CheckedEntry) -> Iterator[Problem]:
    """terva's word rule knows every letter, and so finds no word in text without spaces."""
    if item.whole_words and (keys := [key for key in item.keys if " " not in key and UNSPACED.search(key)]):
        message = (
            f"Whole words is on in lore.json, so terva misses {listed(list(map(quoted, keys)))}"
            " in text written without spaces."
        )
        yield item.problem(WORD_RULE_MISS, message, cause="unspaced")


@check(Scope.BOOK)
def oversized(book: CheckedBook) -> Iterator[Problem]:
    for item in book.items:
        if (size := utf8_length(item.text)) > LONGEST_QUIET_TEXT:
            message = f"Its text has {size:,} bytes. terva loads it, but warns past {LONGEST_QUIET_TEXT:,}."
            yield item.problem(OVERSIZED, message)
