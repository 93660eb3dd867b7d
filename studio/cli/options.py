"""Arguments that several commands share."""

import sys
from pathlib import Path

import click

from studio.cli.output import note
from studio.lore.tiers import Tier

# Not checked here: the readers' own messages name the file and the cause.
PATH = click.Path(path_type=Path, readable=False)

tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="estimate, a tiktoken encoding, a tokenizer.json or a Hugging Face model. Default: the best.",
)


def _parse_tiers(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> object:
    tiers = []
    for value in values:
        name, _, path = value.partition("=")
        if name.lower() not in tuple(Tier) or not path:
            raise click.BadParameter(f"“{value}” is not TIER=SOURCE. The tiers: {', '.join(Tier)}.")
        tiers.append((Tier(name.lower()), Path(path).expanduser()))
    return tiers


tier_option = click.option(
    "--tier",
    "tiers",
    multiple=True,
    metavar="TIER=SOURCE",
    callback=_parse_tiers,
    help=f"Put a source's books in a tier: {', '.join(Tier)}. Can be repeated.",
)


def ready_tokenizer(name: str | None) -> str:
    """Downloads the vocabulary if need be. One that was asked for by name is never replaced."""
    from studio.tokens import catalog

    if not name:
        name = catalog.fetch_best(_show_download)
        note(f"Counting tokens with {catalog.display_name(name)}.")
    else:
        catalog.fetch_vocabulary(name, _show_download)
    return name


def _show_download(done: int, total: int | None) -> None:
    if sys.stderr.isatty():
        end = "\n" if done == total else "\r"
        print(f"Downloading the vocabulary: {done / 1e6:.1f} MB", end=end, file=sys.stderr)
