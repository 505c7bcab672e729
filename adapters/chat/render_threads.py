"""Rendering long cards beside the event loop, so that no conversation waits for another's answer."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Result = TypeVar("Result")

_THREADS = ThreadPoolExecutor(8, "render")  # not the loop's own, which also resolves host names


async def in_render_thread(render: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, render)
