"""What a check needs of a library, and the names and tallies of what it finds."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from studio.checks.findings import Findings
from studio.checks.problem import Problem, Severity
from studio.checks.request import EVERYWHERE, BookScope, CheckRequest
from studio.checks.story.ledger_checks import find_slips
from studio.common.english import counted
from studio.continuity.ledger import Ledger
from studio.continuity.records import Entity, StateChange, Story
from studio.engine.request import ReplayRequest
from studio.formats.terva.entry import FILE_NAME
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.simulate.simulation import ResolvedSetup, bound_book, name_only_card


def check_request(
    library: Library, resolved: ResolvedSetup, tokenizer: str, only: Collection[str] | None = None
) -> CheckRequest:
    """For every book, bound or not, unless `only` names some."""
    bindings: defaultdict[str, list[Binding]] = defaultdict(list)
    for binding in library.bindings():
        bindings[binding.book_id].append(binding)
    wanted = [book.id for book in library.all(Book) if only is None or book.id in only]
    ordered = sorted(wanted, key=lambda book_id: not bindings[book_id])
    stand_in = resolved.card or name_only_card(resolved.character_name)
    participants = _BookScopes(
        library, resolved, stand_in, {book_id: bindings[book_id] for book_id in ordered}
    )
    books = []
    for book_id in ordered:
        tiers = [each.tier for each in bindings[book_id]] or [Tier.GLOBAL]
        books.append(bound_book(library, book_id, Tier.CHARACTER if Tier.CHARACTER in tiers else tiers[0]))
    lore = ReplayRequest(
        books=tuple(books),
        cards=(stand_in, *(card for card in library.all(Card) if card.id != stand_in.id)),
        persona=resolved.persona or Persona(id="no-persona", name=resolved.user_name),
        messages=(),
        profile=replace(resolved.profile, tokenizer=tokenizer),
    )
    return CheckRequest(lore, {book_id: participants.standing(book_id) for book_id in ordered})


class _BookScopes:
    """Which books can be in play together. An unbound one is judged beside those that apply everywhere."""

    def __init__(
        self, library: Library, resolved: ResolvedSetup, stand_in: Card, bindings: dict[str, list[Binding]]
    ) -> None:
        self._library, self._resolved, self._stand_in = library, resolved, stand_in
        self._casts = {book_id: list(map(self._cast, own)) for book_id, own in bindings.items()}
        self._shapes = {frozenset(cast) for casts in self._casts.values() for cast in casts}
        # A circle's books are bound through the same tiers, and in some of those to the same owners.
        self._circles: dict[object, int] = {(frozenset(), frozenset()): EVERYWHERE}

    def standing(self, book_id: str) -> BookScope:
        own, library, resolved = self._casts[book_id], self._library, self._resolved
        if own:
            shapes = self._shapes
            circles = frozenset(
                self._circle(frozenset(cast), cast, tiers) for cast in own for tiers in shapes
            )
            sometimes = frozenset(self._circle(tiers, cast, tiers) for cast in own for tiers in shapes)
            always = tuple(
                frozenset(self._circle(tiers, cast, tiers) for tiers in shapes if tiers <= cast.keys())
                for cast in own
            )
        else:
            circles = frozenset([self._circles.setdefault(book_id, len(self._circles))])
            sometimes = circles | {EVERYWHERE}
            always = (sometimes,)
        cards = [card for cast in own if (card := library.find(Card, cast.get(Tier.CHARACTER)))]
        personas = [each for cast in own if (each := library.find(Persona, cast.get(Tier.PERSONA)))]
        character = (
            resolved.card.name if resolved.card else resolved.chat.character_name if resolved.chat else ""
        )
        user = resolved.persona.name if resolved.persona else resolved.chat.user_name if resolved.chat else ""
        return BookScope(
            circles,
            sometimes,
            always,
            is_bound=bool(own),
            card_id=(cards[0] if cards else self._stand_in).id,
            characters=tuple(filter(None, [card.name for card in cards] or [character])),
            users=tuple(filter(None, [each.name for each in personas] or [user])),
        )

    def _circle(self, shape: frozenset[Tier], cast: dict[Tier, str], tiers: frozenset[Tier]) -> int:
        """Of the books that are bound through `shape`, and agree with `cast` in `tiers`."""
        owners = frozenset(item for item in cast.items() if item[0] in tiers)
        return self._circles.setdefault((shape, owners), len(self._circles))

    def _cast(self, binding: Binding) -> dict[Tier, str]:
        """Who must be there for a binding to apply."""
        if not binding.tier.has_owner or binding.owner_id is None:
            return {}
        cast: dict[Tier, str | None] = {binding.tier: binding.owner_id}
        if chat := self._library.find(Chat, binding.owner_id):
            cast |= {Tier.PERSONA: chat.persona_id, Tier.CHARACTER: None if chat.is_group else chat.card_id}
        return {tier: owner_id for tier, owner_id in cast.items() if owner_id}


def continuity_check(library: Library) -> Callable[[], list[Problem]]:
    """Of the stories as they are now. It shares nothing that changes, so it can run in a thread."""
    ledgers = [
        Ledger(library.storyline(each.id), library.inside(Entity, each.id), changes)
        for each in library.all(Story)
        if (changes := library.inside(StateChange, each.id))
    ]
    return lambda: [problem for ledger in ledgers for problem in find_slips(ledger)]


def container_name(library: Library, problem: Problem) -> str:
    """Of the book, or the story."""
    container = library.find(Book, problem.book_id) or library.find(Story, problem.book_id)
    return container.name if container else ""


def silences(library: Library) -> set[tuple[str, str]]:
    return {(each.entry_id, each.rule) for each in library.all(Silence)}


def subject_name(library: Library, problem: Problem) -> str:
    """The entry's label, but a lore file's name rather than a mere uid. Empty for a whole book."""
    if change := library.find(StateChange, problem.entry_id):
        entity = library.find(Entity, change.entity_id)
        return entity.name if entity else ""
    entry = library.find(Entry, problem.entry_id)
    if entry is None:
        return ""
    return str(entry.values.get(FILE_NAME, entry.uid)) if entry.label == str(entry.uid) else entry.label


def summary_of(findings: Findings) -> str:
    counts = sorted(findings.counts.items(), reverse=True)
    return ", ".join(counted(count, severity.word) for severity, count in counts) or "No problems"


def worst_inside(library: Library, findings: Findings) -> dict[str, Severity]:
    """By the id of each book and folder that holds an error or a warning."""
    worst: dict[str, Severity] = {}
    for problem in (each for line in findings.lines for each in line.problems):
        if problem.severity is Severity.HINT:
            break
        worst.setdefault(problem.book_id, problem.severity)
        node: Entry | Folder | None = library.find(Entry, problem.entry_id)
        while node and node.folder_id and node.folder_id not in worst:
            worst[node.folder_id] = problem.severity
            node = library.find(Folder, node.folder_id)
    return worst
