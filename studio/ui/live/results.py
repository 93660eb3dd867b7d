"""Holds everything that is worked out in the background for one open project."""

from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.layers import Layers
from studio.ui.live.lore_tests import LoreTests
from studio.ui.live.problems import Problems
from studio.ui.live.replays import Replays
from studio.ui.live.token_counts import TokenCounts


class LiveResults:
    def __init__(self, session: Session) -> None:
        self.background = AsyncWorker()
        self.vocabulary = ActiveTokenizer(session)
        self.tokens = TokenCounts(session, self.background, self.vocabulary)
        self.replays = Replays(session, self.background, self.vocabulary)
        self.layers = Layers(session, self.background, self.replays)
        self.tests = LoreTests(session, self.background, self.replays)
        self.problems = Problems(session, self.background, self.vocabulary)

    def close(self) -> None:
        self.vocabulary.cancel_download()
        self.background.close()
