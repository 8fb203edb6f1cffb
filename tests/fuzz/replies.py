"""For each format, a small reply that uses many of its features, and how it is served."""

import io
import zipfile
import zlib
from collections.abc import Callable
from typing import NamedTuple

from tests.support.pdfs import pdf

HTML = """<!doctype html><html lang=en><head><meta charset=utf-8><title>Tea</title><base href="/a">
<meta name=author content="By A B"><meta property=article:published_time content=2024-01-02>
<link rel=next href="/a"><link rel=alternate type=text/markdown href="a.md"><script src="/_static/documentation_options.js"></script>
<script type=application/ld+json>{"@graph":[{"@type":"Article","@id":"a","author":{"@id":"a","name":"A"},"datePublished":"2024-01-02"}]}</script>
<style>.a{display:none}</style></head><body class="a b"><nav><ul><li><a href="/a">Tea</a></li></ul></nav>
<main><article itemscope itemtype="https://schema.org/Article"><h1 id="a">Tea <a href="#a">¶</a></h1><div class="byline author"><time datetime=2024-01-02>2 May 2024</time></div>
<p>Steep <b>tea</b> at 80<sup>2</sup> &amp; &#176;C, <i>a*b</i> <code>a`b</code> <del>$24</del><span style="vertical-align:super">95</span><br>é̖̕ and long enough to count as prose, with more words.</p>
<div role=tablist><button role=tab aria-controls="a" id="a">One</button></div><div role=tabpanel aria-labelledby="a" hidden><p>Two</p></div>
<details><summary>More</summary><span role=img aria-label="2 stars"></span><svg><title>Yes</title></svg></details>
<div class="highlight"><pre><span class=ln>1</span>def a():
    pass</pre></div><blockquote><ol start=3 reversed><li value=2>a<ul><li>b</li></ul></li></ol></blockquote><dl><dt>a</dt><dd>b</dd></dl>
<table><caption>a</caption><tr><th colspan=2>a</th></tr><tr><td rowspan=2>1</td><td><img alt="a" src="a.png"></td></tr></table>
<div role=table><div role=row><span role=cell>a</span></div></div><math><mfrac><mi>a</mi><mn>2</mn></mfrac></math><ruby>a<rt>b</rt></ruby>
<form><label for="a">a</label><input id="a" type=checkbox checked><select><option selected>a</option></select><textarea>a</textarea></form>
<iframe src="/a" title="a"></iframe><video><source src="a.mp4"></video><template>a</template><noscript>a</noscript><!-- a -->
<h2>Part 2</h2><div class="comment post"><span class=username>a</span><div class=content>Hot tea</div></div></article></main><footer>a</footer></body></html>"""
MARKDOWN = """---\ntitle: a\n---\n# Tea a\n\nSteep **tea**, `a` [a](/a) ![a](a.png) [a][b] <b>é̖̕ﷺ</b>. 茶。\n\n## Part 2 {#a}\n\nSet\n===\n\n> - a\n>   1. b\n\n```py\n# a\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[b]: /a\n"""
RSS = """<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY a "b">]><rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Tea &amp; &#49;</title><item><title>a</title><link>/a</link><author>a b (a@b.c)</author><category domain="a">a</category><pubDate>Tue, 11 Mar 2025 17:00:00 GMT</pubDate><description><![CDATA[<p>Hot <b>tea</b>]]></description></item><!-- a --></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/a"><title>Tea</title><link rel="next" href="/a"/><entry><title type="html">&lt;b>a</title><link href="/a"/><author><name>a</name></author><updated>2024-01-02T00:00:00Z</updated><content type="xhtml"><div><p>tea</p></div></content></entry></feed>"""
PDF = """BT /F1 18 Tf 72 740 Td (1 Tea) Tj /F1 10 Tf 0 -14 Td (Steep the tea for a long-) Tj 0 -12 Td (er time.) Tj 3 Ts (2) Tj 0 Ts 0 -12 Td (a) Tj 90 0 Td (1.5) Tj -90 -0.1 Td ET 72 600 200 40 re S 1 0 0 1 0.1 -0.1 cm 72 620 m 272 620 l S 170 600 m 170 640 l S q BT /F1 9 Tf 80 625 Td (a) Tj ET Q """
_OPEN_XML = "http://schemas.openxmlformats.org"
DOCX = f"""<w:document xmlns:w="{_OPEN_XML}/wordprocessingml/2006/main"><w:body><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Tea a</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>a</w:t></w:r></w:p><w:sdt><w:sdtContent><w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:ins><w:r><w:t>a</w:t></w:r></w:ins></w:p></w:tc></w:tr></w:tbl></w:sdtContent></w:sdt></w:body></w:document>"""
XLSX = f"""<worksheet xmlns="{_OPEN_XML}/spreadsheetml/2006/main"><cols><col min="3" max="3" hidden="1"/></cols><sheetData><row><c t="inlineStr"><is><t>tea a</t></is></c><c><v>1.5</v></c></row><row hidden="1"><c><f>A1</f><v>2</v></c></row></sheetData><mergeCells><mergeCell ref="A1:B1"/></mergeCells></worksheet>"""
PPTX = f"""<p:sld xmlns:p="{_OPEN_XML}/presentationml/2006/main" xmlns:a="{_OPEN_XML}/drawingml/2006/main"><p:cSld><p:spTree><p:grpSp><p:sp><p:txBody><a:p><a:r><a:rPr baseline="30000"/><a:t>tea a</a:t></a:r></a:p></p:txBody></p:sp></p:grpSp></p:spTree></p:cSld></p:sld>"""
CHAPTER = """<html xmlns="http://www.w3.org/1999/xhtml"><body><h1 id="a">Tea</h1><div><p>Hot <a href="a">tea</a><br/><![CDATA[a<]]></p></div></body></html>"""


class Reply(NamedTuple):
    source: bytes
    serve: Callable


def _as(content_type, source, pack=bytes, **reply):
    def serve(fake, url, grown):
        fake.page(url, pack(grown), content_type, **reply)

    return Reply(source.encode(), serve)


def _header(name, source, status=200):
    def serve(fake, url, grown):
        headers = {name: grown[: 64 * 1024].decode("latin-1")}  # What the transport lets through.
        fake.page(url, "<p>tea", status=status, headers=headers)

    return Reply(source.encode(), serve)


def _beside(path, source, page=HTML):
    def serve(fake, url, grown):
        fake.page(url, page)
        for folder in ("https://example.com/", url):
            fake.page(folder + path, grown, "text/plain")

    return Reply(source.encode(), serve)


def _zipped(member, **others):
    def pack(grown):
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in {**others, member: grown}.items():
                archive.writestr(name, content)
        return packed.getvalue()

    return pack


def _related(kind, target):
    return (
        f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships"><Relationship Id="r" '
        f'Type="{_OPEN_XML}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>'
    )


def _office(source, main, main_xml=None, kind=None, part=None):
    folder, _, name = main.partition("/")
    members = {"[Content_Types].xml": "<Types/>", "_rels/.rels": _related("officeDocument", main)}
    if part:
        members |= {main: main_xml, f"{folder}/_rels/{name}.rels": _related(kind, part)}
    return _as("application/zip", source, _zipped(f"{folder}/{part or name}", **members))


_R = f'xmlns:r="{_OPEN_XML}/officeDocument/2006/relationships"'
_WORKBOOK = f'<workbook xmlns="{_OPEN_XML}/spreadsheetml/2006/main" {_R}><sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>'
_SLIDES = f'<p:presentation xmlns:p="{_OPEN_XML}/presentationml/2006/main" {_R}><p:sldIdLst><p:sldId id="256" r:id="r"/></p:sldIdLst></p:presentation>'
_BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
    "a.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata/><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
}
_INDEX = 'Search.setIndex({docnames:["a","b"],"titles":["Tea a","b"],"terms":{"tea":[0,1],"a":0},"titleterms":{"tea":0}})'
_MKDOCS = '{"docs":[{"location":"a/#a","title":"Tea a","text":"<p>Hot tea</p>"},{"location":"","title":"","text":""}]}'

REPLIES = {
    "html": _as("text/html; charset=utf-8", HTML),
    "undeclared html": _as("text/html", HTML.replace("<meta charset=utf-8>", "")),
    "stub": _as("text/html", "<meta http-equiv=refresh content='0; url=/a'><div id=root>Loading</div><script></script>"),
    "error": _as("text/html", HTML, status=404),
    "xhtml": _as("application/xhtml+xml", CHAPTER),
    "markdown": _as("text/markdown", MARKDOWN),
    "text": _as("text/plain", "# a\ndef tea(a):\r\n\treturn 'é'\n\n"),
    "csv": _as("text/csv", 'a;b\r\n"tea";1,5\r\nBesançon;2\r\n', lambda grown: grown.replace("ç".encode(), b"\xe7")),
    "json": _as("application/json", '{"a": [{"a": 1.5, "tea": "hot \\u00e9"}, [null], 2], "b a": {"a": {}}, "c": 1}'),
    "rss": _as("application/rss+xml", RSS),
    "atom": _as("application/atom+xml", ATOM),
    "pdf": _as("application/pdf", PDF, lambda grown: pdf(zlib.compress(grown))),
    "docx": _office(DOCX, "word/document.xml"),
    "xlsx": _office(XLSX, "xl/workbook.xml", _WORKBOOK, "worksheet", "worksheets/sheet1.xml"),
    "pptx": _office(PPTX, "ppt/presentation.xml", _SLIDES, "slide", "slides/slide1.xml"),
    "epub": _as("application/epub+zip", CHAPTER, _zipped("a.xhtml", **_BOOK)),
    "content type": _header("content-type", 'text/html; a=b; charset = "utf-8";'),
    "refresh": _header("refresh", "0.5 ; url = '/a'"),
    "location": _header("location", "https://a.example.com/a/../%61?a#a", 302),
    "robots": _beside("robots.txt", "User-agent: a\nUser-agent: *\nDisallow: /a*b$\nAllow: /*\n# a\nSitemap: https://example.com/a\n"),
    "llms.txt": _beside("llms.txt", "# Tea\n\n> a\n\nBase URL: /a\n\n## Docs\n\n- [Tea a](/a): hot tea\n"),
    "sitemap": _beside("sitemap.xml", '<urlset xmlns="a"><url><loc>https://example.com/a</loc></url><sitemap><loc>/a</loc></sitemap></urlset>'),
    "sphinx index": _beside("searchindex.js", _INDEX),
    "mkdocs index": _beside("search/search_index.json", _MKDOCS, "<script src=search/main.js></script><p>a"),
}  # fmt: skip
