"""What can be done about problems, wherever they are shown."""

from collections.abc import Sequence

from studio.checks.problem import Problem
from studio.project.edit import Change
from studio.ui.core.session import Session
from studio.ui.live.problems import Problems
from studio.workflows.problems import fixes


class ProblemFixes:
    def __init__(self, session: Session, problems: Problems) -> None:
        self._session, self._problems = session, problems

    def fix(self, problems: Sequence[Problem]) -> None:
        edit = fixes.fix(self._session.library, problems)

        def go_on(_: Change) -> None:
            if len(edit.put) < len({problem.subject.record_id for problem in problems if problem.fix}):
                self._session.announce("What was edited since the last check has been left as it is.")
            self._problems.hurry()

        self._session.apply(edit).then(go_on)

    def silence(self, problems: Sequence[Problem]) -> None:
        self._session.apply(fixes.silence(self._session.library, problems))

    def restore(self, problems: Sequence[Problem]) -> None:
        self._session.apply(fixes.restore(self._session.library, problems))
