"""A card's regex scripts."""

from studio.formats.sillytavern.generation_settings import SCRIPTED_CARDS, SCRIPTS_ON
from studio.lore import card_fields as fields
from studio.lore.card import Card
from studio.lore.record import JsonObject
from studio.ui.core.session import Session
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.simulate.settings.scripts import ScriptsEditor
from studio.ui.widgets.basics import column, label
from studio.ui.write.cards.form import CardDraft, CardTab
from studio.ui.write.cards.text_counts import TextCounts
from studio.workflows.simulate.profiles import card_file

_NOT_ALLOWED = "The profile does not let this card’s scripts run. See Regex scripts in its settings."


class ScriptsTab(CardTab):
    def __init__(
        self, draft: CardDraft, counts: TextCounts, session: Session, background: AsyncWorker
    ) -> None:
        super().__init__(draft, counts)
        self._session = session
        self.editor = ScriptsEditor(session, background)
        draft.complete_macros(self.editor.editors["replaceString"].control)
        self.warning = label(_NOT_ALLOWED, "needs", wrap=True)
        self.setLayout(column(self.warning, self.editor, grow=self.editor))
        self.editor.edited.connect(self._store)

    def show_card(self, card: Card) -> None:
        scripts, profile = fields.SCRIPTS.read(card.values), self._session.resolved.profile
        allowed = profile.get(SCRIPTED_CARDS)
        may_run = profile.get(SCRIPTS_ON) and (allowed is None or card_file(card) in allowed)
        self.warning.setVisible(bool(scripts) and not may_run)
        self.editor.try_out.card = card
        self.editor.show_items(scripts)

    def _store(self, scripts: list[JsonObject], step: str) -> None:
        if step:
            self.draft.change({fields.SCRIPTS: scripts}, step)
        else:
            self.draft.type({fields.SCRIPTS: scripts})
