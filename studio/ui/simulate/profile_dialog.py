"""The settings of the chosen profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.formats.settings import read_settings
from studio.lore.errors import StudioError
from studio.lore.field import Field, Kind
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import SILLYTAVERN_SETTINGS, Profile
from studio.project.edit import Edit
from studio.ui.session import Session
from studio.ui.settings import Settings
from studio.ui.simulate.tokenizer_picker import TokenizerPicker
from studio.ui.widgets.basics import STRETCH, button, column, frame, row, scrolling
from studio.ui.widgets.dialogs import Dialog, ask_files, show_error
from studio.ui.widgets.field_editors import FieldEditor, editor_for


def _attribute(name: str, kind: Kind, label: str, help: str, **more: Any) -> Field[Any]:
    default = getattr(Profile(), name)
    return Field(name, kind, label, help, default, default, world_info="", **more)


_ATTRIBUTES = (
    _attribute("name", Kind.LINE, "Name", "What this profile is called."),
    _attribute(
        "context",
        Kind.NUMBER,
        "Prompt size",
        "The model’s context less the reply’s length.",
        limits=(1, 10_000_000),
    ),
    _attribute(
        "budget",
        Kind.OPTIONAL_NUMBER,
        "Fixed budget",
        "Tokens, in place of the percentage and cap.",
        none_label="Off",
    ),
    _attribute("seed", Kind.NUMBER, "Seed", "Another seed gives other rolls for chances and groups."),
    _attribute(
        "trigger",
        Kind.CHOICE,
        "Kind of generation",
        "Entries can be limited to some kinds.",
        choices=GENERATION_KINDS,
    ),
)


class ProfileDialog(Dialog):
    """Changes take effect at once, so the replay behind it can be watched."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Profile settings", 900)
        self._session = session
        self.attributes = {field.name: self._editor(field, self._set_attribute) for field in _ATTRIBUTES}
        self.settings = {field.name: self._editor(field, self._set_setting) for field in SILLYTAVERN_SETTINGS}
        self.tokenizer = TokenizerPicker(session.tasks)
        self.tokenizer.chosen.connect(partial(self._set_attribute, "tokenizer"))

        name, *attributes = self.attributes.values()
        settings = list(self.settings.values())
        groups = ([name, self.tokenizer, *attributes], settings[:7], settings[7:])
        columns = row(spacing=26, margins=(0, 0, 6, 0))
        for group in groups:
            columns.addLayout(column(*group, STRETCH, spacing=12), 1)
        content = frame(columns)
        area = scrolling(content)
        area.setMinimumHeight(min(content.heightForWidth(860), 520))
        content.setAutoFillBackground(False)
        load = button("Load SillyTavern’s settings.json…", lambda: session.tasks.start(self._load_settings()))
        self.buttons.addButton(load, self.buttons.ButtonRole.ResetRole)
        self.add_accept("Done", cancel=False)
        self.fill(area, grow=area)
        session.changed.connect(self._refresh)
        self._refresh()

    def _editor(self, field: Field[Any], setter: Callable[[str, Any], None]) -> FieldEditor:
        editor = editor_for(field)
        editor.edited.connect(partial(setter, field.name))
        return editor

    def _refresh(self) -> None:
        profile = self._session.stage.profile
        self.tokenizer.show_name(profile.tokenizer)
        for name, editor in self.attributes.items():
            editor.show_value(getattr(profile, name))
        for editor in self.settings.values():
            editor.show_value(profile.get(editor.field))

    def _set_attribute(self, name: str, value: Any) -> None:
        self._store(name, replace(self._session.stage.profile, **{name: value}))

    def _set_setting(self, name: str, value: Any) -> None:
        profile = self._session.stage.profile
        self._store(name, replace(profile, settings={**profile.settings, name: value}))

    def _store(self, name: str, profile: Profile) -> None:
        self._session.apply(Edit("change profile", [profile], merge_key=(profile.id, name)))

    async def _load_settings(self) -> None:
        for path in await ask_files(
            self, "SillyTavern’s settings.json", Settings().last_folder(), "JSON (*.json)"
        ):
            try:
                self._set_attribute("settings", read_settings(path))
            except StudioError as error:
                show_error(self, "The settings were not loaded", str(error))
