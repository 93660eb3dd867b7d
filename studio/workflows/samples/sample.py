"""The sample project, built from its sources in resources/sample."""

from collections.abc import Iterator

from studio.common.locations import resources_folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Binding, Tier
from studio.workflows.samples.sample_story import story_records, with_layers
from studio.workflows.samples.shipped_books import book_from, nodes_from, read_source

SAMPLE_NAME = "Telling the Bees"


def sample_records() -> list[Record]:
    """Returns a fresh copy, parents before children."""
    sample, chat_source = read_source("sample/sample.toml"), read_source("sample/chat.toml")
    sources = [read_source(f"sample/books/{name}.toml") for name in sample["books"]]
    books = [book_from(source) for source in sources]
    tiers = [Tier(source["tier"]) for source in sources]
    picture = Picture(data=(resources_folder() / "sample" / "card.png").read_bytes())
    card = Card(
        values=sample["card"],
        file_name=sample["card"]["name"],
        book_id=books[tiers.index(Tier.CHARACTER)].id,
        picture_id=picture.id,
    )
    persona = Persona(**sample["persona"])
    chat = Chat(
        name=chat_source["name"],
        user_name=persona.name,
        character_name=card.name,
        card_id=card.id,
        persona_id=persona.id,
    )
    owners = {Tier.CHARACTER: card.id, Tier.PERSONA: persona.id, Tier.CHAT: chat.id}
    bindings = [
        Binding(book_id=book.id, tier=tier, owner_id=owners.get(tier), place=place)
        for place, (book, tier) in enumerate(zip(books, tiers, strict=True))
    ]
    nodes = [node for book, source in zip(books, sources, strict=True) for node in nodes_from(book, source)]
    messages = list(_messages(chat, card.text("first_mes"), chat_source["message"]))
    story = story_records(messages, [node for node in nodes if isinstance(node, Entry)])
    profile = Profile(**sample["profile"])
    profiles = (profile, with_layers(profile))
    return [*books, *nodes, picture, card, persona, chat, *messages, *bindings, *profiles, *story]


def _messages(chat: Chat, greeting: str, sources: list[JsonObject]) -> Iterator[Message]:
    for place, source in enumerate([{"from": "card", "text": greeting}, *sources]):
        is_user = source["from"] == "user"
        name = chat.user_name if is_user else chat.character_name
        yield Message(chat_id=chat.id, place=place, name=name, text=source["text"], is_user=is_user)
