"""What sending a book would change in SillyTavern."""

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.services.sillytavern.backups import backup_folder
from studio.ui.diff.review import Review
from studio.ui.widgets.basics import ElidedLabel, label, link_button, row
from studio.ui.widgets.dialogs import WideDialog, show_details
from studio.workflows.sillytavern.sending import Sending

SEND, RENAME, MERGE = 2, 3, 4


class SendDialog(WideDialog):
    """Enter never undoes a known change there, and never replaces an unrelated book."""

    def __init__(self, parent: QWidget, sending: Sending) -> None:
        super().__init__(parent, "Send to SillyTavern")
        self.review = Review()
        self.warning = label(_warning(sending), "warning", wrap=True)
        self.warning.setMargin(8)
        is_unrelated = sending.is_stranger and not sending.card_name
        self._default = MERGE if sending.changes_there else RENAME if is_unrelated else SEND
        self.add_accept(
            {SEND: "Send", RENAME: "Use another name…", MERGE: "Merge those first"}[self._default]
        )
        if self._default != SEND:
            self.add_button("Replace it anyway", lambda: self.done(SEND))
        if self._default != RENAME:
            self.add_button("Use another name…", lambda: self.done(RENAME), aside=True)
        advice, notices = (
            label(_advice(sending), "muted", wrap=True),
            list(map(str, sending.rendered.notices)),
        )
        read = link_button(
            f"Read {counted(len(notices), 'notice')}", lambda: show_details(self, "As World Info", notices)
        )
        heading = ElidedLabel(f"Send “{one_line(sending.name, 60)}” to SillyTavern", "heading")
        self.fill(heading, row(advice, read, grow=advice), self.warning, self.review, grow=self.review)
        read.setVisible(bool(notices))
        self.warning.setVisible(bool(self.warning.text()))
        self.review.show_differences(sending.differences, can_tick=False)
        self.review.setFocus()

    def accept(self) -> None:
        self.done(self._default)


def _warning(sending: Sending) -> str:
    if sending.card_name:
        card = one_line(sending.card_name, 40)
        return (
            f"This replaces the World Info that “{card}” uses, with any changes that were made to it there."
        )
    if sending.is_stranger:
        return "SillyTavern has a book of this name, and yours did not come from it. Sending replaces it."
    if sending.changes_there:
        changes = counted(sending.changes_there, "change")
        return f"The book has had {changes} in SillyTavern meanwhile, which sending would undo."
    return ""


def _advice(sending: Sending) -> str:
    cards = " The card that uses it is updated too, after a backup." if sending.cards else ""
    if sending.there is None:
        return f"It will be a new book in {sending.install.place}.{cards}"
    folder = backup_folder(sending.install.place)
    return f"This is what changes there. The book as it is now is first copied to {folder}.{cards}"
