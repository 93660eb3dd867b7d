"""Damages a sound World Info book in the ways in which authors do, and scores a repair."""

import copy
import random
from dataclasses import replace

from studio.analysis.scenarios.reader import scenario_from_json
from studio.analysis.tuning.goals import Case, Goals, Wish, changed_entries
from studio.hosts.registry import run_replay

EVERYDAY = ["long", "night", "road", "door", "light", "people", "old"]
_FILLER = [
    "It was a long night, and the road was empty.",
    "We stopped at the door to talk.",
    "I looked at the old map again.",
    "The light was nearly gone.",
    "Some people say that it is not safe.",
    "Nobody had much to add.",
]


def misspelled(entry, rng):
    def slip(key):
        at = rng.randrange(1, max(len(key) - 1, 2))
        slips = (
            key[:at] + key[at + 1 :],
            key[:at] + key[at] + key[at:],
            key[:at] + key[at + 1] + key[at] + key[at + 2 :],
        )
        return rng.choice([each for each in slips if each != key])

    first, *others = entry["key"]
    return {"key": [slip(first) if len(first) > 3 else first + "h", *others]}


DAMAGES = {
    "a misspelled key": misspelled,
    "an everyday word as a key": lambda entry, rng: {"key": [*entry["key"], rng.choice(EVERYDAY)]},
    "a secondary key that never holds": lambda entry, rng: {
        "keysecondary": ["quixotry"], "selective": True, "selectiveLogic": 0,
    },
    "a long delay": lambda entry, rng: {"delay": rng.choice([60, 500])},
    "a scan depth of 0": lambda entry, rng: {"scanDepth": 0},
    "a ruined order": lambda entry, rng: {"order": rng.choice([-50, 0])},
}  # fmt: skip


def entries_of(scenario):
    return list(scenario["books"][0]["data"]["entries"].values())


def chat_about(entries, length, rng):
    """Mostly it uses an entry's first key."""

    def message(number):
        named = [
            rng.choice([each["key"][0]] * 3 + each["key"]) for each in rng.sample(entries, rng.randint(1, 2))
        ]
        text = " ".join([rng.choice(_FILLER), *(f"We spoke of {key} then." for key in named)])
        return {"name": "Rowan" if number % 2 else "Maren", "is_user": bool(number % 2), "mes": text}

    return [message(number) for number in range(length)]


def firings(request):
    replay = run_replay(request)
    turns = range(len(replay.summaries))
    return {(turn, replay.rows[row].name) for turn in turns for row in replay.fired(turn)}


class Damaged:
    """A sound scenario's book with some damage, a chat to tune it on, and one that the tuner never sees."""

    def __init__(self, sound, seed, kinds, messages=60, topics=24):
        rng = random.Random(seed)
        keyed = [e for e in entries_of(sound) if e.get("key") and not (e.get("constant") or e.get("disable"))]
        subjects = rng.sample([e for e in keyed if not e["key"][0].startswith("/")], min(topics, len(keyed)))
        self.sound = sound | {"chat": chat_about(subjects, messages, rng)}
        self.unseen = chat_about(subjects, messages, rng)
        broken, self.names = copy.deepcopy(self.sound), set()
        by_uid = {each["uid"]: each for each in entries_of(broken)}
        for kind, entry in zip(kinds, subjects, strict=False):
            by_uid[entry["uid"]].update(DAMAGES[kind](entry, rng))
            self.names.add(f"{sound['books'][0]['name']}.{entry['uid']}")
        self.broken, self.request = broken, scenario_from_json(broken).request
        self._rng = rng

    def goals(self, most_failing, holding=40):
        """The wishes are a sample of what the sound book does: about the damaged entries first."""
        right, wrong = firings(scenario_from_json(self.sound).request), firings(self.request)
        failing, held = sorted(right ^ wrong), sorted(right & wrong)
        self._rng.shuffle(failing)
        seen = {}
        for turn, name in failing:
            seen.setdefault(name, []).append(turn)
        failing.sort(key=lambda each: seen[each[1]].index(each[0]) + 2 * (each[1] not in self.names))
        replay = run_replay(self.request)
        ids = {item.name: item.entry.id for item in replay.rows}
        wishes = (
            Wish(
                id=f"{turn} {name}",
                message_id=replay.summaries[turn].last_message_id,
                entry_id=ids[name],
                fires=(turn, name) in right,
            )
            for turn, name in failing[:most_failing] + self._rng.sample(held, min(holding, len(held)))
        )
        return Goals(cases=(Case(self.request, tuple(wishes)),))

    def tuned(self, tuning):
        entries = {entry.id: entry for bound in self.request.books for entry in bound.lorebook.entries}
        return self.request.with_entries(changed_entries(entries, (each.values for each in tuning.proposals)))

    def wrong_on_the_unseen_chat(self, tuning):
        """Returns how many firings differ from the sound book's, before and after."""
        sound = scenario_from_json(self.sound | {"chat": self.unseen}).request
        right, requests = firings(sound), (self.request, self.tuned(tuning))
        return [len(right ^ firings(replace(each, messages=sound.messages))) for each in requests]
