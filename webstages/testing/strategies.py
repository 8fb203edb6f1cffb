"""Hypothesis strategies. Every host and address in them is a string only, and is never dialled.

Those that others draw from are cached, since building one costs far more than a draw.
"""

import json
from functools import cache
from html import escape
from ipaddress import IPv4Address, ip_address
from typing import Any, get_args

from hypothesis import strategies as st

from webstages.conversion import convert
from webstages.policies import DomainFilter, Target, Url, is_public_address, normalize_url
from webstages.settings import Settings
from webstages.stages.effects import Reply
from webstages.stages.page import Document
from webstages.stages.search.values import Hit
from webstages.stages.values import Mode
from webstages.testing.fake_web import FAKE_KEY, search_reply
from webstages.testing.scenarios import PASSWORD, PATHS, TEXT_BODIES, Ending, SmallWeb

__all__ = [
    "address_spellings",
    "addresses",
    "documents",
    "filters",
    "hits",
    "host_spellings",
    "hosts",
    "html",
    "private_addresses",
    "provider_replies",
    "public_addresses",
    "redirect_chains",
    "refused_urls",
    "settings",
    "small_webs",
    "targets",
    "url_spellings",
    "url_values",
    "urls",
]

_PRIVATE_BLOCKS = (
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
    *("172.16.0.0/12", "192.168.0.0/16", "224.0.0.0/4", "::/127", "::ffff:0:0/96"),
    *("64:ff9b::7f00:0/104", "2002::/16", "fc00::/7", "fe80::/10"),
)
_ENDINGS: tuple[Ending, ...] = ("page", "page", "page", *get_args(Ending))
_WORDS = (
    "alpha",
    "beta",
    "gamma",
    "naïve",
    "日本語",
    "MAX_SIZE",
    "a*b",
    "x<y",
    "[1]",
    "50%",
    "a|b",
)


@cache
def hosts() -> st.SearchStrategy[str]:
    """From few labels, so that subdomains and near misses such as `notexample.com` are common."""
    domains = ("example.com", "example.org", "notexample.com", "xn--bcher-kva.example")
    labels = st.lists(st.sampled_from(("www", "docs", "a")), max_size=2)
    return st.builds(
        lambda below, domain: ".".join([*below, domain]), labels, st.sampled_from(domains)
    )


@st.composite
def host_spellings(draw: st.DrawFn, host: str) -> str:
    """The same name in other letter case, in Unicode, with a final dot or with outer spaces."""
    name = draw(st.sampled_from([host, host.encode().decode("idna")]))
    name = draw(st.sampled_from([name, name.upper(), name.title()]))
    return draw(st.sampled_from(["{}", "{}.", " {} ", "\t{}.\n"])).format(name)


@cache
def public_addresses() -> st.SearchStrategy[str]:
    """Addresses that may be dialled."""
    candidates = st.ip_addresses(v=4) | st.ip_addresses(network="2600::/12")
    return candidates.map(str).filter(is_public_address)


@cache
def private_addresses() -> st.SearchStrategy[str]:
    """Addresses that must be refused."""
    blocks = [st.ip_addresses(network=block) for block in _PRIVATE_BLOCKS]
    return st.one_of(blocks).map(str)


def addresses() -> st.SearchStrategy[str]:
    """Addresses of any kind."""
    return public_addresses() | private_addresses() | st.ip_addresses().map(str)


def address_spellings(address: str) -> st.SearchStrategy[str]:
    """The address as a URL's host: decimal, hex, octal, short, full-width or escaped."""
    parsed = ip_address(address)
    if not isinstance(parsed, IPv4Address):
        groups = [parsed.packed[at : at + 2].hex() for at in range(0, 16, 2)]
        dotted = f"{':'.join(groups[:6])}:{IPv4Address(parsed.packed[12:])}"
        forms = (parsed.compressed, ":".join(groups).upper(), dotted)
        return st.sampled_from([f"[{form}]" for form in forms])
    number, octets = int(parsed), parsed.packed
    return st.sampled_from(
        [
            *(address, f"{address}.", str(number), hex(number), f"0{number:o}"),
            ".".join(f"0{octet:o}" for octet in octets),
            ".".join(f"0X{octet:X}" for octet in octets),
            f"{octets[0]}.{number & 0xFFFFFF}",
            "".join(f"%{ord(sign):02x}" for sign in address),
            "".join(chr(ord(sign) + 0xFEE0) for sign in address),
        ]
    )


def urls(host: st.SearchStrategy[str] | None = None) -> st.SearchStrategy[str]:
    """Valid http(s) URLs without credentials."""
    return st.builds(
        "{}://{}{}{}{}".format,
        st.sampled_from(["https", "http"]),
        hosts() if host is None else host,
        st.sampled_from(["", "", "", ":8443"]),
        st.sampled_from(PATHS),
        st.sampled_from(["", "", "#title"]),
    )


@st.composite
def url_spellings(draw: st.DrawFn, url: str, *, exact: bool = False) -> str:
    """Other ways to type one of `urls()`, all of which give an equal `Url`.

    With `exact`, only those that a browser would also write the same: no final dot on the host,
    escaped letter or doubled slash.
    """
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    if not exact:
        name, colon, port = authority.partition(":")
        if name[-1:].isalpha():
            authority = f"{name}{draw(st.sampled_from(['', '.']))}{colon}{port}"
        if path[:1].isascii() and path[:1].isalnum() and draw(st.booleans()):
            path = f"%{ord(path[0]):02x}{path[1:]}"
        path = draw(st.sampled_from(["", "/"])) + path
    if ":" not in authority:
        authority += draw(st.sampled_from(["", ":443", ":80" if scheme == "http" else ":"]))
    case = draw(st.sampled_from([str.lower, str.upper]))
    slashes = draw(st.sampled_from(["//", "\\\\", "///", "/\t/"]))
    detour = draw(st.sampled_from(["/", "/./", "/x/../", "/x/%2E%2e/"]))
    space = draw(st.sampled_from(["", " ", "\r\n"]))
    return f"{space}{case(scheme)}:{slashes}{case(authority)}{detour}{path}{space}"


def url_values(host: st.SearchStrategy[str] | None = None) -> st.SearchStrategy[Url]:
    """`urls()` as the `Url` that a rule is given."""
    return urls(host).map(lambda text: normalize_url(text).unwrap())


def targets(host: st.SearchStrategy[str] | None = None) -> st.SearchStrategy[Target]:
    """What a stage after `address` is given: a `Url` with its checked addresses."""
    checked = st.lists(public_addresses(), min_size=1, max_size=3).map(tuple)
    return st.builds(Target, url_values(host), checked)


def documents() -> st.SearchStrategy[Document]:
    """What a stage after a format is given, converted from HTML and from each kind of text."""
    bodies = html().map(lambda text: ("text/html", text.encode())) | st.sampled_from(TEXT_BODIES)
    return bodies.map(
        lambda body: convert(body[1], url="https://example.com/", content_type=body[0]).unwrap()
    )


@cache
def refused_urls() -> st.SearchStrategy[str]:
    """URLs that are refused before any look-up."""
    logins = st.sampled_from([f"user:{PASSWORD}@", f":{PASSWORD}@", f"{PASSWORD}@"])
    return st.one_of(
        urls(st.builds(str.__add__, logins, hosts())),
        urls(private_addresses().flatmap(address_spellings)),
        st.sampled_from(["ftp://example.com/", "file:///etc/passwd", "javascript:1", "https://"]),
    )


@st.composite
def redirect_chains(draw: st.DrawFn, host: st.SearchStrategy[str] | None = None) -> tuple[str, ...]:
    """A URL and up to six redirects. Most stay on its host; some leave it, or must be refused."""
    name = draw(hosts() if host is None else host)
    near = st.sampled_from([name, name, f"www.{name.removeprefix('www.')}"])
    chain = [draw(urls(st.just(name)))]
    for step in range(draw(st.integers(0, 6))):
        staying = near.map(f"https://{{}}/{step}".format)
        chain.append(draw(staying if draw(st.integers(0, 4)) < 4 else urls() | refused_urls()))
    return tuple(chain)


def _wrapped(tags: list[str], inner: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
    return st.builds(
        lambda tag, body: f"<{tag}>{body}</{tag.split()[0]}>", st.sampled_from(tags), inner
    )


def _several(part: st.SearchStrategy[str], joiner: str = "") -> st.SearchStrategy[str]:
    return st.lists(part, min_size=1, max_size=3).map(joiner.join)


@cache
def html() -> st.SearchStrategy[str]:
    """Well-formed fragments: text, inline markup, code, lists, quotes, tables and hidden parts."""
    words = st.lists(st.sampled_from(_WORDS), min_size=1, max_size=5).map(" ".join).map(escape)
    marked = _wrapped(["b", "em", "code", "del", "span", 'a href="/x"', "span hidden"], words)
    inline = _several(words | marked, " ")
    code = st.text(" \t\nab`<&*#>-", min_size=1, max_size=20).map(lambda text: f"x{escape(text)}")
    rows = _several(_wrapped(["tr"], _several(_wrapped(["td", "th", "td colspan=2"], inline))))
    leaves = (
        _wrapped(["p", "h2", "h3", "div"], inline)
        | _wrapped(["pre"], code)
        | _wrapped(["table"], rows)
    )
    return st.recursive(
        leaves,
        lambda inner: (
            _wrapped(["div", "section", "blockquote"], _several(inner))
            | _wrapped(["ul", "ol"], _several(_wrapped(["li"], inline | inner)))
        ),
        max_leaves=6,
    )


def filters() -> st.SearchStrategy[DomainFilter]:
    """Allow and block lists that often overlap."""
    entries = st.lists(hosts(), max_size=3, unique=True).map(tuple)
    return st.builds(DomainFilter, entries, entries)


def hits() -> st.SearchStrategy[Hit]:
    """With long snippets, echoed keys, oddly spelt hosts and URLs that are not of the web."""
    odd = urls(
        hosts().flatmap(lambda host: st.sampled_from([host.upper(), f"{host}.", f"x@{host}"]))
    )
    texts = st.sampled_from(["", "A snippet.", "long " * 200, f"Key {FAKE_KEY}", "\x1b[2J"])
    return st.builds(Hit, texts, urls() | odd | st.sampled_from(["", "ftp://example.com/"]), texts)


def provider_replies() -> st.SearchStrategy[Reply]:
    """Results in the shape of each built-in provider, errors, and JSON of any other shape."""
    keys = st.sampled_from(["results", "organic", "web", "url", "link", "title", "detail", "error"])
    anything: st.SearchStrategy[Any] = st.recursive(
        st.none() | st.integers() | st.sampled_from(["domain", FAKE_KEY, "https://example.com/"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
        max_leaves=5,
    )
    bodies = anything.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=8)
    statuses = st.sampled_from([200, 302, 400, 401, 403, 422, 429, 432, 500])
    results = st.lists(hits(), max_size=14).map(search_reply)
    return st.one_of(results, results, st.builds(Reply, statuses, st.just({}), bodies))


def settings() -> st.SearchStrategy[Settings]:
    """Valid settings, with fake keys."""
    return st.builds(
        Settings,
        provider=st.sampled_from(["auto", "tavily", "serper", "brave"]),
        tavily_api_key=st.none() | st.just(FAKE_KEY),
        serper_api_key=st.none() | st.just(FAKE_KEY),
        brave_api_key=st.just(FAKE_KEY),
        max_results=st.integers(1, 10),
        docs_hosts=st.lists(hosts() | hosts().map("*.{}".format), max_size=2),
        converter=st.sampled_from(["fast", "html5lib"]),
        link_urls=st.booleans(),
        main_content=st.booleans(),
        page_chars=st.integers(1, 100_000),
        excerpt_chars=st.integers(1, 100_000),
        llm_input_chars=st.integers(1, 100_000),
        allow_verbatim=st.booleans(),
        on_summary_failure=st.sampled_from(["fail", "excerpts"]),
    )


@st.composite
def small_webs(draw: st.DrawFn, host: st.SearchStrategy[str] | None = None) -> SmallWeb:
    """A URL with its redirects, DNS answers and page, and the options of a fetch of it."""
    url, *redirects = draw(redirect_chains(host))
    name = url.split("/")[2].partition(":")[0]
    answers = st.lists(public_addresses() | private_addresses(), max_size=3).map(tuple)
    named = st.sampled_from([name, f"www.{name}"])
    return SmallWeb(
        draw(url_spellings(url) if draw(st.integers(0, 5)) < 5 else refused_urls()),
        tuple(redirects),
        draw(st.sampled_from(_ENDINGS)),
        draw(st.just("") | html()),
        draw(st.just(()) | st.tuples(st.tuples(named, answers))),
        draw(st.booleans()),
        draw(st.just("auto") | st.sampled_from(list(map(str, Mode)))),
        draw(st.none() | st.integers(200, 100_000)),
        draw(st.booleans()),
        draw(st.sampled_from([None] * len(TEXT_BODIES) * 3 + [*TEXT_BODIES])),
    )
