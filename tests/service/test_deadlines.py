"""Heavy work is bounded, and stops when nobody waits for it."""

import asyncio
import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from returns.result import Success

from tests.support.programs import run_python
from webstages import Settings, convert
from webstages.handlers import SystemClock
from webstages.handlers.threads import THREADS_A_LANE
from webstages.pipeline import Gather, checkpoint, stage
from webstages.stages.effects import Send

URL = "https://example.com/"


class Endless:
    """A heavy stage that only a checkpoint can end."""

    def __init__(self):
        self.started, self.stopped = threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, default):
        return default.insert_before("html.parse", stage("endless", self.work))

    def work(self, body):
        self.started.release()
        try:
            while b"endless" in body.data:
                checkpoint()
                threading.Event().wait(0.005)
        finally:
            self.stopped.release()
        return Success(body)


def test_timeout_covers_conversion_and_stops_it(fake_web, fetch):
    endless = Endless()
    web = fake_web.page(URL, "<p>endless").web(
        Settings(timeout=1), clock=SystemClock(), fetch_pipeline=endless
    )
    problem = fetch(web, URL).failure()
    assert (problem.code, problem.retryable) == ("timeout", True)
    assert endless.stopped.acquire(timeout=20)


def test_timeout_holds_for_work_that_never_checks(fake_web, fetch):
    released = threading.Event()
    stuck = stage("stuck", lambda page: released.wait(60) and Success(page), heavy=True)
    web = fake_web.page(URL, "a").web(
        Settings(timeout=0.2),
        clock=SystemClock(),
        fetch_pipeline=lambda default: default.insert_after("size", stuck),
    )
    assert fetch(web, URL).failure().code == "timeout"
    released.set()


def test_costly_work_is_bounded_holds_up_nothing_else_and_stops_on_a_cancel(fake_web):
    endless, urls = Endless(), [f"{URL}{number}" for number in range(12)]
    for url in urls:
        fake_web.page(url, "<p>endless" + " " * 300_000)
    web = fake_web.page(URL, "<p>cheap").web(fetch_pipeline=endless)

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        tasks = [asyncio.create_task(web.afetch(url, "a")) for url in urls]
        for _ in range(THREADS_A_LANE):
            assert await asyncio.to_thread(endless.started.acquire, timeout=20)
        assert not await asyncio.to_thread(endless.started.acquire, timeout=0.2)
        answers = [(await web.afetch(URL, "a")).unwrap() for _ in range(2)]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        return [(answer.text, answer.cached) for answer in answers]

    assert asyncio.run(main()) == [("cheap", False), ("cheap", True)]
    assert all(endless.stopped.acquire(timeout=20) for _ in range(THREADS_A_LANE + 1))


@pytest.mark.parametrize("call", ["fetch", "fetch_many"])
def test_an_interrupt_stops_the_work(fake_web, call):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("signals reach only the main thread")
    endless = Endless()
    web = fake_web.page(URL, "<p>endless").web(fetch_pipeline=endless)

    def interrupt():
        endless.started.acquire()
        threading.Event().wait(0.1)
        signal.raise_signal(signal.SIGINT)  # On this thread, so it wakes no wait, as on Windows.

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(web, call)(URL, "a")
    signal.signal(signal.SIGINT, previous)
    assert endless.stopped.acquire(timeout=20)


def test_the_fallback_runs_after_a_model_that_outlasts_timeout(fake_web, fetch):
    def slow(request):
        fake_web.clock.advance(59)
        raise TimeoutError

    web = fake_web.page(URL, "a").model(slow).web(Settings(on_summary_failure="excerpts"))
    assert fetch(web, URL).unwrap().kind == "excerpts"


def test_conversion_leaves_the_collector_alone(monkeypatch):
    monkeypatch.setattr(gc, "disable", None)
    assert convert(b"<p>a" * 30_000).unwrap().markdown.startswith("a")


def test_a_fetch_on_a_stopped_loop_does_not_hold_up_others(fake_web):
    async def get(effect, deadline):
        if asyncio.get_running_loop() is loop:
            loop.stop()
            await asyncio.sleep(60)
        return fake_web.get(effect, deadline)

    loop = asyncio.new_event_loop()
    with fake_web.page(URL, "a").web(get=get) as web:
        task = loop.create_task(web.afetch(URL, "a"))
        loop.run_forever()
        assert asyncio.run(web.afetch(URL, "a")).unwrap().text == "a"
        task.cancel()
        loop.run_until_complete(asyncio.wait([task]))
    loop.close()


def test_a_call_that_outlives_close_ends_well_and_refills_nothing(fake_web):
    def get(effect, deadline):
        if len(fake_web.requested) == 0:
            web.close()
        return fake_web.get(effect, deadline)

    web = fake_web.page(URL, "a").web(get=get)
    assert [web.fetch(URL, "a").unwrap().cached for _ in range(3)] == [False, False, True]


def test_a_thread_that_outlives_the_main_one_can_still_fetch():
    code = """
import asyncio, threading
from webstages.testing import FakeWeb
web = FakeWeb().page("https://example.com/", "late").web()
def work():
    threading.main_thread().join()
    print(web.fetch_many(["https://example.com/"], "a")[0].unwrap().text)
    print(asyncio.run(web.afetch("https://example.com/", "a", fresh=True)).unwrap().text)
threading.Thread(target=work).start()
"""
    assert run_python(code) == "late\nlate\n"


@pytest.mark.parametrize(("own_timeout", "left"), [(False, [10, -10]), (True, [30, 30])])
def test_a_gather_may_have_a_timeout_of_its_own(fake_web, own_timeout, left):
    seen = []

    def send(effect, deadline):
        seen.append(deadline.remaining())
        fake_web.clock.advance(20)
        return fake_web.send(effect, deadline)

    def twice_more(results):
        yield from Gather(Send(URL), own_timeout=own_timeout)
        yield from Send(URL)
        return Success(results)

    def edit(default):
        return default.insert_after("clamp_snippets", stage("twice_more", twice_more))

    fake_web.web(send=send, search_pipeline=edit).search("kettle").unwrap()
    assert seen[1:] == left
