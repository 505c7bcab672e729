"""Event loops whose clocks jump, so that no test waits for a timer or races against one."""

import asyncio
import functools
import selectors


class _Jumping(selectors.DefaultSelector):
    time = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits for another"
        self.time += timeout
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.clock = _Jumping()
        super().__init__(self.clock)

    def time(self):
        return self.clock.time


def now():
    try:
        return asyncio.get_running_loop().time()
    except RuntimeError:
        return 0.0


def skip(seconds):
    """Put the running loop's clock forward. A test with real I/O sets a long deadline, and skips to it."""
    loop = asyncio.get_running_loop()
    before = loop.time
    loop.time = lambda: before() + seconds


def in_virtual_time(coroutine_function):
    """Runs it on a loop that jumps to each next timer, which suits only code that does no I/O."""

    @functools.wraps(coroutine_function)
    def run(*arguments, **named):
        with asyncio.Runner(loop_factory=_Loop) as runner:
            return runner.run(coroutine_function(*arguments, **named))

    return run
