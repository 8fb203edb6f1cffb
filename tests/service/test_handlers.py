"""What a host may hand to a `Web`, and what it sees of a call."""

import asyncio
import logging
import threading
from contextlib import closing, contextmanager
from contextvars import ContextVar

import pytest
from attrs import frozen
from returns.result import Failure, Success

from tests.support.servers import response
from webstages import Code, Settings, Web
from webstages.handlers import MemoryCache, SystemClock, Transport
from webstages.pipeline import Effect, stage, time_share, wrapper
from webstages.stages.effects import Reply
from webstages.testing.fake_web import search_reply

URL = "https://example.com/"
SPAN = ContextVar("span", default="")


@frozen
class Ask(Effect[object]):
    pass


def asking(replies):
    def ask(url):
        replies.append((yield from Ask()))
        return Success(url)

    return lambda default: default.insert_before("cache", stage("ask", ask))


async def left_later(effect, deadline):
    return deadline.left()


@pytest.mark.parametrize(
    ("handler", "reply"),
    [
        (lambda effect: "one", "one"),
        (lambda effect, bound="default": bound, "default"),
        (lambda effect, deadline: deadline.left(), 30),
        (lambda effect, *, deadline: deadline.left(), 30),
        (left_later, 30),
        (repr, "Ask()"),
    ],
)
def test_a_handler_may_ask_for_the_deadline(fake_web, fetch, handler, reply):
    replies = []
    with fake_web.web(fetch_pipeline=asking(replies), handlers={Ask: handler}) as web:
        fetch(web, URL)
    assert replies == [reply]


def test_every_handler_may_be_async_and_wrap_the_built_in_one(site, fetch):
    settings, used = Settings(allow_networks="127.0.0.0/8,::1"), set()

    def later(function):
        async def wrapped(*given):
            used.add(function.__name__)
            return await asyncio.to_thread(function, *given)

        return wrapped

    cache = MemoryCache()
    slow = type(
        "Slow",
        (),
        {name: staticmethod(later(getattr(cache, name))) for name in ("recall", "store")},
    )
    site.serve("/", response("<p>a"))
    with (
        closing(Transport(settings)) as built_in,
        Web(
            settings, resolve=later(built_in.resolve), get=later(built_in.get), cache=slow()
        ) as web,
    ):
        answers = [fetch(web, site.url(host="localhost")).unwrap() for _ in range(2)]
    assert [(answer.text, answer.cached) for answer in answers] == [("a", False), ("a", True)]
    assert used == {"resolve", "get", "recall", "store"}


def test_a_clock_may_sleep_asynchronously(fake_web):
    class Clock:
        now = fake_web.clock.now

        async def sleep(self, seconds):
            fake_web.clock.advance(seconds)

    with fake_web.endpoint_replies(Reply(503), search_reply([])).web(clock=Clock()) as web:
        assert (web.search("words").unwrap().hits, fake_web.clock.now()) == ((), 0.5)


def test_sync_calls_keep_one_loop_for_an_async_model_until_the_web_is_closed(fake_web):
    loops = []

    async def summarize(request):
        loops.append((asyncio.get_running_loop(), threading.current_thread()))
        return "a\ud800"

    with fake_web.page(URL, "a").web(summarize=summarize) as web:
        assert {outcome.unwrap().text for outcome in web.fetch_many([URL] * 3, "a")} == {"a?"}
    [(loop, thread)] = set(loops)
    thread.join(20)
    assert loop.is_closed()


@contextmanager
def span(name):
    token = SPAN.set(f"{SPAN.get()}/{name}")
    try:
        yield
    finally:
        SPAN.reset(token)


def test_spans_nest_and_reach_handlers_workers_and_batches(fake_web):
    seen = set()

    def get(effect, deadline):
        seen.add(SPAN.get())
        return fake_web.get(effect, deadline)

    looking = stage("look", lambda value: seen.add(SPAN.get()) or Success(value))
    web = fake_web.page(URL, "<p>a").web(
        get=get, around_stage=span, fetch_pipeline=lambda d: d.insert_before("html.write", looking)
    )
    for batch in (
        web.fetch_many,
        lambda *given, **more: asyncio.run(web.afetch_many(*given, **more)),
    ):
        seen.clear()
        with span("host"):
            batch([URL], "a", fresh=True)
        assert seen == {
            "/host/redirects/cache/get",
            "/host/redirects/cache/convert/convert.html/look",
        }


def test_spans_are_left_on_a_cancel(fake_web):
    left = []

    @contextmanager
    def around(name):
        try:
            yield
        except asyncio.CancelledError:
            left.append(name)
            raise

    async def get(effect, deadline):
        asyncio.current_task().cancel()
        await asyncio.sleep(20)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(fake_web.page(URL).web(get=get, around_stage=around).afetch(URL, "a"))
    assert left == ["get", "cache", "redirects"]


def test_events_tell_their_call_status_bytes_and_tokens(fake_web, fetch):
    events, settings = [], Settings(llm_url="https://model.example/v1", llm_model="m")
    body = b'{"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":7,"completion_tokens":1}}'
    fake_web.page(URL, "four").endpoint_replies(Reply(200, {}, body))
    web = fake_web.web(settings, on_event=events.append)
    fetch(web, URL)
    by_stage = {event.stage: event for event in events}
    assert (by_stage["get"].status, by_stage["get"].bytes, by_stage["size"].status) == (
        200,
        4,
        None,
    )
    assert (by_stage["answer"].input_tokens, by_stage["answer"].output_tokens) == (7, 1)
    fetch(web, URL)
    assert len({event.call_id for event in events}) == 2


def test_a_callback_that_raises_does_not_fail_the_call(fake_web, fetch, caplog):
    web = fake_web.page(URL, "a").web(on_event=lambda _: 1 / 0, around_stage=lambda _: 1 / 0)
    with caplog.at_level(logging.WARNING, "webstages.trace"):
        assert fetch(web, URL).unwrap().text == "a"
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("is_async", [False, True])
def test_a_fallback_runs_after_a_provider_that_hangs(fake_web, is_async):
    released, shares = threading.Event(), []

    def send(effect, deadline):
        shares.append(deadline.left())
        if len(shares) == 1:
            released.wait(60)
        return fake_web.send(effect, deadline)

    def edit(default):
        def fall_back(first, query):
            outcome = yield from first(query)
            assert isinstance(outcome, Failure) and outcome.failure().code == Code.TIMEOUT  # noqa: PT018
            return (yield from default["provider"](query))

        hurried = time_share("hurried", 0.01, default["provider"])
        return default.replace("provider", wrapper("fall_back", fall_back, hurried))

    web = fake_web.search_results([URL]).web(send=send, clock=SystemClock(), search_pipeline=edit)
    found = asyncio.run(web.asearch("words")) if is_async else web.search("words")
    released.set()
    assert (found.unwrap().hits[0].url, shares[0] <= 0.3 < shares[-1]) == (URL, True)
