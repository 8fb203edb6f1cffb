import io
import zlib

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, StreamObject


def pdf(*texts, password=None, title=None, letters=None):
    """A page for each text. Bytes are taken as a page's compressed drawing commands.

    They may use the fonts F1, Unmapped, and Mapped and Wingdings, whose codes mean `letters`.
    The graphics state Clear makes fills transparent.
    """
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    plain = {key: NameObject(name) for key, name in font.items()}
    mapped = plain | {"/ToUnicode": writer._add_object(_unicode_map(letters))}
    fonts = _names(
        {
            "/F1": _names(plain),
            "/Mapped": _names(mapped),
            "/Wingdings": _names(mapped | {"/BaseFont": NameObject("/Wingdings-Regular")}),
            "/Unmapped": _unmapped_font(),
        }
    )
    states = _names({"/Clear": _names({"/ca": NumberObject(0)})})
    for text in texts:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        if isinstance(text, str):
            text = zlib.compress(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        stream.set_data(text)
        stream[NameObject("/Filter")] = NameObject("/FlateDecode")
        page[NameObject("/Contents")] = writer._add_object(stream)
        page[NameObject("/Resources")] = _names({"/Font": fonts, "/ExtGState": states})
    if title:
        writer.add_metadata({"/Title": title})
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(out := io.BytesIO())
    return out.getvalue()


def _unicode_map(letters):
    pairs = [f"<{ord(c):02x}> <{s.encode('utf-16-be').hex()}>" for c, s in (letters or {}).items()]
    stream = StreamObject()
    stream.set_data(
        "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
        f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap".encode()
    )
    return stream


def _unmapped_font():
    def font(subtype, **more):
        names = {"/Type": "/Font", "/Subtype": subtype, "/BaseFont": "/Subset"}
        more = {f"/{key}": value for key, value in more.items()}
        return _names({key: NameObject(name) for key, name in names.items()} | more)

    glyphs = ArrayObject([font("/CIDFontType2")])
    return font("/Type0", Encoding=NameObject("/Identity-H"), DescendantFonts=glyphs)


def _names(mapping):
    return DictionaryObject({NameObject(key): value for key, value in mapping.items()})
