"""RisuAI has no switch and ignores a card's, so the text of an entry that is off gets a line that says so."""

import re
from typing import Any

from studio.formats.books.extension import ours_in, set_ours

OFF_LINE = "@@dont_activate"
MARK = "off_line"  # in our extension of a card's entry: we added the line
ADDED = "decorators"  # likewise: these lines, which we put in front of the text
_DECORATORS = re.compile(r"(?:\s*@@[^\n]*\n(?:[^\S\n]*@@[^\n]*\n)*)?")


def with_off_line(text: str) -> str:
    """It follows any other decorators, since a later one wins."""
    end = _end_of_decorators(text)
    return f"{text[:end]}{OFF_LINE}\n{text[end:]}"


def without_off_line(text: str) -> str:
    end = _end_of_decorators(text)
    before, line, after = text[:end].rpartition(f"{OFF_LINE}\n")
    return before + after + text[end:] if line and "@@activate\n" not in after else text


def fires_though_off(card_entry: dict[str, Any]) -> bool:
    text = card_entry.get("content")
    is_live = isinstance(text, str) and bool(text.strip()) and without_off_line(text) == text
    return is_live and not card_entry.get("enabled")


def marked_off(card_entry: dict[str, Any]) -> dict[str, Any]:
    marked = card_entry | {"content": with_off_line(card_entry["content"])}
    set_ours(marked, ours_in(marked) | {MARK: True})
    return marked


def split_head(text: str) -> tuple[str, str]:
    """Returns the decorator lines at the top of a text, and the rest."""
    end = _end_of_decorators(text)
    return text[:end], text[end:]


def _end_of_decorators(text: str) -> int:
    found = _DECORATORS.match(text)
    return found.end() if found else 0
