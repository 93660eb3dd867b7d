"""The vectors of memories, which a project stores, and of queries, which it does not."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from studio.common.progress import in_thread
from studio.continuity.records import Embedding, Memory
from studio.project.edit import Edit
from studio.project.library import Library
from studio.services.models.embeddings import EmbeddingSettings, Mode

BATCH = 32
_MOST_QUERIES = 4096
_queries: dict[str, bytes] = {}
_permitted: WeakKeyDictionary[Library, str] = WeakKeyDictionary()


@lru_cache(maxsize=32_768)
def vector_id(model: str, text: str) -> str:
    return hashlib.blake2b(f"{model}\0{text}".encode(errors="surrogatepass"), digest_size=16).hexdigest()


def stored_vectors(
    library: Library, story_id: str, settings: EmbeddingSettings | None = None
) -> dict[str, bytes]:
    """Returns the present model's vectors by memory id, or none while embeddings are off."""
    model = (settings or EmbeddingSettings.load()).vector_model
    memories = library.inside(Memory, story_id) if model else ()
    found = ((each, library.find(Embedding, vector_id(model, each.text))) for each in memories)
    return {memory.id: vector.data for memory, vector in found if vector and not memory.archived}


def unembedded(library: Library, story_id: str, settings: EmbeddingSettings) -> list[Memory]:
    have = stored_vectors(library, story_id, settings)
    return [each for each in library.inside(Memory, story_id) if not (each.archived or each.id in have)]


def allow_sending(library: Library, settings: EmbeddingSettings) -> None:
    """Notes that the user allows this endpoint for this project, until the project closes."""
    _permitted[library] = settings.vector_model


def may_embed(library: Library, settings: EmbeddingSettings) -> bool:
    if settings.mode is Mode.ENDPOINT:
        return _permitted.get(library) == settings.vector_model
    return settings.mode is Mode.DEVICE


async def query_vectors(
    library: Library, texts: Iterable[str], settings: EmbeddingSettings | None = None
) -> dict[str, bytes]:
    """Returns vectors by text, or none while off or before `allow_sending`. Raises StudioError."""
    chosen = settings or EmbeddingSettings.load()
    if not may_embed(library, chosen):
        return {}
    model = chosen.vector_model
    keys = {text: vector_id(model, text) for text in texts if text.strip()}
    found = {text: _queries[key] for text, key in keys.items() if key in _queries}
    wanted = [text for text in keys if text not in found]
    for start in range(0, len(wanted), BATCH):
        for text, vector in (await _embedded(chosen, wanted[start : start + BATCH])).items():
            found[text] = _queries[keys[text]] = vector
            if len(_queries) > _MOST_QUERIES:
                del _queries[next(iter(_queries))]
    return found


async def embed_memories(settings: EmbeddingSettings, memories: Sequence[Memory]) -> Edit:
    """Stores the memories' vectors. Apply the edit with `undoable=False`."""
    model, vectors = settings.vector_model, await _embedded(settings, [each.text for each in memories])
    return Edit(
        "embed",
        [Embedding(id=vector_id(model, text), model=model, data=data) for text, data in vectors.items()],
    )


def prune(library: Library, settings: EmbeddingSettings) -> Edit:
    """Removes vectors of other models, and of texts that no memory has. Apply it with `undoable=False`."""
    model = settings.vector_model
    used = {vector_id(model, each.text) for each in library.all(Memory)}
    return Edit(
        "prune vectors", remove=[each for each in library.all(Embedding) if model and each.id not in used]
    )


async def _embedded(settings: EmbeddingSettings, texts: Sequence[str]) -> dict[str, bytes]:
    distinct = list(dict.fromkeys(texts))
    vectors = await in_thread(lambda progress: settings.embed(distinct, progress))
    return dict(zip(distinct, vectors, strict=True))
