import asyncio
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from webstages import Settings
from webstages.handlers.clock import SystemClock

URL = "https://example.com/"


class HeldGet:
    """A `get` that waits until it is released."""

    def __init__(self, fake):
        self.fake, self.entered, self.release = fake, threading.Event(), threading.Event()

    def __call__(self, effect, deadline):
        self.entered.set()
        assert self.release.wait(20)
        return self.fake.get(effect, deadline)


def test_200_calls_make_one_download_and_overlap_their_summaries(fake_web):
    async def main():
        everyone, loop = asyncio.Barrier(200), asyncio.get_running_loop()

        async def summarize(request):
            await everyone.wait()
            return str(asyncio.get_running_loop() is loop)

        async with fake_web.page(URL, "text").web(summarize=summarize) as web:
            return await asyncio.gather(*(web.afetch(URL, "a") for _ in range(200)))

    assert {outcome.unwrap().text for outcome in asyncio.run(main())} == {"True"}
    assert fake_web.requested == [URL]


@pytest.mark.parametrize("status", [200, 503])
def test_threads_share_one_download_and_its_failure(fake_web, status):
    get = HeldGet(fake_web.page(URL, "text", status=status))
    web = fake_web.web(get=get)
    single_flight, joined = web._services.get().single_flight, threading.Semaphore(0)
    join = single_flight.join
    single_flight.join = lambda *given: (join(*given), joined.release())[0]
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(web.fetch, URL, "a") for _ in range(8)]
        assert all(joined.acquire(timeout=20) for _ in calls)
        get.release.set()
    assert len({call.result() for call in calls}) == 1
    assert fake_web.requested == [URL]


def test_a_cancelled_leader_hands_over_and_a_cancelled_waiter_harms_nobody(fake_web):
    get = HeldGet(fake_web.page(URL, "text"))

    async def main():
        web = fake_web.web(get=get)
        leader, quitter, stayer = (asyncio.create_task(web.afetch(URL, "a")) for _ in range(3))
        await asyncio.to_thread(get.entered.wait)
        leader.cancel()
        quitter.cancel()
        await asyncio.wait([leader, quitter])
        get.release.set()
        return leader.cancelled(), quitter.cancelled(), (await stayer).unwrap().text

    assert asyncio.run(main()) == (True, True, "text")


def test_a_waiter_keeps_its_own_deadline(fake_web):
    get = HeldGet(fake_web.page(URL, "text"))
    web = fake_web.web(Settings(timeout=0.05), get=get, clock=SystemClock())
    with ThreadPoolExecutor(1) as pool:
        pool.submit(web.fetch, URL, "a")
        get.entered.wait()
        outcomes = [web.fetch(URL, "a"), asyncio.run(web.afetch(URL, "a"))]
        get.release.set()
    assert [outcome.failure().code for outcome in outcomes] == ["timeout", "timeout"]


def test_an_async_model_serves_sync_calls_and_is_cancelled_at_its_timeout(fake_web):
    cancelled = []

    async def summarize(request):
        try:
            return await asyncio.sleep(float(request.prompt), "done")
        except asyncio.CancelledError:
            cancelled.append(request.prompt)
            raise

    fake_web.page(URL, "text")
    assert fake_web.web(summarize=summarize).fetch(URL, "0").unwrap().text == "done"
    web = fake_web.web(Settings(llm_timeout=0.2), summarize=lambda request: summarize(request))
    assert asyncio.run(web.afetch(URL, "60")).failure().code == "summary_failed"
    assert cancelled == ["60"]


@pytest.mark.parametrize("is_async", [False, True])
def test_fetch_many_keeps_the_order_and_both_bounds(fake_web, is_async):
    urls = [f"https://{'www.' * (n % 2)}{host}.example/{n}" for host in "abc" for n in range(6)]
    lock, active, peaks, first_three = threading.Lock(), Counter(), Counter(), threading.Event()

    def get(effect, deadline):
        keys = ("all", effect.target.url.host.removeprefix("www."))
        with lock:
            active.update(keys)
            peaks.__ior__(active)
            if active["all"] == 3:
                first_three.set()
        assert first_three.wait(20)
        with lock:
            active.subtract(keys)
        return fake_web.get(effect, deadline)

    for url in urls:
        fake_web.page(url, url, "text/plain")
    web, given = fake_web.web(get=get), ([*urls, "bad"], "a")
    bounds = {"concurrency": 3, "per_host": 2}
    *found, bad = (
        asyncio.run(web.afetch_many(*given, **bounds))
        if is_async
        else web.fetch_many(*given, **bounds)
    )
    assert ([outcome.unwrap().text for outcome in found], bad.failure().code) == (
        urls,
        "invalid_url",
    )
    assert (peaks.pop("all"), max(peaks.values())) == (3, 2)
    with pytest.raises(ValueError, match="per_host"):
        web.fetch_many(urls, "a", per_host=0)
