"""Who takes part when the command line replays a chat against its SOURCEs."""

from dataclasses import replace
from pathlib import Path

from studio.common.errors import Notice, StudioError
from studio.engine.request import ReplayRequest
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.formats.sillytavern.chat_file import GROUP
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Transcript
from studio.lore.profile import Profile
from studio.workflows.files.sources import Sources
from studio.workflows.simulate.simulation import ResolvedSetup, bound_book, request_for


def find_chat(
    sources: Sources, path: Path, user: str | None = None, character: str | None = None
) -> Transcript:
    """The path is a chat file, or else the name of a chat in a project."""
    library = sources.library
    if not path.exists():
        for chat in library.all(Chat):
            if chat.name == str(path):
                return library.transcript(chat.id)
    characters = [character] if character else [card.name for card in library.all(Card)]
    known_names = KnownNames(user or "", [each.name for each in library.all(Persona)], characters)
    contents = assign_speakers(registry.read_file(path, known_names), known_names)
    if not contents.transcripts:
        raise StudioError(f"{path.name}: it has no chat.")
    sources.notices += [(path, notice) for notice in contents.notices]
    transcript, *others = contents.transcripts
    if others:
        sources.notices.append((path, Notice(f"It has {len(others) + 1:,} chats; the first is replayed.")))
    # The project's copy of this chat knows its card, its persona and its own books.
    twin = next((chat for chat in library.all(Chat) if chat.name == transcript.chat.name), None)
    return replace(transcript, chat=twin) if twin else transcript


def request_from_sources(
    sources: Sources, transcript: Transcript, profile: Profile, user: str | None, character: str | None
) -> ReplayRequest:
    chat = transcript.chat
    if character is not None:
        carried = {key: value for key, value in chat.carried.items() if key != GROUP}
        chat = replace(chat, character_name=character, is_group=False, carried=carried)
    elif stranger := _only_card_outside_group(sources, transcript):
        chat = replace(chat, character_name=stranger.name, is_group=False)
        text = f"None of this group is “{stranger.name}”, so that card is used for every reply."
        sources.notices.append((Path(chat.name), Notice(text)))
    card = _choose_card(sources, chat, character)
    resolved = ResolvedSetup(chat, card, _choose_persona(sources, chat, user), profile, transcript.messages)
    left_out = dict.fromkeys(sources.chosen_tiers, False)
    request = request_for(sources.library, replace(resolved, book_choices=left_out), profile.tokenizer)
    chosen = [
        bound_book(sources.library, book_id, tier)
        for book_id, tiers in sources.chosen_tiers.items()
        for tier in tiers
    ]
    books = [*request.books, *chosen]
    titled = {each.lorebook.book.id: sources.titled(each.lorebook) for each in books}
    unused = [title for book_id, title in sources.titles.items() if book_id not in titled]
    if unused:
        sources.notices.append(
            (
                Path(chat.name),
                Notice("Left out, as not bound to this chat, its card or its persona", entries=(*unused,)),
            )
        )
    return replace(
        request, books=tuple(replace(each, lorebook=titled[each.lorebook.book.id]) for each in books)
    )


def _only_card_outside_group(sources: Sources, transcript: Transcript) -> Card | None:
    """A card that was given with a chat is meant to take part. A project's chat knows its own cards."""
    cards, chat = sources.library.all(Card), transcript.chat
    if not chat.is_group or len(cards) != 1 or sources.library.find(Chat, chat.id):
        return None
    return None if any(each.name == cards[0].name for each in transcript.messages) else cards[0]


def _choose_card(sources: Sources, chat: Chat, name: str | None) -> Card | None:
    cards = sources.library.all(Card)
    own = sources.library.find(Card, chat.card_id)
    named = next((card for card in cards if card.name == chat.character_name), None)
    card = (named or own) if name is not None else (own or named)
    if card is None and not chat.is_group:  # in a group, each reply finds its card by name
        card = next(iter(cards), None)
    if card is not None and name is not None:
        return replace(card, values={**card.values, "name": name})
    return card


def _choose_persona(sources: Sources, chat: Chat, name: str | None) -> Persona | None:
    own = sources.library.find(Persona, chat.persona_id)
    named = next(
        (each for each in sources.library.all(Persona) if each.name == (name or chat.user_name)), None
    )
    if name is None:
        return own or named
    return named or replace(own or Persona(name=name), name=name)
