"""Puts what was fetched into the project, as one edit. It works on a copy, so it can run on any thread."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from studio.common.english import counted, one_line
from studio.common.errors import Notice
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.records import ChatParticipants
from studio.services.sillytavern.listing import BookRef, ChatRef
from studio.workflows.draft import Draft
from studio.workflows.merge.book_diff import Difference, compare
from studio.workflows.sillytavern import import_records
from studio.workflows.sillytavern.fetching import Fetched, FetchedItems, lorebook_in
from studio.workflows.sillytavern.file_links import linked_record, linked_records
from studio.workflows.sillytavern.reconciling import Reconciliation, note_exchange, reconcile
from studio.workflows.simulate import simulation
from studio.workflows.tree import books

NAME_TAKEN = "The project has another book named"
Conceded = Mapping[Reconciliation, Sequence[Difference]]


@dataclass(frozen=True)
class ImportResult:
    edit: Edit
    summary: str
    notices: Sequence[str]
    subject_id: str
    setup: simulation.SimulationChoices | None  # for a chat


class ImportPlanner:
    """Made first, so that the user can settle `conflicted`; then planned."""

    def __init__(self, records: Iterable[Record], fetched_items: FetchedItems) -> None:
        self._fetched_items, self._draft = fetched_items, Draft(records, fetched_items.notices)
        self._library = self._draft.library
        self._known: dict[str, Reconciliation] = {}
        self._book_ids: dict[str, str] = {}
        for name, fetched in fetched_items.books.items():
            fetched_items.install.progress.step(f"Comparing “{name}”…")
            if book := linked_record(self._library, Book, fetched.address)[0] or self._twin(name, fetched):
                self._known[name] = reconcile(self._library, book.id, fetched)

    @property
    def conflicted(self) -> list[Reconciliation]:
        return [each for each in self._known.values() if each.conflicts]

    def plan(self, conceded: Conceded | None = None) -> ImportResult:
        """A conflict that is not conceded keeps the project's version."""
        fetched_items, draft, chosen = self._fetched_items, self._draft, self._fetched_items.chosen
        fetched_items.install.progress.step("Adding it to the project…")
        for name, fetched in fetched_items.books.items():
            if known := self._known.get(name):
                self._book_ids[name] = self._update_book(known, (conceded or {}).get(known, ()))
            else:
                self._book_ids[name] = self._add_book(name, fetched)
        cards = [self._take_card(avatar) for avatar in fetched_items.cards]
        subject_id, setup = cards[0].id if cards else "", None
        if fetched_items.persona:
            persona = import_records.take_persona(
                draft, fetched_items.install, fetched_items.persona, fetched_items.persona_picture
            )
            self._bind(Tier.PERSONA, persona.id, [fetched_items.book_for(fetched_items.persona.book_name)])
            subject_id = persona.id
            if isinstance(chosen, ChatRef):
                chat = import_records.take_chat(draft, fetched_items, chosen, cards, persona)
                subject_id, setup = chat.id, self._set_up(chat, cards)
        if isinstance(chosen, BookRef):
            subject_id = self._book_ids[fetched_items.book_for(chosen.name)]
            if chosen.name in fetched_items.settings.global_books() and chosen.name not in self._known:
                draft.take(books.bind(self._library, subject_id, Tier.GLOBAL))
        edit = draft.edit(f"import of “{one_line(chosen.name, 60)}” from SillyTavern")
        return ImportResult(edit, self._summary(edit, subject_id), draft.notices, subject_id, setup)

    def _twin(self, name: str, fetched: Fetched) -> Book | None:
        """Finds the same book, if it was imported from a file before there was a link."""
        taken = {each.id for each in self._linked(Book)}
        namesakes = (e for e in self._library.lorebooks() if e.book.name == name and e.book.id not in taken)
        return next((e.book for e in namesakes if compare(e, lorebook_in(fetched)).reads_the_same), None)

    def _add_book(self, name: str, fetched: Fetched) -> str:
        draft, lorebook = self._draft, lorebook_in(fetched)
        book = replace(lorebook.book, name=books.unused_book_name(self._library, name))
        if book.name != name:
            draft.notices.append(f"{NAME_TAKEN} “{name}”, so this one is “{book.name}”.")
        draft.notices += [f"{name}: {notice}" for notice in fetched.contents.notices]
        draft.put(book, *lorebook.folders, *lorebook.entries)
        draft.take(note_exchange(self._library, book.id, fetched, {}))
        return book.id

    def _update_book(self, known: Reconciliation, conceded: Sequence[Difference]) -> str:
        self._draft.take(known.edit(self._library, conceded))
        if kept := [*known.unsent, *(each for each in known.conflicts if each not in conceded)]:
            text = (
                f"“{known.book.name}” keeps {counted(len(kept), 'change')} of yours that SillyTavern "
                "lacks. Replays use your version."
            )
            titles = tuple(one_line(each.title, 40) for each in kept)
            self._draft.notices.append(str(Notice(text, entries=titles)))
        return known.book.id

    def _take_card(self, avatar: str) -> Card:
        names = [self._fetched_items.book_for(name) for name in self._fetched_items.names_in(avatar)]
        card = import_records.take_card(
            self._draft, self._fetched_items.cards[avatar], self._book_ids.get(names[0])
        )
        self._bind(Tier.CHARACTER, card.id, names)
        return card

    def _bind(self, tier: Tier, owner_id: str | None, names: Sequence[str]) -> None:
        """Binds the install's books as it does. The project's other books keep their bindings."""
        wanted = list(dict.fromkeys(self._book_ids[name] for name in names if name in self._book_ids))
        linked = {each.id for each in self._linked(Book)}
        bindings = self._library.bindings()
        present = [e for e in bindings if (e.tier, e.owner_id) == (tier, owner_id) and e.book_id in linked]
        if [each.book_id for each in present] != wanted:
            self._draft.take(Edit("", remove=present))
            for book_id in wanted:
                self._draft.put(books.new_binding(self._library, book_id, tier, owner_id))

    def _set_up(self, chat: Chat, cards: Sequence[Card]) -> simulation.SimulationChoices:
        library, global_names = self._library, self._fetched_items.settings.global_books()
        self._bind(Tier.CHAT, chat.id, [self._fetched_items.book_for(self._fetched_items.chat_book)])
        self._bind(Tier.GLOBAL, None, global_names)
        shared = [self._book_ids[name] for name in global_names if name in self._book_ids]
        for each in self._linked(Chat):  # they all have the one global selection
            key = ChatParticipants.id_for(each.id)
            known = library.find(ChatParticipants, key)
            card_ids = [card.id for card in cards] if each.id == chat.id else known.card_ids if known else []
            self._draft.put(
                ChatParticipants(id=key, owner_id=each.id, shared_book_ids=shared, card_ids=card_ids)
            )
        setup = simulation.SimulationChoices(
            chat.id,
            chat.card_id,
            chat.persona_id,
            import_records.take_profile(self._draft, self._fetched_items),
        )
        active = simulation.active_bindings(library, simulation.resolve_setup(library, setup))
        strangers = {each.book_id for each in active} - set(self._book_ids.values())
        return replace(setup, books=dict.fromkeys(sorted(strangers), False))

    def _linked(self, kind: type[Record]) -> list[Record]:
        inside = self._fetched_items.install.address_of("x")[:-1]
        return [
            record for record, link in linked_records(self._library, kind) if link.path.startswith(inside)
        ]

    def _summary(self, edit: Edit, subject_id: str) -> str:
        name = f"“{one_line(self._fetched_items.chosen.name, 60)}”"
        if not (edit.put or edit.remove):
            return f"SillyTavern has nothing new for {name}."
        if not self._draft.is_new(subject_id):
            return f"Updated {name} from SillyTavern."
        if isinstance(self._fetched_items.chosen, BookRef):
            unbound = "" if self._library.bindings(subject_id) else " It is under Unbound."
            return f"Imported {name}.{unbound}"
        books = counted(len(self._book_ids), "book")
        if self._fetched_items.chat:
            return f"Imported {name} with {books}, and SillyTavern’s settings."
        return f"Imported {name} with {books}."
