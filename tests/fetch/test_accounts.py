"""Headers that a stage adds, and what may not cross between callers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

import pytest
from attrs import evolve
from returns.result import Failure, Success

from tests.support.servers import response
from webstages import Problem
from webstages.pipeline import stage
from webstages.policies import Secret
from webstages.stages.effects import Reply

URL = "https://example.com/"
ACCOUNT = ContextVar("account")


def with_token(token, path="/"):
    def sign(target):
        if target.url.path != path:
            return Success(target)
        return Success(evolve(target, headers={"Authorization": Secret(f"Bearer {token}")}))

    return lambda default: default.insert_after("address", stage("sign", sign))


def test_a_header_goes_only_to_its_hop_and_its_page_is_not_cached(site, make_web, fetch):
    site.serve("/next", response("<p>public"))
    url = site.serve("/", response("", 302, location="/next"))
    web = make_web({"fetch_pipeline": with_token("abcd-1234")})
    assert [fetch(web, url).unwrap().text for _ in range(2)] == ["public", "public"]
    assert [(request.path, request.headers["authorization"]) for request in site.requests] == [
        ("/", "Bearer abcd-1234"),
        ("/next", None),
        ("/", "Bearer abcd-1234"),
    ]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, {}, b"<title>Bearer to_k&amp;n/1234_</title><p>&#116;o_k&amp;n/1234_"),
        Reply(200, {"content-type": "application/json"}, rb'{"a": "to_k&n\/1234_"}'),
        Reply(200, {"content-type": "text/plain"}, "to_k&n/1234_".encode("utf-16")),
        Reply(401, {}, b"Bad token to_k&n/1234_"),
        Reply(302, {"location": "https://example.org/?t=to_k%26n%2F1234_"}),
    ],
)
def test_an_echo_of_a_secret_is_scrubbed(fake_web, reply):
    web = fake_web.page_replies(URL, reply).web(fetch_pipeline=with_token("to_k&n/1234_"))
    outcome = web.fetch(URL, "a")
    shown = repr(outcome.value_or(None) or outcome.failure())
    assert ("1234" in shown, "hidden" in shown) == (False, True)


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_waiter_gets_neither_the_leaders_private_page_nor_its_refusal(fake_web, is_refused):
    leading, joined = threading.Event(), threading.Event()

    def sign(target):
        if ACCOUNT.get() == "leader":
            leading.set()
            assert joined.wait(20)
            if is_refused:
                return Failure(Problem("quota_spent", "The leader's quota is spent."))
        return Success(evolve(target, headers={"X-Key": Secret(f"key-of-{ACCOUNT.get()}")}))

    def get(effect, deadline):
        return Success(Reply(200, {}, effect.secrets[0].reveal()[-6:].upper().encode()))

    def fetch_as(account):
        ACCOUNT.set(account)
        return web.fetch(URL, "a")

    web = fake_web.page(URL).web(
        get=get, fetch_pipeline=lambda default: default.insert_after("address", stage("sign", sign))
    )
    single_flight = web._services.get().single_flight
    with ThreadPoolExecutor(2) as pool:
        leader = pool.submit(fetch_as, "leader")
        assert leading.wait(20)
        join = single_flight.join
        single_flight.join = lambda *given: (join(*given), joined.set())[0]
        assert pool.submit(fetch_as, "waiter").result().unwrap().text == "WAITER"
    assert isinstance(leader.result(), Failure) == is_refused
