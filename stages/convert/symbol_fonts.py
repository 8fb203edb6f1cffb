"""Fonts that draw other signs in the places of letters: 5 µg is stored as "5 mg"."""

_FONTS = {
    "symbol": dict(
        zip(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\"$'-@\\^~¡¢£¤¥«¬\xad®¯²³´µ¶·¸¹º»¼"
            "ÆÇÈÌÎÏÐÑÒÓÔÕÖ×ØÙÚÛÜÞåò¦§¨©ª",
            "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ∀∃∋−≅∴⊥∼ϒ′≤⁄∞↔←↑→↓″≥×∝∂•÷≠≡≈…"
            "∅∩∪⊂∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇒∑∫ƒ♣♦♥♠",
            strict=True,
        )
    ),
    "wingdings": dict(
        zip("*JKLlnopq§¨ßàáâçèéêØûüýþx ", "✉☺😐☹●■☐☐☐▪☐←→↑↓←→↑↓➢✗✓☒☑☒ ", strict=True)
    ),
    "wingdings 2": dict(zip("OPQRST£ ", "✗✓☒☑☒☒☐ ", strict=True)),
}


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
