"""The built-in network handlers, for a `Web` or for handlers of your own to wrap."""

import threading
from typing import TYPE_CHECKING

from webstages.handlers.clock import Deadline
from webstages.handlers.per_process import PerProcess
from webstages.policies import Outcome
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send

if TYPE_CHECKING:
    from webstages.handlers.http.network import Network


class _Opened:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.network: Network | None = None


class Transport:
    """The built-in `resolve`, `get` and `send`. It keeps connections until it is closed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened = PerProcess(_Opened)

    def resolve(self, effect: Resolve, deadline: Deadline) -> Outcome[tuple[str, ...]]:
        return self._network().resolve(effect, deadline)

    def get(self, effect: Get, deadline: Deadline) -> Outcome[Reply]:
        return self._network().get(effect, deadline)

    def send(self, effect: Send, deadline: Deadline) -> Outcome[Reply]:
        return self._network().send(effect, deadline)

    def close(self) -> None:
        opened = self._opened.take()
        if opened and opened.network:
            opened.network.close()

    def _network(self) -> "Network":
        """This process's `Network`, made on first use since urllib3 and TLS are slow to load."""
        opened = self._opened.get()
        with opened.lock:
            if opened.network is None:
                from webstages.handlers.http.network import Network

                opened.network = Network(self._settings)
            return opened.network
