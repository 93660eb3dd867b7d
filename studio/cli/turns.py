"""A replay's turns as text."""

from typing import Any

from studio.cli.output import note, print_table
from studio.lore.profile import Profile


def print_turns(turns: list[dict[str, Any]], profile: Profile) -> None:
    from studio.common.english import counted, one_line
    from studio.hosts.registry import counter_of
    from studio.tokens.catalog import is_estimate
    from studio.workflows.wording import token_figure

    estimated = is_estimate(counter_of(profile))
    if not turns:
        note("The chat has no turn: no reply follows any of its messages.")
    for number, turn in enumerate(turns, 1):
        used = f"{token_figure(turn['tokens'], estimated=estimated)} {_against_budget(turn)}"
        print(f"Turn {number}, after {counted(turn['messages'], 'message')}: {used}")
        rows = []
        for each in turn["verdicts"]:
            tokens = token_figure(each["tokens"], estimated=estimated)
            rows.append((each["outcome"], one_line(each["title"], 40), tokens, each["why"]))
        for name, layer in turn.get("layers", {}).items():
            tokens = token_figure(layer["tokens"], estimated=is_estimate(profile.tokenizer))
            fate = f"{layer['kept']:,} kept and {layer['dropped']:,} dropped, within {layer['budget']:,}"
            rows.append(("story", name, tokens, fate))
        print_table(rows, right=(2,), indent="  ")


def _against_budget(turn: dict[str, Any]) -> str:
    overflow = ", budget reached" if turn["overflowed"] else ""
    if "prefix_tokens" not in turn:
        return f"of {turn['budget']:,} tokens{overflow}"
    limit = f"of {turn['budget']:,} " if turn["budget"] else ""
    return f"{limit}tokens in the tail, ≈{turn['prefix_tokens']:,} in the cached prefix{overflow}"
