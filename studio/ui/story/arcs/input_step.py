"""The first step: the summary, the title, and whose arc it is."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from studio.common.errors import StudioError
from studio.continuity.arc import sources
from studio.continuity.arc.languages import LANGUAGES
from studio.continuity.arc.summary import PROMPT
from studio.continuity.ledger import scene_labels
from studio.continuity.scenes import Storyline
from studio.formats.sillytavern.chat_file import stored_summary
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.ui.core.session import Session, ViewState
from studio.ui.widgets.basics import STRETCH, button, column, frame, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import ask_files
from studio.ui.widgets.text import LineBox, TextBox
from studio.workflows.story.arcs.baking import ArcRequest, read_summary_file
from studio.workflows.story.arcs.in_project import ArcTarget, home_for
from studio.workflows.story.ledger.ledger import ledger_of

_PASTED, _CHAT, _SCENES = "pasted", "chat", "scenes"
_LANGUAGES = ViewState[list[str]]("arc-languages", [])
_PLACEHOLDER = (
    "Paste a summary with five sections: Setting, Plot Events, Character State, World Facts, Open Threads."
)


class InputStep(QWidget):
    said = Signal(str)

    def __init__(self, session: Session, line: Storyline | None) -> None:
        super().__init__()
        self._session, self._library, self._line = session, session.library, line
        self._terms: Sequence[str] = ()
        self._pasted, self._shown_source = "", _PASTED
        self.source, self.chat = Chooser("Where the summary comes from"), Chooser("Chat")
        self.first, self.last = Chooser("First scene"), Chooser("Last scene")
        self.summary = TextBox("Summary", _PLACEHOLDER, own_undo=True)
        self.title = LineBox("The arc’s title", "The night of the flood")
        self.target, self.name = Chooser("Whose arc it is"), LineBox("The new persona’s name", "Name")
        self.where = label(look="muted", wrap=True)
        self.languages = button("", self._language_menu())
        self._open = button("Open a file…", lambda: session.tasks.start(self._open_file()), "folder-open")
        self._range = frame(row(self.first, label("to"), self.last))
        self._lay_out()
        self._offer_sources()
        self._offer_targets()
        self._show_languages()
        for chooser in (self.source, self.chat, self.first, self.last):
            chooser.chosen.connect(self._fill)
        self.target.chosen.connect(self._show_target)
        self.name.textChanged.connect(self._show_target)

    @property
    def last_scene_id(self) -> str | None:
        is_ranged = self.source.value() == _SCENES and self.last.count() > 0
        return self._line.scenes[self._span()[1]].id if self._line and is_ranged else None

    def home(self) -> ArcTarget | None:
        owner = self._library.record(str(self.target.value()))
        if isinstance(owner, Card | Persona):
            return home_for(
                self._library, owner.name, for_character=isinstance(owner, Card), owner_id=owner.id
            )
        return (
            home_for(self._library, name, for_character=False) if (name := self.name.text().strip()) else None
        )

    def request(self, home: ArcTarget) -> ArcRequest:
        resolved = self._session.resolved
        speakers = {each.name for each in resolved.messages} | {resolved.user_name, resolved.character_name}
        return ArcRequest(
            summary=self.summary.text(),
            title=self.title.text(),
            name=home.owner.name,
            other_names=sorted(speakers),
            terms=self._terms,
            languages=self._chosen_languages(),
        )

    def _lay_out(self) -> None:
        for chooser in (self.source, self.chat, self.first, self.last):
            chooser.setMinimumWidth(205 if chooser is self.source else 150)
            chooser.setSizeAdjustPolicy(Chooser.SizeAdjustPolicy.AdjustToContents)
            chooser.setMaximumWidth(230)
        picking = row(self.source, self.chat, self._range, self._open, STRETCH)
        text = column(label("Summary", "strong"), picking, self.summary, grow=self.summary)
        hint = "Send this prompt in SillyTavern when an arc ends, and paste the answer here."
        side = frame(
            column(
                *(label("Title", "strong"), self.title, 8),
                *(label("Bake it for", "strong"), self.target, self.name, self.where, 8),
                *(label("Recall phrases", "strong"), self.languages, 8),
                *(label("No summary yet?", "strong"), label(hint, "muted", wrap=True)),
                button("Copy the prompt", self._copy_prompt, "copy"),
                STRETCH,
            )
        )
        side.setFixedWidth(290)
        self.setLayout(row(text, side, spacing=20, grow=text))

    def _offer_sources(self) -> None:
        chats = [(each.id, each.name) for each in self._library.all(Chat) if self._stored(each.id)]
        present = self._session.setup.chat_id
        self.chat.offer(chats, present if present in dict(chats) else next(iter(dict(chats)), None))
        scenes = list(enumerate(scene_labels(self._line.scenes).values())) if self._line else []
        self.first.offer(scenes, 0)
        self.last.offer(scenes, len(scenes) - 1)
        offered = [
            (_PASTED, "Pasted, or a file"),
            (_CHAT, "Stored in a chat"),
            (_SCENES, "Scenes and their ledger"),
        ]
        self.source.offer(offered, _PASTED)
        self.chat.hide()
        self._range.hide()

    def _offer_targets(self) -> None:
        resolved, personas, cards = (
            self._session.resolved,
            self._library.all(Persona),
            self._library.all(Card),
        )
        offered = [(each.id, f"Persona: {each.name}") for each in personas]
        offered += [(each.id, f"Character: {each.name}") for each in cards]
        spare_cards = () if resolved.chat else cards  # never one that has no part in the chat
        usual = (
            resolved.persona or next(iter(personas), None) or resolved.card or next(iter(spare_cards), None)
        )
        self.target.offer([*offered, ("", "A new persona")], usual.id if usual else "")
        self.name.setText(resolved.chat.user_name if resolved.chat else "")
        self._show_target()

    def _show_target(self) -> None:
        self.name.setVisible(not self.target.value())
        if home := self.home():
            is_new = self._library.record(home.lorebook.book.id) is None
            name = home.lorebook.book.name
            place = f"It goes into a new book, “{name}”." if is_new else f"It goes into “{name}”."
            self.where.setText(f"{place} The book will be bound." if home.setup.put else place)
        else:
            self.where.setText("Type your name in the chat.")

    def _fill(self) -> None:
        """Each source writes into the one box, where the user can still mend it."""
        if self._shown_source == _PASTED:
            self._pasted = self.summary.text()
        source = self._shown_source = str(self.source.value())
        text, hint, self._terms = self._pasted, "", ()
        if source == _CHAT:
            text = self._stored(str(self.chat.value())) if self.chat.count() else ""
            hint = (
                ""
                if text
                else "No chat here has a stored summary. SillyTavern’s Summarize extension writes one."
            )
        elif source == _SCENES:
            text, hint = self._from_scenes()
        self.summary.show_text(text)
        self.summary.verticalScrollBar().setValue(0)
        self._open.setVisible(source == _PASTED)
        self.chat.setVisible(source == _CHAT and self.chat.count() > 0)
        self._range.setVisible(source == _SCENES and self.first.count() > 0)
        self.said.emit(hint)

    def _from_scenes(self) -> tuple[str, str]:
        if not (self._line and self._line.scenes):
            return "", "There are no scenes yet. Make them in Continuity."
        ledger, (first, last) = ledger_of(self._library, self._line.story.id), self._span()
        self._terms = sources.terms_of_scenes(ledger, first, last)
        is_told = all(scene.summary for scene in self._line.scenes[first : last + 1])
        hint = (
            "" if is_told else "A scene has no summary, so its first words are used. You can edit them here."
        )
        return sources.summary_of_scenes(ledger, first, last), hint

    def _span(self) -> list[int]:
        return sorted((self.first.currentIndex(), self.last.currentIndex()))

    def _stored(self, chat_id: str) -> str:
        return stored_summary(self._library.transcript(chat_id).messages)

    async def _open_file(self) -> None:
        for path in await ask_files(self, "Open a summary", "Text (*.txt *.md);;All files (*)"):
            try:
                text, notices = read_summary_file(path)
            except StudioError as error:
                self.said.emit(str(error))
            else:
                self.summary.show_text(text)
                self.said.emit(" ".join(map(str, notices)))

    def _copy_prompt(self) -> None:
        QGuiApplication.clipboard().setText(PROMPT)
        self.said.emit("The prompt is on the clipboard.")

    def _language_menu(self) -> QMenu:
        self.language_menu = QMenu(self)
        remembered = self._session.recall(_LANGUAGES)
        for code, language in LANGUAGES.items():
            choice = self.language_menu.addAction(language.name)
            choice.setData(code)
            choice.setCheckable(True)
            choice.setChecked(code in remembered)
            choice.toggled.connect(self._note_languages)
        return self.language_menu

    def _chosen_languages(self) -> list[str]:
        return [each.data() for each in self.language_menu.actions() if each.isChecked()]

    def _note_languages(self) -> None:
        self._session.remember(_LANGUAGES, self._chosen_languages())
        self._show_languages()

    def _show_languages(self) -> None:
        more = ", ".join(self._chosen_languages()[:4]) + "…" * (len(self._chosen_languages()) > 4)
        self.languages.setText(f"In its language and {more}" if more else "In the summary’s language")
