"""What triggers the open entry, and what it triggers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from studio.common.english import one_line
from studio.engine.link_rules import RECURSION_IS_OFF, Link
from studio.engine.links import EntryLinks
from studio.lore.entry import Entry
from studio.ui.core.session import Session, ViewState
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import STRETCH, column, label, link_button, row, tooltip
from studio.ui.widgets.item_views import draw_line
from studio.ui.widgets.section import Section

_MOST_ROWS = 12
_IS_OPEN = ViewState("shows-links", False)
_ELIDE = Qt.TextElideMode.ElideRight


class LinkRow(QAbstractButton):
    """A row shows the other entry, and the key that joins the two."""

    def __init__(self) -> None:
        super().__init__()
        self.entry_id = self.title = self.key = ""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_link(self, entry: Entry, link: Link) -> None:
        self.entry_id, self.title = entry.id, one_line(entry.label)
        suffix, condition = "", ""
        if link.by_macro:
            suffix, condition = " (macro)", ". It fires only when a macro writes the key."
        elif link.conditional:
            suffix, condition = " + secondary", ". It also needs a secondary key."
        self.key = one_line(link.key) + suffix
        self.setAccessibleName(f"{self.title}, by the key “{one_line(link.key)}”{condition}")
        self.setToolTip(tooltip(self.accessibleName()))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.rect().adjusted(4, 0, -4, 0)
        title = self.fontMetrics().elidedText(self.title, _ELIDE, area.width() * 2 // 3)
        taken = self.fontMetrics().horizontalAdvance(title) + 10
        with QPainter(self) as painter:
            if self.hasFocus() or self.underMouse():
                painter.fillRect(self.rect(), color("accent_soft" if self.hasFocus() else "hover"))
            draw_line(painter, area, title, self.font(), "accent")
            draw_line(painter, area.adjusted(taken, 0, 0, 0), self.key, small_font(), "muted", right=True)


class LinkList(QWidget):
    def __init__(self, session: Session, caption: str, if_empty: str) -> None:
        super().__init__()
        self._session, self._if_empty = session, if_empty
        self.rows: list[LinkRow] = []
        self.rest = label(look="help", wrap=True)
        self._column = column(label(caption, "caption"), self.rest, spacing=1)
        self.setLayout(self._column)

    def show_links(self, links: Sequence[tuple[str, Link]]) -> None:
        found = ((self._session.library.find(Entry, other), link) for other, link in links[:_MOST_ROWS])
        shown = [(entry, link) for entry, link in found if entry]
        while len(self.rows) < len(shown):
            self._add_row()
        for number, each in enumerate(self.rows):
            each.setVisible(number < len(shown))
            if number < len(shown):
                each.show_link(*shown[number])
        more = len(links) - len(shown)
        self.rest.setText(f"and {more:,} more, on the map" if links else self._if_empty)
        self.rest.setVisible(more > 0 or not links)

    def _add_row(self) -> None:
        made = LinkRow()
        made.clicked.connect(lambda: self._session.navigator.to_record.emit(made.entry_id))
        self.rows.append(made)
        self._column.insertWidget(len(self.rows), made)


class LinksSection(Section):
    def __init__(self, session: Session) -> None:
        incoming = LinkList(session, "Fired by", "No other entry’s text can fire it.")
        outgoing = LinkList(session, "Fires", "Its text fires no other entry.")
        note = label(look="help", wrap=True)
        to_map = link_button("Show on the map", session.navigator.to_map.emit)
        last_line = QWidget()
        last_line.setLayout(row(to_map, STRETCH))
        super().__init__("Links", note, incoming, outgoing, last_line)
        self.incoming, self.outgoing, self.note, self._to_map = incoming, outgoing, note, to_map
        self.heading.setChecked(session.recall(_IS_OPEN))
        self.heading.toggled.connect(partial(session.remember, _IS_OPEN))

    def show_links(self, links: EntryLinks) -> None:
        if not links.recursive:
            self.say(RECURSION_IS_OFF)
            return
        self.incoming.show_links([(link.source, link) for link in links.incoming])
        self.outgoing.show_links([(link.target, link) for link in links.outgoing])
        self._show_lists(shown=True)
        counts = (("fired by", len(links.incoming)), ("fires", len(links.outgoing)))
        self.show_summary(", ".join(f"{verb} {count:,}" for verb, count in counts if count))

    def say(self, note: str) -> None:
        self.note.setText(note)
        self._show_lists(shown=False)
        self.show_summary("")

    def _show_lists(self, *, shown: bool) -> None:
        self.note.setVisible(not shown)
        for each in (self.incoming, self.outgoing, self._to_map):
            each.setVisible(shown)
