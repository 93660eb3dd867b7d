"""Moving, copying and merging the tree's selection."""

from functools import partial

from PySide6.QtCore import QObject

from studio.common.english import counted, one_line
from studio.lore.book import Book, Node
from studio.lore.tiers import Binding
from studio.ui.core.session import Session
from studio.ui.merge.dialog import MergeDialog
from studio.ui.merge.picker import ask_destination
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import action
from studio.ui.widgets.dialogs import answer_of
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.merge.merging import compare_for_joining, merge
from studio.workflows.tree import arranging, destinations


class MergeCommands(QObject):
    def __init__(self, session: Session, panel: TreePanel) -> None:
        super().__init__(panel)
        self._session, self._library, self._panel = session, session.library, panel
        start = session.tasks.start
        self.move = action(
            self, "&Move to…", lambda: start(self._send("Move")), "Ctrl+Shift+M", "arrow-right"
        )
        self.copy = action(
            self, "C&opy to…", lambda: start(self._send("Copy")), icon_name="arrow-square-right"
        )
        self.join = action(self, "Mer&ge into…", lambda: start(self._join()), icon_name="git-merge")
        self.actions = [self.move, self.copy, self.join]
        panel.tree.picked.connect(self._update_actions)
        self._update_actions()

    def _books(self) -> list[tuple[Book, Binding | None]]:
        items = self._panel.tree.targets()
        return [(item.subject, item.binding) for item in items if isinstance(item.subject, Book)]

    def _update_actions(self) -> None:
        subjects = [item.subject for item in self._panel.tree.selected_items()]
        for each in (self.move, self.copy):
            each.setEnabled(any(isinstance(subject, Book | Node) for subject in subjects))
        self.join.setEnabled(len(subjects) == 1 and isinstance(subjects[0], Book))

    async def _send(self, verb: str) -> None:
        if nodes := self._panel.commands.nodes():
            await self._send_nodes(nodes, verb)
        elif chosen := self._books():
            await self._send_books(chosen, verb)

    async def _send_nodes(self, nodes: list[Node], verb: str) -> None:
        library, copying = self._library, verb == "Copy"
        what = arranging.describe(arranging.with_descendants(library, nodes))
        offered = destinations.folder_destinations(library, () if copying else nodes)
        if (target := await ask_destination(self._panel, f"{verb} {what} to", verb, offered)) and target.spot:
            edit = destinations.send_nodes(library, nodes, target.spot, copying=copying)
            self._session.apply_and_offer_undo(edit, _done(verb, what, target.name))
            if not copying:
                self._panel.reveal([node.id for node in nodes])

    async def _send_books(self, chosen: list[tuple[Book, Binding | None]], verb: str) -> None:
        what = f"“{one_line(chosen[0][0].name, 60)}”" if len(chosen) == 1 else counted(len(chosen), "book")
        offered = destinations.tier_destinations(self._library)
        if (target := await ask_destination(self._panel, f"{verb} {what} to", verb, offered)) and target.tier:
            edit = destinations.send_books(
                self._library, chosen, target.tier, target.owner_id, copying=verb == "Copy"
            )
            self._session.apply_and_offer_undo(edit, _done(verb, what, target.name))
            self._panel.reveal([each.id for each in edit.put if isinstance(each, Book)] or [chosen[0][0].id])

    async def _join(self) -> None:
        books = (item.subject for item in self._panel.tree.selected_items() if isinstance(item.subject, Book))
        if (source := next(books, None)) is None:
            return
        library, name = self._library, one_line(source.name, 60)
        others = [
            d for d in destinations.book_destinations(library) if d.spot and d.spot.book_id != source.id
        ]
        if not others:
            self._session.report("There is no other book to merge this one into.")
            return
        target = await ask_destination(self._panel, f"Merge “{name}” into", "Compare", others)
        if target is None or target.spot is None:
            return
        book_id, both = target.spot.book_id, None
        while both is None or both.mine is not library.lorebook(book_id):
            compare = partial(compare_for_joining, library.lorebook(book_id), library.lorebook(source.id))
            both = await watch_if_slow(self._panel, "Comparing the two books…", compare)
        advice = f"Ticked entries are copied over, with their folders. “{name}” itself stays as it is."
        dialog = MergeDialog(self._panel, f"Merge “{name}” into “{target.name}”", advice, both)
        if await answer_of(dialog):
            chosen = dialog.review.ticked
            news = f"Merged {counted(len(chosen), 'entry', 'entries')} into “{one_line(target.name, 60)}”."
            self._session.apply_and_offer_undo(merge(library, both, chosen, f"merge of “{name}”"), news)
            self._session.navigator.to_record.emit(book_id)


def _done(verb: str, what: str, where: str) -> str:
    return f"{'Copied' if verb == 'Copy' else 'Moved'} {what} to {one_line(where, 80)}."
