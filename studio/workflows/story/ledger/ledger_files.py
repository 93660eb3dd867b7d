"""A ledger as a file or a project holds it, and written to a file."""

from collections.abc import Sequence
from pathlib import Path

from studio.common.english import listed
from studio.common.errors import Notice, StudioError
from studio.continuity.ledger import Ledger, folded, scene_labels
from studio.continuity.records import Story
from studio.formats.io.backups import kept_in, replace_file
from studio.formats.stories.ledger_csv import ledger_csv, read_ledger_file
from studio.formats.stories.ledger_markdown import ledger_markdown
from studio.project.library import Library
from studio.workflows.files.sources import is_meant_as_project
from studio.workflows.story.ledger.ledger import ledger_of

_MOST_LISTED = 12


def read_ledger(path: Path, story_name: str | None) -> tuple[Ledger, Sequence[Notice]]:
    """Reads a ledger from a project or a CSV file."""
    if is_meant_as_project(path):
        from studio.project.project import read_project  # SQLAlchemy is slow to import

        library, notices = read_project(path), tuple[Notice, ...]()
    else:
        contents = read_ledger_file(path)
        library, notices = Library(contents.story), contents.notices
    return ledger_of(library, _story_named(library, story_name, path).id), notices


def scenes_through(ledger: Ledger, scene_name: str | None, path: Path) -> int:
    """Returns how many scenes are over after the one of that name."""
    labels = list(scene_labels(ledger.line.scenes).values())
    if scene_name is None:
        return len(labels)
    for number, label in enumerate(labels, 1):
        if folded(label) == folded(scene_name):
            return number
    raise StudioError(f"{path.name}: it has no scene “{scene_name}”. Its scenes: {_listed(labels)}.")


def export_ledger(ledger: Ledger, scene_count: int, path: Path) -> list[str]:
    """Markdown ends at that scene; CSV holds every change. Returns a sentence that names any backup."""
    if path.suffix.lower() in (".md", ".markdown"):
        data = ledger_markdown(ledger, scene_count)
    else:
        data = ledger_csv(ledger, "\t" if path.suffix.lower() == ".tsv" else ",")
    return kept_in(replace_file(path, data, ledger.line.story.id))


def _story_named(library: Library, name: str | None, path: Path) -> Story:
    stories = library.all(Story)
    if not stories:
        raise StudioError(f"{path.name}: the project has no story, and so no ledger.")
    named = [each for each in stories if name is None or folded(each.name) == folded(name)]
    if len(named) == 1 or (named and name is not None):
        return next((each for each in named if each.name == name), named[0])
    cause = "it has several stories; choose one with --story" if named else f"it has no story “{name}”"
    raise StudioError(f"{path.name}: {cause}. Its stories: {_listed([each.name for each in stories])}.")


def _listed(names: Sequence[str]) -> str:
    return listed([f"“{name}”" for name in names], most=_MOST_LISTED) or "none"
