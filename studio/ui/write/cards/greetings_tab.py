"""A card's greetings: a list, and the text of the chosen one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QMenu

from studio.common.english import one_line
from studio.lore.card import Card
from studio.ui.widgets.basics import STRETCH, button, column, frame, row, tool_button
from studio.ui.widgets.menus import add_action
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.form import Caption, CardDraft, CardTab, shared
from studio.ui.write.cards.text_counts import TextCounts
from studio.workflows.write.greetings import Greeting, all_greetings, as_values, texts_of


class GreetingsTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts, start_chat: Callable[[str], None]) -> None:
        super().__init__(draft, counts)
        self._greetings: list[Greeting] = []
        self._card_id = ""
        self.list = QListWidget()
        self.list.setAccessibleName("Greetings")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_menu = QMenu(self)
        add_action(self.add_menu, "An alternate greeting", partial(self._add, group_only=False))
        add_action(self.add_menu, "A group-only greeting", partial(self._add, group_only=True))
        add = button("Add", self.add_menu, "plus")
        self.up = tool_button("arrow-up", "Move the greeting up", partial(self._move, -1))
        self.down = tool_button("arrow-down", "Move the greeting down", partial(self._move, 1))
        self.remove = tool_button("trash", "Remove the greeting", self._remove)
        self.caption = Caption()
        self.text = TextBox("Greeting", "How does the character open the scene?")
        draft.assist_prose(self.text)
        self.start = button("Start a chat with this one", lambda: start_chat(self.text.text()), "chat-text")
        listing = column(
            frame(row(self.list, margins=4), "card"),
            row(add, STRETCH, self.up, self.down, self.remove, spacing=2),
        )
        writing = column(self.caption, self.text, 3, row(STRETCH, self.start), spacing=4)
        self.setLayout(shared(row(listing, writing), 1, 2))
        self.list.currentRowChanged.connect(self._show_chosen)
        self.text.edited.connect(self._type)

    @property
    def chosen(self) -> Greeting:
        return self._greetings[self.list.currentRow()]

    def show_card(self, card: Card) -> None:
        self._greetings = all_greetings(card)
        kept_row = self.list.currentRow() if card.id == self._card_id else 0
        self._card_id = card.id
        with QSignalBlocker(self.list):
            if self.list.count() != len(self._greetings):
                self.list.clear()
                self.list.addItems([""] * len(self._greetings))
            self.list.setCurrentRow(min(kept_row, len(self._greetings) - 1))
        for index, greeting in enumerate(self._greetings):
            self.counts.count(greeting.label, greeting.text)
            self.list.item(index).setText(self._row_text(greeting))
        self._show_chosen()

    def show_counts(self) -> None:
        for index, greeting in enumerate(self._greetings):
            self.list.item(index).setText(self._row_text(greeting))
        self.caption.tokens.setText(self.counts.figure(self.chosen.label))

    def _row_text(self, greeting: Greeting) -> str:
        excerpt = one_line(greeting.text, 80) or "Empty"
        return f"{greeting.label}  ·  {self.counts.figure(greeting.label)}\n{excerpt}"

    def _show_chosen(self) -> None:
        if (card := self.draft.card) is None:
            return
        chosen, siblings = self.chosen, len(self._siblings())
        self.caption.say(chosen.label, chosen.field.help)
        self.caption.show_need(chosen.field.since, card, is_used=True)
        self.caption.tokens.setText(self.counts.figure(chosen.label))
        self.text.show_text(chosen.text)
        self.up.setEnabled(chosen.index > 0)
        self.down.setEnabled(chosen.index < siblings - 1)
        self.remove.setEnabled(chosen.is_group_only or siblings > 1 or bool(chosen.text))
        self.start.setEnabled(bool(chosen.text.strip()))

    def _siblings(self) -> list[str]:
        return [each.text for each in self._greetings if each.is_group_only == self.chosen.is_group_only]

    def _type(self, text: str) -> None:
        texts = self._siblings()
        texts[self.chosen.index] = text
        self.draft.type(as_values(texts, group_only=self.chosen.is_group_only))

    def _add(self, *, group_only: bool) -> None:
        if card := self.draft.card:
            texts = texts_of(card, group_only=group_only)
            self.draft.change(as_values([*texts, ""], group_only=group_only), "add greeting")
            self.list.setCurrentRow(self.list.count() - 1 if group_only else len(texts))
            self.text.setFocus()

    def _move(self, step: int) -> None:
        chosen, texts, target_row = self.chosen, self._siblings(), self.list.currentRow() + step
        texts.insert(chosen.index + step, texts.pop(chosen.index))
        self.draft.change(as_values(texts, group_only=chosen.is_group_only), "move greeting")
        self.list.setCurrentRow(target_row)

    def _remove(self) -> None:
        chosen, texts = self.chosen, self._siblings()
        del texts[chosen.index]
        self.draft.change(as_values(texts, group_only=chosen.is_group_only), "remove greeting")
