"""The inline content of one block by markdownify, which goes with the html5lib engine."""

from typing import Any

from bs4.element import NavigableString, Tag
from markdownify import MarkdownConverter

from webstages.stages.convert.html.read.tree import Inline
from webstages.stages.markdown import write as markup
from webstages.stages.markdown.targets import Links


class _InlineConverter(MarkdownConverter):
    """markdownify, with the project's rules where its own lose meaning."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return markup.escape(text)

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.link(text, str(el["href"]))

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.LINE_BREAK

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        after = el.next_sibling if isinstance(el.next_sibling, str) else ""
        return markup.script(text, "^" if el.name == "sup" else "_", after)

    convert_sub = convert_sup

    def convert_verbatim(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(el["text"])


_CONVERTER = _InlineConverter(strip_document=None)


def write_inline(content: Inline, links: Links) -> str:
    return str(_CONVERTER.convert_soup(_soup("span", content, links)))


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
