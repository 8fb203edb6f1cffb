"""The stages with which a user changes what is read of a page, and how: `html.drop`, `html.keep`,
`html_rule` and `without_html_rules`.

All work on a copy of the page, so its title, links and metadata still come from all of it. A rule
is only recorded in `ParsedHtml`, and carried out when the page is read. So it acts after `keep` and
`drop`, wherever its stage stands.
"""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial

from attrs import evolve
from returns.result import Success

from webstages.pipeline import Stage, checkpoint, stage
from webstages.policies import Outcome
from webstages.policies.budget import OverLimit
from webstages.policies.message import Message, Topic, argument
from webstages.stages.cache_key import Keyed, keyed
from webstages.stages.convert.html.engines.css import Matcher, parse_selectors
from webstages.stages.convert.html.engines.element import LEFT_OUT, Element, Engine, hollow
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import is_hidden
from webstages.stages.convert.html.read.vocabulary import BLOCK_TAGS, PRE_TAGS
from webstages.stages.convert.html.rules import OPTIONAL_RULES, built_in_rules
from webstages.stages.convert.html.values import HtmlElement, ParsedHtml, UserRule

# Nested matches each get all the text under them, so this is far more than a page holds.
_MAX_TEXT_CHARS = 100_000_000
_NEVER_SHOWN = (vocabulary.SKIPPED_TAGS - {"canvas"}) | {"script", "template"}
_SET_APART = frozenset((*BLOCK_TAGS, *PRE_TAGS, "br", "hr", "option", "text"))
_ROW_TAGS = ("tbody", "tfoot", "thead", "tr")
# What gives a block its place in a table, a list or the outline.
_PLACE_ATTRIBUTES = frozenset("aria-colindex aria-level colspan id rowspan value".split())
_PLACE_ROLES = vocabulary.CELL_ROLES | {"heading", "listitem", "tabpanel"}


def selector_fault(selector: str) -> str | None:
    """What is wrong with a selector, or None if it is valid."""
    try:
        parse_selectors(selector)
    except ValueError as fault:
        return str(fault)
    return None


def drop(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    """Leave out the elements that match, and note how many they were."""
    page, matched = _matched(selector, parsed)
    if not matched:
        return Success(parsed)
    for number in matched - page.after(matched, " "):
        hollow(page.elements[number])
    left_out = f"Left out: {_count(len(matched))} that the drop selector matched."
    note = Message(Topic.MAIN_CONTENT, left_out)
    return Success(evolve(parsed, cut=page.elements[0], notes=(*parsed.notes, note)))


def keep(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    """Leave out all but the elements that match, unless those show nothing."""
    page, matched = _matched(selector, parsed)
    if matched:
        _cut_around(page, matched, parsed.engine.text_type)
        counts, _, _ = read_with_rules(evolve(parsed, cut=page.elements[0]))
        if counts.chars or counts.images:
            note = Message(
                Topic.MAIN_CONTENT,
                f"Left out: all but {_count(len(matched))} that the keep selector matched. ",
                argument("whole_page"),
                " keeps the rest.",
            )
            notes = (*parsed.notes, note)
            return Success(evolve(parsed, cut=page.elements[0], is_chosen=True, notes=notes))
    note = Message(
        Topic.NOT_APPLIED,
        "The keep selector matched nothing that the page shows, so it was read as usual.",
    )
    return Success(evolve(parsed, notes=(*parsed.notes, note)))


def _matched(selector: str, parsed: ParsedHtml) -> tuple[Matcher, set[int]]:
    page = Matcher(parsed.engine, deepcopy(parsed.readable))
    return page, page.matches(parse_selectors(selector))


def _cut_around(page: Matcher, matched: set[int], text_type: type) -> None:
    """Empty all but the matches. Their ancestors stay, without their own text, since they may
    hide a match or number it."""
    inside = matched | page.after(matched, " ")
    holders = page.before(matched, " ") - inside
    for number, element in enumerate(page.elements):
        if number in holders:
            checkpoint()
            for child in element:
                if type(child) is text_type:
                    child.data = "\n"  # type: ignore[attr-defined]
        elif number not in inside and page.parents[number] in holders:
            hollow(element)


def _count(elements: int) -> str:
    return "1 element" if elements == 1 else f"{elements:,} elements"


def html_rule(
    name: str,
    selector: str,
    function: Callable[[HtmlElement], str | None],
    *,
    key: str | None = None,
) -> Stage:
    """A stage for after `html.parse`, which gives `function` each element that `selector` matches.

    Text that it returns stands for the element, "" drops the element, and None leaves it. Rules
    with the same name, selector and `key` share cache entries, across processes too. Without a
    key, entries serve only this very function.
    """
    if not isinstance(selector, str) or not callable(function):
        raise TypeError("html_rule takes a name, a CSS selector as text, and a function.")
    try:
        rule = UserRule(name, parse_selectors(selector), function)
    except ValueError as fault:
        raise ValueError(f"The selector of rule {name!r} is not valid CSS: {fault}.") from None
    identity = Keyed(function, f"{selector!r} {keyed(function, key).key}")
    return stage(name, partial(_add_rule, rule, identity))


def without_html_rules(*names: str) -> Stage:
    """A stage for after `html.parse`, which switches built-in rules off. The manual lists them."""
    off = frozenset(" ".join(re.split(r"[\s_-]+", str(name).strip().lower())) for name in names)
    if unknown := sorted(off.difference(OPTIONAL_RULES)):
        rules = ", ".join(sorted(OPTIONAL_RULES))
        raise ValueError(f"No built-in HTML rule is named {unknown[0]!r}. Rules: {rules}.")
    return stage(f"html.without({', '.join(sorted(off))})", partial(_switch_off, off))


def _add_rule(rule: UserRule, cache_identity: object, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    return Success(evolve(parsed, rules=(*parsed.rules, rule)))


def _switch_off(names: frozenset[str], parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    return Success(evolve(parsed, rules_off=parsed.rules_off | names))


def read_with_rules(parsed: ParsedHtml) -> tuple[Builder, Node, tuple[str, ...]]:
    """The counts, the tree and the notes of a page, read with the rules that stages asked for."""
    root, dropped = _rewritten(parsed) if parsed.rules else (parsed.readable, 0)
    notes = parsed.notes
    if dropped:
        left_out = f"Left out: {_count(dropped)} that an HTML rule dropped."
        notes += (Message(Topic.MAIN_CONTENT, left_out),)
    rules = built_in_rules(parsed.rules_off)
    return *read_page(parsed.engine, root, rules, parsed.skips_menus), notes


def _rewritten(parsed: ParsedHtml) -> tuple[Element, int]:
    """A copy of the page in which the rules' texts stand, and how many elements they dropped.

    Parents are asked before their children, and those of a replaced element not at all.
    """
    page = Matcher(parsed.engine, deepcopy(parsed.readable))
    matches = [(rule, page.matches(rule.selectors)) for rule in parsed.rules]
    texts = _ShownTexts(parsed.engine, skips_hidden="hidden" not in parsed.rules_off)
    settled: set[int] = set()
    in_code: set[int] = set()
    dropped = 0
    for number, (element, parent) in enumerate(zip(page.elements, page.parents, strict=True)):
        if parent in settled:
            settled.add(number)
            continue
        if is_code := parent in in_code or element.tag in PRE_TAGS:
            in_code.add(number)
        rules = [rule for rule, matched in matches if number in matched]
        if not rules or _is_never_shown(element):
            continue
        view = HtmlElement(element, partial(texts.of, element, is_code))
        text = _first_answer(rules, view)
        if text is not None:
            settled.add(number)
            if text:
                _replace(element, texts.spaced(text, element, is_code), is_code)
            else:
                hollow(element)
                dropped += 1
    return page.elements[0], dropped


def _first_answer(rules: list[UserRule], view: HtmlElement) -> str | None:
    for rule in rules:
        checkpoint()
        try:
            text = rule.function(view)
            if not isinstance(text, str | None):
                raise TypeError(f"An HTML rule returns text or None, not {type(text).__name__}.")
        except Exception as bug:
            bug.add_note(f"in stage {rule.name!r}")
            raise
        if text is not None:
            return text.replace("\0", "")  # No parser lets one through, so code uses it as a mark.
    return None


def _replace(element: Element, text: str, is_in_code: bool) -> None:
    """Put text in an element, and remove the tag and attributes that a built-in rule would act on.

    A block keeps its place, a line of code its classes, and a hidden element all that hides it.
    """
    if element.tag in _ROW_TAGS and (cells := list(element.iter_elements(vocabulary.CELL_TAGS))):
        element, *others = cells  # A table shows text only in cells, so the first one stays.
        for other in others:
            other.extract()
        for name in list(element.attrs):
            del element.attrs[name]
    element.text = text
    tag, hides = element.tag, is_hidden(element)
    if tag not in _SET_APART and not (is_in_code and tag == "code"):
        element.tag = "span"
    elif tag in ("br", "hr"):
        element.tag = "span" if tag == "br" else "div"
    elif BLOCK_TAGS.get(tag) in ("div", "dl", "ol", "table", "ul") and not hides:
        element.tag = tag if tag in ("article", "body", "main") else "div"
    if hides or is_in_code or tag in ("option", "text"):
        return
    has_class, has_place = bool(element.attr("class")), element.attr("role") in _PLACE_ROLES
    for name in set(element.attrs) - _PLACE_ATTRIBUTES - ({"role"} if has_place else set()):
        del element.attrs[name]
    if has_class:  # Neighbours with classes are kept apart, so that two numbers do not fuse.
        element.attrs["class"] = "_"


def _is_never_shown(element: Element) -> bool:
    is_hidden_field = element.tag == "input" and (element.attr("type") or "").lower() == "hidden"
    return element.tag in _NEVER_SHOWN or is_hidden_field or element.attr(LEFT_OUT) is not None


class _ShownTexts:
    """The text of elements, without their hidden parts. Each element's is put together once, from
    its children's, so nested matches do not walk the page again and again."""

    def __init__(self, engine: Engine, skips_hidden: bool) -> None:
        self._engine = engine
        self._skips_hidden = skips_hidden
        self._known: dict[Element, str] = {}
        self._chars = 0

    def of(self, element: Element, is_code: bool) -> str:
        text = self._spend(self._raw(element))
        return text.strip("\n") if is_code else " ".join(text.split())

    def spaced(self, text: str, element: Element, is_code: bool) -> str:
        """The text with the spaces that the element's own had at its ends. An icon gets both."""
        if is_code:
            return text + "\n" * self._raw(element).endswith("\n")
        own = self._raw(element) or " "
        return " " * own[0].isspace() + text + " " * own[-1].isspace()

    def _raw(self, root: Element) -> str:
        pending = [] if root in self._known else [root]
        for element in pending:
            checkpoint()
            pending += filter(self._is_shown, self._engine.child_elements(element))
        for element in reversed(pending):
            checkpoint()
            self._known[element] = self._spend("".join(self._pieces(element)))
        return self._known[root]

    def _is_shown(self, element: Element) -> bool:
        return not _is_never_shown(element) and not (self._skips_hidden and is_hidden(element))

    def _pieces(self, element: Element) -> Iterator[str]:
        is_in_line = True
        for node in element:
            if type(node) is self._engine.text_type:
                text = node.data
            elif (text := self._known.get(node)) is None:
                continue
            elif node.tag in _SET_APART:
                text = "\n" * is_in_line + text + "\n" * (text[-1:] not in "\n")
            is_in_line = text[-1] != "\n" if text else is_in_line
            yield text

    def _spend(self, text: str) -> str:
        self._chars += len(text)
        if self._chars > _MAX_TEXT_CHARS:
            raise OverLimit(f"its rules read more than the limit of {_MAX_TEXT_CHARS:,} characters")
        return text
