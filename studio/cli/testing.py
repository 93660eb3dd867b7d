"""`lore-studio test`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from studio.cli.options import PATH, embeddings_options, sillytavern_option, with_tokenizer_ready
from studio.cli.output import note, print_json, print_table
from studio.common.errors import StudioError, shown_name
from studio.lore.entry import Entry

if TYPE_CHECKING:
    from studio.services.models.embeddings import EmbeddingSettings

FAILED = 1


@click.command("test")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@embeddings_options
@sillytavern_option
def run_tests(path: Path, as_json: bool, embeddings: "EmbeddingSettings | None") -> int:
    """Run a project's saved tests. Exits 1 if any fails."""
    from studio.cli.replaying import Replayer, story_layers
    from studio.project.project import read_project
    from studio.worker.client import Worker
    from studio.workflows.simulate import expectations
    from studio.workflows.simulate.simulation import request_for

    if path.is_dir():
        raise StudioError(f"{shown_name(path)}: this is a folder. Tests are kept in a project, a .lore file.")
    library = read_project(path)
    findings = []
    key_problems: dict[str, tuple[str, ...]] = {}
    with Worker() as worker:
        replayer = Replayer(worker, embeddings)
        for batch in expectations.batches(library):
            if batch.resolved is None:
                findings += expectations.not_run(batch)
                continue
            request = request_for(
                library, batch.resolved, with_tokenizer_ready(batch.resolved.profile).tokenizer
            )
            _, overview = replayer.overview(request)
            key_problems.update(overview.key_problems)
            lengths = [each.messages for each in overview.turns]
            shares = story_layers(worker, library, batch.expectations[0].chat_id, request, lengths)
            findings += expectations.judge(library, batch, overview, shares)
    for entry_id, problems in key_problems.items():
        for problem in problems:
            note(f"{library.get(Entry, entry_id).label}: {problem}")

    rows = [
        (
            each.holds,
            expectations.wording_of(library, each.expectation),
            expectations.place_of(library, each),
            each.sentence,
        )
        for each in findings
    ]
    failed = sum(not each.holds for each in findings)
    if as_json:
        print_json([dict(zip(("passed", "test", "where", "found"), row, strict=True)) for row in rows])
    else:
        print_table([("pass" if holds else "FAIL", *words) for holds, *words in rows])
        print(f"{len(rows) - failed} passed, {failed} failed")
    if not rows:
        note(f"{path.name} has no tests. Add them from a verdict in the Simulate workspace.")
    return FAILED if failed else 0
