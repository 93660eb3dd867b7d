"""What a replay could not predict, and what failed in it. Each is said once."""

from collections.abc import Callable, Iterator

from studio.common.english import counted, listed, quoted
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import attachments
from studio.hosts.sillytavern.explain.notes import has_template
from studio.hosts.sillytavern.generation.generator import Generator
from studio.hosts.sillytavern.macros.clock import read_date
from studio.hosts.sillytavern.macros.names import as_typed
from studio.hosts.sillytavern.macros.usage import entry_outlines
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.setup import Setup
from studio.lore import fields

_MOST_FAILURES = 10


def caveats(setup: Setup, generator: Generator) -> Iterator[str]:
    yield from _unpredictable(setup, generator)
    failures = list(dict.fromkeys(_failures(setup, generator)))
    yield from failures[:_MOST_FAILURES]
    if len(failures) > _MOST_FAILURES:
        yield f"More scripts, macros or files that failed: {len(failures) - _MOST_FAILURES:,}."


def _unpredictable(setup: Setup, generator: Generator) -> Iterator[str]:
    speakers = generator.speakers.values()
    for_all = setup.get(declared.VECTORS_FOR_ALL)
    loaded = {
        item.row: (item, each.macros)
        for each in speakers
        for item in each.lore.entries
        if item.is_on and (for_all or item.may_be_unpredictable)
    }
    outlines = {row: found for row, pair in loaded.items() if (found := entry_outlines(*pair))}

    def touched(applies: Callable[[ScanEntry], object]) -> str:
        count = sum(bool(applies(item)) for item, _ in loaded.values())
        return counted(count, "entry", "entries") if count else ""

    compared = {item.row for each in speakers for item in each.vectors.compared}
    if setup.request.vectors is None and (entries := touched(lambda item: item.row in compared)):
        yield f"Not simulated: vector matching, because embeddings are off. It affects {entries}."
    is_unstated = not (setup.get(declared.VECTORS_ON) or setup.get(declared.API))
    if is_unstated and (entries := touched(lambda item: item.entry.get(fields.VECTORIZED))):
        yield f"Not simulated: vector matching, because it is off in this profile. It affects {entries}."
    if entries := touched(has_template):
        yield f"Not simulated: <% … %> templates, which an extension may run. They affect {entries}."
    if entries := touched(lambda item: item.entry.get(fields.AUTOMATION_ID)):
        yield f"Not simulated: Quick Replies that an automation ID starts. They affect {entries}."
    if names := sorted(
        {name for found in outlines.values() for each in found for name in each.unpredictable}
    ):
        entries = touched(lambda item: any(each.unpredictable for each in outlines.get(item.row, ())))
        yield f"Not simulated: {listed(list(map(as_typed, names)))}. This affects {entries}."
    has_previews = setup.is_chat_completion and not setup.get(declared.PREVIEWS) and not setup.request.start
    if has_previews and (
        entries := touched(lambda item: any(each.counts for each in outlines.get(item.row, ())))
    ):
        yield f"Not simulated: previews between turns, which also change counters. They affect {entries}."


def _failures(setup: Setup, generator: Generator) -> Iterator[str]:
    scripts = (script for speaker in generator.speakers.values() for script in speaker.scripts.all)
    failures = [
        *((each.owner, each.problem) for each in scripts if each.problem),
        *generator.findings.failures,
    ]
    if (clock := setup.get(declared.CLOCK).strip()) and not read_date(clock, None):
        yield f"The clock {quoted(clock)} is not a date such as 2025-03-14 15:09, so it was not used."
    for owner, sentence in failures:
        name = quoted(owner.label) if owner.entry_id else owner.label[:1].upper() + owner.label[1:]
        yield f"{name}: {sentence}"
    for number, message in enumerate(setup.request.visible_messages(), 1):
        for file in attachments(message) if message.carried else ():
            if not isinstance(file.get("text"), str):
                name = quoted(text_at(file, "name") or text_at(file, "url"))
                yield f"Message {number:,}: Its attachment {name} is missing, so it was not scanned."
