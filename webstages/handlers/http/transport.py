"""The built-in network handlers, for a `Web` or for handlers of your own to wrap."""

from functools import partial
from typing import TYPE_CHECKING

from webstages.handlers.clock import Deadline
from webstages.handlers.per_process import PerProcess
from webstages.policies import Outcome
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send

if TYPE_CHECKING:
    from webstages.handlers.http.network import Network


class Transport:
    """The built-in `resolve`, `get` and `send`. It keeps connections until it is closed."""

    def __init__(self, settings: Settings) -> None:
        self._network = PerProcess(partial(_new_network, settings))

    def resolve(self, effect: Resolve, deadline: Deadline) -> Outcome[tuple[str, ...]]:
        return self._network.get().resolve(effect, deadline)

    def get(self, effect: Get, deadline: Deadline) -> Outcome[Reply]:
        return self._network.get().get(effect, deadline)

    def send(self, effect: Send, deadline: Deadline) -> Outcome[Reply]:
        return self._network.get().send(effect, deadline)

    def close(self) -> None:
        if network := self._network.take():
            network.close()


def _new_network(settings: Settings) -> "Network":
    from webstages.handlers.http.network import Network  # urllib3 and TLS are slow to load.

    return Network(settings)
