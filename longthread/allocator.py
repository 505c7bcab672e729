"""Having the C library return freed memory to the system."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_LARGE_BYTES = 2**20  # well over the 256 KB that asyncio takes for each read of a socket


def release_large_blocks() -> None:
    """From now on, a large block goes back to the system when it is freed.

    Left alone, glibc raises both thresholds with the largest block that it has seen. After the tokenizer
    has loaded or a large file was read, each thread may then keep up to 64 MB that nothing uses.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BYTES)
