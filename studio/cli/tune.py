"""`lore-studio tune`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.options import (
    PATH,
    embeddings_options,
    encoding_option,
    further_profiles,
    given,
    host_option,
    replay_options,
    sillytavern_option,
    with_tokenizer_ready,
)
from studio.cli.output import note, print_json, print_notices, printable
from studio.common.errors import StudioError

if TYPE_CHECKING:
    from studio.analysis.tuning.goals import Case, Proposal
    from studio.cli.chat_setup import ChatSetup
    from studio.services.models.embeddings import EmbeddingSettings

SOME_UNMET = 1
_PROFILE_OPTIONS = ("context", "budget", "seed", "trigger")


@click.command()
@click.argument("paths", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@click.option(
    "--chat", type=PATH, metavar="FILE", required=True, help="A file, or a chat's name in a project."
)
@click.option(
    "--expect",
    type=PATH,
    metavar="FILE",
    help="The tests: what should fire and what should not, as JSON Lines.",
)
@click.option("--out", type=PATH, metavar="OUT", required=True, help="The tuned copy, in SOURCE's format.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists. The old file is kept as a backup.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@host_option("the profile's and those that a project names", many=True)
@replay_options
@embeddings_options
@sillytavern_option
@encoding_option
def tune(
    paths: tuple[Path, ...],
    chat: Path,
    expect: Path | None,
    out: Path,
    force: bool,
    as_json: bool,
    hosts: list[str],
    embeddings: "EmbeddingSettings | None",
    **options: Any,
) -> int:
    """Change a book's keys and rules so that a chat fires what it should. Exits 1 if some stay unmet.

    A line of --expect is {"messages": 4, "entry": "book.7", "fires": true}. With none, entries that the
    newest messages name are kept from being cut. No entry's text is changed.
    """
    from studio.analysis.tuning.goals import Case, Goals
    from studio.cli.chat_setup import set_up_chat
    from studio.cli.replaying import Replayer
    from studio.formats.codec import NoticeCollector
    from studio.project.records import Expectation
    from studio.worker.client import Worker
    from studio.workflows.simulate.expectations import wording_of
    from studio.workflows.travel.published import published_hosts
    from studio.workflows.tune import expectation_file
    from studio.workflows.tune.jobs import NameEntries, Tune
    from studio.workflows.tune.tuned_file import TunedFile
    from studio.workflows.tune.tuning import on_other_hosts, starred

    notices = NoticeCollector()
    lines = expectation_file.read_lines(expect, notices) if expect else []
    print_notices((expect or out, notice) for notice in notices.all())
    if expect and not lines:
        note(f"{expect.name} has no tests. To make the book fit its budget, leave --expect out.")
    setup = set_up_chat(paths, chat, **given({**options, "host": next(iter(hosts), None)}))
    if setup.is_user_folder:
        raise StudioError(
            "A user’s folder is only read. Name one of its World Info files or cards as SOURCE."
        )
    if any(each and out.exists() and each.exists() and out.samefile(each) for each in (chat, expect)):
        raise StudioError(f"{out.name}: OUT would replace the chat or the tests.")
    tuned, library = TunedFile(setup.sources, paths, setup.request, out, force=force), setup.sources.library
    with Worker() as worker:
        replayer = Replayer(worker, embeddings)
        others = [replace(each, request=replayer.with_vectors(each.request)) for each in _stored_cases(setup)]
        request, overview = replayer.overview(setup.request)
        names = worker.run(NameEntries(request))
        wishes = expectation_file.wishes_of(expect, lines, overview.turns, names) if expect else []
        cases = (Case(request, tuple(wishes)), *others)
        fits = expect is None and not any(case.wishes for case in cases)
        overrides = given({name: options[name] for name in _PROFILE_OPTIONS})
        profiles = [request.profile, *further_profiles(library, request.profile, hosts, overrides)]
        is_published = len(profiles) > 1 or (not hosts and request.profile.host in published_hosts(library))
        repeats = on_other_hosts(cases, lambda _: profiles) if is_published else []
        repeats = [replace(each, request=replayer.with_vectors(each.request)) for each in repeats]
        goals = Goals(
            cases=(*cases, *repeats), starred=starred(library), make_it_fit=fits, book_ids=tuned.book_ids
        )
        tuning = worker.run(Tune(goals))
    print_notices(tuned.write(tuning.proposals))

    by_id = {
        str(line.number): {"line": line.number, **dict(zip(line._fields[1:], line[1:], strict=True))}
        for line in lines
    }
    unmet = [
        (by_id.get(each.wish_id) or {"test": wording_of(library, library.get(Expectation, each.wish_id))})
        | {"why": each.why}
        for each in tuning.unmet
    ]
    proposals = [_as_json(each, names) for each in tuning.proposals]
    total = sum(len(case.wishes) for case in cases)
    counts = {"expectations": total, "failing": tuning.failing, "met": total - len(unmet)}
    if as_json:
        print_json({"proposals": proposals, "unmet": unmet, **counts, "notes": tuning.notes})
    else:
        summary = [f"{counts['met']:,} of {total:,} tests pass."] if total else []
        _print(proposals, unmet, (*tuning.notes, *summary))
    note(f"Wrote {out.name}.")
    return SOME_UNMET if unmet else 0


def _stored_cases(setup: "ChatSetup") -> "list[Case]":
    """A project's tests and its other chats count too."""
    from studio.workflows.simulate.simulation import ResolvedSetup
    from studio.workflows.tune.tuning import project_cases

    nothing = ResolvedSetup(None, None, None, setup.request.profile)
    _, *cases = project_cases(
        setup.sources.library, nothing, lambda each: with_tokenizer_ready(each).tokenizer
    )
    return [each for each in cases if each.wishes or each.request.messages != setup.request.messages]


def _as_json(proposal: "Proposal", names: dict[str, str]) -> dict[str, Any]:
    changes = [
        {"entry": names.get(entry_id), "field": name, "from": proposal.was[entry_id][name], "to": value}
        for entry_id, values in proposal.values.items()
        for name, value in values.items()
    ]
    effect = proposal.effect
    return {
        "title": proposal.title,
        "reason": proposal.reason,
        "changes": changes,
        "won": effect.won,
        "lost": effect.lost,
    }


def _print(proposals: list[dict[str, Any]], unmet: list[dict[str, Any]], notes: tuple[str, ...]) -> None:
    lines = [] if proposals else ["Nothing was changed."]
    for each in proposals:
        lines += [f"{each['title']}.", f"  {each['reason']}"]
        lines += [
            f"  {sign} {sentence}" for sign, key in (("+", "won"), ("-", "lost")) for sentence in each[key]
        ]
    for each in unmet:
        what = each.get("test") or f"Line {each['line']}, {each['entry']}"
        lines.append(f"Still fails: {what}. {each['why']}")
    print(*map(printable, [*lines, *notes]), sep="\n")
