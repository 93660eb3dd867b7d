"""The words of a text that are prose, and not macros, decorators, code or addresses."""

from collections.abc import Iterator

import regex

_WORD = r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}[\p{L}\p{M}]*+)*+"
_NOT_PROSE = (
    r"^[ \t]*+(?P<fence>```|~~~)(?s:.*?)(?:(?P=fence)|\Z)",
    r"`[^`\n]++`",
    r"\{\{(?:\{\{[^{}]*+\}\}|[^{}])*+\}\}",  # a macro, with any that are inside it
    r"\{\{\w*+",  # one that is still being typed
    r"^[ \t]*+@@.*+",
    r"</?[A-Za-z][^<>\n]*+>|&\w++;",
    r"(?:\w++://|www\.|data:)\S++",
    r"[\w+-]++(?:\.[\w+-]++)*+@\S++",
    r"[\w-]++(?:\.[\w-]++)*?\.(?:com|org|net|io|ai|png|jpe?g|webp|json|md|txt)\b\S*+",
    r"[\p{L}\p{M}]*+(?:\d|(?<=\p{L})_(?=\w))\w*+",  # as in “3rd” and “hit_points”
)


def words_in(text: str) -> list[str]:
    return regex.findall(_WORD, text)


def prose_words(text: str) -> Iterator["regex.Match[str]"]:
    """Also leaves out single letters, and words with a capital inside, such as “NPC” and “McRae”."""
    for found in regex.finditer("|".join((*_NOT_PROSE, f"(?P<word>{_WORD})")), text, regex.MULTILINE):
        if (word := found["word"]) and len(word) > 1 and word[1:] == word[1:].lower():
            yield found
