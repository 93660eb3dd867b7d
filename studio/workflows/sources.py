"""The command line's SOURCEs: projects and files, read into one library that is never stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from studio.formats import registry
from studio.lore.book import Book, Lorebook
from studio.lore.contents import Origin
from studio.lore.errors import Notice, StudioError
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.detect import PROJECT_ENDING, is_project_file
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows import books
from studio.workflows.summaries import summary_of
from studio.workflows.wording import unused_name


@dataclass
class Sources:
    library: Library = field(default_factory=Library)
    notices: list[tuple[Path, Notice]] = field(default_factory=list)
    summaries: list[tuple[Path, Notice]] = field(default_factory=list)  # what each file held
    # What output calls each book, by id: its file's name without the ending, or its name in the project.
    titles: dict[str, str] = field(default_factory=dict)
    # Books that the user put in a tier; they belong to whoever is in the replay.
    chosen_tiers: dict[str, list[Tier]] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)  # of books read from terva's lore folders

    def add(self, records: Iterable[Record]) -> None:
        self.library.absorb(self.library.change_for(Edit("", tuple(records))))

    def tiers_of(self, book_id: str) -> list[Tier]:
        bound = (binding.tier for binding in self.library.bindings(book_id))
        return list(dict.fromkeys(self.chosen_tiers.get(book_id, bound)))

    def titled(self, lorebook: Lorebook) -> Lorebook:
        return replace(lorebook, book=replace(lorebook.book, name=self.titles[lorebook.book.id]))


def read_sources(paths: Sequence[Path], tiers: Sequence[tuple[Tier, Path]] = ()) -> Sources:
    sources = Sources()
    book_ids: dict[Path, list[str]] = {}
    for path in (*paths, *(path for _, path in tiers)):
        if path.resolve() not in book_ids:
            book_ids[path.resolve()] = _read_source(sources, path)
    for tier, path in tiers:
        if not book_ids[path.resolve()]:
            raise StudioError(f"{path.name}: it holds no lorebook to put in the {tier} tier.")
        for book_id in book_ids[path.resolve()]:
            sources.chosen_tiers.setdefault(book_id, []).append(tier)
    return sources


def choose_book(sources: Sources, name: str | None, path: Path) -> Book | None:
    found = sources.library.all(Book)
    named = [book for book in found if name in (None, book.name, sources.titles[book.id])]
    named = [book for book in named if sources.titles[book.id] == name] or named
    if len(named) == 1 or (not found and name is None):
        return next(iter(named), None)
    listed = ", ".join(f"“{sources.titles[book.id]}”" for book in found) or "none"
    problem = "it holds several books; choose one with --book" if name is None else f"it has no book “{name}”"
    raise StudioError(f"{path.name}: {problem}. Its books: {listed}.")


def _read_source(sources: Sources, path: Path) -> list[str]:
    """Returns the ids of the books that it held."""
    if is_meant_as_project(path):
        from studio.project.project import read_project  # SQLAlchemy is slow to import

        project = read_project(path)
        sources.add(project.everything())
        names = {book.id: book.name for book in project.all(Book)}
    else:
        names = _read_file(sources, path)
    for book_id, name in names.items():
        sources.titles[book_id] = unused_name(name, sources.titles.values())
    return list(names)


def is_meant_as_project(path: Path) -> bool:
    """An empty or broken *.lore should be reported as a project, not as bad JSON."""
    if is_project_file(path) or path.suffix.lower() != PROJECT_ENDING:
        return is_project_file(path)
    try:
        registry.read_file(path)
    except StudioError:
        return True
    return False


def _read_file(sources: Sources, path: Path) -> dict[str, str]:
    """Returns what to call each book, by id."""
    contents = registry.read_file(path)
    sources.notices += [(path, notice) for notice in contents.notices]
    sources.summaries.append((path, Notice(summary_of(contents, "Found"))))
    sources.origins.update(contents.origins)
    sources.add([*contents.pictures, *contents.cards, *contents.story])
    for transcript in contents.transcripts:
        sources.add([transcript.chat, *transcript.messages])
    for lorebook in contents.lorebooks:
        card = next((card for card in contents.cards if card.book_id == lorebook.book.id), None)
        tier, owner_id = (Tier.CHARACTER, card.id) if card else (Tier.GLOBAL, None)
        if origin := contents.origins.get(lorebook.book.id):
            tier = origin.tier
        binding = books.new_binding(sources.library, lorebook.book.id, tier, owner_id)
        sources.add([lorebook.book, *lorebook.folders, *lorebook.entries, binding])
    by_name = contents.origins or len(contents.lorebooks) > 1
    return {each.book.id: each.book.name if by_name else path.stem for each in contents.lorebooks}
