"""Right-to-left text inside a left-to-right window."""

import re
import unicodedata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

_LEFT_TO_RIGHT_MARK, _ISOLATE, _END_ISOLATE = "\u200e", "\u2068", "\u2069"
_LETTER = re.compile(r"[^\W\d_]")


def align_by_direction(box: QPlainTextEdit) -> None:
    """Sets right-to-left paragraphs against the right edge, which Qt does only in rich text.

    It does so here for justified text too, and stretches no line while Left is asked for as well.
    """
    option = box.document().defaultTextOption()
    option.setAlignment(Qt.AlignmentFlag.AlignJustify | Qt.AlignmentFlag.AlignLeft)
    box.document().setDefaultTextOption(option)


def as_name(text: str) -> str:
    """Marks a right-to-left name for painting, so that its closing punctuation stays at its own end."""
    return f"{_ISOLATE}{text}{_END_ISOLATE}" if _starts_from_the_right(text) else text


def as_sentences(text: str) -> str:
    """Marks lines as left-to-right. Qt would turn around one that opens with a right-to-left name."""
    return "\n".join(_LEFT_TO_RIGHT_MARK * _starts_from_the_right(line) + line for line in text.split("\n"))


def _starts_from_the_right(text: str) -> bool:
    first = _LETTER.search(text)
    return first is not None and unicodedata.bidirectional(first[0]) in ("R", "AL")
