"""Has the model write an arc's draft, in place of the one made from the summary's own words."""

from studio.continuity.arc.draft import ArcDraft
from studio.ui.core.session import Session
from studio.ui.story.arcs.review_step import ReviewStep
from studio.ui.story.llm.ask_button import AskButton
from studio.ui.story.llm.settings_dialog import ready_model
from studio.ui.widgets.basics import ElidedLabel, link_button
from studio.workflows.story.llm import extracting


class ArcWriter(AskButton):
    def __init__(self, session: Session, step: ReviewStep) -> None:
        super().__init__(session, "Write with the model", self._write)
        self._step = step
        self._before: ArcDraft | None = None
        self._inputs: object = None
        self._model = ""
        self.origin = ElidedLabel(look="help")
        self.restore = link_button("Bring back the earlier draft", self._restore)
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
