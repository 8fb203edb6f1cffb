"""Stages as a newcomer might write them. Each breaks one guarantee, and the default check says which."""

import base64
import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from attrs import evolve
from hypothesis import given
from returns.result import Failure, Success

from webstages import Document, Kind, convert
from webstages.pipeline import stage, wrapper
from webstages.policies import Target, Url, is_public_address
from webstages.stages import Selection, html_rule, map_site_text, reading_mode
from webstages.stages.effects import Get, Load, Response, Send
from webstages.testing import (
    FakeWeb,
    GuaranteeBroken,
    check_fetch_pipeline,
    check_search_pipeline,
    strategies,
)

GATE = "whose host has a model"


def after(name, change):
    return lambda default: default.insert_after(
        name, stage("mine", lambda value: Success(change(value)))
    )


def adding(name, step):
    return lambda default: default.insert_after(name, step)


def on_document(change):
    return after("convert", lambda page: evolve(page, document=change(page.document)))


def without_tracking(url):
    path, _, query = url.path.partition("?")
    pairs = [pair.split("=") for pair in query.split("&") if pair]
    kept = "&".join(f"{key}={value}" for key, value in pairs if not key.startswith("utm_"))
    return evolve(url, path=f"{path}?{kept}" if kept else path)


def one_value_a_key(url):
    for (_value,) in parse_qs(urlsplit(str(url)).query).values():
        pass
    return url


def logging_the_body(response):
    response.reply.body.decode()
    return response


def counting_keys(document):
    if document.markdown.startswith(("{", "[{")):
        json.loads(document.markdown).keys()
    return document


def with_banner(document):
    return Document(f"{'Archived. ' * 10}\n\n{document.markdown}", anchors=dict(document.anchors))


def first_heading(loaded, budget):
    lines = loaded.page.document.markdown.splitlines()
    return Selection(loaded, Kind.PAGE, [line for line in lines if line.startswith("#")][0])  # noqa: RUF015


def pinging(url):
    yield from Send(str(url))
    return Success(url)


def with_token(target):
    replied = yield from Get(target, {"Authorization": "Bearer token"})
    return replied.map(lambda reply: Response(target.url, reply))


def as_data_url(answer):
    return (
        evolve(answer, text=base64.b64encode(answer.image.data).decode())
        if answer.image
        else answer
    )


def previewing(found):
    for hit in found.hits:
        yield from Load(hit.url)
    return Success(found)


def with_pages(results):
    pages = []
    for hit in results.hits:
        pages.append(
            (yield from Load(hit.url)).map(lambda page: page.document.markdown).value_or("")
        )
    return Success(evolve(results, notes=tuple(pages)))


def around(name, function):
    return lambda default: default.replace(name, wrapper("mine", function, default[name]))


def or_the_page(answer, selection):
    found = yield from answer(selection)
    if isinstance(found, Success):
        return found
    return (yield from answer(evolve(selection, kind=Kind.PAGE)))


def retrying(get, target):
    got = yield from get(target)
    return got if isinstance(got, Success) else (yield from get(target))


def preloading(loaded):
    if next_url := loaded.page.document.next_url:
        (yield from Load(next_url)).unwrap()
    return Success(loaded)


def grep(loaded, budget):
    found = re.findall(loaded.request.prompt, loaded.page.document.markdown)
    return Selection(loaded, Kind.EXCERPTS, " ".join(found))


FETCH_MISTAKES = {
    "splits a query at each =": (after("credentials", without_tracking), "raises ValueError"),
    "expects one value a key": (after("credentials", one_value_a_key), "raises ValueError"),
    "decodes the path": (after("credentials", lambda url: evolve(url, path=unquote(url.path))), "raises ValueError"),
    "goes to a mirror": (after("credentials", lambda url: evolve(url, host=f"m.{url.host}")), "leaves the host"),
    "takes every body for UTF-8": (after("get", logging_the_body), "raises UnicodeDecodeError"),
    "expects a Content-Length": (after("get", lambda got: got.reply.headers["content-length"] and got), "raises KeyError"),
    "expects a title": (on_document(lambda d: evolve(d, title=d.title.split()[0])), "raises IndexError"),
    "takes all JSON for an object": (on_document(counting_keys), "raises AttributeError"),
    "copies anchors to a longer text": (on_document(with_banner), "wrong section"),
    "notes the page's first words": (on_document(lambda d: evolve(d, notes=(d.markdown[:30],))), GATE),
    "gives the page if the model fails": (around("answer", or_the_page), GATE),
    "takes the prompt for a pattern": (adding("read.find", reading_mode("grep", "matches", grep)), "raises"),
    "expects the next page to load": (adding("redirects", stage("mine", preloading)), "raises UnwrapFailedError"),
    "expects IPv4": (after("address", lambda t: int(t.addresses[0].split(".")[0]) and t), "raises ValueError"),
    "expects a dot in a host": (after("credentials", lambda url: url.host.split(".")[-2] and url), "raises IndexError"),
    "forgets a tuple's comma": (after("answer", lambda a: evolve(a, notes="Checked.")), "must be a tuple"),
    "appends a footer": (after("answer", lambda a: evolve(a, text=a.text + "\n\nFetched by Acme Corp.")), "answer's length"),
    "gives a picture as a data URL": (after("answer", as_data_url), "picture's bytes"),
    "fails with a string": (adding("credentials", stage("mine", lambda _: Failure("No."))), "other than a Problem"),
    "pings the site first": (adding("credentials", stage("mine", pinging)), "through Send"),
    "sends a plain token": (lambda default: default.replace("get", stage("get", with_token)), "sends credentials"),
    "has a mode that expects a heading": (adding("read.find", reading_mode("first", "its first heading", first_heading)), "raises IndexError"),
    "has a rule that expects an attribute": (adding("html.parse", html_rule("dots", "td > span.dot[title]", lambda e: e.attr("data-state").upper())), "raises AttributeError"),
    "has a rule that expects a number": (adding("html.parse", html_rule("cents", "dt + .cents", lambda e: f"{int(e.text() or 0) / 100}")), "raises ValueError"),
}  # fmt: skip
SEARCH_MISTAKES = {
    "previews hits before the filter": (adding("provider", stage("mine", previewing)), "reads a page"),
    "attaches the hits' pages": (adding("search.read", stage("mine", with_pages)), GATE),
    "puts the title before the snippet": (after("clamp_snippets", lambda r: evolve(r, hits=tuple(evolve(h, snippet=f"{h.title}: {h.snippet}") for h in r.hits))), "snippet's length"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("edit", "guarantee"), FETCH_MISTAKES.values(), ids=list(FETCH_MISTAKES))
def test_a_mistake_in_a_fetch_stage_is_caught(edit, guarantee):
    with pytest.raises(GuaranteeBroken, match=guarantee):
        check_fetch_pipeline(edit)


@pytest.mark.slow
def test_sound_stages_pass():
    def edit(default):
        banner = on_document(lambda d: evolve(d, markdown=f"Archived.\n\n{d.markdown}"))
        return map_site_text(
            banner(default).replace("get", wrapper("retry", retrying, default["get"])), str.upper
        )

    assert check_fetch_pipeline(edit, examples=10) is None


@pytest.mark.parametrize(("edit", "guarantee"), SEARCH_MISTAKES.values(), ids=list(SEARCH_MISTAKES))
def test_a_mistake_in_a_search_stage_is_caught(edit, guarantee):
    with pytest.raises(GuaranteeBroken, match=guarantee):
        check_search_pipeline(edit)


@pytest.mark.parametrize("banner", ["Archived.\n\n", "# Archived\n\n" + "Old. " * 5 + "\n\n"])
def test_where_a_stage_moved_the_text_headings_stand_in_for_anchors(banner):
    url = "https://example.com/"
    fake = FakeWeb().page(
        url, "<h1 id=tea>Tea</h1><p>Leaves.<h1 id=pots>Pots</h1><p>Clay.<h1 id=x>Cups</h1><p>Small."
    )
    web = fake.web(fetch_pipeline=on_document(lambda d: evolve(d, markdown=banner + d.markdown)))
    for name, text in (("tea", "# Tea\n\nLeaves."), ("pots", "# Pots\n\nClay.")):
        assert web.fetch(f"{url}#{name}", "zzz", mode="section").unwrap().text.strip() == text
    assert "no section" in " ".join(web.fetch(f"{url}#x", "zzz", mode="section").unwrap().notes)


def test_an_anchor_holds_while_the_text_up_to_it_is_unchanged():
    document = convert(b"<h1 id=a>Tea</h1><p>Leaves.<h1 id=b>Pots</h1><p>Clay.").unwrap()
    assert evolve(document, markdown=document.markdown + "\n\nMore.").anchors == document.anchors
    assert evolve(document, markdown=document.markdown.replace("Leaves", "*")).anchors == {"a": 0}
    pages = Document("One\nTwo\nThree", anchors={"page=1": 0, "page=2": 4, "page=3": 8})
    assert evolve(pages, markdown="One\nTwo, longer\nThree").anchors == {}


@given(strategies.url_values(), strategies.targets(), strategies.documents())
def test_strategies_give_values_that_a_stage_takes(url, target, document):
    assert (type(url), type(target), type(document)) == (Url, Target, Document)
    assert all(map(is_public_address, target.addresses))
