"""Rendering long cards beside the event loop, so that no conversation waits for another's answer."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Result = TypeVar("Result")

_SLICE_SECONDS = 0.0002
_THREADS = ThreadPoolExecutor(8, "render")  # not the loop's own, which also resolves host names
_this_thread = threading.local()


async def in_render_thread(render: Callable[[], Result]) -> Result:
    def run() -> Result:
        _this_thread.slice_ends = 0.0
        return render()

    return await asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, run)


def give_way() -> None:
    """Let other threads have the GIL. Long loops call this often.

    Python hands it over only after 5 ms, and one turn needs it back after each of many system calls.
    """
    if time.perf_counter() > getattr(_this_thread, "slice_ends", float("inf")):
        time.sleep(_SLICE_SECONDS)
        _this_thread.slice_ends = time.perf_counter() + _SLICE_SECONDS
