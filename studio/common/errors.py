"""What the core tells a front: errors that stop the work, and notices that do not."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath

_MOST_NAMED = 200  # past this a fault is the whole book’s, and more names tell nothing
_FEW = 8  # of a notice that tells of no fault


class StudioError(Exception):
    """A failure the user can act on. Its text is a whole message, shown as it is."""


class UnrelatedFile(StudioError):
    """A sound file that is simply no lorebook, card or chat."""


class NoticeKind(StrEnum):
    REPAIR = "repair"  # the input was repaired
    LOSS = "loss"  # the target cannot hold something, or will read it differently
    INFO = "info"


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    kind: NoticeKind = NoticeKind.INFO
    entries: tuple[str, ...] = ()  # labels of the entries concerned

    def __str__(self) -> str:
        return self.naming(_FEW if self.kind is NoticeKind.INFO else _MOST_NAMED)

    def naming(self, most: int) -> str:
        if not self.entries:
            return self.text
        named = ", ".join(f"“{label}”" for label in self.entries[:most])
        rest = len(self.entries) - most
        return f"{self.text} ({named}{f' and {rest:,} more' if rest > 0 else ''})"


def shown_name(path: PurePath) -> str:
    """Returns what a message calls a file or folder. “.” and “/” have no name."""
    return path.name or str(path)
