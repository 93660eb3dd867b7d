"""Tells which of a ledger's things or places a phrase of the prose means."""

import re
from collections import defaultdict
from collections.abc import Iterable

from studio.continuity.ledger import Ledger, folded
from studio.continuity.prose.language import Language
from studio.continuity.prose.phrases import Phrase
from studio.continuity.records import Category, EntityKind

Noun = tuple[str, ...]  # its words, without an article or an owner
_DETERMINER = re.compile(r"^(?:(?:in|at|on|inside|aboard) )?(?:(?:the|an?|his|her|their|\S+'s) )?")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


class Nouns:
    """Those of one category: the ledger's values, and the names of the entities of one kind."""

    def __init__(self, ledger: Ledger, values: Iterable[str], kind: EntityKind, language: Language) -> None:
        self._language, self._usual = language, dict[Noun, Noun]()
        self.spelling: dict[Noun, str] = {}
        for entity in ledger.entities.values():
            for name in (*entity.aliases, entity.name) if entity.kind == kind else ():
                self._usual[_words(name)] = _words(entity.name)
        named = [each.name for each in ledger.entities.values() if each.kind == kind]
        for value in (*values, *named):
            self.spelling.setdefault(self._usual.setdefault(_words(value), _words(value)), value)
        self._by_head: defaultdict[str, list[Noun]] = defaultdict(list)
        for noun in filter(None, self._usual):
            self._by_head[Phrase(noun, "", "", 0).head].append(noun)
        self._meant: dict[Noun, Noun | None] = {}

    @classmethod
    def of(cls, ledger: Ledger, category: Category, language: Language) -> "Nouns":
        kind = EntityKind.PLACE if category == Category.LOCATION else EntityKind.OBJECT
        return cls(ledger, ledger.all_values(category), kind, language)

    def of_value(self, value: str) -> Noun:
        return self._usual.get(words := _words(value), words)

    def meant_by(self, phrase: Phrase) -> Noun | None:
        """“The key” means the brass key only if there is no other, and “the iron key” never does."""
        if phrase.words not in self._meant:
            self._meant[phrase.words] = self._find(phrase)
        return self._meant[phrase.words]

    def _find(self, phrase: Phrase) -> Noun | None:
        words, alike = phrase.words, self._by_head.get(phrase.head, [])
        whole = [noun for noun in alike if words == noun or (len(noun) > 1 and words[-len(noun) :] == noun)]
        telling = set(words) - self._language.words["plain_adjectives"]
        found = {self._usual[noun] for noun in whole[-1:] or alike if whole or telling <= set(noun)}
        return found.pop() if len(found) == 1 else None


def _words(value: str) -> Noun:
    return tuple(_WORD.findall(_DETERMINER.sub("", folded(value))))
