"""Finds the variables that entries or cards read and that nothing sets."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from studio.checks.problem import Fix, Revision, Subject
from studio.checks.reading import CheckContext, CheckedEntry
from studio.common.english import quoted
from studio.formats.io.json_text import object_at
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.macros.usage import entry_outlines, other_outlines
from studio.hosts.sillytavern.macros.variables import Name
from studio.hosts.sillytavern.setup import Setup
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.card_fields import ALTERNATE_GREETINGS

_MAY_READ = re.compile(r"\{\{[^{}]{0,20}(var|[.$])", re.IGNORECASE)
_MOST_ADVISED = 50  # names; each is compared with all that are set


def unset_variables(context: CheckContext) -> Iterator[tuple[Subject, str, str, tuple[Fix, ...]]]:
    """Yields what reads one, the variable's name, a sentence and the fixes."""
    outlines = {
        Subject(item.entry.id, item.book.id): found for item in context.items() if (found := _of_entry(item))
    }
    for card in context.request.cards if context.books else ():  # a check of stories alone has no books
        outlines[Subject(card.id, card.id)] = _of_card(card, context)
    written = {name for found in outlines.values() for each in found for name in each.writes}
    reads = [
        (subject, name)
        for subject, found in outlines.items()
        for name in sorted({name for each in found for name in each.reads} - written)
        if "{{" not in name.text
    ]
    if not reads:
        return
    written.update(_set_elsewhere(context))
    # Where a macro makes the name, only its start is known.
    starts = [Name(name.text.partition("{{")[0], name.is_global) for name in written if "{{" in name.text]
    meant: dict[Name, str] = {}
    items = {item.entry.id: item for item in context.items()}
    for subject, name in reads:
        context.runtime.checkpoint()
        if name in written or any(
            name.is_global == start.is_global and name.text.startswith(start.text) for start in starts
        ):
            continue
        if name not in meant:
            meant[name] = _nearest(name, written) if len(meant) < _MOST_ADVISED else ""
        fixes = *_renaming(items.get(subject.record_id), name, meant[name]), _first_value(context, name)
        yield subject, name.text, _sentence(name, written, meant[name]), fixes


def _nearest(name: Name, written: set[Name]) -> str:
    alike = {each.text.lower(): each.text for each in sorted(written) if each.is_global == name.is_global}
    return next((alike[each] for each in get_close_matches(name.text.lower(), alike, 1, 0.8)), "")


def _renaming(item: CheckedEntry | None, name: Name, meant: str) -> Iterator[Fix]:
    read = re.compile(rf"((?:var(?:::|\s)|\{{\{{[^{{}}]{{0,20}}[.$])\s*){re.escape(name.text)}(?![\w-])")

    def renamed(text: str) -> str:
        return read.sub(lambda match: match[1] + meant, text)

    if item and meant:
        text = item.entry.get(fields.CONTENT)
        content = [(fields.CONTENT, renamed(text))] if read.search(text) else []
        if fix := item.fix_keys(f"Read {quoted(meant)} instead", lambda key: [renamed(key)], *content):
            yield fix


def _first_value(context: CheckContext, name: Name) -> Fix:
    profile = context.request.profile
    setting = declared.GLOBAL_VARIABLES if name.is_global else declared.CHAT_VARIABLES
    values = {setting.name: {**profile.get(setting), name.text: ""}}
    revision = Revision(profile.id, values, {setting.name: profile.settings.get(setting.name)}, "settings")
    return Fix("Add it to the profile’s variables", (revision,))


def _of_card(card: Card, context: CheckContext) -> list[Outline]:
    context.runtime.checkpoint()
    written = (*card.values.values(), card.depth_prompt, *ALTERNATE_GREETINGS.read(card.values))
    if not (texts := [each for each in written if isinstance(each, str) and _MAY_READ.search(each)]):
        return []
    return list(map(Macros(Setup(replace(context.request, cards=(card,))), card).outline, texts))


def _of_entry(item: CheckedEntry) -> list[Outline]:
    lore: Any = item.book.lore
    loaded: Any = item.loaded
    return entry_outlines(loaded, lore.macros) if item.varying.keys or loaded.text_varies else []


def _set_elsewhere(context: CheckContext) -> Iterator[Name]:
    request = context.request
    for setting, is_global in ((declared.CHAT_VARIABLES, False), (declared.GLOBAL_VARIABLES, True)):
        yield from (Name(text, is_global) for text in request.profile.get(setting))
    first = request.cards[:1]
    said = (each for chat in context.chats.values() for each in chat.messages if "{{" in each.text)
    requests = (
        replace(request, cards=first, messages=tuple(said)),
        *(replace(request, cards=(card,)) for card in request.cards[1:]),
        *(replace(request, cards=first, chat=each.chat) for each in context.chats.values()),
    )
    for setup in map(Setup, requests):
        context.runtime.checkpoint()
        yield from (Name(text, False) for text in object_at(setup.metadata, "variables"))
        for _, outline in other_outlines(Macros(setup, setup.request.cards[0])):
            yield from outline.writes


def _sentence(name: Name, written: set[Name], meant: str) -> str:
    if name.is_global:
        sentence = (
            f"It reads the global variable {quoted(name.text)}, which nothing here sets, so it is empty."
        )
        other = "Only a chat variable has that name."
    else:
        sentence = f"It reads the chat variable {quoted(name.text)}, which nothing here sets, so it is empty."
        other = "Only a global variable has that name."
    if Name(name.text, not name.is_global) in written:
        return f"{sentence} {other}"
    if meant:
        return f"{sentence} Did you mean {quoted(meant)}?"
    return f"{sentence} If a Quick Reply sets it, give it a first value in the profile’s settings."
