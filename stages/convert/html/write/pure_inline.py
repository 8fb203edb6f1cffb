"""The inline content of one block by markdownify, which goes with the html5lib engine."""

from typing import Any

from bs4.element import NavigableString, Tag
from markdownify import MarkdownConverter

from webstages.policies.text import printable
from webstages.stages.convert.html.read.tree import Inline
from webstages.stages.markdown import write as markup
from webstages.stages.markdown.targets import Links


class _InlineConverter(MarkdownConverter):
    """markdownify, with the project's rules where its own lose or change meaning.

    It is left to walk the elements, and to delimit bold, italic and struck text and code spans.
    """

    def process_element(self, node: Any, parent_tags: set[str] | None = None) -> str:
        text: str = super().process_element(node, parent_tags)  # type: ignore[misc]
        if isinstance(node.next_sibling, Tag) and node.next_sibling.name == "a":
            text = markup.before_link(text)
        node.markdown = text  # For the next element, whose delimiters depend on it.
        return text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return markup.escape(text)

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.link(text, str(el["href"]))

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.LINE_BREAK

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.script(text, "^" if el.name == "sup" else "_", _text_after(el))

    convert_sub = convert_sup

    def convert_strong(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        before = getattr(el.previous_sibling, "markdown", "")
        is_safe = markup.can_emphasize(text, before, _text_after(el))
        return self._delimited(el, text, parent_tags) if is_safe else text

    def convert_code(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return self._delimited(el, printable(text), parent_tags)

    def _delimited(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """markdownify's own markup, inside any spaces at the ends, some of which it would drop."""
        core = text.strip(markup.BLANK)
        convert = getattr(super(), f"convert_{el.name}")
        return text.replace(core, convert(el, core, parent_tags), 1)

    convert_em, convert_del = convert_strong, _delimited

    def convert_verbatim(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(el["text"])


_CONVERTER = _InlineConverter(strip_document=None)


def write_inline(content: Inline, links: Links) -> str:
    """The text, links and emphasis of one block, for the `html5lib` engine."""
    return str(_CONVERTER.convert_soup(_soup("span", content, links)))


def _text_after(element: Tag) -> str:
    return element.next_sibling if isinstance(element.next_sibling, str) else ""


def _soup(name: str, content: Inline, links: Links) -> Any:
    parent = Tag(name=name)
    for item in content:
        if isinstance(item, str):
            parent.append(NavigableString(item))
        elif item.tag == "img":
            text = markup.image(item.value[0], links.absolute(item.value[1]))
            parent.append(Tag(name="verbatim", attrs={"text": text}))
        elif item.tag == "verbatim":
            parent.append(Tag(name="verbatim", attrs={"text": "".join(item.children)}))
        else:
            child = _soup(item.tag, item.children, links)
            if item.tag == "a":
                child["href"] = links.absolute(item.value) or ""
            parent.append(child)
    return parent
