"""A real run as a JSON file: what came back for each request, and no secret.

Request headers and cookies are never written, and secrets are scrubbed from all the rest.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from hashlib import sha256
from inspect import isawaitable
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, field, frozen
from returns.result import Failure, Success

from webstages.handlers import Transport
from webstages.handlers.call.services import RecordedGet
from webstages.policies import Outcome, Problem, Secret
from webstages.policies.secret import scrub
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send, SummaryRequest
from webstages.web import Web

VERSION = 1
_PRIVATE_HEADERS = ("set-cookie", "authorization", "authentication-info")


@frozen
class Recording:
    addresses: dict[str, tuple[str, ...]] = field(factory=dict)
    gets: dict[str, list[Outcome[Reply]]] = field(factory=dict)
    sends: dict[str, list[Outcome[Reply]]] = field(factory=dict)
    summaries: dict[str, list[str]] = field(factory=dict)
    repeats: dict[str, list[Outcome[Reply]]] = field(factory=dict)
    """The replies to second requests, without Markdown."""
    is_old: bool = False
    """Whether a release before 0.3 wrote it. Its file has no `repeats`."""


@contextmanager
def record(
    path: str | PathLike[str], settings: Settings | None = None, **web_options: Any
) -> Iterator[Web]:
    """A real `Web`, whose run is written to `path` for `FakeWeb.replay` when the block ends."""
    settings = Settings.from_env() if settings is None else settings
    recording, secrets = Recording(), list(settings.secrets)

    def note(asked: Any, reply: Any) -> None:
        secrets.extend(getattr(asked, "secrets", ()))
        if isinstance(asked, Resolve):
            recording.addresses[asked.host] = reply.value_or(())
        elif isinstance(asked, Get):
            held = recording.repeats if asked.purpose == "repeat" else recording.gets
            held.setdefault(str(asked.target.url.without_fragment()), []).append(reply)
        elif isinstance(asked, Send):
            recording.sends.setdefault(send_key(asked), []).append(reply)
        elif isinstance(reply, str):
            recording.summaries.setdefault(summary_key(asked), []).append(reply)

    with closing(Transport(settings)) as transport:
        for name in ("resolve", "get", "send", "summarize"):
            if handle := web_options.get(name) or getattr(transport, name, None):
                noting = _noting(handle, note)
                web_options[name] = RecordedGet(noting) if handle == transport.get else noting
        # A hit in a shared cache would leave a hole in the recording.
        with Web(evolve(settings, cache_url=None), **web_options) as web:
            try:
                yield web
            finally:
                Path(path).write_text(json.dumps(_as_json(recording, secrets), indent=1), "utf-8")


def read_recording(path: str | PathLike[str]) -> Recording:
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["version"] != VERSION:
            raise ValueError
        is_old, stored = "repeats" not in stored, {"repeats": {}} | stored
        gets, sends, repeats = (
            {key: list(map(_outcome, replies)) for key, replies in stored[kind].items()}
            for kind in ("gets", "sends", "repeats")
        )
        return Recording(stored["addresses"], gets, sends, stored["summaries"], repeats, is_old)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(f"{path} is no recording of version {VERSION}. Record it again.") from None


def send_key(send: Send) -> str:
    return _digest(scrub(json.dumps([send.url, send.json], sort_keys=True), send.secrets))


def old_send_key(send: Send) -> str:
    """A request's key before 0.3, when a provider's spelling correction was not switched off."""
    body = send.json and {name: value for name, value in send.json.items() if name != "autocorrect"}
    return send_key(evolve(send, url=send.url.replace("&spellcheck=false", ""), json=body))


def summary_key(request: SummaryRequest) -> str:
    return _digest(json.dumps([request.url, request.prompt]))


def _digest(text: str) -> str:
    """A request may hold a key in its URL or its body, so only this stands for it."""
    return sha256(text.encode()).hexdigest()


def _noting(handle: Callable[..., Any], note: Callable[[Any, Any], None]) -> Callable[..., Any]:
    async def later(asked: object, reply: Awaitable[Any]) -> Any:
        note(asked, came := await reply)
        return came

    def noting(asked: object, *rest: object) -> Any:
        reply = handle(asked, *rest)
        if isawaitable(reply):
            return later(asked, reply)
        note(asked, reply)
        return reply

    return noting


def _as_json(recording: Recording, secrets: list[Secret]) -> dict[str, object]:
    clean = partial(scrub, secrets=secrets)

    def stored(outcome: Outcome[Reply]) -> dict[str, object]:
        if isinstance(outcome, Failure):
            facts = asdict(outcome.failure()).items()
            return {"problem": {k: clean(v) if isinstance(v, str) else v for k, v in facts}}
        reply = outcome.unwrap().without(secrets)
        headers = {k: v for k, v in reply.headers.items() if k not in _PRIVATE_HEADERS}
        return {"status": reply.status, "headers": headers, "body": b64encode(reply.body).decode()}

    return {
        "version": VERSION,
        "addresses": recording.addresses,
        "gets": {clean(url): list(map(stored, came)) for url, came in recording.gets.items()},
        "repeats": {clean(url): list(map(stored, came)) for url, came in recording.repeats.items()},
        "sends": {key: list(map(stored, came)) for key, came in recording.sends.items()},
        "summaries": {key: list(map(clean, came)) for key, came in recording.summaries.items()},
    }


def _outcome(stored: dict[str, Any]) -> Outcome[Reply]:
    if "problem" in stored:
        return Failure(Problem(**stored["problem"]))
    return Success(Reply(stored["status"], stored["headers"], b64decode(stored["body"])))
