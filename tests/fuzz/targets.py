"""Fuzz targets. Each takes text, in which `¦` parts the arguments, and asserts what must hold."""

import re
from itertools import count
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from returns.result import Success

from webstages import Settings, convert, excerpt
from webstages.policies import (
    domain_filter,
    is_public_address,
    next_hop,
    normalize_url,
    parse_host,
    printable,
    same_site,
)
from webstages.policies.address import literal_address, parse_address
from webstages.stages.effects import Reply
from webstages.stages.markdown.scan import blocks as find_blocks
from webstages.stages.reading.fragments import find_section
from webstages.stages.reading.outline import outline
from webstages.stages.reading.page import page_end
from webstages.testing import FakeWeb
from webstages.testing.fake_web import FAKE_KEY

KEYS = dict.fromkeys(("tavily_api_key", "serper_api_key", "brave_api_key", "llm_api_key"), FAKE_KEY)
SERVICES = [
    *(
        Settings(provider=name, searxng_url="https://search.example/", **KEYS)
        for name in ("tavily", "serper", "brave", "searxng")
    ),
    *(
        Settings(llm_api=api, llm_url="https://model.example/", **KEYS)
        for api in ("openai", "anthropic")
    ),
]
TABLE_PARTS = {
    "T": "<table>", "t": "</table>", "H": "<thead>", "B": "<tbody>", "F": "<tfoot>", "C": "<caption>",
    "r": "<tr>", "d": "<td>", "h": "<th>", "2": "<td colspan=2>", "3": "<td rowspan=3>",
    "0": "<td rowspan=0>", "4": "<th colspan=4 rowspan=2>", "9": "<td colspan=x rowspan=-1>",
    "p": "<p>", "P": "<pre>", "q": "</pre>", "c": "<code>", "e": "</code>", "b": "<b>", "a": "<a href='/|'>",
    "l": "<ul><li>", "o": "<ol><li>", "Q": "<blockquote>", "D": "<dl><dt>", "E": "<dd>", "1": "<h1>", "n": "<br>",
    **{mark: mark for mark in "|\\`\n *_-#[]():~="},
}  # fmt: skip
GFM = MarkdownIt("commonmark", {"maxNesting": 500}).enable(["table", "strikethrough"])


def arguments(text, number):
    return [*text.split("¦", number - 1), *[""] * number][:number]


def is_plain(text):
    return text.encode() and printable(text) == text


def urls(text):
    typed, location = arguments(text, 2)
    assert parse_address(typed) is not None or not is_public_address(typed)
    outcome = normalize_url(typed)
    if not isinstance(outcome, Success):
        assert is_plain(outcome.failure().message)
        return
    url = outcome.unwrap()
    assert normalize_url(str(url)) == outcome
    # Another parser finds the same host, and an address in any spelling is seen as one.
    other = urlsplit(str(url))
    assert (other.hostname, other.port or 443, other.username) == (
        url.host.strip("[]"),
        url.port or 443,
        None,
    )
    assert (parse_address(url.host) is None) == (literal_address(url) is None)
    hop = next_hop(url, location)
    assert (
        same_site(url, hop.unwrap())
        if isinstance(hop, Success)
        else is_plain(hop.failure().message)
    )


def filters(text):
    allowed, blocked = arguments(text, 2)
    outcome = domain_filter([allowed], [blocked])
    if not isinstance(outcome, Success):
        assert is_plain(outcome.failure().message)
        return
    (allow,), (block,) = outcome.unwrap().allowed, outcome.unwrap().blocked
    assert (parse_host(allow), parse_host(f" {allow.upper()}. ")) == (allow, allow)
    assert outcome.unwrap().permits(allow) == (not f".{allow}".endswith(f".{block}"))
    assert not outcome.unwrap().permits(normalize_url(f"https://{blocked.strip()}/").unwrap().host)


def replies(text):
    head, wait, body = arguments(text, 3)
    settings = SERVICES[ord(head[:1] or "0") % len(SERVICES)]
    status = int(head[1:]) if re.fullmatch("[2-5][0-9][0-9]", head[1:]) else 200
    headers = dict.fromkeys(("retry-after", "x-ratelimit-reset", "x-ratelimit-remaining"), wait)
    echo = "" if settings.provider == "searxng" else FAKE_KEY  # It is sent no key.
    reply = Reply(
        status,
        headers | {"date": "Fri, 25 Dec 2026 12:00:00 GMT"},
        body.replace("¤", echo).encode(),
    )
    web = (
        FakeWeb().page("https://example.com/", "Words. " * 20).endpoint_replies(reply).web(settings)
    )
    outcome = (
        web.fetch("https://example.com/", "Why?")
        if settings.llm_url
        else web.search("words", blocked_domains=["b.com"])
    )
    assert FAKE_KEY not in repr(outcome)
    if not isinstance(outcome, Success):
        assert is_plain(outcome.failure().message)
        assert len(outcome.failure().message) < 600
        assert 0 <= (outcome.failure().retry_after or 0) < float("inf")
    elif settings.llm_url:
        assert outcome.unwrap().text.encode()
    else:
        for hit in outcome.unwrap().hits:
            assert is_plain(hit.title + hit.url + hit.snippet)
            assert not f".{normalize_url(hit.url).unwrap().host}.".endswith((".b.com.", ".b.com.."))


def tables(text):
    """Each letter stands for a tag, and `w` for a new word. A Markdown parser must find every word."""
    numbers = count()
    html = "".join(
        f" w{next(numbers)}w " if part == "w" else TABLE_PARTS.get(part, "") for part in text[:60]
    )
    words = set(re.findall(r"w\d+w", html))
    for converter in ("fast", "html5lib"):
        markdown = (
            convert(f"<table>{html}".encode(), converter=converter, main_content=False)
            .unwrap()
            .markdown
        )
        shown = re.sub(r"<[^<>]*>", " ", GFM.render(markdown))
        assert set(re.findall(r"w\d+w", shown)) == words, (converter, html, markdown)


def blocks(text):
    prompt, markdown = arguments(text, 2)
    size, start = 1 + ord(prompt[:1] or "0") % 256, 0
    spans = [at for block in find_blocks(markdown) for at in (block.start, block.end)]
    assert spans == sorted(spans)
    assert not "".join(
        markdown[a:b] for a, b in zip([0, *spans[1::2]], [*spans[::2], None], strict=True)
    ).strip()
    while start < len(markdown):
        start, before = page_end(markdown, start, size), start
        assert before < start <= before + size
    assert len(outline(markdown, size)[0]) <= size
    section = find_section(markdown, {"a": size}, prompt[1:])
    assert section is None or 0 <= section.start < section.end <= len(markdown)
    found = excerpt(markdown, prompt[1:], size)
    assert len(found) <= size
    lines = found.partition("[Outline of the whole page]")[0].split("\n")
    own = (line for line in lines if not re.match(r"\[(?:Cut at )?offset \d+\]", line))
    assert all(line.strip() in markdown for line in own)


# Where each target starts from. An input that breaks one belongs here too: the suite runs them all.
SEEDS = {
    urls: ["https://user:pass@Example.com:8443/a?b#c¦//www.example.com/", "http://0x7f.1/¦/", "https://[::ffff:1.2.3.4]/¦?a", "bücher.example"],
    filters: ["a.example.com¦Example.COM.", "bücher.example¦1.2.3.4", "xn--bcher-kva.example¦*.a"],
    replies: [
        *(f'{n}200¦¦{{"{key}": [{{"title": "¤", "url": "https://a.com/", "link": "https://a.com/", "content": "\\u00e9"}}]}}' for n, key in ((0, "results"), (1, "organic"), (3, "results"))),
        '2200¦¦{"web": {"results": [{"title": "<b>&amp;", "url": "https://b.com/", "description": "a"}]}}',
        '0429¦Fri, 25 Dec 2026 12:00:01 GMT¦{"detail": {"error": "¤"}}',
        '2429¦1, 20¦{"error": {"code": "RATE_LIMITED", "detail": "a"}}',
        '4200¦¦{"choices": [{"finish_reason": "length", "message": {"content": "\\u00e9 ¤"}}]}',
        '4400¦1.5¦{"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 90, "n_ctx": 40}}',
        '5200¦¦{"content": [{"type": "text", "text": "a"}], "stop_reason": "max_tokens"}',
        '5400¦¦{"error": {"message": "prompt is too long: 900 tokens > 200 maximum"}}',
    ],
    tables: ["Hrhwhw Brdw|2wr3wdcw|e", "r4wdPw\nwqr0wdTrdwdwt", "Cwrdlwdaw"],
    blocks: ["Pbeta¦# One\n\nalpha beta\n\n- term\n\n  ```py\n  beta\n  ```\n\nTwo\n===\n| a | b |\n|---|---|\n| beta | 日本 |\n" * 2],
}  # fmt: skip
