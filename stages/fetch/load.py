"""From a URL to a converted page."""

from collections.abc import Sequence
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, stage, wrapper
from webstages.policies import (
    Outcome,
    Problem,
    Steps,
    Target,
    Url,
    check_addresses,
    check_size,
    credentials,
    is_public_address,
    parse_url,
)
from webstages.policies.address import Network, literal_address
from webstages.policies.redirect import quoted_location
from webstages.policies.url import browser_href
from webstages.stages.convert.body import Body, ConvertOptions, body_of
from webstages.stages.convert.default import default_formats
from webstages.stages.convert.html.about.emptiness import refresh_target
from webstages.stages.effects import Get, Resolve, Response
from webstages.stages.fetch.cache import cache
from webstages.stages.fetch.redirects import redirects
from webstages.stages.fetch.site_text import scrubbed_reply
from webstages.stages.fetch.status import check_status, forbids_sharing
from webstages.stages.options import LoadOptions
from webstages.stages.page import Document, Page, Redirect
from webstages.stages.values import FetchRequest, Loaded

ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8"
_STUB_CHARS = 200


def load_pipeline(settings: LoadOptions) -> Pipeline[FetchRequest, Loaded]:
    # The cache sits inside the redirect loop and after the URL rules, so that neither a redirect
    # nor a cache hit can pass by a rule that a user puts there.
    cached = wrapper(
        "cache",
        partial(cache, settings.cache_scope, settings.allow_networks),
        stage("address", partial(address, settings.allow_networks)),
        stage("get", partial(get, settings)),
        stage("size", size),
        wrapper("convert", to_page, default_formats(convert_options(settings)), heavy=True),
    )
    return Pipeline(
        wrapper(
            "redirects",
            partial(redirects, settings.allow_networks),
            stage("normalize", parse_url),
            stage("credentials", credentials),
            cached,
        )
    )


def convert_options(settings: LoadOptions) -> ConvertOptions:
    return ConvertOptions(
        settings.converter,
        settings.main_content,
        settings.keep_selector,
        settings.drop_selector,
        settings.link_urls,
    )


def address(allow_networks: Sequence[Network], url: Url) -> Steps[Target]:
    literal = literal_address(url)
    found = Success((literal,)) if literal else (yield from Resolve(url.host))
    return found.bind(lambda addresses: check_addresses(url, addresses, allow_networks))


def get(settings: LoadOptions, target: Target) -> Steps[Response]:
    request = Get(target, {"Accept": ACCEPT, "User-Agent": settings.user_agent})
    replied = yield from request
    if isinstance(replied, Failure):
        return Failure(replied.failure())
    is_public = not target.allow_networks or all(map(is_public_address, target.addresses))
    response = Response(target.url, scrubbed_reply(replied.unwrap(), request.secrets), is_public)
    return (yield from check_status(response, settings.converter))


def size(response: Response) -> Outcome[Response]:
    """The built-in handler stops reading at the limit. This holds it for any other handler."""
    return check_size(len(response.reply.body)).map(lambda _: response)


def to_page(formats: Pipeline[Body, Document], response: Response) -> Steps[Page]:
    url, reply = str(response.url.without_fragment()), response.reply
    outcome = yield from formats(body_of(reply.body, reply.headers.get("content-type", ""), url))
    return outcome.alt(partial(_at, url)).bind(partial(_page_or_redirect, response))


def _at(url: str, problem: Problem) -> Problem:
    return problem if isinstance(problem, Redirect) else evolve(problem, url=url)


def _page_or_redirect(response: Response, document: Document) -> Outcome[Page]:
    url, is_private = response.url.without_fragment(), forbids_sharing(response.reply)
    location = _refresh_header(response, document) or document.refresh
    if location is None:
        return Success(Page(url, document, is_private=is_private))
    return Failure(Redirect(source=url, location=location, is_private=is_private))


def _refresh_header(response: Response, document: Document) -> str | None:
    """Like the `meta` form, it counts only where the page has nothing else to say."""
    header = response.reply.headers.get("refresh")
    target = header and len(document.markdown) < _STUB_CHARS and refresh_target(header)
    url = str(response.url.without_fragment())
    location = browser_href(quoted_location(target), url) if target else None
    return location if location and location.startswith("http") and location != url else None
