"""The persona editor."""

from functools import partial

from studio.lore.card import Persona
from studio.lore.tiers import Tier
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.tree.commands import TreeCommands
from studio.ui.widgets.basics import column, label, row, tool_button
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.form import Caption
from studio.ui.write.cards.owned_books import OwnedBooks
from studio.ui.write.cards.text_counts import TextCounts
from studio.ui.write.page import PAGE_MARGINS, RecordPage
from studio.workflows.write import cards_and_personas


class PersonaPage(RecordPage[Persona]):
    def __init__(self, session: Session, engine: LiveResults, commands: TreeCommands) -> None:
        super().__init__(session, "Name", "Unnamed persona")
        self._counts = TextCounts(session, engine, self)
        self.caption = Caption()
        self.caption.say("Description", "In every prompt. Entries can scan it for their keys.")
        self.description = TextBox("Description", "Who you are in the story.")
        self.books = OwnedBooks(session, commands, Tier.PERSONA, "They apply whenever you play this persona.")
        duplicate = tool_button("copy-simple", "Duplicate the persona", commands.duplicate)
        heading = (label("Persona", "help"), row(self.title, duplicate, grow=self.title))
        parts = (*heading, 8, self.caption, self.description, 10, self.books)
        self.setLayout(column(*parts, spacing=4, margins=PAGE_MARGINS, grow=self.description))
        self.title.textEdited.connect(partial(self._set, "name"))
        self.description.edited.connect(partial(self._set, "description"))
        self._counts.changed.connect(self.refresh)

    def show_record(self, record: Persona) -> None:
        self.title.show_text(record.name)
        self.books.show_owner(record)
        self.description.show_text(record.description)
        self._counts.count(record.id, record.description)
        self.caption.tokens.setText(self._counts.figure(record.id))

    def _set(self, name: str, text: str) -> None:
        if persona := self.record:
            self.session.apply(cards_and_personas.set_persona_text(persona, name, text))
