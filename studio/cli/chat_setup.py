"""From SOURCEs, a chat and options to a replay's request, for `simulate` and `tune`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from studio.cli.options import with_tokenizer_ready
from studio.cli.output import note, print_notices
from studio.engine.request import ReplayRequest
from studio.hosts.registry import HOSTS, counter_of, host_of
from studio.lore.chat import Transcript
from studio.lore.features import Feature
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.workflows.files.sources import Sources, choose_profile, read_sources
from studio.workflows.simulate.source_replay import find_chat, request_from_sources

if TYPE_CHECKING:
    from studio.workflows.sillytavern.user_folder import FolderChat


class ChatSetup(NamedTuple):
    sources: Sources
    transcript: Transcript
    request: ReplayRequest
    is_user_folder: bool


def set_up_chat(
    paths: tuple[Path, ...],
    chat: Path,
    *,
    profile_name: str | None = None,
    settings: Path | None = None,
    user: str | None = None,
    char: str | None = None,
    tiers: Sequence[tuple[Tier, Path]] = (),
    untrusted: bool = False,
    **overrides: Any,
) -> ChatSetup:
    """It takes the options that were given. `overrides` are fields of the profile."""
    if own := _read_user_folder(paths, chat):
        sources, transcript, usual = read_sources((), tiers, own.sources), own.transcript, own.profile
        if own.is_tokenizer_guessed and "tokenizer" not in overrides:
            note(
                "The settings do not say which tokenizer to use, "
                f"so {usual.tokenizer} is a guess. See --tokenizer."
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
        note("No lorebook is used in this replay.")
    return ChatSetup(sources, transcript, request, own is not None)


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
