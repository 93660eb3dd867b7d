"""What a scene or a turn asks of the memories, and which of them it may know."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studio.continuity.records import Memory, Scene
from studio.continuity.scenes import Storyline
from studio.lore.chat import Message

MESSAGES_READ = 4


@dataclass(frozen=True)
class RecallQuery:
    text: str
    allowed: Callable[[Memory], bool] | None = None


def known_after(line: Storyline, scenes: int) -> Callable[[Memory], bool]:
    """Returns the memories of that many scenes from the first, and those of no scene."""
    past = {None, *(scene.id for scene in line.scenes[:scenes])}
    return lambda memory: memory.scene_id in past


def for_scene(line: Storyline, scene: Scene) -> RecallQuery:
    return RecallQuery(line.text(scene).strip() or scene.summary, known_after(line, line.numbers[scene.id]))


def for_turn(line: Storyline, messages: Sequence[Message], last_message_id: str) -> RecallQuery | None:
    """Returns what to recall for after a message, or None if the message is not among those given."""
    row = next((row for row, each in enumerate(messages) if each.id == last_message_id), None)
    if row is None:
        return None
    said = [each.text for each in messages[: row + 1] if not each.hidden][-MESSAGES_READ:]
    over = line.scenes_over_by(messages[row].chat_id, last_message_id)
    return RecallQuery("\n".join(said), known_after(line, over))
