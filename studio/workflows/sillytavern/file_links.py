"""Which of a project's records stand for which of an install's files."""

from dataclasses import replace
from typing import TypeVar

from studio.lore.record import Record
from studio.project.library import Library
from studio.project.records import FileLink

R = TypeVar("R", bound=Record)


def linked_records(library: Library, kind: type[R]) -> list[tuple[R, FileLink]]:
    """Lists the links, the newest first, without those whose record has been deleted."""
    links = sorted(library.all(FileLink), key=lambda link: -link.at)
    return [(record, link) for link in links if (record := library.find(kind, link.subject_id))]


def linked_record(library: Library, kind: type[R], address: str) -> tuple[R, FileLink] | tuple[None, None]:
    return next((each for each in linked_records(library, kind) if each[1].path == address), (None, None))


def addresses_of(library: Library, subject_id: str | None) -> list[str]:
    return [link.path for link in library.all(FileLink) if link.subject_id == subject_id]


def file_link(
    library: Library, subject_id: str, address: str, format: str, file_digest: str, content_digest: str = ""
) -> FileLink:
    """Returns the same record as before if nothing has changed, so that asking again makes no edit."""
    made = FileLink(
        subject_id=subject_id,
        path=address,
        format=format,
        exported=False,
        file_digest=file_digest,
        content_digest=content_digest,
    )
    for link in library.all(FileLink):
        if (link.subject_id, link.path, link.exported) == (subject_id, address, False):
            is_same = (link.file_digest, link.content_digest) == (file_digest, content_digest)
            return link if is_same else replace(made, id=link.id)
    return made
