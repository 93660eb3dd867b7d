"""The editor of a preset's prompts, with their order and switches."""

from typing import Any
from uuid import uuid4

from studio.formats.io.json_text import objects_in, text_at
from studio.formats.sillytavern.generation_settings import OWN_TEXT, PROMPT_ORDER, PROMPTS
from studio.lore.card_fields import NOTE_ROLES
from studio.lore.field import Kind
from studio.lore.profile import Profile
from studio.lore.record import JsonObject
from studio.ui.widgets.basics import label
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.field_editors import TextEditor
from studio.ui.widgets.list_editor import ListEditor, item_field

_ID, _ON = "identifier", "enabled"
# In a fresh install's order: a name, and for a prompt with no text of its own, what SillyTavern puts there.
_BUILT_IN = {
    "main": ("Main prompt", ""),
    "worldInfoBefore": ("World Info (before)", "the entries that go before the character"),
    "personaDescription": ("Persona", "the persona’s description"),
    "charDescription": ("Description", "the card’s description"),
    "charPersonality": ("Personality", "the card’s personality"),
    "scenario": ("Scenario", "the card’s scenario"),
    "enhanceDefinitions": ("Enhance definitions", ""),
    "nsfw": ("Auxiliary prompt", ""),
    "worldInfoAfter": ("World Info (after)", "the entries that go after the character"),
    "dialogueExamples": ("Example chats", "the card’s examples, with the entries around them"),
    "chatHistory": ("Chat history", "the messages, with the note and the entries at a depth"),
    "jailbreak": ("Post-history instructions", ""),
}
_FRESH_ORDER = [{_ID: name, _ON: name != "enhanceDefinitions"} for name in _BUILT_IN]
_FIXED = ("dialogueExamples", "chatHistory")  # they have neither a role nor a depth
# fmt: off
_NAME = item_field("name", Kind.LINE, "Name", "The Prompt tab shows this name.", "")
_ROLE = item_field("role", Kind.CHOICE, "Role", "Who the text is sent as.", "system", choices=NOTE_ROLES)
_TEXT = item_field("content", Kind.TEXT, "Text", "It can use macros and outlets.", None, none_label=OWN_TEXT)
_POSITION = item_field(
    "injection_position", Kind.CHOICE, "Position", "Where it is sent.", 0,
    choices=((0, "In the order of the list"), (1, "In the chat, at a depth")),
)
_DEPTH = item_field("injection_depth", Kind.NUMBER, "Depth", "How many messages follow it.", 4)
# fmt: on


class PromptsEditor(ListEditor):
    """An item is a prompt together with its switch, which a preset keeps apart."""

    noun = "prompt"
    lines = ((_NAME, _ROLE), (_POSITION, _DEPTH), (_TEXT,))

    def __init__(self) -> None:
        filling = label(look="muted", wrap=True)
        super().__init__(EmptyState("list-bullets", "No prompts", "Nothing would be sent."), filling)
        self.filling = filling

    def show_profile(self, profile: Profile) -> None:
        prompts, order = _by_id(profile), profile.get(PROMPT_ORDER)
        self.show_items(
            [
                {**prompts.get(name := text_at(each, _ID), {}), _ID: name, _ON: bool(each.get(_ON))}
                for each in objects_in(_FRESH_ORDER if order is None else order)
            ]
        )

    def settings_for(self, profile: Profile, items: list[JsonObject]) -> dict[str, Any]:
        """Prompts that the preset has but does not list are kept."""
        removed = {each[_ID] for each in self.items} - {each[_ID] for each in items}
        prompts = {name: each for name, each in _by_id(profile).items() if name not in removed}
        for item in items:
            if item.keys() - {_ID, _ON}:
                prompts[item[_ID]] = {key: value for key, value in item.items() if key != _ON}
        order = [{_ID: each[_ID], _ON: each[_ON]} for each in items]
        return {PROMPTS.name: list(prompts.values()) or None, PROMPT_ORDER.name: order}

    def new_item(self) -> JsonObject:
        return {_ID: str(uuid4()), _ON: True, "name": "", "role": "system", "content": ""}

    def title_of(self, item: JsonObject) -> str:
        return text_at(item, _NAME.name) or _BUILT_IN.get(item[_ID], ("",))[0]

    def is_on(self, item: JsonObject) -> bool:
        return bool(item[_ON])

    def switched(self, item: JsonObject, *, on: bool) -> JsonObject:
        return {**item, _ON: on}

    def show_item(self, item: JsonObject) -> None:
        name, filling = _BUILT_IN.get(item[_ID], ("", ""))
        super().show_item(item if name else {**item, _TEXT.name: text_at(item, _TEXT.name)})
        self.remove.setEnabled(not name)
        self.editors[_NAME.name].control.setPlaceholderText(name)
        text = self.editors[_TEXT.name]
        text.setVisible(not filling)
        if isinstance(text, TextEditor) and not name:
            text.reset.hide()
        self.filling.setText(f"SillyTavern fills this with {filling}.")
        self.filling.setVisible(bool(filling))
        for field in (_ROLE, _POSITION, _DEPTH):
            applies = field is not _DEPTH or item.get(_POSITION.name) == 1
            self.editors[field.name].setEnabled(applies and item[_ID] not in _FIXED)


def _by_id(profile: Profile) -> dict[str, JsonObject]:
    return {text_at(each, _ID): each for each in objects_in(profile.get(PROMPTS))}
