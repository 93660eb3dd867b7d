"""The table of entities and categories. The entities are its row headings, so they stay in sight."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from PySide6.QtCore import QAbstractItemModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from studio.continuity.ledger import LISTS, Ledger, ValueHistory
from studio.continuity.records import Category, Entity, Scene
from studio.ui.story.ledger import painting
from studio.ui.story.ledger.model import CATEGORIES, GridModel
from studio.ui.story.ledger.painting import GAP, MARGIN, Chips
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, faded
from studio.ui.widgets.basics import delay
from studio.ui.widgets.item_views import Index
from studio.ui.widgets.text import LineBox
from studio.workflows.story.ledger.ledger import values_in

_NAMES, _FOLDED, _NARROWEST, _WIDEST, _EDITOR = 150, 30, 104, 280, 320
_FEW = 30  # with more entities than this, every row has the least height
_LEAST_LINES, _MOST_LINES = 2, 6
_MOST_MEASURED = 12  # states of one cell, since measuring text is slow
_SHARES = {Category.KNOWLEDGE: 1.6}  # of the width: it holds sentences
_TRIGGER = QAbstractItemView.EditTrigger


class LedgerGrid(QTableView):
    picked = Signal()
    edited = Signal(object, object, object, object)  # a scene, an entity, a category and its values

    def __init__(self) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.cells, self.chips = GridModel(self), Chips()
        self.folded: Collection[Category] = ()
        self.sorted_by: Category | None = None
        self._folds: tuple[Collection[Category], Sequence[Category]] = ((), ())
        self.changed: dict[str, list[Category]] = {}  # by entity: that of each change in the scene
        self._row_timer = delay(self, 0, self._refit_rows)
        self.setAccessibleName("The ledger")
        self.setModel(self.cells)
        self.setHorizontalHeader(_Categories(self))
        self.setVerticalHeader(_Entities(self))
        self.setItemDelegate(_Cells(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setEditTriggers(_TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setStyleSheet("QTableCornerButton::section { background: transparent; border: none; }")

    @property
    def cell(self) -> tuple[Entity, Category] | None:
        index = self.currentIndex()
        return (self.cells.entities[index.row()], CATEGORIES[index.column()]) if index.isValid() else None

    def show_state(self, ledger: Ledger, number: int, entities: Sequence[Entity]) -> None:
        cells, kept = self.cells, self.cell
        is_other_ledger = ledger is not cells.ledger
        has_other_rows = [each.id for each in entities] != [each.id for each in cells.entities]
        self.changed = defaultdict(list)
        for each in ledger.changes_in(ledger.line.scenes[number].id):
            self.changed[each.entity_id].append(each.category)
        if has_other_rows:
            cells.beginResetModel()
        cells.ledger, cells.number, cells.entities = ledger, number, entities
        if has_other_rows:
            cells.endResetModel()
            if kept:
                self.go_to(kept[0].id, kept[1])
        if has_other_rows or is_other_ledger:
            self._fit_rows(ledger)
        self.redraw()

    def redraw(self) -> None:
        for part in (self, self.verticalHeader(), self.horizontalHeader()):
            part.viewport().update()

    def fold(self, chosen: Collection[Category], unused: Sequence[Category]) -> None:
        """Folds the categories. The unused ones stay open as far as there is room."""
        self._folds = (chosen, unused)
        self._fit_columns()

    def go_to(self, entity_id: str, category: Category) -> None:
        row = next((row for row, each in enumerate(self.cells.entities) if each.id == entity_id), -1)
        self.setCurrentIndex(self.cells.index(row, CATEGORIES.index(category)))

    def edit_cell(self) -> None:
        if self.currentIndex().isValid():
            self.setFocus()
            self.edit(self.currentIndex())

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.redraw()
        self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cell, ledger = self.cell, self.cells.ledger
        if not (cell and ledger) or self.state() == QAbstractItemView.State.EditingState:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edit_cell()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.edited.emit(ledger.line.scenes[self.cells.number], *cell, [])
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_rows(self, ledger: Ledger) -> None:
        """Fits the rows to the whole story, so that no row jumps while the slider moves."""
        least, frame = _LEAST_LINES * self.chips.line - GAP, 2 * MARGIN + 1
        self.verticalHeader().setDefaultSectionSize(least + frame)
        for row, entity in enumerate(self.cells.entities if len(ledger.entities) <= _FEW else ()):
            heights = (self._height_for(*cell) for cell in ledger.timelines(entity.id).items())
            self.setRowHeight(row, max([least, *heights]) + frame)

    def _height_for(self, category: Category, timeline: ValueHistory) -> int:
        if category in self.folded:
            return 0
        width = self.columnWidth(CATEGORIES.index(category)) - 2 * MARGIN
        height, most = 0, _MOST_LINES * self.chips.line - GAP
        for values in timeline.samples(_MOST_MEASURED):
            if (height := max(height, self.chips.height_of(values[:_MOST_LINES], width))) >= most:
                return most
        return height

    def _fit_columns(self) -> None:
        self.folded = self._needed_folds()
        shares = {each: _SHARES.get(each, 1) for each in CATEGORIES if each not in self.folded}
        room = self.viewport().width() - _FOLDED * len(self.folded)
        width = max(_NARROWEST, min(room / (sum(shares.values()) or 1), _WIDEST))
        wanted = [int(width * shares[each]) if each in shares else _FOLDED for each in CATEGORIES]
        if wanted == [self.columnWidth(at) for at in range(len(wanted))]:
            return
        for at, each in enumerate(wanted):
            self.setColumnWidth(at, each)
        self._row_timer.start()

    def _needed_folds(self) -> set[Category]:
        chosen, unused = self._folds
        folded = {*chosen, *unused}
        least = {each: _NARROWEST * _SHARES.get(each, 1) for each in CATEGORIES}
        # Not the viewport's width, which changes with the scroll bar and so with the folds.
        spare = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        room = spare - sum(_FOLDED if each in folded else least[each] for each in CATEGORIES)
        for each in unused:
            if (room := room - least[each] + _FOLDED) >= 0:
                folded.remove(each)
        return folded

    def _refit_rows(self) -> None:
        if self.cells.ledger:
            self._fit_rows(self.cells.ledger)


class _Heading(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, grid: LedgerGrid) -> None:
        super().__init__(orientation, grid)
        self._grid = grid
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(_FOLDED)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)


class _Categories(_Heading):
    def __init__(self, grid: LedgerGrid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 16)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        category, grid = CATEGORIES[section], self._grid
        arrow = "↓" if category == grid.sorted_by else ""
        painting.draw_category(painter, rect, category, is_folded=category in grid.folded, arrow=arrow)


class _Entities(_Heading):
    def __init__(self, grid: LedgerGrid) -> None:
        super().__init__(Qt.Orientation.Vertical, grid)

    def sizeHint(self) -> QSize:
        return QSize(_NAMES, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        grid = self._grid
        entity, is_current = grid.cells.entities[section], section == grid.currentIndex().row()
        painting.draw_entity(painter, rect, entity, grid.changed.get(entity.id, ()), is_current=is_current)


class _CellBox(LineBox):
    """Remembers what it was opened on, since the slider can move while it is open."""

    def __init__(self, scene: Scene, entity: Entity, category: Category, held: Sequence[str]) -> None:
        super().__init__(f"{category.capitalize()} of {entity.name}", "Values, with ; between them")
        self.target, self.held = (scene, entity, category), held


class _Cells(QStyledItemDelegate):
    def __init__(self, grid: LedgerGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, category, area = self._grid, CATEGORIES[index.column()], option.rect
        values, is_changed = grid.cells.values(index), bool(grid.cells.changes(index))
        mark = grid.cells.mark(index)
        painter.save()
        if is_changed:
            painter.fillRect(area, faded(category, 0.07))
        painter.setPen(color("border"))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.setPen(faded("border", 0.45))
        painter.drawLine(area.topRight(), area.bottomRight())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if category in grid.folded:
            painting.draw_folded_cell(painter, area, values, category)
        else:
            inner = area.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
            grid.chips.draw(painter, inner, values, category, corner=12 * bool(mark))
        if mark:
            draw_icon(painter, QRect(area.right() - 16, area.bottom() - 17, 13, 13), *mark)
        if index == grid.currentIndex():
            painter.setPen(QPen(color("accent" if grid.hasFocus() else "outline"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -2), 4, 4)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        cells, category = self._grid.cells, CATEGORIES[index.column()]
        ledger, entity = cells.ledger, cells.entities[index.row()]
        assert ledger is not None
        held = ledger.values(entity.id, category, cells.number + 1)
        box = _CellBox(ledger.line.scenes[cells.number], entity, category, held)
        box.setParent(parent)
        box.setText("; ".join(held) + "; " * bool(held and category in LISTS))
        if category in LISTS:  # Qt selects it all, and the first key would wipe the list
            box.selectionChanged.connect(lambda: box.end(False), Qt.ConnectionType.SingleShotConnection)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor is filled once, when it is made."""

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        width = max(option.rect.width(), _EDITOR)
        left = max(0, min(option.rect.left(), self._grid.viewport().width() - width))
        editor.setGeometry(left, option.rect.top(), width, option.rect.height())

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, _CellBox) and editor.isModified():
            editor.setModified(False)
            self._grid.edited.emit(*editor.target, values_in(editor.text(), editor.held))
