"""The chat-completion request: the preset's prompts, then as much history and as many examples as fit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.engine.javascript.values import to_units, trim
from studio.engine.prompt_layout import BlockSource
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import message_extras
from studio.hosts.sillytavern.generation.injections import NOTE, QUIET, ROLES, SUMMARY, Injection, Where
from studio.hosts.sillytavern.generation.messages import owner_of
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.prompt import preset
from studio.hosts.sillytavern.prompt.assembly import LORE, Assembly
from studio.hosts.sillytavern.prompt.examples import example_messages
from studio.hosts.sillytavern.prompt.parts import Part, heading_of, squashed
from studio.hosts.sillytavern.prompt.preset import Prompt
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.lore.field import Field
from studio.lore.fields import Position

_REPLY_TOKENS = 3
_DEEPEST = 10_000
_PRESET = "the preset"
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_]")
_NAMES_IN_GROUPS, _NAMES_AS_FIELD, _NAMES_IN_TEXT = 0, 1, 2


class ChatRequest:
    """Its steps follow the order in which SillyTavern expands the texts, since each macro can write."""

    def __init__(
        self, assembly: Assembly, examples: Sequence[tuple[str, ScanEntry | None]], counter: TokenCounter
    ) -> None:
        self._assembly, self._examples, self._counter = assembly, examples, counter
        self._get, self._turn, self._kind = assembly.get, assembly.turn, assembly.turn.generation.kind
        self._injections = assembly.injections()
        self._room = assembly.setup.request.profile.context - _REPLY_TOKENS

    def parts(self, *, with_history: bool) -> list[Part]:
        """Without history, it only runs the other parts' macros."""
        placed, nudge, ending = self._prompts()
        in_chat = [(prompt, part) for prompt, parts in placed if prompt.depth is not None for part in parts]
        placed = [(prompt, parts) for prompt, parts in placed if prompt.depth is None]
        slots = {prompt.identifier: parts for prompt, parts in placed}
        history: list[Part | int] = list(range(self._turn.messages if with_history else 0))
        if self._kind == "continue" and self._get(declared.CONTINUE_PREFILL) and history:
            ending.insert(0, self._message(history.pop(), expands=False))
        if with_history:
            self._take([part for parts in slots.values() for part in parts] + ending)
        history = self._with_injections(history, in_chat)
        for slot in (preset.HISTORY, preset.EXAMPLES)[:: -1 if self._get(declared.PINS_EXAMPLES) else 1]:
            if slot in slots and slot == preset.HISTORY:
                slots[slot] += self._history(history if with_history else [], nudge, ending)
            elif slot in slots and self._examples:
                slots[slot] += self._fitted_examples(with_history)
        parts = [part for part in (*(part for _, parts in placed for part in parts), *ending) if part.text]
        return squashed(parts) if self._get(declared.SQUASHES) else parts

    def _prompts(self) -> tuple[list[tuple[Prompt, list[Part]]], list[Part], list[Part]]:
        """Returns the preset's prompts with their messages, a group's nudge, and what follows all else."""
        assembly, texts = self._assembly, self._turn.card_texts
        scenario, personality = (
            assembly.expand(self._get(wording), _PRESET)
            if texts[name] and self._get(wording)
            else texts[name]
            for name, wording in (
                ("scenario", declared.SCENARIO_FORMAT),
                ("personality", declared.PERSONALITY_FORMAT),
            )
        )
        nudge, impersonation = self._worded(declared.GROUP_NUDGE), self._worded(declared.IMPERSONATION)
        placed = [(prompt, [self._own(prompt)]) for prompt in preset.prompts(assembly.setup, self._kind)]
        slots = {prompt.identifier: (prompt, parts) for prompt, parts in reversed(placed)}

        def fill(identifier: str, source: BlockSource, text: str, entries: Sequence[ScanEntry] = ()) -> None:
            text = assembly.expand(text, LORE if entries else "the card")
            if identifier in slots:
                parts = slots[identifier][1]
                parts[0] = replace(parts[0], source=source, text=text, entries=tuple(entries))

        for identifier, position in (
            ("worldInfoBefore", Position.BEFORE_CHARACTER),
            ("worldInfoAfter", Position.AFTER_CHARACTER),
        ):
            text, wording = assembly.placed.joined(position), self._get(declared.LORE_FORMAT)
            text = wording.replace("{0}", text) if text and trim(wording) else text
            fill(identifier, BlockSource.LORE, text, assembly.placed.at[position])
        for identifier, text in (
            ("charDescription", texts["description"]),
            ("charPersonality", personality),
            ("scenario", scenario),
        ):
            fill(identifier, BlockSource.CARD, text)
        quiet = "".join(each.text for each in self._injections if each.label == QUIET)
        ending = [impersonation] * (self._kind == "impersonate")
        ending.append(Part(BlockSource.HOST, "Quiet prompt", assembly.expand(quiet, QUIET)))
        beside = [self._injected(each) for each in self._injections if each.label in (SUMMARY, NOTE)]
        in_prompt = self._get(declared.PERSONA_POSITION) == 0
        fill("personaDescription", BlockSource.CARD, assembly.setup.persona.description * in_prompt)
        others = (each for each in assembly.generated.injections if each.label not in (SUMMARY, NOTE))
        beside += [
            self._injected(each) for each in others if each.position in (Where.BEFORE_MAIN, Where.AFTER_MAIN)
        ]
        for identifier, name in ((preset.MAIN, "system_prompt"), (preset.LAST, "post_history_instructions")):
            if identifier in slots and texts[name]:
                self._override(*slots[identifier], texts[name])
        if preset.MAIN in slots:
            main = slots[preset.MAIN]
            for where, part in beside:
                if where in (Where.BEFORE_MAIN, Where.AFTER_MAIN):
                    part = part if main[0].depth is None else replace(part, role=main[0].role)
                    main[1].insert(0 if where == Where.BEFORE_MAIN else len(main[1]), part)
        return placed, [nudge] * (assembly.setup.is_group and self._kind != "impersonate"), ending

    def _own(self, prompt: Prompt) -> Part:
        if prompt.text is None:
            return Part(BlockSource.PLACEHOLDER, prompt.label, preset.placeholder(prompt.label), prompt.role)
        text = "" if prompt.identifier in (preset.HISTORY, preset.EXAMPLES) else prompt.text
        return Part(BlockSource.HOST, prompt.label, self._assembly.expand(text, _PRESET), prompt.role)

    def _override(self, prompt: Prompt, parts: list[Part], text: str) -> None:
        if prompt.is_on and not prompt.is_fixed:
            assembly = self._assembly
            text = assembly.macros.expand_with(
                text, assembly.moment, Owner("the card"), {"original": parts[0].text}
            )
            parts[0] = replace(parts[0], source=BlockSource.CARD, text=text)

    def _worded(self, setting: Field[str | None], **values: str) -> Part:
        if (text := self._get(setting)) is None:
            return Part(BlockSource.PLACEHOLDER, setting.label, preset.placeholder(setting.label))
        assembly = self._assembly
        return Part(
            BlockSource.HOST,
            setting.label,
            assembly.macros.expand_with(text, assembly.moment, Owner(_PRESET), values),
        )

    def _injected(self, injection: Injection) -> tuple[float, Part]:
        source = BlockSource.LORE if injection.entries else BlockSource.HOST
        role = ROLES[int(injection.role)] if injection.role in (1, 2) else "system"
        text = self._assembly.expand(injection.text, injection.label)
        return injection.position, Part(
            source, heading_of([injection]), text, role, entries=injection.entries
        )

    def _with_injections(
        self, history: list[Part | int], in_chat: list[tuple[Prompt, Part]]
    ) -> list[Part | int]:
        """A message is given by its number, until it is known to be needed."""
        injections = [each for each in self._injections if each.position == Where.IN_CHAT]
        depths = [*(each.depth for each in injections), *(prompt.depth for prompt, _ in in_chat)]
        newest_first, added = history[::-1], 0
        for depth in sorted(
            {
                int(each)
                for each in depths
                if isinstance(each, int | float) and 0 <= each <= _DEEPEST and each % 1 == 0
            }
        ):
            own = [(prompt.rank, part) for prompt, part in in_chat if prompt.depth == depth and part.text]
            parts = list(self._at_depth(depth, own, [each for each in injections if each.depth == depth]))
            newest_first[depth + added : depth + added] = parts
            added += len(parts)
        return newest_first[::-1]

    def _at_depth(
        self, depth: int, own: list[tuple[float, Part]], injections: list[Injection]
    ) -> Iterator[Part]:
        for rank in sorted({preset.USUAL_RANK, *(rank for rank, _ in own)}, reverse=True):
            for number, role in enumerate(ROLES):
                parts = [part for each, part in own if each == rank and part.role == role]
                joining = [each for each in injections if rank == preset.USUAL_RANK and each.role == number]
                injected = self._assembly.expand(
                    "\n".join(trim(each.text) for each in joining), heading_of(joining).lower()
                )
                texts = ("\n".join(part.text for part in parts), injected)
                if text := "\n".join(trim(each) for each in texts if each):
                    holders: list[Part | Injection] = [*parts, *joining]
                    entries = tuple(item for each in holders for item in each.entries)
                    heading = ", ".join(
                        filter(None, (*(part.heading for part in parts), heading_of(joining)))
                    )
                    source = BlockSource.LORE if entries else BlockSource.HOST
                    yield Part(source, f"{heading} at depth {depth:,}", text, role, entries=entries)

    def _history(self, history: list[Part | int], nudge: list[Part], ending: list[Part]) -> list[Part]:
        is_group = self._assembly.setup.is_group
        opening = self._worded(declared.NEW_GROUP_CHAT if is_group else declared.NEW_CHAT)
        continued = []
        if self._kind == "continue" and not self._get(declared.CONTINUE_PREFILL) and history:
            history.remove(newest := self._turn.messages - 1)
            last = trim(self._message(newest, expands=False).text)
            continued = [self._message(newest), self._worded(declared.CONTINUE_NUDGE, lastchatmessage=last)]
            ending[:0] = continued
        for part in (opening, *nudge):
            part.stands_alone = True
        self._take([opening, *nudge, *continued])
        parts, is_full = [], False
        for each in reversed(history):
            if isinstance(each, int):
                part = self._message(each, expands=not is_full)
            else:
                part = each if is_full else replace(each, text=self._assembly.expand(each.text, LORE))
            part.is_trimmed = is_full = is_full or not self._fits([part])
            parts.append(part)
        return [opening, *reversed(parts), *nudge]

    def _message(self, number: Part | int, *, expands: bool = True) -> Part:
        assert isinstance(number, int)
        setup, names = self._assembly.setup, self._get(declared.NAMES)
        message, text = self._assembly.generated.speaker.chat.visible[number], self._turn.chat.text(number)
        is_narrator = text_at(message_extras(message), "type") == "narrator"
        is_guest = setup.is_group or (message.carried.get("force_avatar") and not is_narrator)
        if (names == _NAMES_IN_GROUPS and is_guest and message.name != setup.persona.name) or (
            names == _NAMES_IN_TEXT and not is_narrator
        ):
            text = f"{message.name}: {text}"
        text = text.replace("\r", "")
        if expands:
            text = self._assembly.expand(text, owner_of(number).label)
        name = _NOT_IN_NAMES.sub("_", to_units(message.name))[:64] if names == _NAMES_AS_FIELD else ""
        role = "system" if is_narrator else "user" if message.is_user else "assistant"
        return Part(BlockSource.MESSAGE, message.name, text, role, name)

    def _fitted_examples(self, counts: bool) -> Iterator[Part]:
        setup, opening, is_full = self._assembly.setup, self._worded(declared.NEW_EXAMPLE), False
        members = [each.name for each in setup.members] * setup.is_group
        for block, item in self._examples if counts else ():
            source, heading = (
                (BlockSource.LORE, f"Example from {item.label}") if item else (BlockSource.CARD, "Example")
            )
            messages = example_messages(block, setup.persona.name, self._turn.lore.card.name, members)
            parts = [replace(opening, stands_alone=True)]
            parts += [
                Part(source, heading, text, name=name, entries=(item,) if item else ())
                for name, text in messages
            ]
            is_full = is_full or not self._fits(parts)
            yield from (replace(part, is_trimmed=is_full) for part in parts)

    def _fits(self, parts: list[Part]) -> bool:
        """Takes the room for them if there is enough."""
        fits = sum(part.tokens(self._counter) for part in parts) <= self._room
        if fits:
            self._take(parts)
        return fits

    def _take(self, parts: list[Part]) -> None:
        self._room -= sum(part.tokens(self._counter) for part in parts)
