"""How an application's lorebook is declared.

An entry there is a row. What a row holds beyond our fields is kept in our extension under the format's name,
and what our fields hold beyond a row is kept in the row's own `extensions`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from studio.formats.books.cleaning import clean
from studio.formats.codec import Format, FormatError
from studio.formats.io.json_text import digest
from studio.lore import fields
from studio.lore.entry import Entry, new_entry_values
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.record import JsonObject

Stated = dict[Field[Any], Any]  # as a row has them; None where it says nothing

# In our extension of a row or of its file.
RULES: Final = "rules"
UNKNOWN_FIELDS: Final = "world_info"
TREE: Final = "tree"
# In what is kept of a row or of its file.
KEPT: Final = "kept"
ABSENT_KEYS: Final = "absent"
COPIES: Final = "copies"
IN_FOLDER: Final = "in_folder"
FOLDER_ROWS: Final = "folders"
KEY_ORDER: Final = "key_order"  # in an entry's `carried`

_DEFAULTS = new_entry_values()


@dataclass(frozen=True)
class AppFolder:
    """A folder as applications have them. Only those that are never written can be inside another."""

    id: Any
    name: str
    enabled: bool = True
    after: int = 0  # how many rows stand before it
    row: JsonObject = field(default_factory=dict)
    parent: Any = None  # the id of the folder that it is in


@dataclass(frozen=True)
class AppFile:
    rows: Sequence[Any]
    app_folders: Sequence[AppFolder] = ()
    root: JsonObject = field(default_factory=dict)  # the file less its rows and folders
    name: Any = None


@dataclass(frozen=True)
class App:
    format: Format
    name: str
    read: Callable[[JsonObject], Stated]
    remarks: Callable[[JsonObject], Iterable[str]] = lambda row: ()
    folder_key: str = ""  # where a row names its folder
    # A row for these values, given what was kept of the old one. None where the format is only read.
    write_row: Callable[[JsonObject, JsonObject], dict[str, Any]] | None = None
    spent: Collection[str] = ()  # without `spell`: the keys that our fields say all of
    twins: Mapping[str, str] = field(default_factory=dict)  # a key, and the one it may be a copy of
    book_keys: Mapping[str, str] = field(default_factory=dict)  # our spelling, and theirs
    # Puts into a written row what is not among the fields that every format has.
    finish_row: Callable[[dict[str, Any], Entry], dict[str, Any]] = lambda row, entry: row
    # An export names each rule that needs another. Its `own` notices may say that one is had only in part.
    features: Feature = Feature.ALWAYS_ON | Feature.SECONDARY_KEYS | Feature.CHANCE

    def values_of(self, row: JsonObject) -> dict[str, Any]:
        stated = self.read(row).items()
        return _DEFAULTS | {each.name: clean(each, raw).value for each, raw in stated if raw is not None}

    def folder_id_of(self, row: JsonObject) -> str:
        return str(row.get(self.folder_key))


def agreeing(base: JsonObject, changes: JsonObject, agrees: Callable[[JsonObject], bool]) -> dict[str, Any]:
    """Returns the base with those changes that still agree with it. The others are out of date."""
    if not changes or agrees({**base, **changes}):
        return {**base, **changes}
    result = dict(base)
    for key, value in changes.items():
        if agrees(result | {key: value}):
            result[key] = value
    return result


def native_tree(
    app_folders: Sequence[AppFolder], folder_ids: Sequence[str]
) -> tuple[list[Any], list[int | None]]:
    """Returns the folders as our extension lists them, and each row's number in that list."""
    numbers = {
        str(app_folder.id): number
        for number, app_folder in reversed(list(enumerate(app_folders, 1)))
        if app_folder.id not in (None, "")
    }
    homes = [numbers.get(each) for each in folder_ids]
    loose_before = [0]
    for home in homes:
        loose_before.append(loose_before[-1] + (home is None))
    folders = [
        {
            "id": at + 1,
            "parent": None if app_folder.parent is None else numbers.get(str(app_folder.parent)),
            "place": at + loose_before[min(app_folder.after, len(homes))],
            "name": app_folder.name,
            "enabled": app_folder.enabled,
        }
        for at, app_folder in enumerate(app_folders)
    ]
    return folders, homes


def tree_digest(folders: Sequence[Any], homes: Sequence[int | None]) -> str:
    """Tells whether the application's own folders have changed since our marks were written."""
    return digest([folders, homes if folders else []])


def folders_by_value(rows: Sequence[Any], key: str) -> list[AppFolder]:
    """Makes a folder for each kind that the rows name, unless all are of one kind."""
    kinds = dict.fromkeys(text_of(row.get(key)) for row in rows if isinstance(row, dict))
    return [AppFolder(kind, kind) for kind in kinds if kind.strip()] if len(kinds) > 1 else []


def rows_at(holder: JsonObject, key: str) -> list[Any]:
    rows = holder.get(key)
    if not isinstance(rows, list | dict | None):
        raise FormatError(f"“{key}” is not a list.")
    return list(rows.values()) if isinstance(rows, dict) else rows or []


def has_row(rows: Any, test: Callable[[JsonObject], bool]) -> bool:
    """Tells whether a list has such a row. A whole entry of ours does not count, whatever else it holds."""
    return isinstance(rows, list) and any(
        isinstance(row, dict)
        and test(row)
        and not ({"keys", "content", "insertion_order"} <= row.keys() or {"uid", "disable"} <= row.keys())
        for row in rows[:50]
    )


def is_plain_object(document: Any) -> bool:
    """Tells whether the document is an object and no card."""
    return isinstance(document, dict) and "spec" not in document and "first_mes" not in document


def first_of(row: JsonObject, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) not in (None, "", [])), None)


def text_of(raw: Any) -> str:
    return "" if raw is None else str(clean(fields.TITLE, raw).value)


def comma_keys(raw: Any) -> Any:
    """Splits keys as these applications do, at plain commas and nowhere else."""
    return [key.strip() for key in raw.split(",") if key.strip()] if isinstance(raw, str) else raw
