"""A whole chat, replayed by SillyTavern's rules."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from studio.engine.landing import Landing
from studio.engine.prompt_layout import Block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, Overview, TurnSummary, Variable
from studio.hosts.sillytavern.explain import chat_statistics
from studio.hosts.sillytavern.explain.caveats import caveats
from studio.hosts.sillytavern.explain.explainer import Explainer
from studio.hosts.sillytavern.generation.generator import Generator
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.macros.variables import printed
from studio.hosts.sillytavern.prompt import parts
from studio.hosts.sillytavern.prompt.making import chat_request, placed_entries, text_blocks
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.lore.entry import Entry
from studio.lore.record import JsonObject


class SillyTavernReplay(Replay):
    def __init__(self, request: ReplayRequest, generator: Generator) -> None:
        self._generator, self._setup, self._counter = generator, generator.setup, generator.counter
        lores = [speaker.lore for speaker in generator.speakers.values()]
        turns = [step for step in generator.steps if not step.is_preview]
        super().__init__(request, lores, (item for lore in lores for item in lore.entries), turns)
        if any(lore.precedence for lore in lores):
            ranks = ((lore, sorted(range(len(lore.entries)), key=lore.precedence)) for lore in lores)
            self.ranked_rows = list({lore.entries[rank].row: 0 for lore, each in ranks for rank in each})
        self._explainer: Explainer | None = None
        self._generated = generator.run()
        self._turns = [each.turn for each in self._generated]
        self.replayed_turns = [index for index, each in enumerate(self._generated) if not each.summary]
        self.summaries = [each.summary or self._summarise(each) for each in self._generated]

    def after_edits(self, request: ReplayRequest, edited: Mapping[str, Entry]) -> Replay | None:
        generator = self._generator.with_edits(request, edited)
        return SillyTavernReplay(request, generator) if generator else None

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        return [(item.row, verdict[0].outcome) for item, verdict in self._turns[index].verdicts.items()]

    def fired(self, index: int) -> list[int]:
        return [item.row for item in self._turns[index].fired]

    def prompt(self, index: int) -> JsonObject:
        return placed_entries(self._generated[index]).as_json()

    def landings(self, index: int) -> dict[int, Landing]:
        return placed_entries(self._generated[index]).landings()

    def blocks(self, index: int) -> Iterable[Block]:
        generated = self._generated[index]
        if self._setup.is_chat_completion:
            return parts.as_blocks(chat_request(generated, self._counter), self._counter)
        return text_blocks(generated)

    def charged(self, index: int) -> list[int]:
        return [item.row for item in chat_statistics.charged_entries(self._turns[index])]

    def budget_needed(self) -> int:
        counts = (chat_statistics.highest_count(turn, self._counter) for turn in self._turns)
        return max(counts, default=0) + 1  # reaching the budget is already too much

    def involves_chance(self) -> bool:
        return self._generator.findings.has_drawn or any(map(chat_statistics.may_have_drawn, self._turns))

    def overview(self) -> Overview:
        similarities: dict[str, list[float | None]] = {}
        for index, each in enumerate(self._generated):
            for item in each.speaker.vectors.compared if len(each.scores) else ():
                if item.entry.id not in similarities:
                    similarities[item.entry.id] = [None] * len(self._turns)
                similarities[item.entry.id][index] = each.speaker.vectors.score(item, each.scores)
        return replace(
            super().overview(),
            caveats=tuple(caveats(self._setup, self._generator)),
            missing_vectors=tuple(self._generator.missing_vectors),
            similarities={entry_id: tuple(scores) for entry_id, scores in similarities.items()},
        )

    def variables(self, index: int) -> Iterable[Variable]:
        return (
            Variable(
                name=name.text, is_global=name.is_global, value=printed(value), writer=writer.label,
                entry_id=writer.entry_id, turn=written_on,
            )
            for name, (value, writer, written_on) in self._generated[index].after.variables
        )  # fmt: skip

    def turns_json(self) -> Iterator[dict[str, Any]]:
        for turn, each in zip(super().turns_json(), self._generated, strict=True):
            lines = [each.turn.text_of(item) for item in each.turn.fired]
            turn["counted"] = self._counter.count_lines(lines)
            state = {"variables": each.after.variables.as_json(), "timers": each.after.timers.as_json()}
            turn |= {key: value for key, value in state.items() if value}
            turn |= {
                key: text
                for key, text in (("sent", each.sent), ("received", each.received))
                if text is not None
            }
            if "request" in self.request.keep and self._setup.is_chat_completion:
                turn["request"] = parts.as_json(chat_request(each, self._counter))
            yield turn

    def _explain(self, row: int, index: int, detail: Detail) -> Explanation:
        turn = self._turns[index]
        if self._explainer is None or self._explainer.turn is not turn:
            self._explainer = Explainer(self._generated[index], self._counter)
        return self._explainer.explain(turn.lore.by_row[row], detail)

    def _cost(self, item: ScanEntry, index: int) -> int:
        return self._counter.count(self._turns[index].text_of(item) if item.text_varies else item.text)

    def _unmatched(self) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
        for speaker in self._generator.speakers.values():
            turns = [turn for turn in self._turns if turn.lore is speaker.lore]
            yield from chat_statistics.unmatched_keys(speaker.lore, turns, self._generator.runtime.checkpoint)

    def _summarise(self, generated: Generated) -> TurnSummary:
        turn = generated.turn
        outcomes = [verdict[0].outcome for verdict in turn.verdicts.values()] if turn.overflowed_at else []
        generated.summary = self._summary(
            turn.generation,
            turn.fired,
            budget=turn.lore.settings.budget,
            overflowed=turn.overflowed_at is not None,
            fired=len(turn.fired),
            cut=outcomes.count(Outcome.CUT),
        )
        return generated.summary
