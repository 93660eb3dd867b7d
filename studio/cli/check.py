"""`lore-studio check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.options import (
    PATH,
    encoding_option,
    further_profiles,
    given,
    host_option,
    setup_options,
    sillytavern_option,
    with_tokenizer_ready,
)
from studio.cli.output import note, print_json, print_notices, printable
from studio.lore.tiers import Tier

if TYPE_CHECKING:
    from studio.checks.findings import Findings, Line
    from studio.lore.profile import Profile
    from studio.workflows.files.sources import Sources

FOUND_ERRORS = 1


@click.command("check")
@click.argument("paths", metavar="SOURCE...", nargs=-1, type=PATH)
@click.option(
    "--chat",
    "chat_paths",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help=(
        "Check keys and a ledger against this chat: a file, or its name in a project. "
        "Can be repeated. Default: a project's chats."
    ),
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@host_option("terva for a lore folder, else the profile's and those that a project names", many=True)
@setup_options
@sillytavern_option
@encoding_option
def check(
    paths: tuple[Path, ...],
    chat_paths: tuple[Path, ...],
    as_json: bool,
    hosts: list[str],
    settings: Path | None,
    profile_name: str | None,
    user: str | None,
    char: str | None,
    tiers: list[tuple[Tier, Path]],
    **profile_options: Any,
) -> int:
    """List problems in lore. Exits 1 if any is an error."""
    from studio.checks.findings import Line
    from studio.checks.problem import Severity
    from studio.continuity.records import Story
    from studio.workflows.files.sources import choose_profile, read_sources
    from studio.workflows.problems.source_check import check_sources, hosts_of, read_chats, resolved_setup_of

    if not paths and not tiers:
        raise click.UsageError("Give at least one SOURCE.")
    sources = read_sources(paths, tiers)
    resolved = resolved_setup_of(sources, user, char)
    chats = read_chats(sources, chat_paths, user, char) if chat_paths else None
    profile = replace(
        choose_profile(sources, profile_name, settings, resolved.profile), **given(profile_options)
    )
    judged: list[tuple[Sequence[Profile], set[str]]] = []
    for host, book_ids in hosts_of(sources, next(iter(hosts), profile.host), is_forced=bool(hosts)).items():
        first = with_tokenizer_ready(replace(profile, host=host))
        others = further_profiles(sources.library, first, hosts, given(profile_options))
        judged.append(([first, *others], book_ids))
    print_notices(sources.notices)
    if not judged and not sources.library.all(Story):
        note("There is no lorebook to check.")
    last = max((each for numbers in sources.message_numbers.values() for each in numbers.values()), default=0)
    if chats and last > (count := sum(not each.hidden for each in chats[0].messages)):
        note(
            f"The ledger names message {last:,}, but the chat’s last message is {count:,}. "
            "Hidden messages have no number."
        )
    findings = check_sources(sources, resolved, judged, chats)
    if as_json:
        print_json(_rows(sources, [Line([each]) for line in findings.lines for each in line.problems]))
    else:
        _print_findings(sources, findings)
    return FOUND_ERRORS if findings.counts[Severity.ERROR] else 0


def _rows(sources: "Sources", lines: "Sequence[Line]") -> list[dict[str, Any]]:
    from studio.workflows.problems.checking import container_name, subject_name
    from studio.workflows.problems.source_check import file_paths

    library, paths = sources.library, file_paths(sources)
    return [
        {
            "rule": line.first.rule.name,
            "severity": line.first.rule.severity.word,
            "book": container_name(library, line.first),
            "entry": subject_name(library, line.first),
            "message": _with_path(line.message, paths.get(line.first.subject.record_id, "")),
            "fixes": [each.label for each in line.first.fixes],
        }
        | ({"at_message": line.first.at_message} if line.first.at_message else {})
        | ({"hosts": line.first.hosts} if line.first.hosts else {})
        for line in lines
    ]


def _with_path(message: str, path: str) -> str:
    return message if path in message else f"{message} ({path})"


def _print_findings(sources: "Sources", findings: "Findings") -> None:
    from studio.common.english import one_line
    from studio.workflows.problems.checking import summary_of

    for row in _rows(sources, findings.lines):
        place = " › ".join(one_line(name, 60) for name in (row["book"], row["entry"]) if name)
        print(printable(f"{row['severity']}: {place}: {row['message']} [{row['rule']}]"))
    silenced = f" ({len(findings.silenced):,} silenced)" if findings.silenced else ""
    print(f"{summary_of(findings)}{silenced}")
