"""Closes the gaps in a cleaned text, and drops the headings, labels and rows that have nothing left."""

import re
from itertools import pairwise

from studio.formats.notes.marks import CALLOUT, GAP

_GAPS = re.compile(rf"(?<![ \t])([ \t]*+)(?:{GAP}([ \t]*+))++")
_EMPTY_PAIR = re.compile(rf"\({GAP}+\)|\"{GAP}+\"|(?<!\S)(\*\*?){GAP}+\1(?!\S)")
_LABEL = rf"[^\s|{GAP}]++(?: [^\s|{GAP}]++){{0,3}}"
_BARE_LINE = re.compile(
    rf"[\s>*+_#|{GAP}{CALLOUT}-]*+|\s*\d+\.[\s{GAP}]*"
    rf"|[\s>+-]*+(?:\* )?{_LABEL}(?:(?<=:)|(?<=:\*\*))[\s{GAP},]*"  # a label
    rf"|[\s>|]*+{_LABEL} *\|[\s|]*{GAP}[\s|{GAP}]*"  # a table's row
)
_TABLE_RULE = re.compile(r"[\s>]*+(?=.*\|)(?=.*-)[\s|:-]+")
_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+\.) ")
_QUOTE = re.compile(r"[\s>]*")
_RULE = re.compile(r"[\s>]*(?:[-*_] *){3,}|[\s>]*")
_ATX = re.compile(r"[ >]*(#{1,6})(?:\s|$)")
_MOST_TITLE_WORDS = 4  # a longer title may say something by itself


def tidied(text: str) -> str:
    lines: list[str | None] = []  # None where a whole line has left
    for line, below in pairwise([*_EMPTY_PAIR.sub(GAP, text).split("\n"), ""]):
        opens_list = ":" in line and _ITEM.match(below) and not _ITEM.match(line)
        lines.append(None if GAP in line and _BARE_LINE.fullmatch(line) and not opens_list else line)
    kept = [_closed_up(line.replace(CALLOUT, "")) for line in _without_empty_frames(lines)]
    text = "\n".join(_without_empty_headings(kept))
    text = re.sub(r"(?m)(?:^[ >]*>\n)+(?=\n)|(?<=\n\n)(?:[ >]*>\n)+", "", text)
    return re.sub(r"\n{3,}", "\n\n", text)


def _without_empty_frames(lines: list[str | None]) -> list[str]:
    """Drops a table's header, and a title in a callout, if all that was under it has left."""
    kept: list[str] = []
    below, has_lost = (
        "",
        False,
    )  # the next line with words in this paragraph, and whether any left before it
    while lines:
        if (line := lines.pop()) is None:
            has_lost = True
        elif has_lost and "|" not in below and _TABLE_RULE.fullmatch(line):
            if lines and "|" in (lines[-1] or "") and GAP not in (lines[-1] or ""):
                lines.pop()
        elif not (has_lost and _is_title(line) and _ends(line, below)):
            kept.append(line)
            if not line.strip() or not _QUOTE.fullmatch(line):
                below, has_lost = line, False
    return kept[::-1]


def _is_title(line: str) -> bool:
    is_marked = CALLOUT in line or (line.startswith(">") and _ATX.match(line))
    return bool(is_marked) and len(re.findall(r"\w+", line)) <= _MOST_TITLE_WORDS


def _ends(title: str, below: str) -> bool:
    """Tells whether the line below lies outside the title's part."""
    if CALLOUT in title:
        return not below.strip() or (CALLOUT in below and below.count(">") <= title.count(">"))
    own, other = _ATX.match(title), _ATX.match(below)
    return not below.strip() or bool(own and other and len(other[1]) <= len(own[1]))


def _closed_up(line: str) -> str:
    def space(gap: re.Match[str]) -> str:
        if gap.start() == 0:
            return gap[1]
        return " " * bool(gap[2] or (gap[1] and line[gap.end() : gap.end() + 1] not in ".,;:!?"))

    return (_GAPS.sub(space, line) if GAP in line else line).rstrip()


def _without_empty_headings(lines: list[str]) -> list[str]:
    """Also drops rules and blank lines at both ends."""
    kept: list[str] = []
    below = 0  # the level of the next heading that is kept, or 7 for text
    for line in reversed(lines):
        if heading := _ATX.match(line):
            # In a callout, headings are captions, and their levels mean nothing.
            is_caption = line.startswith(">") and line[heading.end() :].strip()
            if not is_caption and (len(heading[1]) >= below or not line[heading.end() :].strip()):
                continue
            below = 7 if is_caption else len(heading[1])
        elif not _RULE.fullmatch(line):
            below = 7
        elif not kept:
            continue
        kept.append(line)
    while kept and _RULE.fullmatch(kept[-1]):
        kept.pop()
    return kept[::-1]
