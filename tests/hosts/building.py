"""Small scenarios, written in World Info's own spelling."""

from dataclasses import replace

from studio.analysis.scenarios.reader import scenario_from_json
from studio.engine.links import LinkFinder
from studio.engine.runtime import Runtime
from studio.hosts.registry import host_of, run_replay
from studio.hosts.risuai.settings import DEPTH as RISUAI_DEPTH
from studio.lore.book import Lorebook

WORDS = ["mill", "Mill", "miller", "old mill", "ferry", "灯台", "café", "{{char}}", "Maren", "rope"]
REGEXES = ["/mill(er)?\\b/i", "/^ferry/", "/[fr][eo]/", "/rope$/"]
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
    settings = {**request.profile.settings, RISUAI_DEPTH.name: book_values.get("scan_depth", 2)}
    return replace(request, books=(bound,), profile=replace(request.profile, host=host, settings=settings))


def link_finder(request):
    return LinkFinder(host_of(request.profile), request, Runtime())


def links_of(entries, host="sillytavern", **more):
    request = on_host(request_of(entries, ["Hello."], **more), host)
    number = {entry_id: at for at, entry_id in enumerate(entry_ids(request))}
    links = link_finder(request).graph.links
    return {(number[link.source], number[link.target]): (link.key, link.conditional) for link in links}


def random_entry(rng):
    entry = {
        "key": rng.sample(WORDS + REGEXES, 2),
        "content": " ".join(rng.sample(WORDS, 3)),
        "caseSensitive": rng.random() < 0.3,
        "matchWholeWords": rng.random() < 0.5,
    }
    if rng.random() < 0.4:
        entry |= {"selective": True, "keysecondary": rng.sample(WORDS, 2), "selectiveLogic": rng.randrange(4)}
    return entry | {name: rng.random() < 0.15 for name in ("disable", "preventRecursion", "excludeRecursion")}
