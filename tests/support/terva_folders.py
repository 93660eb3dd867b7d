"""Lore folders on disk, and what terva would make of them."""

import gzip
import json

from studio.hosts.registry import run_replay
from studio.hosts.terva.settings import TRUSTED
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.profile import Profile
from studio.workflows.files.sources import read_sources
from studio.workflows.simulate.source_replay import request_from_sources
from tests.support.paths import ROOT


def lore(body="12345678", **frontmatter):
    lines = "".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in frontmatter.items()
    )
    return f"---\n{lines}---\n{body}\n"


def put(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def recordings():
    """Scenarios with the answers of terva's own engine."""
    packed = (ROOT / "tests/hosts/conformance/terva.jsonl.gz").read_bytes()
    return [json.loads(line) for line in gzip.decompress(packed).splitlines()]


def put_recording(folder, scenario):
    """Writes its chat and its books. Returns each book's tier and path."""
    header = {"user_name": scenario["user"]["name"], "character_name": scenario["character"]["name"]}
    put(folder, {"chat.jsonl": "\n".join(map(json.dumps, [header, *scenario["chat"]]))})
    books = []
    for book in scenario["books"]:
        is_card = book["format"] == "card"
        path = folder / book["tier"] / (book["name"] + ".json" * is_card)
        put(*((path.parent, {path.name: book["data"]}) if is_card else (path, book["data"])))
        books.append((book["tier"], path))
    return books


def recorded_turns(scenario):
    """With a card that it refuses terva does not start, which a replay shows as a turn with no lore."""
    empty = {"messages": 2, "overflowed": False, "fired": [], "prompt": {"prefix": "", "tail": ""}}
    return [empty] if scenario.get("refused") else scenario["turns"]


def recorded_part(turns):
    return [{key: turn[key] for key in ("messages", "overflowed", "fired", "prompt")} for turn in turns]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lore-studio.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def card_with(*entries, **book):
    filled = [{"content": "12345678", "enabled": True, **entry} for entry in entries]
    data = {"name": "Maren", "character_book": {"entries": filled, **book}}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


def request_of(paths, newest_first, *, tiers=(), trusted=True, budget=None, host="terva"):
    chat = Chat(name="chat", user_name="Rowan", character_name="Maren")
    messages = tuple(
        Message(chat_id=chat.id, name="Rowan", text=text, is_user=True) for text in reversed(newest_first)
    )
    profile = Profile(host=host, settings={TRUSTED.name: trusted}, budget=budget, tokenizer="estimate")
    return request_from_sources(read_sources(paths, tiers), Transcript(chat, messages), profile, None, None)


def replay_of(paths, newest_first, **more):
    return run_replay(request_of(paths, newest_first, **more))


def last_turn(paths, newest_first, **more):
    return list(replay_of(paths, newest_first, **more).turns_json())[-1]


def verdicts_of(replay):
    return {row.name: replay.explain(row.entry.id, len(replay.summaries) - 1) for row in replay.rows}
