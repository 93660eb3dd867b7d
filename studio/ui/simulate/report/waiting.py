"""What a view of the whole chat shows until there is a replay to speak of."""

from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.widgets.basics import button
from studio.ui.widgets.empty_state import EmptyState


class Waiting(EmptyState):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        def go_to_chat() -> None:
            session.navigator.to_turn.emit(0, None)
            session.navigator.to_chat.emit()

        chat_button = button("Go to the chat", go_to_chat, primary=True)
        super().__init__("hourglass", "", "", chat_button)
        self._chat_button, self._engine = chat_button, engine

    def explain(self, problem: str = "") -> None:
        replays, vocabulary = self._engine.replays, self._engine.vocabulary
        lacks_turns = False
        if problem := problem or replays.problem or vocabulary.obstacle:
            self.say("warning-circle", "The chat cannot be replayed", problem)
        elif vocabulary.name is None:
            self.say("download-simple", "Downloading the tokenizer", "The replay starts once it is here.")
        elif replays.overview.turns or not replays.is_current:
            self.say("hourglass", "Replaying…", "")
        else:
            lacks_turns = True
            self.say("chats", "No turn yet", "This view is about a whole chat. Pick one above, or start one.")
        self._chat_button.setVisible(lacks_turns)
