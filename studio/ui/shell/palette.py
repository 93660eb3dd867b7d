"""Goes to anything, or runs any command, by typing part of its name."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from studio.common.english import one_line
from studio.continuity.records import Scene
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.card_fields import KNOWN_AS
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.feature import Shell
from studio.ui.shell.finding_fields import field_places, to_card_field
from studio.ui.shell.menus import MENU_BAR
from studio.ui.theme.icons import icon
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import Handler, column, label
from studio.ui.widgets.item_views import ListKeys
from studio.ui.write.cards.pages import TAB_OF

COMMANDS_ONLY = ">"
_MOST_SHOWN = 40
_ICONS = {
    Book: "book",
    Folder: "folder-simple",
    Card: "identification-card",
    Persona: "user",
    Scene: "film-strip",
}


@dataclass(slots=True)
class Choice:
    name: str
    where: str
    icon: str
    run: Handler
    also: str = ""  # further words that find it
    exact: Sequence[str] = ()  # the names within `name`, if it has several

    def rank(self, words: Sequence[str]) -> int | None:
        """Returns -1 for the very name, 0 for a match at its start, 1 inside it, and 2 anywhere else."""
        name = self.name.casefold()
        if all(word in name for word in words):
            names = [each.casefold() for each in self.exact] or [name.removesuffix("…")]
            if " ".join(words) in names:
                return -1
            return 0 if not words or any(each.startswith(words[0]) for each in names) else 1
        text = f"{name} {self.also} {self.where}".casefold()
        return 2 if all(word in text for word in words) else None


class Palette(QDialog):
    def __init__(self, window: QWidget, shell: Shell, menus: Sequence[QAction], text: str = "") -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._window = window
        self.shown: list[Choice] = []
        self._commands = [choice for each in menus for choice in _commands(each, "")]
        self._places = list(_places(shell.session))
        self._fields = list(_fields(shell))
        self.box = QLineEdit(
            placeholderText=f"Go to an entry, book, chat or setting, or type {COMMANDS_ONLY} for a command"
        )
        self.box.setAccessibleName("Go to, or run")
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().resizeSection(0, 400)
        self.nothing = label("Nothing has that name.", "muted")
        self.setLayout(column(self.box, self.nothing, self.list, margins=10, grow=self.list))
        self.setProperty("look", "floating")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 400)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 70)))

        ListKeys(self.box, self.list)
        self.box.textChanged.connect(self._filter)
        self.box.returnPressed.connect(self._run_current)
        self.list.itemClicked.connect(self._run_current)
        self.box.setText(text)
        self._filter()
        self.box.setFocus()
        self.box.deselect()

    def _filter(self) -> None:
        text = self.box.text()
        pool = (
            self._commands
            if text.startswith(COMMANDS_ONLY)
            else [*self._places, *self._commands, *self._fields]
        )
        words = text.removeprefix(COMMANDS_ONLY).casefold().split()
        ranked = ((rank, row) for row, choice in enumerate(pool) if (rank := choice.rank(words)) is not None)
        self.shown = [pool[row] for _, row in heapq.nsmallest(len(self._commands) + _MOST_SHOWN, ranked)]
        self.list.clear()
        self.list.addTopLevelItems([_item(choice) for choice in self.shown])
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self.nothing.setVisible(not self.shown)

    def _run_current(self) -> None:
        if self.shown:
            # After the popup has gone, so that the focus is back where a command expects it.
            QTimer.singleShot(0, self._window, self.shown[self.list.currentIndex().row()].run)
            self.close()


def install(shell: Shell) -> None:
    def show(text: str) -> None:
        Palette(shell.window(), shell, [shell.registry.by_id[each] for each in MENU_BAR], text).show()

    shell.registry.add("palette.go-to", "&Go to…", partial(show, ""), "arrow-right", ("Ctrl+P", "Ctrl+K"))
    shell.registry.add(
        "palette.run", "Run a &command…", partial(show, COMMANDS_ONLY), "terminal", "Ctrl+Shift+P"
    )


def _item(choice: Choice) -> QTreeWidgetItem:
    item = QTreeWidgetItem([one_line(choice.name), one_line(choice.where)])
    item.setIcon(0, icon(choice.icon))
    item.setForeground(1, color("muted"))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _commands(action: QAction, path: str) -> Iterator[Choice]:
    name = action.text().partition("\t")[0].replace("&&", "\0").replace("&", "").replace("\0", "&")
    # Not action.menu(): PySide6 6.9 then takes the menu for deleted as soon as `action` is dropped.
    if menu := QMenu.menuInAction(action):
        menu.aboutToShow.emit()
        for each in menu.actions():
            yield from _commands(each, f"{path} › {name}" if path else name)
    elif name and action.isEnabled() and action.isVisible():
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        yield Choice(name, f"{path}  ·  {keys}" if keys else path, "terminal", action.trigger)


def _fields(shell: Shell) -> Iterator[Choice]:
    for field, where, go in field_places(shell):
        name = f"{field.label} ({field.known_as})" if field.known_as else field.label
        also = " ".join([field.name, field.world_info, *(text for _, text in field.choices)])
        yield Choice(
            name, where, "sliders-horizontal", go, also, (field.label, field.known_as or field.label)
        )
    for part, tab in TAB_OF.items():
        names = (part.label, KNOWN_AS.get(part, part.label))
        name = f"{part.label} ({names[1]})" if part in KNOWN_AS else part.label
        yield Choice(
            name, f"Card › {tab}", _ICONS[Card], partial(to_card_field, shell, part), part.path, names
        )


def _places(session: Session) -> Iterator[Choice]:
    library, reveal = session.library, session.navigator.to_record.emit

    def open_chat(chat_id: str) -> None:
        session.choose(chat_id=chat_id)
        session.navigator.to_chat.emit()

    for entry in library.all(Entry):
        book = library.get(Book, entry.book_id).name
        yield Choice(entry.label, book, "key", partial(reveal, entry.id), " ".join(entry.get(fields.KEYS)))
    named: list[Book | Folder | Card | Persona | Scene] = [
        *library.all(Book),
        *library.all(Folder),
        *library.all(Card),
        *library.all(Persona),
        *library.all(Scene),
    ]
    for each in named:
        yield Choice(each.name, type(each).__name__, _ICONS[type(each)], partial(reveal, each.id))
    for chat in library.all(Chat):
        yield Choice(chat.name, "Chat", "chats", partial(open_chat, chat.id))
