"""Importing a chat again, once it has grown, without undoing what the user did to it here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from studio.common.english import counted
from studio.formats.io.json_text import digest
from studio.formats.sillytavern.chat_file import (
    FURTHER_TURNS,
    chat_note,
    further_turns,
    imported_note,
    imported_text,
    was_imported_hidden,
    with_further_turns,
    with_note,
)
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.record import JsonObject
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import DeletedMessages

PASTED = "lore_studio_pasted"  # marks a line of a chat file that the user added by hand


def as_imported(messages: Sequence[Message]) -> list[Message]:
    """The chat as its file last had it: without what the user has added or reworded here."""
    return [replace(each, text=imported_text(each)) for each in messages if not _is_added(each)]


def note_deletion(library: Library, message: Message) -> Edit:
    """Goes with the deletion, so that updating the chat from its file does not bring the message back."""
    if _is_added(message):
        return Edit("")
    chat_id = message.chat_id
    noted = {**_deleted_from(library, chat_id), message.id: [_fingerprint(message), message.place]}
    return Edit("", [DeletedMessages(id=DeletedMessages.id_for(chat_id), owner_id=chat_id, messages=noted)])


def without_deleted(
    library: Library, chat_id: str, new: Sequence[Message]
) -> tuple[list[Message], list[str]]:
    """A file's messages, less those that the user deleted from this chat; and a notice that says so."""
    noted = _deleted_from(library, chat_id)
    deleted = [each for message_id, each in noted.items() if library.record(message_id) is None]
    if not deleted:
        return list(new), []
    left = {each.id: (_fingerprint(each), each) for each in new}
    present = Counter(map(_fingerprint, as_imported(library.transcript(chat_id).messages)))
    for mark, place in deleted:
        # Messages can be alike, and the deleted one may have gone from the file too.
        alike = sorted((abs(each.place - place), each.id) for own, each in left.values() if own == mark)
        if len(alike) > present[mark]:
            del left[alike[0][1]]
    dropped = len(new) - len(left)
    notice = f"The chat stays without {counted(dropped, 'message')} that you deleted here."
    return [each for _, each in left.values()], [notice] * bool(dropped)


def keeping_own(old: Sequence[Message], new: Sequence[Message]) -> tuple[list[Message], list[str]]:
    """`new`, which has the old ids, with the user's changes kept; and notices that say so.

    Added messages go last, so that the turns before them stay those of the real chat.
    """
    by_id = {each.id: each for each in new}
    last, reworded, hidden = [], 0, 0
    for mine in old:
        theirs = by_id.get(mine.id)
        if (
            theirs
            and theirs.hidden != mine.hidden
            and was_imported_hidden(theirs) == was_imported_hidden(mine)
        ):
            theirs = by_id[mine.id] = replace(theirs, hidden=mine.hidden)
            hidden += 1
        if theirs and further_turns(mine):
            theirs = by_id[mine.id] = with_further_turns(theirs, further_turns(mine))
        if _is_added(mine):
            last.append(mine)
        elif mine.text == imported_text(mine) or (theirs and theirs.text == mine.text):
            continue
        elif theirs and theirs.text == imported_text(mine):
            by_id[mine.id] = replace(theirs, text=mine.text)
            reworded += 1
        else:  # reworded here, and changed or removed there
            copy = Message(chat_id=mine.chat_id, name=mine.name, text=mine.text, is_user=mine.is_user)
            last.append(copy if theirs else replace(copy, id=mine.id))
    start = new[-1].place + 1 if new else 0
    kept = (
        (len(last), "The chat keeps {} that you wrote here, at its end."),
        (reworded, "The chat keeps your wording of {}. Replays use your version."),
        (hidden, "The chat keeps {} hidden or shown as you chose here."),
    )
    return (
        [*by_id.values(), *(replace(each, place=start + row) for row, each in enumerate(last))],
        [sentence.format(counted(number, "message")) for number, sentence in kept if number],
    )


def keeping_note(old: Chat | None, new: Chat) -> tuple[Chat, list[str]]:
    """`new`, with the author's note as the user edited it here; and a notice that says so."""
    if old is None or chat_note(old) in (imported_note(old), chat_note(new)):
        return new, []
    mine, was = chat_note(old), imported_note(old)
    edited = {key for key in {*mine, *was} if mine.get(key) != was.get(key)}
    note = {key: value for key, value in chat_note(new).items() if key not in edited}
    note |= {key: value for key, value in mine.items() if key in edited}
    return with_note(new, note), ["The chat keeps your changes to its author’s note."]


def _is_added(message: Message) -> bool:
    return message.carried.keys() <= {FURTHER_TURNS} or PASTED in message.carried


def _deleted_from(library: Library, chat_id: str) -> JsonObject:
    noted = library.owned(DeletedMessages, chat_id)
    return noted.messages if noted else {}


def _fingerprint(message: Message) -> str:
    return digest([message.name, imported_text(message)])


def grown_into(old: Transcript, new: Transcript) -> list[Message] | None:
    """The new messages under the old ones' ids, if `new` is the same chat carried on; else None.

    A few messages may have been reworded or swiped meanwhile. If any has gone, it counts as another chat,
    so that an import never removes anything.
    """
    before, after = ([(each.name, each.text) for each in chat.messages] for chat in (old, new))
    ids: dict[int, str] = {}
    unchanged = 0
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end - old_start > new_end - new_start:
            return None
        ids.update((new_start + row, each.id) for row, each in enumerate(old.messages[old_start:old_end]))
        unchanged += (old_end - old_start) * (kind == "equal")
    if unchanged * 2 <= len(old.messages):
        return None
    return [
        replace(message, id=ids.get(row, message.id), chat_id=old.chat.id)
        for row, message in enumerate(new.messages)
    ]
