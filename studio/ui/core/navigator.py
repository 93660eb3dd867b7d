"""The places that one feature can ask another to show, without importing it."""

from PySide6.QtCore import QObject, Signal


class Navigator(QObject):
    to_record = Signal(str)  # a record's id, to be opened in its workspace
    to_passage = Signal(str, int, int)  # the id of the record just opened, and a span of its text to select
    to_selection = Signal(object)  # records' ids, to be selected in the tree
    to_chat = Signal()  # the simulated chat, ready for typing
    to_turn = Signal(int, object)  # a turn of the present replay, and an entry's id or None
    to_map = Signal()  # around the selected entry
    to_sillytavern = Signal()  # its chats and books, to choose from
