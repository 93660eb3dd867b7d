"""What terva rejects, and what it has no way to do."""

from collections.abc import Iterator

from studio.checks import rules
from studio.checks.problem import Fix, Problem
from studio.checks.reading import CheckContext, CheckedEntry
from studio.formats.terva.entry import ENCODING_ERROR, FILE_ERROR, card_fault
from studio.formats.terva.unsupported import card_changes, lacks
from studio.lore import fields


def rejected_files(context: CheckContext) -> Iterator[Problem]:
    """Such a file comes in switched off, but not by its author's choice."""
    rule = rules.TERVA_ERROR
    for book in context.books:
        for entry in book.lorebook.entries:
            error = entry.values.get(FILE_ERROR)
            if error and entry.get(fields.DISABLED) and not book.lorebook.is_shut_off(entry):
                message = f"terva skips its file: {error}. Here it is switched off until you have mended it."
                yield Problem(rule.name, rule.severity, book.id, entry.id, message)


def unsupported(item: CheckedEntry) -> Iterator[Problem]:
    entry, book = item.entry, item.book
    if not book.is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        message = f"terva skips its file: {error}. An export repairs it, as does saving it as plain UTF-8."
        fix = Fix("Mark the file as repaired", {ENCODING_ERROR: None}, {ENCODING_ERROR: error})
        yield item.problem(rules.TERVA_ERROR, message, fix)
    if book.is_in_card and (fault := card_fault(entry, book.bound.spellings.get(entry.id, {}))):
        message = f"Its “{fault}” is of a type that makes terva refuse the whole card."
        yield item.problem(rules.TERVA_ERROR, message, cause=fault)
    sentences = [f"terva has no {thing}: {outcome}" for thing, outcome in lacks(entry)]
    sentences += card_changes(entry) if book.is_in_card else ()
    if sentences:
        yield item.problem(rules.TERVA_IGNORES, f"{'. '.join(sentences)}.", cause=sentences[0])
