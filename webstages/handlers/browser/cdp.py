"""The DevTools protocol on a socket: JSON messages, each ended by NUL. One thread does it all."""

import json
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Self

from webstages.handlers.browser.process import private_socket_pair
from webstages.policies.limits import MB

Message = dict[str, Any]
_MAX_MESSAGE_BYTES = 64 * MB


class BrowserGone(Exception):
    """The browser or the page's process has ended, or can no longer be understood."""


class Connection:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._woken, self._waker = private_socket_pair()
        for each in (channel, self._woken, self._waker):
            each.setblocking(False)
        self._received = bytearray()
        self._unsent = bytearray()
        self._ids = count(1)
        self._listeners: dict[int, Callable[[Message], object]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._woken.close()
        self._waker.close()

    def send(
        self,
        method: str,
        params: Message,
        session: str | None = None,
        on_reply: Callable[[Message], object] | None = None,
    ) -> None:
        message = {"id": (number := next(self._ids)), "method": method, "params": params}
        if session:
            message["sessionId"] = session
        if on_reply:
            self._listeners[number] = on_reply
        self._unsent += json.dumps(message).encode() + b"\0"

    def wake(self, *_: object) -> None:
        """From any thread: end the wait in `exchange`."""
        with suppress(OSError):
            self._waker.send(b".")

    def exchange(self, seconds: float) -> list[Message]:
        """Write and read what can be, waiting at most `seconds`. Gives the events that came."""
        poll = select.poll()
        poll.register(self._woken, select.POLLIN)
        poll.register(self._channel, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        poll.poll(max(seconds, 0) * 1000)
        with suppress(BlockingIOError):
            self._woken.recv(4096)
        try:
            with suppress(BlockingIOError):
                if self._unsent:
                    del self._unsent[: self._channel.send(self._unsent)]
            data = self._channel.recv(MB)
        except BlockingIOError:
            return []
        except OSError:
            raise BrowserGone from None
        if not data or len(self._received) > _MAX_MESSAGE_BYTES:
            raise BrowserGone
        self._received += data
        if b"\0" not in data:
            return []
        *whole, self._received = self._received.split(b"\0")
        try:
            messages = [json.loads(each.decode(errors="replace")) for each in whole]
        except ValueError:
            raise BrowserGone from None
        for message in messages:
            if listener := self._listeners.pop(message.get("id", 0), None):
                listener(message)
        return [message for message in messages if "method" in message]
