"""Link targets: absolute, safe between Markdown's parentheses, and no more than a reader needs."""

from functools import partial

from webstages.policies.budget import Budget
from webstages.policies.known_urls import is_route
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.patterns import regex
from webstages.policies.url import browser_href
from webstages.stages.markdown.inline import LinkSpan, replace_links

_FOLLOWABLE = ("https:", "http:", "mailto:", "tel:", "ftp:")
_BALANCED = regex(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_UNSAFE = regex(r"[ <>`|\\]")
# Most links need no parser: they have no dot segments and nothing to encode.
_REST = r"[\w%=&?#:+~,.-]*+"
_SIMPLE = regex(
    rf"""(?ax)(?:(?P<absolute>https://[a-z][a-z0-9.-]*+(?=/)) | (?P<rooted>)(?=/)
          | (?P<fragment>\#{_REST}) | (?P<relative>\w[\w.-]*+(?:[?\#]{_REST})?+))
        (?:/(?![./]){_REST})*+"""
)
_AFTER_NAME = regex(r"(?a)(?<=[\w\])])")
_IS_ADDRESS = regex(r"[/#]|^(?:mailto|tel):|\.(?:html?|md|pdf|php|txt)$")
_STARTS = {"rooted": "/", "fragment": "#", "relative": "."}
_RESOLVING_COST = 200  # In characters of budget, so that a flood of short links runs it down too.


class Links:
    """Resolves the links of one page against its URL or `<base>`, and charges the budget."""

    def __init__(self, url: str, base_href: str | None, budget: Budget) -> None:
        page = browser_href(url.strip())
        base = browser_href(base_href, page) if base_href else None
        usable = base and base.startswith("http") and len(base) <= MAX_URL_CHARS
        self._base = base if usable else page
        self._budget = budget
        self._known: dict[str, str | None] = {}
        self._prefixes: dict[str | None, str] = {"absolute": ""}
        """What each kind of simple link lacks."""
        if self._base and self._base.startswith("http"):
            for kind, start in _STARTS.items():
                self._prefixes[kind] = (self._resolve(start) or "").removesuffix(start)

    def absolute(self, href: str | None) -> str | None:
        """The target to write, or None for one that cannot be followed, such as `javascript:`."""
        if href is None or len(href) > MAX_URL_CHARS:
            return None
        if (simple := _SIMPLE.fullmatch(href)) and simple.lastgroup in self._prefixes:
            target: str | None = self._prefixes[simple.lastgroup] + href
        elif href in self._known:
            target = self._known[href]
        else:
            target = self._known[href] = self._resolve(href)
        self._budget.spend(len(target or ""))
        return target

    def _resolve(self, href: str) -> str | None:
        self._budget.spend(_RESOLVING_COST)
        target = browser_href(href, self._base)
        if target is None and self._base is None:  # With no URL to go by, it stays relative.
            target = " ".join(href.split())
        elif target is None or not target.startswith(_FOLLOWABLE):
            return None
        if not _BALANCED.fullmatch(target):
            target = target.replace("(", "%28").replace(")", "%29")
        return _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", target)


class NoTargets(Links):
    """For `link_urls=False`: links and images are written as their text."""

    def __init__(self, budget: Budget) -> None:
        super().__init__("", None, budget)

    def absolute(self, href: str | None) -> None:
        return None


def with_fewer_urls(
    markdown: str, url: str, *, keeps_images: bool, shown: set[str] | None = None
) -> str:
    """The text of the page at `url`, with each link's target absolute, and shown only once.

    A link into the page itself is left as its words, and a picture as `![its description]`.
    Texts that stand together share `shown`, the targets so far.
    """
    resolver, seen = Links(url, None, Budget()), set() if shown is None else shown
    seen.add(url)
    room = 2 * len(markdown) + MAX_URL_CHARS  # A long base would multiply short, relative links.

    def target_of(link: LinkSpan) -> str | None:
        nonlocal room
        is_inside = link.target.startswith("#") and not is_route(link.target[1:])
        if room < 0 or is_inside or not (target := resolver.absolute(link.target)):
            return None
        address, _, fragment = target.partition("#")
        room -= len(target)
        if target in seen or (address == url.partition("#")[0] and not is_route(fragment)):
            return None
        seen.add(target)
        return target

    def rewritten(text: str, link: LinkSpan) -> str | None:
        # Code that is indented or has lost its fence may hold `calls[0](x)`, or `[&]()`.
        is_glued = link.kind == "definition" or _AFTER_NAME.match(text, link.start)
        if not link.target or (is_glued and not _IS_ADDRESS.search(link.target)):
            return None
        if link.kind == "link":
            words = link.text
            words = replace_links(words, partial(rewritten, words)) if "![" in words else words
            target = target_of(link) if words.strip() else None
            return f"[{words}]({target})" if target else words
        if link.kind == "image":
            target = target_of(link) if keeps_images else None
            return f"![{link.text}]({target})" if target else link.text and f"![{link.text}]"
        if link.kind == "definition":
            label = text[link.start : link.end - len(link.target)]
            return label + (target_of(link) or link.target)
        return None

    return replace_links(markdown, partial(rewritten, markdown))
