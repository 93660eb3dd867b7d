"""What words that the author has selected are about."""

import re

from studio.common.words import UNSPACED
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Names, lowered
from studio.continuity.prose.timeline import Passage

_SENTENCE = re.compile(r"[^\s.!?…*\"“”。！？][^.!?…\n*\"“”。！？]*[.!?…。！？]*")


def word_spans(text: str) -> list[tuple[int, int]]:
    """In a script without spaces, each character is a word."""
    spaced = rf"(?:(?!{UNSPACED.pattern})[^\s*_\"“”'’.,;:!?…()\[\]—–|。，、！？：「」])+"
    return [each.span() for each in re.finditer(rf"{UNSPACED.pattern}|{spaced}(?:['’.,:]{spaced})*", text)]


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    touched = [each.span() for each in _SENTENCE.finditer(text) if each.start() < end and start < each.end()]
    return (touched[0][0], touched[-1][1]) if touched else (start, end)


def subject_of(passage: Passage, start: int, end: int, names: Names) -> str:
    """Guesses a name: whoever comes first in the sentence, else the last one named, else the speaker."""
    first, last = sentence_around(passage.text, start, end)
    words, mentions = english().words, names.mentions(passage.text)
    named = [
        (each.start, names.by_id[each.entity_id]) for each in mentions if each.entity_id in names.characters
    ]
    inside = [each for each in named if first <= each[0] < last]
    for word in re.finditer(r"\w+", lowered(passage.text[first:last])) if passage.speaker else ():
        if word[0] in words["speaker"] or (word[0] in words["addressed"] and passage.addressed):
            inside.append(
                (first + word.start(), passage.speaker if word[0] in words["speaker"] else passage.addressed)
            )
        elif word[0] in words["third_person"] and not (inside and min(inside)[0] < first + word.start()):
            inside = []
            break
    earlier = [each for each in named if each[0] < first]
    name = min(inside)[1] if inside else earlier[-1][1] if earlier else passage.speaker
    return names.by_id.get(names.id_of(name), name)
