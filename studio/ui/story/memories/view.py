"""A story's memories, beside what recall makes of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from studio.common.english import counted, one_line
from studio.continuity.memories.memory_list import (
    ALMOST_OUT,
    GENERAL,
    LEAST_CAP,
    MOST_CAP,
    NEARLY_FULL,
    TOPICS,
    ListSettings,
    at_risk,
    by_recency,
    matches,
)
from studio.continuity.records import Memory, StoryPart
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.memories.actions import MemoryActions
from studio.ui.story.memories.recall_pane import RecallPane
from studio.ui.story.memories.table import TOPIC, MemoryTable, grouped, topic_title
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    check_box,
    column,
    frame,
    label,
    row,
    rule,
    splitter,
    stacked,
)
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments
from studio.ui.widgets.text import LineBox, search_box
from studio.workflows.story.memories import memories

BY_SCENE, BOARD, FORGOTTEN = range(3)
_AT_RISK = ("at risk",)  # a filter beside the topics, and unlike any of them


class Gauge(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.share = 0.0
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = "danger" if self.share >= ALMOST_OUT else "warning" if self.share >= NEARLY_FULL else "accent"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for role, share in (("border", 1.0), (fill, min(self.share, 1))):
                painter.setBrush(color(role))
                painter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 4, 4)


class BoardHead(QFrame):
    chosen = Signal(object)  # ListSettings

    def __init__(self) -> None:
        super().__init__()
        self._settings = ListSettings()
        self.fill = label(look="heading")
        self.note = ElidedLabel(look="help")
        self.gauge = Gauge()
        self.capped = check_box("Limit to", "A full list forgets the memory that was not used for longest.")
        self.cap = NumberBox("Max memories", (LEAST_CAP, MOST_CAP))
        self.cap.setKeyboardTracking(False)  # or typing 50 would first cap the list at 5
        self.auto_show = check_box("Show on change", "Show this board when the list changes.")
        top = row(self.fill, STRETCH, self.capped, self.cap, 8, self.auto_show)
        self.setLayout(column(top, self.gauge, self.note, spacing=6, margins=(12, 8, 12, 8)))
        self.setProperty("look", "card")
        self.capped.clicked.connect(lambda on: self.chosen.emit(replace(self._settings, capped=on)))
        self.cap.edited.connect(lambda cap: self.chosen.emit(replace(self._settings, cap=int(cap))))
        self.auto_show.clicked.connect(lambda on: self.chosen.emit(replace(self._settings, auto_show=on)))

    def show_list(self, settings: ListSettings, count: int, at_risk: int) -> None:
        self._settings = settings
        self.capped.setChecked(settings.capped)
        self.cap.show_number(settings.cap)
        self.auto_show.setChecked(settings.auto_show)
        self.auto_show.setEnabled(settings.capped)
        self.fill.setText(f"{count:,} / {settings.cap:,}" if settings.capped else counted(count, "memory"))
        self.gauge.share = count / settings.cap
        self.gauge.setVisible(settings.capped)
        self.gauge.update()
        order = "Most recently used first."
        if at_risk:
            self.note.setText(f"{self.gauge.share:.0%} full. The last {at_risk} are at risk. {order}")
        else:
            self.note.setText(f"{self.gauge.share:.0%} full. {order}" if settings.capped else order)


class MemoriesView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        self._listed: object = None  # what the rows were made from
        self._filter: object = None
        self.tabs = segments("Ways to list the memories", ("By scene", "Board", "Forgotten"))
        self.search = search_box("Search memories", "Search")
        self.topics = Chooser("Topics shown")
        self.topics.setMinimumWidth(170)
        self.board = BoardHead()
        self.table = MemoryTable()
        self.commands = MemoryActions(session, focus, self.table)
        self.empty = EmptyState("notebook", "", "")
        self.new_topic = Chooser("Topic of the new memory")
        self.new_topic.offer([(each, topic_title(each)) for each in TOPICS], GENERAL)
        self.new_topic.setMinimumWidth(140)
        self.new_text = LineBox("New memory")
        self.recall = RecallPane(session, engine, focus)
        self._lay_out()

        self.tabs.currentChanged.connect(self._switch_tab)
        self.search.textChanged.connect(self._refresh_if_shown)
        self.search.returnPressed.connect(self._touch_hits)
        self.topics.chosen.connect(self._filter_by)
        self.new_text.returnPressed.connect(self._add)
        self.board.chosen.connect(self._configure)
        # Queued, so that the editor has closed before its rows are replaced.
        self.table.memories.edited.connect(self._update, Qt.ConnectionType.QueuedConnection)
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.recall.picked.connect(self.reveal)

    def show_story(self, line: Storyline) -> None:
        everything, scene = self.library.inside(Memory, line.story.id), self.focus.scene
        listed = (everything, line, self.tabs.currentIndex(), self.search.text(), self._filter)
        if listed != self._listed:
            self._listed = listed
            self._list(line, everything)
        if (scene_id := scene.id if scene else None) != self.table.memories.scene_id:
            self.table.memories.scene_id = scene_id
            self.table.scroll_to_scene(scene_id)
            self.table.viewport().update()
        hint = f"A fact to remember from “{one_line(scene.name, 30)}”" if scene else "A fact to remember"
        self.new_text.setPlaceholderText(hint)
        self._offer()
        self.recall.refresh()

    def reveal(self, part: StoryPart) -> None:
        if not isinstance(part, Memory):
            return
        if part not in self.table.memories.rows:
            self.search.clear()
            self._filter_by(None)
            if part.archived != (self.tabs.currentIndex() == FORGOTTEN):
                self.tabs.setCurrentIndex(FORGOTTEN if part.archived else BY_SCENE)
        self.table.point_at(part.id)

    def _lay_out(self) -> None:
        self._pages = stacked(self.table, self.empty)
        self._board_place = frame(row(self.board, margins=(12, 0, 12, 8)))
        add = button("Add", self._add, "plus")
        self._composer = frame(
            row(self.new_topic, self.new_text, add, margins=(12, 8, 12, 8), grow=self.new_text)
        )
        listing = column(
            row(self.tabs, STRETCH, *self.commands.buttons, spacing=2, margins=(10, 6, 10, 0)),
            row(self.search, self.topics, margins=(12, 0, 12, 8), grow=self.search),
            self._board_place,
            rule(),
            self._pages,
            rule(),
            self._composer,
            spacing=0,
            grow=self._pages,
        )
        self.setLayout(row(splitter("memories", (frame(listing), 610, 1), (self.recall, 360, 0))))

    def _list(self, line: Storyline, everything: Sequence[Memory]) -> None:
        tab, settings, query = (
            self.tabs.currentIndex(),
            ListSettings.of(line.story),
            self.search.text().strip(),
        )
        kept = [each for each in everything if not each.archived]
        risky = {each.id for each in at_risk(kept, settings.limit)}
        pool = [each for each in everything if each.archived] if tab == FORGOTTEN else kept
        self._offer_filters(pool, 0 if tab == FORGOTTEN else len(risky))
        shown = [each for each in pool if matches(each, query)] if query else pool
        if self._filter is not None:
            shown = [
                each
                for each in shown
                if (each.id in risky if self._filter == _AT_RISK else each.topic == self._filter)
            ]
        self.table.memories.line, self.table.memories.at_risk = line, risky
        self.table.show_rows(by_recency(shown) if tab == BOARD else grouped(line, shown))
        self.board.show_list(settings, len(kept), len(risky))
        self._board_place.setVisible(tab == BOARD)
        self._composer.setVisible(tab != FORGOTTEN)
        archived = len(everything) - len(kept)
        self.tabs.setTabText(FORGOTTEN, f"Forgotten {archived:,}" if archived else "Forgotten")
        self.search.setPlaceholderText(
            "Search… (Enter marks the hits as used)" if tab == BOARD else "Search…"
        )
        self._pages.setCurrentWidget(self.table if shown else self.empty)
        if pool:
            self.empty.say("magnifying-glass", "No memory matches", "Try other words, or all topics.")
        elif tab == FORGOTTEN:
            self.empty.say(
                "archive", "Nothing forgotten", "Forgotten memories stay here, and you can restore them."
            )
        else:
            self.empty.say(
                "notebook",
                "No memory yet",
                "A memory is one fact, in a sentence that is clear by itself. Type one below.",
            )

    def _offer_filters(self, pool: Sequence[Memory], risky: int) -> None:
        counts = Counter(each.topic for each in pool)
        options: dict[object, str] = {None: f"All topics · {len(pool):,}"}
        options.update(
            (each, f"{topic_title(each)} · {counts[each]:,}") for each in (*TOPICS, *sorted(counts))
        )
        if risky:
            options[_AT_RISK] = f"At risk · {risky}"
        if self._filter not in options:
            self._filter = None
        self.topics.offer(options.items(), self._filter)

    def _filter_by(self, choice: object) -> None:
        self._filter = choice
        self._refresh_if_shown()

    def _switch_tab(self) -> None:
        self.table.scrollToTop()
        self.table.memories.scene_id = None  # so that the current scene is scrolled to again
        self._refresh_if_shown()

    def _offer(self) -> None:
        self.commands.offer(archive=self.tabs.currentIndex() == FORGOTTEN)

    def _add(self) -> None:
        story, scene, text = self.focus.story, self.focus.scene, self.new_text.text()
        self.new_text.setFocus()
        if story and text.strip():
            edit = memories.store(
                self.library, story.id, scene.id if scene else None, str(self.new_topic.value()), text
            )
            stored = edit.first(Memory)
            if self.library.record(stored.id):
                self.session.announce("That memory exists already, so it was only marked as used.")
            if self.commands.apply(edit):
                self.new_text.clear()
                self.reveal(stored)

    def _update(self, edited: Memory, column: int, typed: str) -> None:
        if memory := self.library.find(Memory, edited.id):
            changes = {"topic" if column == TOPIC else "text": typed}
            with self.session.reporting_errors():
                self.commands.apply(memories.update(self.library, memory, **changes))

    def _touch_hits(self) -> None:
        story = self.focus.story if self.tabs.currentIndex() == BOARD else None
        if story and (edit := memories.touch_found(self.library, story.id, self.search.text())):
            self.commands.apply(edit, edit.done)

    def _configure(self, settings: ListSettings) -> None:
        if story := self.focus.story:
            self.commands.apply(memories.configure(self.library, story, settings))
