"""Says, before an export, which rules an application will not follow."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from studio.common.english import counted
from studio.formats.apps.app import App
from studio.formats.books.entry_reader import filters_anyone
from studio.formats.books.reader import BOOK_VALUES
from studio.formats.codec import NoticeCollector
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.fields import Position

_SOURCES = tuple(each for each in fields.ENTRY_FIELDS if each.section == fields.SOURCES)
_SIDES = (Position.BEFORE_CHARACTER, Position.AFTER_CHARACTER)
_SETTINGS = {"scan_depth": "scan depth", "token_budget": "budget", "recursive_scanning": "recursion"}


def note_unsupported(
    app: App, lorebook: Lorebook, own: Callable[[Entry], Iterable[str]], notices: NoticeCollector
) -> None:
    """`own` gives what only this application lacks. Each phrase follows its name."""
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for entry in filter(lorebook.is_on, lorebook.entries_in_tree_order()):
        for phrase in (*own(entry), *_shared(entry)):
            labels[phrase].append(entry.label)
    for phrase, named in labels.items():
        notices.loss(f"{app.name} {phrase}: {counted(len(named), 'entry')}.", *named)
    values = lorebook.book.values
    if unused := [_SETTINGS[key] for key in BOOK_VALUES if key in _SETTINGS and values.get(key) is not None]:
        notices.loss(f"{app.name} goes by its own settings, not the book’s {', '.join(unused)}.")
    if values.get("description") and "description" not in app.book_keys:
        notices.loss(f"{app.name} has no place for the book’s description.")
    if labels:
        notices.info(f"The file keeps all this for Lore Studio, but {app.name} may drop it when it saves.")


def note_nested_folders(app: App, lorebook: Lorebook, notices: NoticeCollector) -> None:
    if nested := [folder.name for folder in lorebook.folders if folder.folder_id]:
        notices.loss(f"{app.name} has no folders inside folders; these are named by their path.", *nested)


def tested_keys(entry: Entry) -> list[str]:
    """Returns the secondary keys that have a say."""
    is_tested = entry.get(fields.SELECTIVE) and not entry.get(fields.CONSTANT)
    return [key for key in entry.get(fields.SECONDARY_KEYS) if key.strip()] if is_tested else []


def has_chance(entry: Entry) -> bool:
    chance = entry.get(fields.PROBABILITY)
    return entry.get(fields.USE_PROBABILITY) and chance is not None and chance < 100


def _shared(entry: Entry) -> Iterator[str]:
    get = entry.get
    if get(fields.STICKY) or get(fields.COOLDOWN) or get(fields.DELAY):
        yield "ignores sticky, cooldown and delay"
    if get(fields.GROUP).strip():
        yield "has no groups, so every member can fire"
    if get(fields.POSITION) != Position.BEFORE_CHARACTER:
        where = (
            "after the character" if get(fields.POSITION) in _SIDES else "by depth, note, example or outlet"
        )
        yield f"puts all lore in one place, and none {where}"
    if get(fields.SCAN_DEPTH) is not None:
        yield "ignores an entry’s own scan depth"
    if get(fields.CASE_SENSITIVE):
        yield "matches keys in any letter case"
    if get(fields.IGNORE_BUDGET):
        yield "lets no entry ignore the budget"
    if get(fields.DELAY_UNTIL_RECURSION):
        yield "has no waiting for recursion"
    if get(fields.TRIGGERS) or filters_anyone(get(fields.CHARACTER_FILTER)):
        yield "ignores filters"
    if any(map(get, _SOURCES)):
        yield "does not scan the card or persona"
    if get(fields.VECTORIZED) or get(fields.AUTOMATION_ID):
        yield "has no vector matching or automation"
