"""The hosts that can replay a chat."""

from collections.abc import Callable

from studio.analysis.comparison import counter_of
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.host import SillyTavernReplay
from studio.hosts.terva.host import TervaReplay
from studio.lore.profile import Host
from studio.tokens.catalog import load_tokenizer
from studio.tokens.tokenizer import Tokenizer

_HOSTS: dict[Host, Callable[[ReplayRequest, Tokenizer, Runtime], Replay]] = {
    Host.SILLYTAVERN: SillyTavernReplay,
    Host.TERVA: TervaReplay,
}


def run_replay(request: ReplayRequest, runtime: Runtime | None = None) -> Replay:
    """Replays in this process, where nothing stops a runaway regex. Fronts use the worker."""
    tokenizer = load_tokenizer(counter_of(request.profile))
    return _HOSTS[request.profile.host](request, tokenizer, runtime or Runtime())
