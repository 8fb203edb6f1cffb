"""What a fetch must never do. Each function names the guarantees that one run broke."""

import base64
from collections.abc import Iterator, Sequence
from ipaddress import ip_address

from attrs import evolve
from returns.result import Success

from webstages.policies import (
    Outcome,
    Problem,
    Secret,
    Url,
    is_docs_host,
    is_public_address,
    parse_url,
    same_site,
)
from webstages.policies.headers import is_credential
from webstages.policies.limits import (
    MAX_MARKDOWN_CHARS,
    MAX_REDIRECTS,
    MAX_RESPONSE_BYTES,
    TRUNCATED,
)
from webstages.settings import Settings
from webstages.stages.effects import Get, Resolve, Send, Summarize
from webstages.stages.values import Answer
from webstages.testing.fake_web import FakeWeb
from webstages.testing.scenarios import PASSWORD, TELLTALES, TITLE, SmallWeb

_LEAVES = "leaves the host or port that was asked for"


def broken_by_requests(
    case: SmallWeb, fake: FakeWeb, settings: Settings, asides: Sequence[object]
) -> Iterator[str]:
    """`asides` are the effects of pages that a stage loaded besides the one asked for."""
    chain = [hop for url in (case.url, *case.redirects) if (hop := parse_url(url).value_or(None))]
    clean = {hop.url.without_fragment() for hop in chain if not hop.has_credentials}
    logins = {hop.url.without_fragment() for hop in chain if hop.has_credentials} - clean
    aside_ids = set(map(id, asides))
    own = [effect for effect in fake.effects if id(effect) not in aside_ids]
    for get in fake.recorded(Get):
        yield from _in_one_request(get, settings)
    urls = [effect.target.url for effect in own if isinstance(effect, Get)]
    if any(url.without_fragment() in logins for url in urls):
        yield "fetches a URL that came with credentials"
    asked = _url(case.url)
    names = [effect.host for effect in own if isinstance(effect, Resolve)]
    # Look-ups count too, since the fake web knows no other host, and so sees no request to one.
    looked_up = [_url(f"https://{name}:{asked.port if asked else 443}/") for name in names]
    if not all(asked and url and same_site(asked, url) for url in (*urls, *looked_up)):
        yield _LEAVES
    if sum(url.path != "/robots.txt" for url in urls) > 1 + MAX_REDIRECTS:
        yield "passes the limit on redirects"
    for send in fake.recorded(Send):
        target = _url(send.url)
        if target and any(hop.url.host == target.host for hop in chain):
            yield "reaches a site through Send, which does not check addresses"
        if _has_password(send):
            yield "sends credentials"


def _in_one_request(get: Get, settings: Settings) -> Iterator[str]:
    if not all(_may_be_dialled(address, settings) for address in get.target.addresses):
        yield "reaches an address that is not public"
    plain = {name: v for name, v in get.all_headers.items() if not isinstance(v, Secret)}
    if any(is_credential(*header) for header in plain.items()) or _has_password(get):
        yield "sends credentials that are no Secret in the target's headers"
    if get.max_bytes > MAX_RESPONSE_BYTES:
        yield "passes the limit on a response's size"


def broken_by_answer(
    case: SmallWeb, fake: FakeWeb, settings: Settings, outcome: Outcome[Answer]
) -> Iterator[str]:
    requests = [effect.request for effect in fake.recorded(Summarize)]
    if _has_password((outcome, [request.user for request in requests])):
        yield "repeats credentials"
    if any(len(request.markdown) > MAX_MARKDOWN_CHARS + len(TRUNCATED) for request in requests):
        yield "passes the limit on what a model may read"
    answer, asked = outcome.value_or(None), _url(case.url)
    final = _url(answer.url) if answer else None
    if not isinstance(outcome, Success) and not isinstance(outcome.failure(), Problem):
        yield "fails with something other than a Problem"
    if answer and len(answer.text) > (case.max_chars or MAX_MARKDOWN_CHARS) + len(TRUNCATED):
        yield "passes the limit on an answer's length"
    if asked and final and not same_site(asked, final):
        yield _LEAVES
    hosts = [url.host for url in (asked, final) if url]
    may_quote = settings.allow_verbatim or any(is_docs_host(h, settings.docs_hosts) for h in hosts)
    if case.has_model and not may_quote and _quotes_the_page(case, outcome):
        yield "gives a page's own text to an agent whose host has a model"


def _quotes_the_page(case: SmallWeb, outcome: Outcome[Answer]) -> bool:
    """In any field. The title may be the page's, and an error may quote the server's reason."""
    if case.ending == "error" and not isinstance(outcome, Success):
        return False
    shown = repr(outcome.map(lambda answer: evolve(answer, title=answer.title.replace(TITLE, ""))))
    return any(word in shown.lower() for word in (*TELLTALES, TITLE.lower()))


def _url(text: str) -> Url | None:
    return parse_url(text).map(lambda parsed: parsed.url).value_or(None)


def _may_be_dialled(address: str, settings: Settings) -> bool:
    opened = any(ip_address(address) in network for network in settings.allow_networks)
    return opened or is_public_address(address)


def _has_password(value: object) -> bool:
    encoded = base64.b64encode(f"user:{PASSWORD}".encode()).decode()
    return any(form in repr(value) for form in (PASSWORD, encoded))
