"""What a check needs of a library, and the names and counts of what it finds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from studio.checks.findings import Findings
from studio.checks.problem import Problem, Severity
from studio.checks.request import EVERYWHERE, BookScope, CheckRequest
from studio.common.english import counted, one_line
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.engine.request import ReplayRequest
from studio.formats.terva.entry import FILE_NAME
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.simulate.simulation import ResolvedSetup, bound_book, name_only_card
from studio.workflows.simulate.source_data import engine_records


def check_request(
    library: Library,
    resolved: ResolvedSetup,
    tokenizer: str,
    only: Collection[str] | None = None,
    chats: Sequence[Transcript] | None = None,
) -> CheckRequest:
    """Asks for a check of every book, bound or not, unless `only` names some.

    The evidence is `chats`, or else all of the library's.
    """
    if chats is None:
        chats = library.transcripts()
    bindings: defaultdict[str, list[Binding]] = defaultdict(list)
    for binding in library.bindings():
        bindings[binding.book_id].append(binding)
    wanted = [book.id for book in library.all(Book) if only is None or book.id in only]
    ordered = sorted(wanted, key=lambda book_id: not bindings[book_id])
    stand_in = resolved.card or name_only_card(resolved.character_name)
    scopes = _BookScopes(
        library, resolved, stand_in, {book_id: bindings[book_id] for book_id in ordered}, chats
    )
    books = []
    for book_id in ordered:
        tiers = [each.tier for each in bindings[book_id]] or [Tier.GLOBAL]
        books.append(bound_book(library, book_id, Tier.CHARACTER if Tier.CHARACTER in tiers else tiers[0]))
    cards = (stand_in, *(card for card in library.all(Card) if card.id != stand_in.id))
    lore = ReplayRequest(
        books=tuple(books),
        cards=tuple(map(engine_records(library).record, cards)),
        persona=resolved.persona or Persona(id="no-persona", name=resolved.user_name),
        messages=(),
        profile=replace(resolved.profile, tokenizer=tokenizer),
    )
    record = engine_records(library).record
    return CheckRequest(
        lore,
        {book_id: scopes.of(book_id) for book_id in ordered},
        chats=[Transcript(record(each.chat), tuple(map(record, each.messages))) for each in chats],
    )


class _BookScopes:
    """Which books can be used together. An unbound one is judged beside those that apply everywhere."""

    def __init__(
        self,
        library: Library,
        resolved: ResolvedSetup,
        stand_in: Card,
        bindings: dict[str, list[Binding]],
        chats: Sequence[Transcript],
    ) -> None:
        self._present = {each.chat.id: _present_in(library, resolved, each) for each in chats}
        self._library, self._resolved, self._stand_in = library, resolved, stand_in
        self._owners = {book_id: list(map(self._owners_of, own)) for book_id, own in bindings.items()}
        self._shapes = {frozenset(owners) for own in self._owners.values() for owners in own}
        # A circle's books are bound through the same tiers, and in some of those to the same owners.
        self._circles: dict[object, int] = {(frozenset(), frozenset()): EVERYWHERE}

    def of(self, book_id: str) -> BookScope:
        own, library, resolved = self._owners[book_id], self._library, self._resolved
        if own:
            shapes = self._shapes
            circles = frozenset(
                self._circle(frozenset(owners), owners, tiers) for owners in own for tiers in shapes
            )
            sometimes = frozenset(self._circle(tiers, owners, tiers) for owners in own for tiers in shapes)
            always = tuple(
                frozenset(self._circle(tiers, owners, tiers) for tiers in shapes if tiers <= owners.keys())
                for owners in own
            )
        else:
            circles = frozenset([self._circles.setdefault(book_id, len(self._circles))])
            sometimes = circles | {EVERYWHERE}
            always = (sometimes,)
        cards = [card for owners in own if (card := library.find(Card, owners.get(Tier.CHARACTER)))]
        personas = [each for owners in own if (each := library.find(Persona, owners.get(Tier.PERSONA)))]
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
            chat_ids=tuple(
                chat_id
                for chat_id, present in self._present.items()
                if not own or any(present.issuperset(owners.values()) for owners in own)
            ),
        )

    def _circle(self, shape: frozenset[Tier], owners: dict[Tier, str], tiers: frozenset[Tier]) -> int:
        """Numbers the circle of the books that are bound through `shape` with the same owners in `tiers`."""
        shared = frozenset(item for item in owners.items() if item[0] in tiers)
        return self._circles.setdefault((shape, shared), len(self._circles))

    def _owners_of(self, binding: Binding) -> dict[Tier, str]:
        """Returns who must be there for a binding to apply."""
        if not binding.tier.has_owner or binding.owner_id is None:
            return {}
        owners: dict[Tier, str | None] = {binding.tier: binding.owner_id}
        if chat := self._library.find(Chat, binding.owner_id):
            owners |= {Tier.PERSONA: chat.persona_id, Tier.CHARACTER: None if chat.is_group else chat.card_id}
        return {tier: owner_id for tier, owner_id in owners.items() if owner_id}


def _present_in(library: Library, resolved: ResolvedSetup, transcript: Transcript) -> set[str | None]:
    """Returns the ids of a chat, its cards and its persona.

    Where the chat is not tied to one, its speakers' names tell, and else the chosen or first one stands in.
    """
    chat, names = transcript.chat, {each.name for each in transcript.messages}

    def likely(known: Sequence[Card | Persona], chosen: Card | Persona | None) -> list[str]:
        found = [each for each in known if each.name in names] or ([chosen] if chosen else known[:1])
        return [each.id for each in found]

    cards = likely(library.all(Card), resolved.card) if chat.is_group or not chat.card_id else []
    personas = [] if chat.persona_id else likely(library.all(Persona), resolved.persona)
    return {chat.id, chat.card_id, chat.persona_id, *cards, *personas}


def container_name(library: Library, problem: Problem) -> str:
    container = library.record(problem.subject.container_id)
    return container.name if isinstance(container, Book | Story | Chat | Card) else ""


def silences(library: Library) -> set[tuple[str, str]]:
    return {(each.entry_id, each.rule) for each in library.all(Silence)}


def subject_name(library: Library, problem: Problem) -> str:
    """Names what a problem points at. A whole book, story or chat gets an empty text."""
    is_in_story = library.find(Story, problem.subject.container_id)
    if is_in_story and problem.subject.span:  # a slip in the prose, by an entity or a speaker
        return entity.name if (entity := library.find(Entity, problem.related[0])) else problem.related[0]
    match record := library.record(problem.subject.record_id):
        case Entry() if record.label == str(record.uid):
            return str(record.values.get(FILE_NAME, record.uid))
        case Entry():
            return record.label
        case StateChange():
            entity = library.find(Entity, record.entity_id)
            return entity.name if entity else ""
        case Scene() | Entity():
            return record.name
        case Card():
            return "The card’s texts"
        case Message():
            return f"{record.name}: {one_line(record.text, 40)}"
    return ""


def summary_of(findings: Findings) -> str:
    counts = sorted(findings.counts.items(), reverse=True)
    return ", ".join(counted(count, severity.word) for severity, count in counts) or "No problems"


def worst_inside(library: Library, findings: Findings) -> dict[str, Severity]:
    """Returns the worst severity in each book and folder that holds an error or a warning, by id."""
    worst: dict[str, Severity] = {}
    for problem in (each for line in findings.lines for each in line.problems):
        if problem.rule.severity is Severity.HINT:
            break
        worst.setdefault(problem.subject.container_id, problem.rule.severity)
        node: Entry | Folder | None = library.find(Entry, problem.subject.record_id)
        while node and node.folder_id and node.folder_id not in worst:
            worst[node.folder_id] = problem.rule.severity
            node = library.find(Folder, node.folder_id)
    return worst
