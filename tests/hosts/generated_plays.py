"""Seeded whole generations. Each leans on a few of the things around the scan, so that they meet."""

import random
import re

spaced = str.split

WORDS = spaced("bell reef king tide fog ferry wreck guild oracle Lantern café 灯台 😀")
FEATURES = spaced("""variables chance chat_macros card_macros scripts note summary injections persona files
    reasoning further typed group tags vectors timers preset examples tight opened""")
KINDS = spaced("swipe regenerate continue impersonate quiet")
VARIABLE_MACROS = [
    *spaced("{{incvar::n}} {{decvar::n}} {{getvar::n}} {{.n++}} {{.n}} {{$g++}} {{getglobalvar::g}}"),
    *spaced("{{addvar::log::W}} {{addvar::n::2.5}} {{setvar::w::W}} {{.w=W}} {{getvar::w}} {{.log+=W}}"),
    *spaced("{{hasvar::w}} {{deletevar::w}} {{.w||W}} {{.v??=W}} {{.n>2}} {{.w==W}} {{.n-=3}}"),
    *spaced("{{setvarkey::o::k::W}} {{getvarkey::o::k}} {{setvar::l::[]}} {{addvar::l::W}} {{.l}}"),
    *spaced("{{setglobalvar::s::007}} {{$s}} {{addglobalvar::s::W}} {{setvar::w}}W{{/setvar}}"),
    "{{if .w}}W{{else}}{{incvar::m}}{{/if}}",
    "{{if !.n}}\n  W\n{{/if}}",
    "{{if {{.n >= 2}} }}W {{.m++}}{{/if}}",
    "{{if::{{getvar::w}}::W}}",
    "\\{\\{incvar::m\\}\\}",
]
WRITES = re.compile(r"(inc|dec|add|set|delete)(global)?var|\+\+|[-+w?]=")
CHANCE_MACROS = [
    *spaced("{{random::W::fog::reef}} {{random:W,bell}} {{roll:2d6+1}} {{roll::20}} {{roll:d0}}"),
    *spaced("{{pick::W::fog::reef::king}} {{pick:W,bell,tide}} <USER>{{pick::a::b::c::d}}"),
    *spaced("{{reverse::{{pick::ab::cd::ef}}}} {{pick::{{char}}::{{user}}::W}}"),
    "{{if char}} {{pick::W::a::b::c}} {{/if}}",
]
CHAT_MACROS = spaced("""{{lastMessage}} {{lastMessageId}} {{lastUserMessage}} {{lastCharMessage}} {{time}}
    {{allChatRange}} {{date}} {{weekday}} {{isotime}} {{time::UTC+2}} {{lastGenerationType}} {{maxPrompt}}
    {{maxResponse}} {{summary}} {{authorsNote}} {{outlet::a}} {{outlet::a}} {{idleDuration}} {{input}}""")
CARD_MACROS = spaced("""{{char}} {{user}} {{description}} {{scenario}} {{persona}} {{personality}} {{group}}
    {{notChar}} {{groupNotMuted}} {{charIfNotGroup}} {{mesExamples}} {{charPrompt}} {{charDepthPrompt}}
    {{original}} {{trim}} {{newline}} {{greeting}} {{creatorNotes}}""")
PATTERNS = [
    *spaced(r"/W/g /W/ /W/gi W /(W)|(fog)/g /\*([^*]+)\*/g /(?<x>\w+)$/m /^/ /.+/s /\s+/g /(/ /W/x /W/y"),
    *spaced(r"/{{user}}/g /{{getvar::w}}/g /\b/g /😀/g /./gu"),
]
REPLACEMENTS = ["", "W", "[$1]", "{{match}} W", "$0$0", "$<x>!", "$& $$ $2", "{{char}}", " W \n"]
CHAT_MODELS = [("openai", "gpt-4o"), ("claude", "claude-3-opus"), ("custom", "gemma-2"), ("custom", "llama3")]
SLOTS = spaced("""main worldInfoBefore personaDescription charDescription charPersonality scenario nsfw
    worldInfoAfter dialogueExamples chatHistory jailbreak""")


class PlayGenerator:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.seed, self.features = seed, set(rng.sample(FEATURES, rng.choice([2, 4, 6])))
        self.words = rng.sample(WORDS, 7)
        self.names = ["Maren", "Tobin", "Isolde"] if self.has("group") else ["Maren"]
        kinds = zip(FEATURES, (VARIABLE_MACROS, CHANCE_MACROS, CHAT_MACROS, CARD_MACROS), strict=False)
        self.macros = [each for name, macros in kinds if self.has(name) for each in macros]

    def has(self, feature, chance=1):
        return feature in self.features and self.rng.random() < chance

    def some(self, chance=0.5, **choices):
        return {key: self.rng.choice(each) for key, each in choices.items() if self.rng.random() < chance}

    def filled(self, pattern):
        return pattern.replace("W", self.rng.choice(self.words))

    def text(self, most=4, macros=0.25):
        rng, pieces = self.rng, []
        for _ in range(rng.randint(1, most)):
            is_macro = self.macros and rng.random() < macros
            pieces.append(self.filled(rng.choice(self.macros if is_macro else ["W", "W", "W", "*W*", "so"])))
            pieces.append(rng.choice([" ", " ", " ", ". ", "\n"]))
        return "".join(pieces[: -1 if rng.random() < 0.8 else None])

    def dialogue(self):
        speakers = ["{{user}}: ", "{{char}}: ", "", f"{self.names[-1]}: ", "<START>\n{{user}}: "]
        return "\n".join(self.rng.choice(speakers) + self.text(2) for _ in range(self.rng.randint(1, 4)))

    def scripts(self):
        rng = self.rng
        return [
            {
                "scriptName": "s",
                "findRegex": self.filled(rng.choice(PATTERNS)),
                "replaceString": (new := self.filled(rng.choice([*REPLACEMENTS, self.text(2, 0.5)]))),
                # SillyTavern fails when it trims a group that the pattern lacks.
                "trimStrings": rng.choice([[], ["e"], ["{{user}}", "o"]])
                * ("$1" not in new and "$2" not in new),
                "placement": rng.sample([1, 2, 5, 6], rng.randint(1, 4)),
                "promptOnly": rng.random() < 0.7,
                "substituteRegex": rng.randrange(3),
                **self.some(0.25, minDepth=[None, -1, 0, 1, 3], maxDepth=[None, 0, 1, 4]),
                **self.some(0.1, markdownOnly=[True], disabled=[True]),
            }
            for _ in range(rng.randint(0, 2) * self.has("scripts"))
        ]

    def entry(self, uid):
        rng, position = self.rng, self.rng.choice([0, 0, 1, 2, 3, 4, 4, 5, 6, 7])
        entry = {
            "uid": uid,
            "key": [self.text(1, 0.15).strip(" .*\n") for _ in range(rng.randint(1, 2))],
            "content": self.dialogue() if position in (5, 6) else self.text(macros=0.4),
            "order": rng.choice([10, 100, 100, 200]),
            "position": position,
            "depth": rng.choice([0, 1, 2, 4]),
            "role": rng.randrange(3),
            "outletName": "a",
            **self.some(0.15, constant=[True], preventRecursion=[True], group=["a"], scanDepth=[1, 5]),
            **self.some(0.15, matchCharacterDescription=[True], matchScenario=[True]),
            **self.some(0.1, matchPersonaDescription=[True], matchCharacterDepthPrompt=[True]),
        }
        if rng.random() < 0.2:
            keys = [self.text(1).strip(" .*\n") for _ in range(2)]
            entry |= {"selective": True, "keysecondary": keys, "selectiveLogic": rng.randrange(4)}
        if self.has("timers"):
            entry |= self.some(0.4, sticky=[1, 2, 4], cooldown=[1, 2, 4]) | self.some(0.1, delay=[3])
        if self.has("further", 0.2):
            entry["triggers"] = rng.sample(["normal", *KINDS], 3)
        if self.has("tags", 0.5):
            names, tags = (
                rng.sample(self.names, rng.randint(0, 1)),
                rng.sample(["t1", "t2"], rng.randrange(3)),
            )
            entry["characterFilter"] = {"isExclude": rng.random() < 0.5, "names": names, "tags": tags}
        if self.has("vectors"):
            entry["content"] += " so"  # the mock's vector of no word is zero, which unsettles the sort
        return entry | ({"vectorized": True} if self.has("vectors", 0.6) else {})

    def character(self, name):
        """SillyTavern's editor also expands a card's texts, on a timer, so they hold nothing that writes."""
        every, self.macros = self.macros, [each for each in self.macros if not WRITES.search(each)]
        texts = spaced("description personality scenario creator_notes depth_prompt system_prompt")
        character = {"name": name, **self.some(0.4, **{each: [self.text(3)] for each in texts})}
        character |= self.some(0.3, post_history_instructions=[self.text(2)], first_mes=[self.text(2)])
        character |= self.some(0.3, depth_prompt_depth=[0, 2], depth_prompt_role=["user", "assistant"])
        examples = {"mes_example": self.dialogue()} if self.has("examples") else {}
        self.macros = every
        return character | examples | {"regex_scripts": self.scripts()}

    def message(self, is_user):
        rng, extra = self.rng, {}
        name = "Rowan" if is_user else rng.choice(self.names)
        message = {"name": name, "is_user": is_user, "mes": self.text(6, 0.08)}
        if self.has("files", 0.3):
            extra["files"] = [{"name": "f.txt", "text": self.text(2, 0.1)} for _ in range(rng.randint(1, 2))]
        if self.has("reasoning", 0.6) and not is_user:
            extra["reasoning"] = self.text(2, 0.1)
        if self.has("summary", 0.3):
            extra["memory"] = self.text(2, 0.1)
        if self.has("chat_macros"):
            message["send_date"] = f"2025-03-{rng.randint(12, 14)}T{rng.randint(10, 14)}:00:00Z"
        return message | {"extra": extra}

    def chat(self, is_chat_completion):
        rng, chat = self.rng, [self.message(False) | {"mes": self.text(macros=0.3)}]
        for _ in range(rng.randint(2, 4)):
            said, reply = self.message(True), self.message(False)
            if self.has("typed", 0.6):
                said |= {"raw": True, "mes": self.text(macros=0.4), "extra": {}}
            if self.has("typed", 0.5):
                thought = f"<think>{self.text(2)}</think>\n" * self.has("reasoning", 0.7)
                ending = rng.choice(["", "", "", "\nRowan: so", "  \nTobin: so"])
                reply |= {"raw": True, "mes": f"{thought}{self.text()} so{ending}", "extra": {}}
            if self.has("further", 0.6):
                kinds = [*KINDS, *["preview"] * (is_chat_completion and not self.has("group"))]
                reply["then"] = rng.choices(kinds, k=rng.randint(1, 2))
            hidden = [self.message(rng.random() < 0.5) | {"is_system": True}] * (rng.random() < 0.12)
            chat += [*hidden, *[said] * (rng.random() < 0.9), reply]
        return chat + [self.message(True)] * (rng.random() < 0.3)

    def metadata(self):
        rng, some, metadata = self.rng, self.some, {}
        if self.has("variables"):
            metadata["variables"] = some(n=["1", 3], w=self.words)
        if self.has("note"):
            metadata |= some(0.7, note_prompt=[self.text()], note_interval=[0, 1, 1, 2])
            metadata |= some(note_depth=[0, 1, 2], note_role=[1, 2], note_position=[0, 1, 2])
        if self.has("injections"):
            metadata["script_injects"] = {
                name: {"value": self.text(2), "scan": rng.random() < 0.6}
                | some(1, position=[-1, 0, 1, 1, 2], depth=[0, 2, 4], role=[0, 1, 2])
                for name in ("two", "one")
            }
        return metadata | some(0.1, scenario=[self.text(2)], system_prompt=[self.text(2)])

    def preset(self):
        rng, some = self.rng, self.some
        own = [
            {"identifier": name, "name": name, "content": self.text(3, 0.4), "system_prompt": False}
            | some(1, role=["system", "user", "assistant"], injection_position=[0, 1], injection_depth=[0, 2])
            | some(0.3, injection_order=[50, 150], injection_trigger=[["normal"], ["swipe", "continue"]])
            for name in ("own1", "own2")
        ]
        usual = [
            {"identifier": name, "name": name, "system_prompt": True}
            | ({"role": "system", "content": self.text(2)} if name in ("main", "nsfw", "jailbreak") else {})
            | ({} if name in ("main", "nsfw", "jailbreak") else {"marker": True})
            for name in SLOTS
        ]
        order = list(SLOTS)
        for name in ("own1", "own2", order.pop(rng.randrange(len(order)))):
            order.insert(rng.randint(0, len(order)), name)
        steps = [{"identifier": name, "enabled": rng.random() < 0.92} for name in order]
        return {"prompts": usual + own, "prompt_order": [{"character_id": 100001, "order": steps}]} | some(
            0.3, names_behavior=[-1, 1, 2], squash_system_messages=[True], continue_prefill=[True],
            wi_format=["[{0}]", ""], new_chat_prompt=["", self.text(2)], scenario_format=["({{scenario}})"],
        )  # fmt: skip

    def app(self, is_chat_completion):
        rng, some = self.rng, self.some
        extensions = {"regex": self.scripts(), "character_allowed_regex": ["Maren.png", "Isolde.png"]}
        extensions["note"] = {"allowWIScan": rng.random() < 0.6}
        power_user, completion, app = {}, {}, {}
        if self.has("note"):
            own = {"name": "Maren", "prompt": self.text(2), "useChara": True, "position": rng.randrange(3)}
            extensions["note"] |= some(0.3, chara=[[own]], default=[self.text(2)])
        if self.has("summary"):
            extensions["memory"] = {"scan": rng.random() < 0.7} | some(position=[-1, 1, 2], role=[1, 2])
        if self.has("vectors"):
            extensions["vectors"] = {"enabled_world_info": True} | some(
                enabled_for_all=[True], query=[1, 3], max_entries=[1, 2], score_threshold=[0.11, 0.41]
            )
        if self.has("persona"):
            power_user |= some(0.9, persona_description_position=[2, 3, 4, 4, 9])
            power_user |= some(persona_description_depth=[0, 4], persona_description_role=[1, 2])
        if self.has("reasoning"):
            power_user["reasoning"] = some(
                0.7, add_to_prompts=[True], auto_parse=[True], max_additions=[0, 2]
            )
        if self.has("examples"):
            power_user |= some(0.2, pin_examples=[True], strip_examples=[True])
        if self.has("tags"):
            app["tags"] = [{"id": each, "name": each} for each in ("t1", "t2")]
            app["tag_map"] = {
                f"{name}.png": rng.sample(["t1", "t2"], rng.randrange(3)) for name in self.names
            }
        if is_chat_completion and rng.random() < 0.3:
            source, model = rng.choice(CHAT_MODELS)
            completion = {"chat_completion_source": source, f"{source}_model": model}
        completion |= self.preset() if self.has("preset") else {}
        return app | {"extension_settings": extensions, "power_user": power_user, "oai_settings": completion}

    def scenario(self):
        rng = self.rng
        is_chat_completion = rng.random() < 0.7
        books = [{"name": "World", "tier": "global"}, {"name": "Own", "tier": "character"}]
        for book in books:
            book["data"] = {"entries": {str(uid): self.entry(uid) for uid in range(rng.randint(2, 6))}}
        cast = [self.character(name) for name in self.names]
        group = self.some(0.7, generation_mode=[1, 2], disabled_members=[["Tobin.png"]])
        group |= self.some(0.3, generation_mode_join_prefix=["<FIELDNAME> of {{char}}: "])
        chat = self.chat(is_chat_completion)
        is_stored = not any("raw" in each for each in chat[:3])
        return {
            "name": f"played {self.seed}: {', '.join(sorted(self.features))}",
            "tokenizer": "cl100k_base" if is_chat_completion else "estimate",
            "roll": rng.choice([0, 0.3, 0.55, 0.99]),
            "max_context": rng.randint(280, 420) if self.has("tight") else 4096,
            "settings": self.some(0.4, world_info_recursive=[False], world_info_depth=[1, 3])
            | self.some(0.2, world_info_include_names=[False], world_info_min_activations=[4]),
            "user": {"name": "Rowan", "description": self.text(2)},
            **({"members": cast, "group": group} if self.has("group") else {"character": cast[0]}),
            **({"start": 3} if self.has("opened") and is_stored and "then" not in chat[1] else {}),
            "quiet_prompt": self.text(2),
            "chat_metadata": self.metadata(),
            "app": self.app(is_chat_completion),
            "keep": ["request", "counted"],
            "books": books,
            "chat": chat,
        }
