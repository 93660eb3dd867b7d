"""The story's passages with their margin, in one scroll. Only those in sight are laid out."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip, QWidget

from studio.continuity.prose.selection import word_spans
from studio.continuity.prose.timeline import Passage
from studio.ui.story.read.page import Page, margin_left
from studio.ui.theme.theme import color
from studio.ui.theme.zoom import TextZoom
from studio.ui.widgets.basics import tooltip

_MOST_KEPT = 200  # pages
_FORM_WIDTH = 610
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Span(NamedTuple):
    at: int
    start: int
    end: int


class ProseView(QAbstractScrollArea):
    """A height is a guess until its passage is seen, so the place is kept as a passage and an offset."""

    reached = Signal(int)  # another passage is the current one
    note_clicked = Signal(object)  # or None
    selected = Signal()  # `selection` is another

    def __init__(
        self,
        make_page: Callable[[int], Page],
        describe: Callable[[str, int, int], str],
        buttons: QWidget,
        form: QWidget,
    ) -> None:
        """`describe` gives an entity's state. `buttons` go in the chosen note, `form` by a selection."""
        super().__init__()
        self.passages: Sequence[Passage] = ()
        self.current = 0
        self.selection: Span | None = None
        self._make_page, self._describe, self._buttons = make_page, describe, buttons
        self._chosen: object = None
        self._pages: dict[int, Page] = {}
        self._heights: list[int] = []
        self._tops = [0]
        self._anchor: Span | None = None  # where a drag began
        self._grows_left = False  # which end of the selection Shift moves
        self._form = form
        for each in (buttons, form):
            each.setParent(self.viewport())
            each.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
            each.setCursor(Qt.CursorShape.ArrowCursor)
            each.hide()
        self.setAccessibleName("The story’s text")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(28)
        self.viewport().setMouseTracking(True)
        TextZoom(self)

    def show_passages(self, passages: Sequence[Passage]) -> None:
        """Also makes the pages anew, for their notes."""
        at, offset = self._place()
        if passages != self.passages:
            known = {each.id: height for each, height in zip(self.passages, self._heights, strict=True)}
            rows = {each.id: row for row, each in enumerate(passages)}
            at, self.current = (
                rows.get(self.passages[row].id, min(row, len(passages) - 1)) if self.passages else 0
                for row in (at, self.current)
            )
            line = self.fontMetrics().height()
            self._heights = [known.get(each.id) or (len(each.text) // 70 + 3) * line for each in passages]
            self.passages, self.selection, self._anchor = passages, None, None
            self.selected.emit()
        self._pages.clear()
        self._settle(at, offset)

    def page(self, at: int) -> Page:
        if at not in self._pages:
            self._pages[at] = page = self._make_page(at)
            page.lay_out(self.viewport().width(), self._chosen, self._room())
            self._heights[at] = page.height
        return self._pages[at]

    def choose(self, key: object) -> None:
        place, self._chosen = self._place(), key
        self._lay_out_again()
        self._settle(*place)

    def select(self, span: Span | None) -> None:
        self.selection = span
        self.viewport().update()
        self.selected.emit()
        self._place_form()

    def go_to(self, at: int, offset: int = 0, *, to_top: bool = False) -> None:
        """Scrolls only if that point, with the chosen note, is not in sight."""
        place, page, height = self._place(), self.page(at), self.viewport().height()
        self._settle(*place)
        box = next(
            (box for note, box in zip(page.notes, page.boxes, strict=True) if note.key == self._chosen), None
        )
        top = page.top_of(offset) if offset else 0
        bottom = max(top + 60, box.bottom() + 8 if box else 0)
        shift = self._tops[at] - self.verticalScrollBar().value()
        if to_top or shift + top < 0 or shift + bottom > height:
            self._settle(at, 0 if to_top else max(top - height // 3, bottom - height))
        self._reach(at)

    def point_of(self, at: int, point: QPoint) -> QPoint:
        """Maps a point of a page to the viewport."""
        return point + QPoint(0, self._tops[at] - self.verticalScrollBar().value())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The point of reading is the middle, but reaches the first and the last passage at the ends."""
        bar, half = self.verticalScrollBar(), self.viewport().height() / 2
        if self.passages and bar.value() == bar.maximum():
            self._settle(last := len(self.passages) - 1, self.page(last).height)
        else:
            self._settle(*self._place())
        edge = max(min(half, bar.maximum() / 2), 1)
        share = min(bar.value() / edge, 1) + max(1 - (bar.maximum() - bar.value()) / edge, 0)
        if self.passages:
            self._reach(self._row_at(int(share * half)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.choose(self._chosen)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange) and self.passages:
            self.show_passages(self.passages)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, span = self.viewport().rect(), self.selection
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, color("surface"))
            painter.fillRect(area.adjusted(margin_left(area.width()), 0, 0, 0), color("sunken"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at in self._in_sight():
                painter.save()
                painter.translate(self.point_of(at, QPoint()))
                selected = (span.start, span.end) if span and span.at == at else None
                self.page(at).draw(painter, self._chosen, selected, is_current=at == self.current)
                painter.restore()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent) or not self.passages:
            return super().viewportEvent(event)
        at, point = self._inside(event.pos())
        offset = self.page(at).offset_at(point, exactly=True)
        named = next((each for each in self.page(at).mentions if each.start <= offset <= each.end), None)
        text = self._describe(named.entity_id, at, offset) if named else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self.viewport())
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.passages:
            at, point = self._inside(event.position().toPoint())
            offset = self.page(at).offset_at(point)
            self._anchor = Span(at, offset, offset)
            self.select(None)
            self._reach(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_text = point.x() < margin_left(self.viewport().width())
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor if is_text else Qt.CursorShape.ArrowCursor)
        if self._anchor:  # a fact rests on one passage, so a selection stays in it
            at, start, _ = self._anchor
            end = self.page(at).offset_at(point - self.point_of(at, QPoint()))
            self.selection = Span(at, min(start, end), max(start, end)) if start != end else None
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            return
        self._anchor = None
        if self.selection is None:
            at, point = self._inside(event.position().toPoint())
            page = self.page(at)
            offset = page.offset_at(point, exactly=True)
            hit = (
                note
                for note, box in zip(page.notes, page.boxes, strict=True)
                if box.contains(point) or (note.is_open and note.start <= offset < note.end)
            )
            self.note_clicked.emit(next(hit, None))
        self.select(self.selection)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.passages:
            at, point = self._inside(event.position().toPoint())
            if (offset := self.page(at).offset_at(point, exactly=True)) >= 0:
                self.select(Span(at, *self.page(at).word_at(offset)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.passages and (step := _STEPS.get(event.key()))):
            super().keyPressEvent(event)
            return
        is_stretched = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        old = self.selection
        if span := self._stretched(old, step) if old and is_stretched else self._next_word(step):
            self.go_to(span.at, span.start if self._grows_left else span.end)
            self.select(span)

    def _next_word(self, step: int) -> Span | None:
        """With no selection, it starts at the chosen note, or else at the current passage."""
        if (old := self.selection) is None:
            chosen = (each.start for each in self.page(self.current).notes if each.key == self._chosen)
            old, step = Span(self.current, start := next(chosen, 0), start), 1
        for at in range(old.at, len(self.passages) if step > 0 else -1, step):
            for start, end in word_spans(self.passages[at].text)[::step]:
                if at != old.at or (start >= old.end if step > 0 else end <= old.start):
                    return Span(at, start, end)
        return None

    def _stretched(self, old: Span, step: int) -> Span:
        words = word_spans(self.passages[old.at].text)
        inside = [row for row, (start, end) in enumerate(words) if start < old.end and old.start < end]
        if not inside:
            return old
        if len(inside) == 1:
            self._grows_left = step < 0
        moving, fixed = (inside[0], inside[-1]) if self._grows_left else (inside[-1], inside[0])
        first, last = sorted((fixed, max(min(moving + step, len(words) - 1), 0)))
        return Span(old.at, words[first][0], words[last][1])

    def _reach(self, at: int) -> None:
        self.viewport().update()
        if at != self.current:
            self.current = at
            self.reached.emit(at)

    def _room(self) -> int:
        return self._buttons.heightForWidth(self._note_width()) + 6

    def _note_width(self) -> int:
        return self.viewport().width() - margin_left(self.viewport().width()) - 36

    def _lay_out_again(self) -> None:
        near = self._in_sight()
        self._pages = {at: self._pages[at] for at in near if at in self._pages}
        for at, page in self._pages.items():
            page.lay_out(self.viewport().width(), self._chosen, self._room())
            self._heights[at] = page.height

    def _row_at(self, y: int) -> int:
        row = bisect_right(self._tops, self.verticalScrollBar().value() + y) - 1
        return max(min(row, len(self.passages) - 1), 0)

    def _inside(self, point: QPoint) -> tuple[int, QPoint]:
        at = self._row_at(point.y())
        return at, point - self.point_of(at, QPoint())

    def _place(self) -> tuple[int, int]:
        at = self._row_at(0)
        return at, self.verticalScrollBar().value() - self._tops[at]

    def _in_sight(self) -> Iterator[int]:
        yield from range(self._row_at(0), self._row_at(self.viewport().height()) + 1) if self.passages else ()

    def _settle(self, at: int, offset: int) -> None:
        """Lays out a screenful on either side of the place, which stays still as heights are put right."""
        bar, height = self.verticalScrollBar(), self.viewport().height()
        if len(self._pages) > _MOST_KEPT:
            self._pages.clear()
        if self.passages:
            for rows, wanted in ((range(at, len(self.passages)), offset), (range(at - 1, -1, -1), -offset)):
                for filled in accumulate(self.page(row).height for row in rows):
                    if filled > height + wanted:
                        break
        self._tops = [0, *accumulate(self._heights)]
        with QSignalBlocker(bar):
            bar.setPageStep(height)
            bar.setRange(0, max(self._tops[-1] - height, 0))
            bar.setValue(self._tops[max(at, 0)] + offset)
        self._place_buttons()
        self._place_form()
        self.viewport().update()

    def _place_form(self) -> None:
        """Puts it under the selection, or else above, and always in sight."""
        if not (span := self.selection):
            return
        page, area = self.page(span.at), self.viewport().rect()
        width = min(area.width() - 32, _FORM_WIDTH)
        height = self._form.heightForWidth(width)
        first, last = (self.point_of(span.at, QPoint(0, page.top_of(each))).y() for each in span[1:])
        below = last + self.fontMetrics().height() + 8
        top = below if below + height <= area.height() else first - height - 6
        self._form.setGeometry(16, max(min(top, area.height() - height), 0), width, height)

    def _place_buttons(self) -> None:
        for at in self._in_sight():
            for note, box in zip(self.page(at).notes, self.page(at).boxes, strict=True):
                if note.key == self._chosen:
                    room = self._room()
                    corner = self.point_of(at, QPoint(box.left() + 8, box.bottom() - room))
                    self._buttons.setGeometry(QRect(corner.x(), corner.y(), self._note_width(), room - 6))
                    self._buttons.setVisible(self.viewport().rect().intersects(self._buttons.geometry()))
                    return
        self._buttons.hide()
