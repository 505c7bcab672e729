import asyncio
import time


async def until(condition, describe=lambda: "", seconds=60):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain\n{describe()}"
        await asyncio.sleep(0.01)
    return value
