"""An event loop whose clock jumps to the next timer, for code that only waits and does no I/O."""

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


def in_virtual_time(coroutine_function):
    @functools.wraps(coroutine_function)
    def run(*arguments, **named):
        with asyncio.Runner(loop_factory=_Loop) as runner:
            return runner.run(coroutine_function(*arguments, **named))

    return run
