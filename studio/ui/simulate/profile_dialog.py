"""The settings of the chosen profile."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QListWidget, QStackedWidget, QWidget

from studio.common.errors import StudioError
from studio.continuity.layers import LAYERS
from studio.engine.host import Host
from studio.formats.sillytavern.settings import read_settings, with_file_settings
from studio.hosts.registry import HOSTS, host_of
from studio.lore.field import Field
from studio.lore.profile import DEFAULT_HOST
from studio.tokens import catalog
from studio.tokens.catalog import display_name
from studio.tokens.families import FAMILIES
from studio.tokens.install import install_folder
from studio.ui.core.session import Session
from studio.ui.core.tasks import Tasks
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.results import LiveResults
from studio.ui.simulate.book_settings_form import BookSettingsForm
from studio.ui.simulate.budget_dialog import budget_now, budget_text
from studio.ui.simulate.settings.attributes import HOST, NAME, SEED, TOKENIZER, TRIGGER
from studio.ui.simulate.settings.pages import PAGES, SettingsPage, ask_install, two_columns
from studio.ui.widgets.basics import STRETCH, button, column, frame, label, link_button, row, scrolling
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog, ask_files, ask_line, show_error
from studio.ui.widgets.field_editors import FieldEditor, editor_for
from studio.ui.widgets.reveal import reveal
from studio.workflows.simulate.layers import NO_STORY
from studio.workflows.simulate.profiles import change_profile, change_settings
from studio.workflows.story.stories import story_of_chat

FROM_FILE, FROM_HUB = object(), object()


class TokenizerPicker(QWidget):
    chosen = Signal(str)

    def __init__(self, tasks: Tasks, vocabulary: ActiveTokenizer) -> None:
        super().__init__()
        self._name = ""
        self._tasks, self._vocabulary = tasks, vocabulary
        self.chooser = Chooser("Tokenizer")
        self.help = label(look="help", wrap=True)
        # The status bar offers the same, but cannot be clicked behind a dialog.
        self.state = label(look="help", wrap=True)
        self.cancel = link_button("Cancel the download", vocabulary.cancel_download)
        self.retry = link_button("Try again", vocabulary.retry)
        actions = row(self.cancel, self.retry, STRETCH, spacing=0)
        self.install = link_button(
            "SillyTavern’s folder…", lambda: tasks.start(ask_install(self, vocabulary))
        )
        heading = row(label("Tokenizer"), STRETCH, self.install)
        self.setLayout(column(heading, self.chooser, self.help, self.state, actions, spacing=3))
        self.chooser.chosen.connect(self._choose)
        vocabulary.changed.connect(self._show_state)
        self._show_state()

    def show_name(self, name: str) -> None:
        self._name = name
        described = catalog.KNOWN_TOKENIZERS
        names = dict.fromkeys([*described, name] if name else described)
        options: list[tuple[object, str]] = [
            ("", "Automatic"),
            *((each, catalog.display_name(each)) for each in names),
        ]
        self.chooser.offer(
            [*options, (FROM_FILE, "A tokenizer.json…"), (FROM_HUB, "A model on Hugging Face…")], name
        )
        self.help.setText(described.get(name, TOKENIZER.help))
        self._show_state()

    def _show_state(self) -> None:
        problem = self._vocabulary.problem
        state = problem or catalog.stand_in_notice(self._name)
        if not state and self._name in FAMILIES and (folder := install_folder()):
            state = f"SillyTavern’s folder: {folder}"
        self.state.setText(state)
        self.state.setVisible(bool(state))
        self.retry.setVisible(bool(problem))
        self.cancel.setVisible(self._vocabulary.download is not None)

    def _choose(self, choice: object) -> None:
        if isinstance(choice, str):
            self.chosen.emit(choice)
        else:
            self._tasks.start(self._ask(choice))

    async def _ask(self, choice: object) -> None:
        if choice is FROM_FILE:
            filters = "Tokenizers (*.json *.tiktoken);;All files (*)"
            paths = await ask_files(self, "Choose a tokenizer", filters)
            choice = str(paths[0]) if paths else None
        else:
            choice = await ask_line(
                self, "A model on Hugging Face", "Its name, such as openai-community/gpt2"
            )
        if isinstance(choice, str):
            self.chosen.emit(choice)
        else:
            self.show_name(self._name)


class LayersForm(QWidget):
    def __init__(self, session: Session, store: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._session = session
        self.editors = {field.name: editor_for(field) for layer in LAYERS for field in layer.fields}
        self.source = label(look="muted", wrap=True)
        grid = QGridLayout()
        grid.setSpacing(12)
        for number, layer in enumerate(LAYERS):
            editors = (self.editors[field.name] for field in layer.fields)
            grid.addWidget(
                frame(column(*editors, STRETCH, spacing=10, margins=14), "card"), *divmod(number, 2)
            )
            grid.setColumnStretch(number % 2, 1)
        self.setLayout(column(self.source, grid, STRETCH, spacing=10))
        for name, editor in self.editors.items():
            editor.edited.connect(partial(store, name))

    def refresh(self) -> None:
        resolved = self._session.resolved
        story = story_of_chat(self._session.library, resolved.chat.id) if resolved.chat else None
        self.source.setText(
            f"Each turn gets what the story “{story.name}” knows by then. The same entries still fire."
            if story
            else f"{NO_STORY} Start one under Continuity."
        )
        for layer in LAYERS:
            for field in layer.fields:
                self.editors[field.name].show_value(resolved.profile.get(field))
                self.editors[field.name].setEnabled(
                    field is layer.switch or resolved.profile.get(layer.switch)
                )


_ATTRIBUTES = (NAME, HOST, SEED, TRIGGER)
_OPTIONAL = ("seed", "trigger")
_LORE, _LAYERS = "Lore", "Story layers"


def _besides_budget(host: Host, fields: Sequence[Field[Any]]) -> list[Field[Any]]:
    return [each for each in fields if each not in host.budget_settings]


def settings_of(host: Host) -> dict[Field[Any], str]:
    """Returns each setting that the dialog has for this host, with the title of its page."""
    own = [
        each for each in (*_ATTRIBUTES, TOKENIZER) if each.name not in _OPTIONAL or each.name in host.options
    ]
    lore = [*own, *host.settings, *(host.settings_file.fields if host.settings_file else ())]
    return {
        **dict.fromkeys(_besides_budget(host, lore), _LORE),
        **{each: each.section for each in host.more_settings},
        **{each: _LAYERS for layer in LAYERS for each in layer.fields},
    }


class ProfileDialog(Dialog):
    """Changes take effect at once, so the replay behind it can be watched."""

    def __init__(self, parent: QWidget, session: Session, engine: LiveResults) -> None:
        super().__init__(parent, "Profile settings", 1000)
        self._session, self._engine = session, engine
        self.attributes = {field.name: self._editor(field, self._set_attribute) for field in _ATTRIBUTES}
        settings = (field for host in HOSTS.values() for field in _besides_budget(host, host.settings))
        self.settings = {field.name: self._editor(field, self._set_setting) for field in settings}
        self.forms = {name: self._form(host) for name, host in HOSTS.items()}
        self.tokenizer = TokenizerPicker(session.tasks, engine.vocabulary)
        self.tokenizer.chosen.connect(partial(self._set_attribute, "tokenizer"))

        self.budget = button("", session.navigator.to_budget.emit, "gauge")
        name, host, *attributes = self.attributes.values()
        columns = row(spacing=26)
        columns.addLayout(
            column(name, host, self.tokenizer, self.budget, *attributes, STRETCH, spacing=12), 1
        )
        for form in self.forms.values():
            columns.addWidget(form, 2)
            form.setVisible(form is self.forms[DEFAULT_HOST])
        self._load = button(
            "Load SillyTavern’s settings.json…", lambda: session.tasks.start(self._load_settings())
        )
        self.buttons.addButton(self._load, self.buttons.ButtonRole.ResetRole)
        self.add_accept("Done", cancel=False)
        self.layers = LayersForm(session, self._set_setting)
        self.pages: dict[str, QWidget] = {}  # the further ones are made when they are first shown
        self._areas: dict[str, QWidget] = {}
        self._titles: list[str] = []
        self._stack = QStackedWidget()
        self._add_page(_LORE, frame(columns))
        self._add_page(_LAYERS, self.layers)
        self.contents = QListWidget()
        self.contents.setAccessibleName("Kinds of setting")
        self.contents.setProperty("look", "pages")
        self.contents.setFixedWidth(self.fontMetrics().horizontalAdvance("m" * 16))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentTextChanged.connect(self._show_page)
        body = row(self.contents, self._stack, spacing=18, grow=self._stack)
        self.fill(body, grow=body)
        self.resize(min(1180, parent.window().width() - 40), min(680, parent.window().height() - 50))
        self.addActions([session.registry.by_id[f"history.{name}"] for name in ("undo", "redo")])
        session.changed.connect(self._refresh)
        session.setup_changed.connect(self._refresh)
        self._refresh()

    def go_to(self, field: Field[Any]) -> None:
        title = settings_of(host_of(self._session.resolved.profile))[field]
        self.contents.setCurrentRow(self._titles.index(title))
        page = self.pages[title]
        if field is TOKENIZER:
            reveal(self.tokenizer.chooser)
        elif isinstance(page, SettingsPage):
            reveal(page.editor_of(field))
        else:
            reveal(next(each for each in page.findChildren(FieldEditor) if each.field is field))

    def _add_page(self, title: str, page: QWidget) -> None:
        content = frame(column(page, margins=(0, 0, 6, 0)))
        self.pages[title], self._areas[title] = page, scrolling(content)
        content.setAutoFillBackground(False)
        self._stack.addWidget(self._areas[title])

    def _show_page(self, title: str) -> None:
        if title and title not in self.pages:
            host = host_of(self._session.resolved.profile)
            fields = [each for each in host.more_settings if each.section == title]
            self._add_page(title, PAGES.get(title, SettingsPage)(self._session, self._engine, fields))
        if isinstance(page := self.pages.get(title), SettingsPage):
            page.refresh()
        if page:
            self._stack.setCurrentWidget(self._areas[title])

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
        self._show_host(host_of(profile))

    def _form(self, host: Host) -> QWidget:
        editors = [self.settings[field.name] for field in _besides_budget(host, host.settings)]
        if host.settings_file:
            return BookSettingsForm(
                self._session, host.settings_file, _besides_budget(host, host.settings_file.fields), editors
            )
        return frame(two_columns(editors, len(editors) // 2 + 1))

    def _show_host(self, host: Host) -> None:
        titles = [_LORE, *dict.fromkeys(each.section for each in host.more_settings), _LAYERS]
        if titles != self._titles:
            self._titles = titles
            self.contents.clear()
            self.contents.addItems(titles)
            self.contents.setCurrentRow(0)
        self._show_page(titles[self.contents.currentRow()])
        for name, form in self.forms.items():
            form.setVisible(name == host.name)
        for name in _OPTIONAL:
            self.attributes[name].setVisible(name in host.options)
        self._load.setVisible(any(field.world_info for field in host.settings))
        self.budget.setText(budget_text(budget_now(self._session)))
        if host.fixed_tokenizer:
            counter = display_name(host.fixed_tokenizer)
            self.tokenizer.help.setText(f"For entries’ sizes. The replay always uses {counter}.")
        if isinstance(form := self.forms[host.name], BookSettingsForm):
            form.refresh()

    def _set_attribute(self, name: str, value: Any) -> None:
        old = self._session.resolved.profile
        profile = replace(old, **{name: value})
        if name == "host" and old.name == f"{host_of(old).label} defaults":
            profile = replace(profile, name=f"{host_of(profile).label} defaults")
        self._session.apply(change_profile(profile, name))

    def _set_setting(self, name: str, value: Any) -> None:
        self._session.apply(change_settings(self._session.resolved.profile, {name: value}))

    async def _load_settings(self) -> None:
        for path in await ask_files(self, "SillyTavern’s settings.json", "JSON (*.json)"):
            try:
                self._set_attribute(
                    "settings",
                    with_file_settings(self._session.resolved.profile.settings, read_settings(path)),
                )
            except StudioError as error:
                show_error(self, "The settings were not loaded", str(error))
