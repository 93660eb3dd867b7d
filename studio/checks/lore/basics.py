"""Entries that cannot fire, or that add nothing when they do."""

from collections.abc import Iterator

from studio.checks.problem import Fix, Problem, Revision, Rule, Scope, Severity, Subject, check
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.checks.remedies import always_on, suggested_keys
from studio.engine.javascript.values import trim
from studio.formats.terva.entry import FILE_ERROR
from studio.lore import fields
from studio.lore.features import Feature

NO_KEYS = Rule("no-keys", Severity.ERROR, "No keys", most_listed=25)
EMPTY_CONTENT = Rule("empty-content", Severity.ERROR, "No text", most_listed=25)
TERVA_ERROR = Rule("terva-error", Severity.ERROR, "Rejected by terva")
OVERSIZED = Rule("oversized-entry", Severity.WARNING, "Entry is too long")  # each host has its own check


@check(Scope.ENTRY)
def incomplete(item: CheckedEntry) -> Iterator[Problem]:
    """Reports at most one problem, as a heading or a fresh entry has neither text nor keys."""
    get, host = item.entry.get, item.book.host.label
    if not trim(get(fields.CONTENT)) and not (get(fields.AUTOMATION_ID) and item.has(Feature.AUTOMATION)):
        message = (
            "It has no text, so it adds nothing to the prompt."
            if item.loaded.is_on
            else f"It has no text, so {host} skips it."
        )
        yield item.problem(EMPTY_CONTENT, message, [item.switch_off(safe=True)], "empty")
    elif not (item.has_keys or item.is_constant or (get(fields.VECTORIZED) and item.has(Feature.VECTORS))):
        message = (
            "It has no keys and is not constant, so it never fires."
            if item.loaded.is_on
            else f"It has no keys and is not constant, so {host} skips it."
        )
        if get(fields.CONSTANT) and not item.has(Feature.ALWAYS_ON):
            message = f"It has no keys, and {host} has no constant entries, so it never fires there."
        if item.loaded.keys:
            message = f"It has no key but a blank one, which {host} finds in nearly any text."
        fixes = [*suggested_keys(item), always_on(item), item.switch_off()]
        if get(fields.CONSTANT):
            fixes.insert(0, fixes.pop(-2))
        yield item.problem(NO_KEYS, message, fixes, cause=message, never_fires=not item.loaded.keys)


@check(Scope.BOOK)
def rejected_files(book: CheckedBook) -> Iterator[Problem]:
    """A lore folder's faulty file is imported switched off, so under any host its entry is missing."""
    for entry in book.lorebook.entries:
        error = entry.values.get(FILE_ERROR)
        if error and entry.get(fields.DISABLED) and not book.lorebook.is_shut_off(entry):
            message = f"terva skips its file: {error}. Here it is switched off until you have repaired it."
            was = {FILE_ERROR: error, fields.DISABLED.name: True}
            fixes = tuple(
                Fix(label, (Revision(entry.id, {FILE_ERROR: None, fields.DISABLED.name: is_off}, was),))
                for label, is_off in (("Switch it on as it is now", False), ("Keep it switched off", True))
            )
            yield Problem(TERVA_ERROR, Subject(entry.id, book.id), message, fixes)
