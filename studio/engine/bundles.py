"""The recursion graph in a size that grows with the books, not with the pairs of their entries.

Entries that one key fires alike are a bundle, and a text that holds the key links to the bundle once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from studio.engine.keys import LoadedKey
from studio.engine.link_rules import LinkRules
from studio.engine.loaded_lore import LoadedEntry, logic_holds


@dataclass(frozen=True, eq=False, slots=True)
class Bundle:
    key: str
    targets: list[str]  # entry ids; a text's own entry may be among them


def bundled_links(link_rules: LinkRules) -> Iterator[tuple[str, Bundle, bool]]:
    """Yields each source, a bundle that its text can fire, and whether it can with no other text."""
    owners: defaultdict[Any, list[LoadedEntry]] = defaultdict(list)
    for target in link_rules.targets():
        for key in dict.fromkeys(target.keys):
            owners[key].append(target)
    places = {key: place for place, key in enumerate(owners)}
    named: dict[Any, _Owners] = {}
    for source in link_rules.sources():
        likely, holds = link_rules.lore.index.hits(source.text), partial(link_rules.holds, source.text)
        for key in sorted(
            filter(places.__contains__, link_rules.keys_in(source.text)), key=places.__getitem__
        ):
            if key not in named:
                named[key] = _Owners(key.text, owners[key])
            yield from ((source.entry.id, *each) for each in named[key].fired_by(likely, holds))


class _Owners:
    """One key's entries, in groups that have the same secondary keys and logic."""

    def __init__(self, key: str, targets: list[LoadedEntry]) -> None:
        groups: defaultdict[object, list[LoadedEntry]] = defaultdict(list)
        for target in targets:
            groups[(*target.secondary, target.logic) if target.secondary else None].append(target)
        # First those that fire if a text holds none of their secondary keys, then those that need some.
        free = [group for group in groups.values() if _fires(group[0], lambda _: False)]
        dependent = [
            group
            for group in groups.values()
            if not _fires(group[0], lambda _: False) and _fires(group[0], lambda _: True)
        ]
        self._key, self._groups, self._free = key, free + dependent, len(free)
        self._bundles: dict[tuple[int, int], Bundle] = {}
        self._by_secondary: defaultdict[Any, list[int]] = defaultdict(list)
        self._unindexed: set[int] = set()
        for at, group in enumerate(self._groups):
            for secondary in group[0].secondary:
                self._by_secondary[secondary].append(at)
                if secondary and not secondary.is_indexed:
                    self._unindexed.add(at)

    def fired_by(
        self, likely: Iterable[LoadedKey], holds: Callable[[LoadedKey], bool]
    ) -> Iterator[tuple[Bundle, bool]]:
        touched = set(self._unindexed)
        for key in likely if self._by_secondary else ():
            touched.update(self._by_secondary.get(key, ()))
        start = 0
        for at in sorted(touched):
            fires = _fires(self._groups[at][0], holds)
            if fires and at >= self._free:
                yield self._bundle(at, at + 1), True
            elif not fires and at < self._free:
                yield from self._covering(start, at)
                start = at + 1
        yield from self._covering(start, self._free)
        if self._free < len(self._groups):
            yield self._bundle(self._free, len(self._groups)), False

    def _covering(self, start: int, end: int) -> Iterator[tuple[Bundle, bool]]:
        """Yields runs whose lengths are powers of two, so that different texts can share them."""
        while start < end:
            length = 1 << (end - start).bit_length() - 1
            length = min(length, start & -start or length)
            yield self._bundle(start, start + length), True
            start += length

    def _bundle(self, start: int, end: int) -> Bundle:
        if (start, end) not in self._bundles:
            ids = [target.entry.id for group in self._groups[start:end] for target in group]
            self._bundles[start, end] = Bundle(self._key, ids)
        return self._bundles[start, end]


def _fires(target: LoadedEntry, holds: Callable[[Any], bool]) -> bool:
    matches = [key is not None and holds(key) for key in target.secondary]
    return not matches or logic_holds(target.logic, matches)
