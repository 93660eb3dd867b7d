"""Shows the page that suits the tree's selection."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.files.exports import Exports
from studio.ui.live.results import LiveResults
from studio.ui.theme.symbols import TIERS
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import CARDS, Subject, TreeSection, entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import button
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.write.bulk.page import BulkPage
from studio.ui.write.cards.pages import CardPage, PersonaPage
from studio.ui.write.container_page import ContainerPage
from studio.ui.write.entry_page import EntryPage
from studio.ui.write.page import RecordPage

W = TypeVar("W", bound=QWidget)


class EmptyPages:
    def __init__(self, commands: TreeCommands, session: Session) -> None:
        self.start = EmptyState(
            "book-open",
            "Write your first entry, or bring a file",
            "Drop a character card, a World Info file or a chat anywhere on this window.",
            button("New entry", commands.new_entry, "plus", primary=True),
            button("Import…", session.registry.by_id["files.import"].trigger, "download-simple"),
            button("From SillyTavern…", session.navigator.to_sillytavern.emit, "link"),
        )
        self._tier = EmptyState("globe", "", "", button("New book", commands.new_book, "plus"))
        self._cards = EmptyState(
            "users",
            CARDS.name,
            "A card is a character; a persona is who you play. Each can have books of its own.",
            button("New card", commands.new_card, "plus"),
            button("New persona", commands.new_persona, "plus"),
        )
        self._several = EmptyState(
            "stack",
            "",
            "There are no entries among them.",
            button("Duplicate", commands.duplicate, "copy-simple"),
            button("Delete", commands.delete, "trash"),
        )
        self.pages = (self.start, self._tier, self._cards, self._several)

    def page_for(self, subjects: Sequence[Subject]) -> EmptyState:
        if len(subjects) > 1:
            self._several.title.setText(f"{len(subjects):,} selected")
            return self._several
        if not subjects or not isinstance(section := subjects[0], TreeSection):
            return self.start
        if section == CARDS:
            return self._cards
        if section.tier:
            symbol = TIERS[section.tier]
            self._tier.say(
                symbol.icon, f"The {section.name} tier", f"{symbol.text} Drag a book here to bind it."
            )
        else:
            self._tier.say(
                "link-break", "Unbound books", "No chat uses these. Drag one onto a tier to bind it."
            )
        return self._tier


class WriteWorkspace(QStackedWidget):
    """Each page is made when it is first needed: together they would double the time to open a project."""

    def __init__(self, session: Session, engine: LiveResults, panel: TreePanel, exports: Exports) -> None:
        super().__init__()
        self._session, self._engine, self._panel, self._exports = session, engine, panel, exports
        self.empty_pages = EmptyPages(panel.commands, session)
        self.start = self.empty_pages.start
        for page in self.empty_pages.pages:
            self.addWidget(page)
        self.setProperty("look", "page")
        panel.tree.picked.connect(self._follow_tree)
        session.changed.connect(self._leave_if_deleted)
        panel.tree.ids_picked_elsewhere = self._ids_picked_in_table

    @cached_property
    def entry_page(self) -> EntryPage:
        return self._added(EntryPage(self._session, self._engine))

    @cached_property
    def container_page(self) -> ContainerPage:
        return self._added(ContainerPage(self._session, self._engine, self._panel, self._exports))

    @cached_property
    def bulk_page(self) -> BulkPage:
        return self._added(BulkPage(self._session, self._engine))

    @cached_property
    def card_page(self) -> CardPage:
        return self._added(CardPage(self._session, self._engine, self._panel.commands, self._exports))

    @cached_property
    def persona_page(self) -> PersonaPage:
        return self._added(PersonaPage(self._session, self._engine, self._panel.commands))

    def focus_title(self) -> None:
        if isinstance(page := self.currentWidget(), RecordPage):
            page.focus_title()

    def _ids_picked_in_table(self) -> set[str]:
        page = self.currentWidget()
        if isinstance(page, ContainerPage | BulkPage) and page.table.isVisible():
            return {entry.id for entry in page.table.grid.selected_entries()}
        return set()

    def _added(self, page: W) -> W:
        self.addWidget(page)
        settings.restore_splitters(page)
        if isinstance(page, ContainerPage | BulkPage):
            self._panel.serve_table(page.table.grid)
        return page

    def _leave_if_deleted(self) -> None:
        """The tree says nothing of an open record that a search is hiding."""
        if isinstance(page := self.currentWidget(), RecordPage) and page.record is None:
            self._follow_tree()

    def _follow_tree(self) -> None:
        items = self._panel.tree.selected_items()
        subject = items[0].subject if len(items) == 1 else None
        wanted: QWidget
        if record_page := self._page_for(subject):
            wanted = record_page
            record_page.open(subject)
        elif entries := entries_in(items):
            wanted = self.bulk_page
            wanted.show_entries(entries, subject.name if isinstance(subject, TreeSection) else "")
        else:
            wanted = self.empty_pages.page_for([item.subject for item in items])
        left = self.currentWidget()
        self.setCurrentWidget(wanted)
        if left is not wanted and isinstance(left, RecordPage):
            left.open(None)
        elif left is not wanted and isinstance(left, BulkPage):
            left.show_entries([])

    def _page_for(self, subject: Subject | None) -> RecordPage[Any] | None:
        match subject:
            case Entry():
                return self.entry_page
            case Book() | Folder():
                return self.container_page
            case Card():
                return self.card_page
            case Persona():
                return self.persona_page
        return None
