"""Gathers what a story's prose proposes for its ledger."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from studio.continuity.entity_suggestions import Source, Suggestion, kinds_of_values, suggestions
from studio.continuity.extraction import scene as from_model
from studio.continuity.extraction.answers import located
from studio.continuity.ledger import Ledger, bare, folded
from studio.continuity.prose.names import Names
from studio.continuity.prose.proposals import Fact, Proposal, proposals_in
from studio.continuity.prose.reader import ParsedProse, Reader
from studio.continuity.prose.status_fields import Variables, mapped_proposals, targets_of
from studio.continuity.prose.timeline import Passage, story_timeline
from studio.continuity.records import Entity, EntityKind
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.entry import Entry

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
    offers: Sequence[Offer]  # rejected ones too
    appearances: Mapping[str, Sequence[int]]  # by entity id: the passages that it speaks or is named in


class _Census(NamedTuple):
    """What depends on the text and the names, but on no change."""

    made_from: tuple[object, ...]
    appearances: Mapping[str, Sequence[int]]
    suggestions: Sequence[Suggestion]


class Reviewer:
    """Serves one story again and again."""

    def __init__(self, parsed: ParsedProse) -> None:
        self._parsed, self._census = parsed, _Census((), {}, ())

    def read(
        self,
        ledger: Ledger,
        lore: Sequence[Card | Entry],
        variables: Variables,
        extractions: Sequence[from_model.Extraction],
        only: range | None,
        checkpoint: Callable[[], None],
    ) -> Reading:
        """With `only`, it gives just the changes that those passages propose, which is quick."""
        story, timeline, reader = ledger.line.story, story_timeline(ledger), Reader(self._parsed)
        passages, entities = timeline.passages, list(ledger.entities.values())
        rows, found = {each.id: at for at, each in enumerate(passages)}, []
        so_far = timeline._replace(passages=passages[: only.stop]) if only else timeline
        for each in mapped_proposals(ledger, so_far, targets_of(story), variables):
            checkpoint()
            found.append(each)
        # A status block is exact, so the prose adds nothing to the cells that it fills.
        filled = {(each.passage.id, *each.facts[0][:2]) for each in found}
        for each in proposals_in(ledger, timeline, reader, only, checkpoint):
            if any((each.passage.id, *fact[:2]) not in filled for fact in each.facts):
                found.append(each)
        names, census = reader.names, self._census
        changes = [_proposed(each, rows[each.passage.id], names) for each in found]
        changes += (offer for each in extractions for offer in _extracted(each, ledger, passages, names))
        if only:
            return Reading([each for each in changes if each.at in only], {})
        if census.made_from != (made_from := (passages, entities, lore)):
            suggested = suggestions(story.id, passages, entities, _sources(lore, entities), checkpoint)
            self._census = census = _Census(made_from, _appearances(passages, names), suggested)
        kinds = kinds_of_values(ledger)
        new_names = [_suggested(story.id, each, kinds) for each in census.suggestions]
        return Reading([*new_names, *changes], census.appearances)


@lru_cache(maxsize=1 << 15)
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


def _sources(lore: Sequence[Card | Entry], entities: Sequence[Entity]) -> Iterator[Source]:
    yield from (Source([each.name, each.text("nickname")]) for each in lore if isinstance(each, Card))
    states = {each.state_entry_id for each in entities}
    for entry in lore:
        if isinstance(entry, Entry) and entry.id not in states and not entry.get(fields.DISABLED):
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
