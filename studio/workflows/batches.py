"""Several edits as one undo step."""

from collections.abc import Callable, Sequence

from studio.project.edit import Edit
from studio.project.library import Library


def in_one_step(library: Library, steps: Sequence[Callable[[Library], Edit]]) -> Edit:
    """Each step is planned against what the ones before it would leave. The first gives the label."""
    if len(steps) < 2:
        return steps[0](library) if steps else Edit("")
    scratch = Library(library.everything())
    whole: Edit | None = None
    for step in steps:
        edit = step(scratch)
        scratch.take(edit)
        whole = edit if whole is None else whole.then(edit)
    assert whole is not None
    return whole
