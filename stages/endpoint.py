"""What search providers and model servers have in common: JSON replies, and one retry."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from returns.result import Failure

from webstages.pipeline import Compute
from webstages.pipeline.halting import Halt
from webstages.policies import Outcome, Problem, Secret, Steps, clamp
from webstages.policies.message import Message, Part, Role, Topic
from webstages.policies.patterns import regex
from webstages.policies.secret import scrub
from webstages.policies.text import defuse, one_line
from webstages.stages.effects import Pause, Reply, Send

T = TypeVar("T")
RETRY_SECONDS = 0.5
REASON_CHARS = 200
_SMALL_BYTES = 8 * 1024  # A larger reply is read off the event loop.
_MAX_WAIT_SECONDS = 10.0**9
_RESET = regex(r"(?m)^(?:x-)?rate-?limit(?:-reset: |: .*?\b(?:t|reset)=)([0-9]{1,14}+)")
# A shorter key is a placeholder such as "ollama", and hiding it would mangle honest text.
_REAL_KEY_CHARS = 8


def exchange(request: Send, read: Callable[[Reply], Outcome[T]]) -> Steps[T]:
    """Send and read. A passing error is retried once, if the deadline allows."""
    outcome = yield from _send_and_read(request, read)
    if isinstance(outcome, Failure) and outcome.failure().retryable:
        wait = outcome.failure().retry_after
        if (yield from Pause(RETRY_SECONDS if wait is None else wait)):
            outcome = yield from _send_and_read(request, read)
    return outcome


def _send_and_read(request: Send, read: Callable[[Reply], Outcome[T]]) -> Steps[T]:
    replied = yield from request
    if isinstance(replied, Failure) or len(replied.unwrap().body) <= _SMALL_BYTES:
        return replied.bind(read)
    try:
        outcome: Outcome[T] = yield from Compute(partial(read, replied.unwrap()), "endpoint")
    except Halt as late:  # Like any other failure, it may have a fallback.
        return Failure(cast(Problem, late.failure))
    return outcome


def json_body(reply: Reply) -> Any:
    """The parsed body, or None if it is not JSON."""
    try:
        return json.loads(reply.body)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """`value[a][b]...`, or None where the reply has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def error_text(reply: Reply) -> str:
    """The server's own words, from any of the shapes that the services use."""
    body = json_body(reply)
    if body is None:
        return reply.body.decode(errors="replace")
    paths: list[tuple[str | int, ...]] = [
        ("error", "message"),
        (0, "error", "message"),
        ("error", "detail"),
        ("detail", "error"),
        ("detail", 0, "msg"),
        ("message",),
        ("detail",),
        ("error",),
    ]
    return next(filter(None, (text_at(body, *path) for path in paths)), "")


def quoted_reason(text: str, secrets: Sequence[Secret] = ()) -> str:
    """A short quote of the server. Scrubbed before the cut, which could split a key."""
    reason = clamp(defuse(scrub(one_line(text), secrets)), REASON_CHARS).replace('"', "'")
    quote = Part(reason, Role.QUOTE)
    return (
        Message(Topic.OTHER, ' The server says: "', quote, '"') if reason else Message(Topic.OTHER)
    )


def without_keys(text: str, secrets: Sequence[Secret]) -> str:
    return scrub(text, [s for s in secrets if len(s.reveal()) >= _REAL_KEY_CHARS])


def is_passing(status: int) -> bool:
    return status in (408, 425, 429) or (status >= 500 and status not in (501, 505))


def retry_after(reply: Reply, is_limited: bool = False) -> float | None:
    """The seconds that a reply asks to wait. With `is_limited`, its quota's reset counts too."""
    value, now = reply.headers.get("retry-after", "").strip(), reply.headers.get("date", "")
    if is_limited and not value:
        lines = "\n".join(f"{name}: {said}" for name, said in reply.headers.items())
        value = next(iter(_RESET.findall(lines)), "")
        if float(value or 0) >= _MAX_WAIT_SECONDS:  # Unix time, in seconds or milliseconds.
            return _until(float(value) / (1000 if float(value) > 10**12 else 1), now)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), _MAX_WAIT_SECONDS)
    return _until(unix_time(value), now) if value else None


def _until(then: float | None, date: str) -> float | None:
    now = unix_time(date)
    return None if then is None or now is None else min(max(0.0, then - now), _MAX_WAIT_SECONDS)


def unix_time(date: str) -> float | None:
    """The time in an HTTP date, or None."""
    from email.utils import mktime_tz, parsedate_tz  # Slow to import, and rarely needed.

    try:
        return mktime_tz(parsedate_tz(date))  # type: ignore[arg-type]
    except (ValueError, TypeError, OverflowError, IndexError):
        return None
