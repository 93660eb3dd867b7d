"""Reads expectations from JSON Lines, each such as {"messages": 4, "entry": "book.7", "fires": true}."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from studio.analysis.tuning.goals import Wish
from studio.common.english import quoted
from studio.common.errors import StudioError, shown_name
from studio.engine.results import TurnSummary
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import check_lines, errors_named, file_bytes
from studio.formats.io.json_text import LINE_BREAK, parse_json

_KEYS = {"messages": (int, "a whole number"), "entry": (str, "text"), "fires": (bool, "true or false")}


class Line(NamedTuple):
    number: int
    messages: int
    entry: str
    fires: bool


def read_lines(path: Path, notices: NoticeCollector) -> list[Line]:
    with errors_named(shown_name(path)):
        check_lines(text := decode_text(file_bytes(path), notices))
        numbered = enumerate((line.removeprefix("\ufeff") for line in LINE_BREAK.split(text)), 1)
        return [_line(number, parse_json(line, notices, number)) for number, line in numbered if line.strip()]


def _line(number: int, data: Any) -> Line:
    if not isinstance(data, dict):
        raise FormatError(f"line {number} must be one object, with “messages”, “entry” and “fires”.")
    if isinstance(count := data.get("messages"), float) and count.is_integer():
        data["messages"] = int(count)
    for key, (kind, wording) in _KEYS.items():
        if type(data.get(key)) is not kind:
            raise FormatError(f"line {number} needs “{key}”, as {wording}.")
    return Line(number, *(data[key] for key in _KEYS))


def wishes_of(
    path: Path, lines: Sequence[Line], turns: Sequence[TurnSummary], names: Mapping[str, str]
) -> list[Wish]:
    """`names` has each entry's name by its id. A wish's id is its line's number."""
    ids = {name: entry_id for entry_id, name in reversed(list(names.items()))}
    after = {turn.messages: turn.last_message_id for turn in turns}
    for line in lines:
        where = f"{shown_name(path)}, line {line.number}"
        if line.entry not in ids:
            near = "".join(
                f" The nearest is {quoted(each)}." for each in get_close_matches(line.entry, ids, 1, 0)
            )
            raise StudioError(f"{where}: there is no entry {quoted(line.entry)}.{near}")
        if line.messages not in after:
            nearest = sorted(after, key=lambda count: abs(count - line.messages))[:1]
            near = "".join(f" The nearest is after {count:,}." for count in nearest)
            raise StudioError(f"{where}: the chat has no turn after {line.messages:,} messages.{near}")
    return [
        Wish(id=str(line.number), message_id=after[line.messages], entry_id=ids[line.entry], fires=line.fires)
        for line in lines
    ]
