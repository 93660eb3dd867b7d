"""Everything that is worked out in the background for one open project."""

from studio.ui.engine.background import Background
from studio.ui.engine.layers import Layers
from studio.ui.engine.lore_tests import LoreTests
from studio.ui.engine.problems import Problems
from studio.ui.engine.replays import Replays
from studio.ui.engine.token_counts import TokenCounts
from studio.ui.engine.vocabulary import Vocabulary
from studio.ui.session import Session


class Engine:
    def __init__(self, session: Session) -> None:
        self.background = Background()
        self.vocabulary = Vocabulary(session)
        self.tokens = TokenCounts(session, self.background, self.vocabulary)
        self.replays = Replays(session, self.background, self.vocabulary)
        self.layers = Layers(session, self.background, self.replays)
        self.tests = LoreTests(session, self.background, self.replays)
        self.problems = Problems(session, self.background, self.vocabulary)

    def close(self) -> None:
        self.replays.stop()
        self.tests.stop()
        self.problems.stop()
        self.vocabulary.cancel_download()
        self.background.close()
