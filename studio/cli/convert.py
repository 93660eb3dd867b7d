"""`lore-studio convert`."""

from pathlib import Path

import click

from studio.cli.options import PATH, encoding_option, notes_options
from studio.cli.output import print_notices


class _FormatOption(click.Option):
    """Lists the formats only when its help is shown, because they are slow to import."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from studio.workflows.files.converting import TARGETS

        self.help = f"One of: {', '.join(TARGETS)}."
        return super().get_help_record(ctx)


@click.command()
@click.argument("source", metavar="IN", type=PATH)
@click.argument("target", metavar="OUT", type=PATH)
@click.option("--to", "format_name", cls=_FormatOption, required=True, metavar="FORMAT")
@click.option("--card", type=PATH, metavar="BASE", help="Put the book into this card.")
@click.option("--book", metavar="NAME", help="The book to take, where IN has several.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists. The old file is kept as a backup.")
@click.option("--trust-card", is_flag=True, help="Allow a card's lore into a folder that terva trusts.")
@click.option("--with-notes", is_flag=True, help="Include private notes.")
@click.option(
    "--without-unused",
    is_flag=True,
    help="Leave out what the model never reads, such as entries that are off.",
)
@notes_options
@encoding_option
def convert(
    source: Path,
    target: Path,
    format_name: str,
    card: Path | None,
    book: str | None,
    force: bool,
    trust_card: bool,
    with_notes: bool,
    without_unused: bool,
) -> None:
    """Write a book or card in another format.

    A card is written as PNG or JSON, by OUT's ending. For terva, OUT is a folder.
    """
    from studio.formats.codec import ExportOptions
    from studio.workflows.files import converting

    options = ExportOptions(with_notes, without_unused)
    job = converting.Conversion(source, target, format_name, card, book, force, trust_card, options)
    print_notices(converting.convert(job))
