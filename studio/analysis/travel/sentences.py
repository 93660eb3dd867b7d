"""Says in one sentence why an entry fires on one host and not on another."""

from collections.abc import Sequence
from typing import NamedTuple

from studio.analysis.comparison import reason_on
from studio.common.english import quoted
from studio.engine.host import Host
from studio.engine.replay import Replay
from studio.engine.results import Detail, Explanation
from studio.hosts.registry import host_of
from studio.lore.features import Feature

_MOST_TRIED = 3  # turns, in search of one with a telling verdict
_VAGUE = ("no-match", "too-long-ago")
# By a verdict's reason: what a host needs to give it, and what to say of one that cannot.
_RULES = {
    "secondary-keys": (Feature.SECONDARY_KEYS, "{} ignores its secondary keys."),
    "letter-case": (Feature.LETTER_CASE, "{} matches its keys in any letter case."),
    "probability": (Feature.CHANCE, "{} ignores its chance, so every match fires it."),
    "delay": (Feature.DELAY, "{} ignores its delay."),
    "cooldown": (Feature.TIMERS, "{} ignores its cooldown."),
    "sticky": (Feature.TIMERS, "It is sticky, and {} does not keep it on."),
    "group": (Feature.GROUPS, "{} has no groups, so it fires beside the other members."),
    "character-filter": (Feature.FILTERS, "{} ignores its character filter."),
    "generation-kind": (Feature.FILTERS, "{} ignores its filter on the kind of generation."),
    "awaits-recursion": (Feature.WAITING_FOR_RECURSION, "{} does not make it wait for recursion."),
    "similarity": (Feature.VECTORS, "It fires by similarity, and {} goes only by keys."),
    "constant": (Feature.ALWAYS_ON, "{} has no constant entries, so only a key can fire it."),
}


class Sides(NamedTuple):
    """One turn, on the host where an entry fires and on the one where it does not."""

    firing: Replay
    firing_turn: int
    quiet: Replay
    quiet_turn: int

    @property
    def firing_host(self) -> Host:
        return host_of(self.firing.request.profile)

    @property
    def quiet_host(self) -> Host:
        return host_of(self.quiet.request.profile)


def lacking_rule(entry_id: str, sides: Sides) -> str:
    """Returns a sentence if the entry is stopped by a rule that the other host does not have."""
    return _lack(reason_on(sides.quiet, entry_id, sides.quiet_turn), sides.firing_host)


def rule_sentence(entry_id: str, cases: Sequence[Sides]) -> tuple[int, str]:
    """Also returns which of the cases it is about."""
    first = ""
    for at, sides in enumerate(cases[:_MOST_TRIED]):
        host, fired = sides.quiet_host, reason_on(sides.firing, entry_id, sides.firing_turn)
        if sentence := _lack(fired, host) or _without_feeder(fired, sides):
            return at, sentence
        missed = reason_on(sides.quiet, entry_id, sides.quiet_turn)
        if missed.reason not in _VAGUE:
            return at, _lack(missed, sides.firing_host) or _in(host, missed)
        if fired.key and missed.reason == "no-match":
            first = first or _found_only_there(fired.key, fired, sides)
        first = first or _in(host, missed)
    return 0, first


def _lack(verdict: Explanation, other: Host) -> str:
    rule = _RULES.get("group" if verdict.reason.startswith("group-") else verdict.reason)
    return rule[1].format(other.label) if rule and rule[0] not in other.features else ""


def _without_feeder(fired: Explanation, sides: Sides) -> str:
    if not (feeder := _feeder(fired, sides)):
        return ""
    host, quiet = sides.quiet_host.label, sides.quiet
    if not quiet.lore_on(sides.quiet_turn).is_recursive:
        return f"The text of {feeder} fires it, and there is no recursion in {host}."
    if quiet.row_of(fired.feeder_id) not in quiet.fired(sides.quiet_turn):
        return f"The text of {feeder} fires it, and that entry does not fire in {host}."
    return ""


def _feeder(fired: Explanation, sides: Sides) -> str:
    """Names the entry in whose text the key matched, if it was in one."""
    row = sides.firing.row_of(fired.feeder_id)
    return "" if row is None else quoted(sides.firing.rows[row].entry.label)


def _found_only_there(key: str, fired: Explanation, sides: Sides) -> str:
    firing, quiet = sides.firing_host.label, sides.quiet_host.label
    if feeder := _feeder(fired, sides):
        return f"{firing} finds {quoted(key)} in the text of {feeder}, and {quiet} does not."
    row = sides.firing.row_of(fired.entry_id)
    if row is not None and not sides.firing.describe(row, sides.firing_turn, Detail.MARKS).marks:
        return f"{firing} finds {quoted(key)} outside the messages, such as in a name, and {quiet} does not."
    return f"{firing} finds {quoted(key)} in the chat, and {quiet} does not."


def _in(host: Host, verdict: Explanation) -> str:
    return (
        f"{verdict.sentence}." if host.label in verdict.sentence else f"In {host.label}: {verdict.sentence}."
    )
