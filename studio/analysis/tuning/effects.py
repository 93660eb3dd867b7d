"""What is won and lost between two trials, in figures and in sentences."""

from collections import Counter
from collections.abc import Collection

from studio.analysis.tuning.goals import Effect, EntryShift
from studio.analysis.tuning.trials import Bench, Trial
from studio.common.english import counted, quoted

_MOST_NAMED = 3


def effect_of(bench: Bench, before: Trial, after: Trial, first: Collection[str] = ()) -> Effect:
    """The entries whose ids are in `first` are named before the others."""
    gained, cut, dropped, tokens = Counter[str](), Counter[str](), Counter[str](), 0
    for case in range(len(bench.cases)):
        old, new = before.on(case), after.on(case)
        for turn, (was, now) in enumerate(zip(old.fired, new.fired, strict=True)):
            if was is not now and was != now:
                gained.update(sorted(now - was))
                cut.update(sorted(by_budget := (was - now).intersection(new.cut_on(turn))))
                dropped.update(sorted(was - now - by_budget))
                tokens += new.replay.summaries[turn].tokens - old.replay.summaries[turn].tokens
    shifts = [
        EntryShift(each, bench.entries[each].label, gained[each], cut[each], dropped[each])
        for each in gained + cut + dropped
    ]
    shifts.sort(
        key=lambda each: (each.entry_id not in first, -each.gained - each.cut - each.dropped, each.label)
    )
    changed = [each for each in bench.wishes if before.holds(each) != after.holds(each)]
    mended = tuple(each.wish.id for each in changed if after.holds(each))
    broken = tuple(each.wish.id for each in changed if not after.holds(each))

    won = [f"It meets {counted(len(mended), 'expectation')}."] * bool(mended)
    won += _named(shifts, "gained", "{} would fire on {} more.", "{} would fire more often.")
    won += [f"It saves {counted(-tokens, 'token')} in all."] * (tokens < 0)
    lost = [f"It breaks {counted(len(broken), 'expectation')}."] * bool(broken)
    lost += _named(shifts, "cut", "{} would be cut on {}.", "{} would be cut on some turns.")
    lost += _named(shifts, "dropped", "{} would no longer fire on {}.", "{} would fire less often.")
    lost += [f"It uses {counted(tokens, 'more token')} in all."] * (tokens > 0)
    return Effect(
        mended=mended, broken=broken, shifts=tuple(shifts), tokens=tokens, won=(*won,), lost=(*lost,)
    )


def _named(shifts: list[EntryShift], count: str, of_one: str, of_the_rest: str) -> list[str]:
    found = [each for each in shifts if getattr(each, count)]
    named = found if len(found) <= _MOST_NAMED + 1 else found[:_MOST_NAMED]
    sentences = [of_one.format(quoted(each.label), counted(getattr(each, count), "turn")) for each in named]
    return sentences + [of_the_rest.format(f"{len(found) - len(named):,} other entries")] * (named != found)
