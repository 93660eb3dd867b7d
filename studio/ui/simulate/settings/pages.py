"""A page for each section of a host's further settings, built from their fields."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.common.errors import StudioError
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import GROUP
from studio.hosts.registry import host_of
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject
from studio.services.models.embeddings import EmbeddingSettings, Mode
from studio.tokens.install import checked_install, install_folder
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.results import LiveResults
from studio.ui.simulate.settings.characters import CardsEditor, NotesEditor, TagsEditor
from studio.ui.simulate.settings.embedding_dialog import choose_embeddings
from studio.ui.simulate.settings.prompts import PromptsEditor
from studio.ui.simulate.settings.scripts import ScriptsEditor
from studio.ui.simulate.settings.variables import VariablesEditor
from studio.ui.widgets.basics import STRETCH, button, column, frame, label, row, stacked
from studio.ui.widgets.dialogs import ask_folder, show_error
from studio.ui.widgets.field_editors import FieldEditor, TextEditor, editor_for
from studio.ui.widgets.figures import segments
from studio.ui.widgets.macro_completer import MacroCompleter
from studio.workflows.simulate.profiles import change_settings

_NO_INSTALL = "None is chosen. It has the models’ tokenizers and SillyTavern’s own prompts, and is only read."
_EMBEDDINGS = {
    Mode.OFF: "Embeddings are off, so no entry can match by similarity.",
    Mode.DEVICE: "Embeddings are on, and are made on this device.",
    Mode.ENDPOINT: "Embeddings are on, and are made by an endpoint.",
}


def two_columns(parts: Sequence[QWidget], left: int | None = None) -> QBoxLayout:
    halves, middle = row(spacing=26), (len(parts) + 1) // 2 if left is None else left
    for half in (parts[:middle], parts[middle:]):
        halves.addLayout(column(*half, STRETCH, spacing=12), 1)
    return halves


async def ask_install(parent: QWidget, vocabulary: ActiveTokenizer) -> None:
    title = "Choose the folder that SillyTavern is installed in"
    if folder := await ask_folder(parent, title, install_folder()):
        try:
            vocabulary.use_install(checked_install(folder))
        except StudioError as error:
            show_error(parent, "The folder cannot be used", str(error))


class SettingsPage(QWidget):
    """It has an editor for each field that is not data. A subclass adds the others."""

    def __init__(self, session: Session, engine: LiveResults, fields: Sequence[Field[Any]]) -> None:
        super().__init__()
        self.session, self.engine = session, engine
        self.editors: dict[Field[Any], FieldEditor] = {}
        self.data_editors: dict[Field[Any], QWidget] = {}
        plain = [self.bound(editor_for(each)) for each in fields if each.kind not in (Kind.DATA, Kind.KEYS)]
        self.setLayout(self.laid_out(plain))
        for each in self.findChildren(TextEditor):
            MacroCompleter(each.control, lambda: host_of(session.resolved.profile).macro_names)

    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        return column(two_columns(plain))

    def refresh(self) -> None:
        profile = self.session.resolved.profile
        for field, editor in self.editors.items():
            editor.show_value(profile.get(field))

    def editor_of(self, field: Field[Any]) -> QWidget:
        return self.editors.get(field) or self.data_editors[field]

    def bound(self, editor: FieldEditor) -> FieldEditor:
        self.editors[editor.field] = editor
        editor.edited.connect(lambda value: self.store({editor.field.name: value}))
        return editor

    def store(self, settings: JsonObject, step: str = "") -> None:
        self.session.apply(change_settings(self.session.resolved.profile, settings, step))


class ModelPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        self.install, vocabulary = label(look="muted", wrap=True), self.engine.vocabulary
        choose = button("Choose…", lambda: self.session.tasks.start(ask_install(self, vocabulary)))
        words = column(label("SillyTavern’s folder", "strong"), self.install, spacing=3)
        vocabulary.changed.connect(self.refresh)
        halves = two_columns(plain)
        return column(
            frame(row(words, choose, margins=12, grow=words), "card"), halves, spacing=16, grow=halves
        )

    def refresh(self) -> None:
        super().refresh()
        self.install.setText(str(install_folder() or _NO_INSTALL))


class NotePage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        field = declared.CHARACTER_NOTES
        self.notes = self.data_editors[field] = NotesEditor(self.session)
        self.notes.edited.connect(lambda notes, step: self.store({field.name: notes}, step))
        plain[0].setMinimumHeight(180)
        return column(two_columns(plain, 2), 6, label(field.label, "strong"), self.notes, grow=self.notes)

    def refresh(self) -> None:
        super().refresh()
        self.notes.show_items(self.session.resolved.profile.get(declared.CHARACTER_NOTES))


class GroupsPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        self.own = label("This chat’s group has its own mode, prefix, suffix and muted members.", "needs")
        self.tags = TagsEditor(declared.TAG_MAP, self.session)
        self.data_editors = dict.fromkeys((declared.TAG_MAP, declared.TAGS), self.tags)
        self.tags.edited.connect(self.store)
        muted = self.bound(CardsEditor(declared.MUTED, self.session))
        return column(self.own, two_columns([*plain, muted, self.tags], len(plain) + 1))

    def refresh(self) -> None:
        super().refresh()
        chat = self.session.resolved.chat
        self.own.setVisible(bool(chat and chat.carried.get(GROUP)))
        self.tags.refresh()


class VectorsPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        self.state = label(wrap=True)
        set_up = button(
            "Embeddings…", lambda: self.session.tasks.start(choose_embeddings(self, self.session))
        )
        state = frame(row(self.state, set_up, margins=12, grow=self.state), "card")
        halves = two_columns(plain, 2)
        return column(state, halves, spacing=16, grow=halves)

    def refresh(self) -> None:
        super().refresh()
        self.state.setText(_EMBEDDINGS[EmbeddingSettings.load().mode])


class PromptPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        self.prompts = PromptsEditor()
        self.data_editors = dict.fromkeys((declared.PROMPTS, declared.PROMPT_ORDER), self.prompts)
        self.prompts.edited.connect(self._store_prompts)
        texts = sum(each.field.kind is Kind.TEXT for each in self.editors.values())
        wording, options = (frame(two_columns(each)) for each in (plain[:texts], plain[texts:]))
        return _tabbed({"Prompts": self.prompts, "Formats and nudges": wording, "Options": options})

    def refresh(self) -> None:
        super().refresh()
        self.prompts.show_profile(self.session.resolved.profile)

    def _store_prompts(self, items: list[JsonObject], step: str) -> None:
        self.store(self.prompts.settings_for(self.session.resolved.profile, items), step)


class ScriptsPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        self.scripts = {each: self._editor(each) for each in (declared.SCRIPTS, declared.PRESET_SCRIPTS)}
        cards = self.bound(CardsEditor(declared.SCRIPTED_CARDS, self.session))
        self.editors[declared.SCRIPTS_ON].make_compact()
        lists = {field.label: editor for field, editor in self.scripts.items()}
        return _tabbed({**lists, "Cards’ scripts": cards}, *plain)

    def refresh(self) -> None:
        super().refresh()
        for field, editor in self.scripts.items():
            editor.show_items(self.session.resolved.profile.get(field))

    def _editor(self, field: Field[Any]) -> ScriptsEditor:
        editor = self.data_editors[field] = ScriptsEditor(self.session, self.engine.background)
        editor.edited.connect(lambda scripts, step: self.store({field.name: scripts}, step))
        return editor


class VariablesPage(SettingsPage):
    def laid_out(self, plain: Sequence[QWidget]) -> QBoxLayout:
        fields = (declared.CHAT_VARIABLES, declared.GLOBAL_VARIABLES)
        return column(two_columns([*(self.bound(VariablesEditor(each)) for each in fields), *plain]))


def _tabbed(parts: dict[str, QWidget], *beside: QWidget) -> QBoxLayout:
    tabs, stack = segments("Parts of the page", parts), stacked(*parts.values())
    tabs.currentChanged.connect(stack.setCurrentIndex)
    stack.setProperty("tabs", tabs)  # for `reveal`
    return column(row(tabs, STRETCH, *beside), stack, spacing=4, grow=stack)


PAGES: dict[str, Callable[[Session, LiveResults, Sequence[Field[Any]]], SettingsPage]] = {
    declared.MODEL_SECTION: ModelPage,
    declared.NOTE_SECTION: NotePage,
    declared.GROUP_SECTION: GroupsPage,
    declared.VECTOR_SECTION: VectorsPage,
    declared.PROMPT_SECTION: PromptPage,
    declared.SCRIPT_SECTION: ScriptsPage,
    declared.VARIABLE_SECTION: VariablesPage,
}
