"""A chat in a text file: `Name: words`."""

import re
import textwrap

from studio.formats.chats.pasted_chat import named_turns
from studio.formats.chats.speakers import KnownNames, find_user
from studio.formats.codec import Codec, Container, Format, FormatError, OpenedFile
from studio.formats.io.files import check_lines
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.contents import Contents, Speakers

FORMAT = Format("text-chat", "Chat as plain text", (".txt",))
_SAMPLE = 100_000
_LONGEST_OPENING = 30  # lines
_INDENTED = re.compile(r"(?m)^(?:\t| {2,})(?=\S)")
# Forms, letters, logs and settings also have words before colons.
_FIELD_NAMES = frozenset({
    "name", "age", "gender", "sex", "species", "race", "height", "hair", "eyes", "appearance", "personality",
    "description", "title", "author", "keys", "key", "keywords", "content", "text", "tags", "type", "id",
    "version", "from", "to", "cc", "subject", "info", "debug", "error", "warn", "scenario", "occupation",
    "likes", "dislikes", "class", "level", "url", "path", "port", "format", "source", "file", "files",
    "copyright", "license", "comment",
})  # fmt: skip


def open_chat(source: OpenedFile) -> OpenedFile | None:
    """Where the text was given as a chat, one named line is enough."""
    text, known_names = source.document, source.known_names
    roles = (known_names or KnownNames()).roles
    # Indented lines are no evidence: code and settings are full of them.
    turns = named_turns(_INDENTED.sub("…", textwrap.dedent(text[:_SAMPLE])), roles)
    if (
        not turns
        or text.lstrip().startswith("---")
        or not _is_talk(turns, roles, expected=known_names is not None)
    ):
        return None
    check_lines(text)
    return source.holding(named_turns(text, roles))


def _is_talk(turns: list[tuple[str, str]], roles: dict[str, bool], *, expected: bool) -> bool:
    names = [name for name, _ in turns if name]
    speakers = {name.casefold() for name in names}
    if not any(words for name, words in turns if name):
        return False
    if sum(name.casefold() in _FIELD_NAMES and name.casefold() not in roles for name in names) * 3 >= len(
        names
    ):
        return False
    opening = "" if turns[0][0] else turns[0][1]
    if opening.count("\n") >= _LONGEST_OPENING and not expected:
        return False
    if any(name in roles for name in speakers) and (expected or len(names) > 1):
        return True
    if opening and not expected:
        return len(names) > len(speakers) > 1 and not any(map(str.islower, names))
    # In a talk of any length, someone speaks twice.
    return (expected and (not opening or len(names) > 1)) or (
        len(names) > 1 and (len(speakers) < len(names) or len(speakers) <= 3)
    )


def _read(source: OpenedFile) -> Contents:
    turns: list[tuple[str, str]] = source.document
    chat = Chat(name=source.stem)
    spellings = {name.casefold(): name for name, _ in reversed(turns)}
    if has_prompt := _opens_with_prompt(turns):
        source.notices.info("The opening “System” message is read as a prompt, and is not scanned.")
    messages = []
    for place, (written, words) in enumerate(turns):
        name = spellings[written.casefold()]
        hidden = place == 0 and has_prompt
        messages.append(
            Message(
                chat_id=chat.id,
                place=place,
                name=name,
                text=words,
                hidden=hidden,
                carried={"name": name, "mes": words},
            )
        )
    _check_user(messages, source.known_names or KnownNames())
    return Contents(
        format=FORMAT.name, transcripts=(Transcript(chat, tuple(messages)),), speakers=Speakers.NAMES_ONLY
    )


def _opens_with_prompt(turns: list[tuple[str, str]]) -> bool:
    """A “System” that speaks again, or that is the user's only partner, takes part in the story."""
    first, *later = (name.casefold() for name, _ in turns)
    return first == "system" and first not in later and len(set(later)) > 1


def _check_user(messages: list[Message], known_names: KnownNames) -> None:
    """A name that was asked for may rename the user, but only where it is plain who that is."""
    speakers = list(dict.fromkeys(each.name for each in messages if each.name and not each.hidden))
    strangers = [name for name in speakers if name.casefold() not in known_names.roles]
    user, _ = find_user(messages, known_names)
    if (
        known_names.user
        and len(strangers) > 1
        and user not in known_names.roles
        and known_names.user.casefold() != _first(user)
    ):
        listed = ", ".join(f"“{name}”" for name in speakers[:8])
        raise FormatError(
            f"nobody in this chat is called “{known_names.user}”. Give --user one of: {listed}."
        )


def _first(name: str | None) -> str:
    return (name or "").partition(" ")[0]


CODEC = Codec(FORMAT, _read, opens={Container.TEXT: open_chat})
