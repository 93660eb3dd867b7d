"""Entries that still fire, and tell of what the story has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.checks.problem import Fix, Problem, Rule, Severity, Subject
from studio.checks.reading import CheckContext, CheckedEntry
from studio.checks.request import CheckRequest
from studio.common.english import one_line, quoted
from studio.continuity.ledger import Ledger
from studio.continuity.prose.outrun import Ending, Outrun
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.timeline import Passage, Timeline
from studio.continuity.records import Category
from studio.engine.host import Host
from studio.engine.loaded_lore import logic_holds
from studio.engine.runtime import Runtime
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry

OUTRUN_LORE = Rule("outrun-lore", Severity.WARNING, "Entry is out of date in the story")


class OutrunLore:
    """Serves one ledger, and remembers what it has read of the entries and of the prose."""

    def __init__(self, ledger: Ledger, timeline: Timeline, reader: Reader) -> None:
        self._ledger, self._ending = ledger, Ending(ledger, timeline, reader)
        self._times = {each.change.id: each.last for each in timeline.changes}
        self._subjects = {each.entry_id: each.name for each in ledger.entities.values()}
        self._states = {each.state_entry_id for each in ledger.entities.values()}
        self._read: dict[str, tuple[Entry, list[Outrun]]] = {}
        self._firings: dict[object, int | None] = {}  # the passage that first fires an entry after a change

    def problems(
        self, host: Host, lore: CheckRequest, passages: Sequence[Passage], unchanged: int, runtime: Runtime
    ) -> list[Problem]:
        """The first `unchanged` passages are as they were the last time."""
        if not self._ending.can_outrun:
            return []
        chat_ids = {each.chat_id for each in passages} - {""}
        books = []
        for bound in lore.lore.books:
            old = bound.lorebook
            in_play = not chat_ids or not chat_ids.isdisjoint(lore.scopes[old.book.id].chat_ids)
            behind = tuple(each for each in old.entries if in_play and self._outrun_in(each, runtime))
            books.append(replace(bound, lorebook=Lorebook(old.book, behind, old.folders)))
        earlier, self._firings, found = self._firings, {}, list[Problem]()
        if not any(each.lorebook.entries for each in books):
            return []
        context = CheckContext(host, replace(lore, lore=replace(lore.lore, books=tuple(books))), runtime)
        context.read()
        has_prose = any(each.text for each in passages)
        for item in (each for each in context.items() if not each.never_fires):
            for outrun in self._read[item.entry.id][1]:
                if item.is_constant:
                    found.append(self._problem(item, outrun, "It is constant."))
                elif not has_prose:
                    found += [self._problem(item, outrun, "Its keys can still fire it.")] * item.has_keys
                else:
                    matching = (item.case_sensitive, item.whole_words, item.logic, *item.secondary)
                    key = (outrun.change.id, tuple(item.keys), matching)
                    since, at = max(self._times[outrun.change.id], 0), earlier.get(key)
                    if at is None or at >= unchanged:
                        start = max(since, unchanged) if key in earlier else since
                        at = next(_firings(item, passages, start, runtime), None)
                    self._firings[key] = at
                    if at is not None:
                        found.append(self._problem(item, outrun, *_where(passages[at])))
        context.release()
        return found

    def _outrun_in(self, entry: Entry, runtime: Runtime) -> list[Outrun]:
        if entry.id not in self._read or self._read[entry.id][0] is not entry:
            runtime.checkpoint()
            about = (self._subjects.get(entry.id, ""), entry.get(fields.TITLE), *entry.get(fields.KEYS)[:1])
            text = "" if entry.id in self._states else entry.get(fields.CONTENT)
            self._read[entry.id] = entry, self._ending.outrun_in(text, next(filter(None, about), ""))
        return self._read[entry.id][1]

    def _problem(self, item: CheckedEntry, outrun: Outrun, why: str, number: int | None = None) -> Problem:
        change, text, line = outrun.change, item.entry.get(fields.CONTENT), self._ledger.line
        name, scene = self._ledger.entities[outrun.entity_id].name, line.scenes[line.numbers[change.scene_id]]
        if change.category == Category.STATUS:
            what = f"It says that {name} is alive, but {name} died in {quoted(scene.name)}."
        else:
            what = (
                f"It says that {name} has {quoted(outrun.thing)}, but {name} lost it in {quoted(scene.name)}."
            )
        start, end = outrun.spans[0]
        fixes = [_moved_to_notes(item, outrun), item.switch_off()]
        if change.category == Category.STATUS:
            told = (fields.CONTENT, f"{text.rstrip()}\n{name} is dead.")
            fixes.insert(0, item.fix(f"Add that {name} is dead", told, general="Add the death"))
        return Problem(
            OUTRUN_LORE,
            Subject(item.entry.id, item.book.id, (start, end)),
            f"{what} {why} The entry says: {one_line(text[start:end], 120)}",
            tuple(filter(None, fixes)),
            related=(outrun.entity_id, change.id),
            at_message=number,
        )


def _firings(item: CheckedEntry, passages: Sequence[Passage], start: int, runtime: Runtime) -> Iterator[int]:
    """Secondary keys are sought in the passage and the one before it."""
    keys = [item.key(each) for each in item.keys if each not in item.unusable]
    for at in range(start, len(passages)):
        runtime.checkpoint()
        if any(key.is_in(passages[at].text) for key in keys):
            near = "\n".join(each.text for each in passages[max(at - 1, 0) : at + 1])
            if not item.secondary or logic_holds(item.logic, [item.matches(k, near) for k in item.secondary]):
                yield at


def _where(passage: Passage) -> tuple[str, int | None]:
    if passage.number:
        return f"Message {passage.number:,} still fires it.", passage.number
    return "Its keys still appear in the story.", None


def _moved_to_notes(item: CheckedEntry, outrun: Outrun) -> Fix | None:
    text = kept = item.entry.get(fields.CONTENT)
    for start, end in reversed(outrun.spans):
        kept = kept[:start] + kept[end:].lstrip(" ")
    notes = [item.entry.get(fields.NOTES), *(text[start:end] for start, end in outrun.spans)]
    label = "Move the sentence to Notes" if len(outrun.spans) == 1 else "Move those sentences to Notes"
    moved = (fields.CONTENT, kept.strip()), (fields.NOTES, "\n\n".join(filter(None, notes)))
    return item.fix(label, *moved) if any(map(str.isalnum, kept)) else None
