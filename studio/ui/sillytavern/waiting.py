"""Waiting for an install."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from studio.common.progress import Progress
from studio.ui.widgets.waiting import watch

T = TypeVar("T")


async def wait_for(
    parent: QWidget, progress: Progress, job: Callable[[], T], *, can_cancel: bool = True
) -> T:
    """The dialog opens at once, since these jobs plan against a project that must keep still."""
    if not progress.state[0]:
        progress.step("Connecting…")
    return await watch(parent, "SillyTavern", progress, job, can_cancel=can_cancel)
