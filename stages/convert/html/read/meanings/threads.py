"""A thread keeps the mark of its accepted answer."""

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rule import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node, leaves

_ACCEPTED = hint(
    "accepted solution best",
    r"""(?<![\w-])(?:[a-z-]{0,20}-)?(?:accepted[-_]?(?:answer|solution)|best[-_]?(?:answer|reply)
    |is[-_]?(?:accepted|solution)|(?:answer|post|message|reply|comment)[-_]{1,2}(?:accepted|solution))(?![\w-])
    |(?<![\w-])(?:answer|post|reply|comment)\ (?:[\w-]{1,40}\ ){0,3}accepted(?![\w-])""",
)
_ITEMPROP = frozenset(("itemprop",))
_PROSE_CHARS = 40


def _accepted(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if visit.tag not in rules.BLOCK_TAGS or "accepted" in page.markup:
        return False
    is_classed = _ACCEPTED.pattern.search(page.look.value(element, "class")) is not None
    if is_classed or (_is_accepted(element) and _is_only_one(page)):
        out, joint = visit.out, len(visit.out)
        hold(page, visit, "accepted")
        visit.then(lambda: _mark([item for item in out[joint:] if type(item) is Node]))
    return False


def _is_accepted(element: Element) -> bool:
    return "acceptedAnswer" in (element.attr("itemprop") or "")


def _is_only_one(page: Builder) -> bool:
    """On a page of questions and answers, each answer is marked as accepted."""
    if page.accepted_answers is None:
        page.accepted_answers = sum(map(_is_accepted, page.engine.having(page.root, _ITEMPROP)))
    return page.accepted_answers == 1


def _mark(answer: list[Node]) -> None:
    """The mark goes into the answer's own text, so that the two stay together."""
    texts = [leaf for part in answer if part.is_block for leaf in leaves(part) if leaf.tag != "pre"]
    prose = (leaf for leaf in texts if _own_chars(leaf) >= _PROSE_CHARS)
    first = next(prose, None) or max(texts, key=_own_chars, default=None)
    if first is not None:
        first.children[:0] = Node("strong", ["Accepted answer"]), Node("br", [])


def _own_chars(leaf: Node) -> int:
    return leaf.end - leaf.start - leaf.links


ACCEPTED = Rule("accepted answer", _accepted, attributes=_ITEMPROP, class_hint=_ACCEPTED)
