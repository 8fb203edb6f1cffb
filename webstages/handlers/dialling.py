"""Open a socket to one of a fixed list of addresses, directly or through an HTTP proxy."""

import base64
import socket
from collections.abc import Callable, Sequence
from http.client import HTTPException
from urllib.parse import unquote, urlsplit

from webstages.handlers.clock import Deadline
from webstages.handlers.dns import look_up
from webstages.handlers.metering import Fault, MeteredResponse
from webstages.policies import Code, Problem, Secret

# A silent address is given up after this long while others remain, as on a broken IPv6 route.
_PATIENCE_SECONDS = 3.0


def dial(addresses: Sequence[str], port: int, deadline: Deadline) -> socket.socket:
    return _first_to_answer(
        addresses, deadline, lambda address, wait: _connect(address, port, wait)
    )


def tunnel(proxy: Secret, hosts: Sequence[str], port: int, deadline: Deadline) -> socket.socket:
    """For a site, `hosts` are its checked addresses: given a name, the proxy would look it up
    again, and the guard would be gone."""
    url = urlsplit(proxy.reveal())
    login = base64.b64encode(
        f"{unquote(url.username or '')}:{unquote(url.password or '')}".encode()
    )
    authorization = f"Proxy-Authorization: Basic {login.decode()}\r\n" if url.username else ""

    def connect_through(host: str, wait: Deadline) -> socket.socket:
        try:
            sock = dial(look_up(url.hostname or "", wait), url.port or 80, wait)
        except OSError:
            raise _proxy_fault("could not be reached") from None
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        request = f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{authorization}\r\n"
        try:
            _open_tunnel(sock, request, wait)
        except BaseException:
            sock.close()
            raise
        return sock

    return _first_to_answer(hosts, deadline, connect_through)


def _open_tunnel(sock: socket.socket, request: str, wait: Deadline) -> None:
    sock.sendall(request.encode())
    with MeteredResponse(sock, method="CONNECT", deadline=wait) as reply:
        try:
            reply.begin()
        except HTTPException:
            raise _proxy_fault("did not answer in HTTP") from None
    if reply.status != 200:
        raise _proxy_fault(f"refused the connection with status {reply.status}")


def _proxy_fault(what: str) -> Fault:
    message = f"The proxy {what}. The operator must check the setting proxy, and the proxy's rules."
    return Fault(Problem(Code.CONNECTION_FAILED, message, retryable=True))


def _first_to_answer(
    addresses: Sequence[str], deadline: Deadline, connect: Callable[[str, Deadline], socket.socket]
) -> socket.socket:
    for tried, address in enumerate(addresses[:-1]):
        share = deadline.left() / (len(addresses) - tried)
        try:
            return connect(address, deadline.within(min(share, _PATIENCE_SECONDS)))
        except (OSError, Fault):
            continue
    return connect(addresses[-1], deadline)


def _connect(address: str, port: int, deadline: Deadline) -> socket.socket:
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.settimeout(deadline.left())
        sock.connect((address, port))
    except BaseException:
        sock.close()
        raise
    return sock
