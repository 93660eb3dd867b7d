"""Baking an arc into a book: from a request to a plan, from the plan to a draft, and to the two entries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.common.english import counted
from studio.common.errors import Notice, StudioError, shown_name
from studio.continuity.arc import titles
from studio.continuity.arc.draft import (
    STATE_WORDS,
    ArcDraft,
    ArcInputs,
    compose_log,
    compose_state,
    word_count,
)
from studio.continuity.arc.headings import Section
from studio.continuity.arc.languages import languages_of
from studio.continuity.arc.summary import LONGEST, Summary, essence, read_summary, speakers_in
from studio.continuity.ledger import folded
from studio.formats.books import arc_mark
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import NotText, decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.lore import fields
from studio.lore.book import Lorebook, next_uid
from studio.lore.entry import Entry, new_entry_values
from studio.lore.fields import Position
from studio.workflows.story.arcs.keys import is_fit, keys_for, subjects_of
from studio.workflows.story.arcs.speakers import guess_partners

_SHARED = {
    fields.ADD_MEMO.name: False,
    fields.DEPTH.name: 4,
    fields.DELAY_UNTIL_RECURSION.name: 0,
    fields.STICKY.name: None,
    fields.COOLDOWN.name: None,
    fields.DELAY.name: None,
}


@dataclass(frozen=True, kw_only=True)
class ArcRequest:
    summary: str
    title: str  # as typed, perhaps with “Arc 2” before it
    name: str
    for_character: bool = False
    other_names: Sequence[str] = ()  # who else chats
    terms: Sequence[str] = ()
    languages: Sequence[str] = ()


@dataclass(frozen=True)
class ArcPlan:
    inputs: ArcInputs
    lorebook: Lorebook  # as it is before
    state: Entry | None
    warnings: tuple[str, ...]  # what a user should agree to before going on
    guessed_partners: tuple[str, ...] = ()  # who else chats, where nobody said

    @property
    def state_is_off(self) -> bool:
        return bool(self.state and (self.state.get(fields.DISABLED) or not self.state.get(fields.CONSTANT)))


@dataclass(frozen=True)
class Baked:
    state: Entry
    log: Entry
    report: tuple[str, ...]


def read_summary_file(path: Path) -> tuple[str, Sequence[Notice]]:
    notices = NoticeCollector()
    with errors_named(shown_name(path)):
        not_plain = FormatError("this is not plain text. Save the summary as .txt or .md.")
        try:
            text = decode_text(file_bytes(path), notices)
        except NotText:
            raise not_plain from None
        if text.startswith(("%PDF", "{\\rtf")):
            raise not_plain
        if fault := _fault_of(text):
            raise FormatError(fault[0].lower() + fault[1:])  # it follows the file's name
    return text, notices.all()


def plan_arc(lorebook: Lorebook, request: ArcRequest) -> ArcPlan:
    """Refuses an empty summary, and one that this book already has for this name."""
    name = " ".join(request.name.split())
    if not name:
        raise StudioError("An arc needs the name of a persona or character.")
    if fault := _fault_of(request.summary):
        raise StudioError(fault)
    summary, logs = read_summary(request.summary), titles.find_logs(lorebook.entries, name)
    for _, log in logs:
        if _was_baked_from(log, summary):
            raise StudioError(f"This summary is already baked, as “{log.label}”. Nothing was written.")
    wanted, title = titles.split_title(request.title)
    state = titles.find_state(lorebook.entries, name)
    earlier_state = state.get(fields.CONTENT) if state else ""
    others = [*request.other_names, *(each for each in speakers_in(request.summary) if is_fit(each, [name]))]
    guessed = [] if others else guess_partners(name, summary, lorebook, earlier_state)
    inputs = ArcInputs(
        name=name,
        number=titles.free_number(wanted, [number for number, _ in logs]),
        title=title or "Untitled",
        summary=summary,
        earlier_state=earlier_state,
        own_names=(name, *filter(str.strip, others), *speakers_in(request.summary), *guessed),
        terms=request.terms,
        languages=tuple(dict.fromkeys([*languages_of(" ".join(summary.items)), *request.languages])),
    )
    warnings = list(summary.warnings)
    if not title:
        warnings.append("The arc has no title, so it is called “Untitled”.")
    if wanted not in (None, inputs.number):
        warnings.append(f"Arc {wanted} exists already, so this one is Arc {inputs.number}.")
    if not lorebook.book.enabled or (state and lorebook.is_shut_off(state)):
        warnings.append("The book, or the state entry’s folder, is switched off. It stays off.")
    return ArcPlan(inputs, lorebook, state, tuple(warnings), tuple(guessed))


def draft_arc(inputs: ArcInputs) -> ArcDraft:
    """Drafts an arc from the summary's own words. A model's draft can take its place."""
    subjects = subjects_of(inputs)
    return ArcDraft(compose_state(inputs), compose_log(inputs, subjects), keys_for(inputs, subjects))


def cautions(plan: ArcPlan, draft: ArcDraft) -> Iterator[str]:
    """Returns what a reader of the draft should know."""
    own = {folded(key): key for key in draft.keys}
    for number, log in titles.find_logs(plan.lorebook.entries, plan.inputs.name):
        theirs = [folded(key) for key in log.get(fields.KEYS)]
        if shared := [own[key] for key in own if key in theirs]:
            yield f"Keys shared with Arc {number}, so both fire on them: {', '.join(shared)}."
        if f"arc {number}" in theirs and f"{plan.inputs.number}".startswith(f"{number}"):
            yield f"The key “arc {number}” of Arc {number} also fires on “arc {plan.inputs.number}”."
    if (words := word_count(draft.state)) > 2 * STATE_WORDS:
        yield f"The state has {words:,} words and is sent on every turn. Shorten it to about {STATE_WORDS}."


def bake(plan: ArcPlan, draft: ArcDraft, *, switch_on: bool = True, model: str = "") -> Baked:
    """With `switch_on`, a state entry that was disabled or keyed is always on again."""
    inputs, lorebook = plan.inputs, plan.lorebook
    state = plan.state or _new_entry(lorebook, 0, Position.AFTER_CHARACTER)
    state = state.with_value(fields.TITLE, titles.state_title(inputs.name)).with_value(
        fields.CONTENT, draft.state
    )
    # It names the latest arc and its people, and would otherwise set that arc off on every turn.
    state = state.with_value(fields.PREVENT_RECURSION, True)
    if plan.state is None or (switch_on and plan.state_is_off):
        state = state.with_value(fields.CONSTANT, True).with_value(fields.DISABLED, False)
    log = (
        _new_entry(lorebook, int(plan.state is None), Position.AT_DEPTH)
        .with_value(fields.TITLE, titles.log_title(inputs.name, inputs.number, inputs.title))
        .with_value(fields.CONTENT, draft.log)
        .with_value(fields.KEYS, list(draft.keys))
        .with_value(fields.SELECTIVE, True)
    )
    size = counted(word_count(draft.state), "word")
    report = (
        f"Updated “{state.label}”: {size}." if plan.state else f"Created “{state.label}”: {size}.",
        f"Added “{log.label}”: {counted(word_count(draft.log), 'word')}, {counted(len(draft.keys), 'key')}.",
        *(f"“{each}” seems to be a speaker, so it is not a key." for each in plan.guessed_partners),
        f"The book now has {counted(len(lorebook.entries) + (1 if plan.state else 2), 'entry')}.",
    )
    log = replace(log, carried=arc_mark.carrying(inputs.summary.digests))
    if model:
        state, log = (arc_mark.drafted_by(each, model) for each in (state, log))
    return Baked(state, log, (*report, f"The draft was written by {model}.") if model else report)


def full_report(baked: Baked) -> list[str]:
    """Returns the report with the keys, for a caller that has not shown them."""
    return [*baked.report, f"The log’s keys: {', '.join(baked.log.get(fields.KEYS))}"]


def warnings_for(plan: ArcPlan, draft: ArcDraft) -> list[str]:
    """Returns every warning at once, for a caller that cannot ask the user."""
    revived = "The state entry was switched off or not constant. It is constant again."
    return [*plan.warnings, *([revived] if plan.state_is_off else []), *cautions(plan, draft)]


def _fault_of(text: str) -> str:
    if len(text) > LONGEST:
        return f"The summary is longer than the limit of {LONGEST:,} characters."
    return "" if read_summary(text).items else "The summary is empty."


def _was_baked_from(log: Entry, summary: Summary) -> bool:
    if digests := arc_mark.digests_of(log):
        return not set(digests).isdisjoint(summary.digests)
    # Another tool wrote it, or dropped the mark.
    told = [essence(item) for each in Section if each is not Section.FACTS for item in summary.sections[each]]
    text = essence(log.get(fields.CONTENT))
    return bool(told) and all(item in text for item in told)


def _new_entry(lorebook: Lorebook, offset: int, position: Position) -> Entry:
    last = max((node.place for node in lorebook.children()), default=0)
    values = (
        new_entry_values() | _SHARED | {fields.POSITION.name: int(position), fields.SELECTIVE.name: False}
    )
    uid = next_uid(lorebook.entries) + offset
    return Entry(book_id=lorebook.book.id, uid=uid, place=last + 1 + offset, values=values)
