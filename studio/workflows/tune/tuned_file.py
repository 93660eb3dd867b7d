"""Writes a SOURCE of the command line again, in its own format, with the tuner's changes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.analysis.tuning.goals import Proposal, changed_entries
from studio.common.errors import Notice, StudioError, shown_name
from studio.engine.request import ReplayRequest
from studio.formats import registry
from studio.formats.codec import ExportOptions
from studio.lore.entry import Entry
from studio.workflows.files import converting
from studio.workflows.files.file_notices import NOTHING_LOST
from studio.workflows.files.sources import Sources


class TunedFile:
    """Of several SOURCEs, the first that has a book in the replay is tuned."""

    def __init__(
        self, sources: Sources, paths: Sequence[Path], request: ReplayRequest, out: Path, *, force: bool
    ) -> None:
        self._sources, playing = sources, [bound.lorebook.book.id for bound in request.books]
        held = (
            (path, [each for each in sources.book_ids[path.resolve()] if each in playing]) for path in paths
        )
        path, book_ids = next(((path, ids) for path, ids in held if ids), (paths[0], []))
        if not book_ids:
            raise StudioError(f"{shown_name(path)}: it has no lorebook that is used with this chat.")
        self.is_project = path not in sources.formats
        name = converting.PROJECT.name if self.is_project else sources.formats[path]
        if name not in converting.TARGETS:
            label = registry.format_named(name).label
            raise StudioError(
                f"{shown_name(path)}: {label} can only be read. Convert it first, and tune that."
            )
        if len(book_ids) > 1 and not self.is_project:
            raise StudioError(f"{shown_name(path)}: it has several books. Name the one to tune as SOURCE.")
        self.book_ids = frozenset(sources.book_ids[path.resolve()])
        book_name = None if self.is_project else sources.titles[book_ids[0]]
        options = ExportOptions(with_notes=True, keeps_texts=True)
        self._job = converting.Conversion(path, out, name, None, book_name, force, options=options)
        converting.check_conversion(self._job)

    def write(self, proposals: Sequence[Proposal]) -> list[tuple[Path, Notice]]:
        sources = self._sources
        entries = {entry.id: entry for entry in sources.library.all(Entry)}
        sources.add(changed_entries(entries, (each.values for each in proposals)).values())
        notices = converting.convert(self._job, replace(sources, notices=[], summaries=[]))
        return [each for each in notices if each[1] is not NOTHING_LOST]
