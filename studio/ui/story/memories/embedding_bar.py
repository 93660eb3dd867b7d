"""How many memories have a vector, and the button that embeds the rest."""

from urllib.parse import urlsplit

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from studio.common.progress import Progress, in_thread
from studio.continuity.records import Memory
from studio.services.models import embeddings_device
from studio.services.models.embeddings import EmbeddingSettings, Mode
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.simulate.settings.embedding_dialog import choose_embeddings
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.basics import STRETCH, button, column, label, link_button, row
from studio.workflows.story.memories import memory_vectors
from studio.workflows.story.memories.memory_vectors import BATCH


class EmbeddingBar(QFrame):
    changed = Signal()

    def __init__(self, session: Session, focus: StoryFocus) -> None:
        super().__init__()
        self._session, self._library, self._focus = session, session.library, focus
        self._job = LatestJob(self, session, self._embed)
        self._settings = EmbeddingSettings()
        self.count = label(look="strong")
        self.note = label(look="help", wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Embedded so far")
        self.embed = button("Embed the rest", self._start)
        self.cancel = button("Cancel", self._job.stop)
        set_up = link_button("Set up…", lambda: session.tasks.start(choose_embeddings(self, session)))
        top = row(self.count, STRETCH, set_up)
        bottom = row(self.note, self.embed, self.cancel, grow=self.note)
        self.setLayout(column(top, self.progress, bottom, spacing=5, margins=(14, 8, 10, 10)))
        self._download = Progress()
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_download)
        for signal in (session.setup_changed, self._job.stopped, self._job.finished):
            signal.connect(self.changed)
        self._job.stopped.connect(self._ticker.stop)
        self.show_count(self._settings, 0)

    @property
    def is_working(self) -> bool:
        return self._job.is_running

    def show_count(self, settings: EmbeddingSettings, embedded: int) -> None:
        story, is_on = self._focus.story, settings.mode is not Mode.OFF
        total = sum(not each.archived for each in self._library.inside(Memory, story.id)) if story else 0
        if settings != self._settings and self.is_working:
            self._job.stop()
        self._settings = settings
        self.count.setText(f"{embedded:,} / {total:,} embedded" if is_on else "Embeddings are off")
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(embedded)
        self.progress.setVisible(is_on)
        needs_model = settings.mode is Mode.DEVICE and not embeddings_device.is_downloaded()
        is_unasked = is_on and not memory_vectors.may_embed(self._library, settings)
        self.embed.setText("Embed the rest" if embedded < total else "Use similarity")
        has_work = embedded < total or (total > 0 and (needs_model or is_unasked))
        self.embed.setVisible(is_on and has_work and not self.is_working)
        self.cancel.setVisible(self.is_working)
        if settings.mode is Mode.ENDPOINT:
            host = urlsplit(settings.address).netloc
            self.note.setText(
                f"Sends this story’s text to {host}, but only when you ask."
                if is_unasked
                else f"{settings.model} at {host}"
            )
        elif needs_model:
            self.note.setText(f"First downloads a {embeddings_device.MEGABYTES} MB model from Hugging Face.")
        else:
            self.note.setText(
                "all-MiniLM-L6-v2, on this device"
                if is_on
                else "With embeddings, recall compares meaning as well as words."
            )

    def _show_download(self) -> None:
        if megabytes := self._download.state[1] // 1_000_000:
            self.count.setText(f"Downloading: {megabytes} / {embeddings_device.MEGABYTES} MB")
            self.progress.setRange(0, embeddings_device.MEGABYTES)
            self.progress.setValue(megabytes)

    def _start(self) -> None:
        self.setFocus()  # or the button would hand it to the tree's search box as it hides
        self._job.restart()

    async def _embed(self) -> None:
        story, settings = self._focus.story, self._settings
        if story is None:
            return
        memory_vectors.allow_sending(self._library, settings)
        if settings.mode is Mode.DEVICE:
            self._download = Progress()
            self._ticker.start()
            await in_thread(embeddings_device.download, self._download)
            self._ticker.stop()
        rest = memory_vectors.unembedded(self._library, story.id, settings)
        for start in range(0, len(rest), BATCH):
            edit = await memory_vectors.embed_memories(settings, rest[start : start + BATCH])
            if not await self._session.apply(edit, undoable=False):
                return
        await self._session.apply(memory_vectors.prune(self._library, settings), undoable=False)
        self._session.setup_changed.emit()
