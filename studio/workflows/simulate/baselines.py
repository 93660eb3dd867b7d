"""What the present replay can be compared with."""

from dataclasses import dataclass, replace

from studio.common.english import one_line
from studio.engine.request import ReplayRequest
from studio.hosts.registry import HOSTS
from studio.lore.book import Book
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.project.records import Snapshot
from studio.workflows.history.snapshots import snapshots_of
from studio.workflows.simulate.default_prompts import with_default_prompts
from studio.workflows.simulate.simulation import profiles

PROPOSALS = "proposals"  # the id of the baseline that has the tuner's ticked proposals


@dataclass(frozen=True)
class Baseline:
    id: str
    name: str
    label: str  # among the others
    profile: Profile
    snapshot: Snapshot | None = None


def baselines(library: Library, present: Profile, *, has_proposals: bool = False) -> list[Baseline]:
    """The proposals, snapshots, the other profiles, and each other host as it comes."""
    found = [
        Baseline(PROPOSALS, "With the proposals", "Tuner: the ticked proposals", present)
    ] * has_proposals
    found += [
        Baseline(each.id, each.name, _snapshot_label(library, each), present, each)
        for each in snapshots_of(library)
    ]
    found += [
        Baseline(each.id, each.name, f"Profile: {each.name}", each)
        for each in profiles(library)
        if each.id != present.id
    ]
    for name, host in HOSTS.items():
        if name != present.host:
            fresh = Profile(id=f"host:{name}", host=name, context=present.context, seed=present.seed)
            found.append(Baseline(fresh.id, host.label, f"Host: {host.label}, with its defaults", fresh))
    return found


def under_profile(request: ReplayRequest, profile: Profile, tokenizer: str) -> ReplayRequest:
    return replace(request, profile=with_default_prompts(replace(profile, tokenizer=tokenizer)))


def _snapshot_label(library: Library, snapshot: Snapshot) -> str:
    book = library.get(Book, snapshot.book_id)
    return f"Snapshot: {one_line(snapshot.name, 60)} · {one_line(book.name, 60)}"
