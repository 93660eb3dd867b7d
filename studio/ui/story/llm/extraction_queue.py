"""Works through the scenes that are queued for the model, one at a time."""

import asyncio
from collections.abc import Sequence

import shiboken6
from PySide6.QtCore import QObject, Signal

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.continuity.records import Scene
from studio.project.edit import Change, Origin
from studio.services.models.chat_model import ChatModel, ModelSettings
from studio.services.models.endpoint_errors import TextRefused
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.workflows.story.llm import extracting, proposals


class ExtractionQueue(QObject):
    """The queue is the project's, and outlasts a restart. Only the user's asking starts it."""

    changed = Signal()

    def __init__(self, session: Session, focus: StoryFocus) -> None:
        super().__init__(session)
        self._session, self._library, self._focus = session, session.library, focus
        self._task: asyncio.Task[None] | None = None
        self._asked: set[str] = set()  # the queued scenes that this run is to read
        self._new: set[str] = set()  # scenes that are still being written
        self.scene: Scene | None = None
        self.done, self.share = 0, 0.0  # whole scenes, and of the present one
        self.host = self.failure = ""
        session.changed.connect(self._note_new_scenes)
        focus.changed.connect(self._send_new_scenes)
        focus.scene_changed.connect(self._send_new_scenes)

    @property
    def is_working(self) -> bool:
        return self._task is not None

    @property
    def left(self) -> list[Scene]:
        return [each for each in proposals.queue(self._library) if each.id in self._asked]

    def start(self, scenes: Sequence[Scene], model: ChatModel) -> None:
        queued = self._session.apply(proposals.enqueue(self._library, scenes), undoable=False)
        queued.then(lambda _: self._work_on(scenes, model))

    def _work_on(self, scenes: Sequence[Scene], model: ChatModel) -> None:
        self._asked.update(each.id for each in scenes)
        if self._task is None:
            self.done, self.failure, self.scene, self.host = 0, "", None, model.settings.host
            self._task = self._session.tasks.start(self._work(model))
            self._task.add_done_callback(self._finished)
        self.changed.emit()

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def drop(self, scenes: Sequence[Scene]) -> None:
        self.failure = ""
        self._session.apply(proposals.dequeue(self._library, scenes), undoable=False).then(
            lambda _: self.changed.emit()
        )

    async def _work(self, model: ChatModel) -> None:
        skipped: list[str] = []
        while left := self.left:
            self.scene = scene = left[0]
            if self._library.storyline(scene.story_id).text(scene).strip():
                try:
                    found = await extracting.extract_scene(self._library, scene, model, self._show_share)
                except TextRefused as error:
                    skipped.append(f"“{one_line(scene.name, 40)}”: {error}")
                    summary = f"Skipped {counted(len(skipped), 'scene')}. {skipped[-1]}"
                    self._session.announce(summary, tuple(skipped))
                except StudioError as error:
                    self.failure = str(error)
                    return
                else:
                    if present := self._library.find(Scene, scene.id):
                        kept = proposals.keep(proposals.without_repeats(self._library, present, found))
                        if not await self._session.apply(kept, undoable=False):
                            return
            self._asked.discard(scene.id)
            self.done += 1
            self.drop([scene])

    def _show_share(self, share: float) -> None:
        self.share = share
        self.changed.emit()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._task = None
        self._asked.clear()
        if shiboken6.isValid(self):
            self.changed.emit()

    def _note_new_scenes(self, change: Change) -> None:
        added = [after.id for before, after in change.of(Scene) if after and not before]
        if added and change.origin is Origin.USER and ModelSettings.load().automatic:
            self._new.update(added)
            asyncio.get_event_loop().call_soon(self._send_new_scenes)

    def _send_new_scenes(self) -> None:
        """Sends a chat's scenes at once, and a written one when it has text and the user leaves it."""
        if not (self._new and shiboken6.isValid(self)):
            return
        ready = [
            each
            for each in self._library.all(Scene)
            if each.id in self._new and (each.chat_id or (each.text.strip() and each != self._focus.scene))
        ]
        self._new -= {each.id for each in ready}
        unread = [
            each
            for each in ready
            if not (
                each.model
                or proposals.pending(self._library, each)
                or proposals.earlier_extraction(self._library, each)
            )
        ]
        if unread and (settings := ModelSettings.load()).automatic:
            self.start(unread, ChatModel(settings))
