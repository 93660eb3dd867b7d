"""Prints a replay's turns for people."""

from typing import TYPE_CHECKING, Any

from studio.cli.output import note, print_table, printable

if TYPE_CHECKING:
    from studio.cli.replaying import Replayed


def print_turns(replayed: "Replayed") -> None:
    from studio.common.english import counted, one_line
    from studio.hosts.registry import counter_of
    from studio.tokens.catalog import is_estimate
    from studio.workflows.wording import token_figure

    turns, profile = replayed.turns, replayed.request.profile
    estimated = is_estimate(counter_of(profile))
    if not turns:
        note("The chat has no turn: no reply follows any of its messages.")
    for number, (turn, summary) in enumerate(zip(turns, replayed.overview.turns, strict=True), 1):
        used = f"{token_figure(turn['tokens'], estimated=estimated)} {_against_budget(turn)}"
        kind = summary.kind if summary.kind != "normal" else ""
        speaker = one_line(summary.speaker, 40) if len(replayed.request.cards) > 1 else ""
        about = printable(f" ({', '.join(filter(None, (kind, speaker)))})") if kind or speaker else ""
        print(f"Turn {number}{about}, after {counted(turn['messages'], 'message')}: {used}")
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
