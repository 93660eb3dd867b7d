"""The worker process: answers one call after another until its pipe closes."""

import signal
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from studio.common.errors import StudioError
from studio.worker.calls import Calls
from studio.worker.protocol import Answer
from studio.worker.signals import Signals
from studio.worker.supervision import ReplayCancelledError, SupervisedRuntime


def serve(pipe: Connection, signals: Signals, set_aside: frozenset[int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    calls = Calls(SupervisedRuntime(signals, set_aside))
    with suppress(EOFError, OSError):
        while True:
            for answer in _answers(calls, *pipe.recv()):
                pipe.send(answer)


def _answers(calls: Calls, name: str, arguments: tuple[Any, ...]) -> Iterator[tuple[Answer, object]]:
    try:
        result = getattr(calls, name)(*arguments)
        if isinstance(result, Iterator):
            for item in result:
                yield Answer.ITEM, item
            yield Answer.END, None
        else:
            yield Answer.VALUE, result
    except ReplayCancelledError:
        yield Answer.CANCELLED, None
    except StudioError as error:
        yield Answer.REFUSED, str(error)
    except Exception:
        yield Answer.FAILED, traceback.format_exc()
