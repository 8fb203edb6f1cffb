"""Small Word, Excel, PowerPoint and EPUB files, and the worst ones that a site could send."""

import gzip
import io
import struct
import zipfile
from pathlib import Path

OPEN_XML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OPEN_XML}/officeDocument/2006/relationships"
PREFIXES = (
    f'xmlns:r="{RELATIONS}" xmlns:w="{OPEN_XML}/wordprocessingml/2006/main" '
    f'xmlns:p="{OPEN_XML}/presentationml/2006/main" xmlns:a="{OPEN_XML}/drawingml/2006/main" '
    f'xmlns:c="{OPEN_XML}/drawingml/2006/chart" xmlns="{OPEN_XML}/spreadsheetml/2006/main"'
)
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def archive(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, part in parts.items():
            file.writestr(name, part, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def changed(data, name, change):
    """With one part changed by a function, or gone if that gives None."""
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        parts = {member: file.read(member) for member in file.namelist()}
    parts[name] = change(parts.get(name))
    return archive({member: part for member, part in parts.items() if part is not None})


def xml(tag, content, attributes=""):
    return f"<{tag} {PREFIXES} {attributes}>{content}</{tag}>"


def relations(*targets):
    """Each is a kind and a target. Their ids are r0, r1 and so on."""
    items = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for n, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{items}</Relationships>'


def _office(main, parts):
    types = f'<Types xmlns="{OPEN_XML}/package/2006/content-types"/>'
    root = relations(("officeDocument", main))
    return archive({"[Content_Types].xml": types, "_rels/.rels": root, **parts})


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, styles="", footnotes=""):
    """The link r0 leads to https://example.org/tides."""
    targets = [("styles", "styles.xml"), ("footnotes", "footnotes.xml")]
    parts = {
        "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
        "word/styles.xml": xml("w:styles", styles),
        "word/footnotes.xml": xml("w:footnotes", footnotes),
        "word/_rels/document.xml.rels": relations(
            ("hyperlink", "https://example.org/tides"), *targets
        ),
    }
    return _office("word/document.xml", parts)


def cell(place, value, style=0):
    if isinstance(value, str):
        return f'<c r="{place}" s="{style}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{place}" s="{style}"><v>{value}</v></c>'


def xlsx(*sheets, formats=(), hidden=(), columns="", font="", workbook=""):
    """Each sheet is its rows. Style N has the Nth format, from 1: a code or a built-in number."""
    ids = [code if isinstance(code, int) else 164 + n for n, code in enumerate(formats)]
    custom = "".join(
        f"<numFmt numFmtId='{number}' formatCode='{code}'/>"
        for number, code in zip(ids, formats, strict=True)
        if number != code
    )
    styles = "".join(f'<xf numFmtId="{number}" fontId="1"/>' for number in ids)
    listing = "".join(
        f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}" state="{"hidden" if n in hidden else "visible"}"/>'
        for n in range(len(sheets))
    )
    targets = [("worksheet", f"s{n}.xml") for n in range(len(sheets))]
    parts = {
        "xl/workbook.xml": xml("workbook", f"{workbook}<sheets>{listing}</sheets>"),
        "xl/_rels/workbook.xml.rels": relations(*targets, ("styles", "styles.xml")),
        "xl/styles.xml": xml(
            "styleSheet",
            f"<numFmts>{custom}</numFmts><fonts><font/><font>{font}</font></fonts>"
            f'<cellXfs><xf numFmtId="0" fontId="0"/>{styles}</cellXfs>',
        ),
    }
    for n, rows in enumerate(sheets):
        parts[f"xl/s{n}.xml"] = xml(
            "worksheet", f"<cols>{columns}</cols><sheetData>{rows}</sheetData>"
        )
    return _office("xl/workbook.xml", parts)


def shape(text, role="", own="", look=""):
    holder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" name="" {own}/><p:nvPr>{holder}</p:nvPr></p:nvSpPr>'
        f"<p:txBody><a:p><a:r><a:rPr {look}/><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


CHART = (
    f'<p:graphicFrame><a:graphic><a:graphicData uri="{OPEN_XML}/drawingml/2006/chart">'
    '<c:chart r:id="r0"/></a:graphicData></a:graphic></p:graphicFrame>'
)


def pptx(*slides, hidden=(), series=""):
    """Each slide is its shapes. `CHART` among them shows the series."""
    listing = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    plot = f"<c:chart><c:plotArea><c:barChart>{series}</c:barChart></c:plotArea></c:chart>"
    parts = {
        "ppt/presentation.xml": xml("p:presentation", f"<p:sldIdLst>{listing}</p:sldIdLst>"),
        "ppt/_rels/presentation.xml.rels": relations(
            *(("slide", f"s{n}.xml") for n in range(len(slides)))
        ),
        "ppt/chart.xml": xml("c:chartSpace", plot),
    }
    for n, shapes in enumerate(slides):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts[f"ppt/s{n}.xml"] = xml("p:sld", tree, f'show="{int(n not in hidden)}"')
        if CHART in shapes:
            parts[f"ppt/_rels/s{n}.xml.rels"] = relations(("chart", "chart.xml"))
    return _office("ppt/presentation.xml", parts)


def epub(*chapters, css="", about=""):
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="c{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>',
        "b/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata>{about}</metadata><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "b/style.css": css,
    }
    for n, chapter in enumerate(chapters):
        parts[f"b/c{n}.xhtml"] = (
            '<html xmlns="http://www.w3.org/1999/xhtml"><head><link rel="stylesheet" href="style.css"/>'
            f"</head><body>{chapter}</body></html>"
        )
    return archive(parts)


def open_document(kind, content, **parts):
    """`kind` is text, spreadsheet or presentation."""
    names = {name: name for name in ("office", "text", "table")} | {"draw": "drawing"}
    prefixes = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in names.items()
    )
    body = f"<office:body><office:{kind}>{content}</office:{kind}></office:body>"
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {prefixes}>{body}</office:document-content>",
            **parts,
        }
    )


def ods(*texts):
    row = "<table:table-row><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>"
    return open_document(
        "spreadsheet", f"<table:table>{''.join(map(row.format, texts))}</table:table>"
    )


def xlsb(word):
    """One sheet with one cell. A record is its type, its length and its content."""

    def record(kind, content=b""):
        head = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*head, len(content)]) + content

    def string(text):
        return len(text).to_bytes(4, "little") + text.encode("utf-16-le")

    rows = record(145) + record(0, bytes(25)) + record(6, bytes(8) + string(word)) + record(146)
    parts = {
        "xl/workbook.bin": record(131) + record(156, bytes(8) + string("r0") + string("S")),
        "xl/_rels/workbook.bin.rels": relations(("worksheet", "s0.bin")),
        "xl/s0.bin": record(129) + rows + record(130),
    }
    return _office("xl/workbook.bin", parts)


def ppt(words):
    """A compound file of three parts: its table of sectors, its directory, and one stream."""

    def record(kind, content, is_container=False):
        return struct.pack("<HHI", 15 * is_container, kind, len(content)) + content

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    slide = record(1011, bytes(20)) + record(3999, b"\1\0\0\0") + record(4008, words.encode())
    stream = record(1000, record(4080, slide, True), True)
    stream += record(4026, bytes(4096 - 8 - len(stream)))
    fields = (62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    header = struct.pack("<8s16x5H6x10i", COMPOUND_FILE, *fields)
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    names = entry("Root Entry", 5, 1, -2, 0) + entry("PowerPoint Document", 2, -1, 2, 4096)
    return (
        header.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + names.ljust(512, b"\0") + stream
    )


def old_file(name):
    return gzip.decompress((Path(__file__).parent / f"old_office/{name}.gz").read_bytes())


def unprepared(kind):
    """A file of a kind that anydoc reads alone. It speaks of a tender, or else of Leeds."""
    if kind in ("doc", "xls"):  # Written by LibreOffice.
        return old_file(f"sample.{kind}")
    words = "<text:p>The tender closes.</text:p>"
    slide = (
        f"<draw:page><draw:frame><draw:text-box>{words}</draw:text-box></draw:frame></draw:page>"
    )
    return {
        "ppt": ppt("The tender closes."),
        "rtf": rb"{\rtf1\ansi The tender closes.\par}",
        "odt": open_document("text", words),
        "ods": ods("Leeds"),
        "odp": open_document("presentation", slide),
    }[kind]


def swollen_docx():
    return docx(f"<w:p>{run('a' * 60_000_000)}</w:p>")


def docx_that_hides_its_size():
    """Its directory says that the body has 1,000 bytes."""
    data = swollen_docx()
    at = data.rindex(b"word/document.xml") - 22
    return data[:at] + (1000).to_bytes(4, "little") + data[at + 4 :]


def docx_of_many_tags():
    return docx("<w:p/>" * 3_000_000)


def deep_docx():
    return docx(
        "<w:tbl><w:tr><w:tc>" * 5000 + f"<w:p>{run('a')}</w:p>" + "</w:tc></w:tr></w:tbl>" * 5000
    )


def docx_of_entities():
    names = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    head = f'<!DOCTYPE d [<!ENTITY e0 "boom">{names}]>'.encode()
    return changed(docx(f"<w:p>{run('&e9;')}</w:p>"), "word/document.xml", head.__add__)


def far_corner_xlsx():
    return xlsx(f'<row r="1">{cell("A1", 1)}</row><row r="1048576">{cell("XFD1048576", 2)}</row>')


def xlsx_of_one_long_string():
    """A shared string of 30,000 letters, in 20,000 cells."""
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 20_001))
    strings = xml("sst", f"<si><t>{'a' * 30_000}</t></si>")
    data = changed(xlsx(rows), "xl/sharedStrings.xml", lambda _: strings)
    listing = relations(("worksheet", "s0.xml"), ("sharedStrings", "sharedStrings.xml"))
    return changed(data, "xl/_rels/workbook.xml.rels", lambda _: listing)


def swollen_odt():
    return open_document("text", f"<text:p>{'a' * 60_000_000}</text:p>")


def ods_of_repeats():
    cells = '<table:table-cell table:number-columns-repeated="16000"><text:p>a</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cells}</table:table-row>'
    return open_document("spreadsheet", f"<table:table>{row}</table:table>")


def odt_of_spaces():
    return open_document("text", '<text:p>a<text:s text:c="4000000000"/>b</text:p>' * 9)


def archive_of_many_members():
    return archive({f"word/{n}": "" for n in range(10_001)})


WORST = (
    swollen_docx,
    docx_that_hides_its_size,
    docx_of_many_tags,
    deep_docx,
    docx_of_entities,
    far_corner_xlsx,
    swollen_odt,
    ods_of_repeats,
    archive_of_many_members,
)
