"""Small replies that are built to stall a fetch, or to make it raise.

Each sets up a fake web, and returns the call to measure.
"""

import io
import json
from contextlib import redirect_stdout

from returns.result import Success

from webstages import Settings
from webstages.stages.effects import Reply

URL = "https://example.org/"
MARKS = "a" + "\u0315" * 4000 + "\u0316" * 4000
ENTITY = "&#" + "1" * 5000 + ";"


def page(body, content_type="text/html", fragment="", mode="auto", has_model=False, **settings):
    def prepare(fake):
        fake.page(URL, body(), content_type, status=settings.get("status", 200))
        known = {name: value for name, value in settings.items() if name != "status"}
        # The tests run these too, and a slow machine must not turn one into a timeout.
        web = (fake.model("A summary.") if has_model else fake).web(Settings(timeout=600, **known))
        return lambda: web.fetch(URL + fragment, "a b", mode)

    return prepare


def markdown(body, **options):
    return page(body, "text/markdown", **options)


def feed(item):
    return page(lambda: f"<rss><channel><item>{item()}</item></channel></rss>", "text/xml")


def search(hits, provider="tavily"):
    def prepare(fake):
        body = {"web": {"results": hits()}} if provider == "brave" else {"results": hits()}
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        fake.endpoint_replies(Reply(200, {}, text.encode()))
        web = fake.web(Settings(provider=provider, **{f"{provider}_api_key": "key"}))
        return lambda: web.search("words")

    return prepare


def robots(fake):
    agents = "".join(f"User-agent: a{number}\n" for number in range(2000))
    rules = "".join(f"Disallow: /{number}\n" for number in range(2000))
    web = fake.page(f"{URL}robots.txt", agents + rules).page(URL, "a").web(Settings(robots=True))
    return lambda: web.fetch(URL, "a")


def terminal(fake):
    from webstages.cli.terminal import show

    class Terminal(io.StringIO):
        def isatty(self):
            return True

    table = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|a|\n" * 250 + "\n"

    def call():
        with redirect_stdout(Terminal()):
            return Success(show(table * 10, is_markdown=True))

    return call


def many_ids(fake):
    """One page is measured. The memory is that of fifteen, had the cache kept them."""
    body = "<p>" + "".join(f"<i id={number:x}></i>" for number in range(250_000)) + "a"
    web = fake.web()
    for number in range(14):
        fake.page(f"{URL}{number}", body)
        web.fetch(f"{URL}{number}", "a")
        fake.page(f"{URL}{number}")
    fake.page(URL, body)
    return lambda: web.fetch(URL, "a")


LIGATURES = "\ufdfa" * 290
COSTLY = {
    "meta refresh": page(lambda: "<meta http-equiv=refresh content='0" + " " * 400 + "'>"),
    "charset": page(lambda: "a", "text/html;charset=" + " " * 16000 + ";"),
    "fragment to heading": markdown(lambda: "# a\n\n" * 30000, fragment="#" + "a-" * 3900),
    "heading paths": markdown(lambda: f"# {LIGATURES}\n## {LIGATURES}\n" + "### a\nb\n" * 250000),
    "marks in text": markdown(
        lambda: "```\na" + "\u0315" * 45000 + "\u0316" * 45000 + "\n```\n\n" + "word\n\n" * 9000,
        has_model=True,
    ),
    "marks in links": page(
        lambda: "".join(f"<a href=//{MARKS}{number}.com>a</a>" for number in range(100))
    ),
    "marks in hits": search(lambda: [{"url": f"https://{MARKS}{n}.com/"} for n in range(120)]),
    "class over hidden boxes": page(
        lambda: f"<div class={'a' * 50000}>" + "<div hidden></div>" * 2000
    ),
    "class over code": page(lambda: f"<div class='{'a ' * 30000}'>" + "<pre>a</pre>" * 6000),
    "nested gutters": page(lambda: "<span class=ln>" * 400 + "1" * 10**6 + "a"),
    "feed author": feed(lambda: f"<author>{'a' * 30000}</author>"),
    "feed categories": feed(lambda: "".join(f"<category>{n}</category>" for n in range(19000))),
    "robots.txt": robots,
    "many text blocks": markdown(lambda: "a\n\n" * 3_000_000),
    "many plain blocks": page(lambda: "a\n\n" * 3_000_000, "text/plain"),
    "outline of many": markdown(lambda: "# a\n" * 2_500_000, mode="outline"),
    "tables on a terminal": terminal,
    "html5lib end tag": page(lambda: "<title></" + "a" * 10**6, converter="html5lib"),
    "html5lib attribute": page(lambda: "<p a=" + "=" * 10**6 + ">", converter="html5lib"),
    "empty hits": search(lambda: [{}] * 600_000),
    "costly 404": page(lambda: "<span class=ln>" * 400 + "1" * 10**6 + "a", status=404),
    "many ids, cached": many_ids,
    "entity, html5lib": page(lambda: ENTITY, converter="html5lib"),
    "entity, feed": feed(lambda: f"<title>{ENTITY}</title>"),
    "entity, Brave": search(lambda: [{"title": ENTITY, "url": URL}], "brave"),
    "feed links": feed(lambda: "<links>x</links><link>/x</link>"),
    "feed width": feed(lambda: "<description><width>1</width></description>"),
    "feed chapters": feed(lambda: "<psc:chapters><psc:chapter/></psc:chapters>"),
    "feed detail": feed(lambda: "<title>a</title><title_detail>x</title_detail>"),
}
