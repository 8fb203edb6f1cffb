"""The values that pass between the HTML stages, and what a user's rule is given."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from attrs import field, frozen

from webstages.stages.convert.body import Body
from webstages.stages.convert.html.engines.css import Selectors
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.structured_data import StructuredData


@frozen(eq=False)
class HtmlElement:
    """What the function of an `html_rule` sees of an element. It is read-only."""

    _element: Element = field(repr=False)
    _text: Callable[[], str] = field(repr=False)

    @property
    def tag(self) -> str:
        """Its name, in lower case."""
        return self._element.tag.lower()

    def attr(self, name: str) -> str | None:
        """An attribute's value: "" if it has none, and None if the attribute is absent."""
        names = (own for own in self._element.attrs if own.lower() == name.lower())
        return next(map(self._element.attr, names), None)

    def text(self) -> str:
        """Its text without hidden parts, on one line. Code in a `pre` keeps its white space."""
        return self._text()


class UserRule(NamedTuple):
    """What `html_rule` was given."""

    name: str
    selectors: Selectors
    function: Callable[[HtmlElement], str | None]


@frozen(eq=False)
class ParsedHtml:
    """A page's elements, as `html.parse` gives them. `root` is its `html` element.

    On both engines an element has `tag` and `text`, which may be set, `attr(name)`, `attrs` to set
    and delete attributes, `iter_elements(tags)`, `clear()` and `extract()`.
    """

    body: Body
    engine: Engine = field(repr=False)
    root: Element = field(repr=False)
    skips_menus: bool = False
    """Set by `html.main_content`: passing over menus unread saves a sixth of the time."""
    notes: tuple[str, ...] = ()
    cut: Element | None = field(default=None, repr=False)
    """A copy of `root` without what selectors left out."""
    is_chosen: bool = False
    """Set by `html.keep`: all that is left is content."""
    rules: tuple[UserRule, ...] = field(default=(), repr=False)
    """Added by `html_rule`, in the order of their stages."""
    rules_off: frozenset[str] = frozenset()
    """The built-in rules that `without_html_rules` has named."""

    @cached_property
    def structured_data(self) -> StructuredData:
        """What the page states for machines."""
        return StructuredData(self.root)

    @property
    def readable(self) -> Element:
        """What `html.read` reads."""
        return self.root if self.cut is None else self.cut


@frozen(eq=False)
class HtmlBlocks:
    """What a visitor can see of a page, as `html.read` gives it."""

    parsed: ParsedHtml
    tree: Node = field(repr=False)
    counts: Builder = field(repr=False)
    title: str
    scant_text: str | None
    """All of the text, if the page is nearly empty."""
    notes: tuple[str, ...] = ()
    left_out: str = field(default="", repr=False)
    """What `html.main_content` dropped, as Markdown."""
