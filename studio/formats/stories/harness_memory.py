"""Tavern Harness's memories.jsonl and config.json."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from studio.continuity.memories.memory_list import (
    DEFAULT_CAP,
    GENERAL,
    LEAST_CAP,
    MOST_CAP,
    ListSettings,
    by_recency,
    file_id,
    moment_of,
    stamp,
)
from studio.continuity.records import Memory
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import check_lines
from studio.formats.io.json_text import JsonFault, dump_json, json_part, parse_json
from studio.lore.record import JsonObject

MEMORIES_FILE, CONFIG_FILE = "memories.jsonl", "config.json"
_MOST_TRIED = 20  # records, to tell what a file is
_TEXT_FIELDS = ("topic", "content", "time", "used", "updated")


def is_memory_file(data: bytes, name: str) -> bool:
    """Judges by the first object with “content”. A chat's messages also have a role or a speaker."""
    with suppress(FormatError):
        text = decode_text(data, NoticeCollector())
        if not text.strip():
            return name == MEMORIES_FILE
        objects = (each for _, each in islice(_records(json_part(text), NoticeCollector()), _MOST_TRIED))
        first = next((each for each in objects if isinstance(each, dict) and "content" in each), None)
        if first and first.keys().isdisjoint(("role", "mes")):
            return name.startswith("memories") or "topic" in first or "used" in first
    return False


def read_memories(data: bytes, story_id: str, notices: NoticeCollector) -> list[Memory]:
    text = decode_text(data, notices)
    if not text.strip():
        return []
    now, memories = stamp(datetime.now(UTC)), []
    for place, record in _records(json_part(text), notices):
        if isinstance(record, dict) and isinstance(record.get("content"), str) and record["content"].strip():
            memories.append(_memory(record, story_id, now))
        else:
            notices.repair("What was not a JSON object with some “content” was left out.", place)
    if not memories:
        raise FormatError("no line is a memory, which is a JSON object with some “content”.")
    return memories


def write_memories(memories: Iterable[Memory]) -> bytes:
    return b"".join(dump_json(_record(each), indent=None) + b"\n" for each in by_recency(memories))


def read_config(data: bytes, notices: NoticeCollector) -> tuple[ListSettings, JsonObject]:
    """Also its other fields. As in Tavern Harness, what is unreadable or out of range gives the default."""
    config = None
    with suppress(FormatError):
        config = parse_json(json_part(decode_text(data, notices)), notices)
    if not isinstance(config, dict):
        notices.repair(f"{CONFIG_FILE} is not a JSON object, so the cap is {DEFAULT_CAP}.")
        config = {}
    cap = _cap(config.get("max", DEFAULT_CAP))
    if cap is None:
        notices.repair(
            f"“max” is not a number from {LEAST_CAP} to {MOST_CAP:,}, so the cap is {DEFAULT_CAP}."
        )
    others = {name: value for name, value in config.items() if name not in ("max", "autoShow")}
    return ListSettings(True, cap or DEFAULT_CAP, config.get("autoShow") is not False), others


def write_config(settings: ListSettings, others: JsonObject) -> bytes:
    return dump_json({"max": settings.cap, "autoShow": settings.auto_show, **others})


def _records(text: str, notices: NoticeCollector) -> Iterator[tuple[str, Any]]:
    """A line each, unless an editor has made the whole file one array or one indented object."""
    check_lines(text)
    with suppress(JsonFault):
        whole = parse_json(text, notices)
        listed = whole if isinstance(whole, list) else [whole]
        yield from ((f"item {number}", each) for number, each in enumerate(listed, 1))
        return
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        if bare := line.lstrip("\ufeff").strip().removesuffix(","):
            record = None
            with suppress(JsonFault):
                record = parse_json(bare, notices, number)
            yield f"line {number}", record


def _memory(record: JsonObject, story_id: str, now: str) -> Memory:
    known = {name: record[name] for name in _TEXT_FIELDS if isinstance(record.get(name), str)}
    for name in ("time", "used", "updated"):  # they are compared as text, so must all be of one form
        if moment := moment_of(known.get(name, "")):
            known[name] = stamp(moment)
    return Memory(
        story_id=story_id,
        topic=known.get("topic") or GENERAL,
        text=known["content"].strip(),
        created=known.get("time", ""),
        used=known.get("used") or known.get("time") or now,
        updated=known.get("updated", ""),
        carried={name: value for name, value in record.items() if name not in known},
    )


def _record(memory: Memory) -> JsonObject:
    own = (memory.topic, memory.text, memory.created, memory.used, memory.updated)
    record = {"id": memory.carried.get("id") or file_id(memory)}
    record.update((name, value) for name, value in zip(_TEXT_FIELDS, own, strict=True) if value)
    return record | {name: value for name, value in memory.carried.items() if name not in record}


def _cap(value: Any) -> int | None:
    with suppress(ValueError, TypeError, OverflowError):
        if LEAST_CAP <= float(value) <= MOST_CAP:
            return math.floor(float(value))
    return None
