"""Look a name up, and open a socket to one of its addresses, directly or through an HTTP proxy."""

import base64
import os
import selectors
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from itertools import chain, zip_longest
from math import inf
from urllib.parse import unquote, urlsplit

from webstages.handlers.clock import Deadline, cut_on_cancel, next_wait, wait_for_any
from webstages.handlers.http.metering import Fault, MeteredResponse
from webstages.handlers.threads import in_kept_thread, in_thread
from webstages.policies import Code, Problem, Secret
from webstages.policies.address import parse_address

_HEAD_START_SECONDS = 0.25  # As in RFC 8305.
_MAX_RACING = 8  # A site chooses how many addresses it has.
_Connect = Callable[[str, Deadline], socket.socket]


def look_up(host: str, deadline: Deadline) -> tuple[str, ...]:
    """A name's addresses, within the deadline. Raises `socket.gaierror` or `TimeoutError`."""
    found = in_kept_thread(socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
    wait_for_any([found], deadline, inf)
    deadline.left()
    try:
        return tuple(dict.fromkeys(str(entry[4][0]) for entry in found.result(0)))
    except UnicodeError:  # An empty or overlong label, which URLs allow and DNS does not.
        raise socket.gaierror(socket.EAI_NONAME, "not a valid DNS name") from None


def dial(addresses: Sequence[str], port: int, deadline: Deadline) -> socket.socket:
    return _first_to_answer(addresses, deadline, partial(_connect, port))


def tunnel(proxy: Secret, hosts: Sequence[str], port: int, deadline: Deadline) -> socket.socket:
    """A socket through the proxy to one of `hosts`. For a site they are its checked addresses.
    Only with `proxy_by_name` is it a name, which the proxy looks up and must itself guard."""
    url = urlsplit(proxy.reveal())
    login = base64.b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
    authorization = f"Proxy-Authorization: Basic {login}\r\n" if url.username else ""

    def connect_through(host: str, wait: Deadline) -> socket.socket:
        try:
            sock = dial(look_up(url.hostname or "", wait), url.port or 80, wait)
        except OSError:
            raise _proxy_fault("could not be reached") from None
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        request = f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{authorization}\r\n"
        try:
            _open_tunnel(sock, request, wait, is_name=parse_address(host) is None)
        except BaseException:
            sock.close()
            raise
        return sock

    return _first_to_answer(hosts, deadline, connect_through)


def _open_tunnel(sock: socket.socket, request: str, wait: Deadline, is_name: bool) -> None:
    sock.sendall(request.encode())
    with MeteredResponse(sock, method="CONNECT", deadline=wait) as reply:
        try:
            reply.begin()
        except HTTPException:
            raise _proxy_fault("did not answer in HTTP") from None
    if reply.status == 403:
        advice = "allow it there" if is_name else "set proxy_by_name, if the proxy goes by names"
        message = "The proxy does not allow this host (status 403). Use another source."
        raise Fault(Problem(Code.CONNECTION_FAILED, f"{message} The operator can {advice}."))
    if reply.status in (401, 407):
        raise _proxy_fault("wants a valid user name and password", retryable=False)
    if reply.status >= 500:
        message = f"The proxy could not reach the host (status {reply.status}). Check its spelling."
        raise Fault(Problem(Code.CONNECTION_FAILED, f"{message} Try again later.", retryable=True))
    if reply.status != 200:
        raise _proxy_fault(f"refused the connection with status {reply.status}")


def _proxy_fault(what: str, retryable: bool = True) -> Fault:
    message = f"The proxy {what}. The operator must check the setting proxy, and the proxy's rules."
    return Fault(Problem(Code.CONNECTION_FAILED, message, retryable))


def in_dialling_order(addresses: Sequence[str]) -> list[str]:
    """IPv4 and IPv6 addresses in turn, so that a dead IPv6 route costs one head start."""
    first = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    other = [address for address in addresses if (":" in address) != (":" in addresses[0])]
    return list(filter(None, chain.from_iterable(zip_longest(first, other))))


def _first_to_answer(
    addresses: Sequence[str], deadline: Deadline, connect: _Connect
) -> socket.socket:
    """The first socket to connect. Each try starts when the last fails or has had a head start."""
    if len(addresses) == 1:
        return connect(addresses[0], deadline)
    waiting = in_dialling_order(addresses)
    racing: dict[Future[socket.socket], Deadline] = {}
    errors: list[BaseException] = []
    try:
        while waiting or racing:
            if waiting:
                if len(racing) == _MAX_RACING:
                    oldest = next(iter(racing))
                    _cancel_attempt(oldest, racing.pop(oldest))
                own = deadline.within(inf)
                racing[in_thread(connect, waiting.pop(0), own)] = own
            share = deadline.left() / (len(waiting) + 1)
            wait_for_any(racing, deadline, min(share, _HEAD_START_SECONDS) if waiting else inf)
            deadline.left()
            finished = [attempt for attempt in racing if attempt.done()]
            if not finished and not waiting:
                raise TimeoutError
            for attempt in finished:
                del racing[attempt]
                if (error := attempt.exception()) is None:
                    return attempt.result()
                errors.append(error)
    finally:
        for attempt, own in racing.items():
            _cancel_attempt(attempt, own)
    # A refusal tells of the site, and a missing route only of this machine.
    raise max(errors, key=lambda error: isinstance(error, ConnectionRefusedError))


def _cancel_attempt(attempt: Future[socket.socket], own: Deadline) -> None:
    own.cancel()
    attempt.add_done_callback(lambda done: None if done.exception() else done.result().close())


def _connect(port: int, address: str, deadline: Deadline) -> socket.socket:
    deadline.left()
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)
        with suppress(BlockingIOError):
            sock.connect((address, port))
        with selectors.DefaultSelector() as selector, cut_on_cancel(sock, deadline):
            selector.register(sock, selectors.EVENT_WRITE)
            while not selector.select(next_wait(deadline)):
                pass
        if error := sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(error, os.strerror(error))
        sock.settimeout(deadline.left())
    except BaseException:
        sock.close()
        raise
    return sock
