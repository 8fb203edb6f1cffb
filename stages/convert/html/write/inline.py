"""The default engine's writer for the inline content of one block."""

from webstages.stages.convert.html.read.tree import Inline, Node
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import (
    LINE_BREAK,
    around,
    code_span,
    escape,
    image,
    link,
    script,
)

_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}


def write_inline(content: Inline, links: Links) -> str:
    if len(content) == 1 and isinstance(only := content[0], str):
        return escape(only)
    parts: list[str] = []
    for index, item in enumerate(content):
        if isinstance(item, str):
            parts.append(item if item == " " else escape(item))
        elif (tag := item.tag) == "a":
            if parts and parts[-1].endswith("!"):  # It would make the link an image.
                parts[-1] = parts[-1][:-1] + "\\!"
            parts.append(link(write_inline(item.children, links), links.absolute(item.value)))
        elif tag == "code":
            parts.append(code_span("".join(item.children)))
        elif tag == "br":
            parts.append(LINE_BREAK)
        elif tag == "img":
            parts.append(image(item.value[0], links.absolute(item.value[1])))
        elif tag == "verbatim":
            parts += item.children
        else:
            after = content[index + 1] if index + 1 < len(content) else ""
            following = after if isinstance(after, str) else ""
            parts.append(_marked(item, parts[-1] if parts else "", following, links))
    return "".join(parts)


def _marked(node: Node, before: str, after: str, links: Links) -> str:
    text = write_inline(node.children, links)
    if node.tag not in _DELIMITERS:
        return script(text, "^" if node.tag == "sup" else "_", after)
    # Between a letter and a sign, CommonMark would read the delimiter as text.
    cannot_open = before[-1:].isalnum() and not (text[:1].isalnum() or text[:1].isspace())
    cannot_close = after[:1].isalnum() and not (text[-1:].isalnum() or text[-1:].isspace())
    if (cannot_open or cannot_close or before.endswith("*")) and node.tag != "del":
        return text
    return around(text, _DELIMITERS[node.tag], _DELIMITERS[node.tag])
