"""Cuts a message's narration into sentences of words. What is spoken or said aside is left out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from studio.continuity.prose.names import Mention, lowered

NAME, SPEECH = "@", '"'  # these stand among the words, for a character and for something spoken
_ASIDE = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|<(think|thinking|details)>.*?(?:</\1>|\Z)|<!--.*?-->|\(\(.*?\)\)"
    r"|[(\[]\s*ooc\b[^)\]]*[)\]]?|^\s*ooc\b[^\n]*|\{\{[^{}]*\}\}",
    re.DOTALL | re.MULTILINE,
)
_SPOKEN = re.compile(
    r""""[^"\n]*"?|“[^”\n]*”?|«[^»\n]*»|「[^」\n]*」|"""
    + "|".join(rf"{mark}(?<![\w'].)\w[^\n*]{{0,400}}?[.,!?…—]'(?!\w)" for mark in "'‘")
)
_CLIPPED = re.compile(r"in'(?<=\w\win')(?!\w)")
_SHORTENED = re.compile(r"\.(?:(?<=\b(?:mr|ms|dr|st)\.)|(?<=\bmrs\.))")
_SENTENCE = re.compile(r"[^.!?…\n*]+[.!?…]*|[*\n]")
_WORD = re.compile(r"""[^\W_]+(?:['-][^\W_]+)*|'s\b|[@",;:—–(]|--| - """)
_CONTRACTIONS = {"m": "am", "re": "are", "ll": "will", "d": "would", "ve": "have", "t": "not", "s": "'s"}


class Sentence(NamedTuple):
    start: int
    end: int
    text: str  # in lower case, with speech and names blanked
    words: list[str]
    names: dict[int, str]  # entity ids, by their place among the words
    is_action: bool  # it stands between asterisks
    paragraph: int


def sentences(text: str, characters: Sequence[Mention]) -> Iterator[Sentence]:
    plain = lowered(text).replace(NAME, " ")
    if any(mark in plain for mark in ("`", "<", "((", "{{", "ooc")):  # the pattern is slow
        plain = _ASIDE.sub(lambda match: " " * len(match[0]), plain)
    plain = _SPOKEN.sub(
        lambda match: SPEECH + " " * (len(match[0]) - 2) + SPEECH * (len(match[0]) > 1), plain
    )
    plain = _CLIPPED.sub("ing", plain)
    pieces, done, ids = [], 0, []
    for start, end, entity_id in characters:
        if not plain[start:end].isspace():
            pieces += [plain[done:start], " " * (end - start - 1) + NAME]
            done = end
            ids.append(entity_id)
    plain = _SHORTENED.sub(" ", "".join([*pieces, plain[done:]]))
    named, is_action, paragraph = iter(ids), False, 0
    for match in _SENTENCE.finditer(plain):
        if (piece := match[0]) == "*":
            # Two in a row make bold text, and so cancel out.
            is_action = not is_action
        elif piece == "\n":
            is_action, paragraph = False, paragraph + 1
        elif words := _words(piece):
            names = (
                {at: next(named) for at, word in enumerate(words) if word == NAME} if NAME in piece else {}
            )
            start, end = match.span()
            start += len(text[start:end]) - len(text[start:end].lstrip())
            yield Sentence(
                start, start + len(text[start:end].rstrip()), piece, words, names, is_action, paragraph
            )


def _words(piece: str) -> list[str]:
    words = _WORD.findall(piece)
    if "'" not in piece:
        return words
    parted = []
    for word in words:
        head, _, tail = word.rpartition("'")
        parted += [head, _CONTRACTIONS[tail]] if head and tail in _CONTRACTIONS else [word]
    return parted
