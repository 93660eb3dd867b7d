"""What a request says of SillyTavern's set-up: the profile, the chat's metadata and the group."""

import math
from functools import cached_property
from typing import Any, TypeVar

from studio.engine.javascript.values import to_number
from studio.engine.request import ReplayRequest
from studio.formats.io.json_text import object_at, text_at, texts_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import GROUP, chat_metadata
from studio.lore.card import Card
from studio.lore.field import Field
from studio.lore.profile import Profile
from studio.lore.record import JsonObject
from studio.tokens.catalog import best_available

T = TypeVar("T")

OPENAI_TOKENIZERS = ("cl100k_base", "o200k_base", "o200k_harmony")


def uses_chat_completion(profile: Profile) -> bool:
    if api := profile.get(declared.API):
        return api == declared.CHAT_COMPLETION
    return (profile.tokenizer or best_available()) in OPENAI_TOKENIZERS


def avatar_of(card: Card) -> str:
    """Returns the card's file name, by which SillyTavern's settings refer to it."""
    return f"{card.file_name or card.name}.png"


class Setup:
    def __init__(self, request: ReplayRequest) -> None:
        self.request, self.get, self.persona = request, request.profile.get, request.persona
        chat = request.chat
        self.metadata: JsonObject = chat_metadata(chat) if chat else {}
        self._group = object_at(chat.carried, GROUP) if chat else {}
        self.is_group = len(request.cards) > 1 or bool(chat and chat.is_group)
        by_avatar = {avatar_of(card): card for card in reversed(request.cards)}
        listed = [by_avatar[each] for each in texts_at(self._group, "members") if each in by_avatar]
        self.members = listed or list(request.cards)
        muted = self.of_group(declared.MUTED)
        self.unmuted = [
            card
            for card in self.members
            if avatar_of(card) not in muted and avatar_of(card)[:-4] not in muted
        ]

    @cached_property
    def is_chat_completion(self) -> bool:
        return uses_chat_completion(self.request.profile)

    def of_group(self, setting: Field[T]) -> T:
        """Returns the group's own value, else the profile's."""
        value: Any = self._group.get(setting.name)
        return value if isinstance(value, type(setting.default)) else self.get(setting)

    def of_note(self, setting: Field[Any]) -> float:
        """Returns the chat's own value for the note's interval, depth, position or role, else the default."""
        value = self.metadata.get(setting.name)
        return self.get(setting) if value is None or math.isnan(number := to_number(value)) else number

    def joined_cards(self, speaker: Card) -> list[Card]:
        """Returns the members whose cards go into the prompt together, or none if only the speaker's does."""
        mode = self.of_group(declared.GROUP_MODE) if self.is_group else 0
        if mode == 1:
            return [card for card in self.members if card is speaker or card in self.unmuted]
        return self.members if mode == 2 else []

    def tags_of(self, card: Card) -> list[str]:
        return texts_at(self.get(declared.TAG_MAP), avatar_of(card))

    def script_injections(self) -> dict[str, JsonObject]:
        found = object_at(self.metadata, "script_injects")
        return {name: each for name, each in found.items() if isinstance(each, dict)}

    def chat_note(self) -> str:
        own = self.metadata.get("note_prompt")
        return own if isinstance(own, str) else self.get(declared.NOTE)

    def character_note(self, card: Card) -> JsonObject:
        notes = (each for each in self.get(declared.CHARACTER_NOTES) if isinstance(each, dict))
        return next((each for each in notes if f"{text_at(each, 'name')}.png" == avatar_of(card)), {})
