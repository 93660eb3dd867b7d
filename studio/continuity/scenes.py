"""A story's scenes in order, with their texts."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from studio.continuity.records import Extracted, Scene, Story
from studio.lore.chat import Message


class Storyline:
    """Made anew after any change to the story's scenes or to their chats."""

    def __init__(
        self, story: Story, scenes: Sequence[Scene], chat_messages: Callable[[str], Sequence[Message]]
    ) -> None:
        self.story = story
        self.scenes = sorted(scenes, key=lambda scene: scene.place)
        self.numbers = {scene.id: number for number, scene in enumerate(self.scenes)}
        self.chats = {each.chat_id: chat_messages(each.chat_id) for each in self.scenes if each.chat_id}
        self._digests: dict[str, str] = {}

    def span(self, scene: Scene) -> range:
        """Returns the rows of its chat that it covers.

        A written scene, or one whose messages went, has none.
        """
        first, last = (self._rows.get(each or "") for each in (scene.first_message_id, scene.last_message_id))
        return range(0) if first is None or last is None else range(first, last + 1)

    def messages(self, scene: Scene) -> list[Message]:
        span = self.span(scene)
        return [
            each
            for each in self.chats.get(scene.chat_id or "", ())[span.start : span.stop]
            if not each.hidden
        ]

    def text(self, scene: Scene) -> str:
        if scene.chat_id is None:
            return scene.text
        return "\n\n".join(f"{each.name}: {each.text}" for each in self.messages(scene))

    def basis(self, scene_id: str | None) -> str:
        """Returns what something drawn from the scene now should record as its basis."""
        if scene_id is None or scene_id not in self.numbers:
            return ""
        if scene_id not in self._digests:
            self._digests[scene_id] = _digest(self.text(self.scenes[self.numbers[scene_id]]))
        return self._digests[scene_id]

    def is_stale(self, drawn: Extracted, scene_id: str | None) -> bool:
        return bool(drawn.basis) and scene_id is not None and drawn.basis != self.basis(scene_id)

    def scenes_over_by(self, chat_id: str, message_id: str) -> int:
        """Returns how many scenes, from the first, lie wholly in the past once that message has been said.

        Other scenes count from the start of the chat's next scene, or always if the chat has no scene.
        """
        row = self._rows.get(message_id, -1)
        for number, scene in enumerate(self.scenes):
            span = self.span(scene)
            if scene.chat_id == chat_id and span and span[-1] > row:
                return number if span[0] <= row else self._after_last_of(chat_id, number)
        return self._after_last_of(chat_id, len(self.scenes))

    def _after_last_of(self, chat_id: str, end: int) -> int:
        """Other scenes between two of a chat's, or after its last, may not have happened yet."""
        own = [number for number, scene in enumerate(self.scenes[:end]) if scene.chat_id == chat_id]
        return own[-1] + 1 if own else end

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {each.id: row for messages in self.chats.values() for row, each in enumerate(messages)}


@lru_cache(maxsize=1024)
def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
