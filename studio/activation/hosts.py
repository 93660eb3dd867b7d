"""The hosts that can replay a chat."""

from collections.abc import Callable

from studio.activation.comparison import counter_of
from studio.activation.replay import Replay
from studio.activation.request import ReplayRequest
from studio.activation.runtime import Runtime
from studio.activation.sillytavern.host import SillyTavernReplay
from studio.activation.terva.host import TervaReplay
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
