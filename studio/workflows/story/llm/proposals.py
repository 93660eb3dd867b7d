"""Proposals that wait for the user, the scenes that a run has still to read, and accepting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from studio.continuity.extraction.answers import located
from studio.continuity.extraction.scene import Extraction, Proposal, ProposalKind
from studio.continuity.memories.memory_list import ListSettings, MemoryList
from studio.continuity.records import Category, EntityKind, Memory, Scene, StateChange, Verb
from studio.lore.record import JsonObject, StoredForm
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.project.records import PendingExtraction, QueuedScene
from studio.workflows.story import stories
from studio.workflows.story.ledger.ledger import NewChange, ledger_of, record_changes

_EXTRACTION = StoredForm(Extraction, "scene_id basis model proposals left_out instead_of")
_PROPOSAL = StoredForm(Proposal, "kind text passage topic entity entity_kind category verb ticked edited")
_read: WeakKeyDictionary[Library, dict[str, tuple[PendingExtraction, Extraction | None]]] = (
    WeakKeyDictionary()
)


def pending(library: Library, scene: Scene) -> Extraction | None:
    """The summary is not ticked over the user's own, unless they chose that for this very text."""
    found = _stored(library, scene)
    if found and has_own_summary(scene) and found.instead_of != scene.summary:
        summary, *rest = found.proposals
        return replace(found, proposals=(replace(summary, ticked=False), *rest))
    return found


def has_own_summary(scene: Scene) -> bool:
    return bool(scene.summary.strip()) and not scene.model


def awaiting_review(library: Library, story_id: str) -> list[Scene]:
    scenes = library.storyline(story_id).scenes
    return [each for each in scenes if _stored(library, each)]


def is_outdated(library: Library, scene: Scene, extraction: Extraction) -> bool:
    return extraction.basis != library.storyline(scene.story_id).basis(scene.id)


def keep(extraction: Extraction) -> Edit:
    """Stores an extraction for review. Apply the edit with `undoable=False`."""
    stored = _EXTRACTION.dump(extraction) | {"proposals": [*map(_PROPOSAL.dump, extraction.proposals)]}
    scene_id = extraction.scene_id
    return Edit(
        "keep proposals",
        [PendingExtraction(id=PendingExtraction.id_for(scene_id), owner_id=scene_id, extraction=stored)],
    )


def known_already(library: Library, scene: Scene) -> set[tuple[str, ...]]:
    """Returns the meanings of what the user has, or has had forgotten."""
    ledger = ledger_of(library, scene.story_id)
    replaced = {each.id for each in earlier_extraction(library, scene)}
    memories = (each for each in library.inside(Memory, scene.story_id) if each.id not in replaced)
    known = {Proposal(ProposalKind.MEMORY, each.text).meaning for each in memories}
    for each in ledger.changes_in(scene.id):
        if each.id not in replaced:
            name = ledger.entities[each.entity_id].name
            known.add(
                Proposal(
                    ProposalKind.CHANGE, each.value, entity=name, category=each.category, verb=each.verb
                ).meaning
            )
    return known


def without_repeats(library: Library, scene: Scene, extraction: Extraction) -> Extraction:
    known = known_already(library, scene)
    proposals = (
        replace(each, ticked=each.ticked and each.meaning not in known) for each in extraction.proposals
    )
    return replace(extraction, proposals=tuple(proposals))


def queue(library: Library) -> list[Scene]:
    queued = sorted(library.all(QueuedScene), key=lambda each: each.place)
    return [library.get(Scene, each.owner_id) for each in queued]


def enqueue(library: Library, scenes: Iterable[Scene]) -> Edit:
    """Adds the scenes to the queue. Apply the edit with `undoable=False`."""
    start = max((each.place for each in library.all(QueuedScene)), default=0) + 1
    new = (each.id for each in scenes if not library.owned(QueuedScene, each.id))
    queued = [
        QueuedScene(id=QueuedScene.id_for(key), owner_id=key, place=at) for at, key in enumerate(new, start)
    ]
    return Edit("queue scenes", queued)


def dequeue(library: Library, scenes: Iterable[Scene]) -> Edit:
    """Takes the scenes out of the queue. Apply the edit with `undoable=False`."""
    return Edit(
        "drop scenes", remove=[*filter(None, (library.owned(QueuedScene, each.id) for each in scenes))]
    )


def stale_scenes(library: Library, story_id: str) -> list[Scene]:
    stale, line = stories.stale_scene_ids(library, story_id), library.storyline(story_id)
    stale |= {each.id for each in awaiting_review(library, story_id)}  # of which only the outdated stay
    return _unread(library, [each for each in line.scenes if each.id in stale])


def unextracted_scenes(library: Library, story_id: str, chat_id: str) -> list[Scene]:
    """Returns the chat's scenes whose present text no model has worked on."""
    line = library.storyline(story_id)
    notes: list[Memory | StateChange] = [
        *library.inside(Memory, story_id),
        *library.inside(StateChange, story_id),
    ]
    read = {(each.scene_id, each.basis) for each in notes if each.model}
    read |= {(each.id, each.basis) for each in line.scenes if each.model}
    own = (each for each in line.scenes if each.chat_id == chat_id)
    return _unread(library, [each for each in own if (each.id, line.basis(each.id)) not in read])


def earlier_extraction(library: Library, scene: Scene) -> list[Memory | StateChange]:
    """Returns what accepting replaces: a model's writing that the user has not changed or forgotten."""
    return [
        each
        for each in stories.notes_of(library, scene)
        if each.model
        and (
            isinstance(each, StateChange)
            or (isinstance(each, Memory) and not (each.updated or each.archived))
        )
    ]


def reject(library: Library, scenes: Sequence[Scene]) -> Edit:
    stored = (library.owned(PendingExtraction, each.id) for each in scenes)
    return Edit("reject proposals", remove=[each for each in stored if each])


def accept(library: Library, scene: Scene, extraction: Extraction) -> Edit:
    """The ticked proposals take the place of the scene's earlier extraction. Undoing brings them back."""
    basis, old = library.storyline(scene.story_id).basis(scene.id), earlier_extraction(library, scene)
    summarised = [
        replace(scene, summary=each.text.strip(), basis=basis, model=_writer(extraction, each), passage="")
        for each in extraction.chosen(ProposalKind.SUMMARY)
    ]
    new = [
        *summarised,
        *_memories(library, scene, extraction, old),
        *_changes(library, scene, extraction).put,
    ]
    return Edit(
        f"accept the proposals for “{scene.name}”",
        new,
        [*old, *reject(library, [scene]).remove],
        origin=Origin.MODEL,
    )


def _memories(
    library: Library, scene: Scene, extraction: Extraction, old: Sequence[Memory | StateChange]
) -> list[Memory]:
    """The old memories leave the list first, so that they push nothing over its cap."""
    line, gone = library.storyline(scene.story_id), {each.id for each in old}
    staying = (each for each in library.inside(Memory, scene.story_id) if each.id not in gone)
    listed = MemoryList(staying, ListSettings.of(line.story).limit)
    for each in extraction.chosen(ProposalKind.MEMORY):
        new = Memory(
            story_id=scene.story_id,
            scene_id=scene.id,
            topic=each.topic,
            text=each.text,
            basis=line.basis(scene.id),
            model=_writer(extraction, each),
            passage="" if each.edited else located(each.passage, line.text(scene)),
        )
        listed.store(new)
    return listed.save()


def _changes(library: Library, scene: Scene, extraction: Extraction) -> Edit:
    """The new changes go before the user's own in the scene, so that the user's win."""
    ledger = ledger_of(library, scene.story_id)
    text, said = ledger.line.text(scene), ledger.line.messages(scene)
    wanted = []
    for each in extraction.chosen(ProposalKind.CHANGE):
        passage = located(each.passage, text)
        found = (message.id for message in said if passage and passage in f"{message.name}: {message.text}")
        origin = next(found, None), _writer(extraction, each), "" if each.edited else passage
        wanted.append(NewChange(each.entity, each.category, each.verb, each.text, *origin, each.entity_kind))
    made = record_changes(library, scene, wanted).put
    first = min((each.place for each in ledger.changes_in(scene.id)), default=0) - len(made)
    return Edit(
        "",
        [
            replace(each, place=first + at) if isinstance(each, StateChange) else each
            for at, each in enumerate(made)
        ],
    )


def _writer(extraction: Extraction, proposal: Proposal) -> str:
    return "" if proposal.edited else extraction.model


def _unread(library: Library, scenes: Sequence[Scene]) -> list[Scene]:
    return [
        each
        for each in scenes
        if library.storyline(each.story_id).text(each).strip()
        and not ((waiting := pending(library, each)) and not is_outdated(library, each, waiting))
    ]


def _stored(library: Library, scene: Scene) -> Extraction | None:
    """Reads each version of the record once, since a long run asks about every scene at every step."""
    if (record := library.owned(PendingExtraction, scene.id)) is None:
        return None
    read = _read.setdefault(library, {})
    if scene.id not in read or read[scene.id][0] is not record:
        read[scene.id] = (record, _extraction(record.extraction))
    return read[scene.id][1]


def _extraction(stored: JsonObject) -> Extraction | None:
    try:
        summary, *rest = map(_proposal, stored["proposals"])
        return _EXTRACTION.load(stored, proposals=(summary, *rest), left_out=tuple(stored["left_out"]))
    except (KeyError, TypeError, ValueError):
        return None


def _proposal(stored: JsonObject) -> Proposal:
    kinds = {"kind": ProposalKind, "entity_kind": EntityKind, "category": Category, "verb": Verb}
    return _PROPOSAL.load({**stored, **{key: kind(stored[key]) for key, kind in kinds.items()}})
