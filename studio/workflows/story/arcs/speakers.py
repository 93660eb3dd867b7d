"""Works out who else chats, from an arc's summary and its book, where nobody has said."""

import re
from collections.abc import Iterator, Sequence

from studio.continuity.arc import titles
from studio.continuity.arc.headings import Section
from studio.continuity.arc.summary import Summary, speakers_in
from studio.continuity.ledger import distinct
from studio.formats.books.cleaning import as_texts
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.workflows.story.arcs.keys import DEED, is_fit

_MACROS = ("{{char}}", "{{user}}")
_NAME = r"[A-ZÀ-ÞА-Я][\w-]{1,30}(?: [A-ZÀ-ÞА-Я][\w-]{1,30}){0,2}"
_LABEL = re.compile(r"([^.!?:：(（—–,]{1,40}?) ?(?:[:：(（—–]|- )")
_MOST_CANDIDATES = 50


def guess_partners(name: str, summary: Summary, lorebook: Lorebook, earlier_state: str) -> list[str]:
    """Returns those in the summary whom the book marks as chatting, or else the one mentioned most.

    Whoever has arcs of their own in the book chats too, though perhaps in another chat.
    """
    items = [item.replace("*", "") for item in summary.items]
    marked = distinct(each for each in _marked_in(lorebook) if is_fit(each, [name]))
    if present := [each for each in marked if _mentions(each, items)]:
        return present
    listed = distinct(_listed_in(summary))
    people = distinct([*listed, *_actors_in("\n".join(items), name)])
    people = [each for each in people if each in _MACROS or is_fit(each, [name])][:_MOST_CANDIDATES]
    lines = [*items, *earlier_state.splitlines()]
    counts = {each: len(_mentions(each, lines)) for each in people}
    people = [each for each in people if each in listed or counts[each] > 1]
    # Of two who are mentioned equally often, it is the one who is more often with the arc's owner.
    scores = {each: (counts[each], len(_mentions(name, _mentions(each, lines)))) for each in people}
    partner = max(people, key=scores.__getitem__, default=None)
    owners = (owner.title() for owner in map(titles.state_owner, lorebook.entries) if owner)
    found = [partner or "", *(each for each in owners if _mentions(each, items))]
    return distinct(each for each in found if is_fit(each, [name]))


def _marked_in(lorebook: Lorebook) -> Iterator[str]:
    for entry in lorebook.entries:
        text = f"{entry.get(fields.TITLE)}\n{entry.get(fields.CONTENT)}"
        if "{{" in text:
            yield from speakers_in(text)
        only_for = entry.get(fields.CHARACTER_FILTER) or {}
        if not only_for.get("isExclude"):
            yield from as_texts(only_for.get("names") or [])


def _listed_in(summary: Summary) -> Iterator[str]:
    """Returns whom the items of Character State are about."""
    for item in summary.sections[Section.CHARACTERS]:
        text = item.replace("*", "")
        label = _LABEL.match(text)
        if label and all(not word[0].islower() or word in ("and", "the", "of") for word in label[1].split()):
            yield from re.split(r" (?:and|&) |/", label[1])
        elif opener := re.match(rf"\{{\{{\w+\}}\}}|{_NAME}", text):
            yield opener[0]


def _actors_in(text: str, name: str) -> Iterator[str]:
    """Finds who does what only a person does, acts with the arc's owner, or opens an item by acting."""
    own = re.escape(name.split()[0])
    for found in re.findall(rf"\b({_NAME}) (?:{DEED}|and {own})\b|\b{own} (?:and|{DEED}) ({_NAME})", text):
        yield "".join(found)
    yield from re.findall(rf"(?m)^({_NAME}) [a-z]{{3,}}ed\b", text)


def _mentions(name: str, lines: Sequence[str]) -> list[str]:
    """Finds the lines with any telling word of the name, which may have a short ending."""
    words = [word for word in name.split() if is_fit(word, [])] or [name]
    stems = "|".join(re.escape(word.rstrip("аяйь") or word) for word in words)
    pattern = re.compile(rf"(?<![A-Za-z])(?:{stems})s?(?![a-z])")
    return [line for line in lines if pattern.search(line)]
