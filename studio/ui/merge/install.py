"""Adds the actions that move, copy and merge the tree's selection."""

from functools import partial

from studio.common.english import counted, one_line
from studio.lore.book import Book, Folder
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.feature import Shell
from studio.ui.merge.dialog import MergeDialog, ask_destination
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.dialogs import answer_of
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.merge.merging import compare_for_joining, merge
from studio.workflows.tree import arranging, destinations


def install(shell: Shell) -> None:
    panel, add = shell.part(TreePanel), shell.registry.add
    commands, can_send = (
        MergeCommands(shell.session, panel),
        partial(panel.tree.has_selected, Book, Folder, Entry),
    )
    move, copy = partial(commands.send, copying=False), partial(commands.send, copying=True)
    add("merge.move", "&Move to…", move, "arrow-right", "Ctrl+Shift+M", can_send)
    add("merge.copy", "C&opy to…", copy, "arrow-square-right", when=can_send)
    add(
        "merge.join", "Mer&ge into…", commands.join, "git-merge", when=partial(panel.tree.only_selected, Book)
    )


class MergeCommands:
    def __init__(self, session: Session, panel: TreePanel) -> None:
        self._session, self._library, self._panel = session, session.library, panel

    async def send(self, *, copying: bool) -> None:
        library, panel = self._library, self._panel
        books = [
            (item.subject, item.binding) for item in panel.tree.targets() if isinstance(item.subject, Book)
        ]
        if nodes := panel.commands.nodes():
            what = arranging.describe(arranging.with_descendants(library, nodes))
            offered = destinations.folder_destinations(library, () if copying else nodes)
        elif books:
            what = f"“{one_line(books[0][0].name, 60)}”" if len(books) == 1 else counted(len(books), "book")
            offered = destinations.tier_destinations(library)
        else:
            return
        prompt, verb = (f"Copy {what} to", "Copy") if copying else (f"Move {what} to", "Move")
        target = await ask_destination(panel, prompt, verb, offered)
        if target and target.spot:
            edit = destinations.send_nodes(library, nodes, target.spot, copying=copying)
            shown = [] if copying else [node.id for node in nodes]
        elif target and target.tier:
            edit = destinations.send_books(library, books, target.tier, target.owner_id, copying=copying)
            shown = [each.id for each in edit.put if isinstance(each, Book)] or [books[0][0].id]
        else:
            return
        place = one_line(target.name, 80)
        news = f"Copied {what} to {place}." if copying else f"Moved {what} to {place}."
        self._session.apply_and_offer_undo(edit, news).then(lambda _: panel.reveal(shown))

    async def join(self) -> None:
        if (source := self._panel.tree.only_selected(Book)) is None:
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
            news = f"Merged {counted(len(chosen), 'entry')} into “{one_line(target.name, 60)}”."
            if await self._session.apply_and_offer_undo(
                merge(library, both, chosen, f"merge of “{name}”"), news
            ):
                self._session.navigator.to_record.emit(book_id)
