"""Text from a page stays text: it cannot drive a terminal, hide words, or leave its block."""

import re

BLOCK = "untrusted-content"

# Controls, direction overrides, zero-width fillers, surrogates, tag characters and the
# supplementary variation selectors. Joiners and direction marks stay: scripts and emoji need them.
_UNSEEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u200b\u202a-\u202e\u2060-\u206f\u3164"
    r"\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_ONE_UNSEEN = re.compile(f"[{_UNSEEN}]")
# The three flags that Unicode spells with tag characters: England, Scotland and Wales.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_FLAG_OR_UNSEEN = re.compile(f"({_FLAGS})|[{_UNSEEN}]+")
# No script needs more than a few of these in a row, but a run of them can spell a message.
_JOINER_RUN = re.compile(r"[\u200c-\u200f\ufe00-\ufe0f]{4,}")
_BLOCK_TAG = re.compile(rf"<(?=[\s/\u200c-\u200f]*{BLOCK})", re.IGNORECASE)
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])


def printable(text: str) -> str:
    """The text without control and invisible characters. Tabs and line feeds stay."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_CONTROLS).decode()
    if _ONE_UNSEEN.search(text):
        text = _FLAG_OR_UNSEEN.sub(r"\1", text)
    return _JOINER_RUN.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(" ".join(text.split())).split())


def enclose(text: str) -> str:
    """The text in a marked block that it can neither close nor open again."""
    return f"<{BLOCK}>\n{defuse(text)}\n</{BLOCK}>"


def defuse(text: str) -> str:
    return _BLOCK_TAG.sub("&lt;", printable(text))
