"""What follows from entries' texts firing one another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from studio.activation.links import link_graph, strong_components
from studio.activation.phrases import listed
from studio.activation.request import BoundBook
from studio.activation.terva import settings as terva
from studio.checks import rules
from studio.checks.problem import Problem
from studio.checks.reading import CheckedBook, Item, Survey
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.tiers import Tier

_FEWEST_IN_A_FLOOD = 8
_FLOOD_SHARE = 1 / 3
_ALWAYS_A_FLOOD = 100
_MOST_RELATED = 20

Targets = Mapping[str, Sequence[str]]


def recursion(survey: Survey) -> Iterator[Problem]:
    by_settings: defaultdict[object, list[CheckedBook]] = defaultdict(list)
    for book in survey.books:
        by_settings[book.terva if survey.is_terva else None].append(book)
    for books in by_settings.values():
        judged = {book.id for book in books}
        yield from (each for each in _Web(survey, books).problems() if each.book_id in judged)


class _Web:
    """One graph for all books, less the links between those that never meet."""

    def __init__(self, survey: Survey, judged: list[CheckedBook]) -> None:
        self._checkpoint = survey.runtime.checkpoint
        books = [book for book in survey.books if any(each.meets(book) for each in judged)]
        self._items = items = {item.entry.id: item for book in books for item in book.items}
        self._passes = 0 if survey.is_terva else judged[0].settings.most_passes
        bound = tuple(_for_linking(book, judged[0], survey) for book in books)
        graph = link_graph(replace(survey.lore, books=bound, cards=(judged[0].card,)), survey.runtime)
        self._is_recursive = graph.recursive
        self._sure: dict[str, list[str]] = {entry_id: [] for entry_id in items}
        self._possible: dict[str, list[str]] = {entry_id: [] for entry_id in items}
        self._keys: dict[tuple[str, str], str] = {}
        for link in graph.links:
            self._checkpoint()
            source, target = items[link.source].book, items[link.target].book
            if target.meets(source):
                self._possible[link.source].append(link.target)
            if source.meets(target) and not link.conditional:
                self._sure[link.source].append(link.target)
                self._keys[link.source, link.target] = link.key

    def problems(self) -> Iterator[Problem]:
        components = []
        for component in strong_components(self._sure):
            self._checkpoint()
            components.append(component)
        floods = list(self._floods(components))
        yield from floods
        flooding = {problem.entry_id for problem in floods}
        for component in components:
            if len(component) > 1 and flooding.isdisjoint(component) and not self._is_echo(component):
                yield self._cycle(component)
        yield from self._unreachable()

    def _floods(self, components: list[list[str]]) -> Iterator[Problem]:
        """Entries that flood through one another are one cause: the one that names the most others."""
        reach = self._reach(components)
        flooding = [entry_id for entry_id, count in reach.items() if self._is_flood(entry_id, count)]
        neighbours: dict[str, list[str]] = {entry_id: [] for entry_id in flooding}
        for source in flooding:
            self._checkpoint()
            for target in filter(neighbours.__contains__, self._sure[source]):
                neighbours[source].append(target)
                neighbours[target].append(source)
        seen: set[str] = set()
        for entry_id in sorted(flooding, key=lambda each: (-len(self._sure[each]), -reach[each])):
            if entry_id not in seen:
                cluster = self._reached([entry_id], neighbours)
                seen |= cluster
                count = len(self._reached([entry_id], self._sure, self._passes)) - 1
                if self._is_flood(entry_id, count):
                    yield self._flood(self._items[entry_id], count, len(cluster) - 1)

    def _reach(self, components: list[list[str]]) -> dict[str, int]:
        """How many others each entry leads to. Sets of entries are the bits of a number."""
        reached: dict[str, int] = {}
        counts: dict[str, int] = {}
        for component in components:
            bits = ((1 << len(component)) - 1) << len(reached)
            for source in component:
                self._checkpoint()
                for target in self._sure[source]:
                    bits |= reached.get(target, 0)
            reached.update(dict.fromkeys(component, bits))
            counts.update(dict.fromkeys(component, bits.bit_count() - 1))
        return counts

    def _is_flood(self, entry_id: str, count: int) -> bool:
        share = _FLOOD_SHARE * len(self._items[entry_id].book.items)
        return count >= max(_FEWEST_IN_A_FLOOD, min(share, _ALWAYS_A_FLOOD))

    def _flood(self, item: Item, count: int, alike: int) -> Problem:
        named = len(self._sure[item.entry.id])
        message = f"Its text fires {named:,} other {'entry' if named == 1 else 'entries'}"
        message += f", and through recursion {count:,} in all" if count > named else ""
        message += ", as far as the budget lasts."
        if alike:
            message += (
                f" {alike:,} more linked with it {'pulls' if alike == 1 else 'pull'} in much of the book too."
            )
        can_prevent = not (item.book.is_terva and item.book.is_in_card)
        fix = item.fix("Let it fire no others", (fields.PREVENT_RECURSION, True)) if can_prevent else None
        return item.problem(rules.RECURSION_FLOOD, message, fix)

    def _is_echo(self, component: list[str]) -> bool:
        """Whether each text only names its own entry's key. That is a shared key, and reported as one."""
        inside = set(component)
        return all(
            self._keys[source, target].lower() in map(str.lower, self._items[source].keys)
            for source in component
            for target in inside.intersection(self._sure[source])
        )

    def _cycle(self, component: list[str]) -> Problem:
        first, *others = (self._items[entry_id] for entry_id in component)
        names = [each.name_beside(first) for each in others[:3]] + [""] * (len(others) - 3)
        outcome = "either brings in both" if len(others) == 1 else f"any one brings in all {len(component):,}"
        message = f"{listed(['It', *names], most=4)} fire one another, so {outcome}."
        return first.problem(rules.RECURSION_CYCLE, message, cause="cycle", related=others[:_MOST_RELATED])

    def _unreachable(self) -> Iterator[Problem]:
        waiting = {
            entry_id: item
            for entry_id, item in self._items.items()
            if item.entry.get(fields.DELAY_UNTIL_RECURSION) and not item.book.is_terva
        }
        if not waiting:
            return
        starts = (
            entry_id for entry_id, item in self._items.items() if item.is_constant or entry_id not in waiting
        )
        reached = self._reached(starts, self._possible)
        for entry_id, item in waiting.items():
            fix = item.fix("Let the chat fire it", (fields.DELAY_UNTIL_RECURSION, 0))
            if not self._is_recursive:
                why, cause = "which is off in this profile, so it never fires", "off"
            elif item.entry.get(fields.EXCLUDE_RECURSION) and item.book.settings.recursive:
                why, cause = (
                    f"yet “{fields.EXCLUDE_RECURSION.label}” shuts recursion out, so it never fires",
                    "both",
                )
            elif entry_id not in reached and item.keys:
                why = "but nothing leads to it. A key in the chat counts only if another entry fires too"
                cause = "unreached"
            else:
                continue
            yield item.problem(rules.UNREACHABLE, f"It waits for recursion, {why}.", fix, cause)

    def _reached(self, starts: Iterable[str], targets: Targets, most_passes: float = 0) -> set[str]:
        reached = set(starts)
        newest, passes = set(reached), 1
        while newest and not 0 < most_passes <= passes:
            self._checkpoint()
            newest = {target for source in newest for target in targets[source]} - reached
            reached |= newest
            passes += 1
        return reached


def _for_linking(book: CheckedBook, judged: CheckedBook, survey: Survey) -> BoundBook:
    """The entries as already read: for their own card, whoever's turn it is, and with no runaway regex."""
    entries = []
    for item in book.items:
        survey.runtime.checkpoint()
        entries.append(_as_read(item))
    settings = {
        terva.RECURSIVE.name: judged.terva.recursive,
        terva.CASE_SENSITIVE.name: judged.terva.case_sensitive,
        terva.WHOLE_WORDS.name: judged.terva.whole_words,
    }
    shell = replace(book.lorebook.book, values=settings)
    return BoundBook(Lorebook(shell, tuple(entries), book.lorebook.folders), Tier.GLOBAL)


def _as_read(item: Item) -> Entry:
    get = item.entry.get
    is_as_written = item.text == get(fields.CONTENT) and list(item.keys) == get(fields.KEYS)
    is_in_terva_card = item.book.is_terva and item.book.is_in_card
    is_filtered = get(fields.CHARACTER_FILTER) or get(fields.TRIGGERS)
    if is_as_written and not (item.secondary or item.runaways or is_filtered or is_in_terva_card):
        return item.entry
    values = {
        **item.entry.values,
        fields.CONTENT.name: item.text,
        fields.CONSTANT.name: item.is_constant,
        fields.KEYS.name: [key for key in item.keys if key not in item.runaways],
        fields.SECONDARY_KEYS.name: [key for key in item.secondary if key not in item.runaways],
        fields.LOGIC.name: item.logic,
        fields.CHARACTER_FILTER.name: None,
        fields.TRIGGERS.name: [],
    }
    if is_in_terva_card:
        values |= {fields.PREVENT_RECURSION.name: False, fields.EXCLUDE_RECURSION.name: False}
    return replace(item.entry, values=values)
