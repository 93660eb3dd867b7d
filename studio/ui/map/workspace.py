"""Keeps the map in step with the project, the tree's selection and the turn."""

import asyncio
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.common.english import counted, one_line
from studio.engine.request import ReplayRequest
from studio.hosts.registry import host_of
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.ui.map.bars import NEIGHBOURS, ONE_BOOK, Legend, ScopeBar, TurnStepper
from studio.ui.map.canvas import Canvas
from studio.ui.map.data import Firings, MapData, MapView, bounds_of
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, frame, link_button, row, rule, tool_button
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.map.jobs import LayOutMap, MapLayout
from studio.workflows.map.requests import has_book, only_book, request_around

_VIEW = ViewState[dict[str, Any]]("map-view", {})


class MapWorkspace(QWidget):
    def __init__(self, session: Session, engine: LiveResults, panel: TreePanel) -> None:
        super().__init__()
        self._session, self._replays, self._panel = session, engine.replays, panel
        self._map_data = MapData(MapLayout(), ())
        self._charted: ReplayRequest | None = None  # what the atlas is of
        self._only_book_id: str | None = None  # the one book of that request that is drawn
        self._drawn: tuple[object, ...] = ()  # what the scene is of
        self._wants_tidying = self._wants_fit = True
        self._cycle = -1
        self.canvas = Canvas(self._describe)
        self.scope, self.stepper, self.legend = ScopeBar(), TurnStepper(engine.replays), Legend()
        self.summary = ElidedLabel(look="help")
        self.cycles = link_button("", self.show_next_cycle)
        self.cycles.setToolTip("Go to the next cycle")
        self.empty = EmptyState("hourglass", "Drawing the map…", "")
        self._pages = QStackedWidget()
        self._lay_out()
        last_view = session.recall(_VIEW)
        last_view = last_view if "scope" in last_view else {**last_view, "outlook": None}  # of another map
        self._last_outlook: list[float] | None = last_view.get("outlook")  # until the map is first drawn
        self.scope.restore(last_view)

        self._run = engine.background.run
        fail = partial(self._say, "warning-circle", "The map cannot be drawn")
        self._job = LatestJob(
            self, session, self._update, fail=fail, after=engine.replays.job, while_visible=self
        )
        for signal in (
            self.scope.tabs.currentChanged,
            self.scope.reach.valueChanged,
            self.scope.unlinked.toggled,
        ):
            signal.connect(lambda _: self._job.restart())
        for signal in (
            self.stepper.switch.toggled,
            engine.replays.detail_changed,
            engine.replays.turn_changed,
        ):
            signal.connect(self._show_turn)
        self.scope.idle.toggled.connect(self.tidy)
        panel.tree.picked.connect(self._follow_tree)
        self.canvas.picked.connect(lambda entry_id: panel.reveal([entry_id]))
        self.canvas.opened.connect(session.navigator.to_record)
        session.closing.connect(self._remember_view)

    def show_neighbours(self) -> None:
        self.scope.tabs.setCurrentIndex(NEIGHBOURS)
        self.canvas.setFocus()

    def tidy(self) -> None:
        self._wants_tidying = True
        self._job.restart()

    def show_next_cycle(self) -> None:
        cycles, nodes = self._map_data.graph.cycles, self.canvas.scene.nodes
        if cycles:
            self._cycle = (self._cycle + 1) % len(cycles)
            self._panel.reveal([cycles[self._cycle][0]])
            if not self.scope.is_focused:
                self.canvas.fit(bounds_of(nodes[each] for each in cycles[self._cycle] if each in nodes))

    def _lay_out(self) -> None:
        zoom = (
            tool_button("magnifying-glass-minus", "Zoom out", lambda: self.canvas.zoom(-1), "Ctrl+-"),
            tool_button("magnifying-glass-plus", "Zoom in", lambda: self.canvas.zoom(1), "Ctrl++"),
            tool_button("corners-out", "Fit", self.canvas.fit, "Ctrl+0"),
            tool_button("magic-wand", "Arrange again", self.tidy),
        )
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.canvas)
        top = row(self.scope, STRETCH, self.stepper, 14, *zoom, spacing=2, margins=(12, 4, 10, 2))
        foot = row(self.legend, self.summary, self.cycles, margins=(14, 3, 10, 3), grow=self.legend)
        page = column(top, rule(), self._pages, rule(), foot, spacing=0, grow=self._pages)
        self.setLayout(row(frame(page, "page")))
        self.cycles.hide()

    @property
    def _selection(self) -> tuple[str | None, str | None]:
        """Returns the ids of the selected entry, and of the book around the selection."""
        entry = self._panel.tree.only_selected(Entry)
        return entry.id if entry else None, self._panel.tree.selected_book_id()

    def _follow_tree(self) -> None:
        if self.isVisible():
            self.canvas.select(self._selection[0])
            self._job.restart()

    async def _update(self) -> None:
        entry_id, book_id = self._selection
        request = request_around(
            self._session.library, self._session.resolved, book_id, self._replays.request
        )
        only_id = book_id if self.scope.tabs.currentIndex() == ONE_BOOK else None
        self._wants_tidying |= only_id != self._only_book_id
        if self._wants_tidying or request != self._charted:
            await self._chart(only_book(request, only_id) if only_id else request)
            self._charted, self._only_book_id = request, only_id
        await self._draw(entry_id)
        self.canvas.select(entry_id)
        if self._last_outlook:
            self.canvas.return_to(*self._last_outlook)
            self._last_outlook = None
        self._show_turn()

    def _remember_view(self) -> None:
        self._session.remember(
            _VIEW, {**self.scope.choices, "outlook": self._last_outlook or self.canvas.outlook}
        )

    async def _chart(self, request: ReplayRequest) -> None:
        before = {} if self._wants_tidying else self._map_data.chart.cells
        chart = await self._run(LayOutMap(request, before, self.scope.idle.isChecked()))
        entries = (entry for bound in request.books for entry in bound.lorebook.entries)
        self._map_data = await asyncio.to_thread(MapData, chart, entries)
        has_moved = any(before.get(each, cell) != cell for each, cell in chart.cells.items())
        self._wants_fit |= has_moved or chart.cells.keys().isdisjoint(before)
        self._wants_tidying = False

    async def _draw(self, entry_id: str | None) -> None:
        map_data, scope = self._map_data, self.scope
        depth, with_unlinked = scope.reach.value(), scope.unlinked.isChecked()
        view = (entry_id, depth) if scope.is_focused else (with_unlinked,)
        if (map_data, view) == self._drawn:
            return
        if not scope.is_focused:
            scene = await asyncio.to_thread(map_data.whole, with_unlinked=with_unlinked)
        elif entry_id and entry_id in map_data.entries:
            scene = await asyncio.to_thread(map_data.around, entry_id, depth)
        else:
            scene = MapView()
        self.canvas.show_scene(scene, fit=self._wants_fit or scope.is_focused or (view,) != self._drawn[1:])
        self._drawn, self._wants_fit = (map_data, view), False
        self._show_summary(scene)

    def _show_summary(self, scene: MapView) -> None:
        graph, host = self._map_data.graph, host_of(self._session.resolved.profile)
        linked = f"{len(self._map_data.chart.cells):,} of {counted(len(graph.entry_ids), 'entry')} linked"
        is_alone = self.scope.is_focused and len(scene.nodes) == 1
        self.summary.setText(
            "No link leads to this entry or from it" if is_alone else scene.omission or linked
        )
        self.legend.show_scene(scene)
        self.cycles.setText(counted(len(graph.cycles), "cycle"))
        self.cycles.setVisible(bool(graph.cycles))
        if scene.edges or (scene.nodes and graph.recursive and self.scope.is_focused):
            self._pages.setCurrentWidget(self.canvas)
        elif Feature.RECURSION_SWITCHES not in host.features:
            advice = "Tick Mentions to see which entries name each other."
            self._say("link-break", f"{host.label} has no recursion", advice)
        elif not graph.recursive:
            advice = (
                "Switch it on under Simulate ▸ Profile settings, "
                "or tick Mentions to see which entries name each other."
            )
            self._say("link-break", "Recursion is off", advice)
        elif self.scope.is_focused:
            self._say(
                "crosshair", "Select an entry in the tree", "The map then shows its neighbours around it."
            )
        elif self._only_book_id:
            advice = "Mention one entry’s key in the text of another. “All books” shows links between books."
            self._say("share-network", "No entry of this book fires another", advice)
        else:
            advice = "Mention one entry’s key in the text of another, and an arrow will join them here."
            self._say("share-network", "No entry fires another yet", advice)

    def _say(self, icon_name: str, title: str, advice: str) -> None:
        self.empty.say(icon_name, title, advice)
        self._pages.setCurrentWidget(self.empty)

    def _show_turn(self) -> None:
        if not self.isVisible():
            return
        live, detail, book_id = self._replays.request, self._replays.detail, self._selection[1]
        in_play = not (live and book_id) or has_book(live, book_id)
        self.stepper.show_turn(in_play=in_play)
        is_shown = in_play and self.stepper.switch.isChecked()
        self.canvas.show_firings(Firings(detail) if detail and is_shown else None)
        self.legend.show_turn(shown=self.canvas.firings is not None)

    def _describe(self, entry_id: str) -> str:
        entry, graph = self._session.library.find(Entry, entry_id), self._map_data.graph
        if entry is None:
            return ""
        lorebook = self._session.library.lorebook(entry.book_id)
        path = " › ".join([lorebook.book.name, *(folder.name for folder in lorebook.folder_path(entry))])
        sides = (graph.incoming.get(entry_id, ()), graph.outgoing.get(entry_id, ()))
        incoming, outgoing = (len(set(links) - self._map_data.idle) for links in sides)
        lines = [one_line(entry.label), one_line(path), f"Fired by {incoming:,}, fires {outgoing:,}"]
        lines += [f"In a cycle of {len(cycle):,} entries" for cycle in graph.cycles if entry_id in cycle]
        if verdict := self.canvas.firings and self.canvas.firings.verdicts.get(entry_id):
            lines.append(f"{OUTCOMES[verdict.outcome].text} · {verdict.sentence}")
        return "\n".join(lines)
