"""Writing a book or a card to a file, and remembering where it went."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.common.errors import Notice, StudioError
from studio.formats import registry
from studio.formats.apps import agnai_card
from studio.formats.books import world_info
from studio.formats.books.writer import written_name
from studio.formats.cards.writer import linked_world
from studio.formats.codec import Export, ExportOptions, FolderImage, Format, Rendered
from studio.formats.io.backups import is_export_of, kept_in, present_bytes, replace_file
from studio.formats.io.decoding import check_rewritable
from studio.formats.io.file_names import safe_file_stem, world_file_stem
from studio.formats.io.files import errors_named
from studio.formats.terva.card import is_from_card
from studio.formats.terva.entry import ENCODING_ERROR
from studio.formats.terva.saving import FolderSave, lands_in_trusted_place
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Picture
from studio.lore.entry import Entry
from studio.project.detect import refuse_project
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import FileLink, Preference
from studio.workflows.files.digests import ContentDigests, file_digest
from studio.workflows.files.export_destinations import ExportDestination, FileKind, destination_for


def write_linked_world(
    export: Export, card_path: Path, source: str, *, is_update: bool
) -> tuple[Notice, ...]:
    """Writes a card's World Info beside it, because SillyTavern scans that and not the book in the card."""
    # A card that was never linked, and is exported for the first time, has no old World Info anywhere.
    name = linked_world(export)
    if not (name and (is_update or (export.card and export.card.linked_book_name))):
        return ()
    data = registry.render(world_info.FORMAT.name, replace(export, card=None, ending=".json")).data
    try:
        path, backup = _write(
            card_path, f"{world_file_stem(name) or safe_file_stem(name)}.json", data, source
        )
    except StudioError as error:
        return (
            Notice(f"The card’s World Info is missing. {error} In SillyTavern, choose Import Card Lore."),
        )
    advice = (
        f"SillyTavern uses its own World Info “{name}”, not the book in this card. Import the card there, "
        f"and import {path.relative_to(card_path.parent)} under World Info, replacing the old one."
    )
    return tuple(map(Notice, (advice, *kept_in(backup))))


def _write(card_path: Path, file_name: str, data: bytes, source: str) -> tuple[Path, Path | None]:
    """SillyTavern goes by the file's name, so where that is taken the file gets a folder of its own."""
    path = card_path.with_name(file_name)
    old = present_bytes(path)
    if old is not None and _is_same_json(old, data):
        return path, None
    is_card = file_name.casefold() == card_path.name.casefold()
    if is_card or (old is not None and not is_export_of(source, path, old)):
        path = card_path.with_name(f"{card_path.stem} World Info") / file_name
        with suppress(OSError):  # writing the file then says why
            path.parent.mkdir(exist_ok=True)
    return path, replace_file(path, data, source)


def _is_same_json(one: bytes, other: bytes) -> bool:
    try:
        return bool(json.loads(one) == json.loads(other))
    except (ValueError, RecursionError):
        return False


@dataclass(frozen=True)
class ExportPlan:
    """A snapshot, so it can be rendered and written in the background."""

    path: Path
    format: Format
    export: Export
    source_file: Path | None = None  # where the book was read from, if not from a project
    destination: str = ""  # the name of the one that was chosen for it

    @property
    def subject_id(self) -> str:
        subject = self.export.lorebook.book if self.export.lorebook else self.export.card
        assert subject is not None
        return subject.id

    def render(self) -> Rendered:
        return registry.render(self.format.name, self.export)

    def write(self, rendered: Rendered) -> tuple[FileLink, tuple[Notice, ...]]:
        """Also returns all that the user should be told."""
        refuse_project(self.path)
        notices, options = rendered.notices, self.export.options
        if rendered.folder:
            notices += self._folder_save(rendered.folder).run()
        else:
            was_there = self.path.exists()
            notices += tuple(map(Notice, kept_in(replace_file(self.path, rendered.data, self._source))))
            if self.format.holds_card and self.format.holds_book and self.format is not agnai_card.FORMAT:
                notices += write_linked_world(self.export, self.path, self._source, is_update=was_there)
        link = FileLink(
            subject_id=self.subject_id,
            card_id=self.export.card.id if self.export.card else None,
            path=str(self.path.absolute()),
            format=self.format.name,
            exported=True,
            file_digest=file_digest(self.path),
            content_digest=ContentDigests().of(
                self.export.lorebook, self.export.card, with_notes=options.with_notes
            ),
            with_notes=options.with_notes,
            without_unused=options.without_unused,
        )
        return link, notices

    def puts_card_lore_in_trusted_place(self, rendered: Rendered) -> bool:
        """A card is a stranger's text, and terva gives what it trusts to an agent that can run commands."""
        lorebook = self.export.lorebook
        if not (rendered.folder and lorebook and is_from_card(lorebook)):
            return False
        return lands_in_trusted_place(self.path, rendered.folder)

    def files_at_risk(self, rendered: Rendered, links: Sequence[FileLink]) -> list[str]:
        """Lists a folder's files that would be replaced. `links` are the book's own to that folder."""
        assert rendered.folder is not None
        save = self._folder_save(rendered.folder)
        if not links:
            return save.all_changes
        imported = {link.file_digest for link in links if not link.exported}
        return [] if imported and file_digest(self.path) in imported else save.foreign_changes

    @property
    def _source(self) -> str:
        """Tells this book's earlier exports from other files. A file's ids are new at each reading."""
        if self.source_file is None:
            return self.subject_id
        if self.source_file.resolve() == self.path.resolve():
            return ""  # nothing else holds what it held
        # Another book may have taken the file's place, as a new download does.
        card, lorebook = self.export.card, self.export.lorebook
        names = (
            [written_name(lorebook.book), *(each.label for each in lorebook.entries[:1])] if lorebook else []
        )
        return f"{self.source_file.resolve()} {card and card.name} {names}"

    def _folder_save(self, image: FolderImage) -> FolderSave:
        return FolderSave(self.path, image, self._source, from_project=self.source_file is None)


def plan_export(
    library: Library,
    book_id: str | None,
    card_id: str | None,
    format_name: str,
    path: Path,
    options: ExportOptions | None = None,
) -> ExportPlan:
    target = registry.format_named(format_name)
    card = library.find(Card, card_id) if target.holds_card else None
    picture = library.find(Picture, card.picture_id) if card else None
    lorebook = _lorebook(library, book_id)
    if lorebook is None and card is None:
        raise StudioError(f"{path.name}: there is no lorebook to write as {target.label}.")
    pictures = library.pictures_of(lorebook.entries if lorebook else ())
    return ExportPlan(
        path,
        target,
        Export(lorebook, card, picture, path.suffix.lower(), options or ExportOptions(), pictures),
    )


def plan_repeat(library: Library, link: FileLink) -> ExportPlan:
    if link.card_id and library.find(Card, link.card_id) is None:
        raise StudioError(f"{Path(link.path).name}: its card was deleted. Export the book there again.")
    book = library.find(Book, link.subject_id)
    options = ExportOptions(link.with_notes, link.without_unused)
    return plan_export(
        library, book.id if book else None, link.card_id, link.format, Path(link.path), options
    )


def remember_export(library: Library, link: FileLink, destination: str = "") -> Edit:
    """Makes the file one of the book's targets. Without a destination, it keeps the one that it had."""
    path = Path(link.path).resolve()
    earlier = [each for each in targets_of(library, link.subject_id) if Path(each.path).resolve() == path]
    chosen = [Preference(id=_destination_key(link), value=destination)] if destination else []
    entries = library.inside(Entry, link.subject_id) if registry.format_named(link.format).is_folder else ()
    # The export wrote their files as UTF-8, so terva no longer skips them.
    skipped = (each for each in entries if each.values.get(ENCODING_ERROR))
    repaired = [replace(each, values={**each.values, ENCODING_ERROR: None}) for each in skipped]
    return Edit("export", [link, *repaired, *chosen], earlier)


def last_export(library: Library, subject_id: str) -> FileLink | None:
    return max(targets_of(library, subject_id), key=lambda link: link.at, default=None)


def targets_of(library: Library, subject_id: str) -> list[FileLink]:
    """Lists every place that the book was exported to, by path."""
    links = (link for link in library.all(FileLink) if link.subject_id == subject_id and link.exported)
    return sorted(links, key=lambda link: link.path)


def forget_target(link: FileLink) -> Edit:
    return Edit(f"stop publishing to {Path(link.path).name}", [], [link])


def kind_of(link: FileLink) -> FileKind:
    is_folder = any(each.name == link.format and each.is_folder for each in registry.export_formats())
    return link.format, "" if is_folder else Path(link.path).suffix.lower()


def destination_of(library: Library, link: FileLink) -> ExportDestination:
    return destination_for(kind_of(link), library.preference(_destination_key(link)))


def _destination_key(link: FileLink) -> str:
    """The format cannot tell, since several applications read the same one."""
    return f"export-destination:{link.subject_id}:{link.path!a}"


def source_of(library: Library, subject_id: str) -> FileLink | None:
    links = library.all(FileLink)
    return next((link for link in links if link.subject_id == subject_id and not link.exported), None)


def has_changed_since(library: Library, link: FileLink, digests: ContentDigests) -> bool:
    now = digests.of(
        _lorebook(library, link.subject_id), library.find(Card, link.card_id), with_notes=link.with_notes
    )
    return now != link.content_digest


def was_changed_elsewhere(library: Library, plan: ExportPlan) -> bool:
    """Tells whether this book came from or went to the target, which has changed since."""
    known = [link.file_digest for link in links_to_target(library, plan)]
    return bool(known) and plan.path.exists() and file_digest(plan.path) not in known


def check_not_guessed(plan: ExportPlan, links: Sequence[FileLink]) -> None:
    """Refuses to replace the file that the book was read from, if its encoding had to be guessed."""
    if any(not link.exported and link.file_digest == file_digest(plan.path) for link in links):
        encoding = registry.read_file(plan.path).legacy_encoding
        with errors_named(plan.path.name):
            check_rewritable(encoding)


def links_to_target(library: Library, plan: ExportPlan) -> list[FileLink]:
    return [
        link
        for link in library.all(FileLink)
        if link.subject_id == plan.subject_id and Path(link.path).resolve() == plan.path.resolve()
    ]


def card_holding(library: Library, book_id: str) -> Card | None:
    return next((card for card in library.all(Card) if card.book_id == book_id), None)


def _lorebook(library: Library, book_id: str | None) -> Lorebook | None:
    book = library.find(Book, book_id)
    return library.lorebook(book.id) if book else None
