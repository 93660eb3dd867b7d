"""Builds one edit from steps, each of which sees the steps before it."""

from collections.abc import Callable, Iterable, Sequence

from studio.lore.record import Record
from studio.project.edit import Edit, Origin
from studio.project.library import Library


class Draft:
    def __init__(self, records: Iterable[Record], notices: Iterable[str] = ()) -> None:
        self._before = {record.id: record for record in records}
        self.library = Library(self._before.values())
        self.notices = list(notices)

    def take(self, edit: Edit) -> None:
        self.library.apply_edit(edit)

    def put(self, *records: Record) -> None:
        self.take(Edit("", records))

    def is_new(self, record_id: str) -> bool:
        return record_id not in self._before

    def edit(self, label: str) -> Edit:
        put = [each for each in self.library.everything() if each is not self._before.get(each.id)]
        gone = [each for each in self._before.values() if self.library.record(each.id) is None]
        return Edit(label, put, gone, origin=Origin.FILE)


def in_one_step(library: Library, steps: Sequence[Callable[[Library], Edit]]) -> Edit:
    """Each step is planned against what the ones before it would leave. The first gives the label."""
    if len(steps) < 2:
        return steps[0](library) if steps else Edit("")
    scratch = Library(library.everything())
    whole: Edit | None = None
    for step in steps:
        edit = step(scratch)
        scratch.apply_edit(edit)
        whole = edit if whole is None else whole.then(edit)
    assert whole is not None
    return whole
