"""The editors of cards and personas."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QStackedWidget

from studio.hosts.registry import host_of
from studio.lore import card_fields as fields
from studio.lore.card import Card, Persona
from studio.lore.tiers import Tier
from studio.ui.core.session import Session
from studio.ui.files.exports import Exports
from studio.ui.live.results import LiveResults
from studio.ui.simulate.chat_commands import add_greetings, start_chat
from studio.ui.tree.commands import TreeCommands
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    row,
    scrolling,
    tool_button,
)
from studio.ui.widgets.figures import segments
from studio.ui.widgets.macro_completer import MacroCompleter
from studio.ui.widgets.menus import add_action, live_menu
from studio.ui.widgets.reveal import reveal
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.form import Caption, CardDraft, CardTab
from studio.ui.write.cards.greetings_tab import GreetingsTab
from studio.ui.write.cards.owned_books import LoreTab, OwnedBooks
from studio.ui.write.cards.scripts_tab import ScriptsTab
from studio.ui.write.cards.tabs import (
    AboutTab,
    CharacterTab,
    DetailsTab,
    ExamplesTab,
    InstructionsTab,
    NotesTab,
)
from studio.ui.write.cards.text_counts import TextCounts
from studio.ui.write.export_row import ExportRow
from studio.ui.write.page import PAGE_MARGINS, RecordPage
from studio.ui.write.picture import PictureWell
from studio.ui.write.spelling import SpellCheck
from studio.workflows.write import cards_and_personas

_FIELDS_ON: dict[str, tuple[fields.CardField[Any], ...]] = {
    "Character": (fields.NAME, fields.DESCRIPTION, fields.PERSONALITY, fields.SCENARIO),
    "Greetings": (fields.FIRST_GREETING, fields.ALTERNATE_GREETINGS, fields.GROUP_GREETINGS),
    "Examples": (fields.EXAMPLES,),
    "Instructions": (
        fields.SYSTEM_PROMPT,
        fields.POST_HISTORY,
        fields.NOTE,
        fields.NOTE_DEPTH,
        fields.NOTE_ROLE,
    ),
    "Scripts": (fields.SCRIPTS,),
    "About": (fields.NICKNAME, fields.CREATOR, fields.VERSION, fields.TAGS, fields.CREATOR_NOTES),
    "Notes": (fields.NOTES,),
    "Details": (fields.CREATED, fields.MODIFIED, fields.SOURCE, fields.ASSETS),
}
TAB_OF = {field: tab for tab, shown in _FIELDS_ON.items() for field in shown}


class CardPage(RecordPage[Card]):
    def __init__(
        self, session: Session, engine: LiveResults, commands: TreeCommands, exports: Exports
    ) -> None:
        super().__init__(session, fields.NAME.label, "Unnamed character")
        self.draft, self.counts = CardDraft(session, engine.spelling, self), TextCounts(session, engine, self)
        self.picture = PictureWell(session)
        self.summary = ElidedLabel(look="help")
        self.total = label(look="muted")
        self.export_row = ExportRow(exports)
        self.chat_menu = live_menu(self, self._fill_chat_menu)
        self._stack = QStackedWidget()
        self._made: dict[int, CardTab] = {}
        # A tab is made when it is first looked at.
        self._makers: dict[str, Callable[[CardDraft, TextCounts], CardTab]] = {
            "Character": CharacterTab,
            "Greetings": partial(GreetingsTab, start_chat=self._start_chat),
            "Examples": ExamplesTab,
            "Instructions": InstructionsTab,
            "Lore": partial(LoreTab, session=session, commands=commands),
            "Scripts": partial(ScriptsTab, session=session, background=engine.background),
            "About": AboutTab,
            "Notes": NotesTab,
            "Details": DetailsTab,
        }
        self.tabs = segments("Parts of the card", self._makers)
        self._lay_out(commands)
        self.title.textEdited.connect(lambda name: self.draft.type({fields.NAME: name}))
        self.tabs.currentChanged.connect(self.refresh)
        self.draft.held.connect(self.refresh)
        self.counts.changed.connect(self._show_counts)

    @property
    def tab(self) -> CardTab:
        index = self.tabs.currentIndex()
        if index not in self._made:
            self._made[index] = list(self._makers.values())[index](self.draft, self.counts)
            self._stack.addWidget(self._made[index])
        return self._made[index]

    def go_to(self, field: fields.CardField[Any]) -> None:
        if field is fields.NAME:
            reveal(self.title)
            return
        self.tabs.setCurrentIndex(list(self._makers).index(TAB_OF[field]))
        reveal(self.tab.controls.get(field, self.tab))

    def open(self, record: Card | None) -> None:
        if (record and record.id) != (self.record and self.record.id):
            self.draft.open(record.id if record else None)
            self.counts.clear()
        super().open(record)

    def show_record(self, record: Card) -> None:
        if (card := self.draft.card) is None:
            return
        creator = fields.CREATOR.read(card.values)
        self.summary.setText(f"Card  ·  V{card.version}" + (f"  ·  by {creator}" if creator else ""))
        self.title.show_text(card.name)
        self.picture.show_owner(card)
        self.export_row.show_subject(card.book_id or card.id)
        for field in fields.PROMPT_FIELDS:
            self.counts.count(field, field.read(card.values))
        self.tab.show_card(card)
        self._stack.setCurrentWidget(self.tab)
        self._show_counts()

    def _lay_out(self, commands: TreeCommands) -> None:
        parts = ", ".join(field.label for field in fields.PROMPT_FIELDS)
        self.total.setToolTip(f"Counted as written, with macros unexpanded:\n{parts}.")
        chat = button("Try it in a chat", self.chat_menu, "chat-text")
        duplicate = tool_button("copy-simple", "Duplicate the card", commands.duplicate)
        naming = row(self.title, duplicate, chat, grow=self.title)
        about = column(STRETCH, self.summary, naming, self.export_row, STRETCH, spacing=4)
        page = column(
            row(self.picture, about, spacing=16, grow=about),
            row(self.tabs, STRETCH, self.total),
            self._stack,
            margins=PAGE_MARGINS,
            grow=self._stack,
        )
        self.setLayout(row(scrolling(frame(page, "page"))))

    def _show_counts(self) -> None:
        if self.record:
            self.total.setText(f"{self.counts.figure(*fields.PROMPT_FIELDS)} in every prompt")
            self.tab.show_counts()

    def _fill_chat_menu(self, menu: QMenu) -> None:
        if card := self.draft.save():
            add_action(menu, "Open it in Simulate", partial(self._simulate, card), "chats")
            menu.addSeparator()
            add_greetings(menu, card, self._start_chat, "New chat: ")

    def _simulate(self, card: Card) -> None:
        self.session.choose_card(card)
        self.session.navigator.to_chat.emit()

    def _start_chat(self, greeting: str) -> None:
        if card := self.draft.save():
            start_chat(self.session, card, greeting)


class PersonaPage(RecordPage[Persona]):
    def __init__(self, session: Session, engine: LiveResults, commands: TreeCommands) -> None:
        super().__init__(session, "Name", "Unnamed persona")
        self._counts = TextCounts(session, engine, self)
        self.caption = Caption()
        self.caption.say("Description", "In every prompt. Entries can scan it for their keys.")
        self.description = TextBox("Description", "Who you are in the story.")
        MacroCompleter(self.description, lambda: host_of(session.resolved.profile).macro_names)
        SpellCheck(self.description, engine.spelling)
        self.books = OwnedBooks(session, commands, Tier.PERSONA, "They apply whenever you play this persona.")
        duplicate = tool_button("copy-simple", "Duplicate the persona", commands.duplicate)
        self.picture = PictureWell(session, 60, 80)
        naming = column(
            STRETCH, label("Persona", "help"), row(self.title, duplicate, grow=self.title), STRETCH, spacing=4
        )
        parts = (
            row(self.picture, naming, spacing=16, grow=naming),
            8,
            self.caption,
            self.description,
            10,
            self.books,
        )
        self.setLayout(column(*parts, spacing=4, margins=PAGE_MARGINS, grow=self.description))
        self.title.textEdited.connect(partial(self._set, "name"))
        self.description.edited.connect(partial(self._set, "description"))
        self._counts.changed.connect(self.refresh)

    def show_record(self, record: Persona) -> None:
        self.title.show_text(record.name)
        self.picture.show_owner(record)
        self.books.show_owner(record)
        self.description.show_text(record.description)
        self._counts.count(record.id, record.description)
        self.caption.tokens.setText(self._counts.figure(record.id))

    def _set(self, name: str, text: str) -> None:
        if persona := self.record:
            self.session.apply(cards_and_personas.set_persona_text(persona, name, text))
