"""What can be done to the tree's selection."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.lore.book import Book, Folder, Node
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.edit import Change, Edit
from studio.project.library import Library
from studio.ui.core.session import Session
from studio.ui.tree.items import TreeItem, TreeSection
from studio.ui.tree.view import LoreTree
from studio.workflows.draft import in_one_step
from studio.workflows.tree import arranging, books, clipboard
from studio.workflows.tree.arranging import TreePosition
from studio.workflows.write import cards_and_personas

_NO_OWNER = {
    Tier.CHAT: "A book in the Chat tier belongs to a chat. Make or import a chat first.",
    Tier.PERSONA: "A book in the Persona tier belongs to a persona. Make or import a persona first.",
    Tier.CHARACTER: "A book in the Character tier belongs to a card. Make or import a card first.",
}


class TreeCommands(QObject):
    made = Signal(object, bool)  # the ids of new or moved records, and whether the first wants a name

    def __init__(self, session: Session, tree: LoreTree) -> None:
        super().__init__(tree)
        self._session, self._library, self._tree = session, session.library, tree
        self._cut: dict[str, Node] = {}
        session.changed.connect(self._forget_cut_if_edited)
        tree.lore.rename_requested.connect(self._rename)
        tree.lore.drop_requested.connect(self._drop)

    def nodes(self) -> list[Node]:
        return _nodes(self._tree.targets())

    def switchable(self) -> list[Book | Node]:
        return [each.subject for each in self._tree.targets() if isinstance(each.subject, Book | Node)]

    def new_entry(self) -> None:
        self._add_node(arranging.add_entry, Entry)

    def new_folder(self) -> None:
        self._add_node(arranging.add_folder, Folder)

    def new_book(self) -> None:
        with self._session.reporting_errors():
            self._add(self._new_book_edit(), Book)

    def new_card(self) -> None:
        self._add(cards_and_personas.add_card(self._library), Card)

    def new_persona(self) -> None:
        self._add(cards_and_personas.add_persona(self._library), Persona)

    def toggle(self) -> None:
        subjects = self.switchable()
        self._session.apply(arranging.switch(subjects, on=not all(map(arranging.is_switched_on, subjects))))

    def copy(self) -> None:
        nodes = arranging.with_descendants(self._library, self.nodes())
        if nodes:
            data = QMimeData()
            data.setData(clipboard.MIME_TYPE, clipboard.pack(nodes))
            data.setData(clipboard.PICTURES_MIME_TYPE, clipboard.pack_pictures(self._library, nodes))
            data.setText(clipboard.as_text(nodes))
            QGuiApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        if nodes := self.nodes():
            self.copy()
            edit = arranging.cut_nodes(self._library, nodes)
            self._cut = {node.id: node for node in arranging.with_descendants(self._library, nodes)}
            self._session.apply_and_offer_undo(edit)

    def paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        if data is not None and data.hasFormat(clipboard.MIME_TYPE):
            packed = bytes(data.data(clipboard.MIME_TYPE).data())
            pictures = Edit(
                "", clipboard.unpack_pictures(bytes(data.data(clipboard.PICTURES_MIME_TYPE).data()))
            )
            self._add_node(
                lambda library, spot: self._pasting(library, clipboard.unpack(packed), spot).then(pictures)
            )

    def duplicate(self) -> None:
        if nodes := self.nodes():
            self._add(arranging.duplicate_nodes(self._library, nodes))
        elif book := next((each for each in self.switchable() if isinstance(each, Book)), None):
            self._add(books.copy_book(self._library, book.id), Book)
        elif owners := [
            each.subject for each in self._tree.targets() if isinstance(each.subject, Card | Persona)
        ]:
            self._add(cards_and_personas.duplicate(self._library, owners[0]), type(owners[0]))

    def delete(self) -> None:
        subjects = {item.subject.id: item.subject for item in self._tree.targets()}.values()
        nodes = [each for each in self.nodes() if each.book_id not in {subject.id for subject in subjects}]
        steps: list[Callable[[Library], Edit]] = [
            lambda library: arranging.delete_nodes(library, nodes)
        ] * bool(nodes)
        steps += [_deletion_of(each) for each in subjects if isinstance(each, Book | Card | Persona)]
        edit = in_one_step(self._library, steps)
        if edit.remove:
            self._session.apply_and_offer_undo(
                edit if len(steps) == 1 else Edit.deleting(_tally(edit.remove), edit.remove, edit.put)
            )

    def _pasting(self, library: Library, nodes: Sequence[Node], spot: TreePosition) -> Edit:
        if all(node.id in self._cut and not self._library.record(node.id) for node in nodes):
            return arranging.paste_cut_nodes(library, [self._cut[node.id] for node in nodes], spot)
        return arranging.paste_nodes(library, nodes, spot)

    def _forget_cut_if_edited(self, change: Change) -> None:
        """Forgets a cut entry once it is edited, or pasting could bury its newer text under the older."""
        for _, after in change.pairs if self._cut else ():
            cut = self._cut.get(after.id) if after else None
            if isinstance(cut, Entry) and isinstance(after, Entry) and cut.values != after.values:
                self._cut = {}

    def _add_node(
        self, make: Callable[[Library, TreePosition], Edit], named: type[Record] | None = None
    ) -> None:
        """Adds a node at the selection, or in a new book if the selection is not in one."""
        with self._session.reporting_errors():
            if spot := self._spot():
                self._add(make(self._library, spot), named)
                return
            book = self._new_book_edit()
            edit = make(Library(book.put), TreePosition(book.first(Book).id))
            self._add(replace(book.then(edit), label=edit.label), named)

    def _add(self, edit: Edit, named: type[Record] | None = None) -> None:
        new = [each for each in edit.put if self._library.record(each.id) is None]
        new_ids = {each.id for each in new}
        outermost = [each.id for each in new if isinstance(each, Node) and each.folder_id not in new_ids]
        made = [edit.first(named).id] if named else outermost
        self._session.apply(edit).then(lambda _: self.made.emit(made, named is not None))

    def _spot(self) -> TreePosition | None:
        items = self._tree.selected_items()
        item = items[-1] if items else None
        if item and isinstance(item.subject, TreeSection) and item.children:
            item = item.children[0]
        subject = item.subject if item else next(iter(self._library.all(Book)), None)
        if isinstance(subject, Entry):
            return arranging.spot_after(self._library, subject)
        if isinstance(subject, Folder):
            return TreePosition(subject.book_id, subject.id)
        if isinstance(subject, Card | Persona):
            owned = (each.book_id for each in self._library.bindings() if each.owner_id == subject.id)
            return next((TreePosition(book_id) for book_id in owned), None)
        return TreePosition(subject.id) if isinstance(subject, Book) else None

    def _new_book_edit(self) -> Edit:
        item = next(iter(self._tree.selected_items()), None)
        tier, owner_id = Tier.GLOBAL, None
        if item and item.binding:
            tier, owner_id = item.binding.tier, item.binding.owner_id
        elif item and isinstance(item.subject, Card | Persona):
            tier, owner_id = (
                Tier.CHARACTER if isinstance(item.subject, Card) else Tier.PERSONA,
                item.subject.id,
            )
        elif item and isinstance(item.subject, TreeSection) and item.subject.tier:
            tier, owner_id = item.subject.tier, self._likely_owner(item.subject.tier)
        return books.add_book(self._library, "New book", tier, owner_id)

    def _likely_owner(self, tier: Tier) -> str | None:
        """Returns the owner who is being simulated, or else the first there is."""
        if not tier.has_owner:
            return None
        resolved = self._session.resolved
        present = {Tier.CHAT: resolved.chat, Tier.PERSONA: resolved.persona, Tier.CHARACTER: resolved.card}[
            tier
        ]
        owner = present or next(iter(books.owners(self._library, tier)), None)
        if owner is None:
            raise StudioError(_NO_OWNER[tier])
        return owner.id

    def _rename(self, item: TreeItem, name: str) -> None:
        subject = item.subject
        if isinstance(subject, Entry) or name.strip():
            if isinstance(subject, Card):
                self._session.apply(cards_and_personas.set_card_value(subject, "name", name))
            elif isinstance(subject, Persona):
                self._session.apply(cards_and_personas.set_persona_text(subject, "name", name))
            elif not isinstance(subject, TreeSection):
                self._session.apply(arranging.rename(subject, name))

    def _drop(self, items: list[TreeItem], target: TreeItem, before: TreeItem | None, copying: bool) -> None:
        if isinstance(target.subject, TreeSection):
            with self._session.reporting_errors():
                self._drop_books(items, target.subject.tier, before, copying=copying)
            return
        folder_id = target.subject.id if isinstance(target.subject, Folder) else None
        spot = TreePosition(target.book_id or "", folder_id, before.subject.id if before else None)
        nodes = _nodes(items)
        if copying:
            self._add(
                arranging.paste_nodes(self._library, arranging.with_descendants(self._library, nodes), spot)
            )
        else:
            edit = arranging.move_nodes(self._library, nodes, spot)
            self._session.apply(edit).then(lambda _: self.made.emit([node.id for node in nodes], False))

    def _drop_books(
        self, items: list[TreeItem], tier: Tier | None, before: TreeItem | None, *, copying: bool
    ) -> None:
        """Copying a book to another tier binds it there as well."""
        before_id = before.binding.id if before and before.binding else None

        def step(item: TreeItem) -> Callable[[Library], Edit]:
            old = None if copying else item.binding
            if tier is None:
                return lambda library: books.unbind(old) if old else Edit("")
            owner_id = old.owner_id if old and old.tier is tier else self._likely_owner(tier)
            return lambda library: books.rebind(library, item.subject.id, old, tier, owner_id, before_id)

        self._session.apply(in_one_step(self._library, [step(item) for item in items]))


def _nodes(items: Sequence[TreeItem]) -> list[Node]:
    return list({item.subject.id: item.subject for item in items if isinstance(item.subject, Node)}.values())


def _tally(records: Sequence[Record]) -> str:
    kinds = Counter(type(record) for record in {each.id: each for each in records}.values())
    named = (Book, Folder, Entry, Card, Persona)
    return ", ".join(
        counted(kinds[kind], kind.__name__.lower(), "entries" * (kind is Entry))
        for kind in named
        if kinds[kind]
    )


def _deletion_of(subject: Book | Card | Persona) -> Callable[[Library], Edit]:
    if isinstance(subject, Book):
        return lambda library: books.delete_book(library, subject.id)
    return lambda library: cards_and_personas.delete_owner(library, library.get(type(subject), subject.id))
