"""One file, or one book of a project, into another format."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from studio.common.errors import Notice, NoticeKind, StudioError, shown_name
from studio.formats import registry
from studio.formats.cards import charx
from studio.formats.codec import ExportOptions, Format
from studio.formats.notes.note import FOLDER
from studio.lore import card_fields
from studio.lore.card import Card
from studio.lore.tiers import Binding, Tier
from studio.project.detect import PROJECT_ENDING, is_project_file, refuse_project
from studio.workflows.files.exporting import ExportPlan, card_holding, plan_export
from studio.workflows.files.file_notices import NOTHING_LOST, export_warnings
from studio.workflows.files.sources import Sources, choose_book, read_sources

PROJECT = Format("project", "Lore Studio project", (PROJECT_ENDING,))
TARGETS = {each.name: each for each in (*registry.export_formats(), PROJECT)}
_CHARACTER_FIELDS = (*card_fields.PROMPT_FIELDS, card_fields.FIRST_GREETING)
_OTHER_PICTURES = (".webp", ".jpg", ".jpeg", ".gif", ".avif")


@dataclass(frozen=True)
class Conversion:
    source: Path
    target: Path
    format_name: str
    base_card: Path | None = None
    book_name: str | None = None
    replace_target: bool = False
    trust_card: bool = False
    options: ExportOptions = field(default_factory=ExportOptions)


def check_conversion(job: Conversion) -> None:
    target_format = _target_format(job.format_name)
    _check_target(job, target_format)
    if job.base_card and not target_format.holds_card:
        raise StudioError(
            f"{job.base_card.name}: --card needs a card format, and {job.format_name} is not one."
        )
    if target_format is not PROJECT:
        refuse_project(job.target)


def convert(job: Conversion, sources: Sources | None = None) -> list[tuple[Path, Notice]]:
    """`sources` holds the job's source, if that has been read already."""
    check_conversion(job)
    sources, target_format = sources or read_sources([job.source]), _target_format(job.format_name)
    is_inside = target_format.is_folder and job.target.resolve().is_relative_to(job.source.resolve())
    if is_inside and sources.formats.get(job.source) == FOLDER.name:
        raise StudioError(f"{shown_name(job.target)}: this is among your notes. Choose another folder.")
    if target_format is PROJECT:
        return _write_project(job, sources)
    book = choose_book(sources, job.book_name, job.source)
    cards = sources.library.all(Card)
    card = card_holding(sources.library, book.id) if book else next(iter(cards), None)
    if book is None and (card is None or job.base_card or not target_format.holds_card):
        raise StudioError(f"{shown_name(job.source)}: it has no lorebook.")
    if job.base_card:
        card = _add_base_card(sources, job.base_card)
    sources.check_may_replace(job.target)
    book_id, card_id = book.id if book else None, card.id if card else None
    plan = plan_export(sources.library, book_id, card_id, job.format_name, job.target, job.options)
    if not is_project_file(job.source):
        plan = replace(plan, source_file=job.source)
    rendered = plan.render()
    if plan.puts_card_lore_in_trusted_place(rendered) and not job.trust_card:
        raise StudioError(
            f"{shown_name(job.source)}: this lore came in a card, and terva trusts the files in "
            f"{job.target}. Read it first, then add --trust-card."
        )
    erased = _erased_character(plan)
    _, written = plan.write(rendered)
    notices = [*dict.fromkeys((*export_warnings(sources.library, plan, rendered), *erased, *written))]
    if not (notices or sources.notices):
        notices = [NOTHING_LOST]
    return [*sources.summaries, *sources.notices, *((job.target, notice) for notice in notices)]


def _erased_character(plan: ExportPlan) -> list[Notice]:
    """A book that is written over a card, without --card, takes the place of the whole card."""
    if plan.export.card or not plan.path.is_file():
        return []
    try:
        cards = registry.read_file(plan.path).cards
    except StudioError:
        return []
    advice = "To put a book into a card and keep the character, use --card."
    has_character = (card for card in cards if any(each.read(card.values) for each in _CHARACTER_FIELDS))
    return [
        Notice(f"The character “{card.name}” is replaced. {advice}", NoticeKind.LOSS)
        for card in has_character
    ]


def _target_format(name: str) -> Format:
    if name not in TARGETS:
        raise StudioError(f"There is no format “{name}” to write. Choose from: {', '.join(TARGETS)}.")
    return TARGETS[name]


def _check_target(job: Conversion, target_format: Format) -> None:
    target, name = job.target, shown_name(job.target)
    if str(target) == "-":
        raise StudioError("-: convert does not write to standard output. Give OUT a name.")
    is_wrapped_archive = target_format is charx.FORMAT and target.suffix.lower() in (".jpg", ".jpeg")
    if target.suffix.lower() in _OTHER_PICTURES and not (is_wrapped_archive or target_format.is_folder):
        endings = " or ".join(target_format.endings)
        raise StudioError(
            f"{name}: {job.format_name} is not that kind of picture. End the name in {endings}."
        )
    if target.is_dir() and target_format.is_folder:
        if not job.replace_target and next(target.glob("*"), None):
            raise StudioError(f"{name}: the folder has files. Add --force to write into it.")
    elif target.exists() and not job.replace_target:
        raise StudioError(f"{name}: the file exists. Add --force to replace it.")


def _add_base_card(sources: Sources, path: Path) -> Card:
    base = read_sources([path])
    cards = base.library.all(Card)
    if len(cards) != 1:
        raise StudioError(f"{path.name}: --card needs a file that has one character card.")
    sources.add(base.library.everything())
    sources.notices += base.notices
    sources.legacy_encodings |= base.legacy_encodings
    return cards[0]


def _write_project(job: Conversion, sources: Sources) -> list[tuple[Path, Notice]]:
    from studio.project.project import write_project
    from studio.project.safety.backups import keep_replaced  # SQLAlchemy is slow to import

    if job.options.without_unused:
        raise StudioError("--without-unused is for exports. A project keeps every entry.")
    sources.check_may_replace(job.target)
    records = sources.library.everything()
    if job.book_name is not None and (book := choose_book(sources, job.book_name, job.source)):
        lorebook = sources.library.lorebook(book.id)
        records = [book, *lorebook.folders, *lorebook.entries, Binding(book_id=book.id, tier=Tier.GLOBAL)]
    told = ["Earlier versions and deleted things are not copied."] if is_project_file(job.source) else []
    told += keep_replaced(job.target)
    write_project(job.target, records)
    return [*sources.summaries, *sources.notices, *((job.target, Notice(text)) for text in told)]
