"""Characters that stand for something while a note is cleaned. Unicode keeps them for a program's own use."""

import re

CODE, COMMENT, END = "\ufdd0", "\ufdd1", "\ufdd2"  # around the number of a piece that was put aside
GAP = "\ufdd3"  # something left the text here
CALLOUT = "\ufdd4"  # before a callout's title
_UNSEEN = re.compile(f"{COMMENT}\\d+{END}|[{GAP}{CALLOUT}]")
LITERAL = "\ufdd5"  # breaks up what only looks like Markdown


def seen(line: str) -> str:
    """Returns a line without the marks of what has left it."""
    return without_unseen(line).strip()


def without_unseen(line: str) -> str:
    return _UNSEEN.sub("", line)


def unseen(line: str) -> str:
    return "".join(_UNSEEN.findall(line))
