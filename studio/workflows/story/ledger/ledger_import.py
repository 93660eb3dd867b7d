"""Joins a ledger from a file to the story that it belongs to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from studio.common.english import counted
from studio.continuity.ledger import Ledger, by_name, folded, scene_labels
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.continuity.scenes import Storyline
from studio.lore.chat import Message
from studio.lore.contents import Contents
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.story.ledger.slips import scenes_holding


def import_ledger(library: Library, contents: Contents, into: Story | None = None) -> tuple[Edit, str]:
    """Adds what the story lacks, and removes nothing. Also gives a sentence that says what came of it."""
    scratch = Library(contents.story)
    given = ledger_of(scratch, scratch.all(Story)[0].id)
    story = into or _home_of(library, given)
    if story is None:
        tally = counted(len(scratch.all(StateChange)), "change")
        news = f"Imported the story “{given.line.story.name}”: {tally}."
        edit = Edit("import ledger", contents.story, origin=Origin.FILE)
        return edit, news + _untied(len(contents.message_numbers), has_chat=False)
    own, given = _tied(library, ledger_of(library, story.id), given, contents.message_numbers)
    untied = sum(each.id in contents.message_numbers and not each.message_id for each in given.changes())
    scenes, scene_ids = _joined_scenes(own, given)
    known = by_name(list(own.entities.values()))
    entities = {
        each.id: known.get(folded(each.name)) or replace(each, story_id=story.id)
        for each in given.entities.values()
    }
    changes: list[StateChange] = []
    for scene in given.line.scenes:
        scene_id = scene_ids[scene.id]
        home = replace(scene, id=scene_id, story_id=story.id, basis=own.line.basis(scene_id))
        rows = [_moved(each, home, entities[each.entity_id]) for each in given.changes_in(scene.id)]
        changes += _joined_changes(own.changes_in(scene_id), rows)
    added = sum(library.record(each.id) is None for each in changes)
    news = (
        f"Added {counted(added, 'change')} to “{story.name}”."
        if added
        else f"Every change was already in “{story.name}”."
    )
    return Edit(
        "import ledger", [story, *scenes, *entities.values(), *changes], origin=Origin.FILE
    ), f"{news}{_untied(untied, has_chat=bool(own.line.chats))}"


def _untied(count: int, *, has_chat: bool) -> str:
    if not count:
        return ""
    why = (
        "The story has no such messages, or has several chats."
        if has_chat
        else "To keep them, make a story from the chat, and import the ledger into that."
    )
    return f" The message numbers of {counted(count, 'change')} were not kept. {why}"


def _tied(library: Library, own: Ledger, given: Ledger, numbers: Mapping[str, int]) -> tuple[Ledger, Ledger]:
    """Ties the file's changes to their messages, and moves them to the story's scenes that hold those.

    In a scene that the story lacks, a row with no number goes with the one above it.
    """
    chats = {key: [one for one in each if not one.hidden] for key, each in own.line.chats.items()}
    if not (chats and numbers):
        return own, given
    labels, their_labels = scene_labels(own.line.scenes), scene_labels(given.line.scenes)
    named = {folded(labels[each.id]): each for each in own.line.scenes}
    messages: dict[str, Message] = {}
    for scene in given.line.scenes:
        twin, number = named.get(folded(their_labels[scene.id])), 0
        only_chat = next(iter(chats)) if len(chats) == 1 else ""
        said = chats.get((twin and twin.chat_id) or only_chat, [])
        for each in given.changes_in(scene.id):
            number = numbers.get(each.id, 0 if twin else number)
            if 0 < number <= len(said):
                messages[each.id] = said[number - 1]
    line, holding = scenes_holding(library, own.line.story, list(messages.values()))
    scenes: dict[str, Scene] = {}
    changes = []
    for scene in given.line.scenes:
        home = named.get(folded(their_labels[scene.id]), scene)
        for each in given.changes_in(scene.id):
            message_id = messages[each.id].id if each.id in messages else ""
            at = line.scenes[line.numbers[holding[message_id]]] if message_id in holding else home
            scenes.setdefault(at.id, replace(at, place=len(scenes)))
            changes.append(
                replace(each, scene_id=at.id, message_id=message_id if message_id in holding else None)
            )
    moved = Storyline(given.line.story, list(scenes.values()), line.chats.__getitem__)
    return Ledger(line, own.entities.values(), own.changes()), Ledger(moved, given.entities.values(), changes)


def _home_of(library: Library, given: Ledger) -> Story | None:
    """Returns the story of the file's name, or else one that has most of its rows."""
    stories = library.all(Story)
    named = (each for each in stories if folded(each.name) == folded(given.line.story.name))
    if story := next(named, None):
        return story
    rows = Counter(_rows(given) if stories else ())
    shared = {each.id: (rows & Counter(_rows(ledger_of(library, each.id)))).total() for each in stories}
    return next((each for each in stories if 2 * shared[each.id] > rows.total()), None)


def _rows(ledger: Ledger) -> Iterator[tuple[str, ...]]:
    labels = scene_labels(ledger.line.scenes)
    for each in ledger.changes():
        names = (labels[each.scene_id], ledger.entities[each.entity_id].name, each.value)
        yield (each.category, each.verb, *map(folded, names))


def _joined_scenes(own: Ledger, given: Ledger) -> tuple[list[Scene], dict[str, str]]:
    """Puts each new scene before the next shared one, or last. Also returns each given scene's new id."""
    known = {folded(label): scene_id for scene_id, label in scene_labels(own.line.scenes).items()}
    labels = scene_labels(given.line.scenes).items()
    ids = {key: key if key in own.line.numbers else known.get(folded(label), key) for key, label in labels}
    before: dict[str, list[Scene]] = {}
    waiting: list[Scene] = []
    for scene in given.line.scenes:
        if ids[scene.id] in own.line.numbers:
            before[ids[scene.id]], waiting = waiting, []
        else:
            waiting.append(replace(scene, story_id=own.line.story.id))
    scenes = [*(each for old in own.line.scenes for each in (*before.get(old.id, ()), old)), *waiting]
    return [replace(scene, place=number) for number, scene in enumerate(scenes)], ids


def _moved(change: StateChange, scene: Scene, entity: Entity) -> StateChange:
    return replace(change, story_id=scene.story_id, scene_id=scene.id, entity_id=entity.id, basis=scene.basis)


def _joined_changes(own: Sequence[StateChange], given: Sequence[StateChange]) -> list[StateChange]:
    """Joins one scene's changes. Where a cell gains one, the file's come last, so the file wins."""
    twins = defaultdict(list)
    for each in reversed(own):
        twins[_meaning(each)].append(each)
    matched = [twins[_meaning(each)].pop() if twins[_meaning(each)] else each for each in given]
    grown = {(new.entity_id, new.category) for new, kept in zip(given, matched, strict=True) if kept is new}
    moved = (each for each in matched if (each.entity_id, each.category) in grown)
    first = own[-1].place + 1 if own else 0
    joined = {each.id: replace(each, place=first + number) for number, each in enumerate(moved)}
    for new, kept in zip(given, matched, strict=True):
        if new.message_id and new.message_id != kept.message_id:
            joined[kept.id] = replace(joined.get(kept.id, kept), message_id=new.message_id)
    return list(joined.values())


def _meaning(change: StateChange) -> tuple[str, ...]:
    return change.entity_id, change.category, change.verb, folded(change.value)
