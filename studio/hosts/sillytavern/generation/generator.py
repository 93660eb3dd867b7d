"""Runs a chat's generations one after another, and holds all that one leaves for the next."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import zip_longest

from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.engine.turns import Dice
from studio.formats.io.json_text import object_at, text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import IS_IMPORTED, RAW, message_extras
from studio.hosts.sillytavern.generation.injections import injections, note_is_due
from studio.hosts.sillytavern.generation.messages import StoredChat, owner_of
from studio.hosts.sillytavern.generation.record import Generated, Speaker, State
from studio.hosts.sillytavern.generation.scripts import Placement
from studio.hosts.sillytavern.generation.steps import Step, steps
from studio.hosts.sillytavern.generation.timers import Timers
from studio.hosts.sillytavern.macros.moment import Findings, Moment
from studio.hosts.sillytavern.macros.names import CARD_TEXT_OF
from studio.hosts.sillytavern.macros.usage import entry_outlines, outlines
from studio.hosts.sillytavern.macros.variables import Name, Owner, Variables
from studio.hosts.sillytavern.prompt.making import chat_request, prompt_writes, text_blocks
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.scan import Scan
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import Turn
from studio.hosts.sillytavern.setup import Setup
from studio.lore.entry import Entry

_SAVED_TIMERS = "timedWorldInfo"
_NO_OUTLETS: Mapping[str, Sequence[str]] = {}
_MOST_RERUNS = 300  # each leaves its old texts in the caches


class Generator:
    def __init__(self, setup: Setup, counter: TokenCounter, runtime: Runtime) -> None:
        self.setup, self.counter, self.runtime = setup, counter, runtime
        self._dice = Dice(setup.request.profile.seed, setup.request.roll)
        self._chat = StoredChat(setup)
        self.findings = Findings()
        self.missing_vectors: dict[str, None] = {}
        self.speakers = {
            card.id: Speaker(SpeakerLore(setup, card, runtime), self._chat, self.missing_vectors, runtime)
            for card in setup.request.cards
        }
        self.steps = list(steps(setup))
        self._generated: list[Generated] = []  # one for each step
        self._edits: list[tuple[ScanEntry, ScanEntry]] = []  # as they were when those were made, and now
        self._reruns = 0
        self._user_messages, self._summaries = [0], ["", ""]  # each by the number of messages
        for message, following in zip_longest(setup.request.messages, setup.request.messages[1:]):
            self._user_messages.append(self._user_messages[-1] + message.is_user)
            # A summary is made after the next message, so one that is still to be typed has none before it.
            is_made = not (following and following.is_user and following.carried.get(RAW))
            self._summaries.append(
                text_at(message_extras(message), "memory") * is_made or self._summaries[-1]
            )

    def with_edits(self, request: ReplayRequest, edited: Mapping[str, Entry]) -> "Generator | None":
        """Returns one that keeps the generations which the edits cannot change, or None if it cannot tell."""
        has_failed = any(script.problem for each in self.speakers.values() for script in each.scripts.all)
        if has_failed or self.findings.failures or self.setup.get(declared.VECTORS_ON):
            return None
        if self._reruns >= _MOST_RERUNS or any(each.sent or each.received for each in self._generated):
            return None
        new = copy(self)
        new.speakers, new._edits, new._reruns = {}, [], self._reruns + 1
        new.findings = Findings(has_drawn=self.findings.has_drawn)
        for card_id, speaker in self.speakers.items():
            if (lore := speaker.lore.with_edits(request, edited)) is None:
                return None
            new.speakers[card_id] = copy(speaker)
            new.speakers[card_id].lore = lore
            pairs = [(speaker.lore.by_id[each], lore.by_id[each]) for each in edited if each in lore.by_id]
            if any(_writes(was, lore) != _writes(now, lore) for was, now in pairs):
                return None  # that decides which of the saved variables hold from the start
            new._edits += pairs
        return new

    def run(self) -> list[Generated]:
        """Returns the generations that are turns. One that was kept from before has its summary."""
        earlier, self._generated = self._generated, []
        self._timers, self._variables, self._outlets = Timers(), Variables(), _NO_OUTLETS
        saved_at = self._open()
        for at, step in enumerate(self.steps):
            speaker = self.speakers[step.speaker.id]
            if saved_at is not None and step.stored >= saved_at:
                saved_at = None
                self._timers, self._variables = self._timers.copy(), self._variables.copy()
                self._resume()
            if not at:
                self._expand_first_message(speaker, self._moment(step))
            before = State(self._timers, self._variables, self._outlets)
            if earlier and self._still_holds(earlier[at], before):
                generated = replace(
                    earlier[at], speaker=speaker, turn=replace(earlier[at].turn, lore=speaker.lore)
                )
                self._timers, self._variables, self._outlets = generated.after
            else:
                generated = self._generate(step, speaker, before)
            self._generated.append(generated)
        self._edits = []
        return [each for each in self._generated if not each.turn.generation.is_preview]

    def _still_holds(self, generated: Generated, before: State) -> bool:
        turn, timers = generated.turn, before.timers
        return before == generated.before and not any(
            was in turn.verdicts
            or (was.is_on and was.varying_keys)
            or was.identity in timers.sticky
            or was.identity in timers.cooldown
            or turn.may_involve(now)
            for was, now in self._edits
            if turn.lore.by_id.get(was.entry.id) is was
        )

    def _open(self) -> int | None:
        """Sets the first variables, and returns the number of messages at which the saved state holds.

        A chat that was played saves what its last turn left. Until then only those of its variables hold that
        no macro writes.
        """
        setup, request = self.setup, self.setup.request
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
            object_at(self.setup.metadata, "variables"),
            self.setup.get(declared.CHAT_VARIABLES),
        )
        self._variables.load({name: value for name, value in saved.items() if name not in by_hand})
        entries = (item for speaker in self.speakers.values() for item in speaker.lore.entries)
        self._timers.resume(object_at(self.setup.metadata, _SAVED_TIMERS), entries)

    def _moment(self, step: Step) -> Moment:
        summary = self._summaries[step.stored + (step.kind in ("swipe", "regenerate"))]
        stored, variables = self._chat.all, self._variables
        return Moment(self.setup, step, stored, variables, self._dice, self.findings, summary, self._outlets)

    def _generate(self, step: Step, speaker: Speaker, before: State) -> Generated:
        chat, macros, count = self._chat, speaker.macros, step.message_count
        self._timers, self._variables = before.timers.copy(), before.variables.copy()
        moment = self._moment(step)
        sent = received = None
        if (
            not step.is_further
            and chat.all[step.stored - 1].is_user
            and chat.all[step.stored - 1].carried.get(RAW)
        ):
            typing = replace(moment, step=replace(step, stored=max(step.stored - 1, 1)))
            sent = chat.type_in(step.stored - 1, macros, speaker.scripts, typing)
        card_texts = macros.card_texts(moment)
        is_due = note_is_due(self.setup, self._user_messages[step.stored])
        injected = injections(macros, moment, card_texts, is_due=is_due, is_first=not self._generated)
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
        Scan(turn, self.counter, moment, self.runtime).run()
        if not step.is_preview:
            self._timers.start(count, turn.fired)
        generated = Generated(
            speaker=speaker, turn=turn, injections=injected, is_note_due=is_due, scores=scores,
            after_scan=moment.copy(), before=before, after=before, sent=sent,
        )  # fmt: skip
        self._finish(generated, moment)
        if not step.is_further and step.stored < len(chat.all) and chat.all[step.stored].carried.get(RAW):
            received = chat.receive(step.stored, speaker.scripts, moment)
        generated.after, generated.received = State(self._timers, self._variables, self._outlets), received
        return generated

    def _finish(self, generated: Generated, moment: Moment) -> None:
        """Makes as much of the prompt as can change what a later turn sees, or reveal a runaway script."""
        self._outlets = _NO_OUTLETS
        is_preview, scripts = moment.step.is_preview, generated.speaker.scripts
        writes, history_writes = prompt_writes(generated)
        if writes or is_preview:
            if self.setup.is_chat_completion:
                chat_request(generated, self.counter, moment, with_history=history_writes)
            else:
                text_blocks(generated, moment)
            self._outlets = moment.outlets if is_preview else _NO_OUTLETS
        elif entry_scripts := scripts.for_prompt(Placement.ENTRY):
            for item in generated.turn.fired:
                if item not in generated.speaker.rewritten:
                    generated.speaker.rewritten.add(item)
                    scripts.run(entry_scripts, generated.turn.text_of(item), moment.copy())

    def _expand_first_message(self, speaker: Speaker, moment: Moment) -> None:
        """In a group, nobody is the speaker yet, and the chat's own variables are not loaded."""
        first, is_group = self.setup.request.messages[0], self.setup.is_group
        nobody = {"char": "", "notchar": speaker.macros.values["groupnotmuted"]}
        nobody |= {name: "" for name, text in CARD_TEXT_OF.items() if text != "persona"}
        values = nobody if is_group and not (first.is_user or first.hidden) else {}
        opening = replace(moment, step=replace(moment.step, stored=max(self.setup.request.start, 1)))
        if is_group:
            opening.variables = Variables({name: held for name, held in self._variables if name.is_global})
        text = speaker.macros.expand_with(first.text, opening, owner_of(0), values)
        self._variables.load(opening.variables.as_json().get("global", {}), is_global=True)
        if text != first.text:  # the first generation expands what opening the chat has left
            self._chat.store(0, replace(first, text=speaker.macros.expand(text, moment, owner_of(0))))


def _writes(item: ScanEntry, lore: SpeakerLore) -> set[Name]:
    return {name for each in entry_outlines(item, lore.macros) * item.is_on for name in each.writes}
