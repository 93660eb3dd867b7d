"""The cards, persona, chat and profile that come from an install. Each keeps its id when it comes again."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from studio.formats.io.json_text import digest
from studio.formats.sillytavern.settings import FILE_NAME, PersonaRef, with_file_settings
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import ChatRef, Group
from studio.workflows.draft import Draft
from studio.workflows.files.exporting import card_holding
from studio.workflows.sillytavern.fetching import Fetched, FetchedItems
from studio.workflows.sillytavern.file_links import file_link, linked_record
from studio.workflows.simulate.chat_updates import as_imported, keeping_own, without_deleted
from studio.workflows.simulate.simulation import profiles
from studio.workflows.wording import unused_name

_SETTINGS_FORMAT = "sillytavern-settings"
GUESSED_TOKENIZER = "SillyTavern’s settings do not say which tokenizer to use"


def take_card(draft: Draft, fetched: Fetched, linked_book_id: str | None) -> Card:
    """It holds the book that it links to, never the copy inside its file, which may be stale."""
    library, theirs = draft.library, fetched.contents.cards[0]
    mine, link = linked_record(library, Card, fetched.address)
    if mine and link and digest(mine.values) not in (link.content_digest, digest(theirs.values)):
        draft.notices.append(_kept("card", mine.name))
        return mine
    card = replace(theirs, id=mine.id if mine else theirs.id, book_id=mine.book_id if mine else None)
    if linked_book_id and not card_holding(library, linked_book_id):
        card = replace(card, book_id=linked_book_id)
    if mine and library.find(Picture, mine.picture_id):  # it may be the user's choice
        card = replace(card, picture_id=mine.picture_id)
    else:
        draft.put(*fetched.contents.pictures)
    draft.put(
        card, file_link(library, card.id, fetched.address, fetched.contents.format, "", digest(card.values))
    )
    return card


def take_persona(draft: Draft, install: Install, theirs: PersonaRef, png: bytes | None) -> Persona:
    address, mark = (
        install.address_of("User Avatars", theirs.avatar),
        digest([theirs.name, theirs.description]),
    )
    mine, link = linked_record(draft.library, Persona, address)
    if mine and link and digest([mine.name, mine.description]) not in (link.content_digest, mark):
        draft.notices.append(_kept("persona", mine.name))
        return mine
    persona = replace(mine or Persona(name=""), name=theirs.name, description=theirs.description)
    if png and not persona.picture_id:  # one that it has may be the user's choice
        draft.put(picture := Picture.shared(png))
        persona = replace(persona, picture_id=picture.id)
    draft.put(persona, file_link(draft.library, persona.id, address, _SETTINGS_FORMAT, "", mark))
    return persona


def take_chat(
    draft: Draft, fetched_items: FetchedItems, chosen: ChatRef, cards: Sequence[Card], persona: Persona
) -> Chat:
    assert fetched_items.chat is not None
    library, theirs = draft.library, fetched_items.chat.contents.transcripts[0]
    mine, _ = linked_record(library, Chat, fetched_items.chat.address)
    chat = replace(
        theirs.chat,
        id=(mine or theirs.chat).id,
        name=mine.name if mine else unused_name(chosen.name, (each.name for each in library.all(Chat))),
        user_name=persona.name,
        character_name=cards[0].name if cards else theirs.chat.character_name,
        is_group=isinstance(chosen.owner, Group),
        linked_book_name=fetched_items.chat_book,
        card_id=cards[0].id if cards else None,
        persona_id=persona.id,
    )
    old = library.transcript(chat.id).messages if mine else ()
    wanted, left_out = without_deleted(library, chat.id, theirs.messages)
    messages, notices = keeping_own(old, _under_old_ids(as_imported(old), wanted, chat.id))
    draft.notices += [*notices, *left_out]
    kept = {each.id for each in messages}
    link = file_link(library, chat.id, fetched_items.chat.address, fetched_items.chat.contents.format, "")
    draft.take(Edit("", [chat, *messages, link], [each for each in old if each.id not in kept]))
    return chat


def take_profile(draft: Draft, fetched_items: FetchedItems) -> str:
    """Returns its id. A tokenizer that the user chose stays until SillyTavern's own changes."""
    library, settings, address = (
        draft.library,
        fetched_items.settings,
        fetched_items.install.address_of(FILE_NAME),
    )
    others, nearest = profiles(library), settings.tokenizer()
    mine, link = linked_record(library, Profile, address)
    profile = mine or Profile(name=unused_name("Linked SillyTavern", (each.name for each in others)))
    stated = settings.scan_settings() | settings.generation_settings()
    if fetched_items.persona:
        stated |= settings.persona_placement(fetched_items.persona.avatar)
    profile = replace(
        profile,
        host="sillytavern",
        settings=with_file_settings(profile.settings, stated),
        context=settings.prompt_size() or profile.context,
        budget=None,
    )
    if settings.prompt_size() is None:
        draft.notices.append(f"SillyTavern’s settings give no prompt size, so it is {profile.context:,}.")
    if link is None or link.content_digest != digest(nearest):
        profile = replace(profile, tokenizer=nearest.name)
        if not nearest.is_exact:
            draft.notices.append(
                f"{GUESSED_TOKENIZER}, so the profile has {nearest.name}, "
                "a guess. If the budget is tight, choose the model’s own in the profile’s settings."
            )
    # The default is stored too, or the new profile would take its place in every other chat.
    draft.put(
        *others, profile, file_link(library, profile.id, address, _SETTINGS_FORMAT, "", digest(nearest))
    )
    return profile.id


def _kept(kind: str, name: str) -> str:
    return f"You have edited the {kind} “{name}” here, so it was kept. Delete it to get SillyTavern’s."


def _said(messages: Sequence[Message]) -> list[tuple[str, str]]:
    return [(each.name, each.text) for each in messages]


def _under_old_ids(old: Sequence[Message], new: Sequence[Message], chat_id: str) -> list[Message]:
    """A message that was swiped or reworded is still the same message."""
    ids: dict[int, str] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(None, _said(old), _said(new)).get_opcodes():
        ids.update(zip(range(new_start, new_end), (each.id for each in old[start:end]), strict=False))
    return [replace(each, id=ids.get(row, each.id), chat_id=chat_id) for row, each in enumerate(new)]
