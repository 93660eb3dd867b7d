"""`lore-studio arc`."""

from pathlib import Path

import click

from studio.cli.options import PATH, encoding_option
from studio.cli.output import note, print_notices, printable


@click.command("arc")
@click.argument("path", metavar="SOURCE", type=PATH)
@click.option("--summary", metavar="FILE", type=PATH, required=True, help="The arc's five-section summary.")
@click.option("--title", metavar="TITLE", required=True, help="The arc's title.")
@click.option("--name", metavar="NAME", required=True, help="The persona whose arc it is.")
@click.option("--char-bound", is_flag=True, help="NAME is a character, not a persona.")
@click.option(
    "--with",
    "others",
    metavar="NAME",
    multiple=True,
    help="Another speaker, whose name must not be a key. Can be repeated.",
)
@click.option(
    "--language",
    "languages",
    metavar="CODE",
    multiple=True,
    help="Recall phrases in this language too, as well as the summary's. Can be repeated.",
)
@encoding_option
def bake_arc(
    path: Path,
    summary: Path,
    title: str,
    name: str,
    char_bound: bool,
    others: tuple[str, ...],
    languages: tuple[str, ...],
) -> None:
    """Bake a finished arc into a World Info file or a project, in place."""
    from studio.continuity.arc.languages import language_code
    from studio.workflows.files.sources import is_meant_as_project
    from studio.workflows.story.arcs.baking import ArcRequest, read_summary_file
    from studio.workflows.story.arcs.in_file import bake_into_file
    from studio.workflows.story.arcs.in_project import bake_into_project

    text, notices = read_summary_file(summary)
    request = ArcRequest(
        summary=text,
        title=_as_typed(title),
        name=_as_typed(name),
        for_character=char_bound,
        other_names=[_as_typed(each) for each in others],
        languages=[language_code(each) for each in languages],
    )
    report, warnings = (bake_into_project if is_meant_as_project(path) else bake_into_file)(path, request)
    print_notices((summary, notice) for notice in notices)
    for warning in warnings:
        note(f"Warning: {warning}")
    for line in report:
        print(printable(line))


def _as_typed(argument: str) -> str:
    """In an ASCII locale, other letters arrive as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")
