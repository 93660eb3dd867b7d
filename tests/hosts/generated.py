"""Seeded scenarios made of everything awkward."""

import random

spaced = str.split

WORDS = [
    *spaced("bell reef Reef king kings tide TIDE fog old quiet salt_marsh"),
    *spaced("x 7 Maren Rowan o'er a-b c++ (a) /usr"),
    *spaced(
        "İstanbul ıslak istanbul ΟΔΟΣ οδος σ Straße STRASSE ſea \u212aing café cafe\u0301 灯台 台 море МОРЕ"
    ),
    *["😀", "😀😀", "𐐀", "𐐨", "\ud83d", "\ude00x", "\ufffd", "old reef", "old\u00a0reef", "old\x85reef"],
]
GAPS = [
    *[" "] * 12,
    "",
    "",
    ". ",
    ", ",
    "\n",
    "\r\n",
    "\n\n",
    "  ",
    " \n",
    "\t",
    "_",
    "/",
    "\ufeff",
    "\x1c",
    "\x85",
]
ODD_KEYS = [
    *[
        "",
        " ",
        " bell ",
        "\ufeffreef",
        "\x1ffog",
        "bell\nreef",
        "\x01",
        "\x01Rowan:",
        "\n\x01",
        ": ",
        "{{char}}",
    ],
    *[
        "{{user}}:",
        "<BOT>",
        "{{noop}}",
        "{{newline}}",
        "{{ user }}",
        "{{// x}}",
        "//",
        "/a/b/",
        "/bell/x",
        "/(/",
    ],
    *[
        "/bell/ii",
        " /bell/ ",
        "/{{char}}/",
        "/\\b+fog/",
        "/a\\\\/b/",
        "/\\/usr/",
        "/\\x01$/",
        "/^$/",
        "/^\\x01\\n/",
    ],
]
ATOMS = [
    *spaced(r". \w \W \s \S \d \b \B ^ $ [^] [a-z] [^a-z] [\W] [\u00c0-\u017f] [^\x00-\x7f]"),
    *spaced(r"\x01 \n \. \u0062 \p{L}"),
    *spaced(r"[😀𐐀] \ud83d \ud83d\ude00 [\ud800-\udbff] \u{1F600} [\u4e00-\uffff] \1 { ] \k \+"),
    " ",
]
MACROS = [
    *spaced("{{char}} {{User}} <USER> <char> {{newline}} {{noop}} {{trim}}"),
    *spaced("{{unknown}} {{description}} {{persona}}"),
    *spaced("{{scenario}} {{personality}} {{char's}} {{char} {{{user}}}"),
    *spaced("\\{ {{space::2}} {{group}} {{reverse::llab}}"),
    *[
        "{{// fog}}",
        "\r\n{{trim}}\r\n",
        "{{ char }}",
        "{{if user}} tide {{else}}fog{{/if}}",
        "{{odd::{{user}}}}",
    ],
]
DECORATORS = [
    "@@activate",
    "@@dont_activate",
    "@@@activate",
    "@@@dont_activate",
    "@@odd",
    "@@activate x",
    "@@activate\r",
]
SWITCHES = spaced("""constant disable excludeRecursion preventRecursion ignoreBudget groupOverride vectorized
    matchPersonaDescription matchCharacterDescription matchCharacterPersonality matchCharacterDepthPrompt
    matchScenario matchCreatorNotes""")
ABSENT = object()
# A field's usual value, and its odd ones.
FIELDS = {
    **{switch: (ABSENT, [True, True, False, None]) for switch in SWITCHES},
    "position": (0, [ABSENT, None, "0", 1, 2, 3, 4, 4, 4, 4, 5, 6, 7, 7, 9]),
    "depth": (ABSENT, [None, 0, 2, 4, 4]),
    "role": (ABSENT, [None, 0, 1, 2]),
    "outletName": (ABSENT, ["", "a", "a", "2", None]),
    "selective": (True, [ABSENT, False, None]),
    "selectiveLogic": (ABSENT, [None, 0, 0, 1, 2, 3, 3, "1", 5]),
    "scanDepth": (ABSENT, [None, 0, 1, 3, 6, 1.5, 0.5, -1, 2000, "2"]),
    "caseSensitive": (ABSENT, [None, True, False]),
    "matchWholeWords": (ABSENT, [None, True, False]),
    "useGroupScoring": (ABSENT, [None, True, True, False]),
    "useProbability": (ABSENT, [True, True, True, False]),
    "probability": (100, [ABSENT, None, 0, 30, 50, 70, 150, "60"]),
    "delayUntilRecursion": (ABSENT, [True, False, 0, 1, 2, 3, None]),
    "group": (ABSENT, ["", "a", "a", "a", "b", "a,b", "a, b", "b ,a", "2", "10, 2", "a,a", ",", None]),
    "groupWeight": (ABSENT, [None, 0, 10, 300, -20]),
    "sticky": (ABSENT, [None, 0, 1, 2, 3, 5, 2.5, -1, "3"]),
    "cooldown": (ABSENT, [None, 0, 1, 2, 3, 5, -1]),
    "delay": (ABSENT, [None, 0, 2, 5]),
    "triggers": (ABSENT, [[], ["normal"], ["swipe"], None]),
    "characterFilter": (
        ABSENT,
        [
            None,
            *(
                {"isExclude": out, "names": names, "tags": []}
                for out in (True, False)
                for names in ([], ["Maren"], ["Al"])
            ),
        ],
    ),
}
SETTINGS = {
    "depth": [0, 1, 2, 3, 5],
    "budget": [0, 10, 50, 100],
    "budget_cap": [20, 60, 150],
    "character_strategy": [0, 1, 2],
    "max_recursion_steps": [1, 2, 4],
    "min_activations": [2, 5, 30],
    "min_activations_depth_max": [1, 3, 5],
    **{name: [True, False] for name in ("include_names", "recursive", "case_sensitive", "match_whole_words")},
    "use_group_scoring": [True],
}


def random_regex(rng, words=WORDS, depth=0):
    def atom():
        kind = rng.random()
        if kind < 0.2 and depth < 2:
            opening = rng.choice(["(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!"])
            return f"{opening}{random_regex(rng, words, depth + 1)}){rng.choice(['', '', '?', '{1,2}'])}"
        piece = rng.choice(ATOMS if kind < 0.45 else words)
        return piece + rng.choice([*[""] * 10, "?", "*", "+", "{0,2}", "{1}", "+?"])

    return "|".join(
        "".join(atom() for _ in range(rng.choice([1, 1, 2, 3]))) for _ in range(rng.choice([1, 1, 2]))
    )


class Generator:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.seed = seed
        self.words = rng.sample(WORDS, rng.choice([6, 12, 25]))
        # Each scenario leans on a few fields, so that they meet.
        self.oddness = {name: rng.choice([0, 0, 0.1, 0.1, 0.5]) for name in FIELDS}
        self.oddness |= {
            "disable": 0.05,
            "group": rng.choice([0, 0.3, 0.8]),
            "position": rng.choice([0.1, 0.9]),
        }
        self.orders = rng.choice([[100], [1, 2, 3], range(-5, 200), [ABSENT], [ABSENT, None, 1, 5, 100, "7"]])

    def text(self, most, macros=0.0):
        rng = self.rng
        pieces = [rng.choice(GAPS)] if rng.random() < 0.2 else []
        for _ in range(rng.randint(0, most)):
            pieces += [rng.choice(MACROS if rng.random() < macros else self.words), rng.choice(GAPS)]
        text = "".join(pieces[: -1 if rng.random() < 0.7 else None])
        # As JSON would: two halves that meet are one character.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def key(self):
        kind = self.rng.random()
        if kind < 0.2:
            flags = self.rng.choice(["", "", "i", "i", "iu", "u", "m", "s", "gi", "y"])
            pattern = random_regex(self.rng, self.words).replace("\ud83d\ude00", "😀")
            return f"/{pattern}/{flags}"
        return self.rng.choice(ODD_KEYS if kind < 0.28 else self.words)

    def entry(self, uid):
        rng = self.rng
        decorators = "".join(f"{rng.choice(DECORATORS)}\n" for _ in range(rng.choice([*[0] * 20, 1, 2, 3])))
        content = decorators + self.text(6, macros=0.12)
        entry = {
            "uid": uid,
            "key": [self.key() for _ in range(rng.choice([0, 1, 1, 1, 2, 3]))],
            "keysecondary": [self.key() for _ in range(rng.choice([0, 0, 0, 1, 2]))],
            "content": content.removesuffix("\n") if decorators else content,
            "order": rng.choice(self.orders),
        }
        for name, (usual, odd) in FIELDS.items():
            entry[name] = rng.choice(odd) if rng.random() < self.oddness[name] else usual
        return {name: value for name, value in entry.items() if value is not ABSENT}

    def book(self, name, tier, most):
        rng = self.rng
        uids = rng.sample(range(most * 2), rng.randint(1, most))
        style = rng.choice(["same", "same", "same", "other keys", "text", "repeated"])
        keys = (
            [rng.choice([f"{n}", f"k{n}", f"0{n}"]) for n in range(len(uids))]
            if style == "other keys"
            else uids
        )
        if style == "text":
            keys = uids = [f"{uid}.1" for uid in uids]
        if style == "repeated":
            uids = [uid // 4 for uid in uids]
        entries = {
            str(key): {**self.entry(uid), "comment": f"{name} {key}"}
            for key, uid in zip(keys, uids, strict=True)
        }
        return {"name": name, "tier": tier, "data": {"entries": entries}}

    def scenario(self, most_entries=10):
        rng = self.rng
        tiers = rng.sample(
            ["global", "global", "character", "character", "chat", "persona"], rng.randint(1, 3)
        )
        books = [self.book(f"B{number}", tier, most_entries) for number, tier in enumerate(tiers)]
        if rng.random() < 0.1:
            # Not global: SillyTavern offers no way to select a global book twice.
            books.append({**books[0], "tier": rng.choice(["character", "chat", "persona"])})
        speakers = [rng.random() < 0.5 for _ in range(rng.randint(2, 12))]
        card = ("description", "personality", "scenario", "creator_notes", "depth_prompt")
        return {
            "name": f"generated {self.seed}",
            "tokenizer": rng.choice(["estimate", "estimate", "gpt2", "cl100k_base"]),
            "roll": rng.choice([0, 0.3, 0.5, 0.5, 0.99]),
            "max_context": rng.choice([150, 400, 1000, 8192]),
            "trigger": rng.choice(["normal", "normal", "swipe"]),
            "settings": {
                f"world_info_{n}": rng.choice(odd) for n, odd in SETTINGS.items() if rng.random() < 0.3
            },
            "user": {"name": "Rowan", "description": self.text(3, macros=0.15)},
            "character": {"name": "Maren", **{name: self.text(3, macros=0.15) for name in card}},
            "books": books,
            "chat": [
                {
                    "name": "Rowan" if is_user else "Maren",
                    "is_user": is_user,
                    "is_system": rng.random() < 0.08,
                    "mes": self.text(5),
                }
                for is_user in speakers
            ],
        }
