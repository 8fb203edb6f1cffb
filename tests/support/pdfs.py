import io
import zlib

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def pdf(*texts, password=None, title=None):
    """A page for each text. Bytes are taken as a page's compressed drawing commands."""
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = _names({"/F1": _names({key: NameObject(name) for key, name in font.items()})})
    for text in texts:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        if isinstance(text, str):
            text = zlib.compress(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        stream.set_data(text)
        stream[NameObject("/Filter")] = NameObject("/FlateDecode")
        page[NameObject("/Contents")] = writer._add_object(stream)
        page[NameObject("/Resources")] = _names({"/Font": fonts})
    if title:
        writer.add_metadata({"/Title": title})
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(out := io.BytesIO())
    return out.getvalue()


def _names(mapping):
    return DictionaryObject({NameObject(key): value for key, value in mapping.items()})
