"""A story's memories as a list, most recently used first, which can be capped as in Tavern Harness."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from studio.common.errors import StudioError
from studio.continuity.records import Memory, Story

GENERAL = "general"
# With Tavern Harness's own labels, which are searched too.
TOPICS = {
    "user_preference": "用户偏好",
    "world": "世界设定",
    "plot": "剧情进展",
    "agreement": "约定",
    GENERAL: "其他",
}
DEFAULT_CAP, LEAST_CAP, MOST_CAP = 80, 5, 1000
NEARLY_FULL, ALMOST_OUT = 0.8, 0.9
MOST_AT_RISK = 5
_TICK = timedelta(milliseconds=1)


@dataclass(frozen=True, slots=True)
class ListSettings:
    capped: bool = False
    cap: int = DEFAULT_CAP
    auto_show: bool = True

    @classmethod
    def of(cls, story: Story) -> "ListSettings":
        stored = story.settings.get("memory_list", {})
        return cls(stored.get("capped", False), stored.get("cap", DEFAULT_CAP), stored.get("auto_show", True))

    def stored_in(self, story: Story) -> Story:
        stored = {"capped": self.capped, "cap": self.cap, "auto_show": self.auto_show}
        return replace(story, settings={**story.settings, "memory_list": stored})

    @property
    def limit(self) -> int | None:
        return self.cap if self.capped else None


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def moment_of(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def file_id(memory: Memory) -> str:
    """Returns its id in memories.jsonl."""
    return str(memory.carried.get("id") or f"m{memory.id}")


def by_recency(memories: Iterable[Memory]) -> list[Memory]:
    """Sorts the memories by their last use, and leaves out archived ones."""
    kept = sorted((each for each in memories if not each.archived), key=file_id)
    return sorted(kept, key=lambda each: each.used, reverse=True)


def at_risk(memories: Iterable[Memory], limit: int | None) -> list[Memory]:
    """Returns the next to be forgotten, stalest first, once the list is nearly full."""
    kept = by_recency(memories) if limit else []
    return kept[::-1][:MOST_AT_RISK] if limit and len(kept) >= NEARLY_FULL * limit else []


def matches(memory: Memory, query: str) -> bool:
    """An id counts only as a whole, or "m" would find everything."""
    query = query.strip().casefold()
    return (
        query in memory.text.casefold()
        or query in (memory.topic.casefold(), memory.topic.casefold().replace("_", " "))
        or query in TOPICS.get(memory.topic, "")
        or query == file_id(memory).casefold()
    )


class MemoryList:
    """A working copy. `save` gives the records that differ, having forgotten what no longer fits."""

    def __init__(self, memories: Iterable[Memory], limit: int | None, now: datetime | None = None) -> None:
        self._all = {each.id: each for each in memories}
        self._by_text = {each.text: each.id for each in self._all.values() if each.archived}
        self._by_text.update((each.text, each.id) for each in self._all.values() if not each.archived)
        self._changed: dict[str, Memory] = {}
        self._limit = limit
        self._now = now or datetime.now(UTC)
        # A use must come first even within one millisecond, or after a file from a clock that ran fast.
        latest = moment_of(max((each.used for each in self._all.values()), default=""))
        self._clock = max(self._now - _TICK, latest) if latest and latest.year < 9999 else self._now - _TICK

    @property
    def kept(self) -> list[Memory]:
        return by_recency(self._all.values())

    def store(self, new: Memory) -> Memory:
        """If its text is there already, that memory is refreshed instead, and keeps its topic."""
        text = _required(new.text)
        if (twin := self._all.get(self._by_text.get(text, ""))) and twin.text == text:
            return self.touch([twin])[0]
        topic = new.topic.strip() or GENERAL
        return self.put(replace(new, text=text, topic=topic, created=stamp(self._now), used=self._tick()))

    def put(self, memory: Memory) -> Memory:
        """Adds a memory as it is, with its own times."""
        self._all[memory.id] = self._changed[memory.id] = memory
        self._by_text[memory.text] = memory.id
        return memory

    def touch(self, memories: Sequence[Memory]) -> list[Memory]:
        """Moves memories to the front, in their present order. Archived ones come back."""
        ordered = by_recency(replace(self._all[each.id], archived=False) for each in memories)
        return [self.put(replace(each, used=self._tick())) for each in reversed(ordered)][::-1]

    def search(self, query: str, limit: int = 20, *, touch: bool = True) -> list[Memory]:
        hits = [each for each in self.kept if query.strip() and matches(each, query)][:limit]
        return self.touch(hits) if touch else hits

    def update(self, changed: Memory) -> Memory:
        text, topic = _required(changed.text), changed.topic.strip() or GENERAL
        return self.put(replace(changed, text=text, topic=topic, updated=stamp(self._now), used=self._tick()))

    def forget(self, memories: Iterable[Memory]) -> None:
        for each in memories:
            self.put(replace(self._all[each.id], archived=True))

    def save(self) -> list[Memory]:
        if self._limit is not None:
            self.forget(self.kept[self._limit :])
        return list(self._changed.values())

    def _tick(self) -> str:
        self._clock += _TICK
        return stamp(self._clock)


def _required(text: str) -> str:
    if not text.strip():
        raise StudioError("A memory needs some text. To remove one, forget it.")
    return text.strip()
