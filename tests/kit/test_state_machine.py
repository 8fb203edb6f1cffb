"""Fetches, clock jumps and changing sites, against models written from the spec alone.

`Fetching` holds one `Web` to the exact answer and requests. `Sharing` holds two on one cache to
what each could have got alone.
"""

import re
import sys
from itertools import product
from typing import NamedTuple

import pytest
from attrs import evolve
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from returns.result import Failure, Success

from tests.browser.support import app
from webstages import Problem, Settings
from webstages.handlers import MemoryCache
from webstages.pipeline import stage
from webstages.policies import Secret, Target, Url
from webstages.stages.browser.effect import PageRequest, Render, Rendering, Usage
from webstages.stages.effects import Reply
from webstages.testing import FakeWeb

HOSTS = ["example.com", "www.example.com", "example.org"]
URLS = st.sampled_from([(host, path) for host in HOSTS for path in "ab"])
ANSWERS = {"public": ["8.8.8.8"], "mixed": ["8.8.8.8", "10.0.0.1"], "none": []}


def text(url):
    return "https://{}/{}".format(*url)


class Fetching(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.fake, self.now, self.cache, self.site = FakeWeb(), 0, {}, {}
        self.web, self.dns = self.fake.web(), {}
        for host in HOSTS:
            self.change_dns(host, "public")
            self.publish((host, "a"), 0)
            self.move((host, "b"), (host, "a"))

    @rule(url=URLS, version=st.integers(0, 9))
    def publish(self, url, version):
        self.site[url] = f"version {version}"
        self.fake.page(text(url), self.site[url])

    @rule(url=URLS, to=URLS)
    def move(self, url, to):
        self.site[url] = to
        self.fake.redirect(text(url), text(to))

    @rule(url=URLS)
    def remove(self, url):
        self.site[url] = None
        self.fake.page(text(url), status=404)

    @rule(host=st.sampled_from(HOSTS), answer=st.sampled_from(list(ANSWERS)))
    def change_dns(self, host, answer):
        self.dns[host] = answer
        self.fake.dns(host, *ANSWERS[answer])

    @rule(seconds=st.sampled_from([1, 450, 899, 900]))
    def wait(self, seconds):
        self.now += seconds
        self.fake.clock.advance(seconds)

    @rule(urls=st.lists(URLS, min_size=1, max_size=4), fresh=st.sampled_from([False, False, True]))
    def fetch(self, urls, fresh):
        for url in urls:
            self.fake.effects.clear()
            outcome = self.web.fetch(text(url), "a", fresh=fresh)
            found = (
                outcome.unwrap().text if isinstance(outcome, Success) else outcome.failure().code
            )
            requests, redirected = [], []
            expected = self.expect(url, fresh, requests, redirected)
            if not expected.startswith("version"):
                self.cache = {
                    key: held for key, held in self.cache.items() if key not in redirected
                }
            assert (found, self.fake.requested) == (expected, requests)

    def expect(self, url, fresh, requests, redirected):
        reply, stored_at = self.cache.get(url, (None, -900))
        if fresh or self.now - stored_at >= 900:
            self.cache.pop(url, None)
            if self.dns[url[0]] != "public":
                return "dns_failure" if self.dns[url[0]] == "none" else "non_public_address"
            requests.append(text(url))
            if (reply := self.site[url]) is None:
                requests.append(text(url))  # Once more, without Markdown.
                return "http_status"
            self.cache[url] = reply, self.now
        if isinstance(reply, str):
            return reply
        redirected.append(url)
        if reply[0].removeprefix("www.") != url[0].removeprefix("www."):
            return "redirect_elsewhere"
        return (
            "too_many_redirects"
            if len(redirected) > 3
            else self.expect(reply, fresh, requests, redirected)
        )


TestFetching = Fetching.TestCase
TestFetching.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=30)


API = ("data.example.net", "price")
PAGES = [(HOSTS[0], "a"), (HOSTS[0], "b"), (HOSTS[1], "a"), (HOSTS[2], "a")]
PROSE = "Steep the tea for three minutes, and then pour it into a warm cup. " * 9


class Account(NamedTuple):
    """What a host may set otherwise for each of its accounts."""

    browser: bool = True
    blocks: str = ""
    own_rule_blocks: str = ""
    reaches_private: bool = False
    drops_extra: bool = False
    member: str = ""
    namespace: str | None = None


# Accounts that differ in one thing are the likeliest to be taken for each other.
CHANGES = st.sampled_from(
    [
        *({name: host} for name in ("blocks", "own_rule_blocks") for host in (API[0], HOSTS[1])),
        *({"browser": False}, {"reaches_private": True}, {"drops_extra": True}, {}),
        *({"member": name, "namespace": own} for name in ("ann", "bob") for own in (name, None)),
    ]
)


def article(*facts):
    """A page in which each word that tells where it came from starts with `fact`."""
    words = " ".join(f"fact{fact}" for fact in facts if fact)
    return (
        f"<nav><a href=/a>factmenu</a> <a href=/b>Shop</a></nav><main><p>{words} {PROSE}</p>"
        "<p class=extra>And factextra is one more thing to say of it.</p></main>"
    )


def render(effect, deadline, start):
    """A browser, for an app that shows its own reply, its route and what the API says."""
    shell = effect.decide(PageRequest(effect.url, is_top=True), Usage()).body.decode()
    price = getattr(start(effect.load(PageRequest(text(API)))).result(), "body", b"").decode()
    route = effect.url.partition("#/")[2]
    return Success(Rendering(article(*re.findall("<!--(.*?)-->", shell), route, price)))


def own_stages(account):
    """Closures, so that the two accounts' stages have one name and one origin."""

    def rule(url: Url):
        is_blocked = url.host == account.own_rule_blocks
        return Failure(Problem("blocked_by_policy", "No.")) if is_blocked else Success(url)

    def sign(target: Target):
        token = {"Authorization": Secret(f"token-of-{account.member}")}
        return Success(evolve(target, headers=token) if account.member else target)

    return lambda default: default.insert_before("cache", stage("rule", rule)).insert_after(
        "address", stage("sign", sign)
    )


def one_hop(account, url, route, whole_page, site, private):
    """A failure's code, a redirect's target, or the facts on the page, with no cache."""
    if url[0] in (account.blocks, account.own_rule_blocks):
        return "blocked_by_policy"
    if url[0] in private and not account.reaches_private:
        return "non_public_address"
    kind, content = site[url]
    if kind in ("fault", "redirect"):
        return content
    if kind == "price":
        return frozenset([f"price{content}"])
    facts = {str(content), account.member, "menu" * whole_page, "extra" * (not account.drops_extra)}
    if kind == "app":
        # A public page's scripts reach no private network, whatever the operator allows.
        script = account._replace(reaches_private=url[0] in private)
        price = one_hop(script, API, "", False, site, private)
        facts |= {route, *(() if isinstance(price, str) else price)}
    return frozenset(facts - {""} if kind == "article" or account.browser else ())


class Sharing(RuleBasedStateMachine):
    @initialize(common=CHANGES, own=st.tuples(CHANGES, CHANGES), private=st.booleans())
    def open_accounts(self, common, own, private):
        self.fake, self.history = FakeWeb(), []
        self.site = dict(
            zip(
                PAGES,
                [("app", 0), ("redirect", PAGES[2]), ("article", 0), ("article", 1)],
                strict=True,
            )
        )
        self.site[API], self.private = ("price", 0), {HOSTS[1], API[0]} if private else set()
        self.accounts = [Account(**common | change) for change in own]
        cache = MemoryCache(self.fake.clock)
        self.webs = [self.web(account, cache) for account in self.accounts]

    def web(self, account, cache):
        chosen = Settings(
            browser="auto" if account.browser else "off",
            browser_path=sys.executable,
            block_hosts=[account.blocks] if account.blocks else [],
            allow_networks=["10.0.0.0/8"] if account.reaches_private else [],
            drop_selector=".extra" if account.drops_extra else None,
            cache_namespace=account.namespace,
        )
        handlers = {"resolve": self.resolve, "get": self.get, "handlers": {Render: render}}
        return self.fake.web(chosen, cache=cache, fetch_pipeline=own_stages(account), **handlers)

    def teardown(self):
        for web in getattr(self, "webs", ()):
            web.close()

    def resolve(self, effect, deadline):
        return Success(("10.0.0.1" if effect.host in self.private else "8.8.8.8",))

    def get(self, effect, deadline):
        url, token = effect.target.url, effect.all_headers.get("Authorization")
        member = token.reveal().removeprefix("token-of-") if token else ""
        html = {"content-type": "text/html"}
        match self.site[url.host, url.path[1:]]:
            case "fault", "http_status":
                return Success(Reply(404))
            case "fault", code:
                return Failure(Problem(code, "A fault.", retryable=True))
            case "redirect", to:
                return Success(Reply(302, {"location": text(to)}))
            case "price", version:
                return Success(Reply(200, {}, f"price{version}".encode()))
            case "app", version:
                return Success(
                    Reply(200, html, f"{app('')}<!--{version}--><!--{member}-->".encode())
                )
            case _, version:
                return Success(Reply(200, html, article(str(version), member).encode()))

    @rule(url=st.sampled_from([*PAGES, API]), kind=st.sampled_from(["article", "app"]))
    def publish(self, url, kind):
        self.site[url] = "price" if url == API else kind, len(self.history) + 2

    @rule(url=st.sampled_from(PAGES), to=st.sampled_from(PAGES))
    def move(self, url, to):
        self.site[url] = "redirect", to

    @rule(url=st.sampled_from([*PAGES, API]), code=st.sampled_from(["http_status", "timeout"]))
    def fail(self, url, code):
        self.site[url] = "fault", code

    @rule(host=st.sampled_from([*HOSTS, API[0]]))
    def change_dns(self, host):
        self.private = self.private ^ {host}

    @rule(seconds=st.sampled_from([1, 450, 899, 900]))
    def wait(self, seconds):
        self.fake.clock.advance(seconds)

    @rule(
        url=st.sampled_from(PAGES),
        calls=st.lists(
            st.tuples(st.sampled_from(["", "", "x", "y"]), st.booleans(), st.integers(0, 4)),
            min_size=1,
            max_size=2,
        ),
        order=st.permutations([0, 1]),
    )
    def fetch(self, url, calls, order):
        now = self.fake.clock.now()
        self.history.append((now, dict(self.site), self.private))
        for (route, whole_page, chance), who in product(calls, order):
            fresh, asked = chance == 4, text(url) + (route and f"#/{route}")
            outcome = self.webs[who].fetch(asked, "a", fresh=fresh, whole_page=whole_page)
            found = outcome.map(lambda answer: frozenset(re.findall(r"fact(\w+)", answer.text)))
            found = found.lash(lambda problem: Success(problem.code)).unwrap()
            past = [] if fresh else [world for at, *world in self.history if now - at < 900]
            assert found in set(self.alone(self.accounts[who], url, route, whole_page, past))

    def alone(self, account, url, route, whole_page, past, followed=0):
        """Each outcome that the account could get, if each hop may be from a moment in `past`."""
        # What a member loads is never kept. Without a namespace, it may get a page's public form.
        visitor = account._replace(member="")
        past = [] if account.member and account.namespace else past
        kept = {one_hop(visitor, url, route, whole_page, *world) for world in past}
        current = one_hop(account, url, route, whole_page, self.site, self.private)
        for hop in {current, *(hop for hop in kept if not isinstance(hop, str))}:
            if not isinstance(hop, tuple):
                yield hop
            elif hop[0].removeprefix("www.") != url[0].removeprefix("www."):
                yield "redirect_elsewhere"
            elif followed == 3:
                yield "too_many_redirects"
            else:
                yield from self.alone(account, hop, route, whole_page, past, followed + 1)


TestSharing = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the browser.")(
    Sharing.TestCase
)
TestSharing.settings = settings(
    max_examples=settings().max_examples * 3 // 5, stateful_step_count=20
)
