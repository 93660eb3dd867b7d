"""Edits to profiles."""

from dataclasses import replace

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
