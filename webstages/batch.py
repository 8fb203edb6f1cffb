"""Many fetches at once, bounded in all and for each site, with the results in the given order.

Each site's URLs form a queue that a few lanes work through, so a slow site holds up no other.
"""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

from webstages.handlers.clock import POLL_SECONDS
from webstages.handlers.threads import in_thread
from webstages.policies import normalize_url
from webstages.policies.redirect import site

T = TypeVar("T")
_Queue = deque[tuple[int, str]]  # One site's URLs, each with its place among all.


def fetch_all(
    fetch: Callable[[str], T], urls: Iterable[str], concurrency: int, per_host: int
) -> list[T]:
    results: dict[int, T] = {}
    lanes = _lanes(urls, concurrency, per_host)
    waiting, context = deque(lanes), copy_context()

    def work() -> None:
        for queue in _drain(waiting):
            for index, url in _drain(queue):
                results[index] = context.copy().run(fetch, url)

    try:
        running = {in_thread(work) for _ in lanes[:concurrency]}
        while running:
            ended, running = wait(running, POLL_SECONDS, FIRST_EXCEPTION)
            for thread in ended:
                thread.result()
    finally:
        for queue in lanes:
            queue.clear()
    return [results[index] for index in range(len(results))]


async def afetch_all(
    fetch: Callable[[str], Awaitable[T]], urls: Iterable[str], concurrency: int, per_host: int
) -> list[T]:
    import asyncio

    results: dict[int, T] = {}
    lanes = _lanes(urls, concurrency, per_host)
    slots = asyncio.Semaphore(concurrency)

    async def work(queue: _Queue) -> None:
        for index, url in _drain(queue):
            async with slots:
                results[index] = await fetch(url)

    async with asyncio.TaskGroup() as group:
        for queue in lanes:
            group.create_task(work(queue))
    return [results[index] for index in range(len(results))]


def _lanes(urls: Iterable[str], concurrency: int, per_host: int) -> list[_Queue]:
    if concurrency < 1 or per_host < 1:
        raise ValueError("concurrency and per_host must each be 1 or more.")
    queues: defaultdict[str, _Queue] = defaultdict(deque)
    for index, url in enumerate([urls] if isinstance(urls, str) else urls):
        queues[normalize_url(url).map(site).value_or("")].append((index, url))
    return [queue for queue in queues.values() for _ in range(min(per_host, len(queue)))]


def _drain(queue: deque[T]) -> Iterator[T]:
    with suppress(IndexError):
        while True:
            yield queue.popleft()
