"""What a project asks of the tuner, and the edits that its proposals make."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace

from studio.analysis.tuning.goals import Case, Proposal, Values, Wish, changed_entries, entries_of
from studio.common.english import counted
from studio.engine.request import ReplayRequest
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import STARS, Claim, Expectation, Preference
from studio.workflows.simulate.baselines import under_profile
from studio.workflows.simulate.expectations import batches, is_about_a_layer
from studio.workflows.simulate.simulation import ResolvedSetup, SimulationChoices, request_for, resolve_setup


def starred(library: Library) -> frozenset[str]:
    return frozenset(library.preference(STARS) or ())


def star(library: Library, entry_ids: Iterable[str], *, is_on: bool) -> Edit:
    stars = starred(library).union(entry_ids) if is_on else starred(library).difference(entry_ids)
    return Edit("star" if is_on else "remove the star", [Preference(id=STARS, value=sorted(stars))])


def wish_of(expectation: Expectation) -> Wish:
    return Wish(
        id=expectation.id,
        message_id=expectation.message_id,
        entry_id=expectation.entry_id or "",
        fires=expectation.claim is not Claim.DOES_NOT_FIRE,
        tokens=expectation.tokens if expectation.claim is Claim.STAYS_UNDER else None,
    )


def _wishes(library: Library, tests: Sequence[Expectation]) -> tuple[Wish, ...]:
    """No change to the lore can put a line in a story's layer."""
    return tuple(wish_of(each) for each in tests if not is_about_a_layer(library, each))


def wishes_under(library: Library, present: ResolvedSetup) -> tuple[Wish, ...]:
    tests = (batch.expectations for batch in batches(library) if batch.resolved == present)
    return _wishes(library, next(tests, ()))


def project_cases(
    library: Library, present: ResolvedSetup, tokenizer_of: Callable[[Profile], str]
) -> tuple[Case, ...]:
    """Returns the present set-up first, then those that have tests, and then every other chat."""
    wanted: list[tuple[ResolvedSetup, Sequence[Expectation]]] = [(present, ())]
    for batch in batches(library):
        if batch.resolved == present:
            wanted[0] = present, batch.expectations
        elif batch.resolved:
            wanted.append((batch.resolved, batch.expectations))
    covered = {resolved.chat.id for resolved, _ in wanted if resolved.chat}
    for chat in library.all(Chat):
        if chat.id not in covered:
            resolved = resolve_setup(library, SimulationChoices(chat_id=chat.id))
            wanted.append((replace(resolved, profile=present.profile), ()))
    return tuple(
        Case(request_for(library, resolved, tokenizer_of(resolved.profile)), _wishes(library, tests))
        for resolved, tests in wanted
    )


def on_other_hosts(cases: Sequence[Case], profiles_for: Callable[[Profile], Iterable[Profile]]) -> list[Case]:
    """Repeats the cases that have wishes, under each profile that is of another host than their own."""
    return [
        Case(under_profile(case.request, profile, profile.tokenizer), case.wishes, is_repeat=True)
        for case in cases
        for profile in (profiles_for(case.request.profile) if case.wishes else ())
        if profile.host != case.request.profile.host
    ]


def is_current(library: Library, proposal: Proposal) -> bool:
    """Tells whether the fields that it changes are still as they were when it was worked out."""
    return _holds(library, proposal.was)


def is_applied(library: Library, proposal: Proposal) -> bool:
    return _holds(library, proposal.values)


def _holds(library: Library, values: Values) -> bool:
    entries = ((library.find(Entry, entry_id), own) for entry_id, own in values.items())
    return all(entry and all(entry.values.get(name) == own[name] for name in own) for entry, own in entries)


def changes_to(entries: Container[str], proposals: Iterable[Proposal]) -> list[Values]:
    """Returns what the proposals change in these entries. The others may be in books that are left out."""
    return [{key: new for key, new in each.values.items() if key in entries} for each in proposals]


def with_proposals(request: ReplayRequest, proposals: Iterable[Proposal]) -> ReplayRequest:
    entries = entries_of(request)
    return request.with_entries(changed_entries(entries, changes_to(entries, proposals)))


def apply_proposals(library: Library, proposals: Sequence[Proposal]) -> Edit:
    """Leaves out those that are out of date."""
    changes = [each.values for each in proposals if is_current(library, each)]
    entries = {entry_id: library.get(Entry, entry_id) for values in changes for entry_id in values}
    what = counted(len(changes), "proposal")
    return Edit(f"apply {what}", list(changed_entries(entries, changes).values()), done=f"Applied {what}.")


def apply_remedy(library: Library, remedy: Proposal) -> Edit:
    return replace(apply_proposals(library, [remedy]), label="apply the fix", done=f"{remedy.title}: done.")
