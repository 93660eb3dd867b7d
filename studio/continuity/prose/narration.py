"""Finds a passage's events, leaving out what is only remembered, wished, asked or said."""

from itertools import takewhile

from studio.continuity.prose.clauses import Clause, Parser
from studio.continuity.prose.events import Event, Kind, Reading
from studio.continuity.prose.language import Language
from studio.continuity.prose.names import Names
from studio.continuity.prose.phrases import People
from studio.continuity.prose.sentences import SPEECH, Sentence, sentences


def events_in(
    text: str, people: People, names: Names, language: Language, *, trusts_third: bool = False
) -> list[Event]:
    """“He” and “she” are guessed from the sentence before. Only a trusted guess shows that they live."""
    characters = [each for each in names.mentions(text) if each.entity_id in names.characters]
    lists, found = language.words, list[Event]()
    third, met, remembered, replayed, is_narrated, spoken = people.third, "", -1, -1, False, None
    has_quotes, has_actions = '"' in text or "“" in text, text.count("*") > 1
    for sentence in sentences(text, characters):
        words, named = sentence.words, set(sentence.names.values())
        is_speech = has_actions and not (has_quotes or sentence.is_action)
        parser = Parser(sentence, People(people.i, people.you, third), language)
        clauses = [each for each in parser.clauses() if not is_speech or _holds_when_spoken(each, parser)]
        subjects = {who for each in clauses for who in each.subjects}
        is_talk = not (has_quotes or has_actions or clauses) and not lists["talk"].isdisjoint(words)
        if is_speech or is_talk or SPEECH in words:
            spoken = spoken or sentence
        is_narrated |= not (is_speech or is_talk or people.i in subjects) and bool(named or len(words) > 2)
        if not lists["remembering"].isdisjoint(words):
            remembered = sentence.paragraph
        if not lists["replaying"].isdisjoint(words):
            replayed = sentence.paragraph
        others = named | (subjects - {people.i, people.you})
        third = others.pop() if len(others) == 1 and (clauses or len(words) == 1) else people.third
        is_of_death = not lists["of_death"].isdisjoint(words)
        for clause in clauses if clauses and not _is_unreal(sentence, language) else ():
            is_over = sentence.paragraph in (replayed, remembered if clause.is_past else -1)
            is_over |= clause.is_past and language.long_ago.search(sentence.text) is not None
            if not (is_over or _is_framed(parser, clause, language)):
                is_sure = (
                    not clause.is_guessed
                    or trusts_third
                    or (clause.subjects == (met,) and not clause.is_past)
                )
                found += Reading(parser, clause, sentence, language).events(is_of_death or not is_sure)
        # After “I offer Ada my arm”, “she” is Ada.
        met = parser.met() if sentence.is_action and clauses and not is_of_death else ""
    if spoken and people.i and not is_narrated:
        found.append(Event(Kind.SPEAKS, (people.i,), spoken.start, spoken.end, False))
    return found


def _holds_when_spoken(clause: Clause, parser: Parser) -> bool:
    """In talk, the past is long ago, and “I take the sword” is an offer."""
    is_of_us = parser.words[clause.start] in ("i", "you")
    return not clause.is_past and (not is_of_us or clause.verb in ("be", "have"))


def _is_unreal(sentence: Sentence, language: Language) -> bool:
    words, lists = sentence.words, language.words
    is_tagged = "," in words[-4:] and words[0] == "i"  # “I am here, where else?”
    if (sentence.text.rstrip("!").endswith("?") and not is_tagged) or not lists["elsewhen"].isdisjoint(words):
        return True
    return language.elsewhen.search(sentence.text) is not None


def _is_framed(parser: Parser, clause: Clause, language: Language) -> bool:
    """Tells whether something such as “if” or “she hopes” stands before the verb, with no speech between."""
    if language.words["framing"].isdisjoint(parser.words):
        return False
    between = parser.words[clause.start : clause.rest - 1]
    own = [] if between.count(",") == 2 else [each for each in between if each not in ("say", "says", "said")]
    before = takewhile(lambda word: word != SPEECH, reversed([*parser.words[: clause.start], *own]))
    return not language.words["framing"].isdisjoint(before)
