"""A group's file in SillyTavern."""

from studio.formats.books.cleaning import clean
from studio.formats.sillytavern.generation_settings import GROUP_MODE
from studio.lore.record import JsonObject

_SET_UP_KEYS = (
    "id",
    "name",
    "members",
    "disabled_members",
    "generation_mode",
    "generation_mode_join_prefix",
    "generation_mode_join_suffix",
)


def group_set_up(document: JsonObject) -> JsonObject:
    """Returns the part of the file that a replay needs."""
    found = {key: document[key] for key in _SET_UP_KEYS if key in document}
    if GROUP_MODE.name in found:
        found[GROUP_MODE.name] = clean(GROUP_MODE, found[GROUP_MODE.name]).value
    return found
