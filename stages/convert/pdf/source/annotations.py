"""A page's links and form values, and the words that each belongs to."""

from bisect import bisect_left
from ctypes import byref, c_float, c_int
from operator import attrgetter

from webstages.stages.convert.pdf.source.characters import cleaned
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.values import TICKED, UNTICKED, Box, Style, Word

_MAX_A_PAGE = 1000
_URI_ACTION = 3
_FREE_TEXT, _WIDGET = 3, 20
_CHECK_BOX, _RADIO_BUTTON, _COMBO_BOX, _LIST_BOX, _TEXT_FIELD = 2, 3, 4, 5, 6
_HIDDEN = 2 | 32
_PASSWORD = 1 << 13
_ENTRY_STYLE = Style("", 10)
_MAX_NEAR = 400
_HEIGHT, _LEFT, _ORDER = attrgetter("y"), attrgetter("left"), attrgetter("order")


class Annotations:
    """Reads the annotations of one document's pages."""

    def __init__(self, document: Handle) -> None:
        self._document = document
        self._callbacks = (c_int * 256)(1)  # Its version, and then nulls. PDFium keeps it.
        self._form = Handle()
        if pdfium.FPDF_GetFormType(document):
            self._form = pdfium.FPDFDOC_InitFormFillEnvironment(document, self._callbacks)

    def links(self, page: Handle) -> list[tuple[Box, str]]:
        """The box and the URL of each link that leads out of the document."""
        found: list[tuple[Box, str]] = []
        place, link, box = c_int(), Handle(), (c_float * 4)()
        while place.value < _MAX_A_PAGE and pdfium.FPDFLink_Enumerate(
            page, byref(place), byref(link)
        ):
            action = pdfium.FPDFLink_GetAction(link)
            if action and pdfium.FPDFAction_GetType(action) == _URI_ACTION:
                pdfium.FPDFLink_GetAnnotRect(link, box)
                getter = pdfium.FPDFAction_GetURIPath
                target = read_string(getter, self._document, action, codec="utf-8")
                found.append(((box[0], box[1], box[2], box[3]), target))
        return found

    def entries(self, page: Handle) -> list[tuple[Box, str]]:
        """The values of form fields, and text that was typed on the page."""
        found: list[tuple[Box, str]] = []
        box = (c_float * 4)()
        for index in range(min(pdfium.FPDFPage_GetAnnotCount(page), _MAX_A_PAGE)):
            note = pdfium.FPDFPage_GetAnnot(page, index)
            kind = pdfium.FPDFAnnot_GetSubtype(note)
            if kind in (_WIDGET, _FREE_TEXT) and not pdfium.FPDFAnnot_GetFlags(note) & _HIDDEN:
                value = self._value(note) if kind == _WIDGET else _string(note, b"Contents")
                if value := " ".join(cleaned(value).split()):
                    pdfium.FPDFAnnot_GetRect(note, box)
                    found.append(((box[0], box[1], box[2], box[3]), value))
            pdfium.FPDFPage_CloseAnnot(note)
        return found

    def _value(self, widget: Handle) -> str:
        form = self._form
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
        if kind < 0:  # The document's form does not list it, as after pages were merged.
            kind = {"Btn": _CHECK_BOX, "Tx": _TEXT_FIELD}.get(_string(widget, b"FT"), 0)
            if kind == _TEXT_FIELD:
                return _string(widget, b"V")
        if kind in (_CHECK_BOX, _RADIO_BUTTON):
            return UNTICKED if _string(widget, b"AS") in ("", "Off") else TICKED
        if kind in (_COMBO_BOX, _LIST_BOX):
            count = min(pdfium.FPDFAnnot_GetOptionCount(form, widget), _MAX_A_PAGE)
            chosen = [n for n in range(count) if pdfium.FPDFAnnot_IsOptionSelected(form, widget, n)]
            if chosen:
                getter = pdfium.FPDFAnnot_GetOptionLabel
                return ", ".join([read_string(getter, form, widget, n) for n in chosen])
        elif kind != _TEXT_FIELD or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
            return ""
        return read_string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(note: Handle, key: bytes) -> str:
    return read_string(pdfium.FPDFAnnot_GetStringValue, note, key)


def mark_links(words: list[Word], links: list[tuple[Box, int]]) -> None:
    """Give each word the number of the link that covers it."""
    by_height = sorted(words, key=_HEIGHT) if links else []
    for (left, top, right, bottom), number in links:
        for word in _between(by_height, top, bottom + 5):
            shared = min(right, word.right) - max(left, word.left)
            is_on_one_line = top <= word.y - 0.3 * word.style.size <= bottom
            if is_on_one_line and shared > 0.5 * min(word.right - word.left, right - left):
                word.link = number


def with_entries(words: list[Word], entries: list[tuple[Box, str]]) -> list[Word]:
    """The words with the form values among them: a value after its label, a tick before its own."""
    if not entries:
        return words
    by_height = sorted(words, key=_HEIGHT)
    added = []
    for (left, top, right, bottom), value in sorted(entries, key=lambda entry: entry[0][:2]):
        beside = _between(by_height, top, min(bottom + 3, top + 24))
        before = max((w for w in beside if w.left < left), key=_LEFT, default=None)
        after = min((w for w in beside if w.left >= left), key=_LEFT, default=None)
        is_tick = value in (TICKED, UNTICKED)
        above = [w for w in _between(by_height, top - 20, top) if left - 10 < w.right < right]
        if after and (after.left - right < 20 if is_tick else not before and not above):
            label, shift, y = after, -0.5, after.y
        elif before and not (above and left - before.right > 100 and before.text[-1] != ":"):
            label, shift, y = before, 0.5, before.y
        elif earlier := above or _between(by_height, top - 200, top)[-1:] or words[-1:]:
            label, shift, y = max(earlier, key=_ORDER), 0.5, min(bottom - 3, top + 12)
        else:
            label, shift, y = Word("", 0, 0, 0, _ENTRY_STYLE, top), 0, bottom
        right = min(right, left + 0.5 * label.style.size * len(value))
        added.append(Word(value, left, right, y, label.style, label.order + shift))
    return sorted(words + added, key=_ORDER)


def _between(by_height: list[Word], top: float, bottom: float) -> list[Word]:
    start = bisect_left(by_height, top, key=_HEIGHT)
    return by_height[start : min(bisect_left(by_height, bottom, key=_HEIGHT), start + _MAX_NEAR)]
