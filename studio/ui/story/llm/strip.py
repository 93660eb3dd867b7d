"""Under the story's bar: how a run is going, and what waits for review. Hidden when there is neither."""

from PySide6.QtWidgets import QFrame, QProgressBar

from studio.common.english import counted, one_line
from studio.project.edit import Change
from studio.project.records import PendingExtraction, QueuedScene
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.llm.commands import ModelCommands
from studio.ui.widgets.basics import button, label, restyle, row
from studio.ui.widgets.empty_state import IconBadge
from studio.workflows.story.llm import proposals

_STEPS = 100  # to a scene


class ModelStrip(QFrame):
    def __init__(self, session: Session, focus: StoryFocus, commands: ModelCommands) -> None:
        super().__init__()
        self._library, self._focus, self._commands, self._run = session.library, focus, commands, commands.run
        self.text = label(wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Scenes extracted")
        self.progress.setFixedWidth(140)
        self.stop = button("Stop", self._run.stop)
        self.resume = button("Resume", commands.resume)
        self.skip = button("Skip the scene", self._skip)
        self.discard = button("Cancel the rest", lambda: self._run.drop(proposals.queue(self._library)))
        self.review = button("", commands.review, primary=True)
        self._badge = IconBadge("sparkle", 16, "accent")
        buttons = (self.stop, self.resume, self.skip, self.discard, self.review)
        self.setLayout(
            row(self._badge, self.text, self.progress, *buttons, margins=(14, 5, 8, 5), grow=self.text)
        )
        self.hide()
        self._run.changed.connect(self.refresh)
        session.changed.connect(self._note_change)

    def refresh(self) -> None:
        if not ((page := self.parentWidget()) and page.isVisible()):
            return
        run, story, queued = self._run, self._focus.story, len(proposals.queue(self._library))
        waiting = len(proposals.awaiting_review(self._library, story.id)) if story else 0
        is_stopped = bool(queued) and not run.is_working
        has_failed = is_stopped and bool(run.failure)
        total = run.done + len(run.left)
        self.progress.setRange(0, total * _STEPS if run.done or run.share else 0)
        self.progress.setValue(int((run.done + run.share) * _STEPS))
        self.text.setText(self._sentence(queued, total))
        self.review.setText(f"Review {counted(waiting, 'scene')}…")
        for widget, is_shown in (
            (self.progress, run.is_working),
            (self.stop, run.is_working),
            (self.resume, is_stopped),
            (self.skip, has_failed and queued > 1),
            (self.discard, is_stopped),
            (self.review, waiting > 0),
        ):
            widget.setVisible(is_shown)
        restyle(self, "look", "error" if has_failed else "info")
        self._badge.show_icon(*(("warning-octagon", "danger") if has_failed else ("sparkle", "accent")))
        self.setVisible(bool(queued or waiting or run.is_working))

    def _sentence(self, queued: int, total: int) -> str:
        run = self._run
        name = one_line(run.scene.name, 40) if run.scene else ""
        if run.is_working:
            return f"Reading “{name}” at {run.host}: scene {min(run.done + 1, total):,} of {total:,}."
        if queued and run.failure:
            return f"Stopped at “{name}”. {run.failure}"
        if queued:
            return f"Extraction is stopped, with {counted(queued, 'scene')} left."
        return "The model has proposals. Nothing changes until you accept them."

    def _skip(self) -> None:
        self._run.drop([self._run.scene] if self._run.scene else [])
        self._commands.resume()

    def _note_change(self, change: Change) -> None:
        if change.touches(PendingExtraction, QueuedScene):
            self.refresh()
