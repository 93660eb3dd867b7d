"""Names what an install holds."""

from dataclasses import dataclass
from typing import Any, Self

from studio.formats.io.json_text import object_at, text_at, texts_at
from studio.formats.sillytavern.group_file import group_set_up
from studio.formats.sillytavern.settings import PersonaRef, stem_of
from studio.lore.record import JsonObject


@dataclass(frozen=True)
class BookRef:
    name: str


@dataclass(frozen=True)
class CharacterRef:
    avatar: str  # its file's name, which is its identity
    name: str


@dataclass(frozen=True, eq=False)
class Group:
    id: str
    name: str
    members: tuple[str, ...]  # avatars
    chat_names: tuple[str, ...]
    document: JsonObject

    @classmethod
    def of(cls, document: dict[str, Any]) -> Self:
        chats = document.get("chats")
        names = [*(chats if isinstance(chats, list) else ()), document.get("chat_id")]
        return cls(
            str(document.get("id")),
            text_at(document, "name") or "Group",
            tuple(texts_at(document, "members")),
            tuple(dict.fromkeys(str(name) for name in names if name)),
            document,
        )

    @property
    def set_up(self) -> JsonObject:
        return group_set_up(self.document)

    def metadata_of(self, chat_name: str) -> JsonObject:
        """Older group chats have no header; the group keeps it for them."""
        if str(self.document.get("chat_id")) == chat_name:
            return object_at(self.document, "chat_metadata")
        return object_at(object_at(self.document, "past_metadata"), chat_name)


@dataclass(frozen=True)
class ChatRef:
    name: str  # its file's, without the ending
    owner: CharacterRef | Group
    at: float | None = None  # when it was last written, in Unix seconds
    last_message: str = ""

    @property
    def path(self) -> tuple[str, ...]:
        """Returns the file's path inside a user's folder."""
        if isinstance(self.owner, Group):
            return "group chats", f"{self.name}.jsonl"
        return "chats", stem_of(self.owner.avatar), f"{self.name}.jsonl"


Ref = ChatRef | CharacterRef | PersonaRef | BookRef


@dataclass(frozen=True)
class InstallListing:
    chats: list[ChatRef]  # newest first
    characters: list[CharacterRef]
    personas: list[PersonaRef]
    books: list[BookRef]
