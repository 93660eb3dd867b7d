"""Has the model fill in a mind's next turn, which the user may then record."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from studio.common.errors import StudioError
from studio.continuity.records import Mind, MindTurn, Scene
from studio.ui.core.session import Session
from studio.ui.story.llm.ask_button import AskButton
from studio.ui.story.llm.settings_dialog import ready_model
from studio.workflows.story import minds
from studio.workflows.story.llm import extracting

Place = tuple[Mind | None, Scene | None, str | None]  # and the message after which the turn comes


class MindWriter(AskButton):
    written = Signal(object)  # a MindTurn for the form

    def __init__(self, session: Session, place: Callable[[], Place]) -> None:
        super().__init__(session, "Ask the model", self._write)
        self._place = place
        self._asked: object = None
        self._turn: MindTurn | None = None
        self.button.setToolTip(
            "Sends this turn’s text and the two lists. You check the answer before it is recorded."
        )
        self.failed.connect(session.report)

    def origin(self, answers: minds.Answers | None = None) -> tuple[str, str]:
        """Returns the model and the passage behind the form. Changed answers are the user's own."""
        turn = self._turn
        if turn is None:
            return "", ""
        given = minds.Answers(
            fills=turn.fills, promotion=turn.promotion, replaces=turn.replaces, impression=turn.impression
        )
        return (turn.model, turn.passage) if answers in (None, given) else ("", "")

    def forget(self) -> None:
        self._turn = None

    def drop_if_outdated(self) -> bool:
        """Returns True if the form holds the model's answer to an earlier question."""
        if self._turn is None or self._asked == self._question():
            return False
        self._turn = None
        return True

    def _question(self) -> object:
        (mind, scene, message_id), library = self._place(), self._session.library
        if not (mind and scene):
            return None
        basis = library.storyline(scene.story_id).basis(scene.id)
        return mind.id, scene.id, message_id, basis, minds.next_question(library, mind, scene.id, message_id)

    async def _write(self) -> None:
        model = await ready_model(self, self._session)
        mind, scene, message_id = self._place()
        if model and mind and scene:
            asked = self._question()
            turn = await extracting.propose_turn(self._session.library, mind, scene, message_id, model)
            if asked != self._question():
                raise StudioError("The turn changed while the model was writing, so its answer was not used.")
            self._asked, self._turn = asked, turn
            self.written.emit(turn)
