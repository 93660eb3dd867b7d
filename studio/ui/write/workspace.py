"""Shows the page that suits the tree's selection."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.ui.bulk.page import BulkPage
from studio.ui.engine.engine import Engine
from studio.ui.files.exports import Exports
from studio.ui.look.symbols import TIERS
from studio.ui.session import Session
from studio.ui.tree.items import CAST, UNBOUND, Shelf, entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import Handler, button
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.write.cast.card_page import CardPage
from studio.ui.write.cast.persona_page import PersonaPage
from studio.ui.write.container_page import ContainerPage
from studio.ui.write.entry_page import EntryPage
from studio.ui.write.page import RecordPage


class WriteWorkspace(QStackedWidget):
    def __init__(
        self, session: Session, engine: Engine, panel: TreePanel, exports: Exports, import_files: Handler
    ) -> None:
        super().__init__()
        commands = panel.commands
        self._tree = panel.tree
        self.entry_page = EntryPage(session, engine)
        self.container_page = ContainerPage(session, engine, panel, exports)
        self.bulk_page = BulkPage(session, engine)
        self.card_page = CardPage(session, engine, commands, exports)
        self.persona_page = PersonaPage(session, engine, commands)
        self._pages: dict[type, RecordPage[Any]] = {
            Entry: self.entry_page,
            Book: self.container_page,
            Folder: self.container_page,
            Card: self.card_page,
            Persona: self.persona_page,
        }
        self.start = EmptyState(
            "book-open",
            "Write your first entry, or bring a file",
            "Drop a character card, a World Info file or a chat anywhere on this window.",
            button("New entry", commands.new_entry, "plus", primary=True),
            button("Import…", import_files, "download-simple"),
        )
        self.shelf = EmptyState("globe", "", "", button("New book", commands.new_book, "plus"))
        self.cast = EmptyState(
            "users",
            CAST.name,
            "A card is a character; a persona is who you play. Each can have books of its own.",
            button("New card", commands.new_card, "plus"),
            button("New persona", commands.new_persona, "plus"),
        )
        self.several = EmptyState(
            "stack",
            "",
            "There are no entries among them.",
            button("Duplicate", commands.duplicate, "copy-simple"),
            button("Delete", commands.delete, "trash"),
        )
        for page in (
            self.start,
            self.shelf,
            self.cast,
            self.several,
            self.bulk_page,
            *dict.fromkeys(self._pages.values()),
        ):
            self.addWidget(page)
        self.setProperty("look", "page")
        panel.tree.picked.connect(self._follow_tree)

    def focus_title(self) -> None:
        if isinstance(page := self.currentWidget(), RecordPage):
            page.focus_title()

    def _follow_tree(self) -> None:
        items = self._tree.selected_items()
        subjects = [item.subject for item in items]
        subject = subjects[0] if len(subjects) == 1 else None
        wanted: QWidget | None = self._pages.get(type(subject))
        for page in dict.fromkeys(self._pages.values()):
            page.open(subject if page is wanted else None)
        entries = entries_in(items) if wanted is None else []
        self.bulk_page.show_entries(entries, subject.name if isinstance(subject, Shelf) else "")
        if entries:
            wanted = self.bulk_page
        elif isinstance(subject, Shelf):
            wanted = self._shelf_page(subject)
        elif len(subjects) > 1:
            wanted = self.several
            self.several.title.setText(f"{len(subjects):,} selected")
        self.setCurrentWidget(wanted or self.start)

    def _shelf_page(self, shelf: Shelf) -> QWidget:
        if shelf.tier:
            symbol = TIERS[shelf.tier]
            self.shelf.say(
                symbol.icon, f"The {shelf.name} tier", f"{symbol.text} Drag a book here to bind it."
            )
        elif shelf == UNBOUND:
            self.shelf.say(
                "link-break", "Unbound books", "No chat uses these. Drag one onto a tier to bind it."
            )
        return self.cast if shelf == CAST else self.shelf
