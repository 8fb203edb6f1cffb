"""An audit hook that refuses every look-up and connection that would leave loopback."""

import sys
from functools import cache
from ipaddress import ip_address
from pathlib import Path

# On PYTHONPATH, this folder installs the hook in the suite's child processes too.
SITE_FOLDER = str(Path(__file__).parent)
refused = []


class LeftLoopback(RuntimeError):
    pass


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "localhost") or ip_address(host).is_loopback
    except ValueError:
        return False


def audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if not is_loopback(host):
        refused.append(host)
        raise LeftLoopback(f"{event} to {host}")


@cache
def install():
    sys.addaudithook(audit)
