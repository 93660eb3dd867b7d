"""`lore-studio simulate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.options import (
    PATH,
    WholeNumber,
    embeddings_options,
    encoding_option,
    given,
    host_option,
    replay_options,
    sillytavern_option,
    with_tokenizer_ready,
)
from studio.cli.output import note, print_json, print_notices, printable
from studio.cli.turn_output import print_turns
from studio.common.errors import StudioError
from studio.lore.profile import DEFAULT_HOST

if TYPE_CHECKING:
    from collections.abc import Sequence

    from studio.continuity.layers import FittedLayer
    from studio.engine.request import ReplayRequest
    from studio.services.models.embeddings import EmbeddingSettings

_LONG_CHAT = 500  # each turn's request repeats the chat, so together they grow with its square

_SCENARIOS_OWN = ("tiers", "settings", "profile_name", "user", "char", "untrusted")


@click.command()
@click.argument("paths", metavar="SOURCE...", nargs=-1, type=PATH)
@click.option("--chat", type=PATH, metavar="FILE", help="The chat: a file, or its name in a project.")
@click.option("--scenarios", type=PATH, metavar="FILE", help="Replay each line of a scenario file instead.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--requests/--no-requests",
    default=None,
    help=f"Give each turn's whole request in the JSON. Default: in chats of up to {_LONG_CHAT} messages.",
)
@host_option(DEFAULT_HOST)
@replay_options
@click.option("--report", type=PATH, metavar="FILE", help="Also write a report: a .csv or .html file.")
@click.option(
    "--report-seeds", type=WholeNumber(0), metavar="N", help="How many seeds a report tries. Default: 100."
)
@click.option("--force", is_flag=True, help="Let --report replace a file that is not a report.")
@embeddings_options
@sillytavern_option
@encoding_option
def simulate(
    paths: tuple[Path, ...],
    chat: Path | None,
    scenarios: Path | None,
    as_json: bool,
    requests: bool | None,
    report: Path | None,
    report_seeds: int | None,
    force: bool,
    embeddings: "EmbeddingSettings | None",
    **options: Any,
) -> None:
    """Replay a chat, and say which entries fire on each turn and why.

    SOURCE may be a SillyTavern user's folder, such as data/default-user. All that goes with one of its chats
    then comes from there.
    """
    from studio.cli.chat_setup import set_up_chat
    from studio.cli.replaying import Replayer, story_layers
    from studio.hosts.registry import counter_of
    from studio.worker.client import Worker
    from studio.workflows.simulate import reporting

    options = given(options)
    tiers, settings = options.get("tiers", ()), options.get("settings")
    if requests and not as_json:
        raise click.UsageError("--requests goes with --json.")
    requests = requests if as_json else False
    if (report and scenarios) or ((report_seeds is not None or force) and not report):
        raise click.UsageError("--report goes with --chat, and --force and --report-seeds with --report.")
    if report:
        inputs = [*paths, *(path for _, path in tiers), *filter(None, [chat, settings])]
        reporting.check_target(report, inputs, force=force)
    if scenarios is not None:
        own = [options.pop(name, None) for name in _SCENARIOS_OWN]
        if paths or chat or any(own):
            raise click.UsageError("A scenario holds its own books, chat, names and settings.")
        _run_scenarios(scenarios, options, embeddings, as_json=as_json, requests=requests)
        return
    if chat is None or not (paths or tiers):
        raise click.UsageError("Give a SOURCE and --chat FILE, or --scenarios FILE.")

    sources, transcript, request, _ = set_up_chat(paths, chat, **options)
    with Worker() as worker:
        replayed = Replayer(worker, embeddings).replay(_with_requests(request, requests))
        request, turns = replayed.request, replayed.turns
        lengths = [turn["messages"] for turn in turns]
        if shares := story_layers(worker, sources.library, transcript.chat.id, request, lengths):
            _add_layers(turns, shares)
        if report:
            backups = reporting.replay_into(
                report, worker, request, transcript.chat.name, report_seeds, shares
            )
            note(" ".join([f"Wrote {report.name}.", *backups]))
    if as_json:
        print_json(
            {"turns": turns, "tokenizer": counter_of(request.profile), "caveats": replayed.overview.caveats}
        )
    else:
        print_turns(replayed)


def _with_requests(replay: "ReplayRequest", is_wanted: bool | None) -> "ReplayRequest":
    if is_wanted is None:
        is_wanted = "request" in replay.keep or len(replay.messages) <= _LONG_CHAT
    return replace(replay, keep=("request",) if is_wanted else ())


def _run_scenarios(
    path: Path,
    overrides: dict[str, Any],
    embeddings: "EmbeddingSettings | None",
    *,
    as_json: bool,
    requests: bool | None,
) -> None:
    from studio.analysis.scenarios.reader import read_scenarios
    from studio.cli.replaying import Replayer
    from studio.formats.codec import NoticeCollector
    from studio.lore.profile import DEFAULT_HOST
    from studio.worker.client import Worker
    from studio.workflows.simulate.default_prompts import with_default_prompts

    # All are made ready first, so that a bad line is reported before anything is printed.
    scenarios = list(read_scenarios(path, notices := NoticeCollector(), overrides.get("host", DEFAULT_HOST)))
    print_notices((path, notice) for notice in notices.all())
    profiles = []
    for scenario in scenarios:
        try:
            profiles.append(with_tokenizer_ready(replace(scenario.request.profile, **overrides)))
        except StudioError as error:
            raise StudioError(f"{path}, “{scenario.name}”: {error}") from None
    with Worker() as worker:
        replayer = Replayer(worker, embeddings)
        for scenario, profile in zip(scenarios, profiles, strict=True):
            if scenario.refusal:
                _print_refusal(scenario.name, scenario.refusal, as_json=as_json)
                continue
            request = replace(scenario.request, profile=with_default_prompts(profile))
            replayed = replayer.replay(_with_requests(request, requests))
            if as_json:
                found = {"turns": replayed.turns, "seconds": replayed.seconds}
                print_json({"name": scenario.name, **found, "caveats": replayed.overview.caveats})
            else:
                print(f"== {printable(scenario.name)}")
                print_turns(replayed)


def _print_refusal(name: str, why: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"name": name, "refused": True, "turns": [], "seconds": 0, "caveats": [why]})
    else:
        print(f"== {printable(name)}\n{printable(why)}")


def _add_layers(turns: list[dict[str, Any]], by_turn: "Sequence[Sequence[FittedLayer]]") -> None:
    from studio.workflows.simulate import layers

    for turn, shares in zip(turns, by_turn, strict=True):
        turn["layers"] = layers.shares_json(shares)
