"""Turns a memory, which recall may miss, into a lore entry, which fires on its keys."""

from collections.abc import Iterable, Sequence

from studio.common.english import one_line
from studio.common.errors import StudioError
from studio.common.word_frequency import is_everyday, language_of
from studio.common.words import UNSPACED
from studio.continuity.records import Entity, Memory
from studio.continuity.search_words import words_of
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.lore.suggestions import MOST_SUGGESTED, suggest_keys
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.tree.arranging import TreePosition, add_entry


def keys_for(library: Library, memory: Memory, speakers: Iterable[str]) -> list[str]:
    """Returns the memory's names, except the speakers', or else its longest rare words."""
    speakers, words = list(speakers), words_of(memory.text)
    spoken = {word for name in speakers for word in words_of(name)}
    names = [name for each in library.inside(Entity, memory.story_id) for name in (each.name, *each.aliases)]
    keys = [name for name in names if (own := words_of(name).keys()) <= words.keys() and not own <= spoken]
    draft = Entry(book_id="", uid=0, values={fields.CONTENT.name: memory.text})
    keys += suggest_keys(draft, taken=keys, names=speakers, is_caught=lambda _: False)
    if not keys:
        language = language_of([memory.text])
        rare = [
            word
            for plain, word in words.items()
            if plain not in spoken
            and not (is_everyday(plain, language) or is_everyday(word, language))
            and not UNSPACED.match(word)
        ]
        keys = sorted((word for word in rare if len(word) > 3), key=len, reverse=True)[:2]
    return keys[:MOST_SUGGESTED]


def title_for(memory: Memory) -> str:
    return one_line(memory.text, 50).rstrip(".")


def to_entry(library: Library, memory: Memory, book: Book, title: str, keys: Sequence[str]) -> Edit:
    if not keys:
        raise StudioError("Give the entry a key, or it would never fire.")
    values = {fields.TITLE.name: title, fields.KEYS.name: list(keys), fields.CONTENT.name: memory.text}
    return Edit("make a lore entry", add_entry(library, TreePosition(book.id), **values).put)
