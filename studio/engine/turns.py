"""The turns of a chat: where they fall, whose they are, and what they draw by chance."""

from dataclasses import dataclass
from hashlib import blake2b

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


@dataclass(frozen=True, slots=True)
class Dice:
    """A draw depends on nothing but the seed, the turn and who draws."""

    seed: int
    fixed: float | None = None

    def draw(self, messages: int, drawer: str) -> float:
        """Returns a value in [0, 1) for the turn after that many messages."""
        if self.fixed is not None:
            return self.fixed
        label = f"{self.seed}/{messages}/{drawer}".encode(errors="surrogatepass")
        return (int.from_bytes(blake2b(label, digest_size=8).digest()) >> 11) / (1 << 53)
