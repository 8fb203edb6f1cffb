"""Carries each paused request to the effect's policy, and the answer back to the browser."""

from base64 import b64encode
from collections import Counter, deque
from concurrent.futures import Future
from itertools import islice

from attrs import evolve

from webstages.handlers.browser.cdp import Connection, Message
from webstages.handlers.call.host_handlers import Start
from webstages.policies import Code
from webstages.stages.browser.effect import Departure, PageRequest, Refusal, Render, Usage
from webstages.stages.effects import Reply

_LOADS_AT_ONCE = 8
_FIRST_ERROR_STATUS = 400
# A request may wait in the queue, and the page chooses its size.
_HEADERS, _HEADER_CHARS = 50, 4096


class Departed(Exception):
    def __init__(self, departure: Departure) -> None:
        self.departure = departure


class Traffic:
    def __init__(self, effect: Render, start: Start, connection: Connection) -> None:
        self.usage = Usage()
        self.failures: Counter[str] = Counter()
        self._effect = effect
        self._start = start
        self._connection = connection
        self._queued: deque[tuple[str, PageRequest, int]] = deque()
        self._loading: dict[str, Future[Reply | Refusal]] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._queued or self._loading)

    def take(self, paused: Message, top_frame: str) -> None:
        asked, kind = paused["request"], paused["resourceType"].lower()
        headers = islice(asked["headers"].items(), _HEADERS)
        request = PageRequest(
            asked["url"] + asked.get("urlFragment", ""),
            asked["method"],
            kind,
            {name.lower(): value for name, value in headers if len(name + value) < _HEADER_CHARS},
            is_top=kind == "document" and paused.get("frameId") == top_frame,
        )
        if not self._is_answered(paused["requestId"], request, self.usage):
            self._queued.append((paused["requestId"], request, self.usage.requests))
            self.usage = evolve(self.usage, requests=self.usage.requests + 1)
        elif request.is_top:
            self.usage = evolve(self.usage, visits=self.usage.visits + 1)

    def advance(self) -> None:
        """Pass on the replies that have come, and begin the loads whose turn it is."""
        for name in [name for name, future in self._loading.items() if future.done()]:
            answer = self._loading.pop(name).result()
            size = len(answer.body) if isinstance(answer, Reply) else answer.size
            self.usage = evolve(self.usage, size=self.usage.size + size)
            self._answer(name, answer)
        while self._queued and len(self._loading) < _LOADS_AT_ONCE:
            name, request, earlier = self._queued.popleft()
            # The bytes may have run out while it waited.
            if not self._is_answered(name, request, evolve(self.usage, requests=earlier)):
                self._loading[name] = self._start(self._effect.load(request))
                self._loading[name].add_done_callback(self._connection.wake)

    def abandon(self) -> None:
        for future in self._loading.values():
            future.cancel()

    def _is_answered(self, name: str, request: PageRequest, usage: Usage) -> bool:
        answer = self._effect.decide(request, usage)
        if isinstance(answer, Departure):
            raise Departed(answer)
        if answer is not None:
            self._answer(name, answer)
        return answer is not None

    def _answer(self, name: str, answer: Reply | Refusal) -> None:
        if isinstance(answer, Refusal):
            self.failures[answer.reason] += 1
            # Any other reason would put an error page in place of the document.
            failure = {"requestId": name, "errorReason": "Aborted"}
            self._connection.send("Fetch.failRequest", failure)
            return
        if answer.status >= _FIRST_ERROR_STATUS:
            self.failures[Code.HTTP_STATUS] += 1
        fulfilment = {
            "requestId": name,
            "responseCode": answer.status,
            "responsePhrase": "OK" if answer.status < _FIRST_ERROR_STATUS else "Error",
            "responseHeaders": [{"name": k, "value": v} for k, v in answer.headers.items()],
            "body": b64encode(answer.body).decode(),
        }
        self._connection.send("Fetch.fulfillRequest", fulfilment)
