"""What would be recalled for the current scene, the current turn or some typed words, and why."""

import asyncio

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from studio.common.english import one_line
from studio.common.errors import StudioError
from studio.continuity.memories.recall import Recalled, RecallIndex
from studio.continuity.records import Memory
from studio.continuity.scenes import Storyline
from studio.services.models.embeddings import EmbeddingSettings
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus
from studio.ui.story.memories.embedding_bar import EmbeddingBar
from studio.ui.story.memories.said_list import SaidList
from studio.ui.story.memories.table import draw_two_lines
from studio.ui.theme.theme import color, small_font, strong_font
from studio.ui.widgets.basics import STRETCH, column, frame, label, row, rule, stacked, tooltip
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments
from studio.ui.widgets.item_views import Index, draw_backdrop, draw_line
from studio.ui.widgets.text import LineBox
from studio.workflows.story.memories import memory_recall, memory_vectors
from studio.workflows.story.memories.memory_recall import MESSAGES_READ, RecallQuery

SCENE, TURN, WORDS = range(3)
_PAUSE_SECONDS = 0.3  # before embedding a query, which may still be being typed


def reasons(hit: Recalled) -> str:
    parts = [f"keywords {hit.keyword_score:.2f}"]
    if hit.similarity is not None:
        parts.append(f"similarity {hit.similarity:.2f}")
    return " · ".join([*parts, ", ".join(hit.words)] if hit.words else parts)


class RecallPane(QFrame):
    picked = Signal(object)  # a memory

    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__()
        self._session, self._replays, self._focus = session, engine.replays, focus
        self.hits: list[Recalled] = []
        self._index: tuple[object, RecallIndex] | None = None  # with what it was made from
        self.tabs = segments("Recall for", ("Scene", "Turn", "Words"))
        self.words = LineBox("Words to search for", "Where was that said?")
        self.note = label(look="help", wrap=True)
        self.problem = label(look="problem", wrap=True)
        self.list = QListWidget()
        self.list.setAccessibleName("Recalled memories")
        self.list.setItemDelegate(HitDelegate(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.empty = EmptyState("notebook", "Nothing recalled", "")
        self.embeddings = EmbeddingBar(session, focus)
        self._pages = stacked(self.empty, self.list)
        self.said = SaidList(session)
        caption = row(
            label("Where it was said", "strong"),
            STRETCH,
            label("Enter goes there", "help"),
            margins=(14, 6, 10, 2),
        )
        self._said_part = frame(column(rule(), caption, self.said, spacing=0, grow=self.said))
        self._said_part.hide()
        found = column(self._pages, self._said_part, spacing=0)
        found.setStretch(0, 1)
        found.setStretch(1, 2)
        title = row(label("Recall for", "strong"), STRETCH, self.tabs)
        head = column(title, self.words, self.note, self.problem, spacing=4, margins=(14, 6, 10, 6))
        self.setLayout(column(head, found, rule(), self.embeddings, spacing=0, grow=found))
        self.setProperty("look", "rail")
        self.problem.hide()

        self._job = LatestJob(self, session, self._update)
        for signal in (
            self.tabs.currentChanged,
            self.words.textChanged,
            self.embeddings.changed,
            self._replays.replayed,
            self._replays.turn_changed,
        ):
            signal.connect(self.refresh)
        self.tabs.currentChanged.connect(self._offer_words)
        self.list.currentRowChanged.connect(self._pick)
        self._offer_words()

    def refresh(self) -> None:
        if self.isVisible():
            self._job.restart()

    def _offer_words(self) -> None:
        self.words.setVisible(self.tabs.currentIndex() == WORDS)
        if self.words.isVisible() and not self.tabs.hasFocus():
            self.words.setFocus()

    def _pick(self, number: int) -> None:
        if number >= 0 and (memory := self._session.library.find(Memory, self.hits[number].memory.id)):
            self.picked.emit(memory)

    async def _update(self) -> None:
        if line := self._focus.line:
            await self.said.search(line, self.words.text() * (self.tabs.currentIndex() == WORDS))
            self._said_part.setVisible(bool(self.said.hits))
            self._pages.setVisible(bool(self.hits) or not self.said.hits)
            settings = EmbeddingSettings.load()
            vectors = memory_vectors.stored_vectors(self._session.library, line.story.id, settings)
            self.embeddings.show_count(settings, len(vectors))
            if not self.embeddings.is_working:  # or the index would be made again after every batch
                question, note = self._question(line)
                self.note.setText(note)
                await self._recall(line, question, settings, vectors)

    def _question(self, line: Storyline) -> tuple[RecallQuery | None, str]:
        """Returns the query, with a sentence on what is asked or on why nothing is."""
        if self.tabs.currentIndex() == WORDS:
            return RecallQuery(
                self.words.text()
            ), "Searches all of the story’s memories, messages and scenes."
        if self.tabs.currentIndex() == SCENE:
            if (scene := self._focus.scene) is None:
                return None, "The story has no scene yet."
            note = f"Searches earlier memories for the text of “{one_line(scene.name, 40)}”."
            return memory_recall.for_scene(line, scene), note
        turns, turn = self._replays.overview.turns, self._replays.turn
        if not 0 <= turn < len(turns):
            return None, "No chat is being replayed. Choose one in Simulate."
        note = f"Searches earlier memories for the last {MESSAGES_READ} messages of turn {turn + 1}."
        return memory_recall.for_turn(
            line, self._session.resolved.messages, turns[turn].last_message_id
        ), note

    async def _recall(
        self,
        line: Storyline,
        question: RecallQuery | None,
        settings: EmbeddingSettings,
        vectors: dict[str, bytes],
    ) -> None:
        library = self._session.library
        self.problem.hide()
        if question is None or not question.text.strip():
            self._show([], "There are no words to search for yet.")
            return
        source = (library.inside(Memory, line.story.id), vectors)
        if self._index is None or self._index[0] != source:
            self._index = (source, await asyncio.to_thread(RecallIndex, *source))
        index, vector = self._index[1], None
        if vectors and memory_vectors.may_embed(library, settings):
            if not self.hits:
                self._show(index.recall(question.text, None, question.allowed), "Comparing meanings…")
            await asyncio.sleep(_PAUSE_SECONDS)
            try:
                vector = (await memory_vectors.query_vectors(library, [question.text], settings))[
                    question.text
                ]
            except StudioError as error:
                self.problem.setText(f"Keywords only. {error}")
                self.problem.show()
        advice = (
            "No earlier memory has any of these words."
            if question.allowed
            else "No memory has any of these words."
        )
        self._show(index.recall(question.text, vector, question.allowed), advice)

    def _show(self, hits: list[Recalled], advice: str) -> None:
        self.empty.advice.setText(advice)
        self._pages.setCurrentWidget(self.list if hits else self.empty)
        self._pages.setVisible(bool(hits) or not self.said.hits)
        if hits != self.hits:
            self.list.clear()
            self.hits = hits
            for hit in hits:
                text = f"{hit.memory.text[:2000]}\nScore {hit.score:.2f}: {reasons(hit)}"
                QListWidgetItem(text, self.list).setToolTip(tooltip(text))


class HitDelegate(QStyledItemDelegate):
    def __init__(self, pane: RecallPane) -> None:
        super().__init__(pane)
        self._pane = pane

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 3 + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, height = self._pane.hits[index.row()], option.fontMetrics.height()
        draw_backdrop(painter, option)
        score = QRect(option.rect.left() + 14, option.rect.center().y() - height + 4, 36, height)
        text = option.rect.adjusted(62, 5, -10, -height - 6)
        painter.save()
        painter.setPen(color("text"))
        draw_two_lines(painter, text, hit.memory.text)
        painter.setFont(strong_font())
        painter.drawText(score, Qt.AlignmentFlag.AlignCenter, f"{hit.score:.2f}")
        for role, share in (("border", 1.0), ("accent", hit.score)):
            painter.fillRect(score.left(), score.bottom() + 3, round(score.width() * share), 3, color(role))
        draw_line(
            painter,
            QRect(text.left(), text.bottom(), text.width(), height),
            reasons(hit),
            small_font(),
            "muted",
        )
        painter.fillRect(option.rect.adjusted(14, option.rect.height() - 1, -10, 0), color("border"))
        painter.restore()
