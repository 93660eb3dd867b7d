"""What stands in the margin beside a sentence: a recorded change, a proposal or a slip."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from studio.checks.problem import Problem
from studio.checks.story.prose_checks import quotation
from studio.common.english import one_line
from studio.continuity.entity_suggestions import Suggestion
from studio.continuity.prose.moments import Placed
from studio.continuity.prose.proposals import Fact
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import EntityKind, StateChange
from studio.ui.story.ledger.model import BY_MODEL, CATEGORY_ICONS, KIND_ICONS, SLIP, STALE, VERB_SIGNS
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, faded, small_font
from studio.workflows.story.ledger.offers import Offer

_INDENT, _SIDE = 28, 8
_WRAP = Qt.TextFlag.TextWordWrap
_NEW = {EntityKind.CHARACTER: "New character", EntityKind.OBJECT: "New object", EntityKind.PLACE: "New place"}


class Line(NamedTuple):
    icon: str
    role: str
    text: str


class Note(NamedTuple):
    at: int  # its passage
    start: int
    end: int
    key: object  # the same for as long as it is the same note
    subject: StateChange | Offer | Problem
    make_lines: Callable[[], Sequence[Line]]  # only for those in sight, since there may be thousands

    @property
    def lines(self) -> Sequence[Line]:
        return self.make_lines()

    @property
    def is_open(self) -> bool:
        """Tells whether it waits for the author."""
        return not isinstance(self.subject, StateChange)

    @property
    def text(self) -> str:
        return "\n".join(each.text for each in self.lines)


def change_note(placed: Placed, name: str, is_stale: bool) -> Note:
    change = placed.change
    stale = [Line(*STALE, "The scene’s text has changed since this was recorded.")] * is_stale
    return Note(placed.at, placed.start, placed.end, change.id, change, lambda: [_line(name, change), *stale])


def offer_note(offer: Offer, names: Mapping[str, str]) -> Note:
    return Note(offer.at, offer.start, offer.end, offer.key, offer, partial(_offer_lines, offer, names))


def _offer_lines(offer: Offer, names: Mapping[str, str]) -> list[Line]:
    what = offer.what
    if not isinstance(what, Suggestion):
        lines = [_line(names.get(each.entity_id, each.entity_id), each) for each in what.facts]
        lines += [Line(*BY_MODEL, "Proposed by your model")] * bool(offer.extracted)
    elif what.alias:
        lines = [Line("tag", "accent", f"New alias of {one_line(what.entity.name)}: {what.alias}")]
    else:
        spelled = one_line(" / ".join([what.entity.name, *what.entity.aliases]))
        lines = [Line(KIND_ICONS[what.entity.kind], "accent", f"{_NEW[what.entity.kind]}: {spelled}")]
    return lines


def slip_note(at: int, problem: Problem, passage: Passage) -> Note:
    """Leaves out the end of the message, which quotes the sentence that the note stands beside."""
    start, end = problem.subject.span or (0, 0)
    text = problem.message.removesuffix(f" {quotation(passage, start, end)}")
    return Note(at, start, end, (problem.subject, problem.message), problem, lambda: [Line(*SLIP, text)])


def _line(name: str, fact: Fact | StateChange) -> Line:
    value = VERB_SIGNS[fact.verb] + (one_line(fact.value) or "nothing")
    return Line(CATEGORY_ICONS[fact.category], fact.category, f"{one_line(name)} · {fact.category}: {value}")


def note_height(note: Note, width: int) -> int:
    return sum(_line_height(each, width) for each in note.lines) + 2 * _padding(note)


def draw_note(painter: QPainter, box: QRect, note: Note, *, is_chosen: bool) -> None:
    """One that is not recorded yet has a dashed outline, so that it differs in more than colour."""
    is_slip = isinstance(note.subject, Problem)
    role = "warning" if is_slip else "accent"
    if note.is_open or is_chosen:
        style = Qt.PenStyle.SolidLine if is_chosen or is_slip else Qt.PenStyle.DashLine
        painter.setPen(QPen(color(role), 1 + is_chosen, style))
        painter.setBrush(color("warning_soft" if is_slip else "surface"))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(note.lines[0].role, 0.12))
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
    painter.setFont(small_font())
    painter.setPen(color("text"))
    top, step = box.top() + _padding(note), painter.fontMetrics().height()
    for line in note.lines:
        height = _line_height(line, box.width())
        draw_icon(painter, QRect(box.left() + _SIDE, top + (step - 13) // 2, 13, 13), line.icon, line.role)
        words = QRect(box.left() + _INDENT, top, box.width() - _INDENT - _SIDE, height)
        painter.drawText(words, _WRAP, as_sentences(line.text))
        top += height


def _padding(note: Note) -> int:
    return 6 if note.is_open else 3


@lru_cache(maxsize=512)
def _line_height(line: Line, width: int) -> int:
    room = QRect(0, 0, width - _INDENT - _SIDE, 10_000)
    return QFontMetrics(small_font()).boundingRect(room, _WRAP, line.text).height()
