"""Find the links and code spans of a Markdown text, and mask its markup.

All of them are built from one grammar of a link, so they agree on where a link ends. Every repeat
is bounded or cannot be entered twice, since a site chooses the text.
"""

import re
from collections.abc import Callable, Iterator
from html import unescape
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.patterns import regex
from webstages.stages.markdown.scan import Span, blocks, fenced_code, outside_fences

MASK = "\0"
_MAX_SIGNS = 300_000

_CODE_SPAN = "|".join(
    rf"{ticks}(?!`)(?:[^`\n]{{1,1000}}+|(?!{ticks}(?!`))`{{1,20}}+){{1,20}}+{ticks}"
    for ticks in ("`", "``", "```", "````")
)
_WORDS = rf"[^\[\]\\`\n]{{1,500}}+|\\.|{_CODE_SPAN}|`{{1,20}}+|\n(?=[ >]{{0,40}}+\S)"
_INNER_BRACKETS = r"\[(?:[^\[\]\n]{1,500}+|\[[^\[\]\n]{0,500}+\]){0,10}+\]"
_BRACKETS = rf"\[(?:{_WORDS}|{_INNER_BRACKETS}){{0,40}}+\]"
# A link's text may hold images, and brackets three deep, but no other link.
_TEXT = rf"(?:{_WORDS}|(?<=!){_BRACKETS}|{_BRACKETS}(?!\()){{0,100}}+"
_PARENTHESES = r"\((?:[^\s()]{1,2000}+|\([^\s()]{0,500}+\)){0,5}+\)"
_TARGET = rf"<[^<>\n]{{1,2000}}+>|(?:[^\s()]++|{_PARENTHESES}){{0,20}}+"
_CLOSING = r"""(?:[ ](?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'))?[ ]?\)"""
_AFTER_TEXT = rf"\]\([ ]?(?:{_TARGET}){_CLOSING}"
_BARE = r"""https?://(?:[^\s<>()\[\]"`|\\]++|\\(?=_)|\([^\s()]{0,200}+\)){1,20}+"""
_AFTER_URL = ".,;:!?'*_"

# These two are compiled when first used, which spares every import some milliseconds.
# Code and escapes are matched so that they are passed over.
_LINK = rf"""(?mx)(?=[`\\!\[h ])(?:
    (?P<code>{_CODE_SPAN}) | `++ | \\[!\[`\\]
  | !?\[(?P<text>{_TEXT})\]\([ ]?(?P<inline>{_TARGET}){_CLOSING}
  | ^[ ]{{0,3}}\[(?P<label>[^\[\]\n^]{{1,200}}+)\]:[ \t]*+<?(?P<definition>[^\s<>]++)
  | (?<!src=")(?P<bare>{_BARE})
)"""
_SIGN = rf"""(?mx)(?=[`\\!\[\]<|&*~_>^])(?:
    (?<!`)(?P<code>{_CODE_SPAN})
  | \\(?P<escaped>[!-/:-@\[-`{{-~\n])
  | !?\[(?={_TEXT}\]\() | {_AFTER_TEXT}
  | \^\((?P<raised>[$€£¥₹]|[.,][0-9]{{2}})\)
  | (?P<gap><br[ ]?/?>)
  | (?P<border>^\|(?:[ :]{{0,3}}+-++[ :]{{0,3}}+\|)++$|\|)
  | </?(?:b|i|u|em|strong|code|kbd|mark)>
  | (?P<entity>&(?:[a-z]{{2,8}}+|\#[0-9]{{2,6}}+);)
  | (?<=[^\s0-9])\*++ | (?<=[0-9])\*++(?![0-9]) | (?<![0-9*])\*++(?=\S) | ~~
  | (?<!\w)_{{1,3}}+(?=[^\s_]) | (?<=[^\s_])_{{1,3}}+(?!\w)
  | (?:^|(?<=^[ ]{{2}})|(?<=^[ ]{{4}}))>[ >]*+
)"""
# `\(` and `\[` are no escapes here: the writer leaves them as they are, for formulas.
_MARKUP = rf"""(?x)(?<!`)(?P<code>{_CODE_SPAN})
  | \\(?P<escaped>[!-'*-/:-@\\^_`{{-~]|\](?=[(:]))
  | (?P<gap><br[ ]?/?>) | <(?P<url>[a-z]{{3,10}}+:[^\s<>]{{1,9000}}+)>
  | (?P<entity>&\#?\w{{1,32}}+;)
  | (?<=[0-9])\*++(?=[0-9]) | (?P<stars>(?<!\s)\*++|\*++(?!\s))
  | (?P<bars>(?<!\w)_++(?=\S)|(?<=[^\s_])_++(?!\w))"""
_CLOSING_BARS = regex(r"[^\s_\\]_++(?!\w)")
_SCRIPT_MARK = regex(r"[_^](?:(?<=[^\W\d_].)(?=[0-9])|(?<=\b[A-Z].)(?=[a-z]))")
_SCRIPT_IN_PARENTHESES = regex(r"[_^](?<=[^\W\d_].)\(([0-9+\u2212-]{1,3})\)")
_LINK_END = regex(_AFTER_TEXT)
_BLOCK_MARKER = regex(r"[ \t]*+(?:#{1,6}|[-*+:])[ \t]")


class LinkSpan(NamedTuple):
    """A link, and where it stands in the text."""

    start: int
    end: int
    kind: str
    """`link` or `image`; `definition` for `[label]: target`; `bare` for a URL by itself."""
    text: str
    """As Markdown. A link's text may hold an image."""
    target: str


def links(markdown: str) -> Iterator[LinkSpan]:
    """The links of every kind, in order. Code holds none."""
    # Most long texts have few links or none, and the pattern is slow to find that out.
    last = max(map(markdown.rfind, ("](", "]:", "://")))
    for mark in _marks(markdown, last + MAX_URL_CHARS) if last >= 0 else ():
        start, end = mark.span()
        if mark.lastgroup == "inline":
            kind, target = "image" if markdown[start] == "!" else "link", mark["inline"]
            yield LinkSpan(start, end, kind, mark["text"], target.lstrip("<").removesuffix(">"))
        elif mark.lastgroup == "definition":
            yield LinkSpan(start, end, "definition", mark["label"], mark["definition"])
        elif mark.lastgroup == "bare":
            url = mark[0].rstrip(_AFTER_URL)
            yield LinkSpan(start, start + len(url), "bare", "", url)


def bare_urls(text: str) -> Iterator[str]:
    """The URLs in a text that is not Markdown."""
    for found in re.finditer(_BARE, text):
        checkpoint()
        yield found[0].rstrip(_AFTER_URL)


def inline_links(markdown: str) -> Iterator[LinkSpan]:
    """The links and images that are written as `[text](target)`."""
    found = links(markdown) if "](" in markdown else ()
    return (link for link in found if link.kind in ("link", "image"))


def replace_links(markdown: str, replacement: Callable[[LinkSpan], str | None]) -> str:
    """The text with what `replacement` gives in place of each link. None leaves one as it is."""
    parts: list[str] = []
    done = 0
    for link in links(markdown):
        if (new := replacement(link)) is not None:
            parts += markdown[done : link.start], new
            done = link.end
    return "".join([*parts, markdown[done:]])


def without_link_targets(markdown: str) -> str:
    """The text with each inline link and image as its words alone."""

    def words(link: LinkSpan) -> str | None:
        return without_link_targets(link.text) if link.kind in ("link", "image") else None

    return replace_links(markdown, words) if "](" in markdown else markdown


def plain_text(markdown: str) -> str:
    """What a reader sees of one line of Markdown. Struck text keeps its `~~`."""
    text = without_link_targets(markdown)
    marks = list(re.finditer(_MARKUP, text))
    if not marks:
        return text
    # A delimiter with no partner is text.
    paired = {kind for kind in ("stars", "bars") if sum(m.lastgroup == kind for m in marks) > 1}
    paired -= set() if _CLOSING_BARS.search(text) else {"bars"}

    def shown(mark: re.Match[str]) -> str:
        if code := (mark["code"] or "").strip("`"):
            return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code
        if mark.lastgroup in paired:
            return ""
        return mark["escaped"] or mark["url"] or ("\n" if mark["gap"] else unescape(mark[0]))

    return re.sub(_MARKUP, shown, text)


def without_link_ends(markdown: str) -> str:
    """The text without any `](target)`, for counting words.

    It is quicker than `without_link_targets`, and works on a piece that starts inside a link.
    """
    return _LINK_END.sub("", markdown)


def without_script_marks(markdown: str) -> str:
    """The text with `MASK` for the marks of `CO_2`, `H_(2)O` and `V_max`, which nobody types."""
    return _SCRIPT_IN_PARENTHESES.sub(rf"{MASK * 2}\g<1>{MASK}", _SCRIPT_MARK.sub(MASK, markdown))


def code_ranges(markdown: str) -> list[Span]:
    """Where the fenced blocks and the code spans lie, in order."""
    spans = (Span(*mark.span()) for mark in _marks(markdown, len(markdown)) if mark["code"])
    return sorted([*fenced_code(markdown), *spans])


def _marks(markdown: str, limit: int) -> Iterator[re.Match[str]]:
    for start, end in outside_fences(markdown):
        for mark in re.compile(_LINK).finditer(markdown, start, min(end, limit)):
            checkpoint()
            yield mark


def masked(markdown: str) -> tuple[str, bool]:
    """The text with `MASK` in place of its markup, and whether all markup was reached.

    What is left is what a reader sees, code included, at the same offsets.
    """
    parts: list[str] = []
    done, left, signs = 0, _MAX_SIGNS, re.compile(_SIGN)
    for start, end, kind, _ in blocks(markdown):
        text = markdown[start:end]
        if kind == "code":
            text = _without_fences(text)
        else:
            marker = _BLOCK_MARKER.match(text)
            lead = marker.end() if marker else 0
            inner, count = signs.subn(
                _mask_in_table if kind == "table" else _mask, text[lead:], left
            )
            text, left = " " * lead + inner, left - count
        parts += markdown[done:start], text
        done = end
        if not left:
            break
    return "".join([*parts, markdown[done:]]), left > 0


def _without_fences(code: str) -> str:
    opening, _, rest = code.partition("\n")
    inner, line_end, last = rest.rpartition("\n")
    closing = last if last.strip(" \t\r>`~") else " " * len(last)
    return f"{' ' * len(opening)}\n{inner}{line_end}{closing}"[: len(code)]


def _mask_in_table(sign: re.Match[str]) -> str:
    return " " * len(sign[0]) if sign.lastgroup == "border" else _mask(sign)


def _mask(sign: re.Match[str]) -> str:
    checkpoint()
    if sign.lastgroup is None:
        return MASK * len(sign[0])
    if sign["border"]:
        return sign[0]
    if sign["code"]:
        code = sign[0].strip("`")
        ticks = MASK * ((len(sign[0]) - len(code)) // 2)
        return ticks + code.replace("\\|", f"{MASK}|") + ticks
    shown = sign["escaped"] or sign["raised"] or (unescape(sign[0]) if sign["entity"] else " ")
    return shown.rjust(len(sign[0]), MASK)
