"""Markdown's inline syntax. Only what a parser would misread is escaped."""

import re

from webstages.policies.text import printable

LINE_BREAK = "\0"  # Stands in until white space is collapsed. Parsers never let one through.

# `\(` and `\[` stay as they are, since in running text they open a formula.
_MISREAD = re.compile(
    r"""(?=`|\*(?<!\s\*)|\*(?!\s)|<(?:[A-Za-z/!?]|$)|&\#?\w{1,32};|~~|\][(:]
      |\\(?:[!-'*-/:-@\\^_`{-~]|$))""",
    re.VERBOSE,
)
_CLOSING_UNDERSCORE = re.compile(r"[^\s_]_++(?!\w)")
_OUTER_UNDERSCORES = re.compile(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_BLOCK_START = re.compile(
    r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_][-=_ ]*+$|\||: |([0-9]{1,9})[.)](?: |$)"
)
_NEEDS_NO_MARK = re.compile(r"[\[(].*|st|nd|rd|th|[®™©*†‡°\\]+")


def escape(text: str) -> str:
    has_sign = "*" in text or "_" in text or "`" in text or "<" in text  # Quicker than a pattern.
    if not (has_sign or "&" in text or "]" in text or "~" in text or "\\" in text):
        return text
    text = _MISREAD.sub(r"\\", text)
    if "_" in text and _CLOSING_UNDERSCORE.search(text):
        text = _OUTER_UNDERSCORES.sub(lambda run: r"\_" * len(run[0]), text)
    return text


def escape_line_start(line: str) -> str:
    start = None if line[:1].isalpha() else _BLOCK_START.match(line)
    if start is None:
        return line
    at = start.end(1) if start[1] else 0
    return f"{line[:at]}\\{line[at:]}"


def around(text: str, opening: str, closing: str) -> str:
    """Markup hugs its text, and the spaces that were inside it go outside."""
    core = text.strip(_BLANK)
    if len(core) == len(text):
        return f"{opening}{text}{closing}" if text else ""
    if not core:
        return text
    lead = len(text) - len(text.lstrip(_BLANK))
    return f"{text[:lead]}{opening}{core}{closing}{text[lead + len(core) :]}"


_BLANK = " \t\n\r\f\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff" + LINE_BREAK


def code_span(text: str) -> str:
    if "`" not in text and text.isascii():
        return around(text, "`", "`")
    text = printable(text)
    ticks = "`" * (longest_backtick_run(text) + 1)
    pad = " " if "`" in text else ""
    return around(text, ticks + pad, pad + ticks)


def longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text))) if "`" in text else 0


def link(text: str, target: str | None) -> str:
    if not target:
        return text
    if text.count("[") != text.count("]") or text.find("]") < text.find("["):
        text = re.sub(r"(`[^`]*`|\\.)|([\[\]])", lambda m: m[1] or f"\\{m[2]}", text)
    if text.strip() == target and ":" in target:
        return around(text, "<", ">")
    return around(text, "[", f"]({target})")


def image(description: str, source: str | None) -> str:
    description = escape(description.replace("[", "(").replace("]", ")"))
    return f"![{description}]({source})" if source else f" {description} "


def script(text: str, mark: str, following: str) -> str:
    """A superscript or subscript, as `10^6`, `2^(n+1)` or `H_(2)O`."""
    core = text.strip(_BLANK)
    if mark == "^" and _NEEDS_NO_MARK.fullmatch(core) and not core.startswith("("):
        return text
    is_plain = core.isalnum() and not following[:1].isalnum()
    return around(text, mark, "") if is_plain else around(text, f"{mark}(", ")")
