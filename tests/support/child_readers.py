"""Functions for a child process to call, as a user's own module would offer them."""

import os
import sys
import time
from collections import Counter
from pathlib import Path


def echo(data, cpu_left, **options):
    return {"size": len(data), "end": data[-4:].decode(), "left": cpu_left(), **options}


def count(data, cpu_left):
    return Counter(data.decode())


def chatter(data, cpu_left):
    print("from Python" * 20_000, flush=True)
    os.write(1, b"from C")
    print("a warning", file=sys.stderr)
    return "the result"


def environment(data, cpu_left):
    return dict(os.environ)


def fail(data, cpu_left):
    raise KeyError(data.decode())


def leave(data, cpu_left):
    sys.exit(0)


def abort(data, cpu_left):
    os.abort()


def spin(data, cpu_left):
    while True:
        pass


def swell(data, cpu_left):
    return len(bytes(2**31))


def swell_and_abort(data, cpu_left):
    held = []
    try:
        while True:
            held.append(b"x" * 100_000)
    except MemoryError:
        os.abort()


def flood(data, cpu_left):
    return "x" * 2**21


def linger(data, cpu_left, seconds=60, with_child=False):
    """Leaves a file named after each of its processes in the folder that `data` names."""
    if with_child:
        os.fork()
    Path(data.decode(), str(os.getpid())).touch()
    time.sleep(seconds)


def is_in_a_job(data, seconds_left):
    import ctypes

    answer = ctypes.c_int()
    ctypes.WinDLL("kernel32").IsProcessInJob(ctypes.c_void_p(-1), None, ctypes.byref(answer))
    return bool(answer.value)
