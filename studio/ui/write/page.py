"""What the pages of the Write workspace have in common."""

from typing import Generic, TypeVar

from PySide6.QtWidgets import QLayout, QWidget

from studio.lore import fields
from studio.lore.record import Record
from studio.ui.core.session import Session
from studio.ui.widgets.basics import frame, row, scrolling, splitter
from studio.ui.widgets.text import LineBox, TextBox


def notes_box(lines: int) -> TextBox:
    box = TextBox(fields.NOTES.label, fields.NOTES.help)
    box.setAccessibleDescription(fields.NOTES.help)
    box.setFixedHeight(box.fontMetrics().lineSpacing() * lines + 22)
    return box


R = TypeVar("R", bound=Record)
PAGE_MARGINS = (22, 14, 22, 16)


class RecordPage(QWidget, Generic[R]):
    """Shows one record. Its controls write straight to the project, and it follows the project back."""

    def __init__(self, session: Session, title_name: str, untitled: str) -> None:
        super().__init__()
        self.session, self.library = session, session.library
        self.title = LineBox(title_name, untitled, "title")
        self._record: R | None = None
        session.changed.connect(self.refresh)

    @property
    def record(self) -> R | None:
        """Returns the record as it is now, or None once it is deleted."""
        return self.library.find(type(self._record), self._record.id) if self._record else None

    def open(self, record: R | None) -> None:
        if (record and record.id) != (self._record and self._record.id):
            self._record = record
            self.refresh()

    def refresh(self) -> None:
        if record := self.record:
            self.show_record(record)

    def show_record(self, record: R) -> None:
        raise NotImplementedError

    def focus_title(self) -> None:
        self.title.setFocus()
        self.title.selectAll()


def beside_rail(name: str, main: QLayout, side: QWidget) -> QLayout:
    """Lays a page out beside a scrolling side panel. Their widths are remembered under the name."""
    rail = scrolling(side)
    rail.setMinimumWidth(rail.fontMetrics().averageCharWidth() * 38)
    return row(splitter(name, (frame(main, "page"), 660, 1), (frame(row(rail), "rail"), 300, 0)))
