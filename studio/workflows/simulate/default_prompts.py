"""Reads SillyTavern's own prompts from an install, for a request. They are never shipped or stored."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from studio.common.errors import StudioError
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.sillytavern.generation_settings import GENERATION_SETTINGS, PROMPT_SECTION
from studio.formats.sillytavern.settings import FILE_NAME, InstallSettings, parse_object
from studio.lore.profile import Profile
from studio.lore.record import JsonObject
from studio.tokens.install import DEFAULT_CONTENT, install_folder

_NAMES = [
    each.name for each in GENERATION_SETTINGS if each.section == PROMPT_SECTION and each.default is None
]


def with_default_prompts(profile: Profile) -> Profile:
    """Fills in the prompts that the profile does not state, if an install is known."""
    folder = install_folder()
    defaults = _default_prompts(folder / DEFAULT_CONTENT) if folder else {}
    lacking = {name: value for name, value in defaults.items() if profile.settings.get(name) is None}
    return replace(profile, settings={**profile.settings, **lacking}) if lacking else profile


@lru_cache(maxsize=4)
def _default_prompts(content: Path) -> JsonObject:
    """A fresh install starts from its settings.json. The preset has what that leaves out."""
    preset = {"oai_settings": _document(content / "presets" / "openai" / "Default.json")}
    found = InstallSettings(preset).generation_settings()
    found |= InstallSettings(_document(content / FILE_NAME)).generation_settings()
    return {name: found[name] for name in _NAMES if name in found}


def _document(path: Path) -> dict[str, object]:
    """Without the file, the replay shows labelled placeholders."""
    with suppress(StudioError), errors_named(path.name):
        return parse_object(file_bytes(path), path.name)
    return {}
