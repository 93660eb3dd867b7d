"""Small pieces of English that messages share."""

import re
from collections.abc import Sequence

_LONGEST_NAME = 48


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def shortened(name: str) -> str:
    return one_line(name, _LONGEST_NAME)


def quoted(text: str) -> str:
    return f"“{shortened(text) or ' ' * bool(text)}”"


def figure(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def counted(amount: float, one: str, many: str = "") -> str:
    many = many or re.sub(r"(?<=[^aeiou])y$", "ie", one) + "s"
    return f"{figure(amount)} {one if amount == 1 else many}"


def listed(names: Sequence[str], conjunction: str = "and", most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} {conjunction} {len(names) - most:,} more"
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)
