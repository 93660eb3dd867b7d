"""Cuts a chat into scenes where its time, place or cast changes, and names each from its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from studio.continuity.prose.language import english
from studio.continuity.prose.sentences import SPEECH, Sentence, sentences
from studio.lore.chat import Message

_SHORTEST = 3  # messages, before a new place or speaker may end a scene
_ABSENCE = 12  # messages without a word, after which a speaker enters anew
_NAME_WORDS, _NAME_LENGTH = 6, 40
_RULE = re.compile(r"\A\s*(?:[-*_=~] ?){3,}\s*\n")
_MARKUP = re.compile(r"<[^<>]*>|\{\{[^{}]*\}\}|[*_`#>\[\]\"“”«»「」]")


class SceneRun(NamedTuple):
    messages: Sequence[Message]
    name: str


class _Signs(NamedTuple):
    """What one message's narration says, as it is written there."""

    time: str = ""  # that has passed
    arrival: str = ""  # a place that someone comes to
    setting: str = ""  # a place where someone is


class _Patterns:
    def __init__(self) -> None:
        language = english()
        words, verbs = language.words, language.verbs
        places = "|".join(sorted({*language.places, *words["rooms"], *words["regions"]}))
        other = rf"(?!(?:{'|'.join(sorted(language.noun_stops))})\b)[\w'-]+ "
        place = rf"(?:the|an?|his|her|their|my|your|our) ((?:{other}){{0,2}}(?:{places}))\b"

        def forms(*kinds: str) -> str:
            wanted = {each for kind in kinds for each in verbs[kind]}
            return "|".join(sorted(word for word, each in language.forms.items() if each.plain in wanted))

        towards, placing = ("|".join(sorted(words[each])) for each in ("towards", "placing"))
        moving = rf"(?:{forms('entering')})|(?:{forms('arriving')}) (?:{placing})"
        self.arrival = re.compile(rf"\b(?:{moving}|(?:{forms('going')}) (?:\w+ )?(?:{towards})) {place}")
        self.setting = re.compile(rf"\b(?:{placing}) {place}")
        self.time = re.compile(rf"[\W_]*({'|'.join(language.later)})\b")
        self.unreal = words["framing"] | words["elsewhen"] | words["unrealised"]
        self.places = frozenset(places.split("|"))

    def signs(self, text: str) -> _Signs:
        told = [each for each in sentences(text, ()) if self.unreal.isdisjoint(each.words)]
        opening = next((each for each in told if each.words[0] != SPEECH), None)
        time = self.time.match(opening.text) if opening else None
        placed = [each for each in told if not self.places.isdisjoint(each.words)]
        return _Signs(
            time[1] if time else "", _first(self.arrival, placed, text), _first(self.setting, placed, text)
        )


def scene_runs(messages: Sequence[Message], longest: int) -> Iterator[SceneRun]:
    """A scene that meets no break ends after `longest` messages."""
    patterns = _Patterns()
    signs = [_Signs() if each.hidden else patterns.signs(each.text) for each in messages]
    start, told, place, last_heard = 0, 0, "", dict[str, int]()
    for at, (message, sign) in enumerate(zip(messages, signs, strict=True)):
        has_moved = bool(sign.arrival) and sign.arrival.lower().split()[-1] != place
        is_newcomer = at - last_heard.get(message.name, -_ABSENCE - 1) > _ABSENCE
        # At a scene's start everyone speaks for the first time, one after another.
        is_settled = told > len({each.name for each in messages[start:at]}) if is_newcomer else False
        is_break = not message.hidden and (
            (told and (sign.time or _RULE.match(message.text)))
            or (told >= _SHORTEST and (has_moved or is_settled))
        )
        if is_break or at - start >= longest:
            yield SceneRun(messages[start:at], _name(messages[start:at], signs[start:at]))
            start, told = at, 0
        if not message.hidden:
            told, last_heard[message.name] = told + 1, at
        if here := sign.arrival or ("" if place else sign.setting):
            place = here.lower().split()[-1]
    if messages:
        yield SceneRun(messages[start:], _name(messages[start:], signs[start:]))


def _first(pattern: re.Pattern[str], told: Iterable[Sentence], text: str) -> str:
    for sentence in told:
        if found := pattern.search(sentence.text):
            spelled = re.search(re.escape(found[1]), text[sentence.start : sentence.end], re.IGNORECASE)
            return spelled[0] if spelled else found[1]
    return ""


def _name(messages: Sequence[Message], signs: Sequence[_Signs]) -> str:
    """Gives the place and the time, or else the first words. It is empty if there are no words."""
    place = next(filter(None, (each.arrival or each.setting for each in signs)), "")
    name = ", ".join(filter(None, (place and f"the {place}", signs[0].time)))
    name = name or _opening(each.text for each in messages if not each.hidden)
    return name[:1].upper() + name[1:]


def _opening(texts: Iterable[str]) -> str:
    """A greeting says little, so the first sentence of some length is taken."""
    found: list[str] = []
    for text in texts:
        for sentence in re.split(r"(?<=[.!?…])\s|[\n。！？]", _MARKUP.sub("", text[:2000])):
            if any(map(str.isalpha, sentence)):
                found.append(sentence.strip())
        if any(len(each.split()) > 3 for each in found):
            break
    words = next((each for each in found if len(each.split()) > 3), found[0] if found else "").split()
    kept = words[:_NAME_WORDS]
    while len(words) > _NAME_WORDS and len(kept) > 3 and kept[-1].lower() in english().noun_stops:
        kept.pop()
    name = " ".join(kept)[:_NAME_LENGTH]
    return name.rstrip(" .,;:") + "…" * (name != " ".join(words))
