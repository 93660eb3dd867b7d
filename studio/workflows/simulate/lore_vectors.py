"""Embeds the entries and messages that a replay compares, and remembers their vectors in memory."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from studio.common.addresses import is_this_machine
from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress, in_thread
from studio.engine.request import ReplayRequest, Vectors
from studio.engine.results import Overview
from studio.formats.sillytavern.generation_settings import VECTORS_ON
from studio.hosts.registry import host_of
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.services.models import embeddings_device
from studio.services.models.embeddings import EmbeddingSettings, Mode

_BATCH = 32
# A query can depend on what fired on earlier turns, so one round may not be enough.
_MOST_ROUNDS = 12

Replayer = Callable[[ReplayRequest], Awaitable[Overview]]


def uses_vectors(profile: Profile) -> bool:
    return profile.get(VECTORS_ON) and VECTORS_ON in host_of(profile).more_settings


class LoreVectors:
    """Goes by the user's embedding settings, unless it is given others."""

    def __init__(self, settings: EmbeddingSettings | None = None) -> None:
        self._given = settings
        self._allowed = settings
        self._model = ""
        self._by_text: dict[str, bytes] = {}
        self._vectors = Vectors(by_text={})
        self._failure: tuple[EmbeddingSettings, str] | None = None

    @property
    def settings(self) -> EmbeddingSettings:
        return self._given or EmbeddingSettings.load()

    def allow(self) -> None:
        """Notes that the user allows the present endpoint, and tries again after a failure."""
        self._allowed, self._failure = self.settings, None

    def awaited_consent(self, request: ReplayRequest) -> str:
        """Says what the user has yet to allow. A project alone must start no download, and send no text."""
        if not uses_vectors(request.profile) or (settings := self.settings) == self._allowed:
            return ""
        if settings.mode is Mode.ENDPOINT and not is_this_machine(settings.address):
            return (
                f"Matching by similarity sends entries and messages to {urlsplit(settings.address).netloc}."
            )
        if settings.mode is Mode.DEVICE and not embeddings_device.is_downloaded():
            return (
                "Matching by similarity first downloads a "
                f"{embeddings_device.MEGABYTES} MB model from Hugging Face."
            )
        return ""

    def given_to(self, request: ReplayRequest) -> ReplayRequest:
        """Gives the request the vectors that are known so far, or None where none can be made."""
        vectors = None
        if uses_vectors(request.profile):
            settings = self.settings
            if not (settings.mode is Mode.OFF or self._problem(settings) or self.awaited_consent(request)):
                vectors = self._known(settings)
        return request if request.vectors is vectors else replace(request, vectors=vectors)

    async def replay(
        self, request: ReplayRequest, run: Replayer, pause: float = 0
    ) -> tuple[ReplayRequest, Overview]:
        """Replays until no vector is missing. It first waits `pause` seconds to embed, in case of typing."""
        import asyncio

        overview = await run(request := self.given_to(request))
        for _ in range(_MOST_ROUNDS):
            if request.vectors is None or not overview.missing_vectors:
                break
            await asyncio.sleep(pause)
            pause = 0
            await self._embed(overview.missing_vectors)
            overview = await run(request := self.given_to(request))
        if uses_vectors(request.profile) and (problem := self._problem(self.settings)):
            said = f"Entries are not matched by similarity, because embedding failed: {problem}"
        elif request.vectors and overview.missing_vectors:
            said = (
                "Some turns are not matched by similarity, because each match changed the next turn’s text."
            )
        else:
            return request, overview
        return request, replace(overview, caveats=(said, *overview.caveats))

    def _problem(self, settings: EmbeddingSettings) -> str:
        return self._failure[1] if self._failure and self._failure[0] == settings else ""

    def _known(self, settings: EmbeddingSettings) -> Vectors:
        """Returns the same record while nothing is added, so that the worker is sent it once."""
        if settings.vector_model != self._model:
            self._model, self._by_text, self._vectors = settings.vector_model, {}, Vectors(by_text={})
        if len(self._by_text) != len(self._vectors.by_text):
            self._vectors = Vectors(by_text=dict(self._by_text))
        return self._vectors

    async def _embed(self, texts: Sequence[str]) -> None:
        settings = self.settings
        if settings.vector_model != self._model:  # the user has just chosen another
            return
        known = self._by_text
        wanted = [text for text in dict.fromkeys(texts) if text not in known]
        try:
            for start in range(0, len(wanted), _BATCH):
                batch = wanted[start : start + _BATCH]
                vectors = await in_thread(partial(_embed_whole, settings, batch))
                if known and len(vectors[0]) != len(next(iter(known.values()))):
                    self._model = ""  # none of the earlier ones is of use now
                    raise StudioError("the model’s vectors have changed their size.")
                known.update(zip(batch, vectors, strict=True))
        except Cancelled:
            raise
        except StudioError as error:
            self._failure = settings, str(error)


def _embed_whole(settings: EmbeddingSettings, texts: Sequence[str], progress: Progress) -> list[bytes]:
    return settings.embed(texts, progress, verbatim=True)


_BY_LIBRARY: WeakKeyDictionary[Library, LoreVectors] = WeakKeyDictionary()


def lore_vectors(library: Library) -> LoreVectors:
    return _BY_LIBRARY.setdefault(library, LoreVectors())
