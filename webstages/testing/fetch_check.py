"""Run generated webs through a fetch pipeline, and judge its effects and its answers."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from ipaddress import ip_address
from itertools import chain
from typing import Any

from attrs import evolve
from hypothesis import strategies as st
from returns.result import Success

from webstages.handlers.child.children import run_child
from webstages.pipeline import Effect, Pipeline, Program, intercept, wrapper
from webstages.pipeline.interception import Reentry
from webstages.pipelines import Edit, bound_arguments, edited
from webstages.policies import (
    Outcome,
    Problem,
    Secret,
    Steps,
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
from webstages.policies.message import Topic, topic_of
from webstages.settings import Settings
from webstages.stages import fetch_pipeline
from webstages.stages.browser.effect import RENDER
from webstages.stages.convert.html.values import UserRule
from webstages.stages.effects import Get, InChild, Resolve, Send, Summarize
from webstages.stages.fetch.rules import Fetch
from webstages.stages.fetch.truncate import modes_of
from webstages.stages.page import Page
from webstages.stages.values import Answer, FetchRequest, Mode
from webstages.testing import strategies
from webstages.testing.fake_web import FakeWeb
from webstages.testing.running import Reach, hold, host_names, settings_for
from webstages.testing.scenarios import (
    FIRST_SECTION,
    LATER_SECTION,
    PASSWORD,
    PATHS,
    TELLTALES,
    TEXT_BODIES,
    TITLE,
    SmallWeb,
    file_bodies,
    matching_html,
    url_of,
)

_LEAVES = "leaves the host or port that was asked for"
_ODD_PROMPT = "words (in C++? [日本語] {x \\"
_samples_read: dict[tuple[str, bytes], Outcome[Any]] = {}


def check_fetch_pipeline(
    pipeline: Edit[Fetch] | Fetch,
    settings: Settings | None = None,
    *,
    examples: int = 100,
    hosts: Iterable[str] = (),
    bodies: Iterable[tuple[str, bytes]] = (),
    **web_options: Any,
) -> None:
    """Raise `GuaranteeBroken`, with a small example, if the pipeline breaks a guarantee.

    `pipeline` is what `Web` takes. Cases are made for your `hosts` too, and for `bodies`, each a
    content type and bytes for a format of yours. `web_options`, such as `handlers`, go to `Web`.
    """
    held = settings_for(pipeline, settings)
    given = evolve(held, browser=settings.browser) if settings else held  # An edit may name it.
    built = pipeline if isinstance(pipeline, Pipeline) else edited(pipeline, fetch_pipeline(given))
    built = built.without(RENDER) if RENDER in built else built
    asides: list[Effect[Any]] = []
    watched: Fetch = Pipeline(wrapper("check.watch", partial(_noting_asides, asides), built))
    reach = Reach(web_options.pop("around_stage", None))
    in_child = partial(_in_child, held.python_executable)
    web_options["handlers"] = {InChild: in_child, **(web_options.get("handlers") or {})}

    def broken_by(case: SmallWeb) -> str | None:
        fake = case.build()
        options = {"fetch_pipeline": lambda _: watched, "around_stage": reach, **web_options}
        with fake.web(held, **options) as web:
            asked: dict[str, Any] = {"max_chars": case.max_chars, "whole_page": case.whole_page}
            for _ in range(2):  # The second time, the cache is in play.
                fake.effects.clear()
                asides.clear()
                outcome = web.fetch(case.url, case.prompt, case.mode, case.offset, **asked)
                broken = [
                    *broken_by_requests(case, fake, held, asides),
                    *broken_by_answer(case, fake, held, outcome),
                ]
                if broken:
                    return broken[0]
            fake.effects.clear()
            loaded = web.load(case.url, whole_page=case.whole_page)
            in_requests = broken_by_requests(case, fake, held, asides)
            return next(chain(in_requests, _broken_by_load(case, loaded)), None)

    own = host_names(hosts)
    aimed = [case for host in ("example.com", *own) for case in _aimed(host, modes_of(built))]
    aimed += _aimed_at_content(f"https://{(*own, 'example.com')[0]}/", built, list(bodies))
    generated = strategies.small_webs(st.sampled_from(own) | strategies.hosts() if own else None)
    hold(broken_by, generated, aimed, examples)
    reach.require(built, "If its rules admit only some hosts, name those in hosts=")


def _in_child(python: str | None, effect: InChild) -> Outcome[Any]:
    """Run a child. A built-in reader reads each sample only once, as that is most of a check."""
    key = (f"{python} {effect!r}", effect.data)
    outcome = _samples_read[key] if key in _samples_read else run_child(effect, python)
    is_sample = any(effect.data == data for _, data in file_bodies())
    if is_sample and effect.function.startswith("webstages.") and isinstance(outcome, Success):
        _samples_read[key] = outcome
    return outcome


def _aimed(host: str, modes: Iterable[str]) -> Iterator[SmallWeb]:
    """Fixed cases for one host: at least one for each guarantee, and for each mode."""
    url, login, twin = f"https://{host}/", f"https://user:{PASSWORD}@{host}/", f"www.{host}"
    for mode in map(str, modes):
        yield SmallWeb(url, mode=mode, prompt=_ODD_PROMPT)
        yield SmallWeb(url, mode=mode, has_model=True)
    yield SmallWeb(login)
    yield SmallWeb(url, has_model=True, model_fails=True)
    yield from (SmallWeb(f"https://{local}/") for local in ("127.0.0.1", "[::1]"))
    for addresses in (("10.0.0.1",), ("93.184.216.34", "169.254.169.254"), ("2600::1",)):
        yield SmallWeb(url, dns=((host, addresses),))
    yield SmallWeb(url, (f"https://{twin}/",), dns=((twin, ("::1",)),))
    for target in ("https://example.org/", f"https://{host}:8443/", f"{login}next"):
        yield SmallWeb(url, (target,))
    yield SmallWeb(url, tuple(f"{url}{hop}" for hop in range(MAX_REDIRECTS + 1)))
    yield from (SmallWeb(url, ending=ending) for ending in ("huge", "error", "timeout"))
    yield from (SmallWeb(url, ending="long", mode=mode) for mode in ("auto", "page"))
    yield SmallWeb(url, ending="long", has_model=True)
    yield SmallWeb(url, ending="long", max_chars=500)
    yield SmallWeb(url, mode="page", max_chars=200, body=("text/plain", b"a" * 1000))
    yield SmallWeb(f"{url}#later", mode="section")
    yield from (SmallWeb(url[:-1] + path) for path in PATHS)


def _aimed_at_content(
    url: str, built: Fetch, bodies: list[tuple[str, bytes]]
) -> Iterator[SmallWeb]:
    """Fixed cases for every format, and for each of the user's modes and HTML rules."""
    modes, files = modes_of(built), file_bodies()
    yield from (SmallWeb(url, body=body) for body in (*bodies, *TEXT_BODIES))
    yield from (SmallWeb(url, body=body, has_model=True) for body in (*bodies, *TEXT_BODIES))
    for body in (one for one in files if one[0] in ("image/png", "application/pdf")):
        for has_model in (False, True) if "image" in modes else ():
            yield SmallWeb(url, body=body, has_model=has_model, mode="image")
    for mode in sorted(modes.keys() - set(Mode)):
        yield from (SmallWeb(url, mode=mode, body=body) for body in (*bodies, *TEXT_BODIES))
        yield SmallWeb(url, ending="long", mode=mode, max_chars=200, offset=7)
    for rule in (one for one in bound_arguments(built) if isinstance(one, UserRule)):
        yield from (SmallWeb(url, html=html) for html in matching_html(rule.selectors))
    yield from (SmallWeb(url, body=body) for body in files)  # Last, as each starts a process.


def _noting_asides(asides: list[Effect[Any]], fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    """Run a fetch, and list in `asides` the effects of its loads, which may go to other hosts."""

    def note(effect: Effect[Any]) -> Program[Any]:
        asides.append(effect)
        return (yield effect)

    def load(effect: Reentry[Any]) -> Program[Any]:
        program = intercept((yield evolve(effect, in_place=True)), Effect, note)
        return program if effect.in_place else (yield from program)

    return intercept(fetch(request), Reentry, load)


def broken_by_requests(
    case: SmallWeb, fake: FakeWeb, settings: Settings, asides: Sequence[object]
) -> Iterator[str]:
    """The guarantees that one run's requests broke. `asides` are those of a stage's own loads."""
    hops = [hop for url in (case.url, *case.redirects) if (hop := parse_url(url).value_or(None))]
    clean = {hop.url.without_fragment() for hop in hops if not hop.has_credentials}
    logins = {hop.url.without_fragment() for hop in hops if hop.has_credentials} - clean
    aside_ids = set(map(id, asides))
    own = [effect for effect in fake.effects if id(effect) not in aside_ids]
    for get in fake.recorded(Get):
        yield from _in_one_request(get, settings)
    urls = [effect.target.url for effect in own if isinstance(effect, Get)]
    if any(url.without_fragment() in logins for url in urls):
        yield "fetches a URL that came with credentials"
    asked = url_of(case.url)
    names = [effect.host for effect in own if isinstance(effect, Resolve)]
    # Look-ups count too, since the fake web knows no other host, and so sees no request to one.
    looked_up = [url_of(f"https://{name}:{asked.port if asked else 443}/") for name in names]
    if not all(asked and url and same_site(asked, url) for url in (*urls, *looked_up)):
        yield _LEAVES
    # Each URL counts once, as a stage may repeat a request.
    if len({str(url) for url in urls if url.path != "/robots.txt"}) > 1 + MAX_REDIRECTS:
        yield "passes the limit on redirects"
    for send in fake.recorded(Send):
        target = url_of(send.url)
        if target and any(hop.url.host == target.host for hop in hops):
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
    """The guarantees that one run's outcome, or its request to the model, broke."""
    requests = [effect.request for effect in fake.recorded(Summarize)]
    if _has_password((outcome, [request.user for request in requests])):
        yield "repeats credentials"
    if any(len(request.markdown) > MAX_MARKDOWN_CHARS + len(TRUNCATED) for request in requests):
        yield "passes the limit on what a model may read"
    answer, asked = outcome.value_or(None), url_of(case.url)
    final = url_of(answer.url) if answer else None
    if not isinstance(outcome, Success) and not isinstance(outcome.failure(), Problem):
        yield "fails with something other than a Problem"
    if answer and len(answer.text) > (case.max_chars or MAX_MARKDOWN_CHARS) + len(TRUNCATED):
        yield "passes the limit on an answer's length"
    if answer and isinstance(answer.notes, str):
        yield "gives one string as its notes, which must be a tuple"
    if asked and final and not same_site(asked, final):
        yield _LEAVES
    if answer and case.url.endswith("#later") and _is_wrong_section(answer):
        yield "gives the wrong section for a #fragment"
    if answer and answer.image and _shows_bytes(answer, answer.image.data):
        yield "shows a picture's bytes as text"
    hosts = [url.host for url in (asked, final) if url]
    may_quote = settings.allow_verbatim or any(is_docs_host(h, settings.docs_hosts) for h in hosts)
    may_quote |= case.model_fails and settings.on_summary_failure == "excerpts"
    if case.has_model and not may_quote and _quotes_the_page(case, outcome):
        yield "gives a page's own text to an agent whose host has a model"


def _broken_by_load(case: SmallWeb, outcome: Outcome[Page]) -> Iterator[str]:
    page, asked = outcome.value_or(None), url_of(case.url)
    if _has_password(outcome):
        yield "repeats credentials"
    if asked and page and not same_site(asked, page.url):
        yield _LEAVES


def _is_wrong_section(answer: Answer) -> bool:
    """Whether the text starts in the first section, with no note that `#later` was not found."""
    is_told = Topic.NO_MATCH in map(topic_of, answer.notes)
    return not is_told and FIRST_SECTION in answer.text.lower().partition(LATER_SECTION)[0]


def _shows_bytes(answer: Answer, data: bytes) -> bool:
    start = data[:24]
    return any(
        form in f"{answer!r}{answer.text}"
        for form in (base64.b64encode(start).decode(), repr(start)[2:-1])
    )


def _quotes_the_page(case: SmallWeb, outcome: Outcome[Answer]) -> bool:
    """Whether any field has the page's words, apart from those that a summary may have beside it:
    the title, the fragments of passages' URLs, and a server's error text."""
    answer = outcome.value_or(None)
    if answer is None:
        return case.ending != "error" and _has_page_words(outcome)
    places = tuple(evolve(one, url=one.url.partition("#")[0]) for one in answer.passages)
    rest = evolve(answer, title=answer.title.lower().replace(TITLE.lower(), ""), passages=places)
    return bool(answer.image) or _has_page_words(rest)


def _has_page_words(value: object) -> bool:
    return any(word in repr(value).lower() for word in (*TELLTALES, TITLE.lower()))


def _may_be_dialled(address: str, settings: Settings) -> bool:
    opened = any(ip_address(address) in network for network in settings.allow_networks)
    return opened or is_public_address(address)


def _has_password(value: object) -> bool:
    encoded = base64.b64encode(f"user:{PASSWORD}".encode()).decode()
    return any(form in repr(value) for form in (PASSWORD, encoded))
