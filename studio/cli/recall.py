"""`lore-studio recall`."""

from pathlib import Path

import click

from studio.cli.options import PATH, encoding_option
from studio.cli.output import print_json, print_notices, print_table, printable


@click.command()
@click.argument("path", metavar="SOURCE", type=PATH)
@click.option(
    "--for", "queries", metavar="TEXT", multiple=True, required=True, help="What to find. Can be repeated."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@encoding_option
def recall(path: Path, queries: tuple[str, ...], as_json: bool) -> None:
    """Find where something was said, in a chat or a project."""
    from studio.common.english import one_line
    from studio.continuity.passage_search import PassageIndex
    from studio.workflows.story.memories.passages import read_passages

    passages, places, notices = read_passages(path)
    print_notices((path, notice) for notice in notices)
    index = PassageIndex(passages)
    found = [index.search(query) for query in queries]
    if as_json:
        print_json(
            [
                [
                    {
                        "message": each.number or None,
                        "score": round(score, 4),
                        "text": each.text,
                        "speaker": each.speaker,
                    }
                    | {"chat" if each.chat_id else "scene": places[each.chat_id or each.id]}
                    for each, score, _ in hits
                ]
                for hits in found
            ]
        )
        return
    for query, hits in zip(queries, found, strict=True):
        print(printable(f"{query}{'' if hits else ': nothing was found.'}"))
        rows = [
            (
                f"{score:.2f}",
                f"{places[each.chat_id or each.id] if len(places) > 1 else ''} {each.number or ''}".strip(),
                each.speaker,
                one_line(each.text, 100),
            )
            for each, score, _ in hits
        ]
        print_table(rows, right=(1,), indent="  ")
