"""Picks a tokenizer: a known one, a file, or a model on Hugging Face."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.tokens import catalog
from studio.ui.core.tasks import Tasks
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.widgets.basics import STRETCH, column, label, link_button, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import ask_files, ask_line

FROM_FILE, FROM_HUB = object(), object()


class TokenizerPicker(QWidget):
    chosen = Signal(str)

    def __init__(self, tasks: Tasks, vocabulary: ActiveTokenizer) -> None:
        super().__init__()
        self._name = ""
        self._tasks, self._vocabulary = tasks, vocabulary
        self.chooser = Chooser("Tokenizer")
        self.help = label(look="help", wrap=True)
        # The status bar offers the same, but cannot be clicked behind a dialog.
        self.state = label(look="help", wrap=True)
        self.cancel = link_button("Cancel the download", vocabulary.cancel_download)
        self.retry = link_button("Try again", vocabulary.retry)
        actions = row(self.cancel, self.retry, STRETCH, spacing=0)
        self.setLayout(column(label("Tokenizer"), self.chooser, self.help, self.state, actions, spacing=3))
        self.chooser.chosen.connect(self._choose)
        vocabulary.changed.connect(self._show_state)
        self._show_state()

    def show_name(self, name: str) -> None:
        self._name = name
        described = catalog.KNOWN_TOKENIZERS
        names = dict.fromkeys([*described, name] if name else described)
        options: list[tuple[object, str]] = [
            ("", "The best at hand"),
            *((each, catalog.display_name(each)) for each in names),
        ]
        self.chooser.offer(
            [*options, (FROM_FILE, "A tokenizer.json…"), (FROM_HUB, "A model on Hugging Face…")], name
        )
        self.help.setText(described.get(name, "What counts the tokens. It is downloaded once."))

    def _show_state(self) -> None:
        problem = self._vocabulary.problem
        self.state.setText(problem)
        self.state.setVisible(bool(problem))
        self.retry.setVisible(bool(problem))
        self.cancel.setVisible(self._vocabulary.download is not None)

    def _choose(self, choice: object) -> None:
        if isinstance(choice, str):
            self.chosen.emit(choice)
        else:
            self._tasks.start(self._ask(choice))

    async def _ask(self, choice: object) -> None:
        if choice is FROM_FILE:
            filters = "Tokenizers (*.json *.tiktoken);;All files (*)"
            paths = await ask_files(self, "Choose a tokenizer", filters)
            choice = str(paths[0]) if paths else None
        else:
            choice = await ask_line(
                self, "A model on Hugging Face", "Its name, such as openai-community/gpt2"
            )
        if isinstance(choice, str):
            self.chosen.emit(choice)
        else:
            self.show_name(self._name)
