"""What went wrong on the wire, as a `Problem`. A server's own bytes never enter the message."""

import os
import socket
import ssl
from collections.abc import Iterator
from http.client import HTTPException, IncompleteRead

from urllib3 import exceptions

from webstages.handlers.http.metering import Fault
from webstages.policies import Code, Problem

WIRE_ERRORS = (Fault, OSError, HTTPException, exceptions.HTTPError, UnicodeError)
_PROXY_VARIABLES = (
    "HTTPS_PROXY",
    "https_proxy",
    "ALL_PROXY",
    "all_proxy",
    "HTTP_PROXY",
    "http_proxy",
)


def wire_problem(error: BaseException, host: str, seconds: float, has_proxy: bool) -> Problem:
    causes = list(_causes(error))
    hint = "" if has_proxy else _proxy_hint()
    for cause in causes:
        if isinstance(cause, Fault):
            return cause.problem
        if isinstance(cause, TimeoutError | exceptions.TimeoutError):
            message = f"{host} did not finish answering within the timeout of {seconds:g} seconds."
            return Problem(Code.TIMEOUT, f"{message} Try again later.{hint}", retryable=True)
        if isinstance(cause, socket.gaierror):
            message = f"The name {host} could not be resolved. Check its spelling.{hint}"
            return Problem(Code.DNS_FAILURE, message, retryable=cause.errno == socket.EAI_AGAIN)
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = (
                f"The certificate of {host} is not valid ({cause.verify_message}). Use another "
                "source. The operator can trust a private authority with SSL_CERT_FILE."
            )
            return Problem(Code.TLS_FAILURE, message)
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            message = f"TLS with {host} failed, and plain HTTP is never used. Use another source."
            return Problem(Code.TLS_FAILURE, message)
    if any(isinstance(cause, IncompleteRead) for cause in causes):
        what, hint = "was cut off before the end of the body", ""
    elif any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        what = "was refused"
    else:
        what = "failed, or its reply was not valid HTTP"
    message = f"The connection to {host} {what}. Try again later.{hint}"
    return Problem(Code.CONNECTION_FAILED, message, retryable=True)


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in (*error.args, error.__cause__):
        if isinstance(inner, BaseException):
            yield from _causes(inner)


def _proxy_hint() -> str:
    name = next((name for name in _PROXY_VARIABLES if os.environ.get(name)), None)
    return f" {name} is set but not used: to use a proxy, set WEBSTAGES_PROXY." if name else ""
