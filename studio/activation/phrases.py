"""Small pieces of English that explanations share."""

from collections.abc import Sequence

_LONGEST_NAME = 48


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…"


def quoted(text: str) -> str:
    return f"“{shortened(text) or ' ' * bool(text)}”"


def figure(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def counted(amount: float, noun: str) -> str:
    return f"{figure(amount)} {noun}{'' if amount == 1 else 's'}"


def listed(names: Sequence[str], conjunction: str = "and", most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} {conjunction} {len(names) - most:,} more"
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)
