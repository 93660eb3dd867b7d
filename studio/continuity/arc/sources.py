"""Makes a summary out of scenes and their ledger."""

from collections.abc import Sequence
from itertools import dropwhile

from studio.continuity.arc.headings import Section
from studio.continuity.arc.summary import sentences
from studio.continuity.ledger import Ledger
from studio.continuity.records import Category, EntityKind, Scene, StateChange, Verb

_PASSING = (Category.ACTIVITY, Category.POSTURE, Category.EMOTIONAL)  # over before the next arc


def summary_of_scenes(ledger: Ledger, first: int, last: int) -> str:
    """Returns the scenes' summaries as events, and the lasting state of whatever changed in them."""
    changes = _changes(ledger, first, last)
    places = _places(changes)
    sections: dict[Section, list[str]] = {section: [] for section in Section}
    sections[Section.SETTING] = [", ".join(places)] if places else []
    sections[Section.EVENTS] = [_event(ledger, scene) for scene in ledger.line.scenes[first : last + 1]]
    for entity_id in dict.fromkeys(each.entity_id for each in changes):
        entity, state = ledger.entities[entity_id], ledger.state_of(entity_id, last + 1)
        cells = [f"{name}: {', '.join(values)}" for name, values in state.items() if name not in _PASSING]
        if cells:
            section = Section.CHARACTERS if entity.kind == EntityKind.CHARACTER else Section.FACTS
            sections[section].append(f"{entity.name} — {'; '.join(cells)}.")
    return "\n\n".join(
        "\n".join((f"## {section}", *(f"- {' '.join(item.split())}" for item in items)))
        for section, items in sections.items()
    )


def terms_of_scenes(ledger: Ledger, first: int, last: int) -> list[str]:
    """Returns who and what changed in them, where they went and what they came to hold."""
    changes = _changes(ledger, first, last)
    entities = [ledger.entities[each.entity_id] for each in changes]
    names = [name for each in entities for name in (each.name, *each.aliases)]
    held = [
        each.value for each in changes if each.category == Category.POSSESSION and each.verb != Verb.REMOVE
    ]
    return list(dict.fromkeys([*names, *_places(changes), *held]))


def _places(changes: Sequence[StateChange]) -> list[str]:
    """Finds named places: “above Cold Lock” gives “Cold Lock”, and “by the door” gives nothing."""
    places = []
    for change in changes:
        if change.category == Category.LOCATION:
            places.append(" ".join(dropwhile(str.islower, change.value.split())))
    return list(dict.fromkeys(filter(None, places)))


def _changes(ledger: Ledger, first: int, last: int) -> list[StateChange]:
    return [each for scene in ledger.line.scenes[first : last + 1] for each in ledger.changes_in(scene.id)]


def _event(ledger: Ledger, scene: Scene) -> str:
    told = scene.summary or " ".join(sentences(" ".join(ledger.line.text(scene)[:600].split()))[:2])
    return f"{scene.name}: {told}" if told else scene.name
