"""Opening things from SillyTavern, and sending a book there."""

import asyncio
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.lore.book import Book
from studio.lore.tiers import Tier
from studio.services.models import embeddings_device
from studio.services.models.embeddings import Mode
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.install import ChangedMeanwhile, Install, backup_folder
from studio.services.sillytavern.link import remember_link, remembered_link
from studio.services.sillytavern.listing import BookRef, Ref
from studio.tokens.install import find_install
from studio.ui.core.session import Session
from studio.ui.diff.review import Review
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.merge.dialog import MergeDialog
from studio.ui.sillytavern.browser import RELINK, Browser
from studio.ui.sillytavern.connecting import connect
from studio.ui.widgets.basics import ElidedLabel, label, link_button, row
from studio.ui.widgets.dialogs import WideDialog, answer_of, ask_line, show_details
from studio.ui.widgets.waiting import watch
from studio.workflows.sillytavern.fetching import chat_at, fetch
from studio.workflows.sillytavern.file_links import addresses_of
from studio.workflows.sillytavern.import_planner import ImportPlanner, ImportResult
from studio.workflows.sillytavern.sending import Sending, prepare_sending
from studio.workflows.simulate.lore_vectors import lore_vectors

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
        return f"The book has had {changes} in SillyTavern since then, which sending would undo."
    return ""


def _advice(sending: Sending) -> str:
    cards = " The card that uses it is updated too, after a backup." if sending.cards else ""
    if sending.there is None:
        return f"It will be a new book in {sending.install.place}.{cards}"
    folder = backup_folder(sending.install.place)
    return f"This is what changes there. The book as it is now is first copied to {folder}.{cards}"


class Commands:
    def __init__(self, window: QWidget, session: Session, vocabulary: ActiveTokenizer | None = None) -> None:
        """`vocabulary` is told of the install around a linked folder. Sending needs none."""
        self._window, self._session, self._vocabulary = window, session, vocabulary

    async def browse(self, *, anew: bool = False) -> None:
        install, listing = await connect(self._window, self._session, Install.listing, anew=anew)
        dialog = Browser(self._window, install.place, listing)
        answer = await answer_of(dialog)
        if answer == RELINK:
            await self.browse(anew=True)
        elif answer and (chosen := dialog.table.current):
            self._show(await self._bring(install, chosen))

    async def update_chat(self) -> None:
        addresses = addresses_of(self._session.library, self._session.setup.chat_id)
        install, _ = await connect(self._window, self._session, Install.settings)
        chosen = await watch(
            self._window, "SillyTavern", install.progress, partial(chat_at, install, addresses)
        )
        self._show(await self._bring(install, chosen))

    async def send(self, book_id: str) -> Sending | None:
        """Returns what was sent, if anything."""
        install, _ = await connect(self._window, self._session, Install.settings)
        name = ""
        while True:
            prepare = partial(prepare_sending, install, self._session.library.everything(), book_id, name)
            sending = await watch(self._window, "SillyTavern", install.progress, prepare)
            answer = await answer_of(SendDialog(self._window, sending))
            if answer == RENAME:
                name = await ask_line(self._window, "Send", "Its name in SillyTavern", sending.name) or name
            elif answer == MERGE:
                self._announce(await self._bring(install, BookRef(sending.name)))
            elif answer != SEND or await self._write(sending):
                return sending if answer == SEND else None

    async def unlink(self) -> None:
        link = await asyncio.to_thread(remembered_link)
        await asyncio.to_thread(remember_link, None)
        done = "The link and its passwords are removed. What you imported stays."
        self._session.announce(done if link else "No SillyTavern is linked.")

    async def allow_vectors(self) -> None:
        """Allows what matching by similarity needs, or tries it again after a failure."""
        vectors = lore_vectors(self._session.library)
        if (settings := vectors.settings).mode is Mode.OFF:
            raise StudioError("Embeddings are off. Choose how texts are embedded in Story ▸ Embeddings.")
        if settings.mode is Mode.ENDPOINT:
            host = urlsplit(settings.address).netloc
            self._session.announce(f"Entries and messages are sent to {host} until you close this project.")
        else:
            progress = Progress("Downloading the model…")
            await watch(self._window, "Embeddings", progress, partial(embeddings_device.download, progress))
        vectors.allow()
        self._session.setup_changed.emit()

    async def _bring(self, install: Install, chosen: Ref) -> ImportResult:
        window, records = self._window, self._session.library.everything()
        bringing = await watch(
            window, "SillyTavern", install.progress, lambda: ImportPlanner(records, fetch(install, chosen))
        )
        conceded = {}
        for each in bringing.conflicted:
            heading = f"“{one_line(each.book.name, 60)}” was changed both here and in SillyTavern"
            advice = "Tick where SillyTavern’s version should win. Where you leave it unticked, yours stays."
            dialog = MergeDialog(window, heading, advice, each.as_question(), "Continue")
            if not await answer_of(dialog):
                raise Cancelled
            conceded[each] = dialog.review.ticked
        arrival = await watch(window, "SillyTavern", install.progress, partial(bringing.plan, conceded))
        is_folder = isinstance(install, FolderInstall)
        found = await asyncio.to_thread(find_install, Path(install.place)) if is_folder else None
        if found and self._vocabulary:
            self._vocabulary.use_install(found)  # before the profile asks for one of its tokenizers
        if not await self._session.apply(arrival.edit):
            raise Cancelled
        return arrival

    def _show(self, arrival: ImportResult) -> None:
        if arrival.setup:
            self._session.choose(**vars(arrival.setup))
            self._session.navigator.to_turn.emit(
                len(self._session.resolved.messages), None
            )  # at most the last
        else:
            self._session.navigator.to_record.emit(arrival.subject_id)
        self._announce(arrival)

    def _announce(self, arrival: ImportResult) -> None:
        self._session.announce(arrival.summary, arrival.notices)

    async def _write(self, sending: Sending) -> bool:
        """Returns False if the book there changed while the user was reading the differences."""
        sending.install.progress.step("Sending…")
        try:
            edit, backups, about_cards = await watch(
                self._window, "SillyTavern", sending.install.progress, sending.send, can_cancel=False
            )
        except ChangedMeanwhile as error:
            self._session.report(str(error))
            return False
        if self._session.library.find(Book, sending.book_id):
            await self._session.apply(edit, undoable=False)
        done = " ".join((f"Sent “{sending.name}”.", *about_cards))
        if backups:
            folders = " and ".join(dict.fromkeys(str(each.parent) for each in backups))
            text = f"{done} Reload SillyTavern’s tab now, or it may write its own copy back."
            offer = ("Show the backup", partial(_show_folder, backups[0].parent))
            self._session.announce(f"{text} The backup is in {folders}.", offer=offer)
        else:
            use = "" if about_cards else " To use the book, make it active there, or link it to a character."
            if {each.tier for each in sending.library.bindings(sending.book_id)} == {Tier.CHAT}:
                use = " To use the book, open its chat there and choose it as the Chat Lore."
            self._session.announce(f"{done} Reload SillyTavern’s tab to see it.{use}")
        return True


def _show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
