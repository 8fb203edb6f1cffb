"""The one tab of a browser. While it waits for anything, it answers all that the page asks."""

import time
from base64 import b64encode
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import evolve

from webstages.handlers.browser.cdp import BrowserGone, Connection, Message
from webstages.handlers.call.services import Start
from webstages.handlers.clock import Deadline
from webstages.policies import Code
from webstages.stages.browser.effect import Departure, Incident, PageRequest, Refusal, Render, Usage
from webstages.stages.effects import Reply

_LOADS_AT_ONCE = 8
_FIRST_ERROR_STATUS = 400
# A request may wait in the queue, and the page chooses its size.
_HEADERS, _HEADER_CHARS = 50, 4096
INTERCEPTED = "*"
_LONGEST_WAIT_SECONDS = 0.25
_STUCK_SECONDS = 1.0
# Tall, so that what loads on coming into view mostly is in view.
_WINDOW = {"width": 1280, "height": 2400}


class Departed(Exception):
    def __init__(self, departure: Departure) -> None:
        self.departure = departure


class Traffic:
    """Carries each paused request to the effect's policy, and the answer back to the browser."""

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


class Late(Exception):
    """The browser did not answer in time, or the call is over."""


@cache
def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class Tab:
    """Commands for the page. Each `until` is a time of `time.monotonic`."""

    def __init__(self, connection: Connection, traffic: Traffic, deadline: Deadline) -> None:
        self.incidents: set[Incident] = set()
        self.is_stuck = False
        """Whether the last question was late because the page's script held its thread."""
        self._connection = connection
        self._traffic = traffic
        self._deadline = deadline
        self._frame = ""
        self._session: str | None = None
        self._world: int | None = None

    def open(self, until: float) -> None:
        def need(method: str, **params: object) -> Message:
            if (result := self._call(method, params, until)) is None:
                raise BrowserGone
            return result

        # For the whole browser, and not the tab, or workers and sandboxed frames would go unseen.
        need("Fetch.enable", patterns=[{"urlPattern": INTERCEPTED}])
        context = need("Target.createBrowserContext")  # It stores nothing on disk.
        need("Browser.setDownloadBehavior", behavior="deny", eventsEnabled=True, **context)
        self._frame = need("Target.createTarget", url="about:blank", **context)["targetId"]
        session = need("Target.attachToTarget", targetId=self._frame, flatten=True)
        self._session = session["sessionId"]
        need("Inspector.enable")
        need("Page.enable")
        need("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **_WINDOW)
        need("Page.addScriptToEvaluateOnNewDocument", source=_script("watch.js"))

    def go(self, url: str, until: float) -> None:
        self._call("Page.navigate", {"url": url}, until)

    def run(self, script: str, argument: object, until: float) -> Any:
        """A script's value, or None if it was interrupted, as by a reload.

        It runs in a world of its own, whose built-ins the page cannot have replaced.
        """
        if self._world is None:
            made = self._call("Page.createIsolatedWorld", {"frameId": self._frame}, until)
            if made is None:
                return None
            self._world = made["executionContextId"]
        call = {
            "functionDeclaration": _script(script),
            "arguments": [{"value": argument}],
            "executionContextId": self._world,
            "returnByValue": True,
        }
        result = self._call("Runtime.callFunctionOn", call, until)
        if result is None or "exceptionDetails" in result:
            self._world = None
            return None
        return result["result"].get("value")

    def stop_scripts(self) -> None:
        """Interrupt the page's script. The first command keeps a timer from starting it again."""
        send = self._connection.send
        send("Emulation.setScriptExecutionDisabled", {"value": True}, self._session)
        send("Runtime.terminateExecution", {}, self._session)

    def idle(self, until: float) -> None:
        self._serve(lambda: False, until)

    def _call(self, method: str, params: Message, until: float) -> Message | None:
        replies: list[Message] = []
        self._connection.send(method, params, self._session, replies.append)
        asked = time.monotonic()
        self._serve(lambda: bool(replies), until)
        if not replies:
            self.is_stuck = time.monotonic() - asked > _STUCK_SECONDS
            raise Late
        return replies[0].get("result")

    def _serve(self, is_done: Callable[[], bool], until: float) -> None:
        while not is_done() and (seconds := until - time.monotonic()) > 0:
            if self._deadline.remaining() <= 0:
                raise Late
            for event in self._connection.exchange(min(seconds, _LONGEST_WAIT_SECONDS)):
                self._handle_event(event["method"], event.get("params", {}))
            self._traffic.advance()

    def _handle_event(self, event: str, params: Message) -> None:
        if event == "Fetch.requestPaused":
            self._traffic.take(params, self._frame)
        elif event == "Page.frameNavigated" and params["frame"]["id"] == self._frame:
            self._world = None
        elif event == "Page.javascriptDialogOpening":
            self.incidents.add(Incident.DIALOG)
            self._connection.send("Page.handleJavaScriptDialog", {"accept": False}, self._session)
        elif event == "Browser.downloadWillBegin":
            self.incidents.add(Incident.DOWNLOAD)
        elif event in ("Inspector.targetCrashed", "Inspector.detached"):
            raise BrowserGone
