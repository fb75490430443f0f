"""Telling the thread that runs every call, and so must not wait, from those that may."""

import threading

LOOP_THREAD = "workbench-loop"


def on_loop() -> bool:
    # A kernel's main thread has a running event loop too, so asyncio cannot tell.
    return threading.current_thread().name == LOOP_THREAD
