"""From a URL to a converted page."""

from collections.abc import Sequence
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, stage, wrapper
from webstages.policies import (
    Outcome,
    Steps,
    Target,
    Url,
    check_addresses,
    check_size,
    credentials,
    parse_url,
)
from webstages.policies.address import Network, literal_address
from webstages.stages.convert import convert
from webstages.stages.effects import Get, Resolve, Response
from webstages.stages.fetch.cache import cache
from webstages.stages.fetch.options import LoadOptions
from webstages.stages.fetch.redirects import redirects
from webstages.stages.fetch.status import check_status
from webstages.stages.fetch.values import FetchRequest, Loaded
from webstages.stages.page import Document, Page, Redirect

ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8"


def load_pipeline(settings: LoadOptions) -> Pipeline[FetchRequest, Loaded]:
    # The cache sits inside the redirect loop and after the URL rules, so that neither a redirect
    # nor a cache hit can pass by a rule that a user puts there.
    cached = wrapper(
        "cache",
        partial(cache, settings.cache_scope, settings.allow_networks),
        stage("address", partial(address, settings.allow_networks)),
        stage("get", partial(get, settings)),
        stage("size", size),
        stage("convert", partial(to_page, settings), heavy=True),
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


def address(allow_networks: Sequence[Network], url: Url) -> Steps[Target]:
    literal = literal_address(url)
    found = Success((literal,)) if literal else (yield from Resolve(url.host))
    return found.bind(lambda addresses: check_addresses(url, addresses, allow_networks))


def get(settings: LoadOptions, target: Target) -> Steps[Response]:
    replied = yield from Get(target, {"Accept": ACCEPT, "User-Agent": settings.user_agent})
    return replied.bind(lambda reply: check_status(Response(target.url, reply), settings.converter))


def size(response: Response) -> Outcome[Response]:
    """The built-in handler stops reading at the limit. This holds it for any other handler."""
    return check_size(len(response.reply.body)).map(lambda _: response)


def to_page(settings: LoadOptions, response: Response) -> Outcome[Page]:
    url = str(response.url)
    return (
        convert(
            response.reply.body,
            url=url,
            content_type=response.reply.headers.get("content-type", ""),
            converter=settings.converter,
            main_content=settings.main_content,
        )
        .alt(lambda problem: evolve(problem, url=url))
        .bind(partial(_page_or_redirect, response.url))
    )


def _page_or_redirect(url: Url, document: Document) -> Outcome[Page]:
    if document.refresh is None:
        return Success(Page(url, document))
    return Failure(Redirect(source=url, location=document.refresh))
