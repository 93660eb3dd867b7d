"""The turns of a chat: where they fall, and whose they are."""

from dataclasses import dataclass

from studio.engine.request import ReplayRequest
from studio.lore.card import Card


@dataclass(frozen=True, slots=True)
class Generation:
    """One turn: a reply that was made, or that is awaited."""

    index: int
    kind: str  # one of `fields.GENERATION_KINDS`
    speaker: Card
    message_count: int  # of the visible messages before it


def generations(request: ReplayRequest) -> list[Generation]:
    visible, first = request.visible_messages(), request.cards[0]
    by_name = {card.name: card for card in reversed(request.cards)}
    replies = [
        (by_name.get(each.name, first), at) for at, each in enumerate(visible) if at and not each.is_user
    ]
    if visible and visible[-1].is_user:
        replies.append((first, len(visible)))
    return [Generation(index, request.profile.trigger, *reply) for index, reply in enumerate(replies)]
