"""An install's chats, characters, personas and books, to choose one from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from studio.services.sillytavern.listing import ChatRef, Group, InstallListing, Ref
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, frame, label, link_button, row, stacked
from studio.ui.widgets.dialogs import WideDialog
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments
from studio.ui.widgets.item_views import ListKeys
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.ui.widgets.text import search_box
from studio.workflows.history.restoring import moment

RELINK = 2
_SEARCHED_LENGTH = 300


class _Tab(NamedTuple):
    title: str
    items: Sequence[Ref]
    columns: Sequence[Column[Any]]
    verb: str
    advice: str


def _muted(_: object) -> str:
    return "muted"


def _symbol(chat: ChatRef) -> tuple[str, str]:
    return "users" if isinstance(chat.owner, Group) else "user", "muted"


def _tab_pages(listing: InstallListing) -> list[_Tab]:
    name: Column[Any] = Column("Name", lambda each: each.name)
    chats: list[Column[ChatRef]] = [
        Column("With", lambda each: each.owner.name, widest="M" * 13, symbol=_symbol),
        Column("Chat", lambda each: each.name),
        Column("Last message", lambda each: each.last_message, role=_muted),
        Column(
            "When",
            lambda each: moment(each.at) if each.at else "",
            widest="28 May 2025, 20:00",
            role=_muted,
            order=lambda each: -(each.at or 0),
        ),
    ]
    characters = [name, Column[Any]("File", lambda each: each.avatar, role=_muted)]
    personas = [
        name,
        Column[Any]("Book", lambda each: each.book_name),
        Column[Any]("Description", lambda each: each.description, role=_muted),
    ]
    with_a_chat = "A chat brings its cards, persona, books, scripts and variables, and your settings."
    again = "Choosing a book again imports what has changed, and keeps your own edits."
    return [
        _Tab("Chats", listing.chats, chats, "Replay the chat", with_a_chat),
        _Tab("Characters", listing.characters, characters, "Import", "A character brings its books."),
        _Tab("Personas", listing.personas, personas, "Import", "A persona brings its book."),
        _Tab("Books", listing.books, [name], "Import", again),
    ]


class Browser(WideDialog):
    def __init__(self, parent: QWidget, place: str, listing: InstallListing) -> None:
        super().__init__(parent, "Open from SillyTavern")
        self._tab_pages = _tab_pages(listing)
        self.tabs = segments(
            "What to list", (f"{each.title} {len(each.items):,}" for each in self._tab_pages)
        )
        self.search = search_box("Search")
        self.table: SortedTable[Ref] = SortedTable("What SillyTavern has", id)
        self.empty = EmptyState("magnifying-glass", "", "")
        self.advice = label(look="muted", wrap=True)
        self.bring = self.add_accept("")
        self._stack = stacked(self.table, self.empty)
        self.search.setFixedWidth(280)
        relink = link_button("Change…", lambda: self.done(RELINK))
        self.fill(
            row(label("SillyTavern", "heading"), STRETCH, ElidedLabel(place, "muted"), relink),
            row(self.tabs, STRETCH, self.search),
            listed := frame(column(self._stack, margins=1), "card"),
            self.advice,
            grow=listed,
        )
        self.tabs.currentChanged.connect(self._show_tab)
        self.search.textChanged.connect(self._filter)
        ListKeys(self.search, self.table)
        self.table.opened.connect(self.accept)
        self.table.picked.connect(lambda: self.bring.setEnabled(self.table.current is not None))
        self._show_tab()
        self.search.setFocus()

    def _show_tab(self) -> None:
        tab = self._tab_pages[self.tabs.currentIndex()]
        self._texts: list[str] = []
        self.table.show_columns(tab.columns)
        self.bring.setText(tab.verb)
        self.advice.setText(tab.advice)
        self._filter()

    def _filter(self) -> None:
        tab, words = self._tab_pages[self.tabs.currentIndex()], self.search.text().casefold().split()
        found = tab.items
        if words:
            searched = [each.text for each in tab.columns if each.order is None]
            self._texts = self._texts or [
                " ".join(text(item)[:_SEARCHED_LENGTH] for text in searched).casefold() for item in found
            ]
            pairs = zip(found, self._texts, strict=True)
            found = [item for item, text in pairs if all(word in text for word in words)]
        self.table.show_items(found, or_first=True)
        self.bring.setEnabled(bool(found))
        self._stack.setCurrentWidget(self.table if found else self.empty)
        if tab.items:
            self.empty.say("magnifying-glass", "Nothing matches", "Try fewer words, or another list.")
        else:
            advice = "Look in the other lists, or press Change… if this is the wrong install or user."
            self.empty.say("tray", f"No {tab.title.lower()} there", advice)
