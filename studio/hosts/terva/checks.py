"""The checks that only terva has."""

from collections.abc import Iterator
from operator import gt
from typing import Any, cast

from studio.checks.lore.basics import OVERSIZED, TERVA_ERROR
from studio.checks.lore.key_syntax import WORD_RULE_MISS
from studio.checks.lore.orders import equal_orders
from studio.checks.problem import Fix, Problem, Revision, Rule, Scope, Severity, Subject, check
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.checks.remedies import change_settings_file, shorten
from studio.common.english import listed, quoted
from studio.common.words import UNSPACED
from studio.engine.ignored_rules import needed_resets, undecorated_text
from studio.formats.terva.card import card_spelling
from studio.formats.terva.entry import ENCODING_ERROR, LONGEST_QUIET_TEXT, card_fault
from studio.formats.terva.unsupported import card_changes, lacks
from studio.hosts.terva.loaded_lore import ScanEntry, TervaLore
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.keys import looks_like_regex
from studio.tokens.tokenizer import utf8_length

TERVA_IGNORES = Rule("terva-ignores", Severity.HINT, "Ignored by terva")


@check(Scope.ENTRY)
def unsupported(item: CheckedEntry) -> Iterator[Problem]:
    entry, is_in_card = item.entry, isinstance(item.loaded, ScanEntry) and item.loaded.is_in_card
    if not is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        message = f"terva skips its file: {error}. An export repairs it, as does saving it as plain UTF-8."
        repair = Revision(entry.id, {ENCODING_ERROR: None}, {ENCODING_ERROR: error})
        yield item.problem(TERVA_ERROR, message, [Fix("Mark the file as repaired", (repair,), is_safe=True)])
    if is_in_card and (fault := card_fault(entry, card_spelling(entry))):
        message = f"Its “{fault}” is of a type that makes terva refuse the whole card."
        rounded = fields.ORDER, round(entry.get(fields.ORDER))
        is_order = not card_fault(mended := entry.with_value(*rounded), card_spelling(mended))
        fixes = (item.fix("Make its order a whole number", rounded, safe=True),) if is_order else ()
        yield Problem(TERVA_ERROR, Subject(entry.id, item.book.id), message, fixes, cause=fault)
    if sentences := _ignored(entry, is_in_card):
        fix = _without_ignored(item, is_in_card)
        yield item.problem(TERVA_IGNORES, f"{'. '.join(sentences)}.", [fix], cause=sentences[0])


def _ignored(entry: Entry, is_in_card: bool) -> list[str]:
    return [*lacks(entry), *(card_changes(entry) if is_in_card else ())]


def _without_ignored(item: CheckedEntry, is_in_card: bool) -> Fix | None:
    plain: dict[Field[Any], Any] = {
        fields.POSITION: int(fields.Position.AFTER_CHARACTER),
        fields.CONTENT: undecorated_text(item.entry),
    }
    for each in (fields.KEYS, fields.SECONDARY_KEYS):
        plain[each] = [key for key in item.entry.get(each) if not looks_like_regex(key)]
    changes = needed_resets(item.entry, lambda entry: _ignored(entry, is_in_card), plain)
    return None if changes.get(fields.KEYS) == [] else item.fix("Remove what terva ignores", *changes.items())


@check(Scope.KEYED_ENTRY)
def unspaced_whole_words(item: CheckedEntry) -> Iterator[Problem]:
    """terva's word rule knows every letter, and so finds no word in text without spaces."""
    if item.whole_words and (keys := [key for key in item.keys if " " not in key and UNSPACED.search(key)]):
        message = (
            f"Whole words is on in lore.json, so terva does not find {listed(list(map(quoted, keys)))}"
            " in text written without spaces."
        )
        fix = change_settings_file(item.book, "Switch whole words off", fields.WHOLE_WORDS.name, False)
        yield item.problem(WORD_RULE_MISS, message, [fix], cause="unspaced")


@check(Scope.BOOK)
def oversized(book: CheckedBook) -> Iterator[Problem]:
    for item in book.items:
        if (size := utf8_length(item.text)) > LONGEST_QUIET_TEXT:
            message = f"Its text has {size:,} bytes. terva loads it, but warns above {LONGEST_QUIET_TEXT:,}."
            fitting = item.text.encode(errors="replace")[:LONGEST_QUIET_TEXT].decode(errors="ignore")
            yield item.problem(OVERSIZED, message, [shorten(item, len(fitting)), item.switch_off()])


@check(Scope.BOOK)
def orders(book: CheckedBook) -> Iterator[Problem]:
    """Constant entries are outside the budget."""
    budget = cast(TervaLore, book.lore).settings.budget
    costs = (cast(ScanEntry, item.loaded).cost for item in book.items if not item.is_constant)
    if budget > 0:
        yield from equal_orders(book, budget, costs, gt)
