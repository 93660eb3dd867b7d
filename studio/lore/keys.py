"""Keys as people type and paste them."""

import re

_SEPARATORS = ",\n\r\t，、"
_NEXT_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
# A pattern's body may hold commas; it ends at its first unescaped slash, as it does for the host.
_REGEX_KEY = re.compile(rf" *(/(?:\\.|[^/\\\n])+/[gimsuy]*) *(?=[{_SEPARATORS}]|\Z)")
_OPEN_REGEX = re.compile(r" */(?:\\.|[^/\\\n])*\\?")


def split_keys(text: str) -> list[str]:
    """Splits a list at commas and line breaks, except inside a /regex/. Blank keys are dropped."""
    keys = []
    start = 0
    while start < len(text):
        if regex := _REGEX_KEY.match(text, start):
            end = regex.end()
        else:
            separator = _NEXT_SEPARATOR.search(text, start)
            end = separator.start() if separator else len(text)
        keys.append(text[start:end].strip())
        start = end + 1
    return [key for key in keys if key]


def looks_like_regex(key: str) -> bool:
    """Tells whether the key has a regex's shape. Its syntax is the host's to judge."""
    return _REGEX_KEY.fullmatch(key) is not None


def is_unfinished_regex(text: str) -> bool:
    """Tells whether a comma typed next would fall inside a regex."""
    return _OPEN_REGEX.fullmatch(text) is not None
