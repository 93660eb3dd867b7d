"""Edits to profiles, and to the settings that a host reads from a book."""

from collections.abc import Sequence
from dataclasses import replace

from studio.formats.io.json_text import objects_in, text_at, texts_at
from studio.formats.sillytavern.generation_settings import TAG_MAP, TAGS
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.profile import Profile
from studio.lore.record import JsonObject, new_id
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate.simulation import ResolvedSetup, active_cards, profiles
from studio.workflows.wording import unused_name


def copy_profile(library: Library, original: Profile) -> Edit:
    """Adds a copy, as the edit's last record. It stores the original too, which may be only a default."""
    name = unused_name(original.name, (each.name for each in profiles(library)))
    return Edit("new profile", [original, replace(original, id=new_id(), name=name)])


def delete_profile(profile: Profile) -> Edit:
    return Edit.deleting(f"the profile “{profile.name}”", [profile])


def change_profile(changed: Profile, setting: str) -> Edit:
    return Edit.changing("profile", [changed], (changed.id, setting))


def change_settings(profile: Profile, settings: JsonObject, step: str = "") -> Edit:
    """Without a name for the undo step it counts as typing, which runs together."""
    changed = replace(profile, settings={**profile.settings, **settings})
    return Edit(step, [changed]) if step else change_profile(changed, " ".join(settings))


def card_file(card: Card, ending: str = ".png") -> str:
    """Returns the name by which SillyTavern's settings know the card."""
    return f"{card.file_name or card.name}{ending}"


def card_names(library: Library, resolved: ResolvedSetup, ending: str = ".png") -> dict[str, str]:
    """Returns the name of each card by its file's name, those of the chat first."""
    return {
        card_file(card, ending): card.name for card in (*active_cards(library, resolved), *library.all(Card))
    }


def tag_names(profile: Profile) -> dict[str, str]:
    """Returns the name of each tag by its id."""
    return {text_at(each, "id"): text_at(each, "name") for each in objects_in(profile.get(TAGS))}


def tags_of(profile: Profile, file: str) -> list[str]:
    names = tag_names(profile)
    return [names.get(tag, tag) for tag in texts_at(profile.get(TAG_MAP), file)]


def tagging(profile: Profile, file: str, names: Sequence[str]) -> JsonObject:
    """Returns the settings that give a card these tags. A new tag's id is its name, as in a typed filter."""
    ids = {name: tag for tag, name in tag_names(profile).items()}
    new = [{"id": name, "name": name} for name in names if name not in ids and name not in ids.values()]
    tags = [ids.get(name, name) for name in names]
    return {TAGS.name: [*profile.get(TAGS), *new], TAG_MAP.name: {**profile.get(TAG_MAP), file: tags}}


def set_book_setting(book: Book, file_name: str, name: str, value: object) -> Edit:
    return Edit.changing(file_name, [replace(book, values={**book.values, name: value})], (book.id, name))


def remove_book_settings(book: Book, file_name: str, names: set[str]) -> Edit:
    kept = {name: value for name, value in book.values.items() if name not in names}
    return Edit(f"remove {file_name}", [replace(book, values=kept)])
