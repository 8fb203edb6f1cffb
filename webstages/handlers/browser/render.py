"""The one handler of `Render`: a fresh browser for each page, and a few at a time."""

import threading
import time
from contextlib import suppress

from attrs import define, frozen
from returns.result import Failure, Success

from webstages.handlers.browser.cdp import BrowserGone, Connection
from webstages.handlers.browser.process import Browser, command
from webstages.handlers.browser.tab import Departed, Late, Tab, Traffic
from webstages.handlers.call.services import Start
from webstages.handlers.child.children import find_python
from webstages.handlers.clock import Deadline
from webstages.handlers.per_process import PerProcess
from webstages.policies import Code, Outcome, Problem
from webstages.settings import Settings
from webstages.stages.browser.effect import Departure, Incident, Render, Rendering
from webstages.stages.convert.html.read import vocabulary

_QUIET_SECONDS = 0.5
# The least wait after loading, for a page that is empty or has set a timer: neither, one or both.
_MIN_WAIT_SECONDS = (0.0, 3.0, 8.0)
_STALLED_SECONDS = 10.0
MAX_BROWSERS = 4
MAX_TREE_CHARS = 8_000_000
_POLL_SECONDS = 0.1
_READINGS = 3  # A stop that finds no script running hits the next one.
# The end of the call's time is kept for reading the tree, and then as much for converting it.
_KEPT_SHARE, _MOST_KEPT_SECONDS = 0.15, 3.0
_NO_PYTHON = Problem(
    Code.UNREADABLE_CONTENT,
    "The page needs a browser, and no Python interpreter was found to run it under. The operator "
    "must set python_executable (WEBSTAGES_PYTHON_EXECUTABLE) to a Python, 3.11 or later.",
)
_slots = PerProcess(lambda: threading.BoundedSemaphore(MAX_BROWSERS))


@frozen
class PageState:
    """What a page shows and is doing at one moment."""

    chars: int
    requests: int
    is_loading: bool
    has_timer: bool


@define
class Settling:
    empty_chars: int
    _last: PageState | None = None
    _loaded_at: float | None = None
    _text_at: float = 0.0
    _active_at: float = 0.0

    def is_settled(self, state: PageState, now: float) -> bool:
        last, self._last = self._last, state
        if last is None or state.chars != last.chars:
            self._text_at = self._active_at = now
        elif state.is_loading or last.is_loading or state.requests != last.requests:
            self._active_at = now
        if state.is_loading:
            return False
        if self._loaded_at is None:
            self._loaded_at = now
        min_wait = _MIN_WAIT_SECONDS[(state.chars <= self.empty_chars) + state.has_timer]
        return now - self._active_at >= _QUIET_SECONDS and now - self._loaded_at >= min_wait

    @property
    def gives_up_at(self) -> float:
        """A page with text that no longer changes, but that polls, is not waited for to the end."""
        has_text = self._last is not None and self._last.chars > self.empty_chars
        return self._text_at + _STALLED_SECONDS if has_text else float("inf")


def render(
    path: str, settings: Settings, effect: Render, deadline: Deadline, start: Start
) -> Outcome[Rendering | Departure]:
    seconds = deadline.remaining()
    kept = min(seconds * _KEPT_SHARE, _MOST_KEPT_SECONDS)
    until = time.monotonic() + seconds - 2 * kept
    if (python := find_python(settings.python_executable)) is None:
        return Failure(_NO_PYTHON)
    slots = _slots.get()
    while not slots.acquire(timeout=_POLL_SECONDS):
        if time.monotonic() >= until or deadline.remaining() <= 0:
            return Failure(_timeout(f"All {MAX_BROWSERS} browsers were busy"))
    try:
        try:
            browser = Browser(python, command(path, settings.browser_sandbox))
        except (FileNotFoundError, PermissionError, NotADirectoryError):
            return Failure(_NO_PYTHON)
        except OSError:
            return Failure(_not_started(settings))
        with browser, Connection(browser.socket) as connection, deadline.on_cancel(connection.wake):
            traffic = Traffic(effect, start, connection)
            tab = Tab(connection, traffic, deadline)
            try:
                tab.open(until)
            except BrowserGone:
                return Failure(_not_started(settings))
            except Late:
                return Failure(_timeout("The browser did not start"))
            return Success(_visit(effect, tab, traffic, until, kept))
    finally:
        slots.release()


def _visit(
    effect: Render, tab: Tab, traffic: Traffic, until: float, kept: float
) -> Rendering | Departure:
    html = ""
    try:
        try:
            tab.go(effect.url, until)
            _settle(tab, traffic, Settling(effect.empty_chars), until)
            html = _tree(tab, until)
        except Late:
            tab.incidents.add(Incident.STOPPED if tab.is_stuck else Incident.UNSETTLED)
            tab.stop_scripts()
            with suppress(Late):
                html = _tree(tab, until + kept)
    except Departed as departed:
        return departed.departure
    except BrowserGone:
        tab.incidents.add(Incident.CRASHED)
    finally:
        traffic.abandon()
    return Rendering(html, frozenset(tab.incidents), dict(traffic.failures))


def _settle(tab: Tab, traffic: Traffic, settling: Settling, until: float) -> None:
    while (limit := min(until, settling.gives_up_at)) > time.monotonic():
        if seen := tab.run("glance.js", None, limit):
            if seen["hasSocket"]:
                tab.incidents.add(Incident.SOCKET)
            is_loading = seen["isLoading"] or traffic.is_busy
            state = PageState(seen["chars"], traffic.usage.requests, is_loading, seen["hasTimer"])
            if settling.is_settled(state, time.monotonic()):
                return
        tab.idle(min(time.monotonic() + _POLL_SECONDS, until))
    raise Late


def _tree(tab: Tab, until: float) -> str:
    """The page's DOM as HTML, or an empty string if it cannot be read."""
    options = {"maxChars": MAX_TREE_CHARS, "hidingClasses": sorted(vocabulary.HIDING_CLASSES)}
    for _ in range(_READINGS):
        if tree := tab.run("serialise.js", options, until):
            tab.incidents.update(map(Incident, tree["incidents"]))
            return str(tree["html"])
    return ""


def _timeout(what: str) -> Problem:
    return Problem(Code.TIMEOUT, f"{what} in the time allowed (timeout). Try again later.", True)


def _not_started(settings: Settings) -> Problem:
    advice = (
        "Its sandbox cannot start as root, or without user namespaces. The operator can run as "
        "another user, or switch browser_sandbox off. Else check browser_path."
        if settings.browser_sandbox
        else "The operator must check that browser_path, or the one on PATH, is a working Chromium."
    )
    return Problem(
        Code.UNREADABLE_CONTENT, f"The page needs a browser, which did not start. {advice}"
    )
