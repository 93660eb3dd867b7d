"""A turn's inserted text in its place among the card's fields and the messages.

The order is that of each host's default prompt; a user's own preset may differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from studio.engine.request import ReplayRequest
from studio.engine.results import TurnDetail
from studio.engine.turns import find_turns
from studio.hosts.sillytavern.generation.macros import Macros
from studio.lore import fields
from studio.lore.chat import Message
from studio.lore.record import JsonObject

_NOTE_DEPTH = 4  # where SillyTavern puts the author's note unless told otherwise
_RECENT_MESSAGES = 6
_MOST_MESSAGES = 40


class BlockSource(Enum):
    LORE = auto()
    CARD = auto()
    MESSAGE = auto()
    GAP = auto()  # stands for messages that are not shown


@dataclass(frozen=True)
class Block:
    source: BlockSource
    heading: str
    text: str = ""


def lay_out_prompt(request: ReplayRequest, detail: TurnDetail) -> list[Block]:
    visible = [message for message in request.messages if not message.hidden]
    _, speaker = next(islice(find_turns(visible, request.cards), detail.index, None), (0, 0))
    card, prompt = request.cards[speaker], detail.prompt
    expand = Macros(card, request.persona, request.cards).expand

    def field(name: str, heading: str) -> Block:
        return Block(BlockSource.CARD, heading, expand(card.text(name)))

    blocks = [
        field("system_prompt", "System prompt"),
        _lore(prompt, "before_char", "before the character"),
        Block(BlockSource.CARD, "Persona", expand(request.persona.description)),
        field("description", "Description"),
        field("personality", "Personality"),
        field("scenario", "Scenario"),
        _lore(prompt, "after_char", "after the character"),
        _lore(prompt, "prefix", "in the cached prefix"),
        _lore(prompt, "before_examples", "before the examples"),
        field("mes_example", "Example messages"),
        _lore(prompt, "after_examples", "after the examples"),
        *_history(visible[: detail.summary.messages], prompt),
        _lore(prompt, "tail", "in this turn’s tail"),
        field("post_history_instructions", "Post-history instructions"),
        *(
            _lore(prompt["outlets"], name, f"wherever {{{{outlet::{name}}}}} stands")
            for name in prompt.get("outlets", ())
        ),
    ]
    return [
        block
        for block in blocks
        if block.text.strip() or block.source in (BlockSource.GAP, BlockSource.MESSAGE)
    ]


def _lore(prompt: JsonObject, part: str, where: str) -> Block:
    text = prompt.get(part, "")
    return Block(BlockSource.LORE, f"Lore {where}", text if isinstance(text, str) else "\n".join(text))


def _history(messages: list[Message], prompt: JsonObject) -> Iterator[Block]:
    inserted = _by_depth(prompt, len(messages))
    shown = min(max([_RECENT_MESSAGES, *(depth + 1 for depth in inserted)]), _MOST_MESSAGES, len(messages))
    for depth in sorted((each for each in inserted if each > shown), reverse=True):
        yield from inserted[depth]
    if earlier := len(messages) - shown:
        yield Block(BlockSource.GAP, f"{earlier:,} earlier message{'s' * (earlier > 1)}")
    for depth in range(shown, -1, -1):
        yield from inserted.get(depth, ())
        if depth:
            yield Block(BlockSource.MESSAGE, messages[-depth].name, messages[-depth].text)


def _by_depth(prompt: JsonObject, deepest: int) -> dict[int, list[Block]]:
    """A depth is how many messages follow."""
    placed = [
        (_NOTE_DEPTH, _lore(prompt, "before_note", "before the author’s note")),
        (_NOTE_DEPTH, _lore(prompt, "after_note", "after the author’s note")),
    ]
    for block in prompt.get("at_depth", ()):
        role = dict(fields.ROLE.choices).get(block["role"], "System").lower()
        placed.append((block["depth"], _lore(block, "entries", f"at depth {block['depth']}, as {role}")))
    inserted: dict[int, list[Block]] = {}
    for depth, block in placed:
        if block.text:
            inserted.setdefault(max(0, min(int(depth), deepest)), []).append(block)
    return inserted
