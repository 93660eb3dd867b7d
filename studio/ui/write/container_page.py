"""The page of a book or a folder, with the bar that says where a book applies."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.common.english import counted, one_line
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Picture
from studio.lore.tiers import Binding, Tier
from studio.ui.core.session import Session
from studio.ui.files.exports import Exports
from studio.ui.history.snapshots import SnapshotRow
from studio.ui.live.results import LiveResults
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import TIERS
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    captioned,
    check_box,
    clear_layout,
    column,
    frame,
    label,
    link_button,
    row,
    tool_button,
)
from studio.ui.widgets.empty_state import EmptyState, IconBadge
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.ui.write.bulk.table import EntryTable
from studio.ui.write.export_row import ExportRow
from studio.ui.write.page import PAGE_MARGINS, RecordPage, notes_box
from studio.ui.write.picture import Portrait
from studio.ui.write.spelling import SpellCheck
from studio.workflows.files.exporting import card_holding
from studio.workflows.tree import arranging, books
from studio.workflows.write.writing import set_book_notes


class BindingBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._book_id = ""
        self._shown: object = None
        self._flow = FlowLayout(6)
        self.menu = live_menu(self, self._fill_menu)
        self.setLayout(self._flow)

    def show_book(self, book_id: str) -> None:
        self._book_id, library = book_id, self._session.library
        bindings = library.bindings(book_id)
        wanted = [(each, books.owner_of(library, each)) for each in bindings]
        if wanted == self._shown:  # making the buttons anew would take the focus from them
            return
        self._shown = wanted
        clear_layout(self._flow)
        for binding in bindings:
            self._flow.addWidget(self._pill(binding))
        if not bindings:
            self._flow.addWidget(label("Nowhere yet, so no chat uses it. ", "muted"))
        self._flow.addWidget(button("Bind to", self.menu, "link-simple"))

    def _pill(self, binding: Binding) -> QWidget:
        owner = books.owner_of(self._session.library, binding)
        text = f"{binding.tier.label}: {one_line(owner.name, 40)}" if owner else binding.tier.label
        unbind = tool_button("x", "Unbind", partial(self._unbind, binding, text))
        unbind.setIconSize(unbind.iconSize() * 0.7)
        badge = IconBadge(TIERS[binding.tier].icon, 16, TIERS[binding.tier].color)
        return frame(row(badge, label(text), unbind, spacing=6, margins=(9, 0, 2, 0)), "card")

    def _fill_menu(self, menu: QMenu) -> None:
        library = self._session.library
        taken = {(each.tier, each.owner_id) for each in library.bindings(self._book_id)}
        for tier in Tier:
            if not tier.has_owner:
                item = add_action(menu, tier.label, partial(self._bind, tier, None), TIERS[tier].icon)
                item.setEnabled((tier, None) not in taken)
                continue
            submenu = menu.addMenu(icon(TIERS[tier].icon), tier.label)
            for owner in books.owners(library, tier):
                item = add_action(submenu, menu_text(owner.name), partial(self._bind, tier, owner.id))
                item.setEnabled((tier, owner.id) not in taken)
            submenu.setEnabled(not submenu.isEmpty())

    def _bind(self, tier: Tier, owner_id: str | None) -> None:
        self._session.apply(books.bind(self._session.library, self._book_id, tier, owner_id))

    def _unbind(self, binding: Binding, place: str) -> None:
        self._session.apply_and_offer_undo(books.unbind(binding), f"The book no longer applies in “{place}”.")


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
        SpellCheck(self.notes, engine.spelling)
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
