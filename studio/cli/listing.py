"""`lore-studio list`."""

from pathlib import Path

import click

from studio.cli.options import (
    PATH,
    encoding_option,
    notes_options,
    ready_tokenizer,
    tier_option,
    tokenizer_option,
)
from studio.cli.output import note, print_json, print_notices, print_table
from studio.lore.tiers import Tier


@click.command("list")
@click.argument("paths", metavar="SOURCE...", nargs=-1, type=PATH)
@tier_option
@tokenizer_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@notes_options
@encoding_option
def list_entries(
    paths: tuple[Path, ...], tiers: list[tuple[Tier, Path]], tokenizer: str | None, as_json: bool
) -> None:
    """Print entries with their tier, trigger, order and tokens."""
    from studio.common.english import one_line
    from studio.lore import fields
    from studio.tokens.catalog import load_tokenizer
    from studio.workflows.files.sources import read_sources
    from studio.workflows.wording import token_figure, trigger_of

    if not paths and not tiers:
        raise click.UsageError("Give at least one SOURCE.")
    sources = read_sources(paths, tiers)
    counter = load_tokenizer(ready_tokenizer(tokenizer))
    print_notices(sources.notices)
    listed, table = [], [("Book", "Tier", "UID", "Entry", "Trigger", "Order", "Tokens")]
    for lorebook in sources.library.lorebooks():
        book, book_tiers = sources.titles[lorebook.book.id], sources.tiers_of(lorebook.book.id)
        for entry in lorebook.entries_in_tree_order():
            tokens, order = counter.count(entry.get(fields.CONTENT)), entry.get(fields.ORDER)
            listed.append({
                "book": book, "tiers": book_tiers, "uid": entry.uid, "entry": entry.label,
                "enabled": lorebook.is_on(entry), "constant": entry.get(fields.CONSTANT),
                "keys": entry.get(fields.KEYS), "order": order, "tokens": tokens,
            })  # fmt: skip
            trigger = trigger_of(entry) if lorebook.is_on(entry) else f"(off) {trigger_of(entry)}"
            table.append((
                book, ", ".join(book_tiers) or "unbound", str(entry.uid), one_line(entry.label, 60),
                one_line(trigger, 60), f"{order:.10g}", token_figure(tokens, estimated=counter.is_estimate),
            ))  # fmt: skip
    if as_json:
        print_json(listed)
    elif listed:
        print_table(table, right=(2, 5, 6))
    else:
        note("There are no entries.")
