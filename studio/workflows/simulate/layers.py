"""A story's layers on each turn: gathered, counted by the worker, then fitted to their budgets."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from studio.common.errors import StudioError
from studio.continuity import layers
from studio.continuity.layers import FittedLayer, Layer
from studio.continuity.layers_by_turn import (
    Offer,
    Recaller,
    TurnTimeline,
    ledger_offers,
    mind_offers,
    summary_offers,
)
from studio.continuity.memories.recall import RecallIndex
from studio.continuity.records import Entity, Memory, Mind, MindTurn, StateChange
from studio.continuity.scenes import Storyline
from studio.engine.request import ReplayRequest
from studio.lore.chat import Message
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.services.models.embeddings import EmbeddingSettings
from studio.workflows.simulate.jobs import CountTokens
from studio.workflows.story.memories import memory_vectors
from studio.workflows.story.memories.memory_recall import MESSAGES_READ
from studio.workflows.story.stories import story_of_chat

TurnShares = tuple[FittedLayer, ...]  # in the prompt's order
NO_STORY = "No story has scenes in this chat, so its layers are empty."


@dataclass(frozen=True, kw_only=True)
class LayerRequest:
    """Equal requests have equal answers. It can be read in another thread."""

    profile: Profile
    line: Storyline
    chat_id: str
    messages: tuple[Message, ...]
    turns: tuple[int, ...]  # how many visible messages precede each reply
    memories: tuple[Memory, ...]
    entities: tuple[Entity, ...]
    changes: tuple[StateChange, ...]
    minds: tuple[Mind, ...]
    mind_turns: tuple[MindTurn, ...]
    embedding: EmbeddingSettings
    vectors: Mapping[str, bytes]  # by memory id; empty unless queries may be embedded too

    def clock(self) -> TurnTimeline:
        return TurnTimeline(self.line, self.chat_id, self.messages, self.turns, MESSAGES_READ)


@dataclass(frozen=True)
class LayerCandidates:
    request: LayerRequest
    offers: Mapping[Layer, Sequence[Offer]]
    texts: list[str]  # to be counted
    recaller: Recaller | None

    def fitted(self, counts: Mapping[str, int]) -> list[TurnShares]:
        return list(zip(*(self._shares(layer, counts) for layer in self.offers), strict=True))

    def _shares(self, layer: Layer, counts: Mapping[str, int]) -> Iterator[FittedLayer]:
        budget, previous, share = int(self.request.profile.get(layer.budget)), None, None
        for offer in self.offers[layer]:
            if share is None or offer != previous:
                previous, share = offer, layers.fit(layer, offer, budget, counts)
            yield share


def layer_request(
    library: Library, chat_id: str, messages: Sequence[Message], turns: Sequence[int], profile: Profile
) -> LayerRequest | None:
    """None if no layer is on, or no story covers the chat."""
    story = story_of_chat(library, chat_id) if layers.layers_on(profile) else None
    if story is None:
        return None
    embedding = EmbeddingSettings.load()
    by_meaning = profile.get(layers.MEMORIES.switch) and memory_vectors.may_embed(library, embedding)
    return LayerRequest(
        profile=profile,
        line=library.storyline(story.id),
        chat_id=chat_id,
        messages=tuple(messages),
        turns=tuple(turns),
        memories=library.inside(Memory, story.id),
        entities=library.inside(Entity, story.id),
        changes=library.inside(StateChange, story.id),
        minds=library.inside(Mind, story.id),
        mind_turns=library.inside(MindTurn, story.id),
        embedding=embedding,
        vectors=memory_vectors.stored_vectors(library, story.id, embedding) if by_meaning else {},
    )


async def embed_queries(library: Library, request: LayerRequest) -> tuple[dict[str, bytes], str]:
    """The turns' vectors, by text; or none, and a notice of what went wrong."""
    if not request.vectors:
        return {}, ""
    try:
        return await memory_vectors.query_vectors(library, request.clock().queries, request.embedding), ""
    except StudioError as error:
        return {}, f"Memories are recalled by keywords alone. {error}"


def gather(
    request: LayerRequest,
    queries: Mapping[str, bytes],
    checkpoint: Callable[[], None] = lambda: None,
    earlier: LayerCandidates | None = None,
) -> LayerCandidates:
    """`checkpoint` is called on each turn, and may raise to stop the work. `earlier` only saves time."""
    clock, profile, recaller = request.clock(), request.profile, _recaller(request, earlier)
    sources = {
        layers.LEDGER: ledger_offers(clock, request.entities, request.changes),
        layers.SUMMARIES: summary_offers(clock, int(profile.get(layers.WINDOW))),
        layers.MINDS: mind_offers(clock, request.minds, request.mind_turns),
    }
    if recaller:
        sources[layers.MEMORIES] = recaller.offers(clock, int(profile.get(layers.MOST_MEMORIES)), queries)
    offers: dict[Layer, list[Offer]] = {layer: [] for layer in layers.layers_on(profile)}
    texts = {layer.heading for layer in offers}
    for layer, by_turn in offers.items():
        for offer in sources[layer]:
            checkpoint()
            by_turn.append(offer)
            texts.update([piece.line for piece in offer], [piece.group for piece in offer])
    return LayerCandidates(request, offers, list(texts), recaller)


async def shares_by_turn(
    library: Library,
    replay: ReplayRequest,
    chat_id: str,
    turns: Sequence[int],
    run: Callable[[CountTokens], Awaitable[list[int]]],
) -> tuple[list[TurnShares], str]:
    """Does it all at once, and also returns a notice. With no layer on, there are no turns."""
    profile = replay.profile
    if not (request := layer_request(library, chat_id, replay.messages, turns, profile)):
        return ([empty_shares(profile)] * len(turns), NO_STORY) if layers.layers_on(profile) else ([], "")
    queries, notice = await embed_queries(library, request)
    gathered = await asyncio.to_thread(gather, request, queries)
    counts = dict(zip(gathered.texts, await run(CountTokens(profile.tokenizer, gathered.texts)), strict=True))
    return await asyncio.to_thread(gathered.fitted, counts), notice


def empty_shares(profile: Profile) -> TurnShares:
    return tuple(
        FittedLayer(layer, int(profile.get(layer.budget)), 0, (), ()) for layer in layers.layers_on(profile)
    )


def shares_json(shares: Sequence[FittedLayer]) -> dict[str, Any]:
    return {
        share.layer.name: {
            "text": share.text,
            "tokens": share.tokens,
            "budget": share.budget,
            "kept": len(share.kept),
            "dropped": len(share.dropped),
        }
        for share in shares
    }


def _recaller(request: LayerRequest, earlier: LayerCandidates | None) -> Recaller | None:
    if not request.profile.get(layers.MEMORIES.switch):
        return None
    old = earlier.request if earlier and earlier.recaller else None
    if earlier and old and (old.memories, old.vectors) == (request.memories, request.vectors):
        return earlier.recaller
    return Recaller(RecallIndex(request.memories, request.vectors))
