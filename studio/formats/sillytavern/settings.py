"""Reads what SillyTavern's settings.json says about the scan, books, personas and the prompt."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from studio.common.errors import StudioError
from studio.formats.books.cleaning import clean
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import json_part, object_at, objects_in, parse_json, text_at, texts_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern import tokenizer_choice
from studio.formats.sillytavern.scan_settings import SCAN_SETTINGS
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject

FILE_NAME = "settings.json"
_ORDER_ID = 100001  # the one of a preset's prompt orders that is used
_FRESH_SIZES = {"max_context": 8192, "amount_gen": 350, "openai_max_context": 4095, "openai_max_tokens": 300}
_PERSONA_PLACEMENT: dict[str, Field[Any]] = {
    "position": declared.PERSONA_POSITION,
    "depth": declared.PERSONA_DEPTH,
    "role": declared.PERSONA_ROLE,
}
# The names of the settings that the file decides, even where it leaves them out.
_DECIDED = {each.name for each in (*SCAN_SETTINGS, *declared.GENERATION_SETTINGS) if each.world_info} | {
    each.name
    for each in (
        declared.API,
        declared.MODEL,
        declared.REPLY_LENGTH,
        declared.PROMPT_ORDER,
        declared.PRESET_SCRIPTS,
        declared.SCRIPTS_ON,
    )
}


@dataclass(frozen=True)
class PersonaRef:
    avatar: str
    name: str
    description: str = ""
    book_name: str = ""


def stem_of(avatar: str) -> str:
    return avatar.rpartition(".")[0] or avatar


def read_settings(path: Path) -> dict[str, Any]:
    """Returns the settings that a file states, by field name, as a profile holds them."""
    with errors_named(path.name):
        data = file_bytes(path)
    file = InstallSettings(data, path.name)
    if not (scan := file.scan_settings()):
        raise StudioError(
            f"{path.name}: this has no World Info settings; choose SillyTavern’s settings.json."
        )
    # A file with only World Info settings says nothing of the model or the scripts.
    unstated: list[Field[Any]] = []
    if "main_api" not in file.document:
        unstated += [declared.API, declared.MODEL, declared.REPLY_LENGTH]
    if "extension_settings" not in file.document:
        unstated += [declared.SCRIPTED_CARDS, declared.SCRIPTS_ON, declared.SUMMARIES_ON]
    generation = file.generation_settings()
    for each in unstated:
        generation.pop(each.name, None)
    return scan | generation


def with_file_settings(own: JsonObject, from_file: JsonObject) -> dict[str, Any]:
    """Puts a file's settings in place of a profile's, and keeps those that no such file can state."""
    return {name: value for name, value in own.items() if name not in _DECIDED} | dict(from_file)


def parse_object(data: bytes, file_name: str) -> dict[str, Any]:
    with errors_named(file_name):
        document = parse_json(json_part(decode_text(data, NoticeCollector())), NoticeCollector())
        if not isinstance(document, dict):
            raise FormatError("this is not a file of SillyTavern’s.")
    return document


class InstallSettings:
    def __init__(self, data: bytes | dict[str, Any], file_name: str = FILE_NAME) -> None:
        """Takes the file's bytes, or the document that was parsed from them."""
        self.document = data if isinstance(data, dict) else parse_object(data, file_name)
        self._file_name = file_name
        self._power_user = object_at(self.document, "power_user")
        # Early versions kept these at the top.
        self._world = object_at(self.document, "world_info_settings") or self.document

    def scan_settings(self) -> dict[str, Any]:
        settings = {}
        for setting in SCAN_SETTINGS:
            if (raw := self._world.get(setting.world_info)) not in (None, ""):
                if (cleaned := clean(setting, raw)).is_default:
                    raise StudioError(
                        f"{self._file_name}: “{setting.world_info}” cannot be {str(raw)[:40]!r}."
                    )
                settings[setting.name] = cleaned.value
        return settings

    def generation_settings(self) -> dict[str, Any]:
        """Returns what the file says of `GENERATION_SETTINGS`, by field name. Odd values are left out."""
        found = {each: _at(self.document, each.world_info) for each in declared.GENERATION_SETTINGS}
        chat, extensions = self._chat_completion, object_at(self.document, "extension_settings")
        orders = [
            each for each in objects_in(chat.get("prompt_order")) if each.get("character_id") == _ORDER_ID
        ]
        is_chat, switched_off = self._is_chat_completion, texts_at(extensions, "disabledExtensions")
        found |= {
            declared.API: declared.CHAT_COMPLETION if is_chat else declared.TEXT_COMPLETION,
            declared.MODEL: self.model(),
            declared.REPLY_LENGTH: self._sizes[1],
            declared.PROMPT_ORDER: orders[0].get("order") if orders else None,
            declared.SCRIPTED_CARDS: texts_at(extensions, "character_allowed_regex"),
            declared.SCRIPTS_ON: "regex" not in switched_off,
            declared.SUMMARIES_ON: "memory" not in switched_off,
        }
        if "vectors" in switched_off:
            found[declared.VECTORS_ON] = False
        api = text_at(self.document, "main_api")
        preset = chat if is_chat else object_at(self.document, f"{api}_settings")
        preset_name = preset.get("preset_settings_openai" if is_chat else "preset") or "Default"
        if preset_name in texts_at(object_at(extensions, "preset_allowed_regex"), api):
            found[declared.PRESET_SCRIPTS] = object_at(preset, "extensions").get("regex_scripts")
        return {each.name: value for each, raw in found.items() if (value := _usable(each, raw)) is not None}

    def model(self) -> str:
        if self._is_chat_completion:
            key = f"{'google' if self._source == 'makersuite' else self._source}_model"
            if key not in self._chat_completion:
                return tokenizer_choice.fresh_model(self._source)
            return text_at(self._chat_completion, key)
        backend = object_at(self.document, "textgenerationwebui_settings")
        return text_at(backend, f"{text_at(backend, 'type')}_model")

    def global_books(self) -> list[str]:
        return texts_at(object_at(self._world, "world_info"), "globalSelect")

    def extra_books(self, avatar: str) -> list[str]:
        return texts_at(self._character_lore(avatar) or {}, "extraBooks")

    def personas(self) -> list[PersonaRef]:
        return [self.persona(avatar) for avatar in object_at(self._power_user, "personas")]

    def persona(self, avatar: str) -> PersonaRef:
        """The active persona's fields are stored twice, and a scan reads the copies at the top."""
        held = self._persona_details(avatar)
        name = text_at(object_at(self._power_user, "personas"), avatar)
        description, book = text_at(held, "description"), text_at(held, "lorebook")
        if avatar == self._active_avatar:
            name = text_at(self.document, "username") or name
            if "persona_description" in self._power_user:
                description = text_at(self._power_user, "persona_description")
            if "persona_description_lorebook" in self._power_user:
                book = text_at(self._power_user, "persona_description_lorebook")
        return PersonaRef(avatar, name or "User", description, book)

    def persona_placement(self, avatar: str) -> dict[str, Any]:
        """Returns the settings that change when SillyTavern switches to this persona."""
        if avatar == self._active_avatar:
            return {}
        held = self._persona_details(avatar)
        return {
            each.name: each.default if (value := _usable(each, held.get(key))) is None else value
            for key, each in _PERSONA_PLACEMENT.items()
        }

    def persona_for(self, owner_id: str, metadata: JsonObject) -> PersonaRef:
        """Returns the persona locked to the chat, else to its owner, else the default, else the active."""
        known = object_at(self._power_user, "personas")
        described = list(object_at(self._power_user, "persona_descriptions"))
        if self._power_user.get("persona_allow_multi_connections"):  # SillyTavern then asks which
            described.sort(key=lambda avatar: avatar != self._active_avatar)
        connected = [
            avatar
            for avatar in described
            for each in objects_in(self._persona_details(avatar).get("connections"))
            if str(each.get("id")) == owner_id
        ]
        wanted = (text_at(metadata, "persona"), *connected, text_at(self._power_user, "default_persona"))
        return self.persona(next((avatar for avatar in wanted if avatar in known), self._active_avatar))

    def prompt_size(self) -> int | None:
        """Returns the context less the reply's length."""
        context, reply = self._sizes
        try:
            size = int(context) - int(reply or 0)
        except (TypeError, ValueError, OverflowError):
            return None
        return size if 0 < size < 2**31 else None

    def tokenizer(self, models: Iterable[JsonObject] = ()) -> tokenizer_choice.NearestTokenizer:
        """`models` is OpenRouter's list of models, if it is known."""
        if self._is_chat_completion:
            return tokenizer_choice.for_chat_completion(self._source, self.model(), models)
        return tokenizer_choice.for_text_completion(self.document, self.model())

    def set_persona_book(self, avatar: str, book_name: str) -> None:
        _made(self.document, "power_user", "persona_descriptions", avatar)["lorebook"] = book_name
        if avatar == self._active_avatar:
            self.document["power_user"]["persona_description_lorebook"] = book_name

    def add_extra_book(self, avatar: str, book_name: str) -> None:
        if (lore := self._character_lore(avatar)) is None:
            lore, holder = {"name": stem_of(avatar)}, _made(self._world, "world_info")
            holder["charLore"] = [*objects_in(holder.get("charLore")), lore]
        lore["extraBooks"] = list(dict.fromkeys([*texts_at(lore, "extraBooks"), book_name]))

    @property
    def _active_avatar(self) -> str:
        return text_at(self.document, "user_avatar")

    @property
    def _is_chat_completion(self) -> bool:
        return self.document.get("main_api") == "openai"

    @property
    def _chat_completion(self) -> dict[str, Any]:
        return object_at(self.document, "oai_settings") or self.document

    @property
    def _sizes(self) -> list[Any]:
        """Returns the context and the reply's length as stated, or else as in a fresh install."""
        holder, names = self.document, ("max_context", "amount_gen")
        if self._is_chat_completion:
            holder, names = self._chat_completion, ("openai_max_context", "openai_max_tokens")
        return [holder.get(name, _FRESH_SIZES[name]) for name in names]

    @property
    def _source(self) -> str:
        return text_at(self._chat_completion, "chat_completion_source") or "openai"

    def _persona_details(self, avatar: str) -> dict[str, Any]:
        return object_at(object_at(self._power_user, "persona_descriptions"), avatar)

    def _character_lore(self, avatar: str) -> dict[str, Any] | None:
        lore = objects_in(object_at(self._world, "world_info").get("charLore"))
        return next((each for each in lore if each.get("name") == stem_of(avatar)), None)


def _at(document: JsonObject, path: str) -> Any:
    *holders, name = path.split(".")
    return reduce(object_at, holders, document).get(name) if path else None


def _usable(setting: Field[Any], raw: Any) -> Any:
    if setting is declared.API:
        return raw
    if setting.kind is Kind.DATA:
        return raw if isinstance(raw, dict if isinstance(setting.default, dict) else list) else None
    return None if raw is None or (cleaned := clean(setting, raw)).is_default else cleaned.value


def _made(holder: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        if holder.get(key) is None:
            holder[key] = {}
        holder = holder[key]
        if not isinstance(holder, dict):
            raise StudioError(f"{FILE_NAME}: “{key}” is not laid out as expected, so nothing was changed.")
    return holder
