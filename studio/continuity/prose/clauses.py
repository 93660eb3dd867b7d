"""Finds who does what in a sentence. It goes by word order, and gives up where that is not plain."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from studio.continuity.prose.language import Form, Language
from studio.continuity.prose.sentences import NAME, SPEECH, Sentence

BREAKS = frozenset([",", ";", ":", "—", "–", "--", " - ", "(", SPEECH])
_LONGEST_ASIDE, _LONGEST_PHRASE = 9, 6  # words


class People(NamedTuple):
    """Entity ids, each empty where nobody is known."""

    i: str = ""
    you: str = ""
    third: str = ""  # he or she


class Clause(NamedTuple):
    subjects: tuple[str, ...]
    verb: str  # in its plain form; "be" also before a participle, as in "is wounded"
    is_past: bool
    start: int  # the place of the subject among the words
    rest: int  # and of the first word after the verb
    is_guessed: bool = False  # the subject is "he" or "she"


class Phrase(NamedTuple):
    """A noun with what belongs to it."""

    words: tuple[str, ...]  # without the determiner
    determiner: str  # NAME where it is somebody's
    owner: str
    end: int

    @property
    def head(self) -> str:
        return self.words[self.words.index("of") - 1 if "of" in self.words else -1]


class Parser:
    def __init__(self, sentence: Sentence, people: People, language: Language) -> None:
        self.words, self._names, self._people = [*sentence.words, "", "", ""], sentence.names, people
        self._language, self._lists, self._forms = language, language.words, language.forms
        self._is_action = sentence.is_action

    def clauses(self) -> Iterator[Clause]:
        words, subjects, is_guessed, at = self.words, tuple[str, ...](), False, 0
        start, is_past = 0, False
        while word := words[at]:
            clause = None
            if word in (NAME, "i", "you", "he", "she") and words[at + 1] != "'s" and self._opens(at):
                found, after = self._subjects(at)
                is_guessed, start = word in ("he", "she"), at
                clause = self._clause(found, after, at, word in ("i", "you") or len(found) > 1)
                if clause and not subjects and (opening := self._opening_participle(clause)):
                    yield opening
                subjects = found if clause else ()
            elif word in self._forms:
                clause = self._without_subject(at, subjects, start, is_past)
                subjects = clause.subjects if clause else subjects
            elif word == SPEECH or (at and words[at - 1] in BREAKS and word in self._lists["definite"]):
                subjects = subjects if word == SPEECH else ()
            if clause:
                is_past, at = clause.is_past, max(clause.rest - 1, at)
                if all(clause.subjects):
                    yield clause._replace(is_guessed=is_guessed)
            at += 1

    def person(self, at: int) -> str:
        """Returns the character that a word stands for as an object, if any."""
        word = self.words[at]
        if word == NAME:
            return self._names[at] if self.words[at + 1] != "'s" else ""
        return self._people.i if word == "me" else self._people.you if word == "you" else ""

    def phrase(self, at: int) -> Phrase | None:
        words, lists, determiner, owner = self.words, self._lists, "", ""
        if words[at] == NAME and words[at + 1] == "'s":
            determiner, owner, at = NAME, self._names[at], at + 2
        elif any(words[at] in lists[kind] for kind in ("definite", "possessive", "indefinite")):
            determiner, at = words[at], at + 1
        end = self._noun_end(at)
        if (
            end > at
            and words[end] == "of"
            and (more := self._noun_end(after := end + 1 + (words[end + 1] == "the"))) > after
        ):
            end = more
        return (
            Phrase(tuple(words[at:end]), determiner, owner, end) if end > at and words[end] != "'s" else None
        )

    def _noun_end(self, start: int) -> int:
        end, stops = start, self._language.noun_stops
        while end - start < _LONGEST_PHRASE and (word := self.words[end])[:1].isalnum() and word not in stops:
            is_verbal = word.endswith(("ing", "ed")) and word in self._forms
            if word in ("i", "you", "he", "she", "it") or (
                end > start and (is_verbal or word.endswith("ly"))
            ):
                break
            end += 1
        return end

    def _opens(self, at: int) -> bool:
        """Tells whether a clause can start here."""
        words, lists = self.words, self._lists
        while at and words[at - 1] in lists["titles"]:
            at -= 1
        before = words[at - 1]
        if not at or before in BREAKS or before in lists["openers"] or before.endswith("ly"):
            return True
        # As in “At the mill Ada waits”.
        place = words[0] in lists["placing"] and self.phrase(1)
        return bool(place and place.end == at)

    def _subjects(self, at: int) -> tuple[tuple[str, ...], int]:
        people, found = self._people, []
        while True:
            word = self.words[at]
            found.append(
                self._names[at]
                if word == NAME
                else people.i
                if word == "i"
                else people.you
                if word == "you"
                else people.third
            )
            if self.words[at + 1] != "and" or self.words[at + 2] not in (NAME, "i", "you"):
                return tuple(found), at + 1
            at += 2

    def _clause(self, subjects: tuple[str, ...], at: int, start: int, is_plain_form: bool) -> Clause | None:
        words = self.words
        if words[at] == "," and "," in words[at + 1 : at + _LONGEST_ASIDE]:
            at = words.index(",", at + 1) + 1
        at = self._past_adverbs(at)
        if words[at] in self._lists["copulas"]:
            is_past, at = words[at] in self._lists["past_copulas"], self._past_adverbs(at + 1)
            verb = self._forms.get(words[at])
            if verb and verb.form is Form.ONGOING:
                return (
                    Clause(subjects, verb.plain, is_past, start, at + 1)
                    if words[at : at + 2] != ["going", "to"]
                    else None
                )
            return (
                Clause(subjects, "be", is_past, start, at)
                if words[at] not in ("not", "never", "no")
                else None
            )
        verb = self._forms.get(words[at])
        if (
            not verb
            or verb.form is Form.ONGOING
            or (verb.form is Form.PLAIN and not is_plain_form)
            or words[at + 1] in ("not", "no", "nothing")
            or (words[at + 1] == "by" and verb.plain not in self._language.verbs["staying"])
        ):
            return None
        return Clause(subjects, verb.plain, verb.form is Form.PAST, start, at + 1)

    def _without_subject(
        self, at: int, subjects: tuple[str, ...], start: int, is_past: bool
    ) -> Clause | None:
        """Reads “said Ada” after speech, “*laughs*”, and a further verb of the same subject."""
        words, (plain, form) = self.words, self._forms[self.words[at]]
        before = at - 1
        while before >= 0 and self._is_adverb(words[before]):
            before -= 1
        if words[before] == SPEECH and words[at + 1] == NAME and words[at + 2] != "'s":
            is_tag = (
                plain in self._language.verbs["speaking"] | self._language.verbs["acting"]
                and form is not Form.ONGOING
            )
            return Clause((self._names[at + 1],), plain, form is Form.PAST, at, at + 2) if is_tag else None
        if before < 0:
            is_own = self._is_action and form is Form.PRESENT and plain != "be"
            return Clause((self._people.i,), plain, False, at, at + 1) if is_own else None
        follows = (
            words[before] in self._lists["joiners"]
            or words[before] == ","
            or "then" in words[before + 1 : at]
        )
        is_plain_form = subjects in ((self._people.i,), (self._people.you,)) or len(subjects) > 1
        fits = form is Form.ONGOING or (form is Form.PAST) == is_past or words[at] == plain
        if (
            subjects
            and follows
            and fits
            and (form is not Form.PLAIN or is_plain_form)
            and not self._is_wished(start, at)
        ):
            return Clause(subjects, plain, is_past, start, at + 1)
        return None

    def _is_wished(self, start: int, at: int) -> bool:
        """After “to” or “will”, a further verb may belong to what is only meant."""
        between = self.words[start:at]
        follows_to = (word for before, word in pairwise(between) if before == "to")
        return "will" in between or "not" in between or any(word in self._forms for word in follows_to)

    def _opening_participle(self, main: Clause) -> Clause | None:
        """Reads “Gripping the key, Ada…”."""
        verb = self._forms.get(self.words[0])
        if verb and verb.form is Form.ONGOING and self.words[main.start - 1] == "," and all(main.subjects):
            return main._replace(verb=verb.plain, start=0, rest=1)
        return None

    def _past_adverbs(self, at: int) -> int:
        while self._is_adverb(self.words[at]):
            at += 1
        return at

    def _is_adverb(self, word: str) -> bool:
        is_denial = word in (
            "nearly",
            "hardly",
            "barely",
            "scarcely",
            "rarely",
            "usually",
            "probably",
            "likely",
        )
        return word in self._lists["adverbs"] or (
            word.endswith("ly") and not is_denial and word not in self._forms
        )
