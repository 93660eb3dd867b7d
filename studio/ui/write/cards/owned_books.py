"""The books of a card or a persona."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.common.english import counted
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.tiers import Tier
from studio.ui.core.session import Session
from studio.ui.tree.commands import TreeCommands
from studio.ui.widgets.basics import STRETCH, button, clear_layout, column, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.ui.write.cards.form import Caption, CardDraft, CardTab
from studio.ui.write.cards.text_counts import TextCounts
from studio.workflows.tree import books
from studio.workflows.write import cards_and_personas


class OwnedBooks(QWidget):
    def __init__(self, session: Session, commands: TreeCommands, tier: Tier, advice: str) -> None:
        super().__init__()
        self._session, self._commands, self._tier = session, commands, tier
        self._owner_id = ""
        self._shown: list[tuple[str, str]] | None = None
        self._flow = FlowLayout(6)
        self.bind_menu = live_menu(self, self._fill_bind_menu)
        caption = Caption()
        caption.say("Bound books", advice)
        self.setLayout(column(caption, self._flow, spacing=4))

    def show_owner(self, owner: Card | Persona) -> None:
        library, self._owner_id = self._session.library, owner.id
        bound = [library.lorebook(book_id) for book_id in self._bound_ids()]
        shown = [
            (
                each.book.id,
                f"{menu_text(each.book.name)}  ·  {counted(len(each.entries), 'entry')}",
            )
            for each in bound
        ]
        if shown != self._shown:
            self._shown = shown
            clear_layout(self._flow)
            for book_id, text in shown:
                reveal = partial(self._session.navigator.to_record.emit, book_id)
                self._flow.addWidget(button(text, reveal, "book"))
            self._flow.addWidget(button("New book", self._commands.new_book, "plus"))
            self._flow.addWidget(button("Bind or unbind", self.bind_menu, "link"))

    def _bound_ids(self) -> list[str]:
        return [each.book_id for each in self._session.library.bindings() if each.owner_id == self._owner_id]

    def _fill_bind_menu(self, menu: QMenu) -> None:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        bound = self._bound_ids()
        for book in self._session.library.all(Book):
            add_action(menu, menu_text(book.name), partial(self._toggle, book.id), checked=book.id in bound)
        if menu.isEmpty():
            menu.addAction("This project has no books yet").setEnabled(False)

    def _toggle(self, book_id: str) -> None:
        library = self._session.library
        own = [each for each in library.bindings(book_id) if each.owner_id == self._owner_id]
        edit = books.unbind(own[0]) if own else books.bind(library, book_id, self._tier, self._owner_id)
        self._session.apply(edit)


class LoreTab(CardTab):
    def __init__(
        self, draft: CardDraft, counts: TextCounts, session: Session, commands: TreeCommands
    ) -> None:
        super().__init__(draft, counts)
        self._session = session
        self.caption = Caption()
        self.caption.say("Book inside the card", "The one book that is exported with it.")
        self.inside = Chooser("Book inside the card")
        self.inside.setMinimumContentsLength(40)
        self.books = OwnedBooks(session, commands, Tier.CHARACTER, "They apply in every chat with this card.")
        self.setLayout(column(self.caption, row(self.inside, STRETCH), 14, self.books, STRETCH, spacing=4))
        self.inside.chosen.connect(self._put_inside)

    def show_card(self, card: Card) -> None:
        offered = [
            (book.id, book.name) for book in cards_and_personas.books_for_inside(self._session.library, card)
        ]
        self.inside.offer([(None, "No book"), *offered], card.book_id)
        self.caption.show_need(2, card, is_used=card.book_id is not None)
        self.books.show_owner(card)

    def _put_inside(self, book_id: str | None) -> None:
        if card := self.draft.save():
            self._session.apply(cards_and_personas.set_inner_book(self._session.library, card, book_id))
