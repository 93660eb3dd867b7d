"""Small scenarios, written in World Info's own spelling."""

from dataclasses import replace

from studio.analysis.scenarios.reader import scenario_from_json
from studio.engine.links import LinkFinder
from studio.engine.runtime import Runtime
from studio.hosts.registry import host_of, run_replay
from studio.lore.book import Lorebook

ANSWER_KEYS = ("messages", "overflowed", "fired", "prompt")


def answer_of(replay):
    return [{key: turn[key] for key in ANSWER_KEYS} for turn in replay.turns_json()]


def scenario_of(entries, chat, *, settings=None, **more):
    """The chat alternates and ends with the user, so its last turn follows its last message."""
    filled = [
        {"uid": uid, "order": 100, "position": 0, "content": "Lore.", **e} for uid, e in enumerate(entries)
    ]
    users = [(len(chat) - place) % 2 == 1 for place in range(len(chat))]
    return {
        "name": "made up",
        "settings": {f"world_info_{name}": value for name, value in (settings or {}).items()},
        "user": {"name": "Rowan"},
        "character": {"name": "Maren"},
        "books": [
            {"name": "Harbor", "tier": "global", "data": {"entries": {str(e["uid"]): e for e in filled}}}
        ],
        "chat": [
            {"name": "Rowan" if is_user else "Maren", "is_user": is_user, "mes": text}
            for text, is_user in zip(chat, users, strict=True)
        ],
        **more,
    }


def request_of(entries, chat, **more):
    return scenario_from_json(scenario_of(entries, chat, **more)).request


def entry_ids(request):
    return [entry.id for entry in request.books[0].lorebook.entries]


def explanations_of(request, turn=-1):
    """One for each entry, in the order given."""
    replay = run_replay(request)
    return [replay.explain(entry_id, turn % len(replay.summaries)) for entry_id in entry_ids(request)]


def on_host(request, host, **book_values):
    (bound,) = request.books
    book = replace(bound.lorebook.book, values={"recursive_scanning": True, **book_values})
    bound = replace(bound, lorebook=Lorebook(book, bound.lorebook.entries))
    return replace(request, books=(bound,), profile=replace(request.profile, host=host))


def link_finder(request):
    return LinkFinder(host_of(request.profile), request, Runtime())
