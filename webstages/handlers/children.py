"""The one handler of `InChild`. It bounds the children's number, CPU and memory."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from returns.result import Failure, Success

from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import in_thread
from webstages.pipeline import checkpoint
from webstages.policies import Code, Outcome, Problem
from webstages.policies.limits import MB
from webstages.stages.effects import InChild

MAX_CHILDREN = 4
_POLL_SECONDS = 0.05
_slots = PerProcess(lambda: threading.BoundedSemaphore(MAX_CHILDREN))


def run_child(effect: InChild, python: str | None = None) -> Outcome[Any]:
    slots = _slots.get()
    while not slots.acquire(timeout=_POLL_SECONDS):
        checkpoint()
    try:
        return _run(effect, python or sys.executable)
    finally:
        slots.release()


def _run(effect: InChild, python: str) -> Outcome[Any]:
    from subprocess import DEVNULL, PIPE, Popen

    # The child handles untrusted bytes, so it is not given the environment's secrets.
    kept = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    task = [effect.function, dict(effect.options), effect.cpu_seconds, effect.memory_bytes]
    command = [python, "-P", str(Path(__file__).with_name("child_main.py"))]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment) as child:
        talk = in_thread(child.communicate, json.dumps(task).encode() + b"\n" + effect.data)
        try:
            while not talk.done():
                checkpoint()
                with suppress(TimeoutError):
                    talk.result(_POLL_SECONDS)
        finally:
            child.kill()
            talk.exception()
    if child.returncode == 0:
        return Success(json.loads(talk.result()[0]))
    message = (
        f"The file is too large to convert: it could not be read within the limit of "
        f"{effect.cpu_seconds} s of CPU and {effect.memory_bytes // MB} MB. Look for a smaller one."
    )
    return Failure(Problem(Code.TOO_LARGE, message))
