"""The blocks from which a host lays out a turn's prompt, in the order of its default prompt."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from studio.common.english import counted
from studio.engine.request import ReplayRequest
from studio.engine.turns import Generation

_HEADINGS = {
    "system_prompt": "System prompt",
    "persona": "Persona",
    "description": "Description",
    "personality": "Personality",
    "scenario": "Scenario",
    "mes_example": "Example messages",
    "post_history_instructions": "Post-history instructions",
}
_RECENT_MESSAGES = 6
_MOST_MESSAGES = 40


class BlockSource(Enum):
    LORE = auto()
    CARD = auto()
    MESSAGE = auto()
    HOST = auto()  # the host's or the preset's own text
    PLACEHOLDER = auto()  # stands for a text of the host's that is not available
    GAP = auto()  # stands for messages that are not shown


@dataclass(frozen=True)
class Block:
    source: BlockSource
    heading: str
    text: str = ""
    # These three are for a host that sends its prompt as a list of messages.
    role: str = ""
    tokens: int | None = None
    is_trimmed: bool = False  # it did not fit, and is not sent


def card_block(name: str, text: str) -> Block:
    """The name is that of a field of the card, or `persona` for the user's."""
    return Block(BlockSource.CARD, _HEADINGS[name], text)


def lore_block(text: str | list[str], where: str) -> Block:
    return Block(BlockSource.LORE, f"Lore {where}", text if isinstance(text, str) else "\n".join(text))


def history_blocks(
    request: ReplayRequest,
    generation: Generation,
    at_depths: Iterable[tuple[float, Block]] = (),
    text_of: Callable[[int], str] | None = None,
) -> Iterator[Block]:
    """Yields the recent messages with lore between them. A depth is how many messages follow."""
    messages = request.visible_messages()[: generation.message_count]
    inserted: dict[int, list[Block]] = {}
    for at, block in at_depths:
        if block.text:
            inserted.setdefault(max(0, min(int(at), len(messages))), []).append(block)
    shown = min(max([_RECENT_MESSAGES, *(depth + 1 for depth in inserted)]), _MOST_MESSAGES, len(messages))
    for depth in sorted((each for each in inserted if each > shown), reverse=True):
        yield from inserted[depth]
    if earlier := len(messages) - shown:
        yield Block(BlockSource.GAP, counted(earlier, "earlier message"))
    for depth in range(shown, -1, -1):
        yield from inserted.get(depth, ())
        if depth:
            text = text_of(len(messages) - depth) if text_of else messages[-depth].text
            yield Block(BlockSource.MESSAGE, messages[-depth].name, text)
