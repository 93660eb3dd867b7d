"""The page of a book or a folder."""

from studio.common.english import counted, one_line
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Picture
from studio.ui.core.session import Session
from studio.ui.files.exports import Exports
from studio.ui.history.snapshots import SnapshotRow
from studio.ui.live.results import LiveResults
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    captioned,
    check_box,
    column,
    frame,
    label,
    link_button,
    row,
)
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.write.binding_bar import BindingBar
from studio.ui.write.bulk.table import EntryTable
from studio.ui.write.cards.picture import Portrait
from studio.ui.write.export_row import ExportRow
from studio.ui.write.page import PAGE_MARGINS, RecordPage, notes_box
from studio.workflows.files.exporting import card_holding
from studio.workflows.tree import arranging
from studio.workflows.write.writing import set_book_notes


class ContainerPage(RecordPage[Book | Folder]):
    def __init__(self, session: Session, engine: LiveResults, panel: TreePanel, exports: Exports) -> None:
        super().__init__(session, "Name", "Untitled")
        self._engine, self._lore, commands = engine, panel.tree.lore, panel.commands
        self._card: Card | None = None
        self.summary = ElidedLabel(look="help")
        self.switch = check_box("On", "Switching it off switches off all that is in it.")
        self.portrait = Portrait(72, 96)
        self.card_name = ElidedLabel(look="strong")
        self.card_text = label(look="muted", wrap=True)
        self.bindings = BindingBar(session)
        self.export_row = ExportRow(exports)
        self.snapshots = SnapshotRow(session)
        self.notes = notes_box(2)
        self.table = EntryTable(session, engine)
        add_entry = button("New entry", commands.new_entry, "plus", primary=True)
        self.empty = EmptyState(
            "file-plus", "Nothing in here yet", "An entry is a few keys and some text.", add_entry
        )
        self._lay_out(commands)
        self.title.textEdited.connect(self._rename)
        self.title.editingFinished.connect(self.refresh)
        self._lore.modelReset.connect(self.refresh)
        self.notes.edited.connect(self._write_notes)
        self.switch.clicked.connect(self._switch)
        engine.tokens.changed.connect(self._show_summary)

    def show_record(self, record: Book | Folder) -> None:
        is_book = isinstance(record, Book)
        entries = entries_in(self._lore.items_of(record.id)[:1])
        self.title.show_text(record.name)
        self.switch.setChecked(record.enabled)
        self.table.show_entries(entries)
        self.table.setVisible(bool(entries))
        self.empty.setVisible(not entries and not self._lore.search)
        self._details.setVisible(is_book)
        self._show_card(card_holding(self.library, record.id))
        if isinstance(record, Book):
            self.notes.show_text(fields.NOTES.read(record.values))
            self.bindings.show_book(record.id)
            self.export_row.show_subject(record.id)
            self.snapshots.show_book(record.id)
        self._show_summary()

    def _lay_out(self, commands: TreeCommands) -> None:
        links = row(
            link_button("Open the card", self._open_card),
            link_button("Try it in a chat", self._try_card),
            STRETCH,
        )
        about = column(self.card_name, self.card_text, STRETCH, links, spacing=3)
        self._card_strip = frame(row(self.portrait, about, spacing=14, margins=10, grow=about), "card")
        details = (
            ("Applies in", self.bindings),
            ("File", self.export_row),
            ("Snapshots", self.snapshots),
            (fields.NOTES.label, self.notes),
        )
        grid = captioned(*details, look="muted")
        grid.setContentsMargins(0, 6, 0, 6)
        self._details = frame(grid)
        add = button("New entry", commands.new_entry, "plus")
        heading = row(self.title, add, self.switch, spacing=14, grow=self.title)
        content = column(self.table, self.empty)
        parts = (self.summary, heading, self._card_strip, self._details, content)
        self.setLayout(column(*parts, spacing=4, margins=PAGE_MARGINS, grow=content))

    def _show_card(self, card: Card | None) -> None:
        self._card = card
        self._card_strip.setVisible(card is not None)
        if card:
            self.portrait.show_picture(self.library.find(Picture, card.picture_id))
            self.card_name.setText(f"Inside the card “{card.name}”")
            self.card_text.setText(one_line(card.text("description") or card.text("creator_notes"), 220))

    def _show_summary(self) -> None:
        if record := self.record:
            entries = self.table.rows.entries
            lorebook = self.library.lorebook(record.id if isinstance(record, Book) else record.book_id)
            live = [entry for entry in entries if lorebook.is_on(entry)]
            off = f", {len(entries) - len(live):,} off" if len(live) < len(entries) else ""
            size, tokens = counted(len(entries), "entry"), self._engine.tokens.phrase(live)
            size += " found" * bool(self._lore.search)
            self.summary.setText(f"{type(record).__name__}  ·  {size}{off}  ·  {tokens}")

    def _rename(self, name: str) -> None:
        if (record := self.record) and name.strip():
            self.session.apply(arranging.rename(record, name))

    def _write_notes(self, text: str) -> None:
        if isinstance(book := self.record, Book):
            self.session.apply(set_book_notes(book, text))

    def _switch(self, on: bool) -> None:
        if record := self.record:
            self.session.apply(arranging.switch([record], on=on))

    def _open_card(self) -> None:
        if self._card:
            self.session.navigator.to_record.emit(self._card.id)

    def _try_card(self) -> None:
        if self._card:
            self.session.choose_card(self._card)
            self.session.navigator.to_chat.emit()
