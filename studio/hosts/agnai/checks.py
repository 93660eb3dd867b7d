"""The checks that only Agnai has."""

from collections.abc import Iterator
from dataclasses import replace
from operator import ge
from typing import Any, cast

from studio.checks.lore.basics import OVERSIZED
from studio.checks.lore.constants import Meter, constants_over_budget
from studio.checks.lore.key_syntax import WORD_RULE_MISS
from studio.checks.lore.orders import equal_orders
from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.remedies import always_on, raise_budget, remove_keys, replace_keys, shorten
from studio.common.english import counted, listed, quoted
from studio.engine.ignored_rules import needed_resets, undecorated_text
from studio.formats.apps.agnai import FEATURES, LEAVES_DECORATORS
from studio.formats.apps.agnai_keys import Fault, fault_of
from studio.formats.apps.agnai_rows import given_text
from studio.formats.apps.unsupported import unfollowed
from studio.hosts.agnai.key_faults import fault_sentence, working_part
from studio.hosts.agnai.loaded_lore import AgnaiLore, ScanEntry
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.fields import Position
from studio.tokens.tokenizer import utf8_length

DEAD_KEYS = Rule("dead-keys", Severity.ERROR, "No key can match", most_listed=25)
REGEX_AS_TEXT = Rule("regex-as-text", Severity.WARNING, "Regex is read as text")
SIGNS_IN_KEY = Rule("signs-in-key", Severity.WARNING, "Signs change the key")
CONSTANT_IGNORED = Rule("constant-ignored", Severity.WARNING, "Constant is ignored")
AGNAI_IGNORES = Rule("agnai-ignores", Severity.HINT, "Ignored by Agnai")

_RULES = {Fault.EDGE: WORD_RULE_MISS, Fault.REGEX: REGEX_AS_TEXT}
_MARGIN = 0.8  # of the budget, for a text that is shortened


@check(Scope.KEYED_ENTRY)
def faulty_keys(item: CheckedEntry) -> Iterator[Problem]:
    faults = {key: fault for key in item.keys if (fault := fault_of(key))}
    is_dead = all(faults.get(key.text) in _RULES for key in item.loaded.keys)
    for fault in dict.fromkeys(faults.values()):
        first, *others = keys = [key for key in faults if faults[key] is fault]
        message = f"{fault_sentence(first, fault)}."
        message += f" The same is true of {listed(list(map(quoted, others)))}." if others else ""
        message += " The entry has no key that works there." if is_dead else ""
        fixes = [_use_parts(item, keys) if fault is not Fault.REGEX else None]
        fixes += [always_on(item)] if is_dead else remove_keys(item, keys)
        rule = DEAD_KEYS if is_dead else _RULES.get(fault, SIGNS_IN_KEY)
        yield item.problem(rule, message, fixes, fault.name.lower(), never_fires=is_dead)
    written = map(str.strip, item.entry.get(fields.KEYS))  # a regex that becomes a wildcard means it
    if questions := [key for key in written if key.endswith("?") and key not in faults]:
        message = (
            f"Agnai reads “?” as one more letter, so {quoted(questions[0])} does not match the question."
        )
        fixes = [_use_parts(item, questions), *remove_keys(item, questions)]
        yield item.problem(SIGNS_IN_KEY, message, fixes, "question")


def _use_parts(item: CheckedEntry, keys: list[str]) -> Fix | None:
    parts = {key: working_part(key) for key in keys}
    return replace_keys(item, f"Use {quoted(parts[keys[0]])}", parts, general="Use the part that Agnai finds")


@check(Scope.KEYED_ENTRY)
def constant_ignored(item: CheckedEntry) -> Iterator[Problem]:
    """One without keys is reported for that."""
    if item.entry.get(fields.CONSTANT) and item.has_keys:
        message = "Agnai has no constant entries, so there the entry fires only by its keys."
        by_keys = item.fix("Let its keys fire it everywhere", (fields.CONSTANT, False))
        yield item.problem(CONSTANT_IGNORED, message, [always_on(item), by_keys], cause="constant")


@check(Scope.ENTRY)
def unsupported(item: CheckedEntry) -> Iterator[Problem]:
    if sentences := _ignored(item.entry):
        message = " ".join(f"{each}." for each in sentences)
        yield item.problem(AGNAI_IGNORES, message, [_without_ignored(item)], cause=sentences[0])


def _ignored(entry: Entry) -> list[str]:
    """Constant has its own check, and every card names a side of the character."""
    values = {**entry.values, fields.CONSTANT.name: False}
    if entry.get(fields.POSITION) in (Position.AFTER_CHARACTER, None):
        values[fields.POSITION.name] = int(Position.BEFORE_CHARACTER)
    if entry.get(fields.CONSTANT):
        values[fields.SELECTIVE.name] = False
    has_decorators = given_text(entry).startswith("@@")
    return unfollowed("Agnai", FEATURES, replace(entry, values=values)) + [LEAVES_DECORATORS] * has_decorators


def _without_ignored(item: CheckedEntry) -> Fix:
    plain: dict[Field[Any], Any] = {fields.SECONDARY_KEYS: [], fields.CONTENT: undecorated_text(item.entry)}
    return item.fix("Remove what Agnai ignores", *needed_resets(item.entry, _ignored, plain).items())


@check(Scope.BOOK)
def oversized(book: CheckedBook) -> Iterator[Problem]:
    lore = book.lore
    assert isinstance(lore, AgnaiLore)
    for item in book.items:
        book.context.runtime.checkpoint()
        assert isinstance(item.loaded, ScanEntry)
        # No token is shorter than a byte.
        if utf8_length(item.text) + 1 >= lore.budget and (tokens := lore.cost(item.loaded)) >= lore.budget:
            message = (
                f"With {counted(tokens, 'token')} it never fits the budget of {lore.budget:,}: "
                "it is cut, and so is every entry after it."
            )
            fixes = [
                shorten(item, int(len(item.text) * _MARGIN * lore.budget / tokens)),
                raise_budget(book.context, tokens),
                item.switch_off(),
            ]
            yield item.problem(OVERSIZED, message, fixes, "never fits", never_fires=True)


class _Meter(Meter):
    outcome = "On every turn something is cut, and no entry after them fits."

    def budget(self, book: CheckedBook) -> int:
        return cast(AgnaiLore, book.lore).budget

    def cost(self, item: CheckedEntry) -> int:
        return cast(AgnaiLore, item.book.lore).cost(cast(ScanEntry, item.loaded))


@check(Scope.ALL_BOOKS)
def constants_fill_budget(context: CheckContext) -> Iterator[Problem]:
    return constants_over_budget(context, _Meter())


@check(Scope.BOOK)
def orders(book: CheckedBook) -> Iterator[Problem]:
    meter = _Meter()
    return equal_orders(book, meter.budget(book), map(meter.cost, book.items), ge, "the newest mention")
