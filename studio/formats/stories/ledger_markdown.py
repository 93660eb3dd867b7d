"""A ledger as a page to read: the state after a scene, then the changes that led to it."""

import re
from collections.abc import Iterator

from studio.continuity.ledger import Ledger

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!$]")


def ledger_markdown(ledger: Ledger, scene_count: int) -> bytes:
    blocks = [
        f"# {_text(ledger.line.story.name)}",
        *_state(ledger, scene_count),
        *_changes(ledger, scene_count),
    ]
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _state(ledger: Ledger, scene_count: int) -> Iterator[str]:
    if scene_count:
        yield f"## After “{_text(ledger.line.scenes[scene_count - 1].name)}”"
    for entity_id, state in ledger.state_after(scene_count).items():
        entity = ledger.entities[entity_id]
        yield f"### {_text(entity.name)}"
        yield entity.kind.capitalize() + "".join(f", or “{_text(alias)}”" for alias in entity.aliases)
        yield "\n".join(
            f"- **{category.capitalize()}:** {_text('; '.join(values))}" for category, values in state.items()
        )


def _changes(ledger: Ledger, scene_count: int) -> Iterator[str]:
    rows = [
        (scene.name, ledger.entities[each.entity_id].name, each.category, each.verb, each.value)
        for scene in ledger.line.scenes[:scene_count]
        for each in ledger.changes_in(scene.id)
    ]
    if rows:
        head = [("Scene", "Entity", "Category", "Change", "Value"), ("---",) * 5]
        yield "## Changes"
        yield "\n".join(f"| {' | '.join(map(_text, row))} |" for row in (*head, *rows))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
