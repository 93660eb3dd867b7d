"""Asks what a story's prose proposes for its ledger, and records what the author accepts."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.problem import Recording
from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.entity_suggestions import Suggestion
from studio.continuity.ledger import by_name, folded
from studio.continuity.prose.proposals import Proposal
from studio.continuity.prose.status_fields import Variables
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.problems.story_checking import story_records
from studio.workflows.story.ledger.jobs import ReadStory
from studio.workflows.story.ledger.offers import Offer
from studio.workflows.story.ledger.slips import record_all, still_applies
from studio.workflows.story.llm import proposals as by_model


def reading_job(library: Library, story: Story, variables: Variables) -> ReadStory:
    waiting = (by_model.pending(library, each) for each in by_model.awaiting_review(library, story.id))
    lore: tuple[Card | Entry, ...] = (*library.all(Card), *library.all(Entry))
    return ReadStory(story_records(library, story), lore, variables, tuple(filter(None, waiting)))


def accept(library: Library, story_id: str, offer: Offer) -> Edit:
    if isinstance(offer.what, Suggestion):
        return add_names(library, [offer.what])
    edit = record(library, story_id, offer.what)
    scene = library.find(Scene, offer.what.passage.scene_id)
    if not (offer.extracted and scene and (extraction := by_model.pending(library, scene))):
        return edit
    made = {each.id for each in edit.put if not library.record(each.id)}
    marked = [
        replace(each, model="" if offer.extracted.edited else extraction.model)
        if isinstance(each, StateChange) and each.id in made
        else replace(each, kind=offer.extracted.entity_kind)
        if isinstance(each, Entity)
        else each
        for each in edit.put
    ]
    return replace(edit, put=marked, origin=Origin.MODEL)


def record(library: Library, story_id: str, proposal: Proposal) -> Edit:
    """Records facts in their place among the scene's changes, whatever order they are recorded in."""
    recording = Recording.of(story_id, proposal)
    later = [
        each
        for each in library.inside(StateChange, story_id)
        if (each.scene_id, each.message_id) == (recording.scene_id, recording.message_id)
        and proposal.passage.text.find(each.passage) > proposal.start
    ]
    before_id = min(later, key=lambda each: each.place).id if later else ""
    if not still_applies(library, recording):
        raise StudioError("That text has changed, so nothing was recorded.")
    return record_all(library, [recording._replace(before_id=before_id)])


def add_names(library: Library, wanted: Sequence[Suggestion]) -> Edit:
    entities = {each.id: each for each in library.inside(Entity, wanted[0].entity.story_id)}
    taken, put = set(by_name(list(entities.values()))), dict[str, Entity]()
    for entity, alias, *_ in wanted:
        if folded(alias or entity.name) in taken or (alias and entity.id not in entities):
            continue
        known = put.get(entity.id) or entities.get(entity.id)
        free = [each for each in ([alias] if alias else entity.aliases) if folded(each) not in taken]
        put[entity.id] = replace(known or entity, aliases=[*(known.aliases if known else ()), *free])
        taken |= set(map(folded, [entity.name, *free]))
    what = counted(len(wanted), "name")
    return Edit(f"add {what}", list(put.values()), done=f"Added {what}.")


def reject(library: Library, offer: Offer) -> Edit:
    """A model's proposal loses its tick instead, so that the review of its whole scene agrees."""
    scene = library.find(Scene, offer.what.passage.scene_id) if isinstance(offer.what, Proposal) else None
    if offer.extracted and scene and (extraction := by_model.pending(library, scene)):
        unticked = (
            replace(each, ticked=False) if each == offer.extracted else each for each in extraction.proposals
        )
        kept = by_model.keep(replace(extraction, proposals=tuple(unticked)))
        return replace(kept, label="reject proposal")
    return Edit("reject proposal", [Silence(entry_id=offer.key[0], rule=offer.key[1])])


def offer_again(library: Library, offers: Sequence[Offer]) -> Edit:
    keys = {each.key for each in offers}
    rejections = [each for each in library.all(Silence) if (each.entry_id, each.rule) in keys]
    return Edit("show rejected proposals again", remove=rejections)
