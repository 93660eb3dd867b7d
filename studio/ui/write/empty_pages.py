"""What the Write workspace shows when the selection has nothing to edit."""

from collections.abc import Sequence

from studio.ui.core.session import Session
from studio.ui.theme.symbols import TIERS
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import CARDS, Subject, TreeSection
from studio.ui.widgets.basics import button
from studio.ui.widgets.empty_state import EmptyState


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
