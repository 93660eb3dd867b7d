"""Where a book or card was last exported, and whether it has changed since."""

from PySide6.QtWidgets import QWidget

from studio.ui.files.exports import Exports
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, row, tooltip
from studio.ui.widgets.empty_state import IconBadge


class ExportRow(QWidget):
    def __init__(self, exports: Exports) -> None:
        super().__init__()
        self._exports = exports
        self._subject_id = ""
        self._badge = IconBadge("file")
        self.state = ElidedLabel()
        self.again = button("Export again", lambda: exports.repeat(self._subject_id), "arrow-clockwise")
        self.export = button("Export…", lambda: exports.ask(self._subject_id), "export")
        self.setLayout(row(self._badge, self.state, 6, self.again, self.export, STRETCH, spacing=6))

    def show_subject(self, subject_id: str) -> None:
        self._subject_id = subject_id
        state = self._exports.state_of(subject_id)
        self.again.setVisible(state is not None)
        self.state.setText(state.sentence if state else "Not exported yet")
        self.state.setToolTip(tooltip(state.link.path) if state else "")
        if state is None:
            self._badge.show_icon("file-dotted")
        else:
            self._badge.show_icon(
                *(("warning-circle", "warning") if state.is_stale else ("check-circle", "good"))
            )
