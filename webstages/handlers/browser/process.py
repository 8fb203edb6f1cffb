"""One browser, from its start under a keeper to its end."""

import os
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self
from weakref import WeakSet

_END_SECONDS = 8
# It runs a site's code, so it is not given the environment's secrets.
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "FONTCONFIG_PATH", "FONTCONFIG_FILE")
_sockets: WeakSet[socket.socket] = WeakSet()


def private_socket_pair() -> tuple[socket.socket, socket.socket]:
    """Sockets that a forked child does not keep."""
    pair = socket.socketpair()
    _sockets.update(pair)
    return pair


def _close_inherited() -> None:
    for inherited in list(_sockets):
        inherited.close()


os.register_at_fork(after_in_child=_close_inherited)


class Browser:
    """A context manager, and not a generator's: a forked child would run that one's `finally`."""

    def __init__(self, python: str, command: list[str]) -> None:
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        keeper = str(Path(__file__).with_name("keeper.py"))
        self._host = os.getpid()
        self.socket, theirs = private_socket_pair()
        with theirs:
            try:
                self._keeper = subprocess.Popen(
                    [python, "-P", "-S", keeper, str(self._host), *command],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={**environment, "TMPDIR": tempfile.gettempdir()},
                    start_new_session=True,  # A signal to the host's group must spare the keeper.
                )
            except BaseException:
                self.socket.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()
        if os.getpid() == self._host:
            self._keeper.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(_END_SECONDS)
