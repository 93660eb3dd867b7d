"""`lore-studio ledger`."""

from pathlib import Path

import click

from studio.cli.options import PATH, encoding_option
from studio.cli.output import note, print_json, print_notices, print_table, printable


@click.command("ledger")
@click.argument("path", metavar="SOURCE", type=PATH)
@click.option("--at", "scene", metavar="SCENE", help="The scene's name. Default: the last.")
@click.option("--story", metavar="NAME", help="Picks one where a project holds several.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@encoding_option
def show_ledger(path: Path, scene: str | None, story: str | None, as_json: bool) -> None:
    """Print what is true after a scene, from a project or a ledger's CSV."""
    from studio.workflows.story.ledger.ledger_files import read_ledger, scenes_through

    ledger, notices = read_ledger(path, story)
    states = ledger.state_after(scenes_through(ledger, scene, path))
    named = {ledger.entities[entity_id].name: state for entity_id, state in states.items()}
    print_notices((path, notice) for notice in notices)
    if as_json:
        print_json(named)
        return
    if not named:
        note("The ledger holds nothing at that point.")
    for name, state in named.items():
        print(printable(name))
        print_table([(category, "; ".join(values)) for category, values in state.items()], indent="  ")
