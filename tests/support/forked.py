"""Python processes that are forked from one that has imported the bot, which spares each a second or two."""

import asyncio
import multiprocessing
import os
import signal
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preload"])


class Forked:
    """`python -c SCRIPT ARGUMENT...`, with what the tests use of an asyncio process."""

    def __init__(self, script, arguments, *, stdout, stderr, cwd=None):
        """`stdout` and `stderr` are the paths of files to append to."""
        setting = (stdout, stderr, cwd or ".", dict(os.environ))
        self._process = _CONTEXT.Process(target=_run, args=(script, arguments, *setting))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    async def wait(self):
        while self.returncode is None:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return self.returncode


def _run(script, arguments, stdout, stderr, cwd, environment):
    from longthread import service
    from storage.maintenance.migrate import migrate

    for number, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["-c", *arguments]
    service.migrate_in_subprocess = lambda database, _url: migrate(database)  # Alembic is loaded anyway
    exec(script, {"__name__": "__main__"})
