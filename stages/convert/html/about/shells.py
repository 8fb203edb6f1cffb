"""Signs that scripts or frames would bring a page's content. Each looks at a bounded part."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from webstages.policies.url import browser_href
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.engines.parts import part_of
from webstages.stages.convert.html.values import ParsedHtml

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
_VAGUE_MOUNT = re.compile(r"(?<![a-z])(?:app|root|main|content|container|view|page|mount|outlet)")
_PROGRAM_TYPE = re.compile(r"|module|(?:text|application)/(?:x-)?(?:javascript|ecmascript|babel)")
_COUNTER = re.compile(
    r"google-analytics|googletagmanager|plausible\.io|goatcounter|usefathom|\bdatalayer\b"
    r"|\b(?:analytics|beacon|gtag|matomo|piwik|stats|umami)(?:\.min)?\.js\b"
)
_CHANGES_PAGE = re.compile(
    r"\b(?:document|location|customElements|import|fetch|XMLHttpRequest|eval|innerHTML|textContent"
    r"|innerText|append|appendChild|insertAdjacentHTML|replaceChildren|attachShadow)\b"
)
_TEMPLATE_GAP = re.compile(r"\{\{[^{}]{1,80}+\}\}")
_WAITING = re.compile(
    r"""(?ix)
    \b(?:loading|fetching|starting|initiali[sz]ing)[\w\ ]{0,40}+(?:\.\.\.|…)
    | (?:^\W*+loading|\b(?-i:Loading|LOADING)|\bis\ loading)\W{0,9}+$
    | ^\W*+(?:loading|fetching)\ (?:the|your|data|content|app|application|page)\b[\w\ ]{0,30}+\W?$
    | \b(?:please\ wait|one\ moment|just\ a\ (?:moment|second))(?:\W{0,9}+$|\.\.\.|…|\ while\b)
    | ^\W*+(?:cargando|chargement|caricamento|carregando|wird\ geladen|laden|загрузка
        |加载中|正在加载|読み込み中|로딩\ 중)\W*+$"""
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?i)(?:^|\b(?:please|must|need to|have to) )(?:enable|turn on|activate) javascript\b(?! in)"
    r"|\b(?:please|must|need to) (?:enable|turn on) javascript"
    r"|\b(?:app|application|site|website|page) (?:requires|needs) javascript"
    r"|\bjavascript (?:is required|is disabled|must be enabled)|\bwithout javascript enabled"
)


def may_gain_text(root: Element, url: str) -> bool:
    """Whether running the page could change what it says."""
    is_scripted = any(map(_may_write, _scripts(root))) or part_of(root, "body").attr("onload")
    return bool(is_scripted) or has_own_frame(root, url)


def has_script(root: Element) -> bool:
    """Data blocks and visitor counters do not count."""
    return next(_scripts(root), None) is not None


def has_own_frame(root: Element, url: str) -> bool:
    """Whether it has a frame of its own origin, which is the kind that a rendering shows."""
    origin = browser_href("/", url) or "https://unknown.invalid/"
    return any(
        frame.attr("srcdoc")
        or ((to := frame.attr("src")) and (browser_href(to, origin) or "").startswith(origin))
        for frame in _first(root, "iframe", "frame")
    )


def has_empty_mount(parsed: ParsedHtml, is_nearly_empty: bool) -> bool:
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


def is_placeholder(text: str) -> bool:
    """Whether it says no more than that content is on its way, or needs scripts."""
    text = " ".join(text[: 10 * _REQUEST_CHARS].split())
    is_waiting = len(text) <= _PLACEHOLDER_CHARS and _WAITING.search(text)
    return bool(is_waiting or (len(text) <= _REQUEST_CHARS and _ASKS_FOR_SCRIPTS.search(text)))


def asks_for_scripts(root: Element) -> bool:
    notice = next(root.iter_elements(("noscript",)), None)
    return notice is not None and is_placeholder(notice.text)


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
    return is_placeholder(text) if text else not has_image


def _first(root: Element, *tags: str) -> Iterator[Element]:
    return islice(root.iter_elements(tags), _ELEMENTS_SEARCHED)


def _shown_nodes(parsed: ParsedHtml, element: Element) -> Iterator[Any]:
    """The outer ones first, since an app is mounted near the top of the tree."""

    def nodes() -> Iterator[Any]:
        parents = deque([element])
        while parents:
            for child in parents.popleft():
                if type(child) is parsed.engine.element_type and child.tag not in _UNSHOWN_TAGS:
                    parents.append(child)
                yield child

    return islice(nodes(), _NODES_SEARCHED)
