"""Which entities and changes are listed, and in what order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from studio.continuity.ledger import Ledger, folded
from studio.continuity.records import Category, Entity, EntityKind, StateChange


class Order(Enum):
    FIRST_SEEN = "In the order they were added"
    NAME = "By name"
    KIND = "By kind"
    CHANGED = "Changed in this scene first"


@dataclass(frozen=True)
class EntityListing:
    words: tuple[str, ...] = ()  # folded; each must be found
    kind: EntityKind | None = None
    only_changed: bool = False  # in the current scene
    order: Order | Category = Order.FIRST_SEEN

    def entities(self, ledger: Ledger, number: int) -> list[Entity]:
        changed = {each.entity_id for each in ledger.changes_in(ledger.line.scenes[number].id)}
        listed = [
            each
            for each in ledger.entities.values()
            if self.kind in (None, each.kind)
            and (each.id in changed or not self.only_changed)
            and all(_holds(ledger, each, word, number + 1) for word in self.words)
        ]

        def rank(entity: Entity) -> tuple[int, str]:
            if isinstance(self.order, Category):
                values = ledger.values(entity.id, self.order, number + 1)
                return not values, folded(values[0]) if values else ""
            if self.order is Order.CHANGED:
                return entity.id not in changed, ""
            return list(EntityKind).index(entity.kind) if self.order is Order.KIND else 0, folded(entity.name)

        return listed if self.order is Order.FIRST_SEEN else sorted(listed, key=rank)

    def changes(self, ledger: Ledger, number: int) -> list[StateChange]:
        scenes = ledger.line.scenes[number : number + 1] if self.only_changed else ledger.line.scenes
        entities = {each.id: each for each in ledger.entities.values() if self.kind in (None, each.kind)}
        names = {each.id: " ".join([each.name, *each.aliases]) for each in entities.values()}
        return [
            each
            for scene in scenes
            for each in ledger.changes_in(scene.id)
            if each.entity_id in names
            and (
                not self.words or self._finds([scene.name, names[each.entity_id], each.category, each.value])
            )
        ]

    def _finds(self, texts: Iterable[str]) -> bool:
        text = " ".join(map(folded, texts))
        return all(word in text for word in self.words)


def _holds(ledger: Ledger, entity: Entity, word: str, scene_count: int) -> bool:
    if any(word in folded(name) for name in (entity.name, *entity.aliases)):
        return True
    cells = _cells_with(ledger, word).get(entity.id, ())
    return any(
        word in folded(value) for each in cells for value in ledger.values(entity.id, each, scene_count)
    )


@lru_cache(maxsize=6)
def _cells_with(ledger: Ledger, word: str) -> dict[str, set[Category]]:
    """Returns the cells that ever hold the word, so that the slider need not search the rest."""
    cells = defaultdict(set)
    for each in ledger.changes():
        if word in folded(each.value):
            cells[each.entity_id].add(each.category)
    return cells
