"""Turns a block of example dialogue into messages."""

from collections.abc import Iterator, Sequence

from studio.engine.javascript.values import trim


def example_messages(
    block: str, user: str, character: str, members: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Yields a name and a text for each run of one side's lines. Only a group's texts say who speaks."""
    lines: list[str] = []
    side = None

    def message() -> tuple[str, str]:
        speaker = user if side == "user" else character
        text = trim("\n".join(lines).replace(f"{speaker}:", "", 1))
        lines.clear()
        return f"example_{side}", f"{speaker}: {text}" if members else text

    others = tuple(f"{name}:" for name in (character, *members))
    for line in block.split("\n"):
        starts = "user" if line.startswith(f"{user}:") else "assistant" if line.startswith(others) else side
        if side and starts != side:
            yield message()
        if line.startswith(others) and not line.startswith(others[0]):
            character = line.partition(":")[0]
        side = starts
        lines.append(line)
    if side:
        yield message()
