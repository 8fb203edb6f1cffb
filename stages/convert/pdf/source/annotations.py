"""What lies over a page: its links, and what was filled in or typed on it."""

from webstages.stages.convert.pdf.source.c_types import byref, c_float, c_int
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.text.letters import cleaned
from webstages.stages.convert.pdf.text.overlays import TICKED, UNTICKED
from webstages.stages.convert.pdf.values import Box

_MAX_A_PAGE = 1000
_URI_ACTION = 3
_FREE_TEXT, _WIDGET = 3, 20
_CHECK_BOX, _RADIO_BUTTON, _COMBO_BOX, _LIST_BOX, _TEXT_FIELD = 2, 3, 4, 5, 6
_HIDDEN = 2 | 32
_PASSWORD = 1 << 13


class Annotations:
    """Those of one document."""

    def __init__(self, document: Handle) -> None:
        self._document = document
        self._callbacks = (c_int * 256)(1)  # Its version, and then nulls. PDFium keeps it.
        self._form = Handle()
        if pdfium.FPDF_GetFormType(document):
            self._form = pdfium.FPDFDOC_InitFormFillEnvironment(document, self._callbacks)

    def links(self, page: Handle) -> list[tuple[Box, str]]:
        """Those that lead out of the document."""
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
