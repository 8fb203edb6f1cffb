"""Why a page has next to no text: a redirect, a bot wall, a shell for scripts, or nothing at all.

Each test looks at a bounded part of the page.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from attrs import evolve

from webstages.policies.message import Message, Topic
from webstages.policies.patterns import regex
from webstages.policies.url import browser_href
from webstages.stages.convert.html.engines.element import Element, contains, part_of
from webstages.stages.convert.html.read.tree import leaves, text_of
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Document

_WALL_CHARS, _WORDY_WALL_CHARS = 600, 20_000
_SHELL_CHARS = 1200
_ADVICE = "Try another source, or ask the operator to switch on the setting `browser`."
_SHELL = (
    "The page looks like a JavaScript shell: scripts, which are not run, would load its content. "
    + _ADVICE
)
_FRAMED = f"The page's content seems to be in a frame, which is not loaded. {_ADVICE}"

_REFRESH = regex(r"""(?i)\s*+[\d.]++(?=[;,\s])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+["']?+([^"']*+)""")

_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_SEARCHED_BYTES = 64 * 1024
# A vendor's own element or variable. An article that quotes one has its `<` escaped.
_CHALLENGE = regex(
    rb"""<(?:script|div|form)\s[^<>]{0,200}\bid=["']?(?:anubis_challenge|cf-browser-verification"""
    rb"""|cf-challenge-running|px-captcha)["'\s>]|<script[^<>]{0,200}>[^<]{0,200}\._cf_chl_opt ?="""
)
_MARKUP = regex(
    rb"<title>just a moment|attention required! \| cloudflare|_cf_chl_opt|cf-browser-verification"
    rb"|captcha-delivery\.com|px-captcha|incapsula incident|anubis_challenge|awswafintegration\."
    rb"|vercel security checkpoint|pardon our interruption|unusual traffic from your"
    rb"|checking your browser|enable javascript and cookies to continue|complete the captcha"
    rb"|are you a robot|not a (?:ro)?bot|verify(?:ing| that)? you are (?:a )?human"
)

_NODES_SEARCHED = 600
_ELEMENTS_SEARCHED = 60
_SNIPPET_CHARS = 2000
_PLACEHOLDER_CHARS = 120
_REQUEST_CHARS = 400
_UNSHOWN_TAGS = frozenset(("noscript", "script", "style", "svg", "template"))
_MEDIA_TAGS = frozenset(("audio", "canvas", "form", "iframe", "input", "video"))
_MOUNT_POINTS = frozenset(
    """___gatsby __docusaurus __next __nuxt app app-root application ember-app q-app rapi-doc
    react-app react-root redoc redoc-container root svelte swagger-ui vue-app""".split()
)
# These also name boxes of no weight, so they count only on a nearly empty page.
_VAGUE_MOUNT = regex(r"(?<![a-z])(?:app|root|main|content|container|view|page|mount|outlet)")
_PROGRAM_TYPE = regex(r"|module|(?:text|application)/(?:x-)?(?:javascript|ecmascript|babel)")
_COUNTER = regex(
    r"google-analytics|googletagmanager|plausible\.io|goatcounter|usefathom|\bdatalayer\b"
    r"|\b(?:analytics|beacon|gtag|matomo|piwik|stats|umami)(?:\.min)?\.js\b"
)
_CHANGES_PAGE = regex(
    r"\b(?:document|location|customElements|import|fetch|XMLHttpRequest|eval|innerHTML|textContent"
    r"|innerText|append|appendChild|insertAdjacentHTML|replaceChildren|attachShadow)\b"
)
_TEMPLATE_GAP = regex(r"\{\{[^{}]{1,80}+\}\}")
_WAITING = regex(
    r"""(?ix)
    \b(?:loading|fetching|starting|initiali[sz]ing)[\w\ ]{0,40}+(?:\.\.\.|…)
    | (?:^\W*+loading|\b(?-i:Loading|LOADING)|\bis\ loading)\W{0,9}+$
    | ^\W*+(?:loading|fetching)\ (?:the|your|data|content|app|application|page)\b[\w\ ]{0,30}+\W?$
    | \b(?:please\ wait|one\ moment|just\ a\ (?:moment|second))(?:\W{0,9}+$|\.\.\.|…|\ while\b)
    | ^\W*+(?:cargando|chargement|caricamento|carregando|wird\ geladen|laden|загрузка
        |加载中|正在加载|読み込み中|로딩\ 중)\W*+$"""
)
_ASKS_FOR_SCRIPTS = regex(
    r"(?i)(?:^|\b(?:please|must|need to|have to) )(?:enable|turn on|activate) javascript\b(?! in)"
    r"|\b(?:please|must|need to) (?:enable|turn on) javascript"
    r"|\b(?:app|application|site|website|page) (?:requires|needs) javascript"
    r"|\bjavascript (?:is required|is disabled|must be enabled)|\bwithout javascript enabled"
)


def with_emptiness(document: Document, blocks: HtmlBlocks) -> Document:
    """The document, with a note and a flag if its page is a redirect, a wall, a shell or blank."""
    if document.refresh:
        return _noted(document, Topic.EMPTY, "The page only sends its visitor on to another URL.")
    body, root, text = blocks.parsed.body, blocks.parsed.root, blocks.scant_text
    chars = blocks.counts.chars
    is_challenge = chars < _WORDY_WALL_CHARS and _CHALLENGE.search(body.data, 0, _SEARCHED_BYTES)
    if is_challenge or (chars < _WALL_CHARS and has_wall_markup(body.data)):
        note = "This looks like a bot wall, not the page that was asked for. Try another source."
        return _noted(evolve(document, is_bot_wall=True), Topic.BOT_WALL, note)
    if chars >= _SHELL_CHARS:
        return document
    if _awaits_scripts(blocks):
        return _noted(evolve(document, is_shell=True), Topic.NEEDS_BROWSER, _SHELL)
    if text is not None and _has_own_frame(root, body.url):
        return _noted(evolve(document, is_shell=True), Topic.NEEDS_BROWSER, _FRAMED)
    if text != "":
        return document
    if contains(root, "iframe", "frame"):
        return _noted(document, Topic.EMPTY, "The page has no visible text outside its frames.")
    return _noted(document, Topic.EMPTY, "The page has no visible text.")


def _awaits_scripts(blocks: HtmlBlocks) -> bool:
    root, text = blocks.parsed.root, blocks.scant_text
    if text and _is_placeholder(text):
        return _has_script(root) or contains(root, "noscript")
    if text == "" and any(_is_placeholder(n.text) for n in islice(_first(root, "noscript"), 1)):
        return True
    has_no_text = text == "" or (text is not None and _is_only_site_links(blocks))
    is_blank = has_no_text and not contains(root, "img", "video", "iframe")
    return _has_script(root) and (is_blank or _has_empty_mount(blocks.parsed, text is not None))


def _is_only_site_links(blocks: HtmlBlocks) -> bool:
    """Whether its only text is a copyright line, and links in a header, a footer or a menu."""
    root = blocks.parsed.root
    edges = {link for edge in _first(root, "header", "footer", "nav") for link in _first(edge, "a")}
    lines = (line for line in leaves(blocks.tree) if 2 * line.links < line.end - line.start)
    is_linked = blocks.counts.link_chars > 0 and all("©" in text_of([line]) for line in lines)
    return is_linked and edges.issuperset(_first(root, "a"))


def _noted(document: Document, kind: Topic, note: str) -> Document:
    return evolve(document, notes=(Message(kind, note), *document.notes))


def refresh_target(content: str) -> str | None:
    """The URL in the value of a `Refresh` header or `meta` element."""
    found = _REFRESH.match(content)
    return (found[1].strip() or None) if found else None


def meta_refresh(root: Element, links: Links, url: str) -> str | None:
    """The other URL that a `meta` element sends a visitor to."""
    for meta in root.iter_elements(("meta",)):
        if (meta.attr("http-equiv") or "").strip().lower() == "refresh":
            location = links.absolute(refresh_target(meta.attr("content") or ""))
            return None if location == url else location
    return None


def has_wall_header(headers: Mapping[str, str]) -> bool:
    return any(name in headers for name in _HEADERS)


def has_wall_markup(body: bytes) -> bool:
    """Whether it reads as a bot check. Only for errors and short pages: articles mention them."""
    return _MARKUP.search(body[:_SEARCHED_BYTES].lower()) is not None


def may_gain_text(root: Element, url: str) -> bool:
    """Whether running the page could change what it says."""
    is_scripted = any(map(_may_write, _scripts(root))) or part_of(root, "body").attr("onload")
    return bool(is_scripted) or _has_own_frame(root, url)


def _has_script(root: Element) -> bool:
    """Whether the page has a program. Data blocks and visitor counters do not count."""
    return next(_scripts(root), None) is not None


def _has_own_frame(root: Element, url: str) -> bool:
    """Whether it has a frame of its own origin, which is the kind that a rendering shows."""
    origin = browser_href("/", url) or "https://unknown.invalid/"
    return any(
        frame.attr("srcdoc")
        or ((to := frame.attr("src")) and (browser_href(to, origin) or "").startswith(origin))
        for frame in _first(root, "iframe", "frame")
    )


def _has_empty_mount(parsed: ParsedHtml, is_nearly_empty: bool) -> bool:
    """Whether a box that an app would fill is empty, or holds only a placeholder."""
    has_prose = contains(parsed.root, "p")

    def is_mount(node: Any) -> bool:
        if type(node) is not parsed.engine.element_type:
            return False
        tag, name = node.tag, (node.attr("id") or "").lower()
        if tag in _MOUNT_POINTS or (name in _MOUNT_POINTS and tag in ("div", "main", "section")):
            return True
        is_vague = tag == "main" or (tag == "div" and _VAGUE_MOUNT.search(name) is not None)
        return is_nearly_empty and (is_vague or ("-" in tag and not has_prose))

    mounts = filter(is_mount, _shown_nodes(parsed, part_of(parsed.root, "body")))
    return any(_is_vacant(parsed, mount) for mount in islice(mounts, _ELEMENTS_SEARCHED))


def _is_placeholder(text: str) -> bool:
    """Whether it says no more than that content is on its way, or needs scripts."""
    text = " ".join(text[: 10 * _REQUEST_CHARS].split())
    is_waiting = len(text) <= _PLACEHOLDER_CHARS and _WAITING.search(text)
    return bool(is_waiting or (len(text) <= _REQUEST_CHARS and _ASKS_FOR_SCRIPTS.search(text)))


def _scripts(root: Element) -> Iterator[Element]:
    for script in _first(root, "script"):
        source = script.attr("src") or script.text
        is_counter = len(source) <= _SNIPPET_CHARS and _COUNTER.search(source.lower())
        if _PROGRAM_TYPE.fullmatch((script.attr("type") or "").strip().lower()) and not is_counter:
            yield script


def _may_write(script: Element) -> bool:
    code = script.text
    return bool(script.attr("src") or len(code) > _SNIPPET_CHARS or _CHANGES_PAGE.search(code))


def _is_vacant(parsed: ParsedHtml, box: Element) -> bool:
    texts, has_image = [], False
    for number, node in enumerate(_shown_nodes(parsed, box), 1):
        tag = node.tag if type(node) is parsed.engine.element_type else None
        if tag in _MEDIA_TAGS or number == _NODES_SEARCHED:
            return False
        has_image = has_image or (tag == "img" and bool(node.attr("alt")))
        if type(node) is parsed.engine.text_type:
            texts.append(node.data[:_SNIPPET_CHARS])
    text = " ".join(texts).strip()
    if _TEMPLATE_GAP.search(text) and not contains(box, "code", "pre"):
        return True
    return _is_placeholder(text) if text else not has_image


def _first(root: Element, *tags: str) -> Iterator[Element]:
    return islice(root.iter_elements(tags), _ELEMENTS_SEARCHED)


def _shown_nodes(parsed: ParsedHtml, element: Element) -> Iterator[Any]:
    """The nodes under an element, outer ones first, since an app is mounted near the top."""

    def nodes() -> Iterator[Any]:
        parents = deque([element])
        while parents:
            for child in parents.popleft():
                if type(child) is parsed.engine.element_type and child.tag not in _UNSHOWN_TAGS:
                    parents.append(child)
                yield child

    return islice(nodes(), _NODES_SEARCHED)
