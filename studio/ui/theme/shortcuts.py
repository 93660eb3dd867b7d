"""Keys that differ between platforms. Qt itself turns Ctrl into Command on macOS."""

import sys

from PySide6.QtGui import QKeySequence

Keys = QKeySequence.StandardKey | str

PREVIOUS_TURN, NEXT_TURN = ("Ctrl+[", "Ctrl+]") if sys.platform == "darwin" else ("Alt+Left", "Alt+Right")
# Command-H hides the application; and Qt's standard key is, on KDE, the one that updates a chat.
REPLACE = "Ctrl+Alt+F" if sys.platform == "darwin" else "Ctrl+H"


def bindings(*choices: Keys) -> list[QKeySequence]:
    """Returns each binding once, as Qt ignores a key that is bound twice. Some may not exist here."""
    found = [
        each
        for keys in choices
        for each in ([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
    ]
    return [each for at, each in enumerate(found) if not each.isEmpty() and each not in found[:at]]


def native(keys: str) -> str:
    """Returns the keys as the platform writes them, for tooltips."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
