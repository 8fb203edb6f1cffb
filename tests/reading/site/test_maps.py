"""A walk finds a page that no link's words give away, through the site's own maps."""

import gzip
import json
import mimetypes
import subprocess
import sys
from pathlib import Path

import pytest

from webstages import Settings
from webstages.stages.site.links import Scope
from webstages.testing import FakeWeb

HOST = "https://example.com"
START = f"{HOST}/manual/"
ANSWER = "Descale the kettle every six weeks."
CHAPTERS = 30


def answer_of(fake, requests=7):
    web = fake.web(Settings(site_requests=requests))
    return web.fetch(START, "How often is a kettle descaled?", "site").unwrap().text


def bare_site():
    fake = FakeWeb().page(START, "<h1>Welcome</h1><p>This is the manual.")
    return fake.page(f"{START}descale-kettle", f"<p>{ANSWER}")


def sitemap(*urls, root="urlset"):
    entries = "".join(f"<url><loc> {url} </loc></url>" for url in urls)
    return f"<?xml version='1.0'?><{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</{root}>"


PAGES = [*(f"{START}recipe-{number}" for number in range(3000)), f"{START}descale-kettle"]


@pytest.mark.parametrize(
    ("place", "text"),
    [
        (f"{HOST}/llms.txt", f"# Manual\n\n## Docs\n\n- [Care]({PAGES[-1]}): limescale"),
        (f"{START}llms.txt", "# Manual\r\n\r\n- [Care](descale-kettle)\r\n"),
        (f"{HOST}/llms.txt", f"# Manual\n\nBase URL: {START}\n\n- [Care](descale-kettle)"),
    ],
)
def test_llms_txt(place, text):
    assert ANSWER in answer_of(bare_site().page(place, text, "text/plain"), 10)


@pytest.mark.parametrize(
    "body",
    [sitemap(*PAGES), "\n".join(PAGES), sitemap(*PAGES).encode("utf-16")],
    ids=["xml", "lines", "utf-16"],
)
def test_a_sitemap(body):
    assert ANSWER in answer_of(bare_site().page(f"{HOST}/sitemap.xml", body, "text/xml"))


def test_robots_txt_names_an_index_of_packed_sitemaps():
    fake = bare_site().page(f"{HOST}/robots.txt", f"Sitemap: {HOST}/maps", "text/plain")
    parts = [f"{HOST}/{name}.xml.gz" for name in ("shop", "blog", "jobs", "press", "manual")]
    fake.redirect(f"{HOST}/maps", "/maps.xml")
    fake.page(f"{HOST}/maps.xml", sitemap(*parts, root="sitemapindex"), "text/xml")
    fake.page(parts[-1], gzip.compress(sitemap(*PAGES).encode()), "application/gzip")
    assert ANSWER in answer_of(fake, 16)


def test_a_contents_page_is_read_before_other_links():
    others = "".join(f"<li><a href=p{number}>Part {number}</a>" for number in range(CHAPTERS))
    fake = bare_site().page(START, f"<ul>{others}<li><a href=c>Table of Contents</a></ul>")
    assert ANSWER in answer_of(fake.page(f"{START}c", "<p><a href=descale-kettle>Care</a>"), 10)


def test_an_old_sphinx_index_has_bare_keys():
    fake = bare_site().page(START, "<script src=_static/doctools.js></script><h1>Welcome</h1>")
    index = 'Search.setIndex({docnames:["index","c7"],titles:["A","B"],terms:{descal:1,kettl:[1]}})'
    fake.page(f"{START}searchindex.js", index, "text/javascript").page(f"{START}c7.html", ANSWER)
    assert ANSWER in answer_of(fake, 4)


@pytest.mark.parametrize(
    "junk",
    [
        "",
        "[" * 100_000,
        "[]," * 600_000,
        b"\x1f\x8bjunk",
        json.dumps(
            {
                "docs": [1, {"location": 2}],
                "docnames": [[]],
                "terms": {"kettl": [9, "a"]},
                "alltitles": {"a": [[[]], 1]},
            }
        ),
    ],
    ids=range(5),
)
def test_a_map_that_makes_no_sense_is_passed_over(junk):
    fake = bare_site()
    for name in ("searchindex.js", "search/search_index.json", "sitemap.xml"):
        fake.page(START + name, junk, "text/plain")
    assert "This is the manual." in answer_of(fake, 16)


def chapter_text(number):
    return ANSWER if number == 23 else f"Recipe {number} takes flour, and water from the tap."


def built(folder, *command):
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True)
    fake = FakeWeb()
    for file in filter(Path.is_file, (folder / "out").rglob("*")):
        url = START + file.relative_to(folder / "out").as_posix()
        for spelling in {url, url.removesuffix("index.html")}:
            fake.page(spelling, file.read_bytes(), mimetypes.guess_type(url)[0] or "text/plain")
    return fake


@pytest.mark.slow
@pytest.mark.parametrize("builder", ["html", "dirhtml"])
def test_a_site_that_sphinx_built(builder, tmp_path):
    pytest.importorskip("sphinx")
    (tmp_path / "index.rst").write_text("Manual\n======\n\n.. toctree::\n   :glob:\n\n   c*\n")
    for number in range(CHAPTERS):
        (tmp_path / f"c{number}.rst").write_text(
            f"Part {number}\n========\n\n{chapter_text(number)}\n"
        )
    fake = built(tmp_path, "sphinx", "-qC", "-b", builder, ".", "out")
    assert ANSWER in answer_of(fake, 4)


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_a_site_that_mkdocs_built(theme, tmp_path):
    pytest.importorskip("mkdocs")
    (tmp_path / "mkdocs.yml").write_text(f"site_name: Manual\nsite_url: {START}\ntheme: {theme}\n")
    (docs := tmp_path / "docs").mkdir()
    (docs / "index.md").write_text("# Manual\n\nPick a part.")
    for number in range(CHAPTERS):
        (docs / f"c{number}.md").write_text(f"# Part {number}\n\n{chapter_text(number)}")
    assert ANSWER in answer_of(built(tmp_path, "mkdocs", "build", "-qd", "out"), 4)


def walked(fake, requests=16):
    web = fake.web(Settings(site_requests=requests))
    return web.fetch(START, "How often is a kettle descaled?", "site").unwrap()


def naming(fake, *sitemaps):
    lines = "\n".join(f"Sitemap: {url}" for url in sitemaps)
    return fake.page(f"{HOST}/robots.txt", lines, "text/plain")


def parts(fake, count, holding):
    urls = [f"{HOST}/s{number}.xml" for number in range(count)]
    for number, url in enumerate(urls):
        pages = PAGES[-1:] if number == holding else PAGES[20 * number : 20 * number + 20]
        fake.page(url, sitemap(*pages), "text/xml")
    return urls


@pytest.mark.parametrize("where", ["index", "nested index", "robots.txt"])
def test_further_sitemaps_are_read_while_no_known_page_fits(where):
    urls = parts(fake := bare_site(), 30, holding=5)
    if where == "robots.txt":
        naming(fake, *urls)
    else:
        index = f"{HOST}/sitemap.xml"
        listed = urls if where == "index" else [index, f"{HOST}/inner.xml"]
        fake.page(index, sitemap(*listed, root="sitemapindex"), "text/xml")
        fake.page(f"{HOST}/inner.xml", sitemap(*urls, root="sitemapindex"), "text/xml")
    answer = walked(fake, 20)
    unread = len(set(urls).difference(fake.requested))
    assert (ANSWER in answer.text, unread > 20) == (True, True)
    assert f"not to the end: {unread}." in " ".join(answer.notes)


def test_sitemaps_leave_requests_for_pages():
    naming(fake := bare_site(), *parts(fake, 30, holding=None))
    walked(fake)
    assert sum("recipe" in url for url in fake.requested) >= 3


@pytest.mark.parametrize(
    ("url", "body"),
    [
        ("https://cdn.example/s.xml", sitemap(PAGES[-1])),
        (f"{HOST}/sitemap.xml", " " * 11_000_000),
        (f"{HOST}/s.xml.gz", gzip.compress(b" " * 11_000_000, 1)),
        (f"{HOST}/s.xml", "<loc>/</loc>" * 50_001),
        (f"{HOST}/s.xml", sitemap("https://cdn.example/s.xml", root="sitemapindex")),
        (f"{HOST}/s.xml", None),
    ],
    ids=["elsewhere", "large", "large unpacked", "long", "part elsewhere", "gone"],
)
def test_a_sitemap_that_is_not_read_to_its_end_is_told_of(url, body):
    fake = bare_site() if url.endswith("sitemap.xml") else naming(bare_site(), url)
    answer = walked(fake.page(url, body, "text/xml") if body else fake)
    assert "Sitemaps not read, or not to the end: 1." in " ".join(answer.notes)
    assert all(url.startswith(HOST) for url in fake.requested)


def test_a_site_without_a_sitemap_gets_no_note_on_one():
    assert "itemap" not in " ".join(walked(bare_site()).notes)


@pytest.mark.parametrize(
    "body",
    [
        f"<rss><channel><link>{HOST}</link><item><link>{PAGES[-1]}</link></item></channel></rss>",
        f"<rss><item><link> <![CDATA[{PAGES[-1]}]]></link></item></rss>",
        f"<feed><entry><link rel='alternate' href='{PAGES[-1]}'/></entry></feed>",
        sitemap(PAGES[-1].replace("-", "&#45;").replace("/", "&#x2F;")),
    ],
    ids=["rss", "cdata", "atom", "references"],
)
def test_the_other_forms_of_a_sitemap(body):
    fake = naming(bare_site(), f"{HOST}/map").page(f"{HOST}/map", body, "text/xml")
    assert ANSWER in answer_of(fake)


def test_a_long_sitemap_is_sifted_by_rare_words_before_it_is_parsed(monkeypatch):
    common = [f"{START}kettle-{number}" for number in range(6000)]
    elsewhere = [f"https://other.example/descale-kettle-{number}" for number in range(2100)]
    fake = bare_site().page(f"{HOST}/sitemap.xml", sitemap(*common, *elsewhere, PAGES[-1]))
    parsed, resolve = [], Scope.resolve
    monkeypatch.setattr(Scope, "resolve", lambda *given: parsed.append(1) or resolve(*given))
    assert (ANSWER in answer_of(fake), len(parsed) < 2100) == (True, True)


@pytest.mark.parametrize(
    ("name", "key"), [("search/search_index.json", "docs"), ("search.json", "items")]
)
def test_material_and_zensical_share_a_script_but_not_an_index(name, key):
    fake = bare_site().page(START, "<p>Hi<script src=assets/javascripts/bundle.1a.min.js></script>")
    index = {key: [{"location": "p31/", "title": "Part 31", "text": f"<p>{ANSWER}</p>"}]}
    fake.page(START + name, json.dumps(index), "application/json").page(f"{START}p31/", ANSWER)
    assert ANSWER in answer_of(fake)


@pytest.mark.parametrize(
    ("line", "href"),
    [
        (f"**Base URL:** {START}", "descale-kettle"),
        (f"- **Base URL**: `{START[:-1]}`\r", "descale-kettle"),
        (f"> base url: <{START}>", "./descale-kettle"),
        ("Base URL: /manual", "descale-kettle"),
        ("Base URL: https://api.example.org/v1", "manual/descale-kettle"),
    ],
)
def test_the_base_url_of_llms_txt_as_people_write_it(line, href):
    text = f"# Manual\n\n{line}\n\n- [Care]({href})"
    assert ANSWER in answer_of(bare_site().page(f"{HOST}/llms.txt", text, "text/plain"))


@pytest.mark.parametrize("is_in_header", [False, True])
def test_the_file_that_describes_the_start_page_is_read(is_in_header):
    head = "" if is_in_header else "<link rel=describedby href=/ai/guide.txt>"
    headers = {"link": '</ai/guide.txt>; rel="describedby"'} if is_in_header else {}
    fake = bare_site().page(START, f"{head}<p>Welcome", headers=headers)
    fake.page(f"{HOST}/ai/guide.txt", f"# Manual\n\n- [Care]({PAGES[-1]})", "text/plain")
    assert ANSWER in answer_of(fake)


def test_an_app_s_markdown_twin_is_read():
    head = "<link rel=alternate type=text/markdown href=home.md><script src=app.js></script>"
    fake = FakeWeb().page(START, f"{head}<div id=root></div>")
    assert ANSWER in answer_of(fake.page(f"{START}home.md", ANSWER, "text/markdown"), 16)
