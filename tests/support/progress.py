"""A Progress for tests that need to act while work is under way."""

from studio.common.progress import Progress


class NotedProgress(Progress):
    """Notes each step, and cancels once `limit` steps have been taken."""

    def __init__(self, limit=None):
        super().__init__()
        self.steps, self._limit = [], limit

    def step(self, sentence, done=0, total=0):
        super().step(sentence, done, total)
        self.steps.append((done, total))
        if len(self.steps) == self._limit:
            self.cancelled.set()
