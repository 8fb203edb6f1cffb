"""The real handlers of `Resolve`, `Get` and `Send`."""

import json
import os
import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import formatdate
from functools import partial
from http.client import HTTPException, IncompleteRead
from urllib.parse import urlsplit

from attrs import evolve
from returns.result import Failure, Success
from urllib3 import BaseHTTPResponse, HTTPConnectionPool, exceptions
from urllib3.exceptions import ProtocolError, SSLError

from webstages.handlers.clock import Deadline
from webstages.handlers.http.dialling import dial, look_up, tunnel
from webstages.handlers.http.metering import Fault, decoded_chunks, read_body
from webstages.handlers.http.pools import ATTEMPT, Attempt, pool_manager
from webstages.handlers.http.trust import tls_context
from webstages.policies import Code, Outcome, Problem, Secret, is_public_address
from webstages.policies.address import literal_address, unchecked_target
from webstages.policies.headers import Headers, merged_headers
from webstages.policies.limits import KB
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send

# The body of an error or a redirect is only a help, so it is not waited for.
_ERROR_BODY_BYTES = 128 * KB
_ERROR_BODY_SECONDS = 1.0
WIRE_ERRORS = (Fault, OSError, HTTPException, exceptions.HTTPError, UnicodeError)
_PROXY_VARIABLES = ("HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY")
_PRIVATE_AUTHORITY = "The operator can trust a private authority with SSL_CERT_FILE."
# By OpenSSL's codes: not yet valid or expired, self-signed, and an issuer that is not known.
_CERTIFICATE_ADVICE = {
    **dict.fromkeys((9, 10), "If other sites fail alike, this machine's clock is wrong."),
    **dict.fromkeys((18, 19), _PRIVATE_AUTHORITY),
    **dict.fromkeys(
        (2, 20, 21),
        "The server may leave an intermediate certificate out of its chain, which only browsers "
        f"make up for, or its authority is not trusted here. {_PRIVATE_AUTHORITY}",
    ),
}
_OLD_TLS = "HANDSHAKE_FAILURE|INSUFFICIENT|LEGACY|PROTOCOL_VERSION|TOO_SMALL|UNSUPPORTED_PROTOCOL"
_NO_DNS_BEHIND_PROXY = (
    " Names are looked up here, and not by the proxy. If this machine has no DNS, the operator "
    "can set proxy_by_name."
)


class Network:
    def __init__(self, settings: Settings) -> None:
        self._user_agent = settings.user_agent
        self._proxy = settings.proxy
        self._is_by_name = settings.proxy_by_name
        context = tls_context()
        # Apart, so that a page never travels on a connection that was not checked for it.
        self._sites, self._endpoints = pool_manager(context), pool_manager(context)

    def resolve(self, effect: Resolve, deadline: Deadline) -> Outcome[tuple[str, ...]]:
        try:
            return Success(look_up(effect.host, deadline))
        except OSError as error:
            problem = self._problem(error, effect.host, deadline)
            hint = _NO_DNS_BEHIND_PROXY if self._proxy and not self._is_by_name else ""
            return Failure(evolve(problem, message=problem.message + hint))

    def get(self, effect: Get, deadline: Deadline) -> Outcome[Reply]:
        url, addresses = effect.target.url, effect.target.addresses
        if not addresses and not self._is_by_name:
            return Failure(unchecked_target(url))
        is_named = self._is_by_name and not literal_address(url)
        hosts = [url.host.removesuffix(".")] if is_named else addresses
        connect = partial(tunnel, self._proxy) if self._proxy else dial
        try:
            pool = self._sites.connection_from_host(url.host, url.port, "https")
            private = frozenset(address for address in addresses if not is_public_address(address))
            opening = partial(connect, hosts, url.port, deadline)
            attempt = Attempt(opening, deadline, effect.max_bytes, private)
            return Success(_request(pool, attempt, url.path, effect.all_headers, is_page=True))
        except WIRE_ERRORS as error:
            return Failure(evolve(self._problem(error, url.host, deadline), url=str(url)))

    def send(self, effect: Send, deadline: Deadline) -> Outcome[Reply]:
        url = urlsplit(effect.url)
        host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
        path = (url.path or "/") + (f"?{url.query}" if url.query else "")
        # Lone surrogates are replaced: servers refuse them, even escaped.
        text = json.dumps(effect.json, ensure_ascii=False)
        body = None if effect.json is None else text.encode(errors="replace")

        def connect() -> socket.socket:
            if self._proxy and url.scheme == "https":  # Plain HTTP is for servers close by.
                return tunnel(self._proxy, [host], port, deadline)
            return dial(look_up(host, deadline), port, deadline)

        try:
            pool = self._endpoints.connection_from_url(effect.url)
            attempt = Attempt(connect, deadline, effect.max_bytes)
            return Success(_request(pool, attempt, path, self._headers(effect), body))
        except WIRE_ERRORS as error:
            problem = self._problem(error, host, deadline)
            if problem.code in (Code.TOO_LARGE, Code.UNREADABLE_CONTENT):
                message = f"The reply of {host} was too large or unreadable. Check its URL setting."
                problem = Problem(Code.PROVIDER_FAILED, message)
            return Failure(problem)

    def close(self) -> None:
        for manager in (self._sites, self._endpoints):
            for key in manager.pools.keys():  # noqa: SIM118 - it cannot be iterated
                with suppress(KeyError):
                    manager.pools.pop(key).close()

    def _headers(self, effect: Send) -> Headers:
        headers = {"Accept": "application/json", "User-Agent": self._user_agent}
        if effect.json is not None:
            headers["Content-Type"] = "application/json"
        if effect.bearer:
            headers["Authorization"] = f"Bearer {effect.bearer.reveal()}"
        return merged_headers(headers, effect.headers)

    def _problem(self, error: BaseException, host: str, deadline: Deadline) -> Problem:
        """A network error as a `Problem`. A server's own bytes never enter the message."""
        causes = list(_causes(error))
        hint = "" if self._proxy else _proxy_hint()
        for cause in causes:
            if isinstance(cause, Fault):
                return cause.problem
            if isinstance(cause, TimeoutError | exceptions.TimeoutError):
                limit = f"the timeout of {deadline.seconds:g} seconds"
                message = f"{host} did not finish answering within {limit}."
                return Problem(Code.TIMEOUT, f"{message} Try again later.{hint}", retryable=True)
            if isinstance(cause, socket.gaierror):
                message = f"The name {host} could not be resolved. Check its spelling.{hint}"
                return Problem(Code.DNS_FAILURE, message, retryable=cause.errno == socket.EAI_AGAIN)
            if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
                return Problem(Code.TLS_FAILURE, _tls_message(cause, host))
        if any(isinstance(cause, IncompleteRead) for cause in causes):
            what, hint = "was cut off before the end of the body", ""
        elif any(isinstance(cause, ConnectionRefusedError) for cause in causes):
            what = "was refused"
        else:
            what = "failed, or its reply was not valid HTTP"
        message = f"The connection to {host} {what}. Try again later.{hint}"
        return Problem(Code.CONNECTION_FAILED, message, retryable=True)


def _revealed(headers: Headers) -> dict[str, str]:
    revealed = {name: v.reveal() if isinstance(v, Secret) else v for name, v in headers.items()}
    for name, value in revealed.items():
        if re.search(r"[\r\n\0]", value):  # http.client's own error would show the value.
            raise ValueError(f"The header {name} must be one line of text.")
    return revealed


def _request(
    pool: HTTPConnectionPool,
    attempt: Attempt,
    path: str,
    headers: Headers,
    body: bytes | None = None,
    is_page: bool = False,
) -> Reply:
    sent = _revealed(merged_headers({"Accept-Encoding": "gzip"}, headers))
    response = _open(pool, attempt, path, sent, body)
    try:
        if is_page and response.status >= 300:
            content = _read_start(response, attempt)
        else:
            content = read_body(response, attempt.max_bytes)
    finally:
        # A body that was read to its end has given its connection back. Any other is of no use.
        response.close()
        response.release_conn()
    received = {name.lower(): value for name, value in response.headers.itermerged()}
    if "location" in received:
        received["location"] = response.headers.getlist("location")[0]
    if "retry-after" in received:  # If it is a date, it counts from this one.
        received.setdefault("date", formatdate(usegmt=True))
    return Reply(response.status, received, content)


def _open(
    pool: HTTPConnectionPool,
    attempt: Attempt,
    path: str,
    headers: Mapping[str, str],
    body: bytes | None,
) -> BaseHTTPResponse:
    token = ATTEMPT.set(attempt)
    try:
        while True:
            timeout, attempt.meter = attempt.deadline.left(), None
            try:
                return pool.urlopen(
                    "GET" if body is None else "POST",
                    path,
                    body,
                    headers,
                    retries=False,
                    redirect=False,
                    assert_same_host=False,
                    timeout=timeout,
                    preload_content=False,
                    decode_content=False,
                )
            except (ProtocolError, SSLError):
                # Each such failure uses up a kept connection, so this ends at a new one.
                if not attempt.met_stale_connection:
                    raise
    finally:
        ATTEMPT.reset(token)


def _read_start(response: BaseHTTPResponse, attempt: Attempt) -> bytes:
    assert attempt.meter is not None
    attempt.meter.deadline = attempt.deadline.within(_ERROR_BODY_SECONDS)
    chunks: list[bytes] = []
    with suppress(*WIRE_ERRORS):
        chunks.extend(decoded_chunks(response, _ERROR_BODY_BYTES))
    return b"".join(chunks)


def _tls_message(error: ssl.SSLError, host: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = _CERTIFICATE_ADVICE.get(error.verify_code, "")
        cause = f"The certificate of {host} is not valid ({error.verify_message.rstrip('.')})."
        return f"{cause} Use another source. {advice}".strip()
    if re.search(_OLD_TLS, error.reason or ""):
        return (
            f"TLS with {host} failed: it may offer only outdated ciphers or versions, which are "
            "not accepted, or not serve this name. Use another source."
        )
    return f"TLS with {host} failed, and plain HTTP is never used. Use another source."


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in (*error.args, error.__cause__):
        if isinstance(inner, BaseException):
            yield from _causes(inner)


def _proxy_hint() -> str:
    spellings = (name for upper in _PROXY_VARIABLES for name in (upper, upper.lower()))
    name = next(filter(os.environ.get, spellings), None)
    return f" {name} is set but not used: to use a proxy, set WEBSTAGES_PROXY." if name else ""
