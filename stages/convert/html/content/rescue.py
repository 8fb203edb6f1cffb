"""What stays although the part around it was judged clutter."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from operator import attrgetter

from webstages.policies.patterns import regex
from webstages.stages.convert.html.content.features import first_block
from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.name_words import CLUTTER, POST, bits
from webstages.stages.convert.html.content.page_stats import (
    PageStats,
    Parent,
    count_between,
    is_whole,
)
from webstages.stages.convert.html.content.phrases import DATE, RATING, last_character, opening_text
from webstages.stages.convert.html.read.money import is_price
from webstages.stages.convert.html.read.tree import Node, leaves, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS, OF_MEMBER, PROFILE_LINK

_NAME_CHARS = 60
_BYLINE_CHARS = 600
_REMARK_CHARS = 40
_AUTHOR = regex(r"author|autor|auteur|user|poster|commenter|creator|nickname")
_NOT_A_NAME = regex(r"extra|time|date|count|rank|title|stat|reput|badge|signature")
_SENTENCE_ENDS = frozenset(".!?。！？…)")
_AWAY = bits("side related promotion overlay consent navigation")
_NOT_SAID = _AWAY | bits("person metadata signature controls footer")
_SAID = bits("content")
_OF_MEMBER = regex(f"(?i){OF_MEMBER}|signature")
_BYLINE_LINES = 40

NEAR_CHARS = 1500
"""How far after a title the facts of its item stand."""
_BOX_CHARS, _LINE_CHARS = 200, 120
_AUTHORS = regex(r"(?<![\w-])authors(?![\w-])")
_OF_RECIPE = regex(r"(?i)nutrition|recipe[\w-]{0,20}(?:instructions|directions)")
_INGREDIENTS = regex("(?i)ingr[eé]di|zutaten|hozzávalók|składniki|ингредиенты|材料|食材|재료")
_INGREDIENTS_CHARS = 2000
_AMOUNT = regex(r"\W{0,12}[0-9½¼¾⅓⅔][0-9½¼¾⅓⅔.,/ ]{0,8}[^\W\d]")
_DIGIT = regex(r"[0-9½¼¾⅓⅔]")
_FACTS_LINK_SHARE, _RECIPE_LINK_SHARE = 0.4, 0.7
_NOT_FACTS = CLUTTER | bits("metadata")
_SHARING = bits("sharing")
_NO_FACTS = _AWAY & ~bits("side") | bits("comment review footer teaser sharing person")
_START = attrgetter("start")


class Rescue:
    """Finds the facts in a dropped part. They are too short for the model to weigh."""

    def __init__(self, page: PageStats, genre: Genre) -> None:
        self._page = page
        self._genre = genre
        heads = [page.title, genre.lead, *_by_title(page, genre)] if page.title else []
        self._heads = sorted(dict.fromkeys(filter(None, heads)), key=_START)
        self._facts_from = 0 if genre.declared.is_recipe else page.title_at
        self._head_starts = [head.start for head in self._heads]

    def kept_of(self, node: Node, parent: Parent, post: Node | None) -> list[Node]:
        """Code, the title with what stands beside it, lists of facts, and who said what when."""
        page, genre = self._page, self._genre
        if count_between(page.code, node.start, node.end):
            return [node]
        first, last = (bisect_left(self._head_starts, at) for at in (node.start, node.end))
        kept = self._heads[first:last]
        if kept and is_whole(node):
            return [node]
        if (
            not genre.is_thread
            and node.end > self._facts_from
            and not parent.branch_kinds & _NO_FACTS
        ):
            kept += self._facts(node)
        if not kept and not genre.is_article:
            kept = self._of_post(node, post)
        return _outermost(kept)

    def _facts(self, node: Node) -> Iterator[Node]:
        """The lists, tables and quotations in it that belong to the text, with their headings."""
        page = self._page
        if node.is_leaf and not node.names:
            return
        kinds, is_in_core = page.named(node)[0], page.core.start <= node.start < page.core.end
        # An embedded post is named as social.
        if kinds & _NO_FACTS & ~(_SHARING if is_in_core else 0) or node.end <= self._facts_from:
            return
        if node.tag == "blockquote":
            if is_in_core and self._genre.is_article and "pull" not in node.names.lower():
                yield node
        elif self.is_ingredients(node) or self._is_list_of_facts(node, kinds):
            yield node
        elif not is_whole(node):
            heading = None
            for child in node.children:
                found = list(self._facts(child))
                yield from [heading, *found] if found and heading else found
                heading = child if child.tag in HEADINGS else None

    def is_ingredients(self, node: Node) -> bool:
        """Whether its names or its first line say so. Its parts are too terse to be judged."""
        if node.is_leaf or not 0 < node.end - node.start < _INGREDIENTS_CHARS:
            return False
        first = first_block(self._page, node)
        label = (
            opening_text(first)
            if first.end - first.start < _REMARK_CHARS and not first.links
            else ""
        )
        return bool(_INGREDIENTS.search(node.names) or _INGREDIENTS.match(label))

    def _is_list_of_facts(self, node: Node, kinds: int) -> bool:
        page, is_recipe = self._page, self._genre.declared.is_recipe
        most = _RECIPE_LINK_SHARE if is_recipe else _FACTS_LINK_SHARE  # Ingredients may be links.
        if node.links >= most * (node.end - node.start) or node.tag in HEADINGS:
            return False
        if _OF_RECIPE.search(node.names) or _INGREDIENTS.search(node.names):
            return True
        if node.is_leaf or len(node.children) < 2:
            return False
        if not is_whole(node):
            return is_recipe and _most_lines(_AMOUNT.match, node)
        is_in_story = page.story.start <= node.start < page.story.end
        is_figures = not self._genre.is_article and _most_lines(_DIGIT.search, node)
        return not kinds & _NOT_FACTS and (is_in_story or is_figures)

    def _of_post(self, node: Node, post: Node | None) -> list[Node]:
        """What a person wrote, with the name and the date."""
        page, is_thread = self._page, self._genre.is_thread
        if is_thread and (post or page.named(node)[0] & POST) and not is_whole(node):
            remarks = list(_remarks(node, page))
            if remarks and ((names := _names(node)) or (post and page.named(node)[0] & _SAID)):
                return _with_names([*remarks, *_dates(node)], names)
        if not post or node.end - node.start > _BYLINE_CHARS:
            return []
        names = _names(node)
        if not names and node.start == post.start:  # Unnamed, but where a byline stands.
            names = [leaf for leaf in leaves(node) if _is_short(leaf)][:1]
        is_dated = is_thread or page.named(post)[0] & POST
        return _with_names(_dates(node) if is_dated else [], names[:2])


def _most_lines(test: Callable[[str], object], box: Node) -> bool:
    """Whether most of the first parts of a box are short, and pass a test."""
    first = box.children[:8]
    lines = (text_of([line]) for line in first if line.end - line.start <= _BOX_CHARS)
    return 2 * sum(1 for line in lines if test(line)) > len(first)


def _by_title(page: PageStats, genre: Genre) -> list[Node]:
    """The facts beside the title: a paper's authors, a rating, and a product's price and state."""
    first, says = bisect_right(page.starts, page.title_at), genre.declared
    near = page.blocks[first : bisect_left(page.starts, page.title_at + NEAR_CHARS)]
    facts = [block for block in near[:2] if _AUTHORS.search(block.names)]
    if genre.is_thread or (says.is_article and not says.is_product and not says.is_recipe):
        return facts
    above = page.blocks[max(first - 2, 0) : first - 1]
    lines = {b: text_of([b]) for b in (*above, *near) if b.end - b.start <= _LINE_CHARS}
    facts += [block for block, text in lines.items() if RATING.search(text)][:1]
    prices = [block for block, text in lines.items() if is_price(text, block.names)]
    del prices[2 if prices[:1] == above != [] else 1 :]  # The one above may be a basket's total.
    for block in near if prices else ():
        at = block.start - prices[-1].start
        if at > _BOX_CHARS or (at > 0 and block.tag in HEADINGS):
            break
        if at > -_BOX_CHARS and not block.links and not page.opening(block)[0]:
            facts.append(block)
    facts += prices
    return facts


def _outermost(parts: list[Node]) -> list[Node]:
    """The parts in order, without those that lie inside another."""
    kept: list[Node] = []
    for part in sorted(parts, key=lambda part: (part.start, -part.end)):
        if not kept or part.start >= kept[-1].end:
            kept.append(part)
    return kept


def _remarks(node: Node, page: PageStats) -> Iterator[Node]:
    """Blocks that read as something that a person wrote, and not as facts about that person."""
    chars = node.end - node.start
    if 2 * node.links >= chars or node.tag in HEADINGS:
        return
    kinds = page.named(node)[0]
    if kinds & _NOT_SAID:
        return
    if node.tag == "blockquote":
        yield node
    elif not is_whole(node):
        for child in node.children:
            yield from _remarks(child, page)
    elif chars >= _REMARK_CHARS or kinds & _SAID or last_character(node) in _SENTENCE_ENDS:
        yield node


def _dates(node: Node) -> list[Node]:
    """The lines that say when a post was written or edited, and not when its author joined."""
    lines = (leaf for leaf in islice(leaves(node), _BYLINE_LINES) if leaf.tag != "dd")
    texts = {leaf: text_of([leaf]) for leaf in lines if 0 < leaf.end - leaf.start <= _LINE_CHARS}
    dated = (leaf for leaf, text in texts.items() if DATE.search(text))
    return [leaf for leaf in dated if not _OF_MEMBER.search(texts[leaf] + leaf.names)][:2]


def _names(node: Node) -> list[Node]:
    """Links to people's profiles, or else what is named as an author."""
    links: list[Node] = []
    named: list[Node] = []
    _find_names(node, links, named)
    names = links or named
    texts = [text_of(name.children).strip() for name in names]
    return [name for at, name in enumerate(names) if not at or texts[at] != texts[at - 1]]


def _find_names(node: Node, links: list[Node], named: list[Node]) -> None:
    if node.tag == "a" and _is_short(node) and PROFILE_LINK.search(node.value):
        links.append(node)
        return
    known = len(named)
    for child in node.children:
        if type(child) is Node:
            _find_names(child, links, named)
    if node.names and not links and len(named) == known:
        names = node.names.lower()
        if _AUTHOR.search(names) and not _NOT_A_NAME.search(names):
            named += [leaf for leaf in leaves(node) if _is_short(leaf) and leaf.tag != "dt"][:1]


def _with_names(blocks: list[Node], names: list[Node]) -> list[Node]:
    """The blocks, and as blocks of their own the names that stand outside them."""
    blocks = _outermost(blocks)
    starts = [block.start for block in blocks]
    for name in names:
        at = bisect_right(starts, name.start)
        if not at or blocks[at - 1].end <= name.start:
            blocks.append(name if name.is_block else new_block("p", [name], name.start, name.end))
    return blocks


def _is_short(node: Node) -> bool:
    return 0 < node.end - node.start <= _NAME_CHARS
