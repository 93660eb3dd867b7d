"""From what the user picked to what a replay needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.sillytavern.chat_file import speaker_avatar
from studio.formats.sillytavern.settings import stem_of
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.profile import Profile
from studio.lore.record import StoredForm
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import ChatParticipants, Preference
from studio.workflows.simulate.chats import DEFAULT_CHARACTER, DEFAULT_USER
from studio.workflows.simulate.default_prompts import with_default_prompts
from studio.workflows.simulate.lore_vectors import lore_vectors
from studio.workflows.simulate.source_data import engine_records

_SETUP = "simulation"
# Stands in until a project has a profile of its own; editing it is what stores it.
_DEFAULT_PROFILE = Profile(id="default-profile")


@dataclass(frozen=True)
class SimulationChoices:
    chat_id: str | None = None
    card_id: str | None = None  # these two count only until there is a chat, which has its own
    persona_id: str | None = None
    profile_id: str | None = None
    books: Mapping[str, bool] = field(default_factory=dict)  # taken in or left out, whatever their bindings


@dataclass(frozen=True)
class ResolvedSetup:
    """A setup's choices, looked up. Any of them may have been deleted since."""

    chat: Chat | None
    card: Card | None
    persona: Persona | None
    profile: Profile
    messages: tuple[Message, ...] = ()
    book_choices: Mapping[str, bool] = field(default_factory=dict)

    @property
    def user_name(self) -> str:
        return self.persona.name if self.persona else (self.chat and self.chat.user_name) or DEFAULT_USER

    @property
    def character_name(self) -> str:
        return self.card.name if self.card else (self.chat and self.chat.character_name) or DEFAULT_CHARACTER


_STORED_SETUP = StoredForm(SimulationChoices, "chat_id card_id persona_id profile_id books")


def stored_setup(library: Library) -> SimulationChoices:
    stored = library.preference(_SETUP)
    return (
        _STORED_SETUP.load(stored)
        if stored
        else SimulationChoices(next((chat.id for chat in library.all(Chat)), None))
    )


def store_setup(setup: SimulationChoices) -> Edit:
    return Edit("choose what to simulate", [Preference(id=_SETUP, value=_STORED_SETUP.dump(setup))])


def profiles(library: Library) -> list[Profile]:
    return library.all(Profile) or [_DEFAULT_PROFILE]


def resolve_setup(library: Library, setup: SimulationChoices) -> ResolvedSetup:
    chat = library.find(Chat, setup.chat_id)
    return ResolvedSetup(
        chat,
        library.find(Card, (chat or setup).card_id),
        library.find(Persona, (chat or setup).persona_id),
        library.find(Profile, setup.profile_id) or profiles(library)[0],
        library.transcript(chat.id).messages if chat else (),
        setup.books,
    )


def request_for(library: Library, resolved: ResolvedSetup, tokenizer: str) -> ReplayRequest:
    records = engine_records(library)
    bindings = [
        each for each in active_bindings(library, resolved) if resolved.book_choices.get(each.book_id, True)
    ]
    books = [
        bound_book(library, each.book_id, each.tier, each.owner_id if each.tier is Tier.CHARACTER else None)
        for each in bindings
    ]
    bound = {each.book_id for each in bindings}
    guests = (
        book for book in library.all(Book) if resolved.book_choices.get(book.id) and book.id not in bound
    )
    books += [bound_book(library, book.id, Tier.GLOBAL) for book in guests]
    request = ReplayRequest(
        books=tuple(books),
        cards=tuple(map(records.record, active_cards(library, resolved))),
        persona=resolved.persona or Persona(id="no-persona", name=resolved.user_name),
        messages=tuple(map(records.record, resolved.messages)),
        chat=resolved.chat and records.record(resolved.chat),
        profile=with_default_prompts(replace(resolved.profile, tokenizer=tokenizer)),
    )
    return lore_vectors(library).given_to(request)


def bound_book(library: Library, book_id: str, tier: Tier, card_id: str | None = None) -> BoundBook:
    lorebook = engine_records(library).lorebook(
        library.lorebook(book_id), is_in_card=library.is_in_card(book_id)
    )
    return BoundBook(lorebook, tier, card_id)


def active_bindings(library: Library, resolved: ResolvedSetup) -> list[Binding]:
    present = {
        each.id for each in (resolved.chat, resolved.persona, *active_cards(library, resolved)) if each
    }
    participants = library.owned(ChatParticipants, resolved.chat.id) if resolved.chat else None

    def applies(binding: Binding) -> bool:
        if binding.tier.has_owner:
            return binding.owner_id in present
        return participants is None or binding.book_id in participants.shared_book_ids

    return list(filter(applies, library.bindings()))


def books_in_use(library: Library, resolved: ResolvedSetup) -> dict[str, bool]:
    """Tells, by id, whether each of the project's books takes part."""
    bound = {binding.book_id for binding in active_bindings(library, resolved)}
    return {book.id: resolved.book_choices.get(book.id, book.id in bound) for book in library.all(Book)}


def active_cards(library: Library, resolved: ResolvedSetup) -> list[Card]:
    """Returns the chosen card, and in a group chat also one for each member and all others who reply."""
    cards = {resolved.card.id: resolved.card} if resolved.card else {}
    if resolved.chat and resolved.chat.is_group:
        participants = library.owned(ChatParticipants, resolved.chat.id)
        for card_id in participants.card_ids if participants else ():
            if member := library.find(Card, card_id):
                cards.setdefault(card_id, member)
        known = [*cards.values(), *library.all(Card)]
        replies = (each for each in resolved.messages if not (each.is_user or each.hidden))
        for name, avatar in dict.fromkeys((each.name, speaker_avatar(each)) for each in replies):
            card = _speaker_card(known, name, stem_of(avatar))
            cards.setdefault(card.id, card)
    return list(cards.values()) or [name_only_card(resolved.character_name)]


def _speaker_card(cards: Sequence[Card], name: str, file_name: str) -> Card:
    by_file = (card for card in cards if file_name and card.file_name == file_name)
    by_name = (card for card in cards if card.name == name)
    return next(by_file, None) or next(by_name, None) or name_only_card(name)


def name_only_card(name: str) -> Card:
    return Card(id=f"name:{name}", values={"name": name})
