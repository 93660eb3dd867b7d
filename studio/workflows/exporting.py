"""Writing a book or a card to a file, and remembering where it went."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.formats import registry
from studio.formats.atomic import write_atomic
from studio.formats.format import Export, Format, Rendered
from studio.formats.terva.card import is_from_card
from studio.formats.terva.saving import FolderSave, lands_in_trusted_place
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Picture
from studio.lore.errors import Notice, StudioError
from studio.project.detect import is_project_file
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import FileLink
from studio.workflows.digests import ContentDigests, file_digest

_UNSAFE_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


@dataclass(frozen=True)
class ExportPlan:
    """A snapshot, so it can be rendered and written in the background."""

    path: Path
    format: Format
    export: Export

    @property
    def subject_id(self) -> str:
        subject = self.export.lorebook.book if self.export.lorebook else self.export.card
        assert subject is not None
        return subject.id

    def render(self) -> Rendered:
        return registry.render(self.format.name, self.export)

    def write(self, rendered: Rendered) -> tuple[FileLink, tuple[Notice, ...]]:
        """Also returns all that the user should be told."""
        if is_project_file(self.path):
            raise StudioError(f"{self.path.name}: this file is a project, and an export never replaces one.")
        notices = rendered.notices
        if rendered.folder:
            notices += FolderSave(self.path, rendered.folder).run()
        else:
            write_atomic(self.path, rendered.data)
        link = FileLink(
            subject_id=self.subject_id,
            card_id=self.export.card.id if self.export.card else None,
            path=str(self.path.absolute()),
            format=self.format.name,
            exported=True,
            file_digest=file_digest(self.path),
            content_digest=ContentDigests().of(self.export.lorebook, self.export.card),
        )
        return link, notices

    def puts_card_lore_in_trusted_place(self, rendered: Rendered) -> bool:
        """A card is a stranger's text, and terva gives what it trusts to an agent that can run commands."""
        lorebook = self.export.lorebook
        if not (rendered.folder and lorebook and is_from_card(lorebook)):
            return False
        return lands_in_trusted_place(self.path, rendered.folder)

    def files_at_risk(self, rendered: Rendered, links: Sequence[FileLink]) -> list[str]:
        """For a folder: those whose contents would be lost. `links` are the book's own to that folder."""
        assert rendered.folder is not None
        save = FolderSave(self.path, rendered.folder)
        if not links:
            return save.all_changes
        imported = {link.file_digest for link in links if not link.exported}
        return [] if imported and file_digest(self.path) in imported else save.foreign_changes


def plan_export(
    library: Library, book_id: str | None, card_id: str | None, format_name: str, path: Path
) -> ExportPlan:
    target = registry.format_named(format_name)
    card = library.find(Card, card_id) if target.holds_card else None
    picture = library.find(Picture, card.picture_id) if card else None
    lorebook = _lorebook(library, book_id)
    if lorebook is None and card is None:
        raise StudioError(f"{path.name}: there is no lorebook to write as {target.label}.")
    return ExportPlan(path, target, Export(lorebook, card, picture, path.suffix.lower()))


def plan_repeat(library: Library, link: FileLink) -> ExportPlan:
    book = library.find(Book, link.subject_id)
    return plan_export(library, book.id if book else None, link.card_id, link.format, Path(link.path))


def remember_export(library: Library, link: FileLink) -> Edit:
    earlier = last_export(library, link.subject_id)
    return Edit("export", [link], [earlier] if earlier else [])


def last_export(library: Library, subject_id: str) -> FileLink | None:
    return _link(library, subject_id, exported=True)


def source_of(library: Library, subject_id: str) -> FileLink | None:
    return _link(library, subject_id, exported=False)


def has_changed_since(library: Library, link: FileLink, digests: ContentDigests) -> bool:
    now = digests.of(_lorebook(library, link.subject_id), library.find(Card, link.card_id))
    return now != link.content_digest


def was_changed_elsewhere(library: Library, plan: ExportPlan) -> bool:
    """Whether the target is a file that this book came from or went to, and is no longer as it was then."""
    known = [link.file_digest for link in links_to_target(library, plan)]
    return bool(known) and plan.path.exists() and file_digest(plan.path) not in known


def links_to_target(library: Library, plan: ExportPlan) -> list[FileLink]:
    return [
        link
        for link in library.all(FileLink)
        if link.subject_id == plan.subject_id and Path(link.path).resolve() == plan.path.resolve()
    ]


def card_holding(library: Library, book_id: str) -> Card | None:
    return next((card for card in library.all(Card) if card.book_id == book_id), None)


def safe_file_stem(name: str) -> str:
    """A name that every system accepts, and that cannot lead to another folder."""
    stem = _UNSAFE_IN_FILE_NAMES.sub("_", name).encode()[:180].decode(errors="ignore").strip(" .")
    return f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) else stem or "Untitled"


def _lorebook(library: Library, book_id: str | None) -> Lorebook | None:
    book = library.find(Book, book_id)
    return library.lorebook(book.id) if book else None


def _link(library: Library, subject_id: str, *, exported: bool) -> FileLink | None:
    links = library.all(FileLink)
    return next((link for link in links if link.subject_id == subject_id and link.exported == exported), None)
