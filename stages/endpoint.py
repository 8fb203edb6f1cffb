"""What search providers and model servers have in common: JSON replies, and one retry."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar, cast

from returns.result import Failure

from webstages.pipeline import Compute
from webstages.pipeline.halting import Halt
from webstages.policies import Outcome, Problem, Secret, Steps, clamp
from webstages.policies.message import Message, Part, Role, Topic
from webstages.policies.secret import scrub
from webstages.policies.text import defuse, one_line
from webstages.stages.effects import Pause, Reply, Send

T = TypeVar("T")
RETRY_SECONDS = 0.5
REASON_CHARS = 200
_SMALL_BYTES = 8 * 1024  # A larger reply is read off the event loop.
_MAX_WAIT_SECONDS = 10.0**9
_NUMBER = r"[0-9]+(\.[0-9]+)?"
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
    return status in (408, 425, 429) or (500 <= status < 600 and status not in (501, 505, 511))


def retry_after(reply: Reply, is_limited: bool = False) -> float | None:
    """The seconds that a reply asks to wait. With `is_limited`, its quota's reset counts too."""
    value, now = reply.headers.get("retry-after", "").strip(), reply.headers.get("date", "")
    if value or not is_limited:
        return _wait(value, now)
    resets = _quota(reply, "reset", "t")
    due = [resets[at] for at in spent_quotas(reply) if at < len(resets)] or resets[:1]
    waits = (_wait(reset, now, may_be_unix_time=True) for reset in due)
    return max((wait for wait in waits if wait is not None), default=None)


def spent_quotas(reply: Reply) -> list[int]:
    """The places, among the quotas that a reply's headers list, of those with nothing left."""
    limits, left = _quota(reply, "limit", "q"), _quota(reply, "remaining", "r")
    spent = (at for at, count in enumerate(left) if re.fullmatch(r"0(\.0)?", count))
    return [at for at in spent if limits[at : at + 1] != ["0"]]  # A limit of 0 is no limit.


def _quota(reply: Reply, field: str, letter: str) -> list[str]:
    """A field of each quota, in the usual spellings of its header and the IETF drafts' two."""
    for name in ("x-ratelimit", "x-rate-limit", "ratelimit", "rate-limit"):
        if said := reply.headers.get(f"{name}-{field}"):
            return [word.strip() for word in re.split(r"(?<=[0-9]),", said)]
        if found := re.findall(rf"\b(?:{field}|{letter})=([0-9]++)", reply.headers.get(name, "")):
            return found
    return []


def _wait(value: str, date: str, may_be_unix_time: bool = False) -> float | None:
    """The seconds in a count of them, or from `date` until a time."""
    if not re.fullmatch(_NUMBER, value):
        then = unix_time(value) if value else None
    elif may_be_unix_time and float(value) >= _MAX_WAIT_SECONDS:  # In seconds or milliseconds.
        then = float(value) / (1000 if float(value) > 10**12 else 1)
    else:
        return min(float(value), _MAX_WAIT_SECONDS)
    if then is None or (now := unix_time(date)) is None:
        return None
    return min(max(0.0, then - now), _MAX_WAIT_SECONDS)


def unix_time(date: str) -> float | None:
    """The time in an HTTP date or an ISO one, or None. One without a zone is in UTC."""
    from email.utils import parsedate_to_datetime  # Slow to import, and rarely needed.

    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError, IndexError):
            moment = parse(date)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
