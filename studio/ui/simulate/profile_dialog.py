"""The settings of the chosen profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.common.errors import StudioError
from studio.continuity.layers import keeping_layers
from studio.formats.sillytavern.scan_settings import SCAN_SETTINGS
from studio.formats.sillytavern.settings import read_settings
from studio.lore.field import Field, Kind
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import TRUSTED, Host, Profile
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.simulate.layers_form import LayersForm
from studio.ui.simulate.lore_json_form import LoreJsonForm
from studio.ui.simulate.tokenizer_picker import TokenizerPicker
from studio.ui.widgets.basics import STRETCH, button, column, frame, row, scrolling
from studio.ui.widgets.dialogs import Dialog, ask_files, show_error
from studio.ui.widgets.field_editors import FieldEditor, editor_for
from studio.ui.widgets.figures import segments


def _attribute(name: str, kind: Kind, label: str, help: str, **more: Any) -> Field[Any]:
    default = getattr(Profile(), name)
    return Field(name, kind, label, help, default, default, world_info="", **more)


_ATTRIBUTES = (
    _attribute("name", Kind.LINE, "Name", "What this profile is called."),
    _attribute(
        "host", Kind.CHOICE, "Host", "Whose rules the replay follows.",
        choices=tuple((host, host.label) for host in Host),
    ),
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
)  # fmt: skip
_NOT_IN_TERVA = ("context", "seed", "trigger")
_TERVA_BUDGET_HELP = "Tokens, in place of lore.json’s. 0 means no limit."


class ProfileDialog(Dialog):
    """Changes take effect at once, so the replay behind it can be watched."""

    def __init__(self, parent: QWidget, session: Session, vocabulary: ActiveTokenizer) -> None:
        super().__init__(parent, "Profile settings", 900)
        self._session = session
        self.attributes = {field.name: self._editor(field, self._set_attribute) for field in _ATTRIBUTES}
        self.settings = {
            field.name: self._editor(field, self._set_setting) for field in (*SCAN_SETTINGS, TRUSTED)
        }
        self.tokenizer = TokenizerPicker(session.tasks, vocabulary)
        self.tokenizer.chosen.connect(partial(self._set_attribute, "tokenizer"))

        name, host, *attributes = self.attributes.values()
        *settings, trust = self.settings.values()
        self.terva = LoreJsonForm(session, trust)
        self._sillytavern = [
            frame(column(*each, STRETCH, spacing=12)) for each in (settings[:7], settings[7:])
        ]
        columns = row(spacing=26, margins=(0, 0, 6, 0))
        columns.addLayout(column(name, host, self.tokenizer, *attributes, STRETCH, spacing=12), 1)
        for part in self._sillytavern:
            columns.addWidget(part, 1)
        columns.addWidget(self.terva, 2)
        self.terva.hide()
        content = frame(columns)
        area = scrolling(content)
        area.setMinimumHeight(min(content.heightForWidth(860), 520))
        content.setAutoFillBackground(False)
        self._load = button(
            "Load SillyTavern’s settings.json…", lambda: session.tasks.start(self._load_settings())
        )
        self.buttons.addButton(self._load, self.buttons.ButtonRole.ResetRole)
        self.add_accept("Done", cancel=False)
        self.layers = LayersForm(session, self._set_setting)
        self.tabs, pages = segments("Kinds of setting", ("Lore", "Story layers")), QStackedWidget()
        pages.addWidget(area)
        pages.addWidget(self.layers)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.fill(row(self.tabs, STRETCH), pages, grow=pages)
        session.changed.connect(self._refresh)
        self._refresh()

    def _editor(self, field: Field[Any], setter: Callable[[str, Any], None]) -> FieldEditor:
        editor = editor_for(field)
        editor.edited.connect(partial(setter, field.name))
        return editor

    def _refresh(self) -> None:
        profile = self._session.resolved.profile
        self.tokenizer.show_name(profile.tokenizer)
        for name, editor in self.attributes.items():
            editor.show_value(getattr(profile, name))
        for editor in self.settings.values():
            editor.show_value(profile.get(editor.field))
        self.layers.refresh()
        self._show_host(is_terva=profile.host is Host.TERVA)

    def _show_host(self, *, is_terva: bool) -> None:
        for widget in (*self._sillytavern, self._load, *(self.attributes[name] for name in _NOT_IN_TERVA)):
            widget.setVisible(not is_terva)
        self.terva.setVisible(is_terva)
        budget = self.attributes["budget"]
        budget.help.setText(_TERVA_BUDGET_HELP if is_terva else budget.field.help)
        if is_terva:
            self.tokenizer.help.setText("For entries’ sizes. The replay always uses terva’s estimate.")
            self.terva.refresh()

    def _set_attribute(self, name: str, value: Any) -> None:
        old = self._session.resolved.profile
        profile = replace(old, **{name: value})
        if name == "host" and old.name == f"{old.host.label} defaults":
            profile = replace(profile, name=f"{profile.host.label} defaults")
        self._store(name, profile)

    def _set_setting(self, name: str, value: Any) -> None:
        profile = self._session.resolved.profile
        self._store(name, replace(profile, settings={**profile.settings, name: value}))

    def _store(self, name: str, profile: Profile) -> None:
        self._session.apply(Edit("change profile", [profile], merge_key=(profile.id, name)))

    async def _load_settings(self) -> None:
        for path in await ask_files(self, "SillyTavern’s settings.json", "JSON (*.json)"):
            try:
                self._set_attribute(
                    "settings", keeping_layers(self._session.resolved.profile, read_settings(path))
                )
            except StudioError as error:
                show_error(self, "The settings were not loaded", str(error))
