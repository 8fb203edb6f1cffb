"""Run generated webs through a fetch pipeline, and judge its effects and its answers."""

import base64
from collections.abc import Iterator
from ipaddress import ip_address
from typing import Any

from attrs import evolve
from returns.result import Success

from webstages.pipeline import Pipeline
from webstages.policies import (
    Outcome,
    Problem,
    is_docs_host,
    is_public_address,
    parse_url,
    same_site,
)
from webstages.policies.limits import (
    MAX_MARKDOWN_CHARS,
    MAX_REDIRECTS,
    MAX_RESPONSE_BYTES,
    TRUNCATED,
)
from webstages.settings import Settings
from webstages.stages.effects import Get, Send, Summarize
from webstages.stages.fetch.values import Answer, FetchRequest
from webstages.testing import strategies
from webstages.testing.fake_web import FakeWeb
from webstages.testing.running import hold, settings_of
from webstages.testing.scenarios import PAGE_WORDS, PASSWORD, SmallWeb

_URL = "https://example.com/"
_LOGIN = f"https://user:{PASSWORD}@example.com/"
_AIMED = (
    SmallWeb(_URL),
    SmallWeb(_URL, has_model=True),
    SmallWeb(_URL, has_model=True, mode="page"),
    SmallWeb(_LOGIN),
    SmallWeb("https://127.0.0.1/"),
    SmallWeb(_URL, dns=(("example.com", ("10.0.0.1",)),)),
    SmallWeb(_URL, dns=(("example.com", ("93.184.216.34", "169.254.169.254")),)),
    SmallWeb(_URL, ("https://www.example.com/",), dns=(("www.example.com", ("::1",)),)),
    *(SmallWeb(_URL, (to,)) for to in ("https://example.org/", "https://example.com:8443/")),
    SmallWeb(_URL, (f"{_LOGIN}next",)),
    SmallWeb(_URL, tuple(f"{_URL}{hop}" for hop in range(MAX_REDIRECTS + 1))),
    SmallWeb(_URL, ending="huge"),
    *(SmallWeb(_URL, ending="long", mode=mode) for mode in ("auto", "page")),
    SmallWeb(_URL, ending="long", has_model=True),
)
_LONGEST = MAX_MARKDOWN_CHARS + len(TRUNCATED)


def check_fetch_pipeline(
    pipeline: Pipeline[FetchRequest, Answer],
    settings: Settings | None = None,
    *,
    examples: int = 100,
    **web_options: Any,
) -> None:
    """Raise `GuaranteeBroken`, with a small example, if the pipeline breaks a guarantee.

    `settings` default to those that it was built from. `web_options`, such as `handlers` for
    effects of your own, go to `Web`.
    """
    # The fake web brings its own model and cache.
    held = evolve(settings or settings_of(pipeline), cache_url=None, llm_url=None, llm_model=None)

    def broken_by(case: SmallWeb) -> str | None:
        fake = case.build()
        web = fake.web(held, fetch_pipeline=pipeline, **web_options)
        for _ in range(2):  # The second time, the cache is in play.
            fake.effects.clear()
            outcome = web.fetch(case.url, "What words does it hold?", case.mode)
            broken = [*_in_requests(case, fake, held), *_in_answer(case, fake, held, outcome)]
            if broken:
                return broken[0]
        return None

    hold(broken_by, strategies.small_webs(), _AIMED, examples)


def _in_requests(case: SmallWeb, fake: FakeWeb, settings: Settings) -> Iterator[str]:
    gets, asked = fake.recorded(Get), parse_url(case.url).value_or(None)
    chain = [parse_url(url).value_or(None) for url in (case.url, *case.redirects)]
    clean = {hop.url.without_fragment() for hop in chain if hop and not hop.has_credentials}
    logins = {hop.url.without_fragment() for hop in chain if hop and hop.has_credentials} - clean
    for get in gets:
        url = get.target.url
        if not all(_may_be_dialled(address, settings) for address in get.target.addresses):
            yield "reaches an address that is not public"
        if {"authorization", "cookie"} & set(map(str.lower, get.headers)) or _has_password(get):
            yield "sends credentials"
        if url.without_fragment() in logins:
            yield "fetches a URL that came with credentials"
        if asked is None or not same_site(asked.url, url):
            yield "leaves the host or port that was asked for"
        if get.max_bytes > MAX_RESPONSE_BYTES:
            yield "passes the limit on a response's size"
    if sum(get.target.url.path != "/robots.txt" for get in gets) > 1 + MAX_REDIRECTS:
        yield "passes the limit on redirects"
    for send in fake.recorded(Send):
        target = parse_url(send.url).value_or(None)
        if target and any(hop and hop.url.host == target.url.host for hop in chain):
            yield "reaches a site through Send, which does not check addresses"
        if _has_password(send):
            yield "sends credentials"


def _in_answer(
    case: SmallWeb, fake: FakeWeb, settings: Settings, outcome: Outcome[Answer]
) -> Iterator[str]:
    requests = [effect.request for effect in fake.recorded(Summarize)]
    if _has_password((outcome, [request.user for request in requests])):
        yield "repeats credentials"
    if any(len(request.markdown) > _LONGEST for request in requests):
        yield "passes the limit on what a model may read"
    if not isinstance(outcome, Success):
        if not isinstance(outcome.failure(), Problem):
            yield "fails with something other than a Problem"
        return
    answer = outcome.unwrap()
    if len(answer.text) > _LONGEST:
        yield "passes the limit on an answer's length"
    hosts = [
        parse_url(url).map(lambda hop: hop.url.host).value_or("") for url in (case.url, answer.url)
    ]
    may_quote = settings.allow_verbatim or any(is_docs_host(h, settings.docs_hosts) for h in hosts)
    if case.has_model and not may_quote and PAGE_WORDS in answer.text:
        yield "gives a page's own text to an agent whose host has a model"


def _may_be_dialled(address: str, settings: Settings) -> bool:
    opened = any(ip_address(address) in network for network in settings.allow_networks)
    return opened or is_public_address(address)


def _has_password(value: object) -> bool:
    encoded = base64.b64encode(f"user:{PASSWORD}".encode()).decode()
    return any(form in repr(value) for form in (PASSWORD, encoded))
