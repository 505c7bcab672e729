import platform
import subprocess
import sys

import pytest

PROGRAM = """
from pathlib import Path
from longthread.allocator import release_large_blocks

def megabytes():
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]) // 1024

release_large_blocks()
before = megabytes()
for size in (30, 20):  # the first would teach glibc to keep the second
    block = b"x" * (size * 2**20)
    del block
print(megabytes() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other C libraries are left as they are")
def test_a_large_block_goes_back_to_the_system():
    assert int(subprocess.check_output([sys.executable, "-c", PROGRAM])) < 5
