"""Importing notes: how they are cut, what is too long for the budget, and splitting that."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from studio.common.errors import Notice
from studio.formats.notes.choices import Cut
from studio.formats.notes.note import source_of, stamped
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import StoredForm, new_id
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Preference
from studio.tokens import catalog

Count = Callable[[str], int]
ESTIMATE = "estimate"
# Before a heading, then after a paragraph, a line, a sentence and a word.
_SEAMS = (r"(?m)(?=^#{1,6} )", r"(?<=\n\n)", r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<= )", r"")


@dataclass(frozen=True)
class Recipe:
    """What was chosen in the preview. The notes are read the same way when they change."""

    cut: str = Cut.AUTO
    most_tokens: int = 0  # longer entries are split; 0 leaves them whole
    tokenizer: str = ESTIMATE

    @property
    def count(self) -> Count:
        return catalog.load_tokenizer(
            self.tokenizer if catalog.is_available(self.tokenizer) else ESTIMATE
        ).count


_STORED_RECIPE = StoredForm(Recipe, "cut most_tokens tokenizer")


def stored_recipes(library: Library, paths: Sequence[Path]) -> dict[Path, Recipe]:
    """Returns those of the paths whose notes are still in the project."""
    present = {each.path for each in library.source_links()}
    stored = {path: library.preference(_recipe_key(path)) for path in paths}
    return {
        path: _STORED_RECIPE.load(each)
        for path, each in stored.items()
        if each and str(path.absolute()) in present
    }


def store_recipe(path: Path, recipe: Recipe) -> Edit:
    return Edit("", [Preference(id=_recipe_key(path), value=_STORED_RECIPE.dump(recipe))])


def _recipe_key(path: Path) -> str:
    """A file's name may hold half a surrogate pair, which an id cannot."""
    return f"notes:{path.absolute()}".encode(errors="backslashreplace").decode()


def usual_budget(profile: Profile) -> int:
    """Stands in where no replay has given the budget: a quarter of the context, as in SillyTavern."""
    return profile.budget or profile.context // 4


def too_long_notices(lorebook: Lorebook) -> list[Notice]:
    budget, tokens = usual_budget(Profile()), Recipe().count
    labels = tuple(each.label for each in lorebook.entries if tokens(each.get(fields.CONTENT)) >= budget)
    text = (
        f"Some entries are too long for the usual budget of {budget:,} tokens. "
        "An import in the window can split them."
    )
    return [Notice(text, entries=labels)] if labels else []


def with_long_entries_split(lorebook: Lorebook, recipe: Recipe) -> Lorebook:
    """The parts share their keys. Each has a lower order than the one before, so the budget cuts the last."""
    if not recipe.most_tokens:
        return lorebook
    entries, uids, tokens = list[Entry](), count(len(lorebook.entries)), recipe.count
    for entry in lorebook.entries:
        if tokens(text := entry.get(fields.CONTENT)) < recipe.most_tokens:
            entries.append(entry)
            continue
        # Half the budget, so that a part leaves room for other entries.
        texts = [each.strip() for each in _parts(text, recipe.most_tokens // 2, tokens) if each.strip()]
        entries.append(stamped(entry.with_value(fields.CONTENT, texts[0]), source_of(entry)))
        for number, text in enumerate(texts[1:], 1):
            values = {name: value for name, value in entry.values.items() if name != fields.NOTES.name} | {
                fields.TITLE.name: f"{entry.label} ({number + 1})",
                fields.CONTENT.name: text,
                fields.ORDER.name: entry.get(fields.ORDER) - number,
            }
            place = entry.place + number / len(texts)
            part = replace(entry, id=new_id(), uid=next(uids), place=place, values=values)
            entries.append(stamped(part, f"{source_of(entry)}#{number + 1}"))
    return Lorebook(lorebook.book, tuple(entries), lorebook.folders)


def _parts(text: str, most: int, tokens: Count) -> Iterator[str]:
    part, size = "", 0
    for piece, more in _pieces(text, most, tokens):
        is_only_heading = re.fullmatch(r"\s*#+ .*\s*", part)
        if size + more > most and not is_only_heading:
            yield part
            part, size = "", 0
        part, size = part + piece, size + more
    yield part


def _pieces(text: str, most: int, tokens: Count, seam: int = 0) -> Iterator[tuple[str, int]]:
    if (size := tokens(text)) <= most or seam == len(_SEAMS):
        yield text, size
        return
    for piece in filter(None, re.split(_SEAMS[seam], text)):
        yield from _pieces(piece, most, tokens, seam + 1)
