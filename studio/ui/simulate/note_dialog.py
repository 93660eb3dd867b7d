"""A chat's own author's note."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.formats.books.cleaning import clean
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import NOTE_KEYS, chat_note
from studio.hosts.registry import host_of
from studio.lore.chat import Chat
from studio.lore.field import Field
from studio.lore.profile import Profile
from studio.ui.simulate.settings.pages import two_columns
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.field_editors import editor_for
from studio.ui.widgets.macro_completer import MacroCompleter

_TEXT = replace(declared.NOTE, label="Note", help="What this chat does not set follows the profile.")
_FIELDS: tuple[Field[Any], ...] = (
    _TEXT,
    declared.NOTE_POSITION,
    declared.NOTE_DEPTH,
    declared.NOTE_ROLE,
    declared.NOTE_INTERVAL,
)


class NoteDialog(Dialog):
    def __init__(self, parent: QWidget, chat: Chat, profile: Profile) -> None:
        super().__init__(parent, "The chat’s author’s note", 660)
        self._profile = profile
        self.note: dict[str, Any] = dict(chat_note(chat))
        self.editors = {key: editor_for(field) for key, field in zip(NOTE_KEYS, _FIELDS, strict=True)}
        for key, editor in self.editors.items():
            editor.edited.connect(partial(self._set, key))
        text, *others = self.editors.values()
        text.control.setMinimumHeight(150)
        text.control.setUndoRedoEnabled(True)
        MacroCompleter(text.control, lambda: host_of(profile).macro_names)
        self.add_accept("Save")
        self.add_button("Follow the profile", self._clear, aside=True)
        self.fill(text, two_columns(others), grow=text)
        self._show()
        text.control.setFocus()

    def _set(self, key: str, value: object) -> None:
        self.note[key] = value

    def _clear(self) -> None:
        self.note = {}
        self._show()

    def _show(self) -> None:
        for key, editor in self.editors.items():
            own = self.note.get(key)
            editor.show_value(
                self._profile.get(editor.field) if own is None else clean(editor.field, own).value
            )
