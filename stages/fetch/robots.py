"""Optional: obey robots.txt (RFC 9309). It shows a stage that runs a pipeline of its own."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Compute, Pipeline, Program, Stage, checkpoint, stage, wrapper
from webstages.policies import Code, Outcome, Problem, Steps, Target, Url, credentials, parse_url
from webstages.policies.limits import KB, MAX_URL_CHARS
from webstages.policies.message import Message, Topic
from webstages.policies.patterns import regex
from webstages.policies.url import browser_href
from webstages.stages.convert.decoding import decode_text
from webstages.stages.effects import Note, Reply, Response
from webstages.stages.fetch.cache import cache
from webstages.stages.fetch.load import LoadOptions, address, get, size
from webstages.stages.fetch.redirects import redirects
from webstages.stages.fetch.status import as_html
from webstages.stages.options import OwnOptions, with_defaults
from webstages.stages.page import Document, Page
from webstages.stages.values import FetchRequest, Loaded

if TYPE_CHECKING:
    from protego import Protego


MAX_RULES_BYTES = 500 * KB  # What the RFC asks a reader to parse.
_MAX_SCANNED_CHARS = 50_000_000  # Each rule with a wildcard may read the whole path.
_KEPT_PARSED = 4
_OUT_OF_REACH = (Code.REDIRECT_ELSEWHERE, Code.TOO_MANY_REDIRECTS)
_UNREAD = Message(
    Topic.NOT_APPLIED,
    "The site's robots.txt redirects to another host, or too often, so its rules were not read "
    "and none were applied.",
)
# Like other crawlers, this forgives a missing colon and the usual misspellings.
_LINE = regex(
    r"(?i)(?:(?P<agent>user[ -]?agent)|(?P<sitemap>site-?maps?)|(?P<host>host)|(?P<allow>allow)"
    r"|(?P<disallow>diss?all?ow|diasllow|disallaw)|crawl-delay|[\w-]++(?=\s*+:))"
    r"(?:\s*+:|\s|$)"
)
_BROWSER_PARTS = regex(
    r"\([^()]*+\)|(?<!\S)(?:Mozilla|AppleWebKit|Gecko|Version|Chrome|Firefox|Mobile|Safari|Edg)"
    r"(?:/\S*+|(?!\S))"
)
_SITEMAP = "Sitemap: "
_MAX_SITEMAPS = 100


def robots(settings: LoadOptions | OwnOptions) -> Stage:
    """A stage for before `cache`. The file passes the same guards and cache as any page."""
    load, parsed = _loader(with_defaults(settings, LoadOptions)), lru_cache(_KEPT_PARSED)(_parsed)

    def check_robots(url: Url) -> Steps[Url]:
        loaded = yield from load(_rules_url(url))
        if isinstance(loaded, Failure):
            problem = loaded.failure()
            message = "The site's robots.txt, which must be read first, failed to load. "
            return Failure(evolve(problem, message=message + problem.message))
        rules = loaded.unwrap().document
        for note in rules.notes:
            yield from Note(note)
        judge = partial(_check_path, parsed, rules.markdown, url)
        verdict: Outcome[Url] = yield from Compute(judge, "robots")
        return verdict

    return stage("robots", check_robots)


def robots_sitemaps(settings: LoadOptions, url: Url) -> Program[tuple[str, ...]]:
    """The sitemaps that the robots.txt of this URL's site names, which may be on any host.

    It shares the `robots` stage's cache entry, so after that stage it makes no request.
    """
    loaded = yield from _loader(settings)(_rules_url(url))
    rules = loaded.map(lambda page: page.document.markdown).value_or("")
    head = rules.partition("\nUser-agent: *")[0].splitlines()  # As `own_rules` wrote it.
    lines = [line.removeprefix(_SITEMAP) for line in head if line.startswith(_SITEMAP)]
    base = str(_rules_url(url))

    def absolute() -> tuple[str, ...]:
        found = (browser_href(line, base) for line in lines if len(line) <= MAX_URL_CHARS)
        return tuple(href for href in found if href and href.startswith(("https:", "http:")))

    return (yield from Compute(absolute, "robots")) if lines else ()


def _rules_url(url: Url) -> Url:
    return Url(url.host, url.port, "/robots.txt")


def _loader(settings: LoadOptions) -> Pipeline[Url, Page]:
    """The pipeline that loads a robots.txt, without the user's rules, which must not hide it.

    The cache is outermost, so that a file which is out of reach is asked for once too.
    """
    networks = settings.allow_networks
    hops = wrapper(
        "redirects",
        partial(redirects, networks),
        stage("normalize", parse_url),
        stage("credentials", credentials),
        stage("address", partial(address, networks)),
        stage("robots_get", partial(_get_rules, settings)),
        stage("size", size),
        stage("robots_text", partial(_as_rules, settings.user_agent), heavy=True),
    )
    file = wrapper("robots.file", _rules_file, hops)
    return Pipeline(wrapper("cache", partial(cache, settings.cache_scope, networks), file))


def _rules_file(load: Pipeline[FetchRequest, Loaded], url: Url) -> Steps[Page]:
    outcome = yield from load(FetchRequest(str(url), "robots.txt"))
    if isinstance(outcome, Failure) and outcome.failure().code in _OUT_OF_REACH:
        return Success(Page(url, Document("", notes=(_UNREAD,))))
    return outcome.map(lambda loaded: loaded.page)


def _get_rules(settings: LoadOptions, target: Target) -> Steps[Response]:
    """Get the file. A 4xx means no rules, and becomes an empty file so that it is cached too."""
    outcome = yield from as_html(get(settings, target))
    if isinstance(outcome, Failure):
        problem = outcome.failure()
        if 400 <= (problem.status or 0) < 500 and not problem.retryable:
            return Success(Response(target.url, Reply(200)))
    return outcome


def _as_rules(user_agent: str, response: Response) -> Outcome[Page]:
    body = response.reply.body
    text = decode_text(body[:MAX_RULES_BYTES], "utf-8")
    if len(body) > MAX_RULES_BYTES:  # Half a rule would cover more than the whole one does.
        text = text[: max(text.rfind("\n"), text.rfind("\r"), 0)]
    document = Document(own_rules(text, user_agent))
    return Success(Page(response.url, document, is_private=response.reply.is_private))


def _parsed(rules: str) -> "Protego":
    from protego import Protego  # Only hosts that obey robots.txt pay for this import.

    return Protego.parse(rules)


def _check_path(parsed: Callable[[str], "Protego"], rules: str, url: Url) -> Outcome[Url]:
    if rules.count("*") * len(url.path) > _MAX_SCANNED_CHARS:
        message = "The site's robots.txt has too many wildcards to check so long a URL."
    elif parsed(rules).can_fetch(str(url), "*"):
        return Success(url)
    else:
        message = "The site's robots.txt does not allow this page to be read."
    return Failure(Problem(Code.BLOCKED_BY_POLICY, f"{message} Use another source.", url=str(url)))


def own_rules(text: str, user_agent: str) -> str:
    """A robots.txt with the file's sitemaps, and the rules of the reader's closest groups.

    Protego copies each rule to each agent of its group, which is quadratic. So it gets one group.
    """
    rules: dict[str, None] = {}
    sitemaps: dict[str, None] = {}
    best, fit, lists_agents, product = 1, 0, False, _product(user_agent)
    for name, value in _directives(text):
        if name == "agent":
            fit, lists_agents = max(_fit(value, product), fit if lists_agents else 0), True
            if fit > best:
                best, rules = fit, {}
        elif name == "sitemap" and value and len(sitemaps) < _MAX_SITEMAPS:
            sitemaps[_SITEMAP + value] = None
        elif name not in ("sitemap", "host"):
            lists_agents = False
            if name and value and fit == best:
                rules[f"{name}: {value}"] = None
    return "\n".join([*sitemaps, "User-agent: *", *rules])


def _directives(text: str) -> Iterator[tuple[str, str]]:
    """Each as its name, which is empty for one that does not matter here, and its value."""
    for line in filter(None, text.splitlines()):
        checkpoint()
        if found := _LINE.match(line.partition("#")[0].strip()):
            yield found.lastgroup or "", found.string[found.end() :].strip()


def _product(user_agent: str) -> str:
    """The reader's own name, and not that of a browser which it says it is like."""
    named = re.split(r"(?i)compatible;", user_agent)[1:] or [_BROWSER_PARTS.sub(" ", user_agent)]
    return _words(named[0].partition("/")[0]) or _words(user_agent.partition("/")[0])


def _fit(name: str, product: str) -> int:
    """0 for another reader's name, 1 for `*`, and more the longer the name that fits."""
    if name.split()[:1] == ["*"]:
        return 1
    token = _words(name.partition("/")[0])
    return 1 + len(token) if token and f"{product} ".startswith(f"{token} ") else 0


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w-]+", text.lower()))
