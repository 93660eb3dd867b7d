"""Turns words from a chat into a key or an entry."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.common.english import one_line, quoted
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.widgets.basics import label
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.item_views import ListKeys
from studio.ui.widgets.menus import add_action, menu_text
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.ui.widgets.text import LineBox
from studio.workflows.simulate import mending
from studio.workflows.write.writing import add_key


class EntryPicker(Dialog):
    def __init__(self, parent: QWidget, session: Session, words: str) -> None:
        super().__init__(parent, "Add a key", 620)
        library = session.library
        self._entries = mending.likely_owners(library.all(Entry), words)
        self.search = LineBox("Search the entries", "Search titles and keys")
        self.table: SortedTable[Entry] = SortedTable("Entries", lambda entry: entry.id)
        self.table.show_columns(
            [
                Column("Entry", lambda entry: entry.label),
                Column("Keys", _keys, role=lambda _: "muted"),
                Column("Book", lambda entry: library.get(Book, entry.book_id).name, role=lambda _: "muted"),
            ]
        )
        self.table.setMinimumHeight(280)
        self._accept = self.add_accept("Add the key")
        self.fill(
            label(f"Which entry should {quoted(words)} fire?", wrap=True),
            self.search,
            self.table,
            grow=self.table,
        )
        ListKeys(self.search, self.table)
        self.search.textChanged.connect(self._filter)
        self.table.doubleClicked.connect(self.accept)
        self._filter("")
        self.search.setFocus()

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        texts = ((entry, f"{entry.label} {_keys(entry)}".casefold()) for entry in self._entries)
        self.table.clearSelection()
        self.table.show_items(
            [entry for entry, known in texts if all(each in known for each in words)], or_first=True
        )
        self._accept.setEnabled(self.table.current is not None)


def _keys(entry: Entry) -> str:
    return ", ".join(entry.get(fields.KEYS))


class WordCommands:
    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._library, self._window = session, session.library, window

    def fill_menu(self, menu: QMenu, words: str, entry_id: str | None = None) -> None:
        """The entry is the one that is being looked at."""
        shown = f"“{menu_text(one_line(words, 30))}”"
        if (entry := self._library.find(Entry, entry_id)) and words not in entry.get(fields.KEYS):
            text = f"Add {shown} as a key of {menu_text(one_line(entry.label, 30))}"
            add_action(menu, text, partial(self._add_key, entry.id, words), "key")
        adding = add_action(menu, f"Add {shown} as a key of…", partial(self.add_as_key, words), "key")
        adding.setEnabled(bool(self._library.all(Entry)))
        books = mending.home_books(self._library, self._session.resolved)
        if len(books) > 1:
            homes = menu.addMenu(f"Make an entry for {shown} in")
            for book in books:
                add_action(homes, menu_text(book.name), partial(self.make_entry, words, book), "book")
        else:
            add_action(menu, f"Make an entry for {shown}", partial(self.make_entry, words), "file-plus")

    def add_as_key(self, words: str) -> None:
        self._session.tasks.start(self._pick_owner(words))

    def make_entry(self, words: str, book: Book | None = None) -> None:
        book = book or next(iter(mending.home_books(self._library, self._session.resolved)), None)
        edit = mending.entry_for(self._library, words, book)
        made = next(
            each for each in edit.put if isinstance(each, Entry) and not self._library.record(each.id)
        )
        self._session.apply(edit).then(lambda _: self._session.navigator.to_record.emit(made.id))

    async def _pick_owner(self, words: str) -> None:
        picker = EntryPicker(self._window, self._session, words)
        if await answer_of(picker) and (entry := picker.table.current):
            self._add_key(entry.id, words)

    def _add_key(self, entry_id: str, words: str) -> None:
        if (entry := self._library.find(Entry, entry_id)) is None:
            return
        if words in entry.get(fields.KEYS):
            self._session.announce(f"{quoted(entry.label)} has that key already.")
        else:
            news = f"Added the key {quoted(words)} to {quoted(entry.label)}."
            self._session.apply_and_offer_undo(add_key(entry, words), news)
