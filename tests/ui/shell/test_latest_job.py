"""Only the latest run of a LatestJob counts."""

import asyncio

from studio.common.errors import StudioError
from studio.ui.core.latest_job import LatestJob


def test_a_restart_cancels_the_run_before_and_a_follower_waits_for_the_last(mill):
    begun, shown, followed, released = [], [], [], asyncio.Event()

    async def work():
        begun.append(number := len(begun))
        await released.wait()
        return number

    async def follow():
        followed.append(list(shown))

    job = LatestJob(mill.window, mill.session, work, shown.append)
    follower = LatestJob(mill.window, mill.session, follow, after=job)
    for runs in (1, 2):
        job.restart()
        follower.restart()
        mill.wait(lambda runs=runs: len(begun) == runs)
    assert not job.is_current
    released.set()
    mill.wait(lambda: follower.is_current)
    assert (shown, followed) == ([1], [[1]])


def test_an_error_is_shown_to_the_user(mill):
    async def work():
        raise StudioError("It went wrong.")

    LatestJob(mill.window, mill.session, work).restart()
    assert mill.settle().shell.banner.news.text == "It went wrong."
