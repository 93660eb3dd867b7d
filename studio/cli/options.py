"""Arguments that several commands share."""

import codecs
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.output import note
from studio.common.progress import Progress
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import Profile
from studio.lore.tiers import Tier

if TYPE_CHECKING:
    from studio.project.library import Library

Command = Callable[..., Any]

# Not checked here: the readers' own messages name the file and the cause.
PATH = click.Path(path_type=Path, readable=False)

tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="estimate, a tiktoken encoding, a family such as claude or llama3, a tokenizer.json or a Hugging "
    "Face model. Default: o200k_base, else gpt2, else estimate.",
)


def _parse_encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        "a".encode(name)  # also refuses codecs that are not for text, such as base64
    except (LookupError, ValueError):
        raise click.BadParameter(f"“{name}” is not an encoding. Examples: cp1252, cp1251, gbk.") from None
    return codecs.lookup(name).name


def encoding_option(command: Command) -> Command:
    """Adds --encoding, which holds for every file that the command reads."""

    @wraps(command)
    def run(encoding: str | None, **options: Any) -> Any:
        from studio.formats.io.decoding import chosen_encoding

        with chosen_encoding(encoding):
            return command(**options)

    return click.option(
        "--encoding",
        metavar="NAME",
        callback=_parse_encoding,
        help="The encoding of files that are not Unicode, such as cp1250. Default: detected.",
    )(run)


def sillytavern_option(command: Command) -> Command:
    """Adds --sillytavern. The install holds until the command ends, also one that it finds itself."""

    @wraps(command)
    def run(sillytavern: Path | None, **options: Any) -> Any:
        from studio.tokens.install import checked_install, install_folder, set_install_folder

        before = install_folder()
        if sillytavern:
            set_install_folder(checked_install(sillytavern.expanduser()))
        try:
            return command(**options)
        finally:
            set_install_folder(before)

    return click.option(
        "--sillytavern",
        type=PATH,
        metavar="DIR",
        help="A SillyTavern install, whose tokenizers and default prompts are read.",
    )(run)


def embeddings_options(command: Command) -> Command:
    """Adds --embeddings-url and --embeddings-model, which reach the command as `embeddings`."""

    @wraps(command)
    def run(embeddings_url: str | None, embeddings_model: str | None, **options: Any) -> Any:
        if embeddings_url is None:
            if embeddings_model is not None:
                raise click.UsageError("--embeddings-model goes with --embeddings-url.")
            return command(embeddings=None, **options)
        from studio.services.models.embeddings import EmbeddingSettings

        return command(embeddings=EmbeddingSettings.at(embeddings_url, embeddings_model or ""), **options)

    url = click.option(
        "--embeddings-url", metavar="URL", help="An OpenAI-compatible endpoint, for matching by similarity."
    )
    return url(click.option("--embeddings-model", metavar="NAME", help="The model at that endpoint.")(run))


def _parse_tiers(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> object:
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


class WholeNumber(click.IntRange):
    name = "whole number"  # for the message, in place of “integer range”


class _HostName(click.Choice[str]):
    """Asks the registry only when it must, since the hosts are slow to import."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @cached_property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from studio.hosts.registry import HOSTS

        return tuple(HOSTS)


def host_option(default: str, *, is_passed: bool = True, many: bool = False) -> Callable[[Command], Command]:
    """Adds --host, which with `many` reaches the command as `hosts`.

    Under terva, every folder that the command reads is terva's lore.
    """

    def add(command: Command) -> Command:
        @wraps(command)
        def run(host: tuple[str, ...], **options: Any) -> Any:
            from studio.formats.notes.choices import choosing
            from studio.formats.terva.writer import FORMAT

            names = list(dict.fromkeys(host if many else host[-1:]))
            passed = {"hosts": names} if many else {"host": next(iter(names), None)}
            with choosing(as_lore=FORMAT.name in names):
                return command(**options, **(passed if is_passed else {}))

        text = f"Whose rules to follow.{' Can be repeated.' * many} Default: {default}."
        return click.option("--host", type=_HostName(), multiple=True, help=text)(run)

    return add


def further_profiles(
    library: "Library", first: Profile, hosts: Sequence[str], overrides: Mapping[str, Any]
) -> list[Profile]:
    """Returns a profile for each --host after the first, or else for each host that a project names."""
    from studio.workflows.travel.published import other_profiles

    if hosts:
        found = [replace(first, host=host) for host in hosts[1:]]
    else:
        found = [replace(each, **overrides) for each in other_profiles(library, first)]
    return [with_tokenizer_ready(each) for each in found]


def notes_options(command: Command) -> Command:
    """Adds --cut and --host, for a command that only reads its sources."""

    @wraps(command)
    def run(cut: str | None, **options: Any) -> Any:
        from studio.formats.notes.choices import Cut, choosing

        with choosing(cut=Cut(cut) if cut else None):
            return command(**options)

    cut = click.option(
        "--cut",
        type=click.Choice(["auto", "1", "2", "3", "headings", "lines", "none"]),
        help="Where to cut a document: down to a level of headings, at all, or at “Name: text” lines.",
    )
    return cut(host_option("a folder is terva's only if its files say so", is_passed=False)(run))


_SETUP_OPTIONS = (
    tokenizer_option,
    click.option(
        "--context", type=WholeNumber(1), metavar="N", help="The prompt's size in tokens. Default: 8192."
    ),
    click.option(
        "--budget", type=WholeNumber(0), metavar="N", help="Tokens of lore, in place of the percentage."
    ),
    click.option("--settings", type=PATH, metavar="FILE", help="SillyTavern's settings.json."),
    click.option("--profile", "profile_name", metavar="NAME", help="Start from this profile of a project."),
    click.option("--user", metavar="NAME", help="The user's name. Default: the chat's."),
    click.option(
        "--char", metavar="NAME", help="The character's name. Default: the card's, else the chat's."
    ),
    tier_option,
)


def setup_options(command: Command) -> Command:
    """Adds the options that `simulate` and `check` share."""
    for option in reversed(_SETUP_OPTIONS):
        command = option(command)
    return command


def replay_options(command: Command) -> Command:
    """Adds the options that `simulate` and `tune` share, which go to `set_up_chat`."""
    kinds = click.Choice([kind for kind, _ in GENERATION_KINDS])
    for option in (
        click.option("--untrusted", is_flag=True, help="For terva: the workspace is not trusted."),
        click.option("--trigger", type=kinds, help="The kind of generation."),
        click.option("--seed", type=int, metavar="N", help="For chances and groups. Default: 0."),
        setup_options,
    ):
        command = option(command)
    return command


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def with_tokenizer_ready(profile: Profile, *, is_automatic: bool = False) -> Profile:
    """Downloads the profile's tokenizer if need be.

    If that fails for a model family, or for one that `is_automatic` (chosen from SillyTavern's settings), the
    nearest at hand stands in, and this is said once. What --tokenizer names is never replaced.
    """
    from studio.hosts.registry import host_of, wanted_tokenizer
    from studio.tokens import catalog
    from studio.tokens.families import FAMILIES
    from studio.tokens.source import FetchFailed

    name, context = wanted_tokenizer(profile), click.get_current_context()
    may_replace = (is_automatic or name in FAMILIES) and not context.params.get("tokenizer")
    stand_ins: dict[str, str] = context.meta.setdefault("stand-ins", {})
    if may_replace and name in stand_ins:
        return replace(profile, tokenizer=stand_ins[name])
    try:
        ready = ready_tokenizer(name)
        if name not in stand_ins and (notice := catalog.stand_in_notice(name)):
            note(notice)
            stand_ins[name] = name
    except FetchFailed as error:
        if (host := host_of(profile)).fixed_tokenizer:
            note(f"{profile.tokenizer} could not be downloaded. {host.label} does not need it.")
            return replace(profile, tokenizer=host.fixed_tokenizer)
        if not may_replace:
            raise
        ready = stand_ins[name] = catalog.fetch_best(_PrintedDownload(), like=name)
        note(f"{error} Counting with {catalog.display_name(ready)} instead, so the budget is not exact.")
    return replace(profile, tokenizer=ready)


def ready_tokenizer(name: str | None) -> str:
    """Downloads the vocabulary if need be. One that was asked for by name is never replaced."""
    from studio.tokens import catalog

    if not name:
        name = catalog.fetch_best(_PrintedDownload())
        note(f"Counting tokens with {catalog.display_name(name)}.")
    else:
        catalog.fetch_vocabulary(name, _PrintedDownload())
    return name


class _PrintedDownload(Progress):
    def step(self, sentence: str, done: int = 0, total: int = 0) -> None:
        if sys.stderr.isatty():
            end = "\n" if done == total else "\r"
            print(f"Downloading the vocabulary: {done / 1e6:.1f} MB", end=end, file=sys.stderr)
