import asyncio
import time


async def until(condition, describe=lambda: "", seconds=60):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain\n{describe()}"
        await asyncio.sleep(0.01)
    return value


async def poll(fetch, is_awaited=bool, seconds=60):
    """Repeat a query or request, `await fetch()`, until `is_awaited` holds for its result. Returns that."""
    deadline = time.monotonic() + seconds
    while not is_awaited(value := await fetch()):
        assert time.monotonic() < deadline, f"after {seconds} s, it is still {value!r}"
        await asyncio.sleep(0.03)
    return value
