"""What one clause says has happened."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from studio.continuity.prose.clauses import BREAKS, Clause, Parser
from studio.continuity.prose.language import UNLISTED, Form, Language
from studio.continuity.prose.phrases import Phrase
from studio.continuity.prose.sentences import NAME, SPEECH, Sentence

_FURTHEST_PLACE = 7  # words after the verb
_HANDLING = "taking", "giving", "using", "putting_on", "taking_off", "browsing"
_HARMING = "dying", "killing", "hurting", "bleeding", "breaking", "falling"
_LIVING = "acting", "going", "regarding", "stirring", "roaming", *_HANDLING


class Kind(Enum):
    ACTS = auto()  # as only the living can
    SPEAKS = auto()
    IS = auto()  # any other statement in the present tense
    IS_AT = auto()
    ARRIVES = auto()
    LEAVES = auto()
    MOVES = auto()
    TAKES = auto()
    GIVES = auto()
    DROPS = auto()
    USES = auto()
    OWNS = auto()
    PUTS_ON = auto()
    TAKES_OFF = auto()
    DIES = auto()
    IS_HURT = auto()


class Event(NamedTuple):
    kind: Kind
    who: tuple[str, ...]  # entity ids
    start: int  # of its sentence
    end: int
    is_past: bool
    what: Phrase | None = None  # a thing or a place
    whom: str = ""  # who is given it
    word: str = ""  # how someone is hurt


class Reading:
    def __init__(self, parser: Parser, clause: Clause, sentence: Sentence, language: Language) -> None:
        self._parser, self._words, self._clause, self._sentence = parser, parser.words, clause, sentence
        self._language, self._lists, self._verbs = language, language.words, language.verbs
        self._verb, self._rest = clause.verb, clause.rest
        self._object = clause.thing or self._find_object()
        self._kinds = language.kinds.get(self._verb, set())
        # Where the prepositions stand that belong to the verb.
        is_first = not clause.start and self._words[1] != ","
        words, stops = self._words, language.noun_stops
        self._before = [] if is_first else [*self._leading()]
        self._after = [at for at in self._following() if words[at] in stops]

    def events(self, may_be_dead: bool) -> Iterator[Event]:
        is_living = self._is(*_LIVING) or (self._verb == UNLISTED and not self._tells_of_a_life())
        if self._is("speaking") or is_living:
            if not (may_be_dead or self._suits_the_dead()):
                yield self._event(Kind.SPEAKS if self._is("speaking") else Kind.ACTS)
        elif not (self._clause.is_past or may_be_dead):
            yield self._event(Kind.IS)
        if self._is(*_HARMING) or self._verb in ("be", "drop"):
            yield from self._of_life()
        if self._object or self._before or self._after or self._is("giving"):
            yield from self._of_things(is_living)
        yield from self._of_places(is_living or self._is("speaking"))

    def _is(self, *kinds: str) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def _event(self, kind: Kind, what: Phrase | None = None, who: str = "", **more: str) -> Event:
        sentence, clause = self._sentence, self._clause
        return Event(
            kind,
            (who,) if who else clause.subjects,
            sentence.start,
            sentence.end,
            clause.is_past,
            what,
            **more,
        )

    def _tells_of_a_life(self) -> bool:
        """“Ada carved this for me” may be long ago."""
        return self._clause.is_past and not self._lists["own_people"].isdisjoint(self._words[self._rest :])

    def _suits_the_dead(self) -> bool:
        """A body may look peaceful, and someone who has died has made things and left them."""
        words = self._words[self._rest :]
        if self._verb == "look":
            return words[0] in ("so", "as", "like") or (
                words[0].isalpha() and words[0] not in self._language.noun_stops
            )
        if self._verb == "leave":
            has_heir = words[0] in (NAME, "me", "you", "him", "her", "them", "us")
            return (
                has_heir
                or "behind" in words
                or "to" in words[1:3]
                or bool(self._object and not self._is_place(self._object))
            )
        return self._clause.is_past and (
            self._verb in ("make", "write") or (self._is("giving") and "this" in words)
        )

    def _find_object(self) -> Phrase | None:
        """Also joins a particle to the verb, whether it stands before the object or after it."""
        parser, words, at = self._parser, self._words, self._rest
        known = self._language.phrasal
        if f"{self._verb}_{words[at]}" in known:
            self._verb, self._rest = f"{self._verb}_{words[at]}", at + 1
            return parser.phrase(at + 1)
        at += words[at] in self._lists["particles"] or (
            (words[at] == "from" and self._verb in ("drink", "read", "sip"))
            or (words[at] == "through" and self._verb in self._verbs["browsing"])
        )
        found = parser.phrase(at) or (self._antecedent() if words[at] == "it" else None)
        if found and f"{self._verb}_{words[found.end]}" in known and not parser.phrase(found.end + 1):
            self._verb = f"{self._verb}_{words[found.end]}"
        return found

    def _antecedent(self) -> Phrase | None:
        """Returns what “it” is, where the sentence has one “the” before it and names nobody else."""
        words = self._words[: self._rest]
        if words.count("the") != 1 and words[0] != "the":
            return None
        found = self._parser.opening() if words[0] == "the" else self._parser.phrase(words.index("the"))
        is_alone = self._words.count(NAME) <= 1 and "who" not in words and self._verb in self._verbs["using"]
        return found._replace(end=self._rest + 1) if found and is_alone else None

    def _of_life(self) -> Iterator[Event]:
        word, lists, victim = self._words[self._rest], self._lists, self._parser.person(self._rest)
        is_idiom = word in ("to", "for") and not self._clause.is_past  # “dying to know”
        if word in ("of", "laughing", "in", "a", "inside"):
            is_idiom = self._words[self._rest + 1] not in lists["possessive"] | {"the"}
        if (self._is("dying") and not is_idiom and not self._object) or (
            self._words[end := self._rest + (word == ",")] in lists["dead"]
            and (self._verb in ("be", "drop") or self._is("falling"))
            and not self._parser.phrase(end + 1)
        ):
            yield self._event(Kind.DIES)
        elif self._is("killing") and victim:
            yield self._event(Kind.DIES, who=victim)
        elif self._is("hurting") and victim and not self._parser.phrase(self._rest + 1):
            yield self._event(Kind.IS_HURT, who=victim, word=self._language.participle(self._verb))
        elif self._is("bleeding") or (self._verb == "be" and word in lists["hurt"]):
            yield self._event(Kind.IS_HURT, word="bleeding" if self._is("bleeding") else word)
        elif (
            self._is("breaking")
            and self._object
            and self._object.determiner in lists["possessive"]
            and self._object.head in lists["limbs"]
        ):
            yield self._event(
                Kind.IS_HURT, word=" ".join([self._language.participle(self._verb), *self._object.words])
            )

    def _of_things(self, is_living: bool) -> Iterator[Event]:
        parser, words, thing = self._parser, self._words, self._thing(self._object)
        if self._is("giving") and (gift := self._gift()):
            yield self._event(Kind.GIVES, gift[0], whom=gift[1])
        elif thing:
            # “From her pocket” is not a taking, and “from Ada” is no use of what one holds.
            source = (
                parser.phrase(thing.end + 1 + (words[thing.end + 1] == "of"))
                if words[thing.end] in ("from", "out")
                else None
            )
            is_own = bool(
                source
                and source.determiner in self._lists["possessive"]
                and source.head in self._lists["holders"]
            )
            is_taken = (
                words[thing.end] in ("from", "off")
                and not is_own
                and (source or parser.person(thing.end + 1))
            )
            if (self._is("taking") and not is_own) or (is_taken and self._is("using")):
                yield self._event(Kind.TAKES, thing)
            elif kind := next((kind for name, kind in _OF_THINGS.items() if self._is(name)), None):
                yield self._event(kind, thing)
            elif self._handles(thing, is_living):
                yield self._event(Kind.USES, thing)
            if self._is("owning") and not self._clause.is_past:
                yield self._event(Kind.OWNS, thing)
        for at in (
            (*self._before, *self._after) if is_living or self._is("hurting", "killing", "breaking") else ()
        ):
            is_carried = words[at - 1] == NAME and (
                self._is("going", "directed") or self._verb in ("follow", "watch", "meet", "join")
            )
            if (
                self._is_by_means_of(at) and not is_carried and (tool := self._thing(parser.phrase(at + 1)))
            ) and words[tool.end : tool.end + 2] != ["in", NAME]:
                yield self._event(Kind.USES, tool)

    def _is_by_means_of(self, at: int) -> bool:
        """Reads “with the key”, “writes in the book” and “takes a sip from the flask”."""
        word = self._words[at]
        if word in self._lists["instrument"] or self._is(
            {"on": "playing", "through": "browsing"}.get(word, "")
        ):
            return True
        is_close = not self._is("regarding", "directed", "speaking")
        return (
            is_close
            and at >= self._rest
            and (word == "in" or (word in ("from", "down") and bool(self._object)))
        )

    def _handles(self, thing: Phrase, is_living: bool) -> bool:
        """Judges a verb that is not listed as a use."""
        if self._verb == "have":
            return not self._clause.is_past
        if self._words[self._rest] == "through":
            return True
        is_anothers = thing.determiner in (NAME, "your") or self._words[thing.end + 1] == NAME
        return is_living and not (is_anothers or self._is("regarding", "going"))

    def _thing(self, phrase: Phrase | None) -> Phrase | None:
        phrase = phrase and phrase.whole(self._language)
        is_thing = (
            phrase
            and phrase.head not in self._lists["not_things"]
            and phrase.head not in self._lists["body_parts"]
        )
        return phrase if is_thing else None

    def _gift(self) -> tuple[Phrase, str] | None:
        """Reads both “gives Ada the key” and “gives the key to Ada”. The receiver may be unknown."""
        parser, words, at = self._parser, self._words, self._rest
        if words[at] in (NAME, "me", "you", "him", "her", "them") and words[at + 1] != "'s":
            gift = self._thing(parser.phrase(at + 1 + (words[at + 1] == "back")))
            if gift and gift.determiner:
                return gift, parser.person(at)
        if self._object and (gift := self._thing(parser.phrase(self._object.end))) and gift.determiner:
            return gift, ""
        if thing := self._thing(self._object):
            to = thing.end + (words[thing.end] in ("over", "back", "across"))
            if words[to] in self._lists["recipient"]:
                return thing, parser.person(to + 1)
            if "over" in (words[at], words[thing.end]) or self._verb == "sell":
                return thing, ""
        return None

    def _of_places(self, is_living: bool) -> Iterator[Event]:
        parser, words, lists = self._parser, self._words, self._lists
        if self._is("roaming") and self._object:
            yield self._event(Kind.IS_AT, self._object)
        elif (
            self._is("entering") and self._object and (self._verb != "reach" or self._is_place(self._object))
        ):
            yield self._event(Kind.ARRIVES, self._object)
        elif self._is("leaving") and (
            self._is_place(self._object) if self._object else not parser.person(self._rest)
        ):
            yield self._event(Kind.LEAVES, self._object)
        elif self._is("going") or self._verb in ("follow", "make", "lead", "join", "cross", "reach"):
            towards = lists["towards"] | ({"at"} if self._is("arriving") else set())
            goals = (parser.phrase(at + 1) for at in self._following(past="to") if words[at] in towards)
            goal = next(filter(None, goals), None)
            is_away = words[self._rest] in lists["away"] and self._is("going")
            yield self._event(Kind.ARRIVES if goal else Kind.LEAVES if is_away else Kind.MOVES, goal)
        elif is_living or self._is("staying"):
            yield from (self._event(Kind.IS_AT, place) for place in self._places_stayed_at())

    def _places_stayed_at(self) -> Iterator[Phrase]:
        words, lists = self._words, self._lists
        if self._clause.thing:
            yield self._clause.thing
        prepositions = lists["within" if self._is("directed") else "placing"]
        if (
            self._is("speaking")
            and words[self._rest] == "from"
            and (source := self._parser.phrase(self._rest + 1))
        ):
            yield source
        is_put = self._object and self._verb in ("put", "place", "set", "hide", "stash", "leave", "keep")
        spots = [(at, lists["placing"]) for at in self._before]
        if not is_put and (self._verb != "be" or self._is_whereabouts(words[self._rest])):
            spots += [(at, prepositions) for at in self._after]
        for at, fitting in spots:
            is_near = words[at] in lists["beside"] and self._is("staying")
            place = self._parser.phrase(at + 1) if is_near or words[at] in fitting else None
            is_meant = place and (not is_near or place.whole(self._language) != place)
            if place and is_meant and place.determiner not in lists["indefinite"]:
                yield place

    def _is_whereabouts(self, word: str) -> bool:
        """Someone who is “wanted in the hall” is not there."""
        return any(word in self._lists[kind] for kind in ("placing", "whereabouts", "beside"))

    def _leading(self) -> Iterator[int]:
        """Yields where the phrases before the verb start: “Down at the mill, Ada”, “Ada, at the mill, …”."""
        words, start = self._words, self._clause.start
        for at in range(min(start, _FURTHEST_PLACE + 2)):
            verb = self._language.forms.get(words[at])
            if words[at] in (NAME, SPEECH, "i", "you", "he", "she") or (
                verb and verb.form is Form.ONGOING and verb.plain not in self._verbs["staying"]
            ):
                break
            if (phrase := self._parser.phrase(at + 1)) and start - phrase.end in (0, 1):
                yield at
        if words[start + 1] == "," and self._lists["asides"].isdisjoint(words[start : self._rest]):
            yield from range(start + 2, self._rest - 1)

    def _is_place(self, phrase: Phrase) -> bool:
        return self._language.is_place(phrase.head) or not phrase.determiner

    def _following(self, past: str = "") -> Iterator[int]:
        """Yields the places of the words after the verb, as long as they still belong to it."""
        for at in range(self._rest, min(self._rest + _FURTHEST_PLACE, len(self._words) - 3)):
            word = self._words[at]
            # As in “at the door of” and “from her seat in”.
            is_of_a_part = (word == "of" and self._words[at - 1] in self._lists["parts"]) or (
                word == "from"
                and (self._words[at + 1] in self._lists["possessive"] or self._is_by_means_of(at))
            )
            if (
                word in BREAKS
                or word in ("i", "he", "she", "we", "they")
                or word in self._lists["conjunctions"]
                or (word in self._lists["asides"] and word != past and not is_of_a_part)
            ):
                return
            yield at


_OF_THINGS = {
    "putting_on": Kind.PUTS_ON,
    "taking_off": Kind.TAKES_OFF,
    "dropping": Kind.DROPS,
    "using": Kind.USES,
    "taking": Kind.USES,
    "giving": Kind.USES,
}
