"""What a file held and what an export loses, in the words that the window and the command line share."""

from collections.abc import Sequence

from studio.common.english import counted
from studio.common.errors import Notice, NoticeKind
from studio.continuity.records import Story
from studio.formats import registry
from studio.formats.codec import Rendered
from studio.lore.book import Lorebook
from studio.lore.chat import Transcript
from studio.lore.contents import Contents
from studio.project.library import Library
from studio.workflows.files.exporting import ExportPlan, card_holding
from studio.workflows.tree.books import left_outside

_MOST_NAMED = 3
NOTHING_LOST = Notice("Nothing is lost in this format.")  # only where there is no other notice at all


def summary_of(contents: Contents, verb: str, chats: Sequence[str] | None = None) -> str:
    """`chats` are phrases to use in place of those for the file's chats."""
    chats = [*map(chat_phrase, contents.transcripts)] if chats is None else chats
    found = [
        *(f"the card “{card.name}”" for card in contents.cards),
        *map(_book_phrase, contents.lorebooks),
        *(f"the story “{each.name}”" for each in contents.story if isinstance(each, Story)),
        *(chats if len(chats) <= _MOST_NAMED else [counted(len(chats), "chat")]),
    ]
    repairs = sum(notice.kind is NoticeKind.REPAIR for notice in contents.notices)
    repaired = f" Made {counted(repairs, 'repair')}." if repairs else ""
    return f"{verb} {' and '.join(found)} ({registry.format_named(contents.format).label}).{repaired}"


def export_warnings(library: Library, plan: ExportPlan, rendered: Rendered) -> list[Notice]:
    """Returns all that the user should know before an export."""
    others = left_outside(library, plan.export.card, plan.subject_id) if plan.export.card else []
    texts = [
        f"A card holds one book, so “{book.name}”, which is bound to it, is left out." for book in others
    ]
    lorebook = plan.export.lorebook
    if lorebook and not plan.format.holds_card and (card := card_holding(library, lorebook.book.id)):
        texts.append(f"This format holds only the book, not the card “{card.name}” around it.")
    if lorebook and (origin := registry.import_only_origin(lorebook.book)):
        texts.append(
            f"Settings that only its first format ({origin.label}) knows have no effect in this one."
        )
    return [*rendered.notices, *(Notice(text, NoticeKind.LOSS) for text in texts)]


def chat_phrase(transcript: Transcript) -> str:
    return f"the chat “{transcript.chat.name}” with {counted(len(transcript.messages), 'message')}"


def _book_phrase(lorebook: Lorebook) -> str:
    name, entries = lorebook.book.name, counted(len(lorebook.entries), "entry")
    if lorebook.folders:
        return f"“{name}” with {entries} in {counted(len(lorebook.folders), 'folder')}"
    return f"“{name}” with {entries}"
