"""The columns that the entry table can show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from studio.common.english import one_line
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.project.library import Library
from studio.ui.widgets.field_editors import options_for

NUMERIC_KINDS = (Kind.NUMBER, Kind.OPTIONAL_NUMBER, Kind.LEVEL)
USUAL = ("title", "keys", "on", "constant", "order", "position", "tokens")
_WIDTHS = {Kind.LINE: 150, Kind.TEXT: 360, Kind.KEYS: 260, Kind.CHOICE: 170}


@dataclass(frozen=True)
class Column:
    name: str  # as the project remembers it
    heading: str
    text: Callable[[Entry], str]
    sort_key: Callable[[Entry], Any]
    field: Field[Any] | None = None  # what editing it changes
    is_numeric: bool = False
    width: int = 60

    @property
    def is_switch(self) -> bool:
        return self.field is not None and self.field.kind is Kind.SWITCH

    def is_ticked(self, entry: Entry) -> bool:
        assert self.field is not None
        return bool(entry.get(self.field)) != (self.field is fields.DISABLED)


def all_columns(
    library: Library, counts: Callable[[], Mapping[str, int]], figure: Callable[[Entry], str]
) -> dict[str, Column]:
    def place(entry: Entry) -> str:
        lorebook = library.lorebook(entry.book_id)
        return " › ".join([lorebook.book.name, *(folder.name for folder in lorebook.folder_path(entry))])

    columns = [
        Column(
            "title",
            "Title",
            lambda entry: entry.label,
            lambda entry: entry.label.casefold(),
            fields.TITLE,
            width=270,
        ),
        _field_column(fields.KEYS),
        _field_column(fields.CONTENT),
        Column("on", "On", lambda _: "", lambda entry: entry.get(fields.DISABLED), fields.DISABLED, width=44),
        _field_column(fields.CONSTANT),
        *(_field_column(field) for field in fields.ENTRY_FIELDS if field.section),
        Column("place", "Book and folder", place, lambda entry: place(entry).casefold(), width=200),
        Column(
            "uid",
            "UID",
            lambda entry: str(entry.uid),
            lambda entry: (len(str(entry.uid)), str(entry.uid)),
            None,
            True,
        ),
        Column("tokens", "Tokens", figure, lambda entry: counts().get(entry.id, 0), None, True),
    ]
    return {column.name: column for column in columns}


def _field_column(field: Field[Any]) -> Column:
    def text(entry: Entry) -> str:
        return _shown(field, entry.get(field))

    def sort_key(entry: Entry) -> Any:
        if field.kind in (*NUMERIC_KINDS, Kind.SWITCH):
            return entry.get(field) is not None, entry.get(field) or 0
        return text(entry).casefold()

    return Column(
        field.name,
        field.label,
        text,
        sort_key,
        field,
        field.kind in NUMERIC_KINDS,
        _WIDTHS.get(field.kind, 60),
    )


def _shown(field: Field[Any], value: Any) -> str:
    if field.kind is Kind.CHOICE or (field.kind is Kind.OVERRIDE and value is not None):
        return dict(options_for(field, value))[value]
    if value is None or field.kind is Kind.SWITCH:
        return ""
    if field.kind is Kind.CHARACTER_FILTER:
        names = ", ".join(map(str, [*(value.get("names") or ()), *(value.get("tags") or ())]))
        return f"not {names}" if names and value.get("isExclude") else names
    if field.kind in NUMERIC_KINDS:
        return f"{value:.10g}"
    return one_line(value if isinstance(value, str) else ", ".join(value))
