"""Markdown's own signs, masked so that what is left is what a reader sees, at the same offsets."""

import re
from html import unescape

from webstages.pipeline import checkpoint
from webstages.stages.markdown.scan import blocks

MASK = "\0"
_MAX_SIGNS = 300_000

_FRAME = re.compile(r"[ \t]*+(?:#{1,6}|[-*+:])[ \t]")
_SIGN = re.compile(
    r"""(?=[`\\!\[\]<|&*~_>])(?:
        (?P<ticks>(?<!`)`{1,4}+)(?P<code>(?:[^`\n]|(?!(?P=ticks))`){1,1000}+)(?P=ticks)
      | \\(?P<escaped>[!-/:-@\[-`{-~\n])
      | !?\[(?=(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,1000}+\]\()
      | \]\((?:[^\s()]|\([^\s()]{0,500}+\))*+(?:[ ]"[^"\n]{0,300}+")?\)
      | (?P<gap><br[ ]?/?>)
      | (?P<border>^\|(?:[ :]{0,3}+-++[ :]{0,3}+\|)++$|\|)
      | </?(?:b|i|u|em|strong|code|kbd|mark)>
      | (?P<entity>&(?:[a-z]{2,8}+|\#[0-9]{2,6}+);)
      | (?<=[^\s0-9])\*++ | (?<=[0-9])\*++(?![0-9]) | (?<![0-9*])\*++(?=\S) | ~~
      | (?<!\w)_{1,3}+(?=[^\s_]) | (?<=[^\s_])_{1,3}+(?!\w)
      | (?:^|(?<=^[ ]{2})|(?<=^[ ]{4}))>[ >]*+
    )""",
    re.MULTILINE | re.VERBOSE,
)


def masked(markdown: str) -> tuple[str, bool]:
    """The text with `MASK` in place of its markup, and whether that is all of it. Code stays."""
    parts: list[str] = []
    done, left = 0, _MAX_SIGNS
    for start, end, kind, _ in blocks(markdown):
        text = markdown[start:end]
        if kind == "code":
            text = _without_fences(text)
        else:
            frame = _FRAME.match(text)
            lead = frame.end() if frame else 0
            inner, count = _SIGN.subn(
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
        ticks = MASK * len(sign["ticks"])
        return ticks + sign["code"].replace("\\|", f"{MASK}|") + ticks
    shown = sign["escaped"] or (unescape(sign[0]) if sign["entity"] else " ")
    return shown.rjust(len(sign[0]), MASK)
