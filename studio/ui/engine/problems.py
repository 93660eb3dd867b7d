"""Keeps the list of the project's problems current."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, Signal

from studio.checks.findings import Findings
from studio.checks.problem import Problem
from studio.ui.session import Session


class Problems(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.findings = Findings()

    @property
    def by_entry(self) -> Mapping[str, Sequence[Problem]]:
        """Unsilenced ones only, the gravest first."""
        return self.findings.by_entry
