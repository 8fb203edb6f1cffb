"""The next part of a text that runs over several pages."""

import re
from itertools import islice
from urllib.parse import urlsplit

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains, parent_tag
from webstages.stages.convert.html.read.bounded_dom import short_text
from webstages.stages.convert.html.values import HtmlBlocks
from webstages.stages.markdown.targets import Links

_MAX_LINKS = 5000
_MAX_TRIES = 500
_MAX_LABEL_CHARS = 30
_PAGE_NUMBER = regex(
    r"(?i)(?:[/?&_,-](?:page|paged|pagina|seite|part|pg)[=/_-]?|[?&]p=|[/_,-])(\d{1,3})(?=(?:/|\.html?)?(?:[?&]|\Z))"
)
_LATER_PART = regex(r"(?i)[/?&](?:page|paged|seite|part|start|offset)[=/-]?\d")
_NEXT = regex(
    r"(?i)[\W_]{0,4}(?:(?:go to )?next|older (?:posts|entries)|weiter|nächste|(?:page )?suivante?|"
    r"(?:página )?siguiente|próxima|volgende|(?:pagina )?successiva|nästa|następna"
    r"|далее|следующая|下一页|次へ|次のページ|다음)"
    r"(?: (?:page|part|seite|página|pagina|страница))?[\W_]{0,4}|[›→>]"
)
_OTHER_POST = regex(r"(?i)post|article|story|entry|beitrag|artikel|product|thread|topic")


def next_url(blocks: HtmlBlocks, links: Links) -> str | None:
    """The URL of the text's next part, on the same host. A blog's next article is none."""
    own = (links.absolute(blocks.parsed.body.url) or "").partition("#")[0]
    name = _file_name(own)
    shown, tries, is_blog = None, 0, False
    for element in islice(blocks.parsed.root.iter_elements(("link", "a")), _MAX_LINKS):
        href, relation = element.attr("href"), element.attr("rel")
        if not href or href[0] == "#":
            continue
        is_declared = relation is not None and "next" in relation.lower().split()
        may_be_paged = href[0] == "?" or "page" in href or "Page" in href or name in href
        if not (is_declared or (may_be_paged and shown is None and element.tag == "a")):
            continue
        if (tries := tries + 1) > _MAX_TRIES:
            break
        if not (is_declared or _has_pager_words(element)):
            continue
        url = (links.absolute(href) or "").partition("#")[0]
        if url == own or not _is_on_site(url, own):
            continue
        if is_declared and (_follows(url, own) or _LATER_PART.search(url)):
            return url
        if is_declared:
            is_blog = is_blog or _is_other_post(element, blocks)
            if not is_blog:
                return url
        elif _is_labelled_next(element, url, own):
            shown = url
    return shown


def _file_name(url: str) -> str:
    """The end of a path, without a page number. Later parts mostly have it too."""
    path = _PAGE_NUMBER.sub("", url.partition("?")[0]).rstrip("/")
    return path.rpartition("/")[2].removesuffix(".html").removesuffix(".htm") or "?"


def _has_pager_words(link: Element) -> bool:
    if contains(link, "a"):  # Nested links would each be read to the end.
        return False
    text = " ".join(link.text[:500].split())
    return len(text) < 4 or _NEXT.match(text) is not None


def _is_on_site(url: str, own: str) -> bool:
    hosts = {urlsplit(each).netloc.removeprefix("www.") for each in (url, own or url)}
    return url.startswith(("https://", "http://")) and len(hosts) == 1


def _follows(url: str, own: str) -> bool:
    """Whether it is the page's own address, with the next number."""
    (stem, number), (own_stem, own_number) = _numbered(url), _numbered(own)
    return (stem, number) == (own_stem, own_number + 1) or (stem, number) == (_stem(own), 2)


def _numbered(url: str) -> tuple[str, int]:
    found = [*_PAGE_NUMBER.finditer(url)]
    if not found:
        return _stem(url), 1
    return _stem(url[: found[-1].start()] + url[found[-1].end() :]), int(found[-1][1])


def _stem(url: str) -> str:
    return re.sub(r"\Ahttps?://(?:www\.)?|\.html?|[/?&]", "", url)


def _is_labelled_next(link: Element, url: str, own: str) -> bool:
    text = short_text(link)
    if text.isdecimal():
        return text == str(_numbered(url)[1]) and _follows(url, own)
    labels = (text, link.attr("aria-label"), link.attr("title"))
    if not any(_NEXT.fullmatch(label.strip()) for label in labels if label):
        return "next" in (link.attr("class") or "").lower() and _follows(url, own)
    return _follows(url, own) or urlsplit(url).path == urlsplit(own).path or "page" in text.lower()


def _is_other_post(link: Element, blocks: HtmlBlocks) -> bool:
    """Whether a `rel=next` link leads to a blog's next post, not to a manual's next chapter."""
    around = link.parent.attr("class") if parent_tag(link) else ""
    names = (link.attr("class"), around, short_text(link)[:_MAX_LABEL_CHARS])
    if _OTHER_POST.search(" ".join(name[:200] for name in names if name)):
        return True
    tags = islice(blocks.parsed.root.iter_elements(("meta", "link")), 100)
    return any(
        tag.attr("property") == "article:published_time" or "/wp-" in (tag.attr("href") or "")
        for tag in tags
    )
