"""What is won and lost between two trials, in figures and in sentences."""

from collections import Counter
from collections.abc import Collection

from studio.analysis.tuning.goals import Effect, EntryShift
from studio.analysis.tuning.trials import Bench, Trial
from studio.common.english import counted, quoted

_MOST_NAMED = 2


def effect_of(
    bench: Bench, before: Trial, after: Trial, first: Collection[str] = (), starred: Collection[str] = ()
) -> Effect:
    """The changed entries are told of `first`. Then come the starred, and those that the chat names."""
    gained, cut, dropped, missed, tokens = Counter[str](), Counter[str](), Counter[str](), Counter[str](), 0
    matter = {*first, *starred}
    for case, naming in enumerate(bench.namings):
        if bench.cases[case].is_repeat:
            continue
        old, new = before.on(case), after.on(case)
        for turn, (was, now) in enumerate(zip(old.fired, new.fired, strict=True)):
            if was is not now and was != now:
                by_budget, named = (was - now).intersection(new.cut_on(turn)), naming.on_turn(turn)
                # Where nothing names a changed entry, keeping it out is the change's purpose.
                by_budget -= set(first).difference(named, starred)
                gained.update(now - was)
                cut.update(by_budget)
                dropped.update(was - now - by_budget)
                missed.update((was - now - by_budget).intersection(named))
                matter.update((was ^ now).intersection(named))
                tokens += new.replay.summaries[turn].tokens - old.replay.summaries[turn].tokens
    turns = gained + cut + dropped
    ids = sorted(
        turns,
        key=lambda each: (each not in first, each not in matter, -turns[each], bench.entries[each].label),
    )
    shifts = [
        EntryShift(each, bench.entries[each].label, gained[each], cut[each], dropped[each]) for each in ids
    ]
    changed = [each for each in bench.wishes if before.holds(each) != after.holds(each)]
    mended = tuple(dict.fromkeys(each.wish.id for each in changed if after.holds(each)))
    broken = tuple(dict.fromkeys(each.wish.id for each in changed if not after.holds(each)))

    won = [f"It fixes {counted(len(mended), 'test')}."] * bool(mended)
    own, notable = ([each for each in shifts if each.entry_id in among] for among in (first, matter))
    won += _named(
        notable, gained, "{} would fire on {}.", "{:,} other entries would fire more often.", "more turn"
    )
    won += _named(
        own,
        dropped - missed,
        "{} would not fire on {} where it is not named.",
        "{:,} other entries would fire less often.",
    )
    won += [f"It saves {counted(-tokens, 'token')} in all."] * (tokens < 0)
    lost = [f"It breaks {counted(len(broken), 'test')}."] * bool(broken)
    lost += _named(shifts, cut, "{} would be cut on {}.", "{:,} other entries would be cut on some turns.")
    lost += _named(
        shifts, missed, "{} would miss {} where it is named.", "{:,} other entries would miss some turns."
    )
    lost += [f"It uses {counted(tokens, 'more token')} in all."] * (tokens > 0)
    return Effect(
        mended=mended, broken=broken, shifts=tuple(shifts), tokens=tokens, won=(*won,), lost=(*lost,)
    )


def _named(
    shifts: list[EntryShift], turns: Counter[str], of_one: str, of_the_rest: str, unit: str = "turn"
) -> list[str]:
    found = [each for each in shifts if turns[each.entry_id]]
    named = found if len(found) <= _MOST_NAMED + 1 else found[:_MOST_NAMED]
    sentences = [of_one.format(quoted(each.label), counted(turns[each.entry_id], unit)) for each in named]
    return sentences + [of_the_rest.format(len(found) - len(named))] * (named != found)
