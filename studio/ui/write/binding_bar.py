"""Where a book applies."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.common.english import one_line
from studio.lore.tiers import Binding, Tier
from studio.ui.core.session import Session
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import TIERS
from studio.ui.widgets.basics import (
    add_action,
    button,
    clear_layout,
    frame,
    label,
    live_menu,
    menu_text,
    row,
    tool_button,
)
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.flow_layout import FlowLayout
from studio.workflows.tree import books


class BindingBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._book_id = ""
        self._shown: object = None
        self._flow = FlowLayout(6)
        self.menu = live_menu(self, self._fill_menu)
        self.setLayout(self._flow)

    def show_book(self, book_id: str) -> None:
        self._book_id, library = book_id, self._session.library
        bindings = library.bindings(book_id)
        wanted = [(each, books.owner_of(library, each)) for each in bindings]
        if wanted == self._shown:  # making the buttons anew would take the focus from them
            return
        self._shown = wanted
        clear_layout(self._flow)
        for binding in bindings:
            self._flow.addWidget(self._pill(binding))
        if not bindings:
            self._flow.addWidget(label("Nowhere yet, so no chat uses it. ", "muted"))
        self._flow.addWidget(button("Bind to", self.menu, "link-simple"))

    def _pill(self, binding: Binding) -> QWidget:
        owner = books.owner_of(self._session.library, binding)
        text = f"{binding.tier.label}: {one_line(owner.name, 40)}" if owner else binding.tier.label
        unbind = tool_button("x", "Unbind", partial(self._unbind, binding, text))
        unbind.setIconSize(unbind.iconSize() * 0.7)
        badge = IconBadge(TIERS[binding.tier].icon, 16, TIERS[binding.tier].color)
        return frame(row(badge, label(text), unbind, spacing=6, margins=(9, 0, 2, 0)), "card")

    def _fill_menu(self, menu: QMenu) -> None:
        library = self._session.library
        taken = {(each.tier, each.owner_id) for each in library.bindings(self._book_id)}
        for tier in Tier:
            if not tier.has_owner:
                item = add_action(menu, tier.label, partial(self._bind, tier, None), TIERS[tier].icon)
                item.setEnabled((tier, None) not in taken)
                continue
            submenu = menu.addMenu(icon(TIERS[tier].icon), tier.label)
            for owner in books.owners(library, tier):
                item = add_action(submenu, menu_text(owner.name), partial(self._bind, tier, owner.id))
                item.setEnabled((tier, owner.id) not in taken)
            submenu.setEnabled(not submenu.isEmpty())

    def _bind(self, tier: Tier, owner_id: str | None) -> None:
        self._session.apply(books.bind(self._session.library, self._book_id, tier, owner_id))

    def _unbind(self, binding: Binding, place: str) -> None:
        self._session.apply_and_offer_undo(books.unbind(binding), f"The book no longer applies in “{place}”.")
