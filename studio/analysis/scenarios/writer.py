"""A replay as a scenario: one line of JSON that holds all that it needs."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from studio.analysis.scenarios.reader import CARD_TEXTS
from studio.analysis.scenarios.records import RECORDS, request_as_records
from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.io.json_text import object_at
from studio.formats.sillytavern.chat_file import IS_IMPORTED, SWIPE_COUNT
from studio.formats.sillytavern.generation_settings import GENERATION_SETTINGS
from studio.formats.sillytavern.regex_scripts import card_scripts
from studio.formats.sillytavern.scan_settings import BUDGET_CAP, BUDGET_PERCENT, SCAN_SETTINGS
from studio.hosts.registry import host_named
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.profile import DEFAULT_HOST
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier

_HOST = host_named(DEFAULT_HOST)  # the one that a scenario's usual keys describe
_ANSWER_KEYS = ("messages", "trigger", "speaker", "fired", "overflowed", "prompt", "variables", "timers")
_IDLE_KEYS = {IS_IMPORTED, SWIPE_COUNT, "swipe_id", "send_date"}  # only macros and settings read these
# It may read the clock, the chat's name or the model, for which the usual keys have values of their own.
_OTHER_MACRO = re.compile(r"\{\{(?!(char|user)\}\})", re.IGNORECASE)


def write_scenario(name: str, request: ReplayRequest, turns: Sequence[JsonObject]) -> bytes:
    card, profile = request.cards[0], request.profile
    note = object_at(object_at(card.values, "extensions"), "depth_prompt")
    settings = {each.world_info: profile.get(each) for each in SCAN_SETTINGS}
    if profile.budget is not None:  # SillyTavern's way to say so many tokens
        settings |= {BUDGET_PERCENT.world_info: 100, BUDGET_CAP.world_info: 0}
    scenario: dict[str, Any] = {
        "name": name,
        "tokenizer": profile.tokenizer,
        "max_context": profile.context if profile.budget is None else profile.budget,
        "trigger": profile.trigger,
        "seed": profile.seed,
        "roll": request.roll,
        "settings": settings,
        "user": {"name": request.persona.name, "description": request.persona.description},
        "character": {"name": card.name, "depth_prompt": card.depth_prompt}
        | {f"depth_prompt_{key}": note[key] for key in ("depth", "role") if key in note}
        | {each: card.text(each) for each in CARD_TEXTS},
        "books": [_book(bound) for bound in request.books],
        "chat": [
            {"name": each.name, "is_user": each.is_user, "is_system": each.hidden, "mes": each.text}
            for each in request.messages
        ],
    }
    if not _is_plain(request) or _has_generation_setup(request) or _OTHER_MACRO.search(json.dumps(scenario)):
        scenario[RECORDS] = request_as_records(request)
    scenario["turns"] = [{key: turn[key] for key in _ANSWER_KEYS if key in turn} for turn in turns]
    return f"{json.dumps({key: value for key, value in scenario.items() if value is not None})}\n".encode()


def _is_plain(request: ReplayRequest) -> bool:
    """Tells whether the usual keys, which describe one character's chat in SillyTavern, say it all."""
    card, tiers = request.cards[0], Counter(bound.tier for bound in request.books)
    lorebooks = {bound.lorebook.book.id: bound.lorebook for bound in request.books}.values()
    is_filtered = any(entry.get(fields.CHARACTER_FILTER) for each in lorebooks for entry in each.entries)
    return (
        request.profile.host == _HOST.name
        and len(request.cards) == 1
        and not (is_filtered and card.file_name not in ("", card.name))
        and max(tiers[Tier.CHAT], tiers[Tier.PERSONA]) <= 1
        and all(tier in _HOST.tiers for tier in tiers)
        and len({each.book.name for each in lorebooks}) == len(lorebooks)
    )


def _has_generation_setup(request: ReplayRequest) -> bool:
    profile, chat = request.profile, request.chat
    return bool(
        any(profile.get(each) != each.default for each in GENERATION_SETTINGS)
        or profile.budget is not None  # the prompt's size then differs from `max_context`
        or request.start
        or (chat and (chat.is_group or any(chat.carried.values())))
        or any(each.carried.keys() - _IDLE_KEYS for each in request.messages)
        or card_scripts(request.cards[0])
    )


def _book(bound: BoundBook) -> JsonObject:
    lorebook = bound.lorebook
    entries = {entry.map_key: _entry(lorebook, entry) for entry in lorebook.entries_in_tree_order()}
    return {
        "name": lorebook.book.name,
        "tier": bound.tier if bound.tier in _HOST.tiers else Tier.GLOBAL,
        "data": {"entries": entries},
    }


def _entry(lorebook: Lorebook, entry: Entry) -> JsonObject:
    present = (field for field in fields.ENTRY_FIELDS if field.name in entry.values)
    written = {"uid": entry.uid, **{field.world_info: entry.values[field.name] for field in present}}
    return written | {fields.DISABLED.world_info: True} if lorebook.is_shut_off(entry) else written
