"""What a card holds that is shown and kept, but not edited."""

from collections.abc import Mapping

from PySide6.QtCore import QDateTime, QLocale, Qt

from studio.common.english import one_line
from studio.formats.cards.edits import all_values
from studio.lore import card_fields as fields
from studio.lore.card import Card
from studio.ui.widgets.basics import column, label, row
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.draft import CardDraft
from studio.ui.write.cards.form import Caption, CardTab, shared
from studio.ui.write.cards.text_counts import TextCounts

_LAST_SECOND = 253_402_300_799  # of the year 9999


class DetailsTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.dates = {field: label() for field in (fields.CREATED, fields.MODIFIED)}
        self.source, self.assets = _listing(fields.SOURCE.label), _listing(fields.ASSETS.label)
        self.others = _listing("Other fields")
        caption = Caption()
        caption.say("Other fields", "Other programs’ data, exported untouched.")
        dates = row(*(self.captioned(field, shown) for field, shown in self.dates.items()))
        lists = row(self.captioned(fields.SOURCE, self.source), column(caption, self.others, spacing=4))
        assets = self.captioned(fields.ASSETS, self.assets)
        self.setLayout(shared(column(shared(dates, 1, 1), shared(lists, 1, 1), assets), 0, 1, 1))

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        values = all_values(card)
        for field, shown in self.dates.items():
            shown.setText(_date(field.read(values)))
        self.source.show_text("\n".join(one_line(str(each), 500) for each in fields.SOURCE.read(values)))
        self.assets.show_text("\n".join(map(_asset_line, fields.ASSETS.read(values))))
        self.others.show_text("\n".join(fields.undeclared(values)))


def _listing(name: str) -> TextBox:
    box = TextBox(name, "None")
    box.setProperty("look", "card")
    box.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    return box


def _date(seconds: float) -> str:
    if seconds > _LAST_SECOND:  # some programs write milliseconds
        seconds //= 1000
    if not 0 < seconds <= _LAST_SECOND:
        return "Unknown"
    return QLocale().toString(QDateTime.fromSecsSinceEpoch(int(seconds)), "d MMMM yyyy, HH:mm")


def _asset_line(asset: object) -> str:
    if not isinstance(asset, Mapping):
        return one_line(str(asset))
    name, kind, ending, uri = (str(asset.get(key, "")) for key in ("name", "type", "ext", "uri"))
    if uri.startswith("data:"):
        uri = f"embedded, {max(1, round(len(uri) * 0.75 / 1000)):,} kB"
    elif uri.startswith("__asset:"):
        uri = "stored in the card’s PNG"
    elif uri.startswith("embeded://"):
        uri = "a file of the card’s CHARX"
    elif uri == "ccdefault:":
        uri = "the card’s picture" if kind == "icon" else "the host’s default"
    return "  ·  ".join(one_line(part) for part in (name, kind, ending, uri) if part)
