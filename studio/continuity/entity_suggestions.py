"""Names in a story's prose that its ledger could have: speakers, cards, the lore's keys and short forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from studio.common.word_frequency import ENGLISH, commonness, is_everyday
from studio.continuity.entity_kinds import guess_kind
from studio.continuity.ledger import Ledger, bare, by_name, distinct, folded
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Names
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Category, Entity, EntityKind

_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_]{2,}\b")
_LONGEST_NAME = 4  # words
_RARE = 3.6  # on the scale of word frequencies


class Source(NamedTuple):
    """A card or a lore entry."""

    names: Sequence[str]  # the likeliest first
    entry_id: str | None = None  # None for a card
    title: str = ""
    text: str = ""


class Suggestion(NamedTuple):
    """A new entity, or a known one with one more alias."""

    entity: Entity
    alias: str
    at: int  # the passage that first has it
    start: int = 0
    end: int = 0


def speakers(story_id: str, names: Iterable[str], entities: Sequence[Entity]) -> list[Entity]:
    """Returns a new character for each speaker who is none yet."""
    known = Names(entities) if entities else None
    new = (" ".join(name.split()) for name in distinct(names) if not (known and known.id_of(name)))
    return [Entity(story_id=story_id, name=name) for name in new]


def suggestions(
    story_id: str,
    passages: Sequence[Passage],
    entities: Sequence[Entity],
    sources: Iterable[Source],
    checkpoint: Callable[[], None] = lambda: None,
) -> list[Suggestion]:
    first = {passage.speaker: at for at, passage in reversed(list(enumerate(passages)))}
    first = {" ".join(name.split()): at for name, at in first.items()}
    speaking = speakers(story_id, sorted(first, key=first.__getitem__), entities)
    found = [Suggestion(each, "", first[each.name]) for each in speaking]
    found += _from_sources(story_id, passages, [*entities, *speaking], sources, checkpoint)
    taken = by_name([*entities, *(each.entity for each in found)])
    return [
        *found,
        *(each for each in _short_forms(passages, entities, checkpoint) if folded(each.alias) not in taken),
    ]


def kinds_of_values(ledger: Ledger) -> dict[str, EntityKind]:
    """Tells, by its bare name, that what is held is an object, and that where someone is, is a place."""
    kinds = {Category.POSSESSION: EntityKind.OBJECT, Category.LOCATION: EntityKind.PLACE}
    return {bare(value): kind for category, kind in kinds.items() for value in ledger.all_values(category)}


def _from_sources(
    story_id: str,
    passages: Sequence[Passage],
    entities: Sequence[Entity],
    sources: Iterable[Source],
    checkpoint: Callable[[], None],
) -> Iterator[Suggestion]:
    known, linked = Names(entities), {each.entry_id for each in entities} - {None}
    possible: dict[str, Entity] = {}  # by folded name
    described: dict[str, Source] = {}  # by the entity's id
    for source in sources:
        names = _names_of(source)
        if names and source.entry_id not in linked and folded(names[0]) not in possible:
            name, *aliases = names
            if not known.id_of(name):
                free = [each for each in aliases if folded(each) not in possible and not known.id_of(each)]
                new = Entity(story_id=story_id, name=name, aliases=free, entry_id=source.entry_id)
                possible |= dict.fromkeys(map(folded, [name, *free]), new)
                described[new.id] = source
    by_id = {each.id: each for each in possible.values()}
    if not by_id:
        return
    # As objects they are found only by their whole names, and not by any word of them.
    unparted = [replace(each, kind=EntityKind.OBJECT) if each.entry_id else each for each in by_id.values()]
    names_to_find, seen = Names([*entities, *unparted]), defaultdict(list)
    for at, passage in enumerate(passages):
        checkpoint()
        for mention in names_to_find.mentions(passage.text):
            if mention.entity_id in by_id:
                seen[mention.entity_id].append((at, mention))
    for entity_id, places in seen.items():
        entity, (at, mention) = by_id[entity_id], places[0]
        uses = [(passages[row].text, each) for row, each in places[:50]]
        kind = (
            guess_kind(bare(entity.name), described[entity_id].text, uses) if entity.entry_id else entity.kind
        )
        written = passages[at].text[mention.start : mention.end]
        name = written if written.istitle() and written.lower() == entity.name else entity.name
        if kind:
            yield Suggestion(replace(entity, name=name, kind=kind), "", at, mention.start, mention.end)


def _names_of(source: Source) -> list[str]:
    """Keys are often only topics, so only a title that has a key counts, with the keys that are in it."""
    keys = [each for each in distinct(source.names) if len(each) > 1 and not each.startswith("/")]
    if source.entry_id is None:
        return keys
    title = re.split(r"[,:(\[]| [-–—] ", source.title)[0].strip()
    inside = [key for key in keys if f" {bare(key)}" in f" {folded(title)}"]
    is_name = all(word[0].isupper() or word in ("of", "the", "and") for word in title.split())
    if inside and len(title.split()) <= _LONGEST_NAME and (is_name or bare(title) in map(bare, keys)):
        named = (key for key in inside if key[0].isupper() and bare(key) != bare(title))
        return [title, *named]
    return [key for key in keys if key[0].isupper()][:1]


@lru_cache(maxsize=16_384)
def _capitalised(text: str) -> list[re.Match[str]]:
    return [each for each in _CAPITALISED.finditer(text) if each[0].istitle()]


def _short_forms(
    passages: Sequence[Passage], entities: Sequence[Entity], checkpoint: Callable[[], None]
) -> Iterator[Suggestion]:
    """Finds capitalised words that begin a part of one character's name, and of no other's."""
    owners: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
    parts, titles = set[str](), english().words["titles"]
    for entity in entities:
        for part in folded(entity.name).split() if entity.kind == EntityKind.CHARACTER else ():
            parts.add(part)
            for length in range(3, len(part) + 1) if part not in titles else ():
                owners[part[:length]][entity.id] = entity
    taken, first, uses = by_name(entities), dict[str, Suggestion](), Counter[str]()
    for at, passage in enumerate(passages):
        checkpoint()
        for word in _capitalised(passage.text):
            short = word[0].casefold()
            if short in taken or len(owners.get(short, ())) != 1:
                continue
            (entity,) = owners[short].values()
            around = passage.text[max(word.start() - len(entity.name), 0) : word.end() + len(entity.name)]
            if folded(entity.name) not in folded(around):
                first.setdefault(short, Suggestion(entity, word[0], at, *word.span()))
                # Any word has a capital at the start of a sentence.
                is_inside = re.search(r"[\w,] \Z", passage.text[max(word.start() - 2, 0) : word.start()])
                uses[short] += bool(is_inside) or commonness(short, ENGLISH) < _RARE
    yield from (
        each
        for short, each in first.items()
        if uses[short] and (short in parts or not is_everyday(short, as_name=True))
    )
