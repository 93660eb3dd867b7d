import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import qasync

from tests.support.world import mill_records
from tests.ui.driver import Driver


@pytest.fixture(scope="session")
def _qt_loop(qapp):
    """Qt's events, which the tests pump, drive it."""
    loop = qasync.QEventLoop(qapp, already_running=True)
    asyncio._set_running_loop(None)
    with ThreadPoolExecutor(2) as threads:
        loop.set_default_executor(threads)
        yield loop
    qapp.clipboard().clear()  # offscreen, Qt would free its Python-made contents after Python has gone


@pytest.fixture
def studio(qtbot, tmp_path, _qt_loop):
    """The real window, with no project open yet."""
    asyncio.set_event_loop(_qt_loop)
    asyncio._set_running_loop(_qt_loop)
    gc.disable()  # as the studio does: a widget must not be collected on another thread
    driver = Driver(qtbot, tmp_path)
    yield driver
    driver.close()
    gc.collect(0)
    gc.enable()
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(None)


@pytest.fixture
def mill(studio):
    return studio.open(mill_records())
