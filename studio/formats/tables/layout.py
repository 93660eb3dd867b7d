"""The columns by which a kind of table is known."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from studio.formats.tables.cell_values import plain_name

_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*\*?$|^(?:extensions|data)\.")


@dataclass(frozen=True)
class Layout:
    """What a kind of table looks like."""

    # Each column's headers, the surest first. Where two columns want one header, the earlier gets it.
    columns: Mapping[str, Sequence[str]]
    is_enough: Callable[[Collection[str]], bool]  # whether a row with these columns is the header row

    def places_in(self, cells: Sequence[str]) -> dict[str, int]:
        free: dict[str, int] = {}
        for place, cell in enumerate(cells):
            free.setdefault(self.name_in(cell), place)
        places = {}
        for column, names in self._names.items():
            if found := next((name for name in names if name in free), None):
                places[column] = free.pop(found)
        return places

    def name_in(self, header: str) -> str:
        """Reads a header without its remark: “Keys (comma-separated)” is “keys”."""
        return plain_name(_ASIDE.sub("", header[:200]))

    def knows(self, header: str) -> bool:
        return 0 < len(header) <= 80 and self.name_in(header) in self._all_names

    @cached_property
    def _all_names(self) -> set[str]:
        return {name for names in self._names.values() for name in names}

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {column: list(filter(None, map(plain_name, names))) for column, names in self.columns.items()}
