"""The recursion graph in a size that grows with the books, not with the pairs of their entries.

Entries that one key fires alike are a bundle, and a text that holds the key links to the bundle once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from studio.engine.link_rules import LinkRules, LinkSource, LinkTarget
from studio.hosts.sillytavern.scan.matcher import logic_holds


@dataclass(frozen=True, eq=False, slots=True)
class Bundle:
    key: str
    targets: list[str]  # entry ids; a text's own entry may be among them


def bundled_links(link_rules: LinkRules) -> Iterator[tuple[str, Bundle, bool]]:
    """Each source, a bundle that its text can fire, and whether it can with no other text."""
    owners: defaultdict[Any, list[LinkTarget]] = defaultdict(list)
    for target in link_rules.targets():
        for key in dict.fromkeys(target.keys):
            owners[key].append(target)
    places = {key: place for place, key in enumerate(owners)}
    named: dict[Any, _Owners] = {}
    for source in link_rules.sources():
        for key in sorted(filter(places.__contains__, source.keys), key=places.__getitem__):
            if key not in named:
                named[key] = _Owners(key.text, owners[key])
            yield from ((source.entry_id, bundle, is_sure) for bundle, is_sure in named[key].fired_by(source))


class _Owners:
    """One key's entries, in groups that have the same secondary keys and logic."""

    def __init__(self, key: str, targets: list[LinkTarget]) -> None:
        groups: defaultdict[object, list[LinkTarget]] = defaultdict(list)
        for target in targets:
            groups[(target.secondary, target.logic) if target.secondary else None].append(target)
        # First those that fire if a text holds none of their secondary keys, then those that need some.
        free = [group for group in groups.values() if _fires(group[0], lambda _: False)]
        needy = [
            group
            for group in groups.values()
            if not _fires(group[0], lambda _: False) and _fires(group[0], lambda _: True)
        ]
        self._key, self._groups, self._free = key, free + needy, len(free)
        self._bundles: dict[tuple[int, int], Bundle] = {}
        self._by_secondary: defaultdict[Any, list[int]] = defaultdict(list)
        self._unindexed = [at for at, group in enumerate(self._groups) if not group[0].is_indexed]
        for at, group in enumerate(self._groups):
            for secondary in group[0].secondary:
                self._by_secondary[secondary].append(at)

    def fired_by(self, source: LinkSource) -> Iterator[tuple[Bundle, bool]]:
        touched = set(self._unindexed)
        for key in source.likely if self._by_secondary else ():
            touched.update(self._by_secondary.get(key, ()))
        start = 0
        for at in sorted(touched):
            fires = _fires(self._groups[at][0], source.holds)
            if fires and at >= self._free:
                yield self._bundle(at, at + 1), True
            elif not fires and at < self._free:
                yield from self._covering(start, at)
                start = at + 1
        yield from self._covering(start, self._free)
        if self._free < len(self._groups):
            yield self._bundle(self._free, len(self._groups)), False

    def _covering(self, start: int, end: int) -> Iterator[tuple[Bundle, bool]]:
        """In runs whose lengths are powers of two, which texts that rule out other groups can share."""
        while start < end:
            length = 1 << (end - start).bit_length() - 1
            length = min(length, start & -start or length)
            yield self._bundle(start, start + length), True
            start += length

    def _bundle(self, start: int, end: int) -> Bundle:
        if (start, end) not in self._bundles:
            ids = [target.entry_id for group in self._groups[start:end] for target in group]
            self._bundles[start, end] = Bundle(self._key, ids)
        return self._bundles[start, end]


def _fires(target: LinkTarget, holds: Callable[[Any], bool]) -> bool:
    matches = [key is not None and holds(key) for key in target.secondary]
    return not matches or logic_holds(target.logic, matches)
