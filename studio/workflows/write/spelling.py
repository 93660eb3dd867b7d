"""Finds misspelled words. Reading a dictionary holds a process up, so that is left to the worker."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from studio.common.prose import prose_words, words_in
from studio.common.word_frequency import language_of
from studio.continuity.records import Entity
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import OWN_WORDS, Preference
from studio.worker.job import Job, JobContext
from studio.workflows.write.dictionary import LANGUAGES, dictionary_of, plain_form

_SAMPLE_CHARACTERS = 12_000


def own_words(library: Library) -> list[str]:
    return list(library.preference(OWN_WORDS, []))


def set_own_words(words: Iterable[str], label: str) -> Edit:
    return Edit(label, [Preference(id=OWN_WORDS, value=sorted({*words}, key=str.casefold))])


def names_of(record: Record | None) -> Sequence[str]:
    """Returns the texts of a record whose words are right however they are spelled."""
    if isinstance(record, Entry):
        return record.get(fields.TITLE), *record.get(fields.KEYS), *record.get(fields.SECONDARY_KEYS)
    if isinstance(record, Entity):
        return record.name, *record.aliases
    if isinstance(record, Card):
        return record.name, record.text("nickname")
    if isinstance(record, Preference) and record.id == OWN_WORDS:
        return list(record.value)
    return (record.name,) if isinstance(record, Persona | Book | Folder) else ()


def project_words(records: Iterable[Record]) -> dict[str, str]:
    """Returns each word as it was written, by its plain form."""
    names = (
        regex.sub(r"\\\w", " ", name) if "\\" in name else name for each in records for name in names_of(each)
    )
    words = {word for name in {*names} for word in words_in(name)}
    return {
        plain_form(word).removesuffix("'s"): regex.sub("['’]s$", "", word)
        for word in sorted(words, reverse=True)
    }


def is_project_word(word: str, known: Set[str]) -> bool:
    """A name also counts in the plural, as an owner, and after an article such as “l’”."""
    word = plain_form(word).removesuffix("'s")
    return not known.isdisjoint(
        (word, word.removesuffix("s"), word.removesuffix("es"), word.partition("'")[2])
    )


def near_project_words(word: str, known: dict[str, str]) -> list[str]:
    most_edits = 1 if len(word) < 6 else 2
    near = process.extract(
        plain_form(word), known.keys(), scorer=OSA.distance, score_cutoff=most_edits, limit=3
    )
    return [known[each[0]] for each in near]


def text_sample(library: Library) -> str:
    """Returns enough of the project's prose to tell its language."""
    sample = ""
    for text in chain(
        (entry.get(fields.CONTENT) for entry in library.all(Entry)),
        (card.text("description") for card in library.all(Card)),
        (persona.description for persona in library.all(Persona)),
    ):
        sample += f"{text[:600]}\n"
        if len(sample) > _SAMPLE_CHARACTERS:
            break
    return sample


class Misspellings(NamedTuple):
    language: str  # there may be no dictionary of it
    spans: list[tuple[int, int]]  # in code points


@dataclass(frozen=True)
class FindMisspellings(Job[Misspellings]):
    """It knows nothing of the project's own words, which are too many to send with each text."""

    text: str
    language: str  # if it is empty, the sample tells it
    sample: str = ""

    def run(self, context: JobContext) -> Misspellings:
        language = self.language or language_of([self.sample])
        if language not in LANGUAGES:
            return Misspellings(language, [])
        found = list(prose_words(self.text))
        wrong = {word for word in {each[0] for each in found} if not dictionary_of(language).accepts(word)}
        return Misspellings(language, [each.span() for each in found if each[0] in wrong])


@dataclass(frozen=True)
class FindCorrections(Job[list[str]]):
    word: str
    language: str

    def run(self, context: JobContext) -> list[str]:
        found = dictionary_of(self.language).corrections(self.word)
        if "’" in self.word:
            found = [each.replace("'", "’") for each in found]
        return [each[0].upper() + each[1:] for each in found] if self.word[0].isupper() else found
