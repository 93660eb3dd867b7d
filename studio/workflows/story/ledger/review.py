"""Gathers what a story's prose proposes for its ledger, and records what the author accepts."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from studio.checks.problem import Recording
from studio.common.english import counted
from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.continuity.entity_suggestions import Source, Suggestion, bare, kinds_of_values, suggestions
from studio.continuity.extraction import scene as from_model
from studio.continuity.extraction.answers import located
from studio.continuity.ledger import Ledger, by_name, folded
from studio.continuity.prose.names import Names
from studio.continuity.prose.proposals import Fact, Proposal, proposals_in
from studio.continuity.prose.status_fields import Variables, mapped_proposals, targets_of
from studio.continuity.prose.timeline import Passage, Timeline
from studio.continuity.records import Entity, EntityKind, Scene, StateChange
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.story.ledger.ledger import reader_of
from studio.workflows.story.ledger.slips import record_all, still_applies
from studio.workflows.story.llm import proposals as by_model

_REJECTED = "rejected:"  # begins the rule of a Silence that stands for a rejection


class Offer(NamedTuple):
    """One thing to accept or reject."""

    at: int  # its passage, in the timeline
    start: int
    end: int
    key: tuple[str, str]  # the subject and the rule of the Silence that would reject it
    what: Proposal | Suggestion
    extracted: from_model.Proposal | None = None  # as a model proposed it


class Reading(NamedTuple):
    names: Names
    offers: Sequence[Offer]  # rejected ones too
    appearances: Mapping[str, Sequence[int]]  # by entity id: the passages that it speaks or is named in


class _Census(NamedTuple):
    """What depends on the text and the names, but on no change."""

    made_from: tuple[object, ...]
    appearances: Mapping[str, Sequence[int]]
    suggestions: Sequence[Suggestion]


class Reviewer:
    def __init__(self, library: Library) -> None:
        self._library, self._census = library, _Census((), {}, ())

    def job(
        self, ledger: Ledger, timeline: Timeline, cancelled: Event, variables: Variables
    ) -> Callable[[], Reading]:
        """Returns work that reads no library, and so suits a thread."""
        library, story_id, passages = self._library, ledger.line.story.id, timeline.passages
        reader, entities = reader_of(library, story_id), list(ledger.entities.values())
        cards, entries = library.all(Card), library.all(Entry)
        waiting = [by_model.pending(library, each) for each in by_model.awaiting_review(library, story_id)]

        def read() -> Reading:
            if cancelled.is_set():  # or the shared reader would be given the names of an older story
                raise Cancelled
            found = list(mapped_proposals(ledger, timeline, targets_of(ledger.line.story), variables))
            # A status block is exact, so the prose adds nothing to the cells that it fills.
            filled = {(each.passage.id, *each.facts[0][:2]) for each in found}
            for each in proposals_in(ledger, timeline, reader):
                if cancelled.is_set():
                    raise Cancelled
                if any((each.passage.id, *fact[:2]) not in filled for fact in each.facts):
                    found.append(each)
            names, census = reader.names, self._census
            if census.made_from != (made_from := (passages, entities, cards, entries)):
                suggested = suggestions(story_id, passages, entities, _sources(cards, entries, entities))
                census = _Census(made_from, _appearances(passages, names), suggested)
            if cancelled.is_set():
                raise Cancelled
            self._census, rows = census, {each.id: at for at, each in enumerate(passages)}
            kinds = kinds_of_values(ledger)
            offers = [
                *(_suggested(story_id, each, kinds) for each in census.suggestions),
                *(_proposed(each, rows[each.passage.id], names) for each in found),
                *(offer for each in waiting if each for offer in _extracted(each, ledger, passages, names)),
            ]
            return Reading(names, offers, census.appearances)

        return read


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
    passage, start = proposal.passage, proposal.start
    message_id = passage.id if passage.chat_id else None
    words = passage.text[start : proposal.end]
    later = [
        each
        for each in library.inside(StateChange, story_id)
        if (each.scene_id, each.message_id) == (passage.scene_id, message_id)
        and passage.text.find(each.passage) > start
    ]
    before_id = min(later, key=lambda each: each.place).id if later else ""
    recording = Recording(story_id, passage.scene_id, message_id, proposal.facts, words, before_id)
    if not still_applies(library, recording):
        raise StudioError("That text has changed, so nothing was recorded.")
    return record_all(library, [recording])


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
    return Edit("offer rejected proposals again", remove=rejections)


def _rule(*parts: str) -> str:
    text = "\n".join(map(folded, parts)).encode(errors="surrogatepass")
    return _REJECTED + hashlib.blake2b(text, digest_size=8).hexdigest()


def _suggested(story_id: str, each: Suggestion, kinds: Mapping[str, EntityKind]) -> Offer:
    if each.entity.entry_id and not each.alias and (kind := kinds.get(bare(each.entity.name))):
        each = each._replace(entity=replace(each.entity, kind=kind))
    return Offer(each.at, each.start, each.end, (story_id, _rule(each.entity.name, each.alias)), each)


def _proposed(proposal: Proposal, at: int, names: Names) -> Offer:
    """The key leaves out a handover's first half, which comes and goes with the rest of the ledger."""
    passage, start, end, (*_, fact) = proposal
    who = names.by_id.get(fact.entity_id, fact.entity_id)
    rule = _rule(passage.text[start:end], who, fact.category, fact.verb, fact.value)
    return Offer(at, start, end, (passage.id, rule), proposal)


def _extracted(
    extraction: from_model.Extraction, ledger: Ledger, passages: Sequence[Passage], names: Names
) -> Iterator[Offer]:
    """One whose quotation is not found stands at its scene's end."""
    rows = [at for at, each in enumerate(passages) if each.scene_id == extraction.scene_id]
    known = {
        (each.entity_id, each.category, each.verb, folded(each.value))
        for each in ledger.changes_in(extraction.scene_id)
    }
    is_current = rows and extraction.basis == ledger.line.basis(extraction.scene_id)
    for each in extraction.chosen(from_model.ProposalKind.CHANGE) if is_current else ():
        entity = ledger.entity_named(each.entity)
        fact = Fact(entity.id if entity else each.entity, each.category, each.verb, each.text)
        if (*fact[:3], folded(fact.value)) not in known:
            quoted = ((at, located(each.passage, passages[at].text)) for at in rows)
            at, words = next((pair for pair in quoted if pair[1]), (rows[-1], ""))
            start = passages[at].text.find(words)
            offer = _proposed(Proposal(passages[at], start, start + len(words), (fact,)), at, names)
            yield offer._replace(key=(offer.key[0], _rule(offer.key[1], extraction.model)), extracted=each)


def _sources(cards: Sequence[Card], entries: Sequence[Entry], entities: Sequence[Entity]) -> Iterator[Source]:
    yield from (Source([each.name, each.text("nickname")]) for each in cards)
    states = {each.state_entry_id for each in entities}
    for entry in entries:
        if entry.id not in states and not entry.get(fields.DISABLED):
            keys = [each for each in entry.get(fields.KEYS) or () if isinstance(each, str)]
            yield Source(keys, entry.id, entry.label, entry.get(fields.CONTENT) or "")


def _appearances(passages: Sequence[Passage], names: Names) -> dict[str, list[int]]:
    found = defaultdict(list)
    speaking = {name: names.id_of(name) for name in {each.speaker for each in passages}}
    for at, passage in enumerate(passages):
        for entity_id in {
            speaking[passage.speaker],
            *(each.entity_id for each in names.mentions(passage.text)),
        }:
            found[entity_id].append(at)
    return dict(found)
