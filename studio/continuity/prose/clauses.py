"""Finds who does what in a sentence. It goes by word order, and gives up where that is not plain."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from studio.continuity.prose.language import FINITE, UNLISTED, Form, VerbForm
from studio.continuity.prose.phrases import Phrase, Words
from studio.continuity.prose.sentences import NAME, SPEECH

BREAKS = frozenset([",", ";", ":", "—", "–", "--", " - ", "(", SPEECH])
_LONGEST_ASIDE = 16  # words


class Clause(NamedTuple):
    subjects: tuple[str, ...]
    verb: str  # in its plain form; "be" also before a participle, as in "is wounded"
    is_past: bool
    start: int  # the place of the subject among the words
    rest: int  # and of the first word after the verb
    is_guessed: bool = False  # the subject is "he" or "she"
    thing: Phrase | None = None  # the object, where it does not follow the verb


class Parser(Words):
    def clauses(self) -> Iterator[Clause]:
        words, subjects, is_guessed, at = self.words, tuple[str, ...](), False, 0
        start, is_past, has_fallen = 0, False, False
        telling, joiners = self._language.telling, self._lists["joiners"]
        while word := words[at]:
            clause = None
            is_inside = at and words[at - 1] not in BREAKS and words[at - 1] not in joiners
            if is_inside and word not in telling and word not in (NAME, SPEECH):
                at += 1
                continue
            if word in (NAME, "i", "you", "he", "she") and self._opens(at):
                found, after = self._subjects(at)
                clause = self._clause(found, after, at, word in ("i", "you") or len(found) > 1)
                is_sure = clause and not clause.is_past and self._named_before(at)
                is_guessed, start = word in ("he", "she") and not is_sure, at
                if clause and not subjects:
                    yield from self._participles(clause, after)
                subjects = found if clause else ()
                has_fallen = bool(clause and clause.verb in ("fall", "die"))
            elif word == NAME:
                clause, is_guessed = self._of_an_object(at), False
                subjects, start = (clause.subjects, at) if clause else (subjects, start)
            elif word == SPEECH or (at and words[at - 1] in BREAKS and word in self._lists["definite"]):
                subjects = subjects if word == SPEECH else ()
            elif (verb := self._verb_without_subject(at)) and not (has_fallen and verb.form is Form.ONGOING):
                clause = self._inverted(at, verb) or self._without_subject(at, verb, subjects, start, is_past)
                subjects = clause.subjects if clause else subjects
            if word in self._lists["grips"] and (holding := self._in_hand(at)):
                yield holding
            if clause:
                is_past, at = clause.is_past, max(clause.rest - 1, at)
                if all(clause.subjects):
                    yield clause._replace(is_guessed=True) if is_guessed else clause
            at += 1

    def _opens(self, at: int) -> bool:
        """Tells whether a clause can start here."""
        words, lists = self.words, self._lists
        while at and words[at - 1] in lists["titles"]:
            at -= 1
        before = words[at - 1]
        if not at or before in BREAKS or before in lists["openers"] or before.endswith("ly"):
            return True
        if at == 1 and words[1] == NAME and (word := self._language.verb(before)):  # a title, in no list
            return word == (UNLISTED, Form.PLAIN)
        for start in (at - 2, at - 3):  # as in “the old knight Ada”
            if start >= 0 and words[start] == "the" and words[at] == NAME and (title := self.phrase(start)):
                return title.end == at and not self._forms.get(before) and self._opens(start)
        # As in “At the mill Ada waits”.
        place = words[0] in lists["placing"] and self.phrase(1)
        return bool(place and place.end == at)

    def _named_before(self, at: int) -> str:
        """Returns who “he” or “she” is, if the sentence has just named one person, and nobody else."""
        is_joined = self.words[at - 1] in self._lists["conjunctions"]
        return self.met() if is_joined and min(self._names, default=at) < at else ""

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
                else self._named_before(at) or people.third
            )
            if self.words[at + 1] != "and" or self.words[at + 2] not in (NAME, "i", "you"):
                return tuple(found), at + 1
            at += 2

    def _clause(self, subjects: tuple[str, ...], at: int, start: int, is_plain_form: bool) -> Clause | None:
        words, language = self.words, self._language
        if words[at] == "'s" and words[at + 1] in self._lists["features"]:
            return self._stirring(subjects, at + 2, start)
        if words[at] == "," and "," in words[at + 1 : at + _LONGEST_ASIDE]:
            at = words.index(",", at + 1) + 1
        at = self._past_adverbs(at)
        if words[at] in ("have", "has", "'s") and words[at + 1] == "got":
            return Clause(subjects, "have", False, start, at + 2)
        if words[at] in self._lists["copulas"] or (words[at] == "'s" and self._stands_for_is(at)):
            is_past, at = words[at] in self._lists["past_copulas"], self._past_adverbs(at + 1)
            verb = language.verb(words[at])
            if words[at] in ("not", "never", "no") or words[at : at + 2] == ["going", "to"]:
                return None
            if verb and verb.form is Form.ONGOING and words[at] not in self._lists["not_verbs"]:
                return Clause(subjects, verb.plain, is_past, start, at + 1)
            return Clause(subjects, "be", is_past, start, at)
        verb = language.verb(words[at])
        if verb and verb.form is Form.PLAIN and not is_plain_form:  # but “lay” is also the past of “lie”
            plain = language.irregular_forms.get(words[at])
            verb = VerbForm(plain, Form.PAST) if plain and verb.plain != UNLISTED else None
        if not verb or verb.form is Form.ONGOING or words[at + 1] in ("not", "no", "nothing"):
            return None
        is_passive = words[at + 1] == "by" and words[at + 2] not in (*BREAKS, "")
        if is_passive and verb.plain not in language.verbs["staying"]:
            return None
        return Clause(subjects, verb.plain, verb.form is Form.PAST, start, at + 1)

    def _stands_for_is(self, at: int) -> bool:
        """Tells “Ada's cooking us dinner” from “Ada's cooking was good”."""
        word, following, lists = self.words[at + 1], self.words[at + 2], self._lists
        if word in lists["placing"] or self.words[at - 1] != NAME:
            return True
        goes_on = following in self._language.noun_stops or following in lists["talk"]
        is_clause = goes_on and following not in lists["copulas"] and following not in ("of", "and", "that")
        return is_clause and (word in lists["whereabouts"] or word.endswith("ing"))

    def _stirring(self, subjects: tuple[str, ...], at: int, start: int) -> Clause | None:
        """Reads “Ada's eyes narrow”."""
        verb = self._forms.get(self.words[at := self._past_adverbs(at)])
        if verb and verb.plain in self._language.verbs["stirring"] and verb.form is not Form.ONGOING:
            return Clause(subjects, "stir", verb.form is Form.PAST, start, len(self.words) - 3)
        return None

    def _of_an_object(self, at: int) -> Clause | None:
        """Reads “by Ada, who laughs”, “it is Ada, laughing” and “you find Ada sitting there”."""
        words, who = self.words, (self._names[at],)
        if words[at - 2] in self._lists["excepting"] and words[at + 1] != "'s" and (place := self.opening()):
            return Clause(who, "stay", False, at, place.end, thing=place)  # “The inn is empty but for Ada”
        after = self._past_adverbs(at + 1)
        after += words[after] == ","
        if words[after] == "who":
            clause = self._clause(who, after + 1, at, False)
            return clause if clause and not clause.is_past else None
        verb, before = self._language.verb(words[after]), self._forms.get(words[at - 1])
        is_seen = before and before.plain in self._language.verbs["perceiving"] and after == at + 1
        is_shown = words[max(at - 2, 0) : at] in (["it", "'s"], ["it", "is"])
        if verb and verb.form is Form.ONGOING and (is_seen or is_shown):
            is_plain = self._lists["helpers"].isdisjoint(words[:at]) and "to" not in words[: max(at - 2, 0)]
            is_past = bool(before and before.form is Form.PAST)
            return Clause(who, verb.plain, is_past, at, after + 1) if is_plain else None
        return None

    def _in_hand(self, at: int) -> Clause | None:
        """Reads “The key turns in Ada's hand”."""
        words, people = self.words, self._people
        is_named = words[at - 2 : at] == [NAME, "'s"]
        who = self._names[at - 2] if is_named else {"my": people.i, "your": people.you}.get(words[at - 1])
        start, thing = at - 2 - is_named, self.opening()
        is_held = words[start] in self._lists["placing"] | {"around", "from"}
        if who and thing and is_held and self._lists["helpers"].isdisjoint(words[:at]):
            return Clause((who,), "have", False, start, thing.end, thing=thing)
        return None

    def _verb_without_subject(self, at: int) -> VerbForm | None:
        """A word that is in no list counts only at the start of a clause, and with more of one after it."""
        words = self.words
        if known := self._forms.get(words[at]):
            return known
        if at and words[at - 1] not in BREAKS and words[at - 1] not in self._lists["joiners"]:
            return None
        goes_on = words[at + 1] in self._language.determiners or words[at + 1] in (NAME, "it", "in")
        return self._language.verb(words[at]) if goes_on else None

    def _inverted(self, at: int, verb: VerbForm) -> Clause | None:
        """Reads “said Ada” after speech, “in comes Ada” and “at the door stood Ada”."""
        words, verbs, lists, name = self.words, self._language.verbs, self._lists, at + 1
        while words[name] in lists["titles"]:
            name += 1
        if words[name] != NAME or words[name + 1] == "'s" or verb.form not in FINITE or not at:
            return None
        is_placed = words[at - 1] in ("in", "out", "here", "there", "it") or words[0] in lists["placing"]
        if (words[at - 1] == SPEECH and verb.plain != "be") or (
            is_placed and verb.plain in verbs["going"] | {"stand", "sit"} and NAME not in words[:at]
        ):
            return Clause((self._names[name],), verb.plain, verb.form is Form.PAST, at, name + 1)
        return None

    def _without_subject(
        self, at: int, verb: VerbForm, subjects: tuple[str, ...], start: int, is_past: bool
    ) -> Clause | None:
        """Reads “*laughs*”, and a further verb of the same subject."""
        words, (plain, form) = self.words, verb
        before = at - 1
        while before >= 0 and self._is_adverb(words[before]):
            before -= 1
        if before < 0:
            is_own = self._is_action and form in (Form.PRESENT, Form.ONGOING) and plain != "be"
            is_own &= form is Form.PRESENT or "," not in words  # else its subject is still to come
            return Clause((self._people.i,), plain, False, at, at + 1) if is_own else None
        follows = subjects and (
            words[before] in self._lists["joiners"]
            or words[before] == ","
            or "then" in words[before + 1 : at]
        )
        if not follows:
            return None
        is_plain_form = subjects in ((self._people.i,), (self._people.you,)) or len(subjects) > 1
        goes_on = words[before] == "," or any(word.endswith("ing") for word in words[start:at])
        fits = goes_on if form is Form.ONGOING else (form is Form.PAST) == is_past or words[at] == plain
        if fits and (form is not Form.PLAIN or is_plain_form) and not self._is_wished(start, at):
            return Clause(subjects, plain, is_past, start, at + 1)
        return None

    def _is_wished(self, start: int, at: int) -> bool:
        """After “to” or “will”, a further verb may belong to what is only meant."""
        between = self.words[start:at]
        follows_to = (word for before, word in pairwise(between) if before == "to")
        return "will" in between or "not" in between or any(word in self._forms for word in follows_to)

    def _participles(self, main: Clause, after_subject: int) -> Iterator[Clause]:
        """Reads “Gripping the key, Ada…” and “Ada, gripping the key, …”."""
        for at, comma in ((0, main.start - 1), (after_subject + 1, after_subject)):
            verb = self._language.verb(self.words[at]) if self.words[comma] == "," else None
            if verb and verb.form is Form.ONGOING and all(main.subjects):
                yield main._replace(verb=verb.plain, start=min(at, main.start), rest=at + 1)
