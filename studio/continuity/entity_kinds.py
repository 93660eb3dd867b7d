"""Guesses whether a lore entry is about a character, an object or a place."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from studio.common.locations import resources_folder
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Mention
from studio.continuity.records import EntityKind

_TOPIC = "topic"
_ARTICLE = r"(?:the|an?) "
_WORD = re.compile(r"[^\W\d_]+")
_OPENING = 600  # characters of an entry


@cache
def _lists() -> dict[str, frozenset[str]]:
    data = tomllib.loads((resources_folder() / "entities" / "en.toml").read_text(encoding="utf-8"))
    return {name: frozenset(text.split()) for name, text in data.items()}


def guess_kind(name: str, text: str, uses: Sequence[tuple[str, Mention]]) -> EntityKind | None:
    """`uses` are its mentions in the story, each with its passage's text. A topic or a group has no kind."""
    is_proper = any(not passage[each.start].islower() for passage, each in uses)
    if " " not in name and not is_proper:
        return None
    kind = next(filter(None, _signs(name, text[:_OPENING].lower().replace("*", ""), uses, is_proper)))
    last = name.split()[-1]
    is_group = " and " in name or (last.endswith("s") and last[:-1] in _lists()[EntityKind.CHARACTER])
    return None if kind == _TOPIC or (is_group and kind == EntityKind.CHARACTER) else EntityKind(kind)


def _signs(name: str, text: str, uses: Sequence[tuple[str, Mention]], is_proper: bool) -> Iterator[str]:
    """Yields the surest first. A sign that says nothing is empty."""
    lists, words = _lists(), english().words
    befores = [passage[max(each.start - 16, 0) : each.start].lower() for passage, each in uses]

    def mostly_after(pattern: str) -> bool:
        return 2 * sum(bool(re.search(rf"\b{pattern}\Z", each)) for each in befores) >= len(befores)

    def labelled(labels: Iterable[str]) -> list[str]:
        return re.findall(rf"\b(?:{'|'.join(labels)})\"? ?[:=(] ?([^\n|;]*)", text)

    has_article = mostly_after(_ARTICLE)
    afters = (_WORD.match(passage, each.end + 1) for passage, each in uses)
    yield EntityKind.CHARACTER * any(each and each[0] in lists["speaking"] for each in afters)
    yield from map(_kind_of_phrase, labelled(lists["labels"]))
    yield EntityKind.CHARACTER * (len(labelled(lists["personal"])) > 1)
    # As in “Ada Finch is a young smith”, and “Ada, the miller's daughter”.
    defining = rf"\b{re.escape(name)}(?:[^.\n]{{0,60}}? (?:is|was|are|were) |(?: \w+)?(?:,|:| [-–—]) )"
    yield from map(_kind_of_phrase, re.findall(rf"{defining}(?:{_ARTICLE}|one of )([^.\n]*)", text)[:1])
    head = _kind_of_phrase(name)
    yield head * (head != EntityKind.OBJECT or has_article or not is_proper)  # “Mary Stone” is no stone
    yield EntityKind.PLACE * mostly_after(rf"(?:{'|'.join(words['within'])}) (?:{_ARTICLE})?")
    about = _WORD.findall(text.replace(name, "").replace("location:", ""))
    is_person = not words["third_person"].isdisjoint(about) and "{{char}}:" not in text
    yield EntityKind.CHARACTER * (is_person and is_proper and not has_article)
    yield from map(_kind_of_word, about[:25])
    told = Counter(
        kind for kind in map(_kind_of_word, about) if kind in (EntityKind.PLACE, EntityKind.OBJECT)
    )
    yield next((kind for kind, count in told.most_common(1) if count > 1), "")
    yield EntityKind.OBJECT if has_article or not is_proper else EntityKind.CHARACTER


def _kind_of_phrase(phrase: str) -> str:
    """Goes by the last known noun before the first “of”, “in” or “who”."""
    kind, last, stops = "", "", english().noun_stops - {"and"}
    for word in _WORD.findall(re.sub(r"\w+['’]s\b", "", phrase))[:10]:
        if word in stops and kind:
            break
        kind, last = _kind_of_word(word) or kind, word
    is_trade = not _kind_of_word(last) and last.endswith(tuple(_lists()["trade_endings"]))  # “harbour master”
    return EntityKind.CHARACTER if kind and is_trade else kind


def _kind_of_word(word: str) -> str:
    forms = word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)
    for kind in (*EntityKind, _TOPIC):
        if not _lists()[kind].isdisjoint(forms):
            return kind
    return EntityKind.PLACE * any(map(english().is_place, forms))
