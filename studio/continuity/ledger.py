"""What is true after each scene. Worked out from the changes, and never stored."""

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from operator import attrgetter

from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, Verb
from studio.continuity.scenes import Storyline
from studio.continuity.values import without_article

Values = tuple[str, ...]
EntityState = Mapping[Category, Values]  # in the categories' order, without empty ones
# These gather values; in the others, a new value usually takes the place of the old.
LISTS = (Category.POSSESSION, Category.KNOWLEDGE, Category.RELATIONSHIP)
# The invisible marks come along with text that is copied from a web page.
_ALIKE = str.maketrans("’", "'", "\xad\u200b\u200e\u200f\u2060\ufeff")
_ALIKE |= {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}  # as CJK keyboards type ASCII


@lru_cache(maxsize=1 << 16)
def folded(text: str) -> str:
    """Returns the form in which names and values are compared."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_ALIKE)).casefold().split())


def bare(name: str) -> str:
    return without_article(folded(name))


def distinct(names: Iterable[str]) -> list[str]:
    """Returns each name as it is first spelled, without blank ones."""
    first: dict[str, str] = {}
    for name in filter(folded, names):
        first.setdefault(folded(name), name.strip())
    return list(first.values())


def by_name(entities: Sequence[Entity]) -> dict[str, Entity]:
    """Maps folded names and aliases to entities. A name wins over an alias, and the older over the newer."""
    aliases = {folded(alias): each for each in reversed(entities) for alias in each.aliases}
    return aliases | {folded(each.name): each for each in reversed(entities)}


def apply_change(held: dict[str, str], verb: Verb, value: str) -> None:
    """`held` is a cell's values, by their folded form."""
    key = folded(value)
    if verb == Verb.SET:
        held.clear()
    if verb == Verb.REMOVE:
        held.pop(key, None)
    elif key:
        held.setdefault(key, value)


class ValueHistory:
    """One cell's changes, in the story's order."""

    def __init__(self, changes: Sequence[StateChange], scene_numbers: Mapping[str, int]) -> None:
        self.changes = changes
        self._scenes = [scene_numbers[each.scene_id] for each in changes]
        self._latest: tuple[int, Sequence[StateChange]] = (0, ())

    def after(self, scene_count: int) -> Values:
        return tuple(each.value for each in self.standing(scene_count))

    def standing(self, scene_count: int) -> Sequence[StateChange]:
        """Returns the change that brought each of the cell's values."""
        done = bisect_left(self._scenes, scene_count)
        if done != self._latest[0]:
            start = next((at for at in reversed(range(done)) if self.changes[at].verb == Verb.SET), 0)
            held: dict[str, str] = {}
            sources: dict[str, StateChange] = {}
            for each in self.changes[start:done]:
                if (key := folded(each.value)) not in held:
                    sources[key] = each
                apply_change(held, each.verb, each.value)
            self._latest = (done, tuple(sources[key] for key in held))
        return self._latest[1]

    def samples(self, most: int) -> Iterator[Values]:
        """Returns the state after scenes that change it, spread evenly back from the last."""
        numbers = sorted(set(self._scenes), reverse=True)
        return (self.after(number + 1) for number in numbers[:: -(-len(numbers) // most)])

    def within(self, scene_number: int) -> Sequence[StateChange]:
        first, end = (bisect_left(self._scenes, number) for number in (scene_number, scene_number + 1))
        return self.changes[first:end]


class Ledger:
    """Made anew after any edit, which is cheap: an entity is worked out when it is first asked about."""

    def __init__(self, line: Storyline, entities: Iterable[Entity], changes: Iterable[StateChange]) -> None:
        self.line = line
        self.entities = {each.id: each for each in entities}
        self._given = tuple(changes)
        self._timelines: dict[str, dict[Category, ValueHistory]] = {}

    def entity_named(self, name: str) -> Entity | None:
        return self._by_name.get(folded(name))

    def state_after(self, scene_count: int) -> dict[str, EntityState]:
        """Returns the state by entity id, oldest first, without entities of whom nothing is known."""
        states = ((entity_id, self.state_of(entity_id, scene_count)) for entity_id in self.entities)
        return {entity_id: state for entity_id, state in states if state}

    def state_of(self, entity_id: str, scene_count: int) -> EntityState:
        timelines = self.timelines(entity_id).items()
        return {category: values for category, each in timelines if (values := each.after(scene_count))}

    def values(self, entity_id: str, category: Category, scene_count: int) -> Values:
        timeline = self.timelines(entity_id).get(category)
        return timeline.after(scene_count) if timeline else ()

    def object_named(self, value: str) -> Entity | None:
        """Returns the object that a possession stands for, with or without “the”."""
        named = map(self._by_name.get, (folded(value), bare(value), f"the {bare(value)}"))
        return next((each for each in named if each and each.kind == EntityKind.OBJECT), None)

    def holders(self, object_id: str, scene_count: int) -> list[Entity]:
        return [
            self.entities[holder_id]
            for holder_id, names in self._ever_holding.get(object_id, {}).items()
            if not names.isdisjoint(self.values(holder_id, Category.POSSESSION, scene_count))
        ]

    def timelines(self, entity_id: str) -> Mapping[Category, ValueHistory]:
        if entity_id not in self._timelines:
            cells = defaultdict(list)
            for each in self._in_order(self._by_entity.get(entity_id, ())):
                cells[each.category].append(each)
            self._timelines[entity_id] = {
                category: ValueHistory(cells[category], self.line.numbers)
                for category in Category
                if category in cells
            }
        return self._timelines[entity_id]

    def changes_in(self, scene_id: str) -> list[StateChange]:
        return sorted(self._by_scene.get(scene_id, ()), key=attrgetter("place"))

    def changes(self) -> Iterator[StateChange]:
        """Returns all changes, in the story's order."""
        for scene in self.line.scenes:
            yield from self.changes_in(scene.id)

    def all_values(self, category: Category) -> list[str]:
        return list(dict.fromkeys(each.value for each in self._given if each.category == category))

    @cached_property
    def categories(self) -> list[Category]:
        """Returns the categories that any change is about."""
        used = set(map(attrgetter("category"), self._given))
        return [each for each in Category if each in used]

    def _in_order(self, changes: Iterable[StateChange]) -> list[StateChange]:
        numbers = self.line.numbers
        placed = (each for each in changes if each.scene_id in numbers)
        return sorted(placed, key=lambda each: (numbers[each.scene_id], each.place))

    @cached_property
    def _by_name(self) -> dict[str, Entity]:
        return by_name(list(self.entities.values()))

    @cached_property
    def _ever_holding(self) -> Mapping[str, Mapping[str, set[str]]]:
        """Returns the values that stand for each object, by object and then by holder."""
        found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        possession, object_named = Category.POSSESSION, cache(self.object_named)
        for each in self._given:
            is_held = each.category == possession and each.entity_id in self.entities
            if is_held and (thing := object_named(each.value)):
                found[thing.id][each.entity_id].add(each.value)
        return found

    @cached_property
    def _by_entity(self) -> Mapping[str, list[StateChange]]:
        return self._grouped("entity_id")

    @cached_property
    def _by_scene(self) -> Mapping[str, list[StateChange]]:
        return self._grouped("scene_id")

    def _grouped(self, field_name: str) -> Mapping[str, list[StateChange]]:
        groups, key = defaultdict(list), attrgetter(field_name)
        for each in self._given:
            if each.entity_id in self.entities:
                groups[key(each)].append(each)
        return groups


def scene_labels(scenes: Sequence[Scene]) -> dict[str, str]:
    """Gives each scene, by id, a name that no other has, for files and the command line."""
    labels: dict[str, str] = {}
    own, taken = {folded(scene.name) for scene in scenes}, set[str]()
    for scene in scenes:
        name = label = " ".join(scene.name.split()) or "Untitled scene"
        number = 1
        while folded(label) in taken or (number > 1 and folded(label) in own):
            number += 1
            label = f"{name} ({number})"
        labels[scene.id] = label
        taken.add(folded(label))
    return labels
