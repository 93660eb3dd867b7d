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
from studio.lore.features import Feature
from studio.lore.fields import Position

_SOURCES = tuple(each for each in fields.ENTRY_FIELDS if each.section == fields.SOURCES)
_SIDES = (Position.BEFORE_CHARACTER, Position.AFTER_CHARACTER)
_SETTINGS = {"scan_depth": "scan depth", "token_budget": "budget", "recursive_scanning": "recursion"}


def note_unsupported(
    app: App, lorebook: Lorebook, own: Callable[[Entry], Iterable[str]], notices: NoticeCollector
) -> None:
    """`own` gives a sentence for each rule that only this application lacks."""
    has_losses = note_rules(app, lorebook, own, notices)
    values = lorebook.book.values
    unused = [_SETTINGS[key] for key in BOOK_VALUES if key in _SETTINGS and values.get(key) is not None]
    if unused and Feature.BOOK_SETTINGS not in app.features:
        notices.loss(f"{app.name} uses its own settings, not the book’s {', '.join(unused)}.")
    if values.get("description") and "description" not in app.book_keys:
        notices.loss(f"{app.name} has no place for the book’s description.")
    if has_losses:
        notices.info(f"The file keeps all this for Lore Studio, but {app.name} may drop it when it saves.")


def note_rules(
    app: App, lorebook: Lorebook, own: Callable[[Entry], Iterable[str]], notices: NoticeCollector
) -> bool:
    """Gives only the notices on entries, and tells whether there were any."""
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for entry in filter(lorebook.is_on, lorebook.entries_in_tree_order()):
        for sentence in (*own(entry), *unfollowed(app.name, app.features, entry)):
            labels[sentence].append(entry.label)
    for sentence, named in labels.items():
        notices.loss(f"{sentence}: {counted(len(named), 'entry')}.", *named)
    return bool(labels)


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


def unfollowed(name: str, features: Feature, entry: Entry) -> list[str]:
    """Returns a sentence for each rule that the application of this name has no feature for."""
    return [sentence.format(app=name) for needed, sentence in _rules(entry) if needed not in features]


def _rules(entry: Entry) -> Iterator[tuple[Feature, str]]:
    get = entry.get
    if get(fields.CONSTANT):
        yield Feature.ALWAYS_ON, "{app} stores “constant” but does not act on it, so only keys fire"
    if tested_keys(entry):
        yield Feature.SECONDARY_KEYS, "{app} stores secondary keys but does not test them"
    if has_chance(entry):
        yield Feature.CHANCE, "{app} ignores the chance, so every match fires"
    if get(fields.STICKY) or get(fields.COOLDOWN):
        yield Feature.TIMERS, "{app} ignores sticky and cooldown"
    if get(fields.DELAY):
        yield Feature.DELAY, "{app} ignores the delay"
    if get(fields.GROUP).strip():
        yield Feature.GROUPS, "{app} has no groups, so every member can fire"
    if get(fields.POSITION) != Position.BEFORE_CHARACTER:
        if get(fields.POSITION) in _SIDES:
            yield Feature.POSITIONS, "{app} puts all lore in one place, and none after the character"
        else:
            yield (
                Feature.POSITIONS,
                "{app} puts all lore in one place, and none by depth, note, example or outlet",
            )
    if get(fields.SCAN_DEPTH) is not None:
        yield Feature.OWN_DEPTH, "{app} ignores an entry’s own scan depth"
    if get(fields.CASE_SENSITIVE):
        yield Feature.LETTER_CASE, "{app} matches keys in any letter case"
    if get(fields.IGNORE_BUDGET):
        yield Feature.IGNORING_BUDGET, "{app} lets no entry ignore the budget"
    if get(fields.DELAY_UNTIL_RECURSION):
        yield Feature.WAITING_FOR_RECURSION, "{app} has no waiting for recursion"
    if get(fields.TRIGGERS) or filters_anyone(get(fields.CHARACTER_FILTER)):
        yield Feature.FILTERS, "{app} ignores filters"
    if any(map(get, _SOURCES)):
        yield Feature.CARD_SOURCES, "{app} does not scan the card or persona"
    if get(fields.VECTORIZED):
        yield Feature.VECTORS, "{app} has no vector matching for entries"
    if get(fields.AUTOMATION_ID):
        yield Feature.AUTOMATION, "{app} has no automation"
