"""One turn of a character's mind."""

from dataclasses import replace

from studio.common.errors import StudioError
from studio.continuity.extraction.answers import Malformed, line_of, lines_of, located
from studio.continuity.extraction.requests import TEXT, Request, last_part, listing, record
from studio.continuity.minds import Question
from studio.continuity.records import MindTurn
from studio.lore.record import JsonObject

_TASK = """\
You write the private thoughts of "character", in their own first person, one sentence each.
impression: what struck them most in "turn". Empty if they are not present in it.
passage: up to 20 words copied exactly from "turn", which caused the impression."""
_FILL = "\nfills: {} things that are on their mind now and are not in the mindspace yet. No life story."
_JUDGE = """
replaces: if "oldest_impression" has more emotional staying power than the weakest entry of "mindspace", \
that entry's number. Otherwise 0.
promotion: if it replaces one, "oldest_impression" reworded as a lasting thought. Otherwise empty."""
_LEAST_ROOM = 100


def turn_request(name: str, question: Question, text: str, context: int) -> Request:
    """It asks only what is due. Of a text that is too long, it holds the end."""
    task, fields = _TASK, dict[str, JsonObject](passage=TEXT, impression=TEXT)
    material: dict[str, object] = {
        "character": name,
        "mindspace": dict(enumerate(question.state.mindspace, 1)),
        "recent_impressions": question.state.impressions[-5:],
        "turn": "",
    }
    if question.fills:
        task += _FILL.format(question.fills)
        fields["fills"] = listing(TEXT, question.fills)
    if question.candidate is not None:
        task += _JUDGE
        fields |= {"replaces": {"type": "integer"}, "promotion": TEXT}
        material["oldest_impression"] = question.candidate
    request = Request(task, material, record(**fields))
    if (room := request.room(context)) < _LEAST_ROOM:
        raise StudioError(f"The mind of “{name}” does not fit into a context of {context:,} tokens.")
    return replace(request, material={**material, "turn": last_part(text, room)})


def answered(turn: MindTurn, question: Question, text: str, answer: JsonObject) -> MindTurn:
    """Its passage is empty unless the text has it."""
    if not isinstance(answer["impression"], str | None):
        raise Malformed("the impression is not text")
    fills = lines_of(answer, "fills") if question.fills else []
    turn = replace(
        turn,
        fills=[each for each in fills if each not in question.state.mindspace][: question.fills],
        impression=line_of(answer["impression"]),
        passage=located(line_of(answer["passage"]), text),
    )
    if question.candidate is None or (number := str(answer["replaces"] or 0)) == "0":
        return turn
    if number not in map(str, range(1, len(question.state.mindspace) + len(turn.fills) + 1)):
        raise Malformed("it replaces a mindspace entry that is not there")
    return replace(
        turn, replaces=int(number) - 1, promotion=line_of(answer["promotion"]) or question.candidate
    )
