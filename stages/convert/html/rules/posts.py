"""The posts of a thread: where each stands, who wrote it when, and whom it answers.

While the page is read, rules note the boxes that are named as posts, and the names and times in
them. `find_posts` then settles which boxes are posts. A wrong author is worse than none, so only
names that a visitor sees count, and none in a quotation, a sentence or a line about an edit.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from attrs import define

from webstages.policies.patterns import regex
from webstages.policies.text import one_line
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder, Mark, PostBox
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node, leaves, text_of
from webstages.stages.convert.html.read.vocabulary import BLOCK_TAGS, OF_MEMBER, PROFILE_LINK

_POST = hint(
    "post comment comtr message answer reply question",
    r"""(?:post|comment|comtr|message|answer|reply|question)
    (?:[-_]{0,2}(?:bit|box|container|item|node|row|wrap|wrapper))?(?:[-_]?[0-9]++)?(?![\w-])""",
)
_POST_ID = regex(r"(?:post|comment|message|msg|answer|reply|p)[-_]?[0-9]{2,}")
_POST_TYPES = ("/Comment", "/Answer", "/Question")
_AUTHOR = hint(
    "author user poster creator nick",
    r"(?:author|user|poster|creator|nick)(?:[-_]{0,2}(?:name|link))?(?![\w-])",
)
_NAME = regex(r"(?i)(?:by |- )?([^\s:|]++(?: [^\s\d:|]\S*+){0,3})")
_NO_NAME = regex(r"(?i)(?:topic )?author|op|user|profile|link|view .*|by|p[ao]r|von")
_RANK = regex(r"(?i)user-?title|rank")
_OTHER = regex(f"(?i)edit(?:ed|é|ado)|modifi|updated|bearbeitet|geändert|编辑|liked? |{OF_MEMBER}")
_DATE = regex(
    r"""(?x)(?<![\w.])(?:
      (?:\d\d?(?:st|nd|rd|th|\.)?\ [^\W\d]{3,9}\.?|[^\W\d]{3,9}\.?\ \d\d?(?:st|nd|rd|th)?),?\ \d{4}
      |\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}
    )(?:,?\ (?:at\ )?\d\d?:\d\d(?::\d\d)?(?:\ ?[APap][Mm]\b)?)?"""
)
_YEAR = regex("19|20")
_DEPTHS = ("indent", "depth", "data-depth")
_NESTING_ASKED = 8
_NAME_CHARS, _BYLINE_CHARS, _CARD_CHARS = 40, 120, 400


@define(eq=False)
class FoundPost:
    """A post, in positions of the page's text. It ends where its first reply starts."""

    box: PostBox
    start: int
    end: int
    author: str
    date: str
    answers: str = ""


def _post(page: Builder, visit: Visit) -> bool:
    element, out, joint = visit.element, visit.out, len(visit.out)
    classes, name = (element.attr("class") or "")[:400].lower(), element.attr("id") or ""
    named = _POST.pattern.search(classes) or _POST_ID.fullmatch(name)
    if "-" in visit.tag and element.attr("author"):  # A custom element.
        visit.tag = "div"
    elif visit.tag not in BLOCK_TAGS or not (
        named or visit.tag == "article" or (element.attr("itemtype") or "").endswith(_POST_TYPES)
    ):
        return False
    word = named.string[: named.end()].split()[-1].rstrip("0123456789") if named else ""

    def note() -> None:
        if len(out) > joint and type(out[-1]) is Node and out[-1].is_block:
            page.posts.append(PostBox(out[-1], element, f"{element.tag} {word}"))

    hold(page, visit, "post")
    visit.then(note)
    return False


def _byline(page: Builder, visit: Visit) -> bool:
    """Note a name, a time or a reply's depth, for the post around it."""
    if "post" not in page.markup:
        return False
    element, out, joint, at = visit.element, visit.out, len(visit.out), page.chars
    if (depth := next(filter(None, map(element.attr, _DEPTHS)), "")[:3]).isdecimal():
        page.bylines.append(Mark(at, "depth", depth))
    is_time = visit.tag.endswith("time") or element.attr("datetime")
    is_stated = element.attr("itemprop") == "author"
    is_named = is_stated or _AUTHOR.pattern.search(page.dom.value(element, "class"))

    def note() -> None:
        if not 0 < page.chars - at < _CARD_CHARS:
            return
        text = next(_texts(out[joint:]), "")
        if is_time:
            stamp = _DATE.search(text) or _DATE.match(element.attr("datetime") or "")
            page.bylines.append(Mark(at, "time", stamp[0] if stamp else ""))
        else:
            page.bylines.append(Mark(at, "stated" if is_stated else "named", text))

    if is_named or is_time:
        visit.then(note)
    return False


def _texts(content: list[Node | str]) -> Iterator[str]:
    """Its pieces of text, but not the one letter that stands for a portrait."""
    for item in content:
        if isinstance(item, Node):
            yield from _texts(item.children)
        elif len(text := one_line(item)) > 1:
            yield text


def find_posts(page: Builder, tree: Node) -> list[FoundPost]:
    """The posts of which some part is in the tree, in order, if there are several."""
    kept = [leaf.start for leaf in leaves(tree)] if len(page.posts) > 1 else []
    before = partial(bisect_left, kept)
    boxes = [box for box in page.posts if before(box.node.start) < before(box.node.end)]
    if len(boxes) < 2:
        return []
    marks = sorted(page.bylines)
    signed: dict[Node, FoundPost] = {}
    tried: Counter[str] = Counter()
    for box in boxes:  # The inner ones come first.
        if box.node not in signed:
            _drop_head(box.node, signed)
            tried[box.kind] += 1
            if post := _signed(box, list(_own_leaves(page, box.node, signed)), marks):
                signed[box.node] = post
    # Where few boxes of a kind hold a name, they are posts' bodies, and it is a mention.
    found = Counter(post.box.kind for post in signed.values())
    posts = [post for post in signed.values() if 2 * found[post.box.kind] > tried[post.box.kind]]
    posts.sort(key=lambda post: (post.start, -post.box.node.end))
    for post, following in pairwise(posts):
        post.end = min(post.end, following.start)
    for post, parent in zip(posts, _parents(page.dom, posts, marks), strict=True):
        post.answers = parent.author if parent else ""
    return posts if len(posts) > 1 else []


def _drop_head(box: Node, signed: dict[Node, FoundPost]) -> None:
    """Forget the only post in a box if it is short and opens the box: it is that post's head."""
    inner = [node for node in islice(reversed(signed), 2) if node.start >= box.start]
    if len(inner) == 1 and inner[0].end < min(box.end, box.start + _BYLINE_CHARS + _NAME_CHARS):
        del signed[inner[0]]


def _marks_in(marks: list[Mark], node: Node) -> list[Mark]:
    return marks[bisect_left(marks, (node.start,)) : bisect_left(marks, (node.end,))]


def _own_leaves(page: Builder, post: Node, inner: dict[Node, FoundPost]) -> Iterator[Node]:
    pending = [post]
    while pending:
        page.dom.spend(1)
        node = pending.pop()
        if node in inner or node.tag in ("blockquote", "pre") or "quote" in node.names:
            continue
        if not node.is_leaf:
            pending += reversed(node.children)
        elif node.end > node.start:
            yield node


def _signed(box: PostBox, own: list[Node], marks: list[Mark]) -> FoundPost | None:
    """The box as a post, if its own blocks name an author."""
    names: dict[Mark, Node] = {}
    dates: list[Mark] = []
    before = ""
    for leaf in own:
        is_short = leaf.end - leaf.start < _BYLINE_CHARS
        line = " ".join(text_of(leaf.children).split()) if is_short else ""
        inside = _marks_in(marks, leaf)
        if is_short and leaf.links:
            inside = sorted([*inside, *_profile_links(leaf)])
        if not (names or inside) and _RANK.search(leaf.names):  # A guest's name has no link.
            inside = [Mark(leaf.start - 1, "link", one_line(before))]
        if inside or _YEAR.search(line):
            names |= dict.fromkeys(_names(inside, line, before), leaf)
            dates += _dates(inside, leaf, line, before)
        before = line
    if not names:
        return None
    # Words such as "Topic author" are named like a name, and stand right by the link.
    first = next(iter(names))
    near = (name for name in names if name.kind == "link" and name.at < first.at + _NAME_CHARS)
    author = next((name for name in names if name.kind == "stated"), None) or next(near, first)
    start, end, signed = box.node.start, box.node.end, names[author]
    # A second byline of the same form belongs to another post, which has no box of its own.
    for other, leaf in names.items():
        is_like = (other.kind, leaf.tag, leaf.names) == (author.kind, signed.tag, signed.names)
        if is_like and other.at >= signed.end and other.text != author.text:
            if author.at - start > other.at - author.at:
                return None
            end = min(end, leaf.start)
    date = next((date for date in dates if date.kind == "time"), dates[0] if dates else None)
    return FoundPost(box, start, end, author.text, date.text if date else "")


def _names(marks: list[Mark], line: str, before: str) -> Iterator[Mark]:
    """The names in a line, but not those of editors and of people who are addressed."""
    for mark in marks:
        is_name = mark.kind in ("link", "named", "stated") and len(mark.text) <= _NAME_CHARS
        if name := is_name and not _NO_NAME.fullmatch(mark.text) and _NAME.fullmatch(mark.text):
            is_editor = before.startswith("edited") or _OTHER.search(line.partition(mark.text)[0])
            is_addressed = mark.text[0] == "@" and mark.text != line
            if mark.kind == "stated" or not (is_editor or is_addressed):
                yield mark._replace(text=name[1])


def _dates(marks: list[Mark], leaf: Node, line: str, before: str) -> Iterator[Mark]:
    """The times in a line, and a date with a name, a link or a time of day. Not that of joining."""
    shown = _DATE.search(line)
    label = line[: shown.start()] if shown else line
    if not _OTHER.search(f"{'' if _DATE.search(before) else before[-15:]} {leaf.names} {label}"):
        yield from (mark for mark in marks if mark.kind == "time" and mark.text)
        if shown and (marks or leaf.links or ":" in shown[0]):
            yield Mark(leaf.start, "text", shown[0])


def _profile_links(node: Node) -> Iterator[Mark]:
    for item in node.children:
        if type(item) is Node and item.tag != "a":
            yield from _profile_links(item)
        elif type(item) is Node and PROFILE_LINK.search(item.value[:200]) and "#" not in item.value:
            yield Mark(item.start or node.start, "link", "".join(_texts(item.children)))


def _parents(
    dom: BoundedDom, posts: list[FoundPost], marks: list[Mark]
) -> Iterator[FoundPost | None]:
    """For each post, the one that it answers: by the depth that it states, or else by nesting."""
    above: list[tuple[int, FoundPost]] = []
    holders: dict[Element, FoundPost] = {}
    for post in posts:
        inside = _marks_in(marks, post.box.node)
        depths = [int(mark.text) for mark in inside[:3] if mark.kind == "depth"]
        if depths:
            while above and above[-1][0] >= depths[0]:
                above.pop()
            yield above[-1][1] if above else None
            above.append((depths[0], post))
            continue
        chain = [post.box.element]
        while len(chain) < _NESTING_ASKED and (outer := dom.parent(chain[-1])):
            chain.append(outer)
        # A reply stands in its parent's box, or in a holder like its own that starts with that box.
        found = (
            known
            for outer in chain[1:]
            if (known := holders.get(outer)) and known.box.kind == post.box.kind
            if outer == known.box.element or (outer != chain[1] and _is_like(dom, outer, chain[1]))
        )
        yield next(found, None)
        holders[chain[0]] = post
        holders.setdefault(chain[1], post)


def _is_like(dom: BoundedDom, one: Element, other: Element) -> bool:
    first, second = (dom.value(box, "class").split()[:1] for box in (one, other))
    return one.tag == other.tag and first == second and (bool(first) or one.tag == "li")


POST = Rule(
    "post",
    _post,
    tags=("article",),
    attributes=("author", "itemtype"),
    class_hint=_POST,
    has_numbered_id=True,
)
BYLINE = Rule(
    "byline",
    _byline,
    tags=("relative-time", "time"),
    attributes=("datetime", "itemprop", *_DEPTHS),
    class_hint=_AUTHOR,
    is_optional=False,
)
