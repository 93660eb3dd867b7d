"""Summary, review, report. Nothing is written before the second step is accepted."""

import asyncio
from functools import partial

import shiboken6
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.continuity.arc.draft import ArcDraft
from studio.continuity.arc.titles import split_title
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.sillytavern.commands import Commands
from studio.ui.story.arcs.input_step import InputStep
from studio.ui.story.arcs.review_step import ReviewStep
from studio.ui.story.llm.ask_button import AskButton
from studio.ui.story.llm.settings_dialog import ready_model
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    check_box,
    column,
    frame,
    label,
    link_button,
    row,
    stacked,
)
from studio.ui.widgets.dialogs import Dialog, WideDialog, agrees, answer_of
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.waiting import watch
from studio.workflows.sillytavern.file_links import addresses_of
from studio.workflows.story.arcs.baking import Baked, bake, draft_arc
from studio.workflows.story.arcs.binding import bind_there
from studio.workflows.story.arcs.in_project import ArcTarget, edit_for, memory_of, plan_in
from studio.workflows.story.llm import extracting


class ArcWriter(AskButton):
    def __init__(self, session: Session, step: ReviewStep) -> None:
        super().__init__(session, "Write with the model", self._write)
        self._step = step
        self._before: ArcDraft | None = None
        self._inputs: object = None
        self._model = ""
        self.origin = ElidedLabel(look="help")
        self.restore = link_button("Restore the earlier draft", self._restore)
        self.button.setToolTip(
            "Sends the summary and the earlier state, and replaces both texts and the keys."
        )
        self.restore.hide()

    @property
    def model(self) -> str:
        """Returns the model that the present draft started from, if any."""
        return self._model if self._model and self._inputs == self._step.plan.inputs else ""

    def show_origin(self) -> None:
        self._model = self.model  # other inputs have had a draft of their own
        self.origin.setText(f"Written by {self.model}" if self.model else "")
        self.restore.setVisible(bool(self.model))

    async def _write(self) -> None:
        if model := await ready_model(self, self._session):
            self.failed.emit("")
            inputs = self._step.plan.inputs
            draft = await extracting.propose_arc(inputs, model)
            self._before = self._before if self.model else self._step.draft()
            self._inputs, self._model = inputs, model.settings.name
            self._step.show_draft(draft)
            self.show_origin()

    def _restore(self) -> None:
        if self._before:
            self._step.show_draft(self._before)
        self._model = ""
        self.show_origin()


_UNSENT = "Nothing was sent to SillyTavern."


class ArcDialog(WideDialog):
    home: ArcTarget
    baked: Baked
    report: list[str]

    def __init__(
        self, parent: QWidget, session: Session, engine: LiveResults, line: Storyline | None
    ) -> None:
        super().__init__(parent, "Bake an arc")
        self._session, self._line = session, line
        self.inputs, self.review = InputStep(session, line), ReviewStep(session, engine)
        self.writer = ArcWriter(session, self.review)
        self.heading, self.message = label(look="muted"), label(look="strong", wrap=True)
        self.remember = check_box("Also keep a memory of the arc", "In the open story’s memories.")
        self.send = check_box(
            "Send the book to SillyTavern and bind it there", "You will see what changes there first."
        )
        self._steps = stacked(self.inputs, self.review)
        self._back = self.add_button("Back", lambda: self._go_to(self.inputs), aside=True)
        self._forward = self.add_accept("Review")
        options = row(self.remember, self.send, STRETCH, spacing=20)
        self._writing = frame(row(STRETCH, self.writer.origin, self.writer.restore, self.writer))
        self.fill(
            row(self.heading, self._writing, spacing=16, grow=self._writing),
            self._steps,
            options,
            self.message,
            grow=self._steps,
        )
        self._go_to(self.inputs)
        self.inputs.said.connect(self._say)
        self.writer.failed.connect(self._say)
        self.finished.connect(self.review.stop)

    def accept(self) -> None:
        if self._steps.currentWidget() is self.inputs:
            self._session.tasks.start(self._prepare())
        elif self._bake():
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel) and self.inputs.summary.text().strip():
            self._session.tasks.start(self._ask_to_discard())
        else:
            super().keyPressEvent(event)

    async def _ask_to_discard(self) -> None:
        """A stray Escape must not cost a summary and its trimming."""
        message = "The summary and the draft are not kept until you bake."
        if await agrees(self, "Discard this arc?", message, "Discard"):
            self.reject()

    def _go_to(self, step: QWidget) -> None:
        is_review = step is self.review
        self._steps.setCurrentWidget(step)
        self.heading.setText(
            "Step 2 of 2 · Remove what is no longer true. Nothing is written until you bake."
            if is_review
            else "Step 1 of 2 · A finished arc becomes a constant state entry and an event log with keys."
        )
        self._forward.setText("Bake" if is_review else "Review")
        self._back.setVisible(is_review)
        self._forward.setDefault(True)  # the row of buttons forgets it when one is shown
        self._writing.setVisible(is_review)
        self.send.setVisible(is_review)
        self.remember.setVisible(is_review and self._line is not None)
        self._say("")
        (self.review.state if is_review else self.inputs.summary).setFocus()

    def _say(self, text: str, at: QWidget | None = None) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))
        if at:
            at.setFocus()

    async def _prepare(self) -> None:
        inputs, home = self.inputs, self.inputs.home()
        if home is None:
            return self._say("Choose a persona or character for the arc.", inputs.name)
        try:
            plan = plan_in(self._session.library, home, inputs.request(home))
        except StudioError as error:
            return self._say(str(error), inputs.summary)
        if not split_title(inputs.title.text())[1]:
            return self._say("Give the arc a title.", inputs.title)
        if plan.warnings and not await agrees(
            self, "Continue with this?", "\n".join(plan.warnings), "Continue"
        ):
            return None
        if not (hasattr(self, "home") and self.review.plan.inputs == plan.inputs):  # or Back would lose edits
            draft = await asyncio.to_thread(draft_arc, plan.inputs)
        else:
            draft = self.review.draft()
        if shiboken6.isValid(self) and self.isVisible():
            self.home = home
            self.review.show_plan(plan, draft)
            self.writer.show_origin()
            self._go_to(self.review)
        return None

    def _bake(self) -> bool:
        plan, draft = self.review.plan, self.review.draft()
        if not (draft.keys and draft.state.strip() and draft.log.strip()):
            self._say("Both entries need some text, and the log needs a key.")
            return False
        self.baked = bake(plan, draft, switch_on=self.review.switch_on.isChecked(), model=self.writer.model)
        edit, self.report = edit_for(self.home, self.baked), [*self.baked.report, *self.home.report]
        if self._line and self.remember.isChecked():
            scene_id = self.inputs.last_scene_id
            edit = edit.then(memory_of(self._session.library, plan, self._line.story.id, scene_id))
            self.report.append(f"Saved a memory of it in “{self._line.story.name}”.")
        if not self._session.apply(edit):
            self._say("The project could not be written, so nothing was baked.")
            return False
        return True


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, lines: list[str]) -> None:
        super().__init__(parent, "The arc is baked", 620)
        self.message = label("\n".join(lines), wrap=True)
        words = column(label(self.windowTitle(), "strong"), self.message, STRETCH, spacing=6)
        self.add_accept("Done", cancel=False)
        self.fill(row(column(IconBadge("check-circle", 30, "good"), STRETCH), words, spacing=14, grow=words))


async def bake_an_arc(parent: QWidget, session: Session, engine: LiveResults, line: Storyline | None) -> None:
    dialog = ArcDialog(parent, session, engine, line)
    if not await answer_of(dialog):
        return
    home, log, lines, sends = dialog.home, dialog.baked.log, dialog.report, dialog.send.isChecked()
    session.navigator.to_record.emit(log.id)
    if sends:
        lines.append(await send_and_bind(parent.window(), session, home))
    ReportDialog(parent, lines).present()


async def send_and_bind(window: QWidget, session: Session, home: ArcTarget) -> str:
    """Returns a line for the report. The arc stays baked whatever happens here."""
    try:
        sent = await Commands(window, session).send(home.lorebook.book.id)
    except Cancelled:
        return _UNSENT
    except StudioError as error:
        return f"{_UNSENT} {error}"
    if sent is None:
        return _UNSENT
    addresses = addresses_of(session.library, home.owner.id)
    bind = partial(bind_there, sent.install, sent.name, home.owner, addresses)
    try:
        done = await watch(window, "SillyTavern", sent.install.progress, bind, can_cancel=False)
    except StudioError as error:
        done = f"Sent “{sent.name}” to SillyTavern, but did not bind it. {error}"
    return f"{done} Reload its tab now, or it may write its own copy back."
