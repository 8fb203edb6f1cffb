"""The stages from a URL to a converted page, and the settings that they read."""

from collections.abc import Iterator, Sequence
from functools import partial

from attrs import evolve, field, fields, frozen
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, stage, wrapper
from webstages.policies import (
    Outcome,
    Secret,
    Steps,
    Target,
    Url,
    check_addresses,
    check_size,
    credentials,
    is_public_address,
    parse_url,
)
from webstages.policies.address import Network, Unresolved, literal_address
from webstages.policies.headers import header_links
from webstages.policies.message import Message, Topic, argument
from webstages.policies.patterns import regex
from webstages.policies.redirect import quoted_location, site
from webstages.policies.url import browser_href, normalize_url
from webstages.stages import options
from webstages.stages.convert.body import Body, body_of
from webstages.stages.convert.default import default_formats
from webstages.stages.convert.gzip_file import read_body
from webstages.stages.convert.html.about.emptiness import refresh_target
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import Get, Resolve, Response
from webstages.stages.fetch.cache import cache
from webstages.stages.fetch.redirects import redirects
from webstages.stages.fetch.status import (
    ask_for_html,
    check_status,
    is_markdown,
    may_blame_markdown,
    range_sent,
)
from webstages.stages.markdown.scan import outside_fences
from webstages.stages.options import IN_CACHE_KEY
from webstages.stages.page import Document, Link, Page, Redirect
from webstages.stages.values import FetchRequest, Loaded
from webstages.version import VERSION

ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8"
_STUB_CHARS = 200
_EMPTY_COMPONENT = regex(r"(?m)^ {0,8}<[A-Z][^<>]{0,500}+(?:(?<=/)>|>\s{0,20}+</)")
_HOLLOW = Message(
    Topic.INCOMPLETE,
    "The site's Markdown has a component's tag in place of its content. For the HTML, use ",
    argument("whole_page"),
)
_HAS_NEXT = Message(Topic.EXTENT, "This is one part of several: the server names a next page.")


def _sorted_networks(networks: Sequence[Network]) -> str:
    return " ".join(sorted(map(str, networks)))


def _proxy_address(proxy: Secret) -> str:
    """The proxy's URL without its user name and password."""
    return proxy.reveal().rpartition("@")[2]


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class LoadOptions(ConvertOptions):
    """The settings that change what a URL may reach, and what it loads as."""

    allow_networks: tuple[Network, ...] = field(
        default=(), converter=options.networks, metadata={"cache_key": _sorted_networks}
    )
    user_agent: str = field(
        default=f"webstages/{VERSION}", converter=options.header_text, metadata=IN_CACHE_KEY
    )
    proxy: Secret | None = field(
        default=None, converter=options.proxy_url, metadata={"cache_key": _proxy_address}
    )
    proxy_by_name: bool = field(default=False, converter=options.switch, metadata=IN_CACHE_KEY)
    cache_namespace: str | None = field(default=None, converter=options.name, metadata=IN_CACHE_KEY)

    @property
    def cache_scope(self) -> str:
        """The version and the settings that are in the cache key. Equal scopes share entries."""
        held = ((one, getattr(self, one.name)) for one in fields(type(self)))
        keyed = {
            one.name: one.metadata["cache_key"](value)
            for one, value in held
            if "cache_key" in one.metadata and value is not None
        }
        return repr((VERSION, keyed))


def load_pipeline(settings: LoadOptions) -> Pipeline[FetchRequest, Loaded]:
    """Build `redirects[ normalize > credentials > cache[ address > get > size > convert ] ]`."""
    # The cache sits inside the redirect loop and after the URL rules, so that neither a redirect
    # nor a cache hit can pass by a rule that a user puts there.
    cached = wrapper(
        "cache",
        partial(cache, settings.cache_scope, settings.allow_networks),
        stage("address", partial(address, settings.allow_networks)),
        stage("get", partial(get, settings)),
        stage("size", size),
        wrapper("convert", to_page, default_formats(settings), heavy=True),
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
    """Look up the URL's host, and refuse it unless all its addresses are public or allowed."""
    literal = literal_address(url)
    found = Success((literal,)) if literal else (yield from Resolve(url.host))
    if isinstance(found, Failure) and isinstance(unresolved := found.failure(), Unresolved):
        return unresolved.target(url)
    return found.bind(lambda addresses: check_addresses(url, addresses, allow_networks))


def get(settings: LoadOptions, target: Target) -> Steps[Response]:
    """Request the target. A redirect or an error status is a failure.

    If asking for Markdown may be what lost the page, it is asked for once more as HTML.
    """
    request = Get(target, {"Accept": ACCEPT, "User-Agent": settings.user_agent})
    replied = yield from request
    if isinstance(replied, Failure):
        return Failure(replied.failure())
    reply = replied.unwrap()
    if request.all_headers.get("Accept") == ACCEPT and may_blame_markdown(reply):
        again = (yield from ask_for_html(request, is_repeat=True)).value_or(reply)
        if again.status < 400 or again.status != reply.status >= 400:
            reply = again
    is_public = not target.allow_networks or all(map(is_public_address, target.addresses))
    response = Response(target.url, reply.without(request.secrets), is_public)
    return (yield from check_status(response, settings.converter))


def size(response: Response) -> Outcome[Response]:
    """Refuse a body over the limit, which a host's own `get` handler may not have kept to."""
    return check_size(len(response.reply.body)).map(lambda _: response)


def to_page(formats: Pipeline[Body, Document], response: Response) -> Steps[Page]:
    """Convert the body. A page that only sends its visitor elsewhere is a redirect."""
    url, reply = str(response.url.without_fragment()), response.reply
    body = body_of(reply.body, reply.headers.get("content-type", ""), url)
    outcome = yield from read_body(formats, body)
    if isinstance(outcome, Failure) and not isinstance(outcome.failure(), Redirect):
        return Failure(evolve(outcome.failure(), url=url))
    return outcome.bind(partial(_page_or_redirect, response))


def _page_or_redirect(response: Response, document: Document) -> Outcome[Page]:
    url, is_private = response.url.without_fragment(), response.reply.is_private
    location = _refresh_header(response, document) or document.refresh
    if location is None:
        document = _with_header_links(response, document)
        notes = (*document.notes, *_missing_parts(response, document.markdown))
        document = evolve(document, notes=notes)
        return Success(Page(url, document, is_private=is_private))
    return Failure(Redirect(source=url, location=location, is_private=is_private))


def _with_header_links(response: Response, document: Document) -> Document:
    """The document with the next page, the Markdown form and the llms.txt that `Link` names."""
    own, named = response.url.without_fragment(), dict[str, Url]()
    for target, relation, media_type in header_links(response.reply.headers.get("link", "")):
        role = "markdown" if relation == "alternate" and "markdown" in media_type else relation
        if role in ("next", "markdown", "describedby") and role not in named:
            url = normalize_url(browser_href(quoted_location(target), str(own)) or "").value_or(own)
            named |= {role: url} if url.without_fragment() != own else {}
    if (following := named.pop("next", None)) and not document.next_url:
        next_url = str(following) if site(following) == site(own) else None
        document = evolve(document, next_url=next_url, notes=(*document.notes, _HAS_NEXT))
    resources = (Link(str(url), role) for role, url in named.items())
    return evolve(document, resources=(*document.resources, *resources))


def _missing_parts(response: Response, text: str) -> Iterator[str]:
    """A note if the reply is only a range, and one if a page's Markdown has an empty MDX tag."""
    sent, total = range_sent(response.reply)
    if 0 < sent < total:
        yield Message(Topic.INCOMPLETE, f"The server sent only a part: {sent:,} of {total:,}.")
    is_file = response.url.canonical_path.endswith((".md", ".mdx"))
    spans = outside_fences(text) if is_markdown(response.reply) and not is_file else ()
    if any(_EMPTY_COMPONENT.search(text, *span) for span in spans):
        yield _HOLLOW


def _refresh_header(response: Response, document: Document) -> str | None:
    """The target of a `Refresh` header. Like the `meta` form, it counts only on a stub."""
    header = response.reply.headers.get("refresh")
    target = header and len(document.markdown) < _STUB_CHARS and refresh_target(header)
    url = str(response.url.without_fragment())
    location = browser_href(quoted_location(target), url) if target else None
    return location if location and location.startswith("http") and location != url else None
