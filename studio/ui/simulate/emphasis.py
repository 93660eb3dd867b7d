"""Shows a message's *emphasis*. Its characters all stay, so marks, selecting and copying are unaffected."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextBlock, QTextCharFormat, QTextFormat, QTextLayout

from studio.ui.widgets.text import utf16_length

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST = 20_000  # characters of a paragraph; a longer one would hold up painting


@cache
def _parser() -> "MarkdownIt":
    """With so few rules, the tokens' lengths add up to the text's."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "strikethrough", "escape"]).disable("text_join")


def emphasise(lines: list[QTextBlock]) -> None:
    """Styles the lines of one paragraph."""
    text = "\n".join(line.text() for line in lines)
    if len(text) > _LONGEST or not any(sign in text for sign in "*_~"):
        return
    runs = list(_runs(text))
    for line in lines:
        ranges, offset = [], line.position() - lines[0].position()
        for start, end, style in runs:
            if (first := max(start - offset, 0)) < (last := min(end - offset, line.length() - 1)):
                ranges.append(styled := QTextLayout.FormatRange())
                styled.start, styled.length, styled.format = first, last - first, style
        if ranges:
            line.layout().setFormats(ranges)
            line.clearLayout()


def _runs(text: str) -> Iterator[tuple[int, int, QTextCharFormat]]:
    start, open_tags = 0, list[str]()
    for token in _parser().parseInline(text)[0].children or ():
        end, style = start + utf16_length(token.markup or token.content), QTextCharFormat()
        if token.nesting:
            open_tags = [*open_tags, token.tag] if token.nesting > 0 else open_tags[:-1]
            style.setProperty(QTextFormat.Property.FontPixelSize, 1)
            style.setFontLetterSpacing(1)  # percent
            style.setForeground(Qt.GlobalColor.transparent)
        else:
            style.setFontItalic("em" in open_tags)
            style.setFontStrikeOut("s" in open_tags)
            style.setFontWeight(QFont.Weight.Bold if "strong" in open_tags else QFont.Weight.Normal)
        if token.nesting or open_tags:
            yield start, end, style
        start = end
