"""A story and what is kept about it."""

from dataclasses import dataclass, field
from enum import StrEnum

from studio.lore.record import JsonObject, Record


@dataclass(frozen=True, slots=True, kw_only=True)
class Story(Record):
    name: str
    settings: JsonObject = field(default_factory=dict)  # such as the cap on its memories


@dataclass(frozen=True, slots=True, kw_only=True)
class StoryPart(Record):
    story_id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Extracted(StoryPart):
    """Something drawn from a scene's text, by the user or by a model."""

    # The digest of that text at the time. It is stale while the scene's differs; empty is never stale.
    basis: str = ""
    model: str = ""  # the model that wrote it; empty for the user
    passage: str = ""  # the words that it rests on


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene(Extracted):
    """Text of its own, or a range of a chat. What is drawn from it here is its summary."""

    place: float = 0
    name: str
    text: str = ""
    chat_id: str | None = None
    first_message_id: str | None = None
    last_message_id: str | None = None
    summary: str = ""


class EntityKind(StrEnum):
    CHARACTER = "character"
    OBJECT = "object"
    PLACE = "place"


class Category(StrEnum):
    LOCATION = "location"
    APPEARANCE = "appearance"
    POSSESSION = "possession"
    KNOWLEDGE = "knowledge"
    RELATIONSHIP = "relationship"
    STATUS = "status"
    ACTIVITY = "activity"
    POSTURE = "posture"
    PHYSICAL = "physical"
    EMOTIONAL = "emotional"


class Verb(StrEnum):
    SET = "set"  # replaces a cell's values; with no value, empties it
    ADD = "add"
    REMOVE = "remove"


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity(StoryPart):
    name: str
    kind: EntityKind = EntityKind.CHARACTER
    aliases: list[str] = field(default_factory=list)
    entry_id: str | None = None  # its lore entry
    state_entry_id: str | None = None  # the entry that its state was last written into


@dataclass(frozen=True, slots=True, kw_only=True)
class StateChange(Extracted):
    scene_id: str
    place: float = 0  # within its scene
    entity_id: str
    category: Category
    verb: Verb
    value: str
    message_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory(Extracted):
    scene_id: str | None = None  # None for one that belongs to no scene, and so is known in every scene
    topic: str = "general"
    text: str
    # UTC, as 2031-03-04T05:06:07.089Z, so that they sort as text.
    created: str = ""
    used: str = ""
    updated: str = ""
    archived: bool = False
    carried: JsonObject = field(default_factory=dict)  # what its file held beyond these


@dataclass(frozen=True, slots=True, kw_only=True)
class Embedding(Record):
    """A text's vector under one model. Its id is a digest of both, so a change to either finds none."""

    model: str
    data: bytes = field(repr=False)  # little-endian float32


@dataclass(frozen=True, slots=True, kw_only=True)
class Mind(StoryPart):
    name: str  # the character's
    impressions_size: int = 10
    mindspace_size: int = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class MindTurn(Extracted):
    """What was decided on one turn. The two lists are derived from these, never stored."""

    mind_id: str
    place: float = 0
    scene_id: str | None = None
    message_id: str | None = None  # the reply that it follows
    fills: list[str] = field(default_factory=list)  # added to the mindspace
    promotion: str = ""  # the oldest impression, reworded, if it was judged to last
    judged_id: str | None = None  # the turn whose impression that was
    replaces: int | None = None  # the row of the mindspace that the promotion takes
    impression: str = ""  # empty if the character was absent
