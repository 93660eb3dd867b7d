"""One file, or one book of a project, into another format."""

from dataclasses import dataclass
from pathlib import Path

from studio.formats import registry
from studio.formats.terva.writer import FORMAT as TERVA
from studio.lore.card import Card
from studio.lore.errors import Notice, StudioError
from studio.lore.tiers import Binding, Tier
from studio.project.detect import is_project_file
from studio.workflows.exporting import card_holding, plan_export
from studio.workflows.sources import Sources, choose_book, read_sources
from studio.workflows.summaries import export_warnings

PROJECT_FORMAT = "project"


@dataclass(frozen=True)
class Conversion:
    source: Path
    target: Path
    format_name: str
    base_card: Path | None = None
    book_name: str | None = None
    replace_target: bool = False
    trust_card: bool = False


def convert(job: Conversion) -> list[tuple[Path, Notice]]:
    if job.target.is_dir() and job.format_name == TERVA.name:
        if not job.replace_target and next(job.target.glob("*"), None):
            raise StudioError(
                f"{job.target.absolute().name}: the folder has files. Add --force to write into it."
            )
    elif job.target.exists() and not job.replace_target:
        raise StudioError(f"{job.target.name}: the file exists. Add --force to replace it.")
    if job.format_name == PROJECT_FORMAT:
        return _write_project(job)
    target_format = registry.format_named(job.format_name)
    if job.base_card and not target_format.holds_card:
        raise StudioError(f"{job.base_card.name}: --card needs a card format, and {job.format_name} is none.")
    if is_project_file(job.target):
        raise StudioError(f"{job.target.name}: this file is a project, and an export never replaces one.")

    sources = read_sources([job.source])
    book = choose_book(sources, job.book_name, job.source)
    cards = sources.library.all(Card)
    card = card_holding(sources.library, book.id) if book else next(iter(cards), None)
    if book is None and (card is None or job.base_card or not target_format.holds_card):
        raise StudioError(f"{job.source.name}: it holds no lorebook.")
    if job.base_card:
        card = _add_base_card(sources, job.base_card)
    book_id, card_id = book.id if book else None, card.id if card else None
    plan = plan_export(sources.library, book_id, card_id, job.format_name, job.target)
    rendered = plan.render()
    if plan.puts_card_lore_in_trusted_place(rendered) and not job.trust_card:
        raise StudioError(
            f"{job.source.name}: this lore came in a card, and terva trusts what lies in {job.target}. "
            "Read it first, then add --trust-card."
        )
    _, written = plan.write(rendered)
    notices = dict.fromkeys((*export_warnings(sources.library, plan, rendered), *written))
    return [*sources.summaries, *sources.notices, *((job.target, notice) for notice in notices)]


def _add_base_card(sources: Sources, path: Path) -> Card:
    base = read_sources([path])
    cards = base.library.all(Card)
    if len(cards) != 1:
        raise StudioError(f"{path.name}: --card needs a file that holds one character card.")
    sources.add(base.library.everything())
    sources.notices += base.notices
    return cards[0]


def _write_project(job: Conversion) -> list[tuple[Path, Notice]]:
    from studio.project.project import write_project  # SQLAlchemy is slow to import

    if job.base_card:
        raise StudioError(f"{job.base_card.name}: --card needs a card format, and {PROJECT_FORMAT} is none.")
    sources = read_sources([job.source])
    records = sources.library.everything()
    if job.book_name is not None and (book := choose_book(sources, job.book_name, job.source)):
        lorebook = sources.library.lorebook(book.id)
        records = [book, *lorebook.folders, *lorebook.entries, Binding(book_id=book.id, tier=Tier.GLOBAL)]
    write_project(job.target, records)
    return [*sources.summaries, *sources.notices]
