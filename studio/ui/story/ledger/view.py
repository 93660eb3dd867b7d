"""The state after the current scene, or every change, under one filter."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFrame, QMenu

from studio.common.english import counted
from studio.continuity.ledger import Ledger, folded
from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, StoryPart
from studio.continuity.scenes import Storyline
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.ledger.change_list import ChangeList
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.ledger.grid import LedgerGrid
from studio.ui.story.ledger.listing import EntityListing, Order
from studio.ui.story.ledger.model import CATEGORIES
from studio.ui.story.story_commands import StoryCommands
from studio.ui.widgets import basics
from studio.ui.widgets.basics import button, column, row, stacked, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments
from studio.ui.widgets.menus import add_action, live_menu, on_context_menu, popup_menu
from studio.ui.widgets.text import LineBox
from studio.workflows.story.ledger.ledger import ledger_of, set_cell

_STATE, _CHANGES = range(2)
_HINT = "Choose a cell to see its history. Type in it to record a change in this scene."


class LedgerView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        self.commands = commands = LedgerCommands(session, focus, self)
        self._order: Order | Category = Order.FIRST_SEEN
        self._chosen_folds: dict[Category, bool] = {}
        self._listed: tuple[object, ...] = ()  # what the flat table was last filled from
        self.grid = LedgerGrid()
        self.entity_button = button("Entity", live_menu(self, self._fill_entity_menu))
        self.history = ChangeList(session, focus, commands, self.entity_button, of_cell=True)
        self.history.setProperty("look", "rail")
        self.all_changes = ChangeList(session, focus, commands, of_cell=False)
        self._hint = basics.frame(row(basics.ElidedLabel(_HINT, "help"), margins=(14, 7, 14, 7)), "rail")
        above = basics.frame(column(self.grid, self._hint, spacing=0, grow=self.grid))
        self._state = basics.splitter("ledger", (above, 380, 1), (self.history, 150, 0), vertical=True)
        self._make_empty_states()
        self._pages = stacked(self._state, self.all_changes, self.empty, self._no_scene, self._no_match)
        self._bar = self._make_bar()
        self.setLayout(column(self._bar, self._pages, spacing=0, grow=self._pages))

        self.grid.picked.connect(self._show_history)
        self.grid.edited.connect(self._set_cell)
        self.grid.horizontalHeader().sectionClicked.connect(self._sort_or_unfold)
        names = self.grid.verticalHeader()
        names.sectionDoubleClicked.connect(lambda at: commands.edit_entity(self.grid.cells.entities[at]))
        names.sectionPressed.connect(lambda at: self.grid.setCurrentIndex(self.grid.cells.index(at, 0)))
        on_context_menu(self.grid, self._show_cell_menu)
        engine.problems.changed.connect(self._refresh_if_shown)

    @property
    def listing(self) -> EntityListing:
        kind = self.kind.value()
        return EntityListing(
            tuple(folded(self.filter.text()).split()),
            kind if isinstance(kind, EntityKind) else None,
            self.only_changed.isChecked(),
            self._order,
        )

    def show_story(self, line: Storyline) -> None:
        ledger = ledger_of(self.library, line.story.id)
        self.grid.cells.slips = self.history.slips = self.all_changes.slips = self.engine.problems.by_entry
        self._bar.setVisible(bool(line.scenes and ledger.entities))
        if not (line.scenes and ledger.entities):
            self._pages.setCurrentWidget(self.empty if line.scenes else self._no_scene)
        elif self.mode.currentIndex() == _STATE:
            self._show_state(ledger)
        else:
            self._show_all_changes(ledger)

    def reveal(self, part: StoryPart) -> None:
        change = part if isinstance(part, StateChange) else None
        entity_id = change.entity_id if change else part.id
        self.mode.setCurrentIndex(_STATE)
        if all(each.id != entity_id for each in self.grid.cells.entities):
            self._clear_filters()
        if change and change.category in self.grid.folded:
            self._fold(change.category, is_folded=False)
        self.grid.go_to(entity_id, change.category if change else CATEGORIES[0])
        self.grid.setFocus()
        if change:
            self.history.choose(change)

    def _make_bar(self) -> QFrame:
        self.mode = segments("What the ledger shows", ("State", "All changes"))
        self.mode.setDrawBase(False)
        self.filter = LineBox("Filter the ledger", "Filter by name or value")
        self.filter.setClearButtonEnabled(True)
        self.kind = Chooser("Kind of entity")
        self.kind.setMinimumContentsLength(9)
        self.kind.offer(
            [(None, "Every kind"), *((each, f"{each.capitalize()}s") for each in EntityKind)], None
        )
        self.only_changed = basics.check_box("Changed here", "Only what changed in this scene")
        self.sort_menu = live_menu(self, self._fill_sort_menu)
        self.fold_menu = live_menu(self, self._fill_fold_menu)
        self._of_the_grid = (
            tool_button("sort-ascending", "Sort", self.sort_menu),
            tool_button("columns", "Collapse or expand categories", self.fold_menu),
        )
        more = self.session.registry.menu("ledger.more")
        for signal in (
            self.mode.currentChanged,
            self.filter.textChanged,
            self.kind.chosen,
            self.only_changed.clicked,
        ):
            signal.connect(self._refresh_if_shown)
        parts = (
            self.mode,
            self.filter,
            self.kind,
            self.only_changed,
            *self._of_the_grid,
            button("Record a change…", lambda: self.commands.record(self.grid.cell), "plus"),
            tool_button("dots-three-bold", "Ledger actions", more),
        )
        return basics.frame(row(*parts, margins=(10, 6, 8, 6), grow=self.filter), "bar")

    def _make_empty_states(self) -> None:
        import_button = partial(button, "Import CSV…", self.commands.import_csv, "download-simple")
        self.empty = EmptyState(
            "table",
            "Nothing in the ledger yet",
            "Record what changes in a scene: where someone is, what they hold, what they know.",
            button("Record a change…", self.commands.record, "plus", primary=True),
            import_button(),
        )
        new_scene = button("Write a scene", StoryCommands(self.session, self.focus, self).new_scene, "plus")
        self._no_scene = EmptyState(
            "table", "No scene yet", "Every change belongs to a scene.", new_scene, import_button()
        )
        self._no_match = EmptyState(
            "funnel",
            "Nothing matches",
            "The filters hide everything.",
            button("Show everything", self._clear_filters),
        )

    def _show_state(self, ledger: Ledger) -> None:
        entities = self.listing.entities(ledger, self.focus.number)
        unused = [each for each in CATEGORIES if each not in (*ledger.categories, *self._chosen_folds)]
        self.grid.sorted_by = self._order if isinstance(self._order, Category) else None
        self.grid.fold([each for each, is_folded in self._chosen_folds.items() if is_folded], unused)
        self.grid.show_state(ledger, self.focus.number, entities)
        self._show_history()
        self._pages.setCurrentWidget(self._state if entities else self._no_match)
        for each in self._of_the_grid:
            each.setEnabled(True)

    def _show_all_changes(self, ledger: Ledger) -> None:
        listing = replace(self.listing, order=Order.FIRST_SEEN)
        wanted = (ledger, listing, listing.only_changed and self.focus.number + 1)
        if wanted != self._listed:
            self._listed, changes = wanted, listing.changes(ledger, self.focus.number)
            self.all_changes.show_changes(counted(len(changes), "change"), ledger, changes)
        is_hidden = not self.all_changes.table.rows.items and listing != EntityListing()
        self._pages.setCurrentWidget(self._no_match if is_hidden else self.all_changes)
        self.all_changes.table.viewport().update()
        for each in self._of_the_grid:
            each.setEnabled(False)

    def _show_history(self) -> None:
        cell, ledger = self.grid.cell, self.grid.cells.ledger
        self.history.setVisible(cell is not None)
        self._hint.setVisible(cell is None)
        if cell is None or ledger is None:
            return
        entity, category = cell
        timeline = ledger.timelines(entity.id).get(category)
        changes = timeline.changes if timeline else ()
        title = f"{entity.name} · {category.capitalize()}{'' if changes else ': type in the cell to fill it'}"
        self.history.show_changes(title, ledger, changes)
        past = [each for each in changes if ledger.line.numbers[each.scene_id] <= self.focus.number]
        if past and not self.history.table.hasFocus():
            slips = self.grid.cells.problems(self.grid.currentIndex())
            at_fault = [each for each in past if slips and each.id == slips[-1].subject.record_id]
            self.history.choose((at_fault or past)[-1])

    def _set_cell(self, scene: Scene, entity: Entity, category: Category, values: list[str]) -> None:
        if self.library.record(scene.id) and self.library.record(entity.id):
            self.session.apply(set_cell(self.library, scene, entity, category, values))

    def _clear_filters(self) -> None:
        self.kind.setCurrentIndex(0)
        self.only_changed.setChecked(False)
        self.filter.clear()
        self._refresh_if_shown()

    def _sort_or_unfold(self, section: int) -> None:
        if (category := CATEGORIES[section]) in self.grid.folded:
            self._fold(category, is_folded=False)
        else:
            self._sort(Order.FIRST_SEEN if self._order == category else category)

    def _sort(self, order: Order | Category) -> None:
        self._order = order
        self._refresh_if_shown()

    def _fold(self, *categories: Category, is_folded: bool) -> None:
        self._chosen_folds |= dict.fromkeys(categories, is_folded)
        self._refresh_if_shown()

    def _fold_the_empty(self) -> None:
        cells = self.grid.cells
        states = (cells.ledger.state_of(each.id, cells.number + 1) for each in cells.entities if cells.ledger)
        filled = {category for state in states for category in state}
        self._fold(*(each for each in CATEGORIES if each not in filled), is_folded=True)

    def _fill_sort_menu(self, menu: QMenu) -> None:
        for order in Order:
            add_action(menu, order.value, partial(self._sort, order), checked=order is self._order)
        menu.addSeparator()
        for each in CATEGORIES:
            add_action(menu, f"By {each}", partial(self._sort, each), checked=each is self._order)

    def _fill_fold_menu(self, menu: QMenu) -> None:
        add_action(menu, "Collapse empty categories", self._fold_the_empty)
        add_action(menu, "Expand all", lambda: self._fold(*CATEGORIES, is_folded=False))
        menu.addSeparator()
        for each in CATEGORIES:
            is_open = each not in self.grid.folded
            add_action(menu, each.capitalize(), partial(self._fold, each, is_folded=is_open), checked=is_open)

    def _fill_entity_menu(self, menu: QMenu) -> None:
        if (cell := self.grid.cell) is None:
            return
        entity, commands = cell[0], self.commands
        add_action(
            menu, "Name, aliases and lore entry…", partial(commands.edit_entity, entity), "pencil-simple"
        )
        if entry := self.library.find(Entry, entity.entry_id):
            add_action(
                menu, "Open its lore entry", partial(self.session.navigator.to_record.emit, entry.id), "link"
            )
        merge = add_action(menu, "Merge into another…", partial(commands.merge, entity), "git-merge")
        merge.setEnabled(len(self.library.inside(Entity, entity.story_id)) > 1)
        add_action(menu, "Delete it, with its changes", partial(commands.delete_entity, entity), "trash")

    def _show_cell_menu(self, point: QPoint) -> None:
        if cell := self.grid.cell:
            menu = popup_menu(self)
            add_action(menu, "Edit the cell", self.grid.edit_cell)
            add_action(menu, f"Collapse {cell[1]}", partial(self._fold, cell[1], is_folded=True))
            menu.addSeparator()
            self._fill_entity_menu(menu)
            menu.popup(point)
