"""Contradictions in a ledger. A scene is judged as a whole, since its changes are often out of order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from studio.checks.problem import Fix, Problem, Recording, Revision, Rule, Severity, Subject
from studio.common.english import quoted
from studio.continuity.ledger import Ledger, apply_change, folded
from studio.continuity.prose.proposals import Fact
from studio.continuity.records import Category, EntityKind, Scene, StateChange, Verb
from studio.continuity.values import are_apart, is_one_thing, says_dead, suits_the_dead, without_article

DEAD_ACTING = Rule("dead-acting", Severity.WARNING, "A dead character acts")
NEVER_HELD = Rule("never-held", Severity.WARNING, "Loses an object without having it")
TWO_HOLDERS = Rule("two-holders", Severity.WARNING, "Two characters have one object")
TWO_PLACES = Rule("two-places", Severity.WARNING, "In two places")
TWO_MOVES = Rule("two-moves", Severity.HINT, "Two places in one scene")

_DOINGS = (Category.ACTIVITY, Category.POSTURE)
_OF_THE_LIVING = (*_DOINGS, Category.EMOTIONAL, Category.KNOWLEDGE, Category.POSSESSION)
_FOLLOWED = (Category.STATUS, Category.POSSESSION, Category.LOCATION)


def ledger_contradictions(ledger: Ledger) -> list[Problem]:
    walk = _Walk(ledger)
    return [problem for scene in ledger.line.scenes for problem in walk.through(scene)]


class _Walk:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._cells: dict[tuple[str, Category], dict[str, str]] = defaultdict(dict)
        self._deaths: dict[str, tuple[Scene, StateChange]] = {}
        self._ever_held: set[tuple[str, str]] = set()
        self._holders: dict[str, dict[str, None]] = defaultdict(dict)  # by thing

    def through(self, scene: Scene) -> Iterator[Problem]:
        changes = self._ledger.changes_in(scene.id)
        held = [each for each in changes if each.category == Category.POSSESSION]
        before = {each.entity_id: set(self._cells[each.entity_id, Category.POSSESSION]) for each in held}
        yield from self._false_losses(scene, held, before)
        for each in changes:
            if each.category in _FOLLOWED:
                self._apply(scene, each)
        yield from self._dead_acting(scene, changes)
        yield from self._shared_things(scene, held, before)
        yield from self._split_places(scene, changes)
        yield from self._double_moves(scene, changes)

    def _apply(self, scene: Scene, change: StateChange) -> None:
        cell = self._cells[change.entity_id, change.category]
        apply_change(cell, change.verb, change.value)
        if change.category == Category.STATUS and says_dead(cell):
            self._deaths.setdefault(change.entity_id, (scene, change))
        elif change.category == Category.STATUS:
            self._deaths.pop(change.entity_id, None)

    def _dead_acting(self, scene: Scene, changes: Sequence[StateChange]) -> Iterator[Problem]:
        reported = set()
        for each in changes:
            death, cause = self._deaths.get(each.entity_id, (scene, each))
            if death is not scene and each.entity_id not in reported and self._takes_life(each):
                reported.add(each.entity_id)
                message = (
                    f"In “{scene.name}”, {self._name(each)} has been dead since “{death.name}”, "
                    f"but has the new {each.category} “{each.value}”."
                )
                alive = Fact(each.entity_id, Category.STATUS, Verb.SET, "alive")
                doings = [one for one in changes if one.entity_id == each.entity_id and self._takes_life(one)]
                fixes = _before(each, f"Record that {self._name(each)} is alive", alive), _deleting(doings)
                yield self._problem(DEAD_ACTING, scene, each, message, *fixes)._replace(related=(cause.id,))

    def _takes_life(self, change: StateChange) -> bool:
        """A body can still be moved, robbed and described."""
        return (
            change.category in _OF_THE_LIVING
            and change.verb != Verb.REMOVE
            and bool(value := folded(change.value))
            and not (change.category != Category.KNOWLEDGE and suits_the_dead(value))
            and self._ledger.entities[change.entity_id].kind == EntityKind.CHARACTER
        )

    def _false_losses(
        self, scene: Scene, changes: Sequence[StateChange], before: dict[str, set[str]]
    ) -> Iterator[Problem]:
        gained = {(each.entity_id, folded(each.value)) for each in changes if each.verb != Verb.REMOVE}
        self._ever_held |= gained
        for each in changes:
            holding = (each.entity_id, folded(each.value))
            if (
                each.verb == Verb.REMOVE
                and holding not in gained
                and holding[1] not in before[each.entity_id]
            ):
                message = (
                    f"In “{scene.name}”, {self._name(each)} loses “{each.value}”, but no longer held it."
                    if holding in self._ever_held
                    else f"In “{scene.name}”, {self._name(each)} loses “{each.value}”, but never held it."
                )
                gain = Fact(each.entity_id, Category.POSSESSION, Verb.ADD, each.value)
                fixes = _before(each, f"Record that {self._name(each)} had it", gain), _deleting([each])
                yield self._problem(NEVER_HELD, scene, each, message, *fixes)

    def _shared_things(
        self, scene: Scene, changes: Sequence[StateChange], before: dict[str, set[str]]
    ) -> Iterator[Problem]:
        for holder, old in before.items():
            for value in old - self._cells[holder, Category.POSSESSION].keys():
                self._holders[self._thing(value)].pop(holder, None)
        for each in changes:
            holder, value = each.entity_id, folded(each.value)
            is_gain = each.verb != Verb.REMOVE and value in self._cells[holder, Category.POSSESSION]
            # What is in a place may well be in the hands of someone there.
            if not is_gain or self._ledger.entities[holder].kind == EntityKind.PLACE:
                continue
            if (thing := self._thing(value)) and holder not in self._holders[thing]:
                if other := next(iter(self._holders[thing]), None):
                    who, rival = self._name(each), self._ledger.entities[other].name
                    message = f"In “{scene.name}”, {who} gains “{each.value}”, which {rival} holds too."
                    gains = [one for one in changes if _is_alike(one, each)]
                    fixes = self._handover(each, thing), _deleting(gains)
                    yield self._problem(TWO_HOLDERS, scene, each, message, *fixes)
                self._holders[thing][holder] = None

    def _handover(self, gain: StateChange, thing: str) -> Fix:
        losses = tuple(
            Fact(holder, Category.POSSESSION, Verb.REMOVE, value)
            for holder in self._holders[thing]
            for key, value in self._cells[holder, Category.POSSESSION].items()
            if self._thing(key) == thing
        )
        # It goes with the gain's message, unless the others' holdings change after that in this scene.
        later = self._ledger.changes_in(gain.scene_id)
        is_last = not any(
            each.place > gain.place and each.entity_id in self._holders[thing] for each in later
        )
        recording = Recording(gain.story_id, gain.scene_id, gain.message_id if is_last else None, losses)
        return Fix(f"Give it to {self._name(gain)}", (), recording=recording)

    def _thing(self, value: str) -> str:
        """Returns an empty text for what several can have at once."""
        if entity := self._ledger.object_named(value):
            return entity.id
        return without_article(value) if is_one_thing(value) else ""

    def _split_places(self, scene: Scene, changes: Sequence[StateChange]) -> Iterator[Problem]:
        moves = (each for each in changes if each.category == Category.LOCATION and each.verb == Verb.ADD)
        for entity_id, move in {each.entity_id: each for each in moves}.items():
            places, new = self._cells[entity_id, Category.LOCATION], folded(move.value)
            others = [places[each] for each in places if self._are_apart(each, new)]
            if others and new in places:
                who = self._name(move)
                message = f"In “{scene.name}”, {who} is in two places: “{others[0]}” and “{move.value}”."
                left = tuple(Fact(entity_id, Category.LOCATION, Verb.REMOVE, each) for each in others)
                own = [
                    each for each in changes if (each.entity_id, each.category) == (entity_id, move.category)
                ]
                label, is_alone = f"Make it a move to {quoted(move.value)}", len(own) == 1
                moving = (
                    Fix(label, (Revision(move.id, {"verb": Verb.SET}, {"verb": Verb.ADD}, ""),))
                    if is_alone
                    else Fix(label, (), recording=Recording(move.story_id, scene.id, None, left))
                )
                yield self._problem(TWO_PLACES, scene, move, message, moving, _deleting([move]))

    def _double_moves(self, scene: Scene, changes: Sequence[StateChange]) -> Iterator[Problem]:
        moves: dict[str, list[StateChange]] = defaultdict(list)
        for each in changes:
            if each.category == Category.LOCATION and each.verb == Verb.SET and folded(each.value):
                moves[each.entity_id].append(each)
        for earlier, last in (own[-2:] for own in moves.values() if len(own) > 1):
            is_walk = last.message_id and earlier.message_id not in (None, last.message_id)
            if not is_walk and self._are_apart(folded(earlier.value), folded(last.value)):
                message = (
                    f"In “{scene.name}”, {self._name(last)} is in two places: “{earlier.value}”, "
                    f"then “{last.value}”. Only the last is kept."
                )
                fixes = (
                    _deleting(
                        [each for each in moves[last.entity_id] if each is not kept],
                        f"Keep only {quoted(kept.value)}",
                    )
                    for kept in (last, earlier)
                )
                yield self._problem(TWO_MOVES, scene, last, message, *fixes)

    def _are_apart(self, place: str, other: str) -> bool:
        """Two names of one place are not apart, nor is a place that the ledger puts inside the other."""
        one, two = map(self._ledger.entity_named, (place, other))
        for entity, name in ((one, other), (two, place)):
            if entity and (one is two or name in self._cells[entity.id, Category.LOCATION]):
                return False
        return are_apart(place, other)

    def _name(self, change: StateChange) -> str:
        return self._ledger.entities[change.entity_id].name

    def _problem(self, rule: Rule, scene: Scene, change: StateChange, message: str, *fixes: Fix) -> Problem:
        return Problem(rule, Subject(change.id, scene.story_id), message, fixes)


def _before(change: StateChange, label: str, fact: Fact) -> Fix:
    recording = Recording(change.story_id, change.scene_id, change.message_id, (fact,), before_id=change.id)
    return Fix(label, (), recording=recording)


def _deleting(changes: Sequence[StateChange], label: str = "") -> Fix:
    usual = "Delete the change" if len(changes) == 1 else f"Delete the {len(changes):,} changes"
    return Fix(label or usual, (), removals=tuple(each.id for each in changes))


def _is_alike(one: StateChange, other: StateChange) -> bool:
    is_same_value = one.entity_id == other.entity_id and folded(one.value) == folded(other.value)
    return is_same_value and one.verb != Verb.REMOVE
