"""Runs a command's replays in the worker, with vectors, and says once what they cannot predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from studio.cli.output import note
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.continuity.layers import FittedLayer, layers_on
from studio.engine.request import ReplayRequest
from studio.engine.results import Overview
from studio.project.library import Library
from studio.services.models import embeddings_device
from studio.services.models.embeddings import EmbeddingSettings, Mode
from studio.worker.client import Worker
from studio.worker.job import Job
from studio.workflows.simulate.jobs import ReplayChat, TurnsAsJson
from studio.workflows.simulate.lore_vectors import LoreVectors, uses_vectors


@dataclass(frozen=True)
class Replayed:
    request: ReplayRequest  # with its vectors
    overview: Overview
    turns: list[dict[str, Any]]
    seconds: float


class Replayer:
    def __init__(self, worker: Worker, embeddings: EmbeddingSettings | None) -> None:
        self._worker, self._vectors = worker, LoreVectors(embeddings)
        self._said: set[str] = set()
        self._seconds = 0.0

    def overview(self, request: ReplayRequest) -> tuple[ReplayRequest, Overview]:
        if uses_vectors(request.profile):
            request, overview = self._with_vectors(request)
        else:
            overview = self._run(request)
        for caveat in overview.caveats:
            self._say_once(caveat)
        return request, overview

    def with_vectors(self, request: ReplayRequest) -> ReplayRequest:
        return self._with_vectors(request)[0] if uses_vectors(request.profile) else request

    def replay(self, request: ReplayRequest) -> Replayed:
        request, overview = self.overview(request)
        labels = {entry.id: entry.label for book in request.books for entry in book.lorebook.entries}
        for entry_id, problems in overview.key_problems.items():
            for problem in problems:
                note(f"{labels[entry_id]}: {problem}")
        return Replayed(request, overview, list(self._worker.run(TurnsAsJson(request))), self._seconds)

    def _run(self, request: ReplayRequest) -> Overview:
        overview, self._seconds = self._worker.run(ReplayChat(request))
        return overview

    def _with_vectors(self, request: ReplayRequest) -> tuple[ReplayRequest, Overview]:
        import asyncio

        async def run(request: ReplayRequest) -> Overview:
            return self._run(request)

        settings, doing = self._vectors.settings, self._vectors.awaited_consent(request)
        if doing and settings.mode is Mode.ENDPOINT:
            self._say_once(f"{doing} To allow it, add --embeddings-url {settings.address}.")
        elif doing and self._say_once(doing):
            try:
                embeddings_device.download(Progress())
            except StudioError as error:
                note(str(error))
        return asyncio.run(self._vectors.replay(request, run))

    def _say_once(self, sentence: str) -> bool:
        """Tells whether it was said now."""
        if is_new := sentence not in self._said:
            self._said.add(sentence)
            note(sentence)
        return is_new


def story_layers(
    worker: Worker, library: Library, chat_id: str, request: ReplayRequest, turns: Sequence[int]
) -> Sequence[Sequence[FittedLayer]]:
    """Returns each turn's layers, or nothing if none is on. `turns` counts the messages before each."""
    if not layers_on(request.profile):
        return []
    import asyncio

    from studio.workflows.simulate.layers import shares_by_turn

    async def count(job: Job[list[int]]) -> list[int]:
        return worker.run(job)

    shares, notice = asyncio.run(shares_by_turn(library, request, chat_id, turns, count))
    if notice:
        note(notice)
    return shares
