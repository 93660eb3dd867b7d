"""The box in which a key or a password is typed."""

from PySide6.QtWidgets import QLineEdit

from studio.common.addresses import server_of
from studio.ui.widgets.text import LineBox


class SecretBox(LineBox):
    """It is emptied when the address comes to name another server."""

    def __init__(self, name: str, address: QLineEdit, placeholder: str = "") -> None:
        super().__init__(name, placeholder)
        self.setEchoMode(QLineEdit.EchoMode.Password)
        self._server = server_of(address.text())
        address.textChanged.connect(self._note_address)

    def _note_address(self, address: str) -> None:
        if server_of(address) != self._server:
            self._server = server_of(address)
            self.setText("")  # unlike clear(), this cannot be undone
