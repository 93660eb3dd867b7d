"""How far one entry's text leads, in a graph where entries link to bundles, and bundles to entries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import merge

from studio.engine.bundles import Bundle
from studio.engine.links import strong_components

Node = str | Bundle  # an entry's id, or a bundle

_LARGE_BUNDLE = 20
_MOST_COUNTED = 200  # entries; more links than this are ranked by their sum


class Graph:
    def __init__(self, entry_ids: Iterable[str], checkpoint: Callable[[], None]) -> None:
        self.bundles: dict[str, list[Bundle]] = {entry_id: [] for entry_id in entry_ids}
        self._checkpoint = checkpoint
        # Many entries name the same large bundles.
        self._behind_large = lru_cache(maxsize=4)(self._behind)

    def components(self) -> list[list[Node]]:
        """Each component comes after all those that it leads to."""
        nodes: dict[Node, Sequence[Node]] = dict(self.bundles.items())
        nodes.update((bundle, bundle.targets) for own in self.bundles.values() for bundle in own)
        found = []
        for component in strong_components(nodes):
            self._checkpoint()
            found.append(component)
        return found

    def walk(self, ranks: Mapping[str, int]) -> dict[str, int]:
        """Numbers the entries as a depth-first walk meets them, taking each one's targets by their rank."""
        numbers: dict[str, int] = {}
        unmet: dict[Bundle, list[str]] = {}

        def targets(bundle: Bundle) -> Iterator[str]:
            if bundle not in unmet:
                unmet[bundle] = sorted(bundle.targets, key=ranks.__getitem__, reverse=True)
            while left := unmet[bundle]:
                if left[-1] in numbers:
                    left.pop()
                else:
                    yield left[-1]

        path: list[Iterator[str]] = [iter(self.bundles)]
        while path:
            self._checkpoint()
            if (entry_id := next((each for each in path[-1] if each not in numbers), None)) is None:
                path.pop()
            else:
                numbers[entry_id] = len(numbers)
                path.append(iter(merge(*map(targets, self.bundles[entry_id]), key=ranks.__getitem__)))
        return numbers

    def reach(self, components: list[list[Node]], most: int) -> dict[str, int]:
        """Counts the others that each entry leads to. A count past `most` is only a lower bound."""
        members: dict[Node, set[str] | None] = {}  # None where there are too many
        counts: dict[Node, int] = {}
        for component in components:
            self._checkpoint()
            own = {node for node in component if isinstance(node, str)}
            below = [each for node in component for each in self._after(node) if each in members]
            count = len(own) + max((counts[each] for each in below), default=0)
            for each in below:
                if count <= most + 1:
                    own |= members[each] or set()
                    count = max(count, len(own))
            members.update(dict.fromkeys(component, own if count <= most + 1 else None))
            counts.update(dict.fromkeys(component, count))
        return {entry_id: counts[entry_id] - 1 for entry_id in self.bundles}

    def fired_by(self, entry_id: str, most_passes: float = 0) -> int:
        """Counts the others that it leads to, within a number of passes of which its own is the first."""
        own = self.bundles[entry_id]
        large = self._behind_large(
            tuple(each for each in own if len(each.targets) > _LARGE_BUNDLE), most_passes
        )
        rest = self._behind([each for each in own if len(each.targets) <= _LARGE_BUNDLE], most_passes)
        return len(large) + len(rest - large) - (entry_id in large or entry_id in rest)

    def roughly_named_by(self, entry_id: str) -> int:
        """This is only for ranking. Among many, an entry that is named by two keys counts twice."""
        most = sum(len(bundle.targets) for bundle in self.bundles[entry_id])
        return most if most > _MOST_COUNTED else self.fired_by(entry_id, 2)

    def reached_from(self, entry_ids: Iterable[str]) -> set[str]:
        starts = set(entry_ids)
        return starts | self._behind([bundle for each in starts for bundle in self.bundles[each]], 0)

    def _after(self, node: Node) -> Sequence[Node]:
        return self.bundles[node] if isinstance(node, str) else node.targets

    def _behind(self, bundles: Iterable[Bundle], most_passes: float) -> set[str]:
        reached: set[str] = set()
        seen: set[Bundle] = set()
        newest, passes = set(bundles), 1
        while newest and not 0 < most_passes <= passes:
            self._checkpoint()
            seen |= newest
            fired = {target for bundle in newest for target in bundle.targets if target not in reached}
            reached |= fired
            newest = {bundle for entry_id in fired for bundle in self.bundles[entry_id] if bundle not in seen}
            passes += 1
        return reached
