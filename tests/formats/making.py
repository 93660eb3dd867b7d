"""Small files, and the shortest way through the registry."""

import base64
import io
import json
import zipfile
from dataclasses import replace

from studio.formats import registry
from studio.formats.cards.cover import make_cover
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.formats.codec import Export
from studio.formats.io import png
from studio.lore import fields

BOOK_FORMATS = ("world-info", "character-book", "lorebook-v3", "card-v2", "card-v3")
PICTURE = make_cover("Tests")

# Every field, and none at its default.
EVERYTHING = {
    "uid": 7, "comment": "Mill", "content": "The mill grinds salt.", "key": ["mill", "/go{1,3}d/i"],
    "keysecondary": ["dam"], "constant": True, "disable": True, "selectiveLogic": 2, "selective": False,
    "scanDepth": 1, "caseSensitive": True, "matchWholeWords": False, "position": 4, "order": 12, "depth": 2,
    "role": 1, "outletName": "side", "ignoreBudget": True, "sticky": 2, "cooldown": 3, "delay": 4,
    "probability": 40, "useProbability": False, "excludeRecursion": True, "preventRecursion": True,
    "delayUntilRecursion": 2, "group": "works, water", "groupWeight": 5, "groupOverride": True,
    "useGroupScoring": True, "triggers": ["swipe"],
    "characterFilter": {"isExclude": True, "names": ["Ada"], "tags": []}, "matchPersonaDescription": True,
    "matchCharacterDescription": True, "matchCharacterPersonality": True, "matchCharacterDepthPrompt": True,
    "matchScenario": True, "matchCreatorNotes": True, "vectorized": True, "automationId": "bell",
    "addMemo": True, "displayIndex": 3,
}  # fmt: skip


def world_entry(uid=0, **more):
    return {"uid": uid, "key": ["mill"], "content": f"Text {uid}", "order": 100, "position": 0} | more


def world(*entries, **more):
    return {"entries": {str(entry["uid"]): entry for entry in entries}} | more


def card_entry(**more):
    return {
        "keys": ["mill"],
        "content": "Salt.",
        "extensions": {},
        "enabled": True,
        "insertion_order": 5,
    } | more


def card(*entries, version=2, **more):
    data = {"name": "Ada", "description": "A miller.", "first_mes": "Hello.", "extensions": {}}
    if entries:
        data["character_book"] = {"name": "Mill lore", "entries": list(entries)}
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data | more}


def encoded(document):
    return base64.b64encode(json.dumps(document).encode())


def text_chunk(keyword, document):
    return png.make_chunk(b"tEXt", keyword.encode() + b"\0" + encoded(document))


def picture_with(*chunks, early=False):
    at = 33 if early else len(PICTURE) - 12
    return PICTURE[:at] + b"".join(chunks) + PICTURE[at:]


def cards_in(picture):
    found = [chunk for chunk in png.chunks(picture) if chunk.keyword in ("chara", "ccv3")]
    assert all(chunk.kind == b"tEXt" for chunk in found)
    return [(chunk.keyword, json.loads(base64.b64decode(chunk.text(), validate=True))) for chunk in found]


def read(document, name="harbor.json"):
    data = document if isinstance(document, bytes) else json.dumps(document).encode()
    return assign_speakers(registry.read_bytes(data, name), KnownNames())


def book_of(document):
    return read(document).lorebooks[0]


def only_entry(document):
    (entry,) = book_of(document).entries
    return entry


def export_of(contents, ending=".json", **changes):
    parts = (next(iter(part), None) for part in (contents.lorebooks, contents.cards, contents.pictures))
    return replace(Export(*parts, ending), **changes)


def written(contents, to=None, **changes):
    return json.loads(registry.render(to or contents.format, export_of(contents, **changes)).data)


def rendered(lorebook, to):
    return json.loads(registry.render(to, Export(lorebook)).data)


def edited(lorebook, **values):
    first, *rest = lorebook.entries
    return replace(lorebook, entries=(replace(first, values={**first.values, **values}), *rest))


def said(result):
    return "\n".join(map(str, result.notices))


def spelled(document):
    """Compares key order and number types too."""
    return json.dumps(document, indent=1)


def rules(entry):
    return {field.name: entry.get(field) for field in fields.ENTRY_FIELDS if field is not fields.ADD_MEMO}


def outline(lorebook):
    return [
        (len(lorebook.folder_path(node)), node.label, not node.get(fields.DISABLED))
        if hasattr(node, "uid")
        else (len(lorebook.folder_path(node)), f"{node.name}/", node.enabled)
        for node in lorebook.walk()
    ]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as target:
        for name, data in files.items():
            target.writestr(name, data)
    return packed.getvalue()


def opened(data):
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        files = {name: source.read(name) for name in source.namelist()}
    return json.loads(files.pop("card.json")), files
