"""A copy of the project in which each step sees the steps before it. Together they make one edit."""

from collections.abc import Iterable

from studio.lore.record import Record
from studio.project.edit import Edit
from studio.project.library import Library


class Draft:
    def __init__(self, records: Iterable[Record], notices: Iterable[str] = ()) -> None:
        self._before = {record.id: record for record in records}
        self.library = Library(self._before.values())
        self.notices = list(notices)

    def take(self, edit: Edit) -> None:
        self.library.take(edit)

    def put(self, *records: Record) -> None:
        self.take(Edit("", records))

    def is_new(self, record_id: str) -> bool:
        return record_id not in self._before

    def edit(self, label: str) -> Edit:
        put = [each for each in self.library.everything() if each is not self._before.get(each.id)]
        gone = [each for each in self._before.values() if self.library.record(each.id) is None]
        return Edit(label, put, gone, from_file=True)
