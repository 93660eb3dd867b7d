"""Our fields as decorators, and decorators as our fields. A line that no field can say stays in the text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from studio.common.words import UNSPACED
from studio.formats.apps.app import Stated
from studio.formats.books.off_line import split_head
from studio.formats.risu.decorators import (
    AFTER,
    AFTER_PLACES,
    BEFORE,
    DELAY,
    DEPTH,
    REVERSE_DEPTH,
    ROLES,
    Line,
    Test,
    read_line,
    rules_of,
)
from studio.formats.risu.importing import test_lines
from studio.lore import fields
from studio.lore.field import Field
from studio.lore.fields import Logic, Position
from studio.lore.record import JsonObject

# The field that each decorator speaks of. The lines of one field are translated together or not at all.
_SUBJECTS: dict[str, Field[Any]] = {
    **dict.fromkeys((DEPTH, REVERSE_DEPTH, "end", "position"), fields.POSITION),
    **dict.fromkeys((test.value for test in Test), fields.LOGIC),
    **dict.fromkeys(("match_full_word", "match_partial_word"), fields.WHOLE_WORDS),
    **dict.fromkeys(("recursive", "unrecursive"), fields.PREVENT_RECURSION),
    "no_recursive_search": fields.EXCLUDE_RECURSION,
    "role": fields.ROLE,
    "probability": fields.PROBABILITY,
    "scan_depth": fields.SCAN_DEPTH,
    DELAY: fields.DELAY,
}


def read_head(head: str, taken: Sequence[Field[Any]] = ()) -> tuple[Stated, str]:
    """Returns what the lines say in our fields, and the other lines. The row has used the `taken` fields."""
    if not head:
        return {}, ""
    written = _lines(head)
    lines = list(map(read_line, written))
    by_subject = defaultdict(list)
    for line in lines:
        by_subject[_SUBJECTS.get(line.name)].append(line)
    # A fallback means something only below the line that it follows.
    pinned = {
        _SUBJECTS.get(each.name)
        for at, line in enumerate(lines)
        if line.is_fallback
        for each in lines[max(at - 1, 0) : at + 1]
    }
    stated: Stated = {}
    for subject, own in by_subject.items():
        if subject and subject not in pinned and subject not in taken:
            stated |= _stated(subject, own)
    if stated.get(fields.POSITION) != Position.AT_DEPTH:
        stated.pop(fields.ROLE, None)
    left = (text for text, line in zip(written, lines, strict=True) if _SUBJECTS.get(line.name) not in stated)
    return stated, "".join(f"{text}\n" for text in left) if stated else head


def _lines(head: str) -> list[str]:
    return head.lstrip().split("\n")[:-1]


def _stated(subject: Field[Any], lines: list[Line]) -> Stated:
    rules, last = rules_of(lines), lines[-1]
    count = last.number if last.number is not None and 0 <= last.number <= subject.limits[1] else None
    value: Any = None
    match subject:
        case fields.POSITION if rules.place in (DEPTH, REVERSE_DEPTH) and rules.depth >= 0:
            return {subject: int(Position.AT_DEPTH), fields.DEPTH: rules.depth}
        case fields.POSITION if rules.place in (BEFORE, *AFTER_PLACES):
            value = int(rules.place != BEFORE)
        case fields.LOGIC if found := logic_of(rules.tests):
            return {subject: int(found[0]), fields.SECONDARY_KEYS: found[1], fields.SELECTIVE: True}
        case fields.WHOLE_WORDS:
            value = rules.full_words
        case fields.PREVENT_RECURSION:
            value = not rules.feeds or None
        case fields.EXCLUDE_RECURSION:
            value = True
        case fields.ROLE:
            value = ROLES.index(rules.role)
        case fields.SCAN_DEPTH:
            value = count
        case fields.PROBABILITY | fields.DELAY if len(lines) == 1:  # each of several would have its say
            value = count
    return {} if value is None else {subject: value}


def logic_of(tests: Sequence[tuple[Test, list[str]]]) -> tuple[Logic, list[str]] | None:
    """Returns the one logic and the secondary keys that the tests amount to, if there is one."""
    kinds, keys = {test for test, _ in tests}, [key for _, listed in tests for key in listed]
    if len(kinds) != 1 or not all(listed for _, listed in tests):
        return None
    if kinds == {Test.EXCLUDED}:
        return Logic.NOT_ANY, keys
    if kinds == {Test.NEEDED} and len(keys) == len(tests):
        return Logic.AND_ALL, keys
    if len(tests) > 1:
        return None
    return Logic.AND_ANY if kinds == {Test.NEEDED} else Logic.NOT_ALL, keys


def head_for(values: JsonObject, old_head: str = "") -> str:
    """Returns the lines for the rules that a row has no field for."""
    lines = [*_place_lines(values, old_head), *_limit_lines(values)]
    if (whole_words := fields.WHOLE_WORDS.read(values)) is not None:
        lines.append("match_full_word" if whole_words and suits_full_words(values) else "match_partial_word")
    if seconds := tested_keys(values):
        logic = fields.LOGIC.read(values)
        lines += test_lines(Logic.NOT_ANY if logic == Logic.NOT_ALL and len(seconds) == 1 else logic, seconds)
    if (delay := fields.DELAY.read(values) or 0) >= 1:
        lines.append(f"{DELAY} {int(delay)}")
    if fields.USE_PROBABILITY.read(values) and (chance := fields.PROBABILITY.read(values) or 0) < 100:
        lines.append(f"probability {max(round(chance), 0)}")
    return _joined(lines)


def card_head_for(values: JsonObject) -> str:
    """Returns the lines for the rules that RisuAI's import of a card drops or misreads."""
    lines = list(_limit_lines(values))
    if fields.POSITION.read(values) == Position.AT_DEPTH and (depth := _depth(values)):
        lines.append(f"{REVERSE_DEPTH} {depth}")
    if fields.WHOLE_WORDS.read(values) and not suits_full_words(values):
        lines.append("match_partial_word")
    return _joined(lines)


def with_head(head: str, text: str) -> str:
    """The text's own decorators come last, and so they win."""
    own, body = split_head(text)
    return head + own.lstrip() + body if head else text


def tested_keys(values: JsonObject) -> list[str]:
    keys = fields.SECONDARY_KEYS.read(values) if fields.SELECTIVE.read(values) else ()
    return [" ".join(key.split("\n")).strip() for key in keys if key.replace(",", "").strip()]


def suits_full_words(values: JsonObject) -> bool:
    """With full words, RisuAI finds no phrase, and nothing in text that is written without spaces."""
    keys = (*fields.KEYS.read(values), *tested_keys(values))
    return not any(" " in key.strip() or UNSPACED.search(key) for key in keys)


def _joined(lines: Sequence[str]) -> str:
    return "".join([f"@@{line}\n" for line in lines])


def _depth(values: JsonObject) -> int:
    return max(int(fields.DEPTH.read(values)), 0)


def _place_lines(values: JsonObject, old_head: str) -> Iterator[str]:
    position = fields.POSITION.read(values)
    role = [f"role {ROLES[int(at)]}" for at in [fields.ROLE.read(values)] if at in range(len(ROLES))]
    old = read_head(old_head)[0]
    is_at_depth = position == Position.AT_DEPTH
    if old.get(fields.POSITION, -1) == position and (not is_at_depth or old[fields.DEPTH] == _depth(values)):
        # RisuAI has places that our fields cannot tell apart, so the old one stays until it is changed.
        lines = (line.strip() for line in _lines(old_head))
        yield from (
            line.lstrip("@") for line in lines if _SUBJECTS.get(read_line(line).name) is fields.POSITION
        )
        yield from role * is_at_depth
    elif is_at_depth:
        # The card specification counts `depth` from the newest message, and RisuAI `reverse_depth`.
        yield from (f"{DEPTH} {_depth(values)}", *role)
        yield from [f"{REVERSE_DEPTH} {_depth(values)}"] * bool(_depth(values))
    elif position == Position.AFTER_CHARACTER:
        yield f"position {AFTER}"


def _limit_lines(values: JsonObject) -> Iterator[str]:
    if (depth := fields.SCAN_DEPTH.read(values)) is not None:
        yield f"scan_depth {max(int(depth), 0)}"
    if fields.PREVENT_RECURSION.read(values):
        yield "unrecursive"
    if fields.EXCLUDE_RECURSION.read(values):
        yield "no_recursive_search"
