"""Write Markdown's syntax, for every format. Only what a parser would misread is escaped."""

import re
from collections.abc import Sequence

from webstages.policies.patterns import regex
from webstages.policies.text import printable

LINE_BREAK = "\0"  # Stands in until white space is collapsed. Parsers never let one through.

# `\(` and `\[` stay as they are, since in running text they open a formula.
_MISREAD = regex(
    r"""(?x)(?=`|\*(?<!\s\*)|\*(?!\s)|<(?:[A-Za-z/!?]|$)|&\#?\w{1,32};|~~|\][(:]
      |\\(?:[!-'*-/:-@\\^_`{-~]|$))"""
)
_CLOSING_UNDERSCORE = regex(r"[^\s_]_++(?!\w)")
_OUTER_UNDERSCORES = regex(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_BLOCK_START = regex(r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_][-=_ ]*+$|\||: |([0-9]{1,9})[.)](?: |$)")
_NEEDS_NO_MARK = regex(r"[\[(].*|st|nd|rd|th|[®™©*†‡°\\]+")
BLANK = " \t\n\r\f\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff" + LINE_BREAK
PADDED_COLUMNS = 40  # Filling the short rows of a wider table could multiply the output.


def escape(text: str) -> str:
    """Plain text as Markdown that shows the same, within a line."""
    has_sign = "*" in text or "_" in text or "`" in text or "<" in text  # Quicker than a pattern.
    if not (has_sign or "&" in text or "]" in text or "~" in text or "\\" in text):
        return text
    text = _MISREAD.sub(r"\\", text)
    if "_" in text and _CLOSING_UNDERSCORE.search(text):
        text = _OUTER_UNDERSCORES.sub(lambda run: r"\_" * len(run[0]), text)
    return text


def escape_line_start(line: str) -> str:
    """A line of a paragraph, kept from being read as a heading, an item, a quote or a row."""
    start = None if line[:1].isalpha() else _BLOCK_START.match(line)
    if start is None:
        return line
    at = start.end(1) if start[1] else 0
    return f"{line[:at]}\\{line[at:]}"


def escape_heading_or_fence(line: str) -> str:
    """A line that is otherwise left as it is, kept from opening a heading or a block of code."""
    return f"\\{line}" if line.startswith(("#", "```", "~~~", "===", "---")) else line


def around(text: str, opening: str, closing: str) -> str:
    """The text between two delimiters. Spaces at its ends go outside, where Markdown needs them."""
    core = text.strip(BLANK)
    if len(core) == len(text):
        return f"{opening}{text}{closing}" if text else ""
    if not core:
        return text
    lead = len(text) - len(text.lstrip(BLANK))
    return f"{text[:lead]}{opening}{core}{closing}{text[lead + len(core) :]}"


def can_emphasize(text: str, before: str, after: str) -> bool:
    """Whether `*` around the text would be read as emphasis, between these two neighbours.

    CommonMark takes a delimiter between a letter and a sign for text.
    """
    cannot_open = before[-1:].isalnum() and not (text[:1].isalnum() or text[:1] in BLANK)
    cannot_close = after[:1].isalnum() and not (text[-1:].isalnum() or text[-1:] in BLANK)
    return not (cannot_open or cannot_close or before.endswith("*"))


def before_link(markdown: str) -> str:
    """The text that a link follows, with a last `!` escaped: it would make the link an image."""
    return f"{markdown[:-1]}\\!" if markdown.endswith("!") else markdown


def code_span(text: str) -> str:
    """Inline code, between more backticks than it holds."""
    if "`" not in text and text.isascii():
        return around(text, "`", "`")
    text = printable(text)
    ticks = "`" * (_longest_backtick_run(text) + 1)
    pad = " " if "`" in text else ""
    return around(text, ticks + pad, pad + ticks)


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text))) if "`" in text else 0


def link(text: str, target: str | None) -> str:
    """A link whose text is Markdown already. With no target, the text alone."""
    if not target:
        return text
    if text.count("[") != text.count("]") or text.find("]") < text.find("["):
        text = re.sub(r"(`[^`]*`|\\.)|([\[\]])", lambda m: m[1] or f"\\{m[2]}", text)
    if text.strip() == target and ":" in target:
        return around(text, "<", ">")
    return around(text, "[", f"]({target})")


def plain_link(words: str, target: str) -> str:
    """A link for a list of links. Of its plain words, only what could end it early is escaped."""
    text = re.sub(r"[\[\]\\]", r"\\\g<0>", words)
    return f"[{text}]({target})" if text else f"<{target}>"


def image(description: str, source: str | None) -> str:
    """An image with a plain description. With no source, the description alone."""
    description = escape(description.replace("[", "(").replace("]", ")"))
    return f"![{description}]({source})" if source else f" {description} "


def script(text: str, mark: str, following: str) -> str:
    """A superscript or subscript, as `10^6`, `2^(n+1)` or `H_(2)O`."""
    core = text.strip(BLANK)
    if mark == "^" and _NEEDS_NO_MARK.fullmatch(core) and not core.startswith("("):
        return text
    is_plain = core.isalnum() and not following[:1].isalnum()
    return around(text, mark, "") if is_plain else around(text, f"{mark}(", ")")


def heading(level: int, text: str) -> str:
    """A heading whose text is Markdown already. A last `#` of the text is kept from closing it."""
    return f"{'#' * level} {text}{' #' if text.endswith(' #') else ''}"


def fence(code: str, language: str = "") -> str:
    """A block of code, between more backticks than it holds."""
    ticks = "`" * max(3, _longest_backtick_run(code) + 1)
    return f"{ticks}{language}\n{code}\n{ticks}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], width: int = 0) -> str:
    """A table of at least `width` columns. Each cell is one line of Markdown."""
    width = max(width, len(header), *map(len, rows))
    padded = width if width <= PADDED_COLUMNS else 0
    lines = [_row(header, width), _row(["---"] * width, width)]
    return "\n".join(lines + [_row(row, padded) for row in rows])


def _row(cells: Sequence[str], width: int) -> str:
    if len(cells) < width:
        cells = [*cells, *[""] * (width - len(cells))]
    line = " | ".join(cells)
    if line.count("|") >= len(cells):
        line = " | ".join([cell.replace("|", "\\|") for cell in cells])
    return f"| {line} |"
