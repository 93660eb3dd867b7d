"""Picks the chat, card, persona, books and profile of the replay."""

from functools import partial

from PySide6.QtWidgets import QFrame, QLayout, QMenu, QWidget

from studio.common.english import counted
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.absence_button import AbsenceButton
from studio.ui.simulate.chat_commands import ChatCommands, add_greetings, start_chat
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.workflows.simulate.absences import missing_card
from studio.workflows.simulate.profiles import copy_profile, delete_profile
from studio.workflows.simulate.simulation import active_bindings, books_in_use, profiles


class SetupBar(QFrame):
    def __init__(self, session: Session, engine: LiveResults, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._library, self._commands = session, session.library, commands
        self._engine = engine
        self.chat, self.card, self.persona, self.profile = map(
            Chooser, ("Chat", "Card", "Persona", "Profile")
        )
        self.books = button("", live_menu(self, self._fill_books_menu))
        self.chat_menu = live_menu(self, self._fill_chat_menu)
        self.profile_menu = live_menu(self, self._fill_profile_menu)
        layout = row(spacing=14)
        for stretch, group in (
            (
                4,
                _captioned("Chat", self.chat, tool_button("dots-three-bold", "Chat actions", self.chat_menu)),
            ),
            (3, _captioned("Card", self.card)),
            (3, _captioned("Persona", self.persona)),
            (0, _captioned("Books", self.books)),
            (
                4,
                _captioned(
                    "Profile",
                    self.profile,
                    tool_button("sliders-horizontal", "Profile settings", self.profile_menu),
                ),
            ),
        ):
            layout.addLayout(group, stretch)
        self.no_card, self.card_offer = ElidedLabel(look="muted"), AbsenceButton(session)
        self._advice = frame(row(self.no_card, self.card_offer, STRETCH))
        self.setLayout(column(layout, self._advice, spacing=4, margins=(12, 6, 8, 8)))
        self.setProperty("look", "bar")
        self.chat.chosen.connect(commands.choose_chat)
        self.card.chosen.connect(commands.choose_card)
        self.persona.chosen.connect(commands.choose_persona)
        self.profile.chosen.connect(lambda profile_id: session.choose(profile_id=profile_id))
        session.changed.connect(self.refresh)
        session.setup_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        resolved, library = self._session.resolved, self._library
        self.chat.offer(
            [*((each.id, each.name) for each in library.all(Chat)), (None, "New chat")],
            resolved.chat and resolved.chat.id,
        )
        self.card.offer(
            [*((each.id, each.name) for each in library.all(Card)), (None, "No card")],
            resolved.card and resolved.card.id,
        )
        personas = [(each.id, each.name) for each in library.all(Persona)]
        self.persona.offer([*personas, (None, "No persona")], resolved.persona and resolved.persona.id)
        self.profile.offer([(each.id, each.name) for each in profiles(library)], resolved.profile.id)
        self.books.setText(counted(sum(books_in_use(library, resolved).values()), "book"))
        absence = missing_card(library, resolved)
        self.no_card.setText(absence.sentence if absence else "")
        self.card_offer.offer(absence)
        self._advice.setVisible(absence is not None)

    def edit_profile(self) -> None:
        ProfileDialog(self, self._session, self._engine).present()

    def _fill_books_menu(self, menu: QMenu) -> None:
        tiers = {
            each.book_id: each.tier.label for each in active_bindings(self._library, self._session.resolved)
        }
        choices = self._session.setup.books
        for book_id, in_use in books_in_use(self._library, self._session.resolved).items():
            text = (
                f"{menu_text(self._library.get(Book, book_id).name)}\t{tiers.get(book_id, 'Not bound here')}"
            )
            changed = {**choices, book_id: not in_use}
            if changed[book_id] == (book_id in tiers):  # back to what its bindings say
                del changed[book_id]
            add_action(menu, text, partial(self._session.choose, books=changed), checked=in_use)
        menu.addSeparator()
        add_action(menu, "Use the bound books", partial(self._session.choose, books={})).setEnabled(
            bool(choices)
        )

    def _fill_chat_menu(self, menu: QMenu) -> None:
        has_chat = self._session.resolved.chat is not None
        add_action(menu, "New chat", partial(self._commands.choose_chat, None), "plus").setEnabled(has_chat)
        if card := self._session.resolved.card:
            openings = menu.addMenu("New chat from a greeting")
            add_greetings(openings, card, partial(start_chat, self._session, card))
            openings.setEnabled(not openings.isEmpty())
        add_action(
            menu, "Import a chat…", self._session.registry.by_id["files.import"].trigger, "download-simple"
        )
        add_action(menu, "Paste messages…", self._commands.paste, "clipboard")
        menu.addSeparator()
        add_action(menu, "Author’s note…", self._commands.edit_note, "note").setEnabled(has_chat)
        add_action(menu, "Rename…", self._commands.rename, "pencil-simple").setEnabled(has_chat)
        add_action(menu, "Delete the chat", self._commands.delete, "trash").setEnabled(has_chat)

    def _fill_profile_menu(self, menu: QMenu) -> None:
        add_action(menu, "Settings…", self.edit_profile, "sliders-horizontal")
        add_action(menu, "New profile from this one", self._copy_profile, "plus")
        add_action(menu, "Delete the profile", self._delete_profile, "trash").setEnabled(
            len(profiles(self._library)) > 1
        )

    def _copy_profile(self) -> None:
        edit = copy_profile(self._library, self._session.resolved.profile)
        if self._session.apply(edit):
            self._session.choose(profile_id=edit.put[-1].id)
            self.edit_profile()

    def _delete_profile(self) -> None:
        self._session.apply_and_offer_undo(delete_profile(self._session.resolved.profile))


def _captioned(caption: str, control: QWidget, *extras: QWidget) -> QLayout:
    for each in (control, *extras):
        each.setFixedHeight(control.fontMetrics().height() + 13)
    return column(label(caption, "caption"), row(control, *extras, spacing=2), spacing=2)
