"""Where a chat's turns fall, and whose they are."""

from collections.abc import Iterator, Sequence

from studio.lore.card import Card
from studio.lore.chat import Message


def find_turns(visible: Sequence[Message], cards: Sequence[Card]) -> Iterator[tuple[int, int]]:
    """For each reply, made or awaited: how many messages precede it, and the index of its card."""
    by_name = {card.name: index for index, card in reversed(list(enumerate(cards)))}
    for before, message in enumerate(visible):
        if before and not message.is_user:
            yield before, by_name.get(message.name, 0)
    if visible and visible[-1].is_user:
        yield len(visible), 0
