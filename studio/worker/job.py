"""What a feature implements to have work done in the worker process."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime

if TYPE_CHECKING:
    from studio.worker.supervision import SupervisedRuntime

T = TypeVar("T")


class Job(ABC, Generic[T]):
    """A job is a frozen dataclass that holds all its input, so a new process can always start it again."""

    # The worker holds the records of each group's latest job, and no job sends a record that is held.
    group: ClassVar[str] = "other"
    # A background job lets others in every few milliseconds, and therefore shares no memos with them.
    is_background: ClassVar[bool] = False
    # False for a short job that an exception would leave with a kept value half updated.
    can_stop: ClassVar[bool] = True

    @abstractmethod
    def run(self, context: "JobContext") -> T:
        """Runs in the worker. If it returns an iterator, the items cross one by one and arrive as a list."""


class JobContext:
    def __init__(self, runtime: "SupervisedRuntime") -> None:
        self._runtime = runtime
        self.kept: dict[str, tuple[object, Any]] = {}  # by name: a key and its value

    def runtime_for(self, request: ReplayRequest, *, provokes_regexes: bool = False) -> Runtime:
        """Returns the runtime for work on a request. A check provokes each risky regex by itself."""
        self._runtime.limit_regexes(request, provokes_regexes=provokes_regexes)
        return self._runtime

    def keep(self, name: str, key: object, make: Callable[[], T]) -> T:
        """Returns what an earlier job kept under this name and an equal key, or else makes and keeps it."""
        if name not in self.kept or self.kept[name][0] != key:
            self.kept.pop(name, None)  # two large values at once would be the peak of the memory used
            self.kept[name] = key, make()
        return cast(T, self.kept[name][1])

    def checkpoint(self) -> None:
        """Stops a cancelled job here, and lets a background job give way to others."""
        self._runtime.checkpoint()

    def run_to_the_end(self) -> None:
        """From here on the job cannot be stopped, as if its `can_stop` were false."""
        self._runtime.run_to_the_end()

    def report(self, partial: object = None) -> None:
        """Lets waiting jobs run, and sends the caller the result so far. Call it between replays."""
        self._runtime.pause(partial)
