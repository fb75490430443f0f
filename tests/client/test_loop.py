import _thread
import asyncio
import contextvars
import signal
import threading

import pytest

from workbench.client.loop import Loop
from workbench.core.errors import WorkbenchError


@pytest.fixture
def loop():
    loop = Loop()
    yield loop
    loop.close()


async def thread_name():
    return threading.current_thread().name


async def hang(started, cleaned):
    started()
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.01)
        cleaned.set()


def test_runs_from_inside_another_loop_as_in_a_kernel(loop):
    async def cell():
        return loop.run(thread_name)

    assert asyncio.run(cell()) == "workbench-loop"


def test_work_sees_its_callers_context(loop):
    clock = contextvars.ContextVar("clock")

    async def read():
        return clock.get()

    loop.run(thread_name)
    clock.set("last week")
    assert loop.run(read) == loop.submit(read).result() == "last week"


def test_errors_come_through(loop):
    with pytest.raises(TimeoutError):
        loop.run(asyncio.wait_for, asyncio.sleep(100), 0.001)


def test_an_interrupt_waits_for_the_clean_up(loop):
    cleaned = threading.Event()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        loop.run(hang, _thread.interrupt_main, cleaned)
    signal.signal(signal.SIGINT, before)
    assert cleaned.is_set()


def test_closing_cancels_what_runs_and_the_loop_starts_again(loop):
    started, cleaned = threading.Event(), threading.Event()
    future = loop.submit(hang, started.set, cleaned)
    assert started.wait(60)
    loop.close()
    assert cleaned.is_set()
    assert future.cancelled()
    assert loop.run(thread_name) == "workbench-loop"


@pytest.mark.parametrize("error", [SystemExit, KeyboardInterrupt])
def test_an_exit_in_a_callback_reaches_the_caller_and_spares_the_loop(loop, error):
    async def leave():
        raise error

    with pytest.raises(error):
        loop.run(leave)
    assert loop.run(thread_name) == "workbench-loop"


def test_waiting_for_itself_is_refused(loop):
    async def callback():
        loop.run(thread_name)

    with pytest.raises(WorkbenchError, match="would wait for itself"):
        loop.run(callback)
