"""The tree as a Qt model. It asks for edits and never makes them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast, overload

from PySide6.QtCore import (
    QAbstractItemModel,
    QMimeData,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)

from studio.common.english import one_line
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.lore.tiers import Binding
from studio.project.edit import Change
from studio.ui.core.session import Session
from studio.ui.live.token_counts import TokenCounts
from studio.ui.tree.items import CARDS, TreeItem, TreeSection, build_tree, narrow, tally
from studio.ui.tree.search import Search
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import NO_INDEX, Index
from studio.workflows.tune.tuning import starred
from studio.workflows.wording import trigger_of

ROWS_MIME_TYPE = "application/x-lore-studio-rows"

# Bound once: looking an enum up costs more than the rest of data() does.
_DISPLAY, _EDIT, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole, Qt.ItemDataRole.ToolTipRole
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NAMED = _PLAIN | Qt.ItemFlag.ItemIsEditable
_CONTAINER = _NAMED | Qt.ItemFlag.ItemIsDragEnabled | Qt.ItemFlag.ItemIsDropEnabled
_FLAGS = {
    TreeSection: _PLAIN | Qt.ItemFlag.ItemIsDropEnabled,
    Book: _CONTAINER,
    Folder: _CONTAINER,
    Entry: _NAMED | Qt.ItemFlag.ItemIsDragEnabled | Qt.ItemFlag.ItemNeverHasChildren,
    Card: _NAMED,
    Persona: _NAMED,
}


class LoreModel(QAbstractItemModel):
    rename_requested = Signal(object, str)  # the item, and its new name
    drop_requested = Signal(object, object, object, bool)  # items, onto, before (or None), whether to copy
    looks_changed = Signal()  # totals or dimming, anywhere
    record_changed = Signal(str)  # an id; only its rows, and the totals above them, look different

    def __init__(self, session: Session, tokens: TokenCounts, parent: QObject) -> None:
        super().__init__(parent)
        self.search = Search()
        self.starred = starred(session.library)
        self._session, self._tokens = session, tokens
        self._build()
        session.changed.connect(self._note_change)
        tokens.changed.connect(self._tally)

    def item_at(self, index: Index) -> TreeItem:
        return cast(TreeItem, index.internalPointer()) if index.isValid() else self.root

    def index_of(self, item: TreeItem) -> QModelIndex:
        return self.createIndex(item.row, 0, item) if item.parent else NO_INDEX

    def items_of(self, subject_id: str) -> list[TreeItem]:
        return [item for item in self._items.get(subject_id, ()) if item.is_shown]

    def items_with_keys(self, keys: Sequence[str]) -> list[TreeItem]:
        """Returns the same rows, or else other rows of their records."""
        rows = ((key, self.items_of(key.partition("/")[2])) for key in keys)
        return [next((item for item in items if item.key == key), items[0]) for key, items in rows if items]

    def set_search(self, search: Search) -> None:
        if search != self.search:
            self.beginResetModel()
            self.search = search
            self._narrow()
            self.endResetModel()

    def index(self, row: int, column: int, parent: Index = NO_INDEX) -> QModelIndex:
        # Qt calls this and flags() for every row whenever it lays the tree out, so they are kept short.
        children = (parent.internalPointer() or self.root).children
        return (
            self.createIndex(row, 0, children[row]) if column == 0 and 0 <= row < len(children) else NO_INDEX
        )

    @overload
    def parent(self) -> QObject | None: ...
    @overload
    def parent(self, child: Index) -> QModelIndex: ...
    def parent(self, child: Index | None = None) -> QObject | QModelIndex | None:
        if child is None:
            return QObject.parent(self)
        return self.index_of(self.item_at(child).parent or self.root)

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return len(self.item_at(parent).children)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        item = index.internalPointer()
        return Qt.ItemFlag.NoItemFlags if item is None else _FLAGS[type(item.subject)]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if not index.isValid():
            return None
        if role == _DISPLAY:
            return self.item_at(index).name
        if role == _EDIT:
            item = self.item_at(index)
            return item.subject.get(fields.TITLE) if isinstance(item.subject, Entry) else item.name
        return tooltip(_hint(self.item_at(index))) if role == _TOOLTIP else None

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if role == _EDIT and index.isValid() and value != self.data(index, _EDIT):
            self.rename_requested.emit(self.item_at(index), str(value))
        return False

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction | Qt.DropAction.CopyAction

    def mimeTypes(self) -> list[str]:
        return [ROWS_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data = QMimeData()
        keys = [item.key for item in self.in_tree_order([self.item_at(index) for index in indexes])]
        data.setData(ROWS_MIME_TYPE, json.dumps(keys).encode())
        return data

    def canDropMimeData(
        self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: Index
    ) -> bool:
        dragged, target = self._dragged(data), self.item_at(parent)
        if not dragged or not parent.isValid():
            return False
        if all(isinstance(item.subject, Book) for item in dragged):
            return isinstance(target.subject, TreeSection) and target.subject != CARDS
        ids = {item.subject.id for item in dragged}
        around: TreeItem | None = target
        while around and around.subject.id not in ids:
            around = around.parent
        are_nodes = all(isinstance(item.subject, Entry | Folder) for item in dragged)
        return are_nodes and isinstance(target.subject, Book | Folder) and around is None

    def dropMimeData(
        self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: Index
    ) -> bool:
        if not self.canDropMimeData(data, action, row, column, parent):
            return False
        target = self.item_at(parent)
        before = target.children[row] if 0 <= row < len(target.children) else None
        self.drop_requested.emit(self._dragged(data), target, before, action == Qt.DropAction.CopyAction)
        return True

    def in_tree_order(self, items: Sequence[TreeItem]) -> list[TreeItem]:
        if len(items) < 2:
            return list(items)
        chosen = set(items)
        return [item for item in self.root.walk() if item in chosen]

    def _dragged(self, data: QMimeData) -> list[TreeItem]:
        keys = json.loads(bytes(data.data(ROWS_MIME_TYPE).data()) or b"[]")
        return self.items_with_keys(keys)

    def _build(self) -> None:
        # Qt may still hold indexes into the old rows until the event that caused this has ended.
        self._previous_root = getattr(self, "root", None)
        self.root: TreeItem = build_tree(self._session.library)
        self._items: dict[str, list[TreeItem]] = defaultdict(list)
        for item in self.root.walk(hidden_too=True):
            self._items[item.subject.id].append(item)
        self._narrow()

    def _narrow(self) -> None:
        narrow(self.root, self.search, self._session.library)
        tally(self.root, self._tokens.counts)

    def _tally(self) -> None:
        tally(self.root, self._tokens.counts)
        if len(self._tokens.last_counted) == 1:
            self.record_changed.emit(*self._tokens.last_counted)
        else:
            self.looks_changed.emit()

    def _note_change(self, change: Change) -> None:
        self.starred = starred(self._session.library)
        if any(_reshapes_tree(*pair) for pair in change.pairs):
            self.beginResetModel()
            self._build()
            self.endResetModel()
            return
        was_switched = False
        for _, after in change.pairs:
            if isinstance(after, Entry | Folder | Book | Card | Persona):
                for item in self._items.get(after.id, ()):
                    switch = item.switch
                    item.stand_for(after)
                    was_switched |= switch != item.switch
            if isinstance(after, Card | Persona | Chat):
                self._rename_owner(after)
        if was_switched:
            tally(self.root, self._tokens.counts)
        if len(change.pairs) == 1 and isinstance(entry := change.pairs[0][1], Entry) and not was_switched:
            self.record_changed.emit(entry.id)
        else:
            self.looks_changed.emit()

    def _rename_owner(self, owner: Card | Persona | Chat) -> None:
        for section in self.root.held:
            for item in section.held:
                if item.binding and item.binding.owner_id == owner.id:
                    item.note = owner.name


def _reshapes_tree(before: Record | None, after: Record | None) -> bool:
    if isinstance(before, Entry | Folder) and isinstance(after, Entry | Folder):
        return (before.book_id, before.folder_id, before.place) != (
            after.book_id,
            after.folder_id,
            after.place,
        )
    if before is None or after is None:
        return isinstance(before or after, Entry | Folder | Book | Card | Persona | Binding)
    return isinstance(after, Binding)


def _hint(item: TreeItem) -> str:
    if isinstance(item.subject, Entry):
        text = one_line(item.subject.get(fields.CONTENT))
        return f"{one_line(item.name)}\nFires on: {one_line(trigger_of(item.subject))}\n{text}".strip()
    return f"{item.name} · {item.note}" if item.note else item.name
