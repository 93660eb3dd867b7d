"""Updates the cards in SillyTavern that use a book that is sent there.

SillyTavern scans the World Info that a card links to. The book inside the card is only a copy, but “Import
Card Lore” writes that copy over the World Info.
"""

from dataclasses import dataclass
from pathlib import Path

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.books.writer import write_book
from studio.formats.cards.png_chunks import open_png
from studio.formats.cards.reader import card_target
from studio.formats.cards.writer import linked_world
from studio.formats.codec import Export, NoticeCollector
from studio.formats.io.file_names import is_same_world
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import object_at
from studio.lore.book import Lorebook
from studio.lore.card import Card
from studio.lore.record import JsonObject
from studio.project.library import Library
from studio.services.sillytavern.install import Install
from studio.workflows.sillytavern.file_links import addresses_of


@dataclass(frozen=True)
class CardThere:
    avatar: str
    data: bytes
    card: Card
    inside: JsonObject  # its `character_book`, or empty

    def update(self, install: Install, name: str, sent: Lorebook) -> tuple[str, Path | None]:
        """Returns what happened, and the backup. The book has been sent, so a failure is only told."""
        linked, title = self.card.linked_book_name, f"The card “{self.card.name}”"
        try:
            if linked and install.find_book(linked) != name:
                return f"{title} is linked to “{linked}” there, and was not changed.", None
            world = linked or name
            book = (
                {**write_book(sent, card_target(2), NoticeCollector()), "name": world}
                if self.inside
                else None
            )
            if linked and (book is None or book["entries"] == self.inside.get("entries")):
                return f"{title} uses it.", None
            backup = install.write_card_lore(self.avatar, world, book, replacing=self.data)
        except StudioError as error:
            advice = f"In SillyTavern, link it to “{name}”, and do not choose Import Card Lore."
            return f"{title} was not updated. {error} {advice}", None
        done = f"{title} uses it." if linked else f"{title} is now linked to it."
        return f"{done} The copy inside the card is updated." if book else done, backup


def cards_using(library: Library, lorebook: Lorebook, name_there: str) -> list[Card]:
    """Returns the project's cards whose lore this book is, with the one that holds it first."""
    book = lorebook.book

    def uses(card: Card) -> bool:
        if card.book_id == book.id and (not card.linked_book_name or linked_world(Export(lorebook, card))):
            return True
        return is_same_world(card.linked_book_name, name_there or book.name)

    return sorted(filter(uses, library.all(Card)), key=lambda card: card.book_id != book.id)


def find_card(install: Install, library: Library, card: Card) -> CardThere | None:
    """Returns the card that this one came from, or else the only one of its name."""
    inside = install.address_of("characters", "x")[:-1]
    avatars = [path[len(inside) :] for path in addresses_of(library, card.id) if path.startswith(inside)]
    if not avatars:
        named = [each.avatar for each in install.characters() if each.name == card.name]
        avatars = [each for each in named if each == card.file_name] or named
    if len(avatars) != 1 or (data := install.read_card(avatars[0])) is None:
        return None
    try:
        contents = registry.read_bytes(data, avatars[0])
        with errors_named(avatars[0]):
            document = open_png(data, avatars[0], NoticeCollector()).document
    except StudioError:
        return None
    inner = object_at(object_at(document, "data"), "character_book")
    return CardThere(avatars[0], data, contents.cards[0], inner) if contents.cards else None
