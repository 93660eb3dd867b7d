"""`lore-studio simulate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.options import (
    PATH,
    WholeNumber,
    encoding_option,
    given,
    host_option,
    setup_options,
    sillytavern_option,
    with_tokenizer_ready,
)
from studio.cli.output import note, print_json, print_notices, print_table, printable
from studio.common.errors import StudioError
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import DEFAULT_HOST, Profile
from studio.lore.tiers import Tier


def print_turns(turns: list[dict[str, Any]], profile: Profile) -> None:
    from studio.common.english import counted, one_line
    from studio.hosts.registry import counter_of
    from studio.tokens.catalog import is_estimate
    from studio.workflows.wording import token_figure

    estimated = is_estimate(counter_of(profile))
    if not turns:
        note("The chat has no turn: no reply follows any of its messages.")
    for number, turn in enumerate(turns, 1):
        used = f"{token_figure(turn['tokens'], estimated=estimated)} {_against_budget(turn)}"
        print(f"Turn {number}, after {counted(turn['messages'], 'message')}: {used}")
        rows = []
        for each in turn["verdicts"]:
            tokens = token_figure(each["tokens"], estimated=estimated)
            rows.append((each["outcome"], one_line(each["title"], 40), tokens, each["why"]))
        for name, layer in turn.get("layers", {}).items():
            tokens = token_figure(layer["tokens"], estimated=is_estimate(profile.tokenizer))
            fate = f"{layer['kept']:,} kept and {layer['dropped']:,} dropped, within {layer['budget']:,}"
            rows.append(("story", name, tokens, fate))
        print_table(rows, right=(2,), indent="  ")


def _against_budget(turn: dict[str, Any]) -> str:
    overflow = ", budget reached" if turn["overflowed"] else ""
    if "prefix_tokens" not in turn:
        return f"of {turn['budget']:,} tokens{overflow}"
    limit = f"of {turn['budget']:,} " if turn["budget"] else ""
    return f"{limit}tokens in the tail, ≈{turn['prefix_tokens']:,} in the cached prefix{overflow}"


if TYPE_CHECKING:
    from studio.engine.request import ReplayRequest
    from studio.worker.client import Worker
    from studio.workflows.files.sources import Sources


@click.command()
@click.argument("paths", metavar="SOURCE...", nargs=-1, type=PATH)
@click.option("--chat", type=PATH, metavar="FILE", help="The chat: a file, or its name in a project.")
@click.option("--scenarios", type=PATH, metavar="FILE", help="Replay each line of a scenario file instead.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@host_option(DEFAULT_HOST)
@setup_options
@click.option("--seed", type=int, metavar="N", help="For chances and groups. Default: 0.")
@click.option(
    "--trigger", type=click.Choice([kind for kind, _ in GENERATION_KINDS]), help="The kind of generation."
)
@click.option("--untrusted", is_flag=True, help="For terva: the workspace is not trusted.")
@click.option("--report", type=PATH, metavar="FILE", help="Also write a report: a .csv or .html file.")
@click.option(
    "--report-seeds", type=WholeNumber(0), metavar="N", help="How many seeds a report tries. Default: 100."
)
@click.option("--force", is_flag=True, help="Let --report replace a file that is not a report.")
@sillytavern_option
@encoding_option
def simulate(
    paths: tuple[Path, ...],
    chat: Path | None,
    scenarios: Path | None,
    as_json: bool,
    profile_name: str | None,
    settings: Path | None,
    user: str | None,
    char: str | None,
    tiers: list[tuple[Tier, Path]],
    untrusted: bool,
    report: Path | None,
    report_seeds: int | None,
    force: bool,
    **profile_options: Any,
) -> None:
    """Replay a chat, and say which entries fire on each turn and why."""
    from studio.engine.loaded_lore import Feature
    from studio.hosts.registry import HOSTS, counter_of, host_of
    from studio.worker.client import Worker
    from studio.workflows.files.sources import choose_profile, read_sources
    from studio.workflows.simulate import reporting
    from studio.workflows.simulate.source_replay import find_chat, request_from_sources

    overrides = given(profile_options)
    if (report and scenarios) or ((report_seeds is not None or force) and not report):
        raise click.UsageError("--report goes with --chat, and --force and --report-seeds with --report.")
    if report:
        inputs = [*paths, *(path for _, path in tiers), *filter(None, [chat, settings])]
        reporting.check_target(report, inputs, force=force)
    if scenarios is not None:
        if paths or chat or tiers or settings or profile_name or user or char or untrusted:
            raise click.UsageError("A scenario holds its own books, chat, names and settings.")
        _run_scenarios(scenarios, overrides, as_json=as_json)
        return
    if chat is None or not (paths or tiers):
        raise click.UsageError("Give a SOURCE and --chat FILE, or --scenarios FILE.")

    sources = read_sources(paths, tiers)
    transcript = find_chat(sources, chat, user, char)
    profile = replace(choose_profile(sources, profile_name, settings, Profile()), **overrides)
    host = host_of(profile)
    if untrusted:
        if host.trust_setting is None:
            names = " or ".join(name for name, each in HOSTS.items() if each.trust_setting)
            raise click.UsageError(f"--untrusted needs --host {names}.")
        profile = replace(profile, settings={**profile.settings, host.trust_setting.name: False})
    profile = with_tokenizer_ready(profile)
    if (counter := counter_of(profile)) != profile.tokenizer:
        note(f"{host.label} counts lore in its own way, with {counter}, whatever the tokenizer.")
    if Feature.LINKED_BOOKS in host.features:
        sources.follow_card_links()
    request = request_from_sources(sources, transcript, profile, user, char)
    print_notices(sources.notices)
    if not request.books:
        note("No lorebook takes part in this replay.")
    with Worker() as worker:
        turns, _ = _replay(worker, request)
        _add_layers(turns, worker, sources, transcript.chat.id, request)
        if report:
            backups = reporting.replay_into(report, worker, request, transcript.chat.name, report_seeds)
            note(" ".join([f"Wrote {report.name}.", *backups]))
    if as_json:
        print_json({"turns": turns, "tokenizer": counter})
    else:
        print_turns(turns, profile)


def _run_scenarios(path: Path, overrides: dict[str, Any], *, as_json: bool) -> None:
    from studio.analysis.scenarios.reader import read_scenarios
    from studio.formats.codec import NoticeCollector
    from studio.worker.client import Worker

    # All are made ready first, so that a bad line is reported before anything is printed.
    scenarios = list(read_scenarios(path, notices := NoticeCollector()))
    print_notices((path, notice) for notice in notices.all())
    profiles = []
    for scenario in scenarios:
        try:
            profiles.append(with_tokenizer_ready(replace(scenario.request.profile, **overrides)))
        except StudioError as error:
            raise StudioError(f"{path}, “{scenario.name}”: {error}") from None
    with Worker() as worker:
        for scenario, profile in zip(scenarios, profiles, strict=True):
            turns, seconds = _replay(worker, replace(scenario.request, profile=profile))
            if as_json:
                print_json({"name": scenario.name, "turns": turns, "seconds": seconds})
            else:
                print(f"== {printable(scenario.name)}")
                print_turns(turns, profile)


def _replay(worker: "Worker", request: "ReplayRequest") -> tuple[list[dict[str, Any]], float]:
    from studio.workflows.simulate.jobs import ReplayChat, TurnsAsJson

    overview, seconds = worker.run(ReplayChat(request))
    labels = {entry.id: entry.label for book in request.books for entry in book.lorebook.entries}
    for entry_id, problems in overview.key_problems.items():
        for problem in problems:
            note(f"{labels[entry_id]}: {problem}")
    return list(worker.run(TurnsAsJson(request))), seconds


def _add_layers(
    turns: list[dict[str, Any]], worker: "Worker", sources: "Sources", chat_id: str, replay: "ReplayRequest"
) -> None:
    from studio.continuity.layers import layers_on

    if not layers_on(replay.profile):
        return
    import asyncio

    from studio.workflows.simulate import layers
    from studio.workflows.simulate.jobs import CountTokens

    lengths = [turn["messages"] for turn in turns]
    if request := layers.layer_request(sources.library, chat_id, replay.messages, lengths, replay.profile):
        queries, notice = asyncio.run(layers.embed_queries(sources.library, request))
        if notice:
            note(notice)
        gathered = layers.gather(request, queries)
        counts = worker.run(CountTokens(replay.profile.tokenizer, gathered.texts))
        by_turn = gathered.fitted(dict(zip(gathered.texts, counts, strict=True)))
    else:
        note(layers.NO_STORY)
        by_turn = [layers.empty_shares(replay.profile)] * len(turns)
    for turn, shares in zip(turns, by_turn, strict=True):
        turn["layers"] = layers.shares_json(shares)
