"""What can be done to the selected memories."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.continuity.records import Memory
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.ui.core.edit_result import EditResult
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.memories.table import MemoryTable
from studio.ui.widgets.basics import label, tool_button
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.menus import action
from studio.ui.widgets.text import LineBox
from studio.workflows.story import stories
from studio.workflows.story.memories import memories, memory_lore

Chosen = Sequence[Memory]


class MemoryActions(QObject):
    def __init__(self, session: Session, focus: StoryFocus, table: MemoryTable) -> None:
        super().__init__(table)
        self._session, self._focus, self._table = session, focus, table
        self._library = library = session.library
        self.confirm = self._edit("Still true", "check", lambda chosen: stories.confirm(library, chosen))
        self.touch = self._edit(
            "Mark as used", "arrow-line-up", lambda chosen: memories.touch(library, chosen)
        )
        self.move_here = self._edit("Move to the current scene", "film-strip", self._move_here)
        self.unplace = self._edit(
            "Use it in every scene", "infinity", lambda chosen: memories.move(library, chosen, None)
        )
        self.to_lore = action(
            self, "Make a lore entry…", lambda: session.tasks.start(self._make_entry()), icon_name="book-open"
        )
        self.forget = self._edit("Forget", "archive", memories.forget, "Forgot")
        self.restore = self._edit(
            "Restore", "arrow-counter-clockwise", lambda chosen: memories.touch(library, chosen)
        )
        self.delete = self._edit("Delete permanently", "trash", memories.delete, "Deleted")
        self._for_kept = (self.confirm, self.touch, self.move_here, self.unplace, self.to_lore, self.forget)
        self._buttons = {each: self._button(each) for each in (*self._for_kept, self.restore, self.delete)}
        self.buttons = list(self._buttons.values())
        self.forget.setShortcut(Qt.Key.Key_Delete)
        self.forget.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        table.addActions(list(self._buttons))
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def offer(self, *, archive: bool) -> None:
        chosen, line, scene = self._table.selected(), self._focus.line, self._focus.scene
        applies = {
            self.confirm: line and any(line.is_stale(each, each.scene_id) for each in chosen),
            self.move_here: scene and any(each.scene_id != scene.id for each in chosen),
            self.unplace: any(each.scene_id for each in chosen),
            self.to_lore: len(chosen) == 1,
        }
        for each, button in self._buttons.items():
            each.setVisible((each in self._for_kept) != archive)
            each.setEnabled(bool(applies.get(each, chosen)))
            button.setVisible(each.isVisible())
            button.setEnabled(each.isEnabled())

    def apply(self, edit: Edit, news: str = "") -> EditResult:
        """Says so if the cap pushes anything out."""
        if not news and (lost := memories.pushed_out(self._library, edit)):
            named = f"“{one_line(lost[0].text, 60)}”" if len(lost) == 1 else counted(len(lost), "memory")
            news = f"The list is full, so {named} went to Forgotten."
        if not news:
            return self._session.apply(edit)
        return self._session.apply_and_offer_undo(edit, news)

    def _edit(self, text: str, icon_name: str, make: Callable[[Chosen], Edit], did: str = "") -> QAction:
        def run() -> None:
            if chosen := self._table.selected():
                self.apply(make(chosen), did and f"{did} {counted(len(chosen), 'memory')}.")

        return action(self, text, run, icon_name=icon_name)

    def _button(self, command: QAction) -> QToolButton:
        made = tool_button("check", command.text(), command.trigger)
        made.setIcon(command.icon())
        if command in (self.restore, self.delete):
            made.setText(command.text())
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return made

    def _move_here(self, chosen: Chosen) -> Edit:
        scene = self._focus.scene
        return memories.move(self._library, chosen, scene.id if scene else None)

    async def _make_entry(self) -> None:
        memory, library, resolved = self._table.selected()[0], self._library, self._session.resolved
        if not (books := library.all(Book)):
            raise StudioError("There is no book to put the entry in. Make one first.")
        dialog = Dialog(self._table, "Make a lore entry")
        title, keys, book = LineBox("Title"), KeyChips("Keys"), Chooser("Book")
        title.show_text(memory_lore.title_for(memory))
        keys.show_keys(memory_lore.keys_for(library, memory, (resolved.user_name, resolved.character_name)))
        book.offer(
            [(each.id, each.name) for each in books], (resolved.card and resolved.card.book_id) or books[0].id
        )
        accept = dialog.add_accept("Make the entry")
        accept.setEnabled(bool(keys.keys()))
        keys.edited.connect(lambda typed: accept.setEnabled(bool(typed)))
        advice = label(
            "Recall can miss a memory. An entry fires whenever one of its keys is in the chat.",
            "muted",
            wrap=True,
        )
        dialog.fill(advice, label("Title"), title, label("Keys"), keys, label("Book"), book)
        if await answer_of(dialog):
            edit = memory_lore.to_entry(
                library, memory, books[book.currentIndex()], title.text(), keys.keys()
            )
            made = next(each for each in edit.put if isinstance(each, Entry) and not library.record(each.id))
            if self._session.apply(edit):
                offer = ("Open it", lambda: self._session.navigator.to_record.emit(made.id))
                self._session.announce(f"Made the entry “{made.label}”.", offer=offer, fleeting=True)
