"""An arc's two texts and its keys."""

from studio.common.errors import StudioError
from studio.continuity.arc.draft import STATE_WORDS, ArcDraft, ArcInputs
from studio.continuity.arc.languages import LANGUAGES
from studio.continuity.extraction.answers import Malformed, items_of, line_of, lines_of
from studio.continuity.extraction.requests import TEXT, Request, listing, record
from studio.lore.record import JsonObject

_TASK = f"""\
A story arc has ended. From "summary" and "earlier_state", write lasting notes about "name", in the third \
person.
state: short points, about {STATE_WORDS} words in all, on what still holds, in the present tense: identity, \
bonds, family, home, lasting conditions, and each arc so far in a phrase. Merge "earlier_state" with the new \
facts, and drop only what they overturn.
events: about 8, in order, each a short title and one to three sentences; 300 to 500 words in all, \
or fewer if there is less to tell. Cover the plot, what became of the characters and the open threads. End \
with the outcome.
keys: up to 28 words or short phrases whose mention should recall this arc and no other: its people, places \
and things, then its themes in each of "languages". No everyday words, and none of "never_keys"."""
_SCHEMA = record(
    state=listing(TEXT, 20), events=listing(record(title=TEXT, text=TEXT), 14), keys=listing(TEXT, 35)
)


def arc_request(inputs: ArcInputs, context: int) -> Request:
    material = {
        "name": inputs.name,
        "arc": inputs.label,
        "languages": [LANGUAGES[code].name for code in inputs.languages] or ["the summary's"],
        "never_keys": list(inputs.own_names),
        "earlier_state": inputs.earlier_state,
        "summary": {section.name.lower(): list(items) for section, items in inputs.summary.sections.items()},
    }
    request = Request(_TASK, material, _SCHEMA)
    if (room := request.room(context)) < 0:
        raise StudioError(
            f"The summary and the earlier state are about {-room:,} tokens too long for the model. "
            "Shorten the summary, or raise the model’s context size."
        )
    return request


def drafted(inputs: ArcInputs, answer: JsonObject) -> ArcDraft:
    """The headings are the usual ones. The keys are as the model gave them, and still to be filtered."""
    points = [point for each in lines_of(answer, "state") if (point := each.removeprefix("- "))]
    events = [event for each in items_of(answer, "events") if (event := _event(each))]
    if not (points and events):
        raise Malformed("the state or the events are missing")
    state = (inputs.state_heading, *(f"- {each}" for each in points))
    log = (f"{inputs.log_heading}\n", *(f"{number}. {each}" for number, each in enumerate(events, 1)))
    return ArcDraft("\n".join(state), "\n".join(log), tuple(lines_of(answer, "keys")))


def _event(item: object) -> str:
    if not isinstance(item, dict):
        return line_of(item)
    title, text = line_of(item.get("title")).strip("*:. "), line_of(item.get("text"))
    return f"**{title}:** {text}" if title and text else text
