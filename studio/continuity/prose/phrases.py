"""A sentence's words, and the people and noun phrases among them."""

from typing import NamedTuple

from studio.continuity.prose.language import FINITE, Language
from studio.continuity.prose.sentences import NAME, Sentence

_LONGEST_PHRASE = 6  # words


class People(NamedTuple):
    """Entity ids, each empty where nobody is known."""

    i: str = ""
    you: str = ""
    third: str = ""  # he or she


class Phrase(NamedTuple):
    """A noun with what belongs to it."""

    words: tuple[str, ...]  # without the determiner
    determiner: str  # NAME where it is somebody's
    owner: str
    end: int

    @property
    def head(self) -> str:
        return self.words[self.words.index("of") - 1 if "of" in self.words else -1]

    def whole(self, language: Language, *, any_part: bool = False) -> "Phrase":
        """Returns the mill for “the door of the mill”."""
        words, lists = self.words, language.words
        is_part = self.head in lists["parts"] or self.head in lists["rooms"]
        if "of" not in words or not (is_part or (any_part and self.head not in lists["notions"])):
            return self
        rest = words[words.index("of") + 1 :]
        return self._replace(words=rest[rest[0] == "the" :], determiner="the")


class Words:
    def __init__(self, sentence: Sentence, people: People, language: Language) -> None:
        self.words, self._names, self._people = [*sentence.words, "", "", ""], sentence.names, people
        self._language, self._lists, self._forms = language, language.words, language.forms
        self._is_action = sentence.is_action

    def person(self, at: int) -> str:
        """Returns the character that a word stands for as an object, if any."""
        word = self.words[at]
        if word == NAME:
            return self._names[at] if self.words[at + 1] != "'s" else ""
        return self._people.i if word == "me" else self._people.you if word == "you" else ""

    def phrase(self, at: int) -> Phrase | None:
        words, determiner, owner = self.words, "", ""
        if words[at] == NAME and words[at + 1] == "'s":
            determiner, owner, at = NAME, self._names[at], at + 2
        elif words[at] in self._language.determiners:
            determiner, at = words[at], at + 1
        end = self._noun_end(at)
        if determiner == "the" and words[end] == "'s" and (more := self._noun_end(end + 1)) > end + 1:
            owned = f"{words[end - 1]}'s", *words[end + 1 : more]  # “the crow's nest”
            return Phrase((*words[at : end - 1], *owned), determiner, owner, more)
        if (
            end > at
            and words[end] == "of"
            and (more := self._noun_end(after := end + 1 + (words[end + 1] == "the"))) > after
        ):
            end = more
        return (
            Phrase(tuple(words[at:end]), determiner, owner, end) if end > at and words[end] != "'s" else None
        )

    def opening(self) -> Phrase | None:
        """Returns the noun that the sentence starts with, without the verb that follows it."""
        if not (found := self.phrase(0)):
            return None
        verbs = enumerate(map(self._language.verb, found.words[1:]), 1)
        ends = (at for at, verb in verbs if verb and (verb.form in FINITE or verb.plain == "lay"))
        return found._replace(words=found.words[: next(ends, None)], end=len(self.words) - 3)

    def met(self) -> str:
        """Returns the one person whom the sentence names, unless they are only thought or spoken of."""
        if len(self._names) != 1:
            return ""
        (at, who), verbs = next(iter(self._names.items())), self._language.verbs
        before = self._forms.get(self.words[at - 1])
        is_topic = self.words[at - 1] in self._lists["topics"] or (
            before and before.plain in verbs["lasting"] | verbs["speaking"] | {"miss", "mention", "toast"}
        )
        has_others = not self._lists["definite"].isdisjoint(self.words[:at]) or self.words[at + 1] == "'s"
        return "" if is_topic or has_others else who

    def _noun_end(self, start: int) -> int:
        stops = self._language.noun_stops
        end = start + (self.words[start - 1] == "the" and self.words[start] in ("back", "open"))
        while end - start < _LONGEST_PHRASE and (word := self.words[end])[:1].isalnum() and word not in stops:
            is_verbal = word.endswith(("ing", "ed")) and self._forms.get(word, (word,))[0] != word
            if word in ("i", "you", "he", "she", "it") or (
                end > start and (is_verbal or word.endswith("ly") or word == "right")
            ):
                break
            end += 1
        return end

    def _past_adverbs(self, at: int) -> int:
        while self._is_adverb(self.words[at]):
            at += 1
        return at

    def _is_adverb(self, word: str) -> bool:
        return word in self._lists["adverbs"] or (
            word.endswith("ly") and word not in self._lists["denials"] and word not in self._forms
        )
