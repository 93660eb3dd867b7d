"""The hosts. Everything outside this package reaches one through here."""

from studio.common.errors import StudioError
from studio.engine.host import Host
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.agnai.host import Agnai
from studio.hosts.risuai.host import RisuAI
from studio.hosts.sillytavern.host import SillyTavern
from studio.hosts.terva.host import Terva
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.tokens.catalog import load_tokenizer

HOSTS: dict[str, Host] = {host.name: host for host in (SillyTavern(), Terva(), RisuAI(), Agnai())}


def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise StudioError(f"There is no host “{name}” in this release. The hosts: {', '.join(HOSTS)}.")
    return HOSTS[name]


def host_of(profile: Profile) -> Host:
    return host_named(profile.host)


def host_of_tier(tier: Tier) -> Host:
    """Returns the first host that has this tier among its own."""
    return next(host for host in HOSTS.values() if tier in host.tiers)


def wanted_tokenizer(profile: Profile) -> str:
    """Returns the tokenizer to get ready for a profile, or an empty text for the best one at hand."""
    return profile.tokenizer or host_of(profile).fixed_tokenizer


def counter_of(profile: Profile) -> str:
    """Returns the tokenizer that really counts a replay's tokens."""
    return host_of(profile).fixed_tokenizer or profile.tokenizer


def run_replay(
    request: ReplayRequest, runtime: Runtime | None = None, earlier: Replay | None = None
) -> Replay:
    """Replays in this process, where nothing stops a runaway regex. The program uses the worker.

    Of an `earlier` replay, as much is used again as the host can. That one stays as it is.
    """
    edited = request.edits_since(earlier.request) if earlier else None
    if earlier and edited is not None and (replay := earlier.after_edits(request, edited)):
        return replay
    tokenizer = load_tokenizer(counter_of(request.profile))
    return host_of(request.profile).replay(request, tokenizer, runtime or Runtime())
