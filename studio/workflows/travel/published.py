"""The hosts that a project is published for, and the profile under which each is tried."""

from collections.abc import Iterable
from dataclasses import replace

from studio.common.english import listed
from studio.hosts.registry import HOSTS, host_named
from studio.lore.profile import Profile
from studio.project.edit import Change, Edit, subject_of
from studio.project.library import Library
from studio.project.records import PUBLISHED_FOR, FileLink, Preference
from studio.workflows.travel.deliveries import deliveries


def published_hosts(library: Library) -> list[str]:
    """Leaves out a host that only a later release knows."""
    return [name for name in HOSTS if name in (library.preference(PUBLISHED_FOR) or ())]


def suggested_hosts(library: Library) -> list[str]:
    """Lists the hosts that books were exported for, and that the project does not name yet."""
    return [name for name in HOSTS if name not in published_hosts(library) and deliveries(library, name)]


def publish_for(library: Library, hosts: Iterable[str], *, is_on: bool) -> Edit:
    before = set(library.preference(PUBLISHED_FOR) or ())
    after = before.union(hosts) if is_on else before.difference(hosts)
    return Edit("choose the hosts", [Preference(id=PUBLISHED_FOR, value=sorted(after))])


def changes_hosts(library: Library, change: Change) -> bool:
    """An export counts too, since it can change which kind of file a host is given."""
    is_export = change.touches(FileLink) and bool(published_hosts(library))
    return is_export or any(subject_of(pair).id == PUBLISHED_FOR for pair in change.pairs)


def labels_in_use(library: Library, present: Profile) -> str:
    """Lists the present host, and those that the project is published for."""
    names = dict.fromkeys([present.host, *published_hosts(library)])
    return listed([host_named(name).label for name in names], most=len(names))


def profile_for(library: Library, present: Profile, host: str) -> Profile:
    """Returns the project's own profile for a host, or else the present one with that host's budget.

    Either counts tokens as the present one does, so that nothing has to be downloaded.
    """
    if host == present.host:
        return present
    own = next((each for each in library.all(Profile) if each.host == host), None)
    profile = own or replace(present, id=f"host:{host}", name=HOSTS[host].label, host=host, budget=None)
    for delivery in deliveries(library, host):
        profile = delivery.applied_to(profile)
    return replace(profile, tokenizer=present.tokenizer)


def other_profiles(library: Library, present: Profile) -> tuple[Profile, ...]:
    """Returns one for each host that the project is published for, except the present one."""
    return tuple(
        profile_for(library, present, host) for host in published_hosts(library) if host != present.host
    )
