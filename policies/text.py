"""Text from a page stays text: it cannot drive a terminal, hide words, or leave its block."""

import re
import unicodedata

BLOCK = "untrusted-content"

_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
# Direction overrides, zero-width fillers, tag characters and the supplementary variation selectors.
_INVISIBLE = (
    r"\xad\u034f\u115f\u1160\u200b\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Scripts and emoji need these, a few at a time. A longer run of them can spell a message.
_JOINERS = r"\u061c\u17b4\u17b5\u180b-\u180f\u200c-\u200f\ufe00-\ufe0f"
# The three flags that Unicode spells with tag characters: England, Scotland and Wales.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
# As text, these are compiled when first used, which keeps `import webstages` quick.
_SUSPECT = f"[{_CONTROLS}{_INVISIBLE}{_JOINERS}]"
_BLOCK_NAME = f"[{_JOINERS}]*+".join(BLOCK)  # It looks the same with joiners among its letters.
_BLOCK_TAG = rf"(?i)<(?=[\s/{_JOINERS}]*+{_BLOCK_NAME})"
ESCAPE_SEQUENCE = (
    r"\x1b(?:\[[0-?]{0,60}+[ -/]{0,4}+[@-~]|\][^\a\x1b\n]{0,2000}+(?:\a|\x1b\\)|\([0-B])"
)
"""A terminal's colour code, title or link, whole."""
_BASE64 = r"[\w+/-]{60,}+(?:(?:\r?\n|\\n)[\w+/-]{60,}+)*+={0,2}"
_LONG_BASE64_CHARS, _LONG_WRAPPED_CHARS = 1000, 3000  # A key or a certificate is shorter.
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])


def printable(text: str) -> str:
    """The text without control and invisible characters. Tabs stay, and lines end in LF."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text.encode().translate(None, _ASCII_CONTROLS).decode()
    if re.search(_SUSPECT, text) is None:
        return text
    return without_hidden_text(re.sub(f"[{_CONTROLS}]+", "", text))


def without_hidden_text(text: str) -> str:
    """The text without characters that show nothing. Control characters stay."""
    if text.isascii():
        return text
    return re.sub(f"[{_JOINERS}]{{4,}}", "", re.sub(f"({_FLAGS})|[{_INVISIBLE}]+", r"\1", text))


def without_noise(text: str) -> str:
    """The text without escape sequences, and with a count in place of each long run of base64."""
    return re.sub(_BASE64, _counted, re.sub(ESCAPE_SEQUENCE, "", text), flags=re.ASCII)


def _counted(found: re.Match[str]) -> str:
    run, lines = found[0], re.split(r"\r?\n|\\n", found[0])
    is_long = len(run) >= (_LONG_WRAPPED_CHARS if lines[1:] else _LONG_BASE64_CHARS)
    # Hexadecimal digits and gene sequences have one case, and a list has lines of many lengths.
    is_mixed = min(sum(map(str.isupper, run)), sum(map(str.islower, run))) > len(run) / 20
    is_base64 = is_long and is_mixed and len(set(map(len, lines[1:-1]))) <= 1
    return f"[{len(run):,} characters of base64 left out]" if is_base64 else run


def one_line(text: str) -> str:
    """Printable, and with single spaces."""
    return " ".join(printable(" ".join(text.split())).split())


def caseless(text: str) -> str:
    """The text in lower case and without accents, which capitals may lack: ΜΑΪΟΥ, NİSAN, AOUT."""
    text = text.upper().casefold()  # Through capitals, which make a dotless i a plain one.
    # One character at a time, since normalising a run of marks takes quadratic time.
    apart = text.translate({ord(sign): unicodedata.normalize("NFD", sign) for sign in set(text)})
    return re.sub(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\ufe00-\ufe0f]++", "", apart)


def enclose(text: str) -> str:
    """The text in a marked block that it can neither close nor open again."""
    return f"<{BLOCK}>\n{defuse(text)}\n</{BLOCK}>"


def defuse(text: str) -> str:
    """Printable, and without the tags of the marked block."""
    return re.sub(_BLOCK_TAG, "&lt;", printable(text))
