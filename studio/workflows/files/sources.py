"""The command line's SOURCEs: projects and files, read into one library that is never stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from studio.common.errors import Notice, StudioError, shown_name
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.formats.io.decoding import check_rewritable
from studio.formats.io.file_names import is_same_world
from studio.formats.io.files import errors_named
from studio.formats.notes.note import FOLDER, are_notes
from studio.formats.sillytavern.settings import read_settings, with_file_settings
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.contents import Contents, Origin
from studio.lore.profile import Profile
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.detect import PROJECT_ENDING, is_project_file
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.files.file_notices import summary_of
from studio.workflows.files.notes_import import too_long_notices
from studio.workflows.tree import books
from studio.workflows.wording import UnusedNames


@dataclass
class Sources:
    library: Library = field(default_factory=Library)
    notices: list[tuple[Path, Notice]] = field(default_factory=list)
    summaries: list[tuple[Path, Notice]] = field(default_factory=list)  # what each file held
    # What output calls each book, by id: its file's name without the ending, or its name in the project.
    titles: dict[str, str] = field(default_factory=dict)
    unused_titles: UnusedNames = field(default_factory=UnusedNames)
    # Books that the user put in a tier; they belong to whoever is in the replay.
    chosen_tiers: dict[str, list[Tier]] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)  # of books read from terva's lore folders
    legacy_encodings: dict[Path, str] = field(default_factory=dict)  # of the files that were not Unicode
    card_files: dict[str, Path] = field(default_factory=dict)  # by id, for cards that are not a project's
    formats: dict[Path, str] = field(default_factory=dict)  # of the files that are not projects
    book_ids: dict[Path, list[str]] = field(default_factory=dict)  # what each resolved path held
    message_numbers: dict[str, Mapping[str, int]] = field(default_factory=dict)  # by the id of a file's story
    book_files: dict[str, str] = field(default_factory=dict)  # by id, the file's name without the ending

    def follow_card_links(self) -> None:
        """A World Info file that a card links to takes the place of the card's book, as in SillyTavern."""
        library = self.library
        lone = [each.book_id for each in library.bindings() if each.tier is Tier.GLOBAL]
        for card_id, path in self.card_files.items():
            card = library.get(Card, card_id)
            named = (
                each for each in lone if is_same_world(self.book_files.get(each, ""), card.linked_book_name)
            )
            if (book_id := next(named, None)) is None or card.book_id in self.chosen_tiers:
                continue
            old = [each for each in library.bindings() if each.owner_id == card.id]
            old += [each for each in library.bindings(book_id) if each.tier is Tier.GLOBAL]
            library.apply_edit(Edit("", [books.new_binding(library, book_id, Tier.CHARACTER, card.id)], old))
            if card.book_id:
                self.add([replace(card, book_id=None)])
                text = f"The card links to “{self.book_files[book_id]}”, so the book inside it is left out."
                self.notices.append((path, Notice(text)))

    def check_may_replace(self, target: Path) -> None:
        """Refuses a target that is one of the files read, if that file was not Unicode."""
        for path, encoding in self.legacy_encodings.items():
            if target.exists() and target.samefile(path):
                with errors_named(shown_name(target)):
                    check_rewritable(encoding)

    def add(self, records: Iterable[Record]) -> None:
        self.library.apply_edit(Edit("", tuple(records)))

    def tiers_of(self, book_id: str) -> list[Tier]:
        bound = (binding.tier for binding in self.library.bindings(book_id))
        return list(dict.fromkeys(self.chosen_tiers.get(book_id, bound)))

    def titled(self, lorebook: Lorebook) -> Lorebook:
        return replace(lorebook, book=replace(lorebook.book, name=self.titles[lorebook.book.id]))


def read_sources(
    paths: Sequence[Path], tiers: Sequence[tuple[Tier, Path]] = (), into: Sources | None = None
) -> Sources:
    sources = into or Sources()
    book_ids = sources.book_ids
    for path in (*paths, *(path for _, path in tiers)):
        if path.resolve() not in book_ids:
            book_ids[path.resolve()] = _read_source(sources, path)
    for tier, path in tiers:
        if not book_ids[path.resolve()]:
            raise StudioError(f"{shown_name(path)}: it has no lorebook to put in the {tier} tier.")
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
    problem = "it has several books; choose one with --book" if name is None else f"it has no book “{name}”"
    raise StudioError(f"{shown_name(path)}: {problem}. Its books: {listed}.")


def choose_profile(sources: Sources, name: str | None, settings: Path | None, usual: Profile) -> Profile:
    """Picks the profile of that name, or the usual one, and gives it a settings file's values."""
    stored = {profile.name: profile for profile in sources.library.all(Profile)}
    if name is not None and name not in stored:
        raise StudioError(f"There is no profile “{name}”. The profiles: {', '.join(stored) or 'none'}.")
    profile = usual if name is None else stored[name]
    if settings is None:
        return profile
    return replace(profile, settings=with_file_settings(profile.settings, read_settings(settings)))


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
        sources.titles[book_id] = sources.unused_titles.take(name)
    return list(names)


def is_meant_as_project(path: Path) -> bool:
    """An empty or broken *.lore should be reported as a project, not as bad JSON."""
    if is_project_file(path):
        return True
    if path.suffix.lower() != PROJECT_ENDING:
        return False
    try:
        registry.read_file(path)
    except StudioError:
        return True
    return False


def _read_file(sources: Sources, path: Path) -> dict[str, str]:
    """Returns what to call each book, by id."""
    contents = assign_speakers(registry.read_file(path), KnownNames())
    sources.notices += [(path, notice) for notice in contents.notices]
    if are_notes(contents):
        sources.notices += [(path, notice) for notice in too_long_notices(contents.lorebooks[0])]
    sources.summaries.append((path, Notice(summary_of(contents, "Found"))))
    sources.formats[path] = contents.format
    sources.message_numbers.update((story.id, contents.message_numbers) for story in contents.story[:1])
    sources.origins.update(contents.origins)
    if contents.legacy_encoding:
        sources.legacy_encodings[path] = contents.legacy_encoding
    sources.add([*contents.pictures, *contents.cards, *contents.story])
    sources.card_files.update((card.id, path) for card in contents.cards)
    if len(contents.lorebooks) == 1 and not contents.cards:
        sources.book_files[contents.lorebooks[0].book.id] = path.stem
    for transcript in contents.transcripts:
        sources.add([transcript.chat, *transcript.messages])
    for lorebook in contents.lorebooks:
        card = next((card for card in contents.cards if card.book_id == lorebook.book.id), None)
        tier, owner_id = (Tier.CHARACTER, card.id) if card else (Tier.GLOBAL, None)
        if origin := contents.origins.get(lorebook.book.id):
            tier = origin.tier
        binding = books.new_binding(sources.library, lorebook.book.id, tier, owner_id)
        sources.add([lorebook.book, *lorebook.folders, *lorebook.entries, binding])
    return {each.book.id: _title(each.book, contents, path) for each in contents.lorebooks}


def _title(book: Book, contents: Contents, path: Path) -> str:
    """Returns the source's own name, unless the book is only a part of it."""
    if origin := contents.origins.get(book.id):
        return origin.path.name if origin.path.samefile(path) else book.name
    if contents.format == FOLDER.name:
        return book.name
    return path.stem if len(contents.lorebooks) == 1 else book.name
