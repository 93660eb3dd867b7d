"""The pages of a card and of a persona."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.lore.book import Book
from studio.lore.card import Card, Persona, Picture
from studio.ui.files.exports import Exports
from studio.ui.session import Session
from studio.ui.tree.commands import TreeCommands
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear_layout,
    column,
    frame,
    label,
    menu_text,
    row,
    scrolling,
)
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.text import TextBox
from studio.ui.write.export_row import ExportRow
from studio.ui.write.page import PAGE_MARGINS, RecordPage
from studio.ui.write.portrait import Portrait
from studio.workflows import cast
from studio.workflows.wording import counted

_CARD_TEXTS = (
    ("description", "Description", "In every prompt.", 190),
    ("personality", "Personality", "A short sketch, in every prompt.", 80),
    ("scenario", "Scenario", "The situation, in every prompt.", 80),
    ("first_mes", "Greeting", "The character’s opening message.", 140),
)


class OwnedBooks(QWidget):
    """The books bound to a card or a persona."""

    def __init__(self, session: Session, commands: TreeCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self._flow = FlowLayout(6)
        self._shown: list[tuple[str, str]] | None = None
        self.setLayout(self._flow)

    def show_owner(self, owner_id: str) -> None:
        library = self._session.library
        books = [library.get(Book, each.book_id) for each in library.bindings() if each.owner_id == owner_id]
        sizes = (counted(len(library.lorebook(book.id).entries), "entry", "entries") for book in books)
        shown = [
            (book.id, f"{menu_text(book.name)}  ·  {size}") for book, size in zip(books, sizes, strict=True)
        ]
        if shown != self._shown:
            self._shown = shown
            clear_layout(self._flow)
            for book_id, text in shown:
                self._flow.addWidget(
                    button(text, partial(self._session.reveal_requested.emit, book_id), "book")
                )
            self._flow.addWidget(button("New book", self._commands.new_book, "plus"))


class CardPage(RecordPage[Card]):
    def __init__(self, session: Session, commands: TreeCommands, exports: Exports) -> None:
        super().__init__(session, "Name", "Unnamed character")
        self.summary = ElidedLabel(look="help")
        self.portrait = Portrait(112, 150)
        self.books = OwnedBooks(session, commands)
        self.export_row = ExportRow(exports)
        self.boxes = {name: TextBox(caption) for name, caption, _, _ in _CARD_TEXTS}
        try_out = button("Try it in a chat", self._try, "chat-text")
        about = column(
            self.summary,
            row(self.title, try_out, grow=self.title),
            self.books,
            self.export_row,
            STRETCH,
            spacing=6,
        )
        page = column(row(self.portrait, about, spacing=18, grow=about), spacing=4, margins=PAGE_MARGINS)
        for name, caption, advice, height in _CARD_TEXTS:
            self.boxes[name].setFixedHeight(height)
            self.boxes[name].edited.connect(partial(self._set, name))
            page.addSpacing(8)
            page.addLayout(row(label(caption, "strong"), ElidedLabel(advice, "help"), STRETCH))
            page.addWidget(self.boxes[name])
        page.addStretch()
        self.setLayout(row(scrolling(frame(page, "page"))))
        self.title.textEdited.connect(partial(self._set, "name"))

    def show_record(self, record: Card) -> None:
        creator = record.text("creator")
        self.summary.setText(f"Card  ·  V{record.version}" + (f"  ·  by {creator}" if creator else ""))
        self.title.show_text(record.name)
        self.portrait.show_picture(self.library.find(Picture, record.picture_id))
        self.books.show_owner(record.id)
        self.export_row.show_subject(record.book_id or record.id)
        for name, box in self.boxes.items():
            box.show_text(record.text(name))

    def _set(self, name: str, text: str) -> None:
        if card := self.record:
            self.session.apply(cast.set_card_value(card, name, text))

    def _try(self) -> None:
        if card := self.record:
            self.session.choose_card(card)
            self.session.simulation_requested.emit()


class PersonaPage(RecordPage[Persona]):
    def __init__(self, session: Session, commands: TreeCommands) -> None:
        super().__init__(session, "Name", "Unnamed persona")
        self.books = OwnedBooks(session, commands)
        self.description = TextBox("Description", "Who you are in the story.")
        caption = row(
            label("Description", "strong"),
            ElidedLabel("Entries can scan it for their keys.", "help"),
            STRETCH,
        )
        parts = (label("Persona", "help"), self.title, self.books, 8, caption, self.description)
        self.setLayout(column(*parts, spacing=4, margins=PAGE_MARGINS, grow=self.description))
        self.title.textEdited.connect(partial(self._set, "name"))
        self.description.edited.connect(partial(self._set, "description"))

    def show_record(self, record: Persona) -> None:
        self.title.show_text(record.name)
        self.books.show_owner(record.id)
        self.description.show_text(record.description)

    def _set(self, name: str, text: str) -> None:
        if persona := self.record:
            self.session.apply(cast.set_persona_text(persona, name, text))
