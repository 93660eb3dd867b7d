"""The ways to turn one verdict round, each with its effect on the chat."""

from studio.analysis.tuning.effects import effect_of
from studio.analysis.tuning.goals import Case, Proposal
from studio.analysis.tuning.proposals import proposal_of
from studio.analysis.tuning.scene import BY_HAND
from studio.analysis.tuning.search import Search
from studio.analysis.tuning.trials import Bench, Replayer, firing
from studio.engine.replay import Replay
from studio.lore.fields import DELAY, ORDER, PRIORITY

MOST_REMEDIES = 3
_TRIES = 30


def remedies(case: Case, replay: Replay, entry_id: str, turn: int, replayer: Replayer) -> list[Proposal]:
    """Makes an entry fire on a turn where it does not, or the reverse. The simplest comes first."""
    bench = Bench([case], replayer, replay)
    fires = entry_id not in bench.original.on(0).fired[turn]
    wish = firing(entry_id, 0, turn, fires=fires)
    found: dict[frozenset[tuple[str, str]], Proposal] = {}
    for path in Search(bench).paths(bench.original, wish, (), BY_HAND + 1, _TRIES):
        effect = effect_of(bench, bench.original, path.trial, [entry_id])
        proposal = proposal_of(bench, path.moves, effect)
        # Another value for the same field is no other remedy, and nor is a longer way to the same end.
        touched = frozenset((key, name) for key, new in proposal.values.items() for name in new)
        # To have an entry cut or delayed stops it on this one turn, and on no turn like it.
        is_makeshift = not fires and any(
            name in (ORDER.name, PRIORITY.name, DELAY.name) for _, name in touched
        )
        if not (is_makeshift or any(each <= touched for each in found)):
            found[touched] = proposal
        if len(found) == MOST_REMEDIES:
            break
    return list(found.values())
