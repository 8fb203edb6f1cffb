"""Raised, lowered and struck text, and symbol fonts, which anydoc would pass over.

A style travels through it between two of Unicode's noncharacters, and then becomes Markdown.
"""

import re

from webstages.stages.markdown.write import around, script

RAISED, LOWERED, STRUCK = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5"

# These fonts draw other signs in the places of letters: 5 µg is stored as "5 mg".
_FONTS = {
    "symbol": dict(
        zip(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\"$'-@\\^~¡¢£¤¥«¬\xad®¯²³´µ¶·¸¹º»¼"
            "ÆÇÈÌÎÏÐÑÒÓÔÕÖ×ØÙÚÛÜÞåò",
            "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ∀∃∋−≅∴⊥∼ϒ′≤⁄∞↔←↑→↓″≥×∝∂•÷≠≡≈…"
            "∅∩∪⊂∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇒∑∫",
            strict=True,
        )
    ),
    "wingdings": dict(zip("JKLlnopq§¨ßàáâçèéêØûüýþx ", "☺😐☹●■☐☐☐▪☐←→↑↓←→↑↓➢✗✓☒☑☒ ", strict=True)),
    "wingdings 2": dict(zip("OPQRST£ ", "✗✓☒☑☒☒☐ ", strict=True)),
}


def marked(text: str, mark: str) -> str:
    """The text between the two signs of a mark."""
    return f"{mark[0]}{text}{mark[1]}" if mark and text.strip() else text


def in_unicode(text: str, font: str | None) -> str:
    """The signs that a font draws for a text. A picture font's unknown ones show as such."""
    name = (font or "").lower()
    if name not in _FONTS:
        return text
    codes = (chr(ord(sign) - 0xF000) if "\uf020" <= sign <= "\uf0ff" else sign for sign in text)
    return "".join(
        _FONTS[name].get(code, code if name == "symbol" or code > "\xff" else "\ufffd")
        for code in codes
    )


def marks_as_markdown(markdown: str) -> str:
    """Neighbouring runs of one style become one, as in `10^(-3)`."""
    if re.search("[\ufdd0-\ufdd5]", markdown) is None:
        return markdown
    for mark in (RAISED, LOWERED, STRUCK):
        joined = markdown.replace(mark[::-1], "")
        markdown = re.sub(f"{mark[0]}([^{mark}\n]*+){mark[1]}", _written, joined)
    return re.sub("[\ufdd0-\ufdd5]", "", markdown)


def _written(match: re.Match[str]) -> str:
    if match[0][0] in STRUCK:
        return around(match[1], "~~", "~~")
    following = match.string[match.end() : match.end() + 1]
    return script(match[1], "^" if match[0][0] in RAISED else "_", following)
