"""Runs a chat's generations one after another, and holds all that one leaves for the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from studio.engine.runtime import Runtime
from studio.engine.turns import Dice
from studio.formats.io.json_text import object_at, text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import IS_IMPORTED, RAW, message_extras
from studio.hosts.sillytavern.generation.injections import injections, note_is_due
from studio.hosts.sillytavern.generation.messages import StoredChat, owner_of
from studio.hosts.sillytavern.generation.record import Generated, Speaker
from studio.hosts.sillytavern.generation.scripts import Placement
from studio.hosts.sillytavern.generation.steps import Step
from studio.hosts.sillytavern.generation.timers import Timers
from studio.hosts.sillytavern.macros.moment import Findings, Moment
from studio.hosts.sillytavern.macros.usage import outlines
from studio.hosts.sillytavern.macros.variables import Name, Owner, Variables
from studio.hosts.sillytavern.prompt.making import chat_request, prompt_writes, text_blocks
from studio.hosts.sillytavern.scan.scan import Scan
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import Turn
from studio.hosts.sillytavern.setup import Setup

_SAVED_TIMERS = "timedWorldInfo"


class Generator:
    def __init__(
        self, setup: Setup, lores: Sequence[SpeakerLore], counter: TokenCounter, runtime: Runtime
    ) -> None:
        self._setup, self._counter, self._runtime = setup, counter, runtime
        self._dice = Dice(setup.request.profile.seed, setup.request.roll)
        self._chat = StoredChat(setup)
        self.findings = Findings()
        self.missing_vectors: dict[str, None] = {}
        self.speakers = {
            lore.card.id: Speaker(lore, self._chat, self.missing_vectors, runtime) for lore in lores
        }
        self._timers, self._variables = Timers(), Variables()
        self._outlets: Mapping[str, Sequence[str]] = {}  # those that a preview has just left
        self._is_first = True
        self._user_messages, self._summaries = [0], ["", ""]  # each by the number of messages
        for message, following in zip_longest(setup.request.messages, setup.request.messages[1:]):
            self._user_messages.append(self._user_messages[-1] + message.is_user)
            # A summary is made after the next message, so one that is still to be typed has none before it.
            is_made = not (following and following.is_user and following.carried.get(RAW))
            self._summaries.append(
                text_at(message_extras(message), "memory") * is_made or self._summaries[-1]
            )

    def run(self, steps: Sequence[Step]) -> Iterator[Generated]:
        saved_at = self._open()
        for step in steps:
            if saved_at is not None and step.stored >= saved_at:
                saved_at = None
                self._resume()
            generated = self._generate(step, self.speakers[step.speaker.id])
            self._is_first = False
            if not step.is_preview:
                yield generated

    def _open(self) -> int | None:
        """Sets the first variables, and returns the number of messages at which the saved state holds.

        A chat that was played saves what its last turn left. Until then only those of its variables hold that
        no macro writes.
        """
        setup, request = self._setup, self._setup.request
        self._variables.load(setup.get(declared.GLOBAL_VARIABLES), is_global=True)
        saved, saved_at = object_at(setup.metadata, "variables"), None
        if not request.start and (setup.metadata.get("tainted") or _SAVED_TIMERS in setup.metadata):
            imported = (at + 1 for at, each in enumerate(request.messages) if each.carried.get(IS_IMPORTED))
            saved_at = max(imported, default=0)
            lores = [speaker.lore for speaker in self.speakers.values()] if saved else []
            written = {name for lore in lores for _, outline in outlines(lore) for name in outline.writes}
            saved = {text: value for text, value in saved.items() if Name(text, False) not in written}
        else:
            self._resume()
        self._variables.load({**saved, **setup.get(declared.CHAT_VARIABLES)})
        return saved_at

    def _resume(self) -> None:
        saved, by_hand = (
            object_at(self._setup.metadata, "variables"),
            self._setup.get(declared.CHAT_VARIABLES),
        )
        self._variables.load({name: value for name, value in saved.items() if name not in by_hand})
        entries = (item for speaker in self.speakers.values() for item in speaker.lore.entries)
        self._timers.resume(object_at(self._setup.metadata, _SAVED_TIMERS), entries)

    def _generate(self, step: Step, speaker: Speaker) -> Generated:
        chat, macros, count = self._chat, speaker.macros, step.message_count
        summary = self._summaries[step.stored + (step.kind in ("swipe", "regenerate"))]
        moment = Moment(
            self._setup, step, chat.all, self._variables, self._dice, self.findings, summary, self._outlets
        )
        if self._is_first:
            self._expand_first_message(speaker, moment)
        sent = received = None
        if (
            not step.is_further
            and chat.all[step.stored - 1].is_user
            and chat.all[step.stored - 1].carried.get(RAW)
        ):
            before = replace(moment, step=replace(step, stored=max(step.stored - 1, 1)))
            sent = chat.type_in(step.stored - 1, macros, speaker.scripts, before)
        card_texts = macros.card_texts(moment)
        is_due = note_is_due(self._setup, self._user_messages[step.stored])
        injected = injections(macros, moment, card_texts, is_due=is_due, is_first=self._is_first)
        lines, settled = speaker.texts.for_turn(moment)
        scores, similar = ((), set()) if step.is_preview else speaker.vectors.search(chat, lines, moment)
        sticky, cooling = ({}, {}) if step.is_preview else self._timers.check(count, speaker.lore.by_row)
        scanned = [
            (each.label, macros.expand(each.text, moment, Owner(each.label)))
            for each in injected
            if each.is_scanned
        ]
        turn = Turn(
            lore=speaker.lore, generation=step, chat=lines, settled=settled, card_texts=card_texts,
            injected=scanned, sticky=sticky, cooling=cooling, similar=similar,
        )  # fmt: skip
        Scan(turn, self._counter, moment, self._runtime).run()
        if not step.is_preview:
            self._timers.start(count, turn.fired)
        generated = Generated(
            speaker=speaker, turn=turn, injections=injected, is_note_due=is_due, scores=scores,
            after_scan=moment.copy(), timers=self._timers.copy(), variables=self._variables, sent=sent,
        )  # fmt: skip
        self._finish(generated, moment)
        if not step.is_further and step.stored < len(chat.all) and chat.all[step.stored].carried.get(RAW):
            received = chat.receive(step.stored, speaker.scripts, moment)
        generated.variables, generated.received = self._variables.copy(), received
        return generated

    def _finish(self, generated: Generated, moment: Moment) -> None:
        """Makes as much of the prompt as can change what a later turn sees, or reveal a runaway script."""
        self._outlets = {}
        is_preview, scripts = moment.step.is_preview, generated.speaker.scripts
        writes, history_writes = prompt_writes(generated)
        if writes or is_preview:
            if self._setup.is_chat_completion:
                chat_request(generated, self._counter, moment, with_history=history_writes)
            else:
                text_blocks(generated, moment)
            self._outlets = moment.outlets if is_preview else {}
        elif entry_scripts := scripts.for_prompt(Placement.ENTRY):
            for item in generated.turn.fired:
                if item not in generated.speaker.rewritten:
                    generated.speaker.rewritten.add(item)
                    scripts.run(entry_scripts, generated.turn.text_of(item), moment.copy())

    def _expand_first_message(self, speaker: Speaker, moment: Moment) -> None:
        """In a group, nobody is the speaker yet, and the chat's own variables are not loaded."""
        first, is_group = self._chat.all[0], self._setup.is_group
        values = {"char": ""} if is_group and not (first.is_user or first.hidden) else {}
        opening = replace(moment, step=replace(moment.step, stored=max(self._setup.request.start, 1)))
        if is_group:
            opening.variables = Variables({name: held for name, held in self._variables if name.is_global})
        text = speaker.macros.expand_with(first.text, opening, owner_of(0), values)
        self._variables.load(opening.variables.as_json().get("global", {}), is_global=True)
        if text != first.text:  # the first generation expands what opening the chat has left
            self._chat.store(0, replace(first, text=speaker.macros.expand(text, moment, owner_of(0))))
