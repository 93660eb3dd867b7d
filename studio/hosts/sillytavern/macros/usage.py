"""Finds the macros in all the texts of a set-up, without replaying anything."""

from collections.abc import Iterator

from studio.engine.javascript.values import key_texts
from studio.formats.io.json_text import objects_in, text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.regex_scripts import card_scripts
from studio.hosts.sillytavern.macros.cards import LABELS
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.lore import card_fields, fields
from studio.lore.field import Kind


def outlines(lore: SpeakerLore) -> Iterator[tuple[Owner, Outline]]:
    for item in lore.entries:
        if item.is_on:
            yield from ((item.owner, outline) for outline in entry_outlines(item, lore.macros))
    yield from other_outlines(lore.macros)


def entry_outlines(item: ScanEntry, macros: Macros) -> list[Outline]:
    values = item.entry.values
    texts = (
        item.raw_text,
        *key_texts(values, fields.KEYS.name),
        *key_texts(values, fields.SECONDARY_KEYS.name),
    )
    return [macros.outline(text) for text in texts if "{{" in text]


def other_outlines(macros: Macros) -> Iterator[tuple[Owner, Outline]]:
    setup, card = macros.setup, macros.card
    yield from ((Owner(LABELS[name]), outline) for name, outline in macros.card_outlines.items())
    scripts = (
        *objects_in(setup.get(declared.SCRIPTS)),
        *objects_in(setup.get(declared.PRESET_SCRIPTS)),
        *card_scripts(card),
    )
    texts = {
        "the card’s greeting": card_fields.ALTERNATE_GREETINGS.read(card.values),
        "the author’s note": [setup.chat_note(), text_at(setup.character_note(card), "prompt")],
        "an injection": [text_at(each, "value") for each in setup.script_injections().values()],
        "a regex script": [text_at(each, "replaceString") for each in scripts],
        "the preset": preset_texts(macros),
        "a message": [message.text for message in setup.request.messages],
    }
    for label, each in texts.items():
        yield from (
            (Owner(label), macros.outline(text)) for text in each if isinstance(text, str) and "{{" in text
        )


def preset_texts(macros: Macros) -> list[str]:
    get = macros.setup.get
    worded = (
        each for each in declared.GENERATION_SETTINGS if each.kind is Kind.TEXT and each is not declared.NOTE
    )
    prompts = (text_at(each, "content") for each in objects_in(get(declared.PROMPTS)))
    return [*filter(None, (*map(get, worded), *prompts))]
