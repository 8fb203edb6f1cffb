"""Every stage of the default pipelines gives the same result twice, and leaves its input alone.

Each stage is run once for real. It is then run again on the same value, with the replies that it
got the first time, and must ask for the same effects and return the same result.
"""

import itertools
from collections.abc import Mapping
from enum import Enum
from functools import partial
from types import ModuleType

import pytest
from attrs import evolve, fields, has
from hypothesis import example, given, settings
from hypothesis import strategies as st
from returns.result import Result, Success

from tests.support import office, pdfs
from webstages import Hit, Mode, Settings
from webstages.pipeline import Compute, Effect, Gather, Wrapper, intercept, run, stage
from webstages.pipeline.effects import Entered, Left
from webstages.pipeline.interception import Reentry
from webstages.stages import fetch_pipeline, search_pipeline
from webstages.testing import FakeWeb, strategies

URL = "https://example.com/"
PROSE = "<p>Steep the tea for three minutes, and then pour it into a warm cup.</p>" * 8
ARTICLE = (
    "<title>Tea</title><nav><a href=/a>Home</a> <a href=/b>Shop</a></nav><main><h1>Tea</h1>"
    f"{PROSE}<dl><dt>-a<dt>--all<dd>All of them.</dl><div class=share><a href=/s>Share</a></div>"
    "<ol><li>Boil<li><pre>pour()</pre></ol><table><tr><th>g<th>ml<tr><td colspan=2>3</table>"
    "<aside class=related><a href=/c>More</a></aside></main><footer>Imprint</footer>"
)
FEED = "<rss version='2.0'><channel><title>Tea</title><item><title>Green</title></item></channel></rss>"
FILES = {
    "convert.pdf": ("application/pdf", pdfs.pdf("Steep the tea.")),
    "convert.docx": ("", office.docx(f"<w:p>{office.run('Steep the tea.')}</w:p>")),
    "convert.xlsx": ("", office.xlsx(f"<row>{office.cell('A1', 3)}</row>")),
    "convert.pptx": ("", office.pptx(office.shape("Steep the tea."))),
    "convert.epub": ("", office.epub(PROSE)),
    **{
        f"convert.{kind}": ("", office.unprepared(kind))
        for kind in ("doc", "xls", "ppt", "rtf", "odt", "ods", "odp")
    },
    "convert.feed": ("application/rss+xml", FEED),
    "convert.text": ("text/markdown", "# Tea\n\nSteep [it](/a).\n"),
}


def snapshot(value, seen=None):
    """A deep copy as plain data, which also shows the fields that `==` and `repr` leave out."""
    seen = {} if seen is None else seen
    if value is None or isinstance(value, str | bytes | int | float | Enum):
        return value
    if isinstance(value, Result):
        return type(value), snapshot(value.lash(Success).unwrap(), seen)
    if isinstance(value, Mapping):
        return snapshot(list(value.items()), seen)
    if isinstance(value, list | tuple):
        return [snapshot(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if type(value).__module__.startswith("turbohtml"):
        return getattr(value, "html", None)
    if id(value) in seen or callable(value) or isinstance(value, ModuleType):
        return type(value)
    seen[id(value)] = value
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    names = [field.name for field in fields(type(value))] if has(type(value)) else slots
    state = {name: getattr(value, name, None) for name in names if name != "__weakref__"}
    return type(value), snapshot(state or getattr(value, "__dict__", {}), seen)


def answering(program, answer):
    """The program, with its pure work done in place and `answer` for its other effects."""

    def each(effect):
        if isinstance(effect, Entered | Left):
            return False
        if isinstance(effect, Compute):
            return effect.work()
        if isinstance(effect, Gather):
            replies = []
            for branch in effect.programs:
                replies.append((yield from branch))
            return replies
        return (yield from answer(effect))

    return intercept(program, Effect, each)


def twice(step, checked, replaying):
    """The stage, held to the property. `replaying` spares a wrapper's stages a third run."""

    def check(*given):
        once = evolve(step, inner=given[0]) if isinstance(step, Wrapper) else step
        value, log = given[-1], []
        if replaying:
            return (yield from once(value))

        def record(effect):
            is_load = isinstance(effect, Reentry)
            reply = yield evolve(effect, in_place=False) if is_load else effect
            log.append((effect, reply))
            return reply

        def replay(effect):
            yield from ()
            asked, reply = log.pop(0)
            assert effect == asked, f"{step.name} asks for something else the second time"
            return reply

        before = snapshot(value)
        first = yield from answering(once(value), record)
        result = snapshot(first)
        assert snapshot(value) == before, f"{step.name} changes its input"
        replaying.append(step)
        second = yield from answering(once(value), replay)
        replaying.pop()
        assert snapshot(second) == result, f"{step.name} gives another result the second time"
        checked.add(step.name)
        return first

    return evolve(step, function=check)


def all_twice(pipeline, checked):
    replaying = []
    for name in pipeline.names:
        pipeline = pipeline.replace(name, twice(pipeline[name], checked, replaying))
    return pipeline


def fetched(fake, checked, mode="auto", options=None, **values):
    with fake.web(Settings(**values), fetch_pipeline=partial(all_twice, checked=checked)) as web:
        return web.fetch(URL, "steep tea", mode, **options or {})


@pytest.mark.parametrize("converter", ["fast", "html5lib"])
@settings(max_examples=8)
@given(strategies.html(), st.booleans())
@example(ARTICLE, False)
def test_on_html(converter, html, whole_page):
    checked, fake = set(), FakeWeb().page(URL, html + ARTICLE)
    values = {"converter": converter, "drop_selector": "footer", "link_urls": whole_page}
    fetched(fake, checked, options={"whole_page": whole_page}, **values).unwrap()
    assert {"html.parse", "html.drop", "html.read", "html.write", "answer"} <= checked


@pytest.mark.parametrize("name", FILES)
def test_on_each_other_format(name):
    checked, (content_type, body) = set(), FILES[name]
    fetched(FakeWeb().page(URL, body, content_type), checked).unwrap()
    assert name in checked


def test_every_format_has_a_body_here():
    formats = {step.name for step in fetch_pipeline(Settings())["convert"].inner.steps}
    assert {name for name in formats if name.startswith("convert.")} == {"convert.html", *FILES}


def test_in_every_mode_and_with_the_optional_stages():
    checked = set()
    values = {"robots": True, "audit_log": True, "block_hosts": ["example.org"]}
    values |= {"keep_selector": "main", "allow_verbatim": True, "images": True}
    for mode in Mode:
        body = pdfs.pdf("Steep the tea.") if mode == Mode.IMAGE else ARTICLE
        fake = FakeWeb().page(URL, body).model("Short.")
        fetched(fake, checked, mode, {"max_chars": 300}, **values).unwrap()
    fetched(FakeWeb().page(URL, FEED, "text/xml"), checked).unwrap()
    others = set(FILES) - {"convert.pdf", "convert.feed"}
    assert set(fetch_pipeline(Settings(**values))) - checked == others


def test_in_a_search():
    checked, fake = set(), FakeWeb().search_results([Hit("Tea", URL, "Steep it. " * 50)])
    with fake.web(
        Settings(tavily_api_key="key"), search_pipeline=partial(all_twice, checked=checked)
    ) as web:
        assert web.search("steep tea", ["example.com"]).unwrap().hits
    assert checked == set(search_pipeline(Settings()))


def test_the_check_sees_a_changed_input_and_a_changed_result():
    count = itertools.count()
    for function, fault in (
        (lambda items: Success(items.append(1)), "changes its input"),
        (lambda items: Success(next(count)), "another result"),
    ):
        with pytest.raises(AssertionError, match=fault):
            run(twice(stage("impure", function), set(), [])([]), {})
