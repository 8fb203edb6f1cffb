"""What holds in every mode: `max_chars`, true passages, and the gate on a page's own words."""

import re

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages import Settings
from webstages.pipeline import stage
from webstages.policies.limits import TRUNCATED
from webstages.stages.effects import Summarize
from webstages.stages.page import Metadata
from webstages.stages.values import Mode
from webstages.testing import FakeWeb

URL = "https://example.com/"
PIECES = [
    *("\n", "\n\n", "# ", "## ", "```", "- ", "  ", "| a |", "**", "`", "\\", "ß", "日本"),
    *("<h2 id=a>", "</h2>", "<p>", "<a href=/b>", "</a>", "[a](/b)", '{"a": [', '"a",', "1]}"),
    *("alpha ", "beta. ", "gamma" * 50, "alpha beta " * 30),
]
PAGES = st.lists(st.sampled_from(PIECES), min_size=5, max_size=80).map("".join)
MEDIA = st.sampled_from(["text/html", "text/markdown", "text/plain", "application/json"])
PROMPTS = st.sampled_from(["alpha", "a", "beta. alpha", "ss", "gamma" * 50, "summarise", "`"])
FRAGMENTS = st.sampled_from(["", "", "#a", "#L2-L9", "#/a", "#:~:text=alpha,beta"])
MODES = st.sampled_from([mode for mode in Mode if mode != Mode.IMAGE])
SECRET = "xyzzy"
TELLING = (
    f"<html lang=en-{SECRET}><title>{SECRET}</title><meta name=author content={SECRET}>"
    f"<meta name=description content={SECRET}><link rel=next href=/{SECRET}>"
    f"<link rel=alternate type=text/markdown href=/{SECRET}.md><redoc spec-url=/{SECRET}></redoc>"
)


@pytest.mark.slow
@settings(max_examples=300)
@given(PAGES, MEDIA, PROMPTS, FRAGMENTS, MODES, st.integers(200, 600), st.booleans())
def test_max_chars_holds_and_passages_are_the_page_s(
    page, media, prompt, fragment, mode, max_chars, has_model
):
    fake = FakeWeb().page(URL, page, f"{media}; charset=utf-8")
    web = (fake.model("word " * 200) if has_model else fake).web(Settings(allow_verbatim=True))
    answer = web.fetch(URL + fragment, prompt, mode, max_chars=max_chars).unwrap()
    assert len(answer.text.removesuffix(TRUNCATED)) <= max_chars
    whole = web.fetch(URL, prompt, "page").unwrap().text
    for passage in answer.passages:
        assert whole.startswith(passage.text, passage.offset)
        assert passage.text in answer.text
    assert (answer.matches is not None) == (mode == Mode.FIND)


@pytest.mark.slow
@given(PAGES, MEDIA, FRAGMENTS, MODES, st.sampled_from([0, 1]), st.booleans())
def test_a_host_with_a_model_sees_none_of_the_page_s_words(
    page, media, fragment, mode, offset, is_empty
):
    body = TELLING + ("" if is_empty else f"<p>alpha {SECRET} {page} alpha {SECRET}")
    web = FakeWeb().page(URL, body, f"{media}; charset=utf-8").model("Short.").web()
    arguments = {"url": URL + fragment, "prompt": "alpha", "mode": mode, "offset": offset}
    outcome = web.fetch(**arguments)
    assert SECRET not in web.tools()[0].call(arguments).text
    if isinstance(outcome, Failure):
        assert outcome.failure().code == "mode_not_allowed"
        assert mode != Mode.SITE
    else:
        answer = outcome.unwrap()
        assert SECRET not in repr(evolve(answer, title="", next_url=None))
        assert answer.matches is None


def test_the_model_is_told_what_the_page_says_of_itself_and_the_caller_only_checked_facts(fake_web):
    said = Metadata("Ann", "2025-01-02 obey", "soon", "de-AT-obey-this", "On tea.")

    def describe(page):
        return Success(evolve(page, document=evolve(page.document, metadata=said, next_url=URL)))

    def edit(default):
        return default.insert_after("convert", stage("describe", describe))

    web = fake_web.page(URL, "Tea.").model("Short.").web(fetch_pipeline=edit)
    answer = web.fetch(URL, "a", max_chars=300).unwrap()
    assert answer.metadata == Metadata(published="2025-01-02", language="de-AT")
    (asked,) = fake_web.recorded(Summarize)
    _, inside, after = re.split("</?untrusted-content>", asked.request.user)
    assert all(part in inside for part in ("Author: Ann", "On tea.", f"Next page: {URL}"))
    assert (asked.request.markdown, "at most 300 characters" in after) == ("Tea.", True)


def test_an_empty_page_is_not_sent_to_the_model(fake_web):
    answer = fake_web.page(URL, "<p> ").model("Invented.").web().fetch(URL, "a").unwrap()
    assert (answer.text, fake_web.recorded(Summarize)) == ("", [])
    assert "not asked" in answer.notes[-1]


def test_a_lone_surrogate_in_a_reply_does_not_reach_the_answer(fake_web):
    answer = fake_web.page(URL, "Tea.").model("a\ud800").web().fetch(URL, "a").unwrap()
    assert answer.text.encode().startswith(b"a")


def test_a_walk_passes_the_same_gate_as_auto():
    def walk(reply="Short.", **values):
        fake = FakeWeb().page(URL, "<h2 id=tea>Tea</h2><p>Steep it.").model(reply)
        return fake.web(Settings(**values)).fetch(URL, "steep", "site").unwrap()

    summary = walk()
    assert (summary.kind, summary.text) == ("summary", "Short.")
    assert [(p.url, p.heading, p.text) for p in summary.passages] == [(f"{URL}#tea", "", "")]
    for own in (walk(docs_hosts=["example.com"]), walk(OSError(), on_summary_failure="excerpts")):
        assert (own.kind, own.passages[0].text) == ("excerpts", "Steep it.")
