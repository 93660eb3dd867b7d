"""Says why a wish could not be met."""

from studio.analysis.tuning.scene import BY_HAND
from studio.analysis.tuning.search import Search
from studio.analysis.tuning.trials import Placed, Trial
from studio.common.english import counted
from studio.engine.results import Detail

NO_TURN = "The chat has no turn after that message."
_TRIES = 12


def why_not(search: Search, trial: Trial, placed: Placed) -> str:
    if search.is_contradicted(placed):
        return "Another test asks for the opposite on the same turn."
    if (scene := search.scene(trial, placed)) is None:
        return "The entry’s book is not used on that turn."
    summary = scene.replay.summaries[placed.turn]
    if placed.wish.tokens is not None:
        return f"The turn takes {counted(summary.tokens, 'token')}, and no small change saves enough."
    verdict = scene.replay.describe(scene.row, placed.turn, Detail.SENTENCE)
    if placed.wish.fires and summary.is_limited and summary.budget <= verdict.tokens:
        return (
            f"Its text takes {counted(verdict.tokens, 'token')}, and the whole budget is {summary.budget:,}."
        )
    if not search.may_change(scene.entry):
        return f"{verdict.sentence}. It is in a book that is not being tuned."
    path = next(search.paths(trial, placed, (), BY_HAND - 1, _TRIES), None)
    if path is None:
        return f"{verdict.sentence}. No small change to keys or rules helps here."
    if broken := path.trial.broken(trial.held()):
        others = counted(len({each.wish.id for each in broken}), "other test")
        return f"{verdict.sentence}. The nearest change would break {others}: {path.moves[0].title}."
    return (
        f"{verdict.sentence}. The nearest change gives worse results with other seeds: {path.moves[0].title}."
    )
