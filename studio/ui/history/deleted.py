"""Recently deleted."""

import asyncio
from collections.abc import Sequence

import shiboken6
from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.continuity.records import Entity, Memory, Mind, Scene, Story, StoryPart
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.project.history.deletions import Deletion, name_of, read_deleted
from studio.project.records import Snapshot
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.diff.diff_view import DiffView
from studio.ui.widgets.basics import ElidedLabel, column, frame, label
from studio.ui.widgets.dialogs import MessageDialog, WideDialog, answer_of, side_by_side
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.history.restoring import moment, read_with_parents, restore_deleted, tally
from studio.workflows.merge.text_diff import FieldChange

_MOST_PREVIEWED = 60
_ICONS: dict[type[Record], str] = {
    Book: "book", Folder: "folder-simple", Card: "identification-card", Persona: "user", Chat: "chats",
    Message: "chat-text", Snapshot: "camera", Story: "film-strip", Scene: "film-strip", Entity: "user",
    Memory: "brain", Mind: "brain",
}  # fmt: skip
_COLUMNS = (
    Column[Deletion](
        "What",
        lambda each: f"Part of {each.title}" if len(each.missing) < each.size else each.title,
        symbol=lambda each: (_ICONS.get(each.kind, "file-text"), "muted"),
    ),
    Column[Deletion]("Kind", lambda each: each.kind.__name__, widest="Snapshot", role=lambda _: "muted"),
    Column[Deletion]("Deleted", lambda d: moment(d.at), widest="30 May 2000, 00:00", order=lambda d: -d.id),
)


class DeletedDialog(WideDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Recently deleted")
        self._session = session
        self.table: SortedTable[Deletion] = SortedTable("Deletions", lambda each: each.id)
        self.table.show_columns(_COLUMNS)
        self.preview = DiffView("Preview")
        self.caption = ElidedLabel(look="muted")
        self.note = ElidedLabel("Things stay here until you delete them permanently.", "muted")
        self.empty = EmptyState(
            "trash", "Nothing is deleted", "What you delete or cut can be brought back here."
        )
        self.restore = self.add_button("Restore", lambda: session.tasks.start(self._restore()))
        self.restore.setDefault(True)
        self.erase = self.add_button("Delete permanently…", self._erase_chosen, aside=True)
        self.erase_all = self.add_button("Delete all permanently…", self._erase_everything, aside=True)
        self.add_close()
        self._panes = side_by_side(self.table, frame(column(self.caption, self.preview)))
        body = column(self._panes, self.empty)
        self.fill(label("Recently deleted", "heading"), self.note, body, grow=body)
        self.table.picked.connect(self._follow_selection)
        self._previewing = LatestJob(self, session, self._show_preview)
        self.finished.connect(self._previewing.stop)
        self._reload()
        self.table.setFocus()

    def _reload(self) -> None:
        found = self._session.project.deleted()
        self.table.show_items(found, or_first=True)
        self._panes.setVisible(bool(found))
        self.empty.setVisible(not found)
        self.erase_all.setEnabled(bool(found))
        self._follow_selection()

    def _follow_selection(self) -> None:
        for each in (self.restore, self.erase):
            each.setEnabled(self.table.current is not None)
        self._previewing.restart()

    async def _show_preview(self) -> None:
        if (deletion := self.table.current) is None:
            return
        records = (await asyncio.to_thread(read_deleted, self._session.project.path, deletion)).records
        shown = [
            (each.name if isinstance(each, Message) else name_of(each), text)
            for each in records
            if (text := _text_of(each))
        ]
        cause = f" ({deletion.label})" if deletion.label else ""
        self.caption.setText(tally(records) + cause)
        changes = [FieldChange(one_line(name, 60), text, text) for name, text in shown[:_MOST_PREVIEWED]]
        if len(shown) > _MOST_PREVIEWED:
            more = f"and {len(shown) - _MOST_PREVIEWED:,} more"
            changes.append(FieldChange("…", more, more))
        self.preview.show_changes(changes)

    async def _restore(self) -> None:
        session = self._session
        if deletion := self.table.current:
            self.restore.setEnabled(False)
            deleted_part = await asyncio.to_thread(
                read_with_parents, session.project.path, deletion, self.table.rows.items
            )
            edit = restore_deleted(session.library, deletion, deleted_part)
            if is_restored := await session.apply(edit):
                shown = (
                    each for each in edit.put if each.id in deletion.missing and type(each) is deletion.kind
                )
                if (first := next(shown, None)) and isinstance(
                    first, Book | Folder | Entry | Card | Persona | Story | StoryPart
                ):
                    session.navigator.to_record.emit(first.id)
            if shiboken6.isValid(self):
                self.note.setText(f"Restored “{deletion.title}”." if is_restored else "It was not restored.")
                self._reload()
                self.table.setFocus()

    def _erase_chosen(self) -> None:
        if deletion := self.table.current:
            self._session.tasks.start(
                self._erase(
                    [deletion],
                    f"“{one_line(deletion.title, 80)}” will be removed from the project, with its history.",
                )
            )

    def _erase_everything(self) -> None:
        doomed = self.table.rows.items
        self._session.tasks.start(
            self._erase(
                doomed,
                f"Everything here, {counted(len(doomed), 'deletion')}, "
                "will be removed from the project, with its history.",
            )
        )

    async def _erase(self, doomed: Sequence[Deletion], warning: str) -> None:
        message = f"{warning} This cannot be undone."
        if await confirm(self, "Delete permanently?", message, "Delete permanently"):
            self._session.project.delete_for_good(doomed)
            self._reload()


def _text_of(record: Record) -> str:
    match record:
        case Entry():
            return record.get(fields.CONTENT) or "No text"
        case Card():
            return record.text("description") or "No description"
        case Persona():
            return record.description or "No description"
        case Message() | Memory():
            return record.text
        case Scene():
            return record.summary or record.text
        case Snapshot():
            return f"A snapshot of {counted(record.entry_count, 'entry')}"
    return type(record).__name__ if isinstance(record, Book | Folder | Chat) else ""


async def confirm(parent: QWidget, title: str, message: str, deed: str) -> bool:
    """Asks to confirm a deed that cannot be undone. Enter does not confirm it."""
    dialog = MessageDialog(parent, title, message, "danger")
    accept = dialog.add_accept(deed)
    accept.setDefault(False)
    accept.setAutoDefault(False)
    dialog.buttons.buttons()[-1].setFocus()
    return bool(await answer_of(dialog))
