"""Finds where a text names a story's entities."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from studio.common.word_frequency import ENGLISH, commonness
from studio.common.words import UNSPACED
from studio.continuity.ledger import folded
from studio.continuity.prose.language import english
from studio.continuity.records import Entity, EntityKind

_SURROGATE = re.compile("[\ud800-\udfff]")
_ALSO_A_WORD = 4.0  # on the scale of word frequencies; such a name counts only with its capital


class Mention(NamedTuple):
    start: int
    end: int
    entity_id: str


class Names:
    """A character also goes by each part of its name that no other has."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        entities = list(entities)
        self.by_id = {each.id: each.name for each in entities}
        self.characters = frozenset(each.id for each in entities if each.kind == EntityKind.CHARACTER)
        parts = [
            (part, each) for each in entities if each.id in self.characters for part in _parts(each.name)
        ]
        uses = Counter(folded(part) for part, _ in parts)
        spelled = [(part, each) for part, each in parts if uses[folded(part)] == 1]
        spelled += [(alias, each) for each in reversed(entities) for alias in each.aliases]
        spelled += [(each.name, each) for each in reversed(entities)]
        self._ids = {_bare(name): each.id for name, each in spelled if _bare(name)}
        capitalised = {
            _bare(name) for name, each in spelled if name[:1].isupper() and each.id in self.characters
        }
        self._needles = list(self._ids)
        self._needs_capital = {name for name in capitalised if commonness(name, ENGLISH) >= _ALSO_A_WORD}
        self._search = AhoCorasick(self._needles, matchkind=MatchKind.Standard) if self._ids else None
        self._found: dict[str, list[Mention]] = {}  # by text
        # Two that are equal in this find the same mentions.
        self.key = frozenset(self._ids.items()), self.characters, frozenset(self._needs_capital)

    def id_of(self, name: str) -> str:
        """Returns an empty text for a name that is no entity's."""
        if known := self._ids.get(_bare(name)):
            return known
        inside = {each.entity_id for each in self.mentions(name)} & self.characters
        return inside.pop() if len(inside) == 1 and "'" not in lowered(name) else ""

    def mentions(self, text: str) -> list[Mention]:
        """Returns them in order. Of two that overlap, the earlier and longer wins."""
        if (found := self._found.get(text)) is None:
            found = self._found[text] = []
            for mention in sorted(self._all(text), key=lambda each: (each.start, -each.end)):
                if not found or found[-1].end <= mention.start:
                    found.append(mention)
        return found

    def _all(self, text: str) -> Iterator[Mention]:
        plain = lowered(text)
        for number, start, end in (
            self._search.find_matches_as_indexes(plain, overlapping=True) if self._search else ()
        ):
            name = self._needles[number]
            is_inside = plain[start - 1 : start].isalnum() or plain[end : end + 1].isalnum()
            if (not is_inside or UNSPACED.match(name)) and (
                name not in self._needs_capital or text[start].isupper()
            ):
                yield Mention(start, end, self._ids[name])


def lowered(text: str) -> str:
    """Keeps every character in its place."""
    if text.isascii():
        return text.lower()
    return _SURROGATE.sub(" ", text).replace("İ", "i").replace("’", "'").lower()


def _bare(name: str) -> str:
    return " ".join(lowered(name).split()).removeprefix("the ")


def _parts(name: str) -> list[str]:
    words = name.split()
    if len(words) < 2 or not all(word[:1].isupper() and "'" not in lowered(word) for word in words):
        return []
    return [
        word for word in words if len(word) > 2 and word.lower().rstrip(".") not in english().words["titles"]
    ]
