"""The recursion graph: which entry's text can fire which, and by which key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from studio.engine.host import Host
from studio.engine.link_rules import Link, LinkRules, Mention
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.lore import fields
from studio.lore.entry import Entry

T = TypeVar("T")


@dataclass(frozen=True)
class LinkGraph:
    """Entries go by their ids. No entry links to itself, or to one that is constant."""

    entry_ids: tuple[str, ...] = ()  # every entry that is switched on, and that the host loads
    links: tuple[Link, ...] = ()
    # The strongly connected components of two or more entries, largest first. Conditional links count.
    cycles: tuple[tuple[str, ...], ...] = ()
    recursive: bool = True  # False if the settings allow no recursion; there are then no links

    @cached_property
    def outgoing(self) -> Mapping[str, Sequence[Link]]:
        """Every entry has a list here, even an empty one."""
        found: dict[str, list[Link]] = {entry_id: [] for entry_id in self.entry_ids}
        for link in self.links:
            found[link.source].append(link)
        return found

    @cached_property
    def incoming(self) -> Mapping[str, Sequence[Link]]:
        found: dict[str, list[Link]] = {entry_id: [] for entry_id in self.entry_ids}
        for link in self.links:
            found[link.target].append(link)
        return found


@dataclass(frozen=True)
class EntryLinks:
    """The links from and to one entry."""

    incoming: tuple[Link, ...] = ()
    outgoing: tuple[Link, ...] = ()
    mentions: tuple[Mention, ...] = ()  # in its text, from first to last
    recursive: bool = True


class LinkFinder:
    """The messages play no part. With several cards, a link on any character's turns counts."""

    def __init__(self, host: Host, request: ReplayRequest, runtime: Runtime) -> None:
        self._link_rules = [LinkRules(host.load(request, card, runtime), runtime) for card in request.cards]
        self._recursive = any(each.lore.is_recursive for each in self._link_rules)

    @cached_property
    def _links(self) -> tuple[Link, ...]:
        return _links(self._link_rules)

    @cached_property
    def graph(self) -> LinkGraph:
        targets: dict[str, list[str]] = {
            each: [] for link_rules in self._link_rules for each in link_rules.entry_ids
        }
        for link in self._links:
            targets[link.source].append(link.target)
        cycles = (tuple(part) for part in strong_components(targets) if len(part) > 1)
        largest_first = tuple(sorted(cycles, key=len, reverse=True))
        return LinkGraph(tuple(targets), self._links, largest_first, self._recursive)

    def idle_links(self) -> list[Link]:
        """Returns the links that a rule or setting keeps from firing on every card's turns."""
        firing = {link[:2] for link in self._links}
        idle = {link[:2]: link for link_rules in self._link_rules for link in link_rules.idle_links()}
        return [link for ends, link in idle.items() if ends not in firing]

    def around(self, entry: Entry) -> EntryLinks:
        mentions: dict[tuple[int, int, str], Mention] = {}
        for link_rules in self._link_rules:
            for mention in link_rules.mentions(entry.id, entry.get(fields.CONTENT)):
                if mention[:3] not in mentions or not mention.obstacle:
                    mentions[mention[:3]] = mention
        links = _links(self._link_rules, entry.id)
        return EntryLinks(
            tuple(link for link in links if link.target == entry.id),
            tuple(link for link in links if link.source == entry.id),
            tuple(sorted(mentions.values())),
            self._recursive,
        )

    def catches(self, entry_id: str, phrase: str) -> bool:
        return any(link_rules.catches(entry_id, phrase) for link_rules in self._link_rules)


def strong_components(targets: Mapping[T, Sequence[T]]) -> Iterator[list[T]]:
    """Uses Tarjan's method without recursion. A component comes after all those that it leads to."""
    lowest: dict[T, int] = {}  # the earliest place in `unsettled` that each can reach
    unsettled: list[T] = []
    settled = len(targets)  # above every place
    for root in targets:
        if root in lowest:
            continue
        lowest[root] = 0
        unsettled.append(root)
        path = [(root, 0, iter(targets[root]))]
        while path:
            node, place, remaining = path[-1]
            for target in remaining:
                if target not in lowest:
                    lowest[target] = len(unsettled)
                    path.append((target, len(unsettled), iter(targets[target])))
                    unsettled.append(target)
                    break
                lowest[node] = min(lowest[node], lowest[target])
            else:
                path.pop()
                if lowest[node] < place:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                    continue
                component, unsettled[place:] = unsettled[place:], []
                lowest.update(dict.fromkeys(component, settled))
                yield component


def _links(all_link_rules: list[LinkRules], entry_id: str | None = None) -> tuple[Link, ...]:
    if len(all_link_rules) == 1:
        return tuple(all_link_rules[0].links(entry_id))
    found: dict[tuple[str, str], Link] = {}
    for link in (link for link_rules in all_link_rules for link in link_rules.links(entry_id)):
        if link[:2] not in found or not link.conditional:
            found[link[:2]] = link
    return tuple(found.values())
