"""What a card says to people: its maker, its tags, and notes in any language. Also the author's own notes."""

from functools import cache, partial
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QMenu

from studio.formats.cards.edits import all_values
from studio.lore import card_fields as fields
from studio.lore.card import Card
from studio.ui.widgets.basics import add_action, column, live_menu, row, tool_button
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.draft import CardDraft
from studio.ui.write.cards.form import Caption, CardTab, shared
from studio.ui.write.cards.text_counts import TextCounts


@cache
def _languages() -> dict[str, str]:
    """Names by ISO 639-1 code, in the order of the names."""
    part_1 = QLocale.LanguageCodeType.ISO639Part1
    named = {
        QLocale.languageToCode(each, part_1): QLocale.languageToString(each) for each in QLocale.Language
    }
    return dict(sorted(((code, name) for code, name in named.items() if len(code) == 2), key=lambda x: x[1]))


class AboutTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self._code: str | None = None  # of the translation being shown
        self._translations: dict[str, Any] = {}
        lines = [self.text_line(each) for each in (fields.CREATOR, fields.VERSION, fields.NICKNAME)]
        self.tags = KeyChips(fields.TAGS.label, "Add a tag")
        self.language = Chooser("The notes’ language")
        self.language.setMinimumContentsLength(14)
        self.language_menu = live_menu(self, self._fill_languages)
        add = tool_button("plus", "Add a translation", self.language_menu)
        self.remove = tool_button("trash", "Remove the translation", self._remove)
        self.caption = Caption(self.language, add, self.remove)
        self.notes = TextBox(fields.CREATOR_NOTES.label)
        tags, notes = self.captioned(fields.TAGS, self.tags), column(self.caption, self.notes, spacing=4)
        self.setLayout(shared(column(shared(row(*lines), 1, 1, 1), tags, notes), 0, 0, 1))
        self.tags.edited.connect(lambda tags: draft.type({fields.TAGS: tags}))
        self.language.chosen.connect(self._choose)
        self.notes.edited.connect(self._type)

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        values = all_values(card)
        self.tags.show_keys(fields.TAGS.read(values))
        self._translations = fields.TRANSLATED_NOTES.read(values)
        codes = [code for code, text in self._translations.items() if isinstance(text, str)]
        code = self._code = self._code if self._code in codes else None
        options = [(each, _languages().get(each, each)) for each in codes]
        self.language.offer([(None, "Main notes"), *options], code)
        self.remove.setEnabled(code is not None)
        text = fields.CREATOR_NOTES.read(values) if code is None else self._translations[code]
        field = fields.CREATOR_NOTES if code is None else fields.TRANSLATED_NOTES
        self.caption.say(field.label, field.help)
        self.caption.show_need(field.since, card, is_used=bool(text) or code is not None)
        self.notes.show_text(text)
        self.counts.count((fields.CREATOR_NOTES, code), text)

    def show_counts(self) -> None:
        self.caption.tokens.setText(self.counts.figure((fields.CREATOR_NOTES, self._code)))

    def _choose(self, code: str | None) -> None:
        self._code = code
        if card := self.draft.card:
            self.show_card(card)
            self.show_counts()

    def _type(self, text: str) -> None:
        if self._code is None:
            self.draft.type({fields.CREATOR_NOTES: text})
        else:
            self.draft.type({fields.TRANSLATED_NOTES: {**self._translations, self._code: text}})

    def _fill_languages(self, menu: QMenu) -> None:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")  # or its columns would fill the screen
        for code, name in _languages().items():
            if code not in self._translations:
                add_action(menu, f"{name}\t{code}", partial(self._add, code))

    def _add(self, code: str) -> None:
        self.draft.change({fields.TRANSLATED_NOTES: {**self._translations, code: ""}}, "add translation")
        self._choose(code)
        self.notes.setFocus()

    def _remove(self) -> None:
        kept = {code: text for code, text in self._translations.items() if code != self._code}
        self.draft.change({fields.TRANSLATED_NOTES: kept}, "remove translation")


class NotesTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.setLayout(self.text_area(fields.NOTES))
