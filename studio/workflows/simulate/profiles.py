"""Edits to profiles, and to the settings that a host reads from a book."""

from dataclasses import replace

from studio.lore.book import Book
from studio.lore.profile import Profile
from studio.lore.record import new_id
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate.simulation import profiles
from studio.workflows.wording import unused_name


def copy_profile(library: Library, original: Profile) -> Edit:
    """Adds a copy, as the edit's last record. It stores the original too, which may be only a default."""
    name = unused_name(original.name, (each.name for each in profiles(library)))
    return Edit("new profile", [original, replace(original, id=new_id(), name=name)])


def delete_profile(profile: Profile) -> Edit:
    return Edit.deleting(f"the profile “{profile.name}”", [profile])


def change_profile(changed: Profile, setting: str) -> Edit:
    return Edit.changing("profile", [changed], (changed.id, setting))


def set_book_setting(book: Book, file_name: str, name: str, value: object) -> Edit:
    return Edit.changing(file_name, [replace(book, values={**book.values, name: value})], (book.id, name))


def remove_book_settings(book: Book, file_name: str, names: set[str]) -> Edit:
    kept = {name: value for name, value in book.values.items() if name not in names}
    return Edit(f"remove {file_name}", [replace(book, values=kept)])
