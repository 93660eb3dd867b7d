"""What an arc is made from, what is made of it, and the way there that needs no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from studio.continuity.arc.headings import Section
from studio.continuity.arc.summary import Summary, essence, sentences

STATE_WORDS = 150  # its usual length
_OWN_TITLE = re.compile(
    r"\*\*([^*]{1,80}?)\*\*\s*[:：–—-]\s*|\*\*([^*]{1,80}?)[:：.]\*\*\s*|([^.!?:：*]{1,50})(?:: |：)"
)
_OLD_HEADING = re.compile(
    r"\s*(?:#+ |\*\*|\[)[^\n]*(?:established state|\barc \d)[^\n]*(?:\n|$)", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class ArcInputs:
    name: str  # the persona's or character's
    number: int
    title: str
    summary: Summary
    earlier_state: str = ""
    own_names: Sequence[str] = ()  # those who chat, and so are never keys
    terms: Sequence[str] = ()  # names and things from the ledger
    languages: Sequence[str] = ()  # codes: those that the user named, and those of the text

    @property
    def label(self) -> str:
        return f"Arc {self.number} — {self.title}"

    @property
    def state_heading(self) -> str:
        return f"**{self.name} — Established State (as of {self.label})**"

    @property
    def log_heading(self) -> str:
        return f"**{self.name} {self.label}**"


@dataclass(frozen=True)
class ArcDraft:
    state: str
    log: str
    keys: tuple[str, ...]


def compose_state(inputs: ArcInputs) -> str:
    """Keeps the earlier state but for its heading: only a reader can tell what no longer holds."""
    sections, earlier = inputs.summary.sections, _without_heading(inputs.earlier_state)
    known = {essence(part) for line in earlier.splitlines() for part in (line, *sentences(line))}
    bullets = []
    for item in (*sections[Section.CHARACTERS], *sections[Section.FACTS]):
        if not (essence(item) in known or known.issuperset(map(essence, sentences(item)))):
            known.add(essence(item))
            bullets.append(item)
    where = "".join(f" ({sentences(item)[0].rstrip('.。')})" for item in sections[Section.SETTING][:1])
    ending = "".join(f": {_titled(event)[1]}" for event in sections[Section.EVENTS][-1:])
    bullets.append(f"{inputs.label}{where}{ending}")
    lines = [inputs.state_heading, earlier, *(f"- {each}" for each in bullets)]
    return "\n".join(filter(None, lines))


def compose_log(inputs: ArcInputs, subjects: Sequence[str]) -> str:
    """An event with no title of its own is headed by the subjects that it names."""
    sections = inputs.summary.sections
    unused, events = list(subjects), []
    for number, event in enumerate(sections[Section.EVENTS], 1):
        title, text = _titled(event)
        if not title:
            named = [each for each in unused if each in text][:2]
            unused = [each for each in unused if each not in named]
            title = ", ".join(named) or _opening(text)
        events.append(f"{number}. **{title[0].upper()}{title[1:]}:** {text}")
    parts = (
        inputs.log_heading,
        _listed("Setting", sections[Section.SETTING]),
        "\n".join(events),
        _listed("Open threads", sections[Section.THREADS]),
        _listed("Outcome", sections[Section.CHARACTERS]),
    )
    return "\n\n".join(filter(None, parts))


def word_count(text: str) -> int:
    return sum(1 for word in text.split() if essence(word))


def _without_heading(state: str) -> str:
    """A first line that also states a fact is no mere heading."""
    found = _OLD_HEADING.match(state)
    is_heading = found and (found[0].strip().startswith("#") or found[0].strip().endswith(("**", "]")))
    return (state[found.end() :] if found and is_heading else state).strip()


def _titled(event: str) -> tuple[str, str]:
    found = _OWN_TITLE.match(event)
    if not found or found.end() == len(event):
        return "", event
    return next(filter(None, found.groups())).strip(), event[found.end() :]


def _opening(text: str) -> str:
    return " ".join(text.replace("*", "").split()[:3])[:24].rstrip(" ,;:.") + "…"


def _listed(label: str, items: Sequence[str]) -> str:
    if len(items) == 1:
        return f"**{label}:** {items[0]}"
    return "\n".join((f"**{label}:**", *(f"- {item}" for item in items))) if items else ""
