"""Binds an arc's book to its persona or character in SillyTavern, and touches no other setting."""

from collections.abc import Sequence

from studio.common.errors import StudioError
from studio.continuity.ledger import folded
from studio.formats import registry
from studio.formats.sillytavern.settings import PersonaRef
from studio.lore.card import Card, Persona
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import CharacterRef


def bind_there(install: Install, book_name: str, owner: Card | Persona, addresses: Sequence[str]) -> str:
    """Says what it did. `addresses` are where the owner came from. A persona's other book stays."""
    kind = "character" if isinstance(owner, Card) else "persona"
    owners: Sequence[CharacterRef | PersonaRef]
    owners = install.listing().characters if isinstance(owner, Card) else install.settings().personas()
    named = [each for each in owners if folded(each.name) == folded(owner.name)]
    found = [each for each in named if any(path.endswith(each.avatar) for path in addresses)] or named
    if len(found) != 1:
        raise StudioError(f"SillyTavern has {len(found) or 'no'} {kind}s called “{owner.name}”.")
    avatar = found[0].avatar
    backup = None
    if isinstance(owner, Persona):
        backup = install.bind_book_to_persona(book_name, avatar)
    elif install.find_book(_linked_book(install, avatar)) != book_name:
        backup = install.bind_book_to_character(book_name, avatar)
    kept = f" The old settings are kept as {backup}." if backup else ""
    return f"In SillyTavern, “{book_name}” is bound to the {kind} {owner.name}.{kept}"


def _linked_book(install: Install, avatar: str) -> str:
    data = install.read_card(avatar)
    cards = registry.read_bytes(data, avatar).cards if data else ()
    return cards[0].linked_book_name if cards else ""
