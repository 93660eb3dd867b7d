"""Collects notices, so that one fault in many entries is said once."""

from studio.lore.errors import Notice, NoticeKind


class Notes:
    def __init__(self) -> None:
        self._labels: dict[tuple[str, NoticeKind], list[str]] = {}
        self.legacy_encoding: str | None = None  # what the text was read as, if it was not Unicode

    def add(self, kind: NoticeKind, text: str, *entries: str) -> None:
        self._labels.setdefault((text, kind), []).extend(entries)

    def repair(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.REPAIR, text, *entries)

    def loss(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.LOSS, text, *entries)

    def info(self, text: str, *entries: str) -> None:
        self.add(NoticeKind.INFO, text, *entries)

    def notices(self) -> tuple[Notice, ...]:
        return tuple(Notice(text, kind, tuple(labels)) for (text, kind), labels in self._labels.items())
