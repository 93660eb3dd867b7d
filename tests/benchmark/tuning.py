"""How much damage the tuner undoes, and how quickly."""

import statistics
import time
from collections import Counter

from studio.worker.client import Worker
from studio.workflows.tune.jobs import Tune
from tests.benchmark.measuring import report, scenario
from tests.support.damage import DAMAGES, Damaged

SEEDS = 5


def _tuned(worker, goals):
    """Also returns the seconds until the first proposal, and until the end."""
    started, first, handle = time.perf_counter(), None, worker.submit(Tune(goals))
    while not handle.step():
        first = first or (handle.partial.proposals and time.perf_counter() - started)
    return handle.result(), first, time.perf_counter() - started


def mending_damage():
    # So tight that entries which the chat names are cut, since only then does order matter.
    sound = scenario("1000x200 cl100k_base", max_context=3600)
    mixes = {kind: [kind] * 4 for kind in DAMAGES} | {"all six together": list(DAMAGES) * 2}
    with Worker() as worker:
        for name, kinds in mixes.items():
            sums = Counter()
            for seed in range(SEEDS):
                damaged = Damaged(sound, seed, kinds)
                tuning = worker.run(Tune(damaged.goals(20)))
                before, after = damaged.wrong_on_the_unseen_chat(tuning)
                sums.update(failing=tuning.failing, unmet=len(tuning.unmet), before=before, after=after)
            mended, undone = sums["failing"] - sums["unmet"], sums["before"] - sums["after"]
            figure = f"{mended} of {sums['failing']} mended; {undone:,} of {sums['before']:,} undone"
            report(f"Tuning after {name}", figure)


def twenty_failing():
    """Each run starts its own process, as the window does."""
    firsts, wholes = [], []
    for seed in range(SEEDS):
        goals = Damaged(scenario("1000x200 cl100k_base"), seed, list(DAMAGES) * 2, 200, 60).goals(20)
        with Worker() as worker:
            _, first, whole = _tuned(worker, goals)
        firsts.append(first)
        wholes.append(whole)
    for name, times in (("first proposal", firsts), ("whole search", wholes)):
        figure = f"{statistics.median(times):.2f} s ({max(times):.2f})"
        report(f"The tuner's {name}, 1,000 × 200 with 20 failing expectations", figure)
