"""Finds the variables that entries read and that nothing sets."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from studio.checks.reading import CheckContext, CheckedEntry
from studio.common.english import quoted
from studio.formats.io.json_text import object_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.macros.usage import entry_outlines, other_outlines
from studio.hosts.sillytavern.macros.variables import Name
from studio.hosts.sillytavern.setup import Setup

_MOST_ADVISED = 50  # names; each is compared with all that are set


def unset_variables(context: CheckContext) -> Iterator[tuple[CheckedEntry, str, str]]:
    """Yields the entry that reads one, the variable's name and a sentence."""
    outlines = {item: found for item in context.items() if (found := _outlines_of(item))}
    written = {name for found in outlines.values() for each in found for name in each.writes}
    reads = [
        (item, name)
        for item, found in outlines.items()
        for name in sorted({name for each in found for name in each.reads} - written)
        if "{{" not in name.text
    ]
    if not reads:
        return
    written.update(_set_elsewhere(context))
    # Where a macro makes the name, only its start is known.
    starts = [Name(name.text.partition("{{")[0], name.is_global) for name in written if "{{" in name.text]
    sentences: dict[Name, str] = {}
    for item, name in reads:
        context.runtime.checkpoint()
        if name in written or any(
            name.is_global == start.is_global and name.text.startswith(start.text) for start in starts
        ):
            continue
        if name not in sentences:
            sentences[name] = _sentence(name, written if len(sentences) < _MOST_ADVISED else set())
        yield item, name.text, sentences[name]


def _outlines_of(item: CheckedEntry) -> list[Outline]:
    lore: Any = item.book.lore
    loaded: Any = item.loaded
    return entry_outlines(loaded, lore.macros) if item.varying.keys or loaded.text_varies else []


def _set_elsewhere(context: CheckContext) -> Iterator[Name]:
    request = context.request
    for setting, is_global in ((declared.CHAT_VARIABLES, False), (declared.GLOBAL_VARIABLES, True)):
        yield from (Name(text, is_global) for text in request.profile.get(setting))
    first = request.cards[:1]
    requests = (
        replace(request, cards=first, messages=tuple(context.messages)),
        *(replace(request, cards=(card,)) for card in request.cards[1:]),
        *(replace(request, cards=first, chat=chat) for chat in context.chats),
    )
    for setup in map(Setup, requests):
        context.runtime.checkpoint()
        yield from (Name(text, False) for text in object_at(setup.metadata, "variables"))
        for _, outline in other_outlines(Macros(setup, setup.request.cards[0])):
            yield from outline.writes


def _sentence(name: Name, written: set[Name]) -> str:
    kind, other = ("global", "chat") if name.is_global else ("chat", "global")
    sentence = f"It reads the {kind} variable {quoted(name.text)}, which nothing here sets, so it is empty."
    if Name(name.text, not name.is_global) in written:
        return f"{sentence} Only a {other} variable has that name."
    alike = {each.text.lower(): each.text for each in sorted(written) if each.is_global == name.is_global}
    if meant := get_close_matches(name.text.lower(), alike, 1, 0.8):
        return f"{sentence} Did you mean {quoted(alike[meant[0]])}?"
    return f"{sentence} If a Quick Reply sets it, give it a first value in the profile’s settings."
