"""The tree itself. It keeps its open folders, selection and place while the model is rebuilt."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTreeView

from studio.lore.book import Book, Folder
from studio.lore.card import Card
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.ui.tree.delegate import RowDelegate
from studio.ui.tree.items import TreeItem
from studio.ui.tree.model import LoreModel

_FOLDS = ViewState[dict[str, bool]]("tree-folds", {})  # open or not, by record id
R = TypeVar("R")
_SELECT = QItemSelectionModel.SelectionFlag


class LoreTree(QTreeView):
    picked = Signal()  # the selection is another

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__(headerHidden=True, uniformRowHeights=True, indentation=16)
        self.lore = LoreModel(session, engine.tokens, self)
        self.ids_picked_elsewhere: Callable[[], set[str]] = set  # rows of the selection’s table
        self._session, self._replays = session, engine.replays
        self._with_key_problems: set[str] = set()
        self._folds = dict(session.recall(_FOLDS))
        self._selected: list[TreeItem] | None = None  # kept, as every action asks after every edit
        self._restoring = False
        self._kept_keys: list[str] = []
        self._fallback_keys: list[str] = []
        self._kept_scroll = 0
        self.setAccessibleName("Lore")
        self.setModel(self.lore)
        self.setItemDelegate(RowDelegate(engine, self.lore, self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.setDefaultDropAction(Qt.DropAction.MoveAction)
        self.setAutoExpandDelay(700)
        self.lore.modelAboutToBeReset.connect(self._keep_state)
        self.lore.modelReset.connect(self._restore_state)
        self.lore.looks_changed.connect(self.viewport().update)
        self.lore.record_changed.connect(self._update_rows)
        engine.replays.replayed.connect(self._note_replay)
        engine.problems.changed.connect(self.viewport().update)
        self.expanded.connect(self._note_fold)
        self.collapsed.connect(self._note_fold)
        self._restore_state()

    def selected_items(self) -> list[TreeItem]:
        if self._selected is None:
            items: list[TreeItem] = []
            for span in self.selectionModel().selection().toList():
                items += self.lore.item_at(span.parent()).children[span.top() : span.bottom() + 1]
            self._selected = self.lore.in_tree_order(items)
        return self._selected

    def has_selected(self, *kinds: type) -> bool:
        return any(isinstance(item.subject, kinds) for item in self.selected_items())

    def only_selected(self, kind: type[R]) -> R | None:
        """Returns the selected record, if just one is selected and it is of that kind."""
        items = self.selected_items()
        return items[0].subject if len(items) == 1 and isinstance(items[0].subject, kind) else None

    def selected_book_id(self) -> str | None:
        return next((item.book_id for item in self.selected_items()), None)

    def book_or_card_id(self) -> str | None:
        """Returns the book or card around the selection, or else the only book there is."""
        for item in self.selected_items():
            if isinstance(item.subject, Card):
                return item.subject.book_id or item.subject.id
            if item.book_id:
                return item.book_id
        books = self._session.library.all(Book)
        return books[0].id if len(books) == 1 else None

    def targets(self) -> list[TreeItem]:
        """Returns what a command acts on: the selection, but never anything that a search is hiding."""
        items = self.selected_items()
        if self.window().focusWidget() is not self and (ids := self.ids_picked_elsewhere()):
            return [each for item in items for each in (item, *item.walk()) if each.subject.id in ids]
        if not self.lore.search:
            return items
        return [
            each
            for item in items
            for each in (item, *(item.walk() if item.is_partial else ()))
            if not each.is_partial
        ]

    def select(self, items: Sequence[TreeItem], *, scroll: bool = True) -> None:
        selection = QItemSelection()
        for first, last in _runs(items):
            selection.select(self.lore.index_of(first), self.lore.index_of(last))
        current = self.lore.index_of(items[0]) if items else QModelIndex()
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(current, _SELECT.NoUpdate)
        self.setAutoScroll(True)
        self.selectionModel().select(selection, _SELECT.ClearAndSelect)
        if items and scroll:
            self.scrollTo(current)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self._selected = None
        super().selectionChanged(selected, deselected)
        if not self._restoring:
            self.picked.emit()

    def _update_rows(self, record_id: str) -> None:
        """Painting every row would take longer than the replay that follows a keystroke."""
        for item in self.lore.items_of(record_id):
            while item.parent:
                self.update(self.lore.index_of(item))
                item = item.parent

    def _note_replay(self) -> None:
        if (marked := set(self._replays.overview.key_problems)) != self._with_key_problems:
            self._with_key_problems = marked
            self.viewport().update()

    def _note_fold(self, index: QModelIndex) -> None:
        if not (self._restoring or self.lore.search):
            self._folds[self.lore.item_at(index).subject.id] = self.isExpanded(index)
            self._session.remember(_FOLDS, dict(self._folds))

    def _unfold(self, parent: TreeItem) -> None:
        for item in [child for child in parent.children if child.children]:
            if self.lore.search or self._folds.get(item.subject.id, not isinstance(item.subject, Folder)):
                self.expand(self.lore.index_of(item))
            self._unfold(item)

    def _keep_state(self) -> None:
        items = self.selected_items()
        self._kept_keys = [item.key for item in items]
        self._fallback_keys = [item.key for item in _neighbours(items[0])] if items else []
        self._kept_scroll = self.verticalScrollBar().value()
        self._restoring = True

    def _restore_state(self) -> None:
        self._restoring, self._selected = True, None
        self.scheduleDelayedItemsLayout()  # or each expand() would lay the tree out again
        self._unfold(self.lore.root)
        items = self.lore.items_with_keys(self._kept_keys)
        if not items and not self.lore.search:
            items = self.lore.items_with_keys(self._fallback_keys)[:1]
        self.select(items, scroll=False)
        if self.isVisible():  # or showing it would lay it out a second time
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(self._kept_scroll)
        self._restoring = False
        records = (self._session.library.record(key.partition("/")[2]) for key in self._kept_keys)
        is_only_hidden = self.lore.search and not items and len(self._kept_keys) == 1 and all(records)
        if self._kept_keys and not is_only_hidden:  # a search that hides the open entry leaves it open
            self.picked.emit()


def _neighbours(item: TreeItem) -> list[TreeItem]:
    """Returns where the selection goes if this row is deleted, best first."""
    if item.parent is None:
        return []
    siblings = item.parent.children
    return [*siblings[item.row + 1 : item.row + 50], *siblings[max(item.row - 1, 0) : item.row], item.parent]


def _runs(items: Sequence[TreeItem]) -> list[tuple[TreeItem, TreeItem]]:
    """Joins adjacent rows into ranges, as Qt's selections slow down with the number of ranges."""
    runs: list[tuple[TreeItem, TreeItem]] = []
    for item in items:
        if runs and runs[-1][1].parent is item.parent and runs[-1][1].row + 1 == item.row:
            runs[-1] = (runs[-1][0], item)
        else:
            runs.append((item, item))
    return runs
