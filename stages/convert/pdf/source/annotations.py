"""A page's links and form values, and the words that each belongs to."""

from bisect import bisect_left
from ctypes import byref, c_float, c_int, c_size_t

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.source.characters import cleaned
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.values import BY_HEIGHT, BY_LEFT, BY_ORDER, Box, Style, Word

_MAX_A_PAGE = 1000
_URI_ACTION = 3
_FREE_TEXT, _STRIKE_OUT, _WIDGET = 3, 12, 20
_CHECK_BOX, _RADIO_BUTTON, _COMBO_BOX, _LIST_BOX, _TEXT_FIELD = 2, 3, 4, 5, 6
_HIDDEN = 2 | 32
_PASSWORD = 1 << 13
_ENTRY_STYLE = Style("", 10)
_MAX_NEAR = 400
_BELOW_PT, _LINK_BELOW_PT = 3, 5  # How far under a field's box, or a link's, a baseline may be.
_LINE_PT = 12  # The first line of a tall field.
_LABEL_PT, _INDENT_PT = 20, 10  # How far a label may be over a field or after a tick; and before.
_FAR_LEFT_PT, _FAR_ABOVE_PT = 100, 200  # Words that are further from a field are not its label.


class Annotations:
    """Reads the annotations of one document's pages."""

    def __init__(self, document: Handle) -> None:
        self._document = document
        self._callbacks = (c_int * 256)(1)  # Its version, and then nulls. PDFium keeps it.
        self.form = Handle()
        if pdfium.FPDF_GetFormType(document):
            self.form = pdfium.FPDFDOC_InitFormFillEnvironment(document, self._callbacks)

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
        """Form fields' values, text typed on the page, and `STRUCK` for each striking line."""
        found: list[tuple[Box, str]] = []
        box = (c_float * 8)()
        for index in range(min(pdfium.FPDFPage_GetAnnotCount(page), _MAX_A_PAGE)):
            note = pdfium.FPDFPage_GetAnnot(page, index)
            kind = pdfium.FPDFAnnot_GetSubtype(note)
            if kind in (_WIDGET, _FREE_TEXT) and not pdfium.FPDFAnnot_GetFlags(note) & _HIDDEN:
                value = self._value(note) if kind == _WIDGET else _string(note, b"Contents")
                if value := " ".join(cleaned(value).split()):
                    pdfium.FPDFAnnot_GetRect(note, box)
                    found.append(((box[0], box[1], box[2], box[3]), value))
            for line in range(_MAX_A_PAGE if kind == _STRIKE_OUT else 0):
                if not pdfium.FPDFAnnot_GetAttachmentPoints(note, c_size_t(line), box):
                    break
                y = sum(box[1::2]) / 4
                found.append(((min(box[::2]), y, max(box[::2]), y), values.STRUCK))
            pdfium.FPDFPage_CloseAnnot(note)
        return found

    def _value(self, widget: Handle) -> str:
        form = self.form
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
        if kind < 0:  # The document's form does not list it, as after pages were merged.
            kind = {"Btn": _CHECK_BOX, "Tx": _TEXT_FIELD}.get(_string(widget, b"FT"), 0)
            if kind == _TEXT_FIELD:
                return _string(widget, b"V")
        if kind in (_CHECK_BOX, _RADIO_BUTTON):
            return values.UNTICKED if _string(widget, b"AS") in ("", "Off") else values.TICKED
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
    by_height = sorted(words, key=BY_HEIGHT) if links else []
    for (left, top, right, bottom), number in links:
        for word in words_between(by_height, top, bottom + _LINK_BELOW_PT):
            shared = min(right, word.right) - max(left, word.left)
            is_on_one_line = top <= word.y - values.LETTER_MIDDLE * word.style.size <= bottom
            if is_on_one_line and 2 * shared > min(word.right - word.left, right - left):
                word.link = number


def with_entries(words: list[Word], entries: list[tuple[Box, str]]) -> list[Word]:
    """The words with the form values among them: a value after its label, a tick before its own."""
    if not entries:
        return words
    by_height = sorted(words, key=BY_HEIGHT)
    added = []
    for (left, top, right, bottom), value in sorted(entries, key=lambda entry: entry[0][:2]):
        beside = words_between(by_height, top, min(bottom + _BELOW_PT, top + 2 * _LINE_PT))
        before = max((w for w in beside if w.left < left), key=BY_LEFT, default=None)
        after = min((w for w in beside if w.left >= left), key=BY_LEFT, default=None)
        is_tick = value in values.MARKS
        above = words_between(by_height, top - _LABEL_PT, top)
        above = [word for word in above if left - _INDENT_PT < word.right < right]
        higher = words_between(by_height, top - _FAR_ABOVE_PT, top)
        is_far = before and left - before.right > _FAR_LEFT_PT and before.text[-1] != ":"
        if after and (after.left - right < _LABEL_PT if is_tick else not before and not above):
            label, shift, y = after, -0.5, after.y
        elif before and (is_tick or not (above and is_far)):
            label, shift, y = before, 0.5, before.y
        elif earlier := above or higher[-1:] or words[-1:]:
            label, shift = max(earlier, key=BY_ORDER), 0.5
            y = min(bottom - _BELOW_PT, top + _LINE_PT)
        else:
            label, shift, y = Word("", 0, 0, 0, _ENTRY_STYLE, top), 0, bottom
        right = min(right, left + values.LETTER_WIDTH * label.style.size * len(value))
        added.append(Word(value, left, right, y, label.style, label.order + shift))
    return sorted(words + added, key=BY_ORDER)


def words_between(by_height: list[Word], top: float, bottom: float) -> list[Word]:
    start = bisect_left(by_height, top, key=BY_HEIGHT)
    return by_height[start : min(bisect_left(by_height, bottom, key=BY_HEIGHT), start + _MAX_NEAR)]
