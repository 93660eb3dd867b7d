"""`lore-studio simulate`."""

import os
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
    setup_options,
    sillytavern_option,
    with_tokenizer_ready,
)
from studio.cli.output import note, print_json, print_notices, printable
from studio.cli.turn_output import print_turns
from studio.common.errors import StudioError
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import DEFAULT_HOST, Profile
from studio.lore.tiers import Tier

if TYPE_CHECKING:
    from studio.engine.request import ReplayRequest
    from studio.services.models.embeddings import EmbeddingSettings
    from studio.worker.client import Worker
    from studio.workflows.files.sources import Sources
    from studio.workflows.sillytavern.user_folder import FolderChat

_LONG_CHAT = 500  # each turn's request repeats the chat, so together they grow with its square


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
@embeddings_options
@sillytavern_option
@encoding_option
def simulate(
    paths: tuple[Path, ...],
    chat: Path | None,
    scenarios: Path | None,
    as_json: bool,
    requests: bool | None,
    profile_name: str | None,
    settings: Path | None,
    user: str | None,
    char: str | None,
    tiers: list[tuple[Tier, Path]],
    untrusted: bool,
    report: Path | None,
    report_seeds: int | None,
    force: bool,
    embeddings: "EmbeddingSettings | None",
    **profile_options: Any,
) -> None:
    """Replay a chat, and say which entries fire on each turn and why.

    SOURCE may be a SillyTavern user's folder, such as data/default-user. All that goes with one of its chats
    then comes from there.
    """
    from studio.cli.replaying import Replayer
    from studio.engine.loaded_lore import Feature
    from studio.hosts.registry import HOSTS, counter_of, host_of
    from studio.worker.client import Worker
    from studio.workflows.files.sources import choose_profile, read_sources
    from studio.workflows.simulate import reporting
    from studio.workflows.simulate.source_replay import find_chat, request_from_sources

    overrides = given(profile_options)
    if requests and not as_json:
        raise click.UsageError("--requests goes with --json.")
    requests = requests if as_json else False
    if (report and scenarios) or ((report_seeds is not None or force) and not report):
        raise click.UsageError("--report goes with --chat, and --force and --report-seeds with --report.")
    if report:
        inputs = [*paths, *(path for _, path in tiers), *filter(None, [chat, settings])]
        reporting.check_target(report, inputs, force=force)
    if scenarios is not None:
        if paths or chat or tiers or settings or profile_name or user or char or untrusted:
            raise click.UsageError("A scenario holds its own books, chat, names and settings.")
        _run_scenarios(scenarios, overrides, embeddings, as_json=as_json, requests=requests)
        return
    if chat is None or not (paths or tiers):
        raise click.UsageError("Give a SOURCE and --chat FILE, or --scenarios FILE.")

    if own := _read_user_folder(paths, chat):
        sources, transcript, usual = read_sources((), tiers, own.sources), own.transcript, own.profile
        if own.is_tokenizer_guessed and "tokenizer" not in overrides:
            note(
                f"The settings do not settle the tokenizer, so {usual.tokenizer} is a guess. See --tokenizer."
            )
    else:
        sources, usual = read_sources(paths, tiers), Profile()
        transcript = find_chat(sources, chat, user, char)
    profile = replace(choose_profile(sources, profile_name, settings, usual), **overrides)
    host = host_of(profile)
    if untrusted:
        if host.trust_setting is None:
            names = " or ".join(name for name, each in HOSTS.items() if each.trust_setting)
            raise click.UsageError(f"--untrusted needs --host {names}.")
        profile = replace(profile, settings={**profile.settings, host.trust_setting.name: False})
    profile = with_tokenizer_ready(profile, is_automatic=own is not None)
    if (counter := counter_of(profile)) != profile.tokenizer:
        note(f"{host.label} counts lore in its own way, with {counter}, whatever the tokenizer.")
    if Feature.LINKED_BOOKS in host.features:
        sources.follow_card_links()
    request = request_from_sources(sources, transcript, profile, user, char)
    print_notices(sources.notices)
    if not request.books:
        note("No lorebook takes part in this replay.")
    with Worker() as worker:
        replayed = Replayer(worker, embeddings).replay(_with_requests(request, requests))
        request, turns = replayed.request, replayed.turns
        _add_layers(turns, worker, sources, transcript.chat.id, request)
        if report:
            backups = reporting.replay_into(report, worker, request, transcript.chat.name, report_seeds)
            note(" ".join([f"Wrote {report.name}.", *backups]))
    if as_json:
        print_json({"turns": turns, "tokenizer": counter, "caveats": replayed.overview.caveats})
    else:
        print_turns(replayed)


def _with_requests(replay: "ReplayRequest", is_wanted: bool | None) -> "ReplayRequest":
    if is_wanted is None:
        is_wanted = "request" in replay.keep or len(replay.messages) <= _LONG_CHAT
    return replace(replay, keep=("request",) if is_wanted else ())


def _read_user_folder(paths: tuple[Path, ...], chat: Path) -> "FolderChat | None":
    """Returns None if no SOURCE is a SillyTavern user's folder."""
    if not any(map(os.path.isdir, paths)):
        return None
    from studio.services.sillytavern.folder import is_user_folder
    from studio.tokens.install import find_install, install_folder, set_install_folder

    if not any(map(is_user_folder, paths)):
        return None
    if len(paths) > 1:
        raise click.UsageError("A SillyTavern user’s folder is the only SOURCE. Add other books with --tier.")
    from studio.workflows.sillytavern.user_folder import read_folder_chat

    set_install_folder(install_folder() or find_install(paths[0]))
    return read_folder_chat(paths[0], chat)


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
    from studio.worker.client import Worker
    from studio.workflows.simulate.default_prompts import with_default_prompts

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
        replayer = Replayer(worker, embeddings)
        for scenario, profile in zip(scenarios, profiles, strict=True):
            request = replace(scenario.request, profile=with_default_prompts(profile))
            replayed = replayer.replay(_with_requests(request, requests))
            if as_json:
                found = {"turns": replayed.turns, "seconds": replayed.seconds}
                print_json({"name": scenario.name, **found, "caveats": replayed.overview.caveats})
            else:
                print(f"== {printable(scenario.name)}")
                print_turns(replayed)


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
