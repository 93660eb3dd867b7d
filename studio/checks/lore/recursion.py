"""What follows from entries' texts firing one another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from studio.checks.lore.reach import Graph, Node
from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.remedies import change_settings_file
from studio.checks.request import BookScope
from studio.common.english import counted, listed
from studio.engine.bundles import Bundle, bundled_links
from studio.engine.link_rules import LinkRules
from studio.engine.links import strong_components
from studio.engine.request import BoundBook
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.tiers import Tier

RECURSION_FLOOD = Rule("recursion-flood", Severity.WARNING, "Fires much of the book", presumes_firing=True)
UNREACHABLE = Rule("unreachable-entry", Severity.WARNING, "Nothing fires it")
RECURSION_CYCLE = Rule(
    "recursion-cycle", Severity.HINT, "Recursion cycle", most_listed=25, presumes_firing=True
)

_FEWEST_IN_A_FLOOD = 8
_FLOOD_SHARE = 1 / 3
_ALWAYS_A_FLOOD = 100
_MOST_RELATED = 20

_Circles = Callable[[BookScope], frozenset[int]]


@check(Scope.ALL_BOOKS)
def recursion(context: CheckContext) -> Iterator[Problem]:
    by_settings: defaultdict[object, list[CheckedBook]] = defaultdict(list)
    for book in context.books:
        by_settings[tuple(book.lore.book_values.items())].append(book)
    for books in by_settings.values():
        judged = {book.id for book in books}
        yield from (each for each in _Links(context, books).problems() if each.subject.container_id in judged)


class _Links:
    """One graph for all books, less the links between those that never meet."""

    def __init__(self, context: CheckContext, judged: list[CheckedBook]) -> None:
        self._checkpoint = context.runtime.checkpoint
        met = {circle for book in judged for circle in book.scope.sometimes_with}
        books = [book for book in context.books if not met.isdisjoint(book.scope.circles)]
        self._items = {item.entry.id: item for book in books for item in book.items}
        lore = judged[0].lore
        if books != judged[:1] or not all(map(_links_as_loaded, books[0].items)):
            bound = tuple(_for_linking(book, judged[0], context) for book in books)
            lore = context.host.load(replace(context.request, books=bound), lore.card, context.runtime)
        link_rules = LinkRules(lore, context.runtime)
        self._passes, self._is_recursive = lore.most_passes, lore.is_recursive
        self._ranks = {entry_id: rank for rank, entry_id in enumerate(link_rules.entry_ids)}
        self._links = list(bundled_links(link_rules))
        self._waiting = list(self._unreachable())  # first, since what never fires leads nowhere
        live = (each for each in self._links if not self._items[each[0]].never_fires)
        sure = ((source, bundle) for source, bundle, is_sure in live if is_sure)
        self._sure = self._graph(sure, attrgetter("sometimes_with"), attrgetter("circles"))

    def problems(self) -> Iterator[Problem]:
        components = self._sure.components()
        floods = list(self._floods(components))
        yield from floods
        flooding = {problem.subject.record_id for problem in floods}
        for component in components:
            ids = [node for node in component if isinstance(node, str)]
            if len(ids) > 1 and flooding.isdisjoint(ids) and not self._is_shared_key(ids, set(component)):
                yield self._cycle(sorted(ids, key=self._numbers.__getitem__))
        yield from self._waiting

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """A cycle is laid at the entry through which it is entered."""
        return self._sure.walk(self._ranks)

    def _graph(self, links: Iterable[tuple[str, Bundle]], of_source: _Circles, of_target: _Circles) -> Graph:
        """A link counts where those circles of its source and of its target have one in common."""
        graph = Graph(self._items, self._checkpoint)
        parts: dict[Bundle, dict[int, Bundle]] = {}
        for source, bundle in links:
            self._checkpoint()
            if bundle not in parts:
                by_circle = parts[bundle] = {}
                for target in bundle.targets:
                    for circle in of_target(self._items[target].book.scope):
                        by_circle.setdefault(circle, Bundle(bundle.key, [])).targets.append(target)
            found = map(parts[bundle].get, of_source(self._items[source].book.scope))
            graph.bundles[source] += (part for part in found if part and part.targets != [source])
        return graph

    def _floods(self, components: list[list[Node]]) -> Iterator[Problem]:
        """Entries that flood through one another are one cause: the one that names the most others."""
        sure = self._sure
        reach = sure.reach(components, _ALWAYS_A_FLOOD)
        flooding = [entry_id for entry_id, count in reach.items() if self._is_flood(entry_id, count)]
        clusters = self._clusters(flooding)
        for entry_id in sorted(flooding, key=lambda each: (-sure.roughly_named_by(each), -reach[each])):
            if cluster := clusters[entry_id]:
                count = sure.fired_by(entry_id, self._passes)
                if self._is_flood(entry_id, count):
                    yield self._flood(self._items[entry_id], count, [self._items[each] for each in cluster])
                cluster.clear()

    def _clusters(self, entry_ids: list[str]) -> dict[str, list[str]]:
        """Maps each entry to those that are linked with it either way, in one list that they share."""
        neighbours: dict[Node, list[Node]] = {entry_id: [] for entry_id in entry_ids}
        for source in entry_ids:
            self._checkpoint()
            for bundle in self._sure.bundles[source]:
                if bundle not in neighbours:
                    targets = [each for each in bundle.targets if each in neighbours]
                    neighbours[bundle] = [*targets]
                    for target in targets:
                        neighbours[target].append(bundle)
                if neighbours[bundle]:
                    neighbours[bundle].append(source)
                    neighbours[source].append(bundle)
        found = ([node for node in part if isinstance(node, str)] for part in strong_components(neighbours))
        return {entry_id: cluster for cluster in found for entry_id in cluster}

    def _is_flood(self, entry_id: str, count: int) -> bool:
        share = _FLOOD_SHARE * len(self._items[entry_id].book.items)
        return count >= max(_FEWEST_IN_A_FLOOD, min(share, _ALWAYS_A_FLOOD))

    def _flood(self, item: CheckedEntry, count: int, cluster: list[CheckedEntry]) -> Problem:
        alike = len(cluster) - 1
        named = self._sure.fired_by(item.entry.id, 2)
        message = f"Its text fires {counted(named, 'other entry')}, if the budget has room."
        if count > named:
            message += f" Through recursion, it fires {count:,} in all."
        if alike == 1:
            message += " 1 more entry that is linked with it fires much of the book too."
        elif alike:
            message += f" {alike:,} more entries that are linked with it fire much of the book too."
        fixes = [
            _switch([item], "Let it fire no others", fields.PREVENT_RECURSION),
            _switch(cluster, "Let none of them fire others", fields.PREVENT_RECURSION) if alike else None,
            _end_recursion(item),
        ]
        return item.problem(RECURSION_FLOOD, message, fixes)

    def _is_shared_key(self, entry_ids: list[str], inside: set[Node]) -> bool:
        """Tells whether each text only names its own entry's key, which is reported as a shared key."""
        for source in entry_ids:
            bundles, own = self._sure.bundles[source], set(map(str.lower, self._items[source].keys))
            named = {bundle.key for bundle in bundles}
            for bundle in (each for each in bundles if each in inside and each.key.lower() not in own):
                for target in (self._items[each] for each in bundle.targets if each in inside):
                    if next((key for key in target.keys if key in named), "").lower() not in own:
                        return False
        return True

    def _cycle(self, component: list[str]) -> Problem:
        first, *others = (self._items[entry_id] for entry_id in component)
        names = [each.name_beside(first) for each in others[:3]] + [""] * (len(others) - 3)
        outcome = (
            "If one fires, both fire." if len(others) == 1 else f"If one fires, all {len(component):,} fire."
        )
        message = f"This entry and {listed(names)} fire one another. {outcome}"
        members, prevent = [first, *others], fields.PREVENT_RECURSION
        # In a larger cycle, the others may still fire one another without one of them.
        singly = members if len(others) == 1 else []
        fixes = [
            *(
                _switch([each], f"Let {each.name} fire no others", prevent, "Let one fire no others")
                for each in singly
            ),
            _switch(members, "Let none of them fire others", prevent),
            _switch(members, "Let only the chat fire them", fields.EXCLUDE_RECURSION),
            _end_recursion(first),
        ]
        return first.problem(RECURSION_CYCLE, message, fixes, cause="cycle", related=others[:_MOST_RELATED])

    def _unreachable(self) -> Iterator[Problem]:
        waiting = {entry_id: item for entry_id, item in self._items.items() if item.waits_for_recursion}
        if not waiting:
            return
        # A word in a macro, such as one in a branch or a variable's value, may be printed on some turn.
        varying = (each.entry for each in self._items.values() if each.varying.text is not None)
        possible = "\n".join(entry.get(fields.CONTENT) for entry in varying)
        starts = (
            entry_id
            for entry_id, item in self._items.items()
            if item.is_constant
            or entry_id not in waiting
            or item.varying.keys
            or (possible and any(item.matches(key, possible) for key in item.keys))
        )
        links = ((source, bundle) for source, bundle, _ in self._links)
        reached = self._graph(links, attrgetter("circles"), attrgetter("sometimes_with")).reached_from(starts)
        for entry_id, item in waiting.items():
            if not self._is_recursive:
                why, cause = "Recursion is off in this profile, so it never fires.", "off"
            elif item.entry.get(fields.EXCLUDE_RECURSION) and item.book.lore.recursion_is_on:
                why, cause = (
                    f"“{fields.EXCLUDE_RECURSION.label}” is on too, so it never fires.",
                    "both",
                )
            elif entry_id not in reached and item.keys:
                why = "No other entry fires it. A key in the chat counts only if another entry fires too."
                cause = "unreached"
            else:
                continue
            fix = item.fix("Let the chat fire it", (fields.DELAY_UNTIL_RECURSION, 0), safe=True)
            message = f"It waits for recursion. {why}"
            yield item.problem(UNREACHABLE, message, [fix], cause, never_fires=cause != "unreached")


def _switch(items: list[CheckedEntry], label: str, switch: Field[bool], general: str = "") -> Fix | None:
    if not all(each.has(Feature.RECURSION_SWITCHES) for each in items):
        return None
    return Fix(label, tuple(each.revision((switch, True)) for each in items), general_label=general)


def _end_recursion(item: CheckedEntry) -> Fix | None:
    return change_settings_file(item.book, "Switch recursion off", "recursive_scanning", False)


def _links_as_loaded(item: CheckedEntry) -> bool:
    """A lone book of such entries need not be loaded a second time."""
    get, loaded = item.entry.get, item.loaded
    is_whole = len(item.keys) + len(item.secondary) == len(loaded.keys) + len(loaded.secondary)
    is_barred = get(fields.CHARACTER_FILTER) or get(fields.TRIGGERS) or item.book.lore.is_barred(loaded)
    is_whole = is_whole and item.varying.text is None
    return is_whole and item.has(Feature.RECURSION_SWITCHES) and not (is_barred or item.unusable)


def _for_linking(book: CheckedBook, judged: CheckedBook, context: CheckContext) -> BoundBook:
    """Returns the book as already read for its own card, with no filter and no runaway regex."""
    entries = []
    for item in book.items:
        context.runtime.checkpoint()
        entries.append(_as_read(item))
    shell = replace(book.lorebook.book, values=judged.lore.book_values)
    return BoundBook(Lorebook(shell, tuple(entries), book.lorebook.folders), Tier.GLOBAL)


def _as_read(item: CheckedEntry) -> Entry:
    get, loaded = item.entry.get, item.loaded
    is_as_written = item.text == get(fields.CONTENT) and item.keys == get(fields.KEYS)
    is_filtered = get(fields.CHARACTER_FILTER) or get(fields.TRIGGERS)
    if (
        is_as_written
        and item.has(Feature.RECURSION_SWITCHES)
        and not (item.secondary or item.unusable or is_filtered)
    ):
        return item.entry
    values = {
        **item.entry.values,
        fields.CONTENT.name: item.text,
        fields.CONSTANT.name: item.is_constant,
        fields.KEYS.name: [key for key in item.keys if key not in item.unusable],
        fields.SECONDARY_KEYS.name: [key for key in item.secondary if key not in item.unusable],
        fields.LOGIC.name: item.logic,
        fields.CHARACTER_FILTER.name: None,
        fields.TRIGGERS.name: [],
        fields.PREVENT_RECURSION.name: loaded.prevents_recursion,
        fields.EXCLUDE_RECURSION.name: loaded.excludes_recursion,
    }
    return replace(item.entry, values=values)
