import base64
import random

import pytest

from webstages.testing import FakeWeb

U = "https://example.com/docs/a"
NOISE = base64.b64encode(random.Random(1).randbytes(6000)).decode()


def told(body, media_type="text/html", **more):
    tool = FakeWeb().page(U, body, media_type).web().tools()[0]
    return tool.call({"url": U, "prompt": "tea", **more}).text


def test_a_target_is_shown_once_and_none_into_the_page_or_of_a_picture():
    text = told(
        "<p><a href=b>one</a> <a href=b>two</a> <a href=#top>up</a> <a href=a>self</a> "
        "<a href=#/plans>plans</a> <a href=c><img src=p.png alt='A pot'></a> <code>[x](y)</code>"
    )
    assert (
        f"[one](https://example.com/docs/b) two up self [plans]({U}#/plans) "
        "[![A pot]](https://example.com/docs/c) `[x](y)`"
    ) in text


def test_a_markdown_file_s_links_can_be_fetched_as_they_stand():
    text = told("[b](../b) [c][1]\n\n[1]: ./c.md\n", "text/markdown")
    assert "[b](https://example.com/b)" in text
    assert "[1]: https://example.com/docs/c.md" in text


def test_short_links_on_a_long_base_do_not_multiply_the_text():
    url = f"https://example.com/{'a' * 5000}/"
    tool = FakeWeb().page(url, "".join(f"[a]({n})" for n in range(3000)), "text/markdown").web()
    assert len(tool.tools()[0].call({"url": url, "prompt": "a"}).text) < 100_000


def test_code_and_the_list_of_links_stay_as_they_are():
    assert "calls[0](a) calls[1](a)" in told("calls[0](a) calls[1](a)", "text/x-python")
    assert "https://example.com/docs/b" in told("<a href=b>one</a>", mode="links")


def test_a_cache_hit_tells_its_age():
    fake = FakeWeb().page(U, "<p>Tea")
    tool, call = fake.web().tools()[0], {"url": U, "prompt": "tea"}
    assert "cache" not in tool.call(call).text
    fake.clock.advance(300)
    assert "From the cache, 5 minutes old. fresh=true" in tool.call(call).text


@pytest.mark.parametrize("line_end", ["", "\n", "\r\n", "\\n"])
def test_long_base64_is_counted(line_end):
    text = told(line_end.join(NOISE[at : at + 76] for at in range(0, 8000, 76)), "text/plain")
    assert "characters of base64 left out" in text
    assert len(text) < 600


@pytest.mark.parametrize("body", [NOISE[:700], "ACGT" * 2000, "0123456789abcdef" * 500])
def test_keys_genes_and_digests_stay(body):
    assert body in told(body, "text/plain")


def test_colour_codes_go_whole():
    assert "a error: b" in told("a \x1b[1;31merror:\x1b(B\x1b[m \x1b]0;title\ab", "text/plain")
