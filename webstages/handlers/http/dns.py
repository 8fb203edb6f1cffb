"""Name look-ups under a deadline, which the system's resolver does not offer."""

import socket
from math import inf

from webstages.handlers.cancelling import wait_for_any
from webstages.handlers.clock import Deadline
from webstages.handlers.threads import in_thread


def look_up(host: str, deadline: Deadline) -> tuple[str, ...]:
    """Raises `socket.gaierror` or `TimeoutError`."""
    found = in_thread(socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
    wait_for_any([found], deadline, inf)
    try:
        return tuple(dict.fromkeys(str(entry[4][0]) for entry in found.result(0)))
    except UnicodeError:  # An empty or overlong label, which URLs allow and DNS does not.
        raise socket.gaierror(socket.EAI_NONAME, "not a valid DNS name") from None
