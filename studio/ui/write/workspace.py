"""Shows the page that suits the tree's selection."""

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
from studio.ui.tree.items import Subject, TreeSection, entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.write.bulk.page import BulkPage
from studio.ui.write.cards.card_page import CardPage
from studio.ui.write.cards.persona_page import PersonaPage
from studio.ui.write.container_page import ContainerPage
from studio.ui.write.empty_pages import EmptyPages
from studio.ui.write.entry_page import EntryPage
from studio.ui.write.page import RecordPage

W = TypeVar("W", bound=QWidget)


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
