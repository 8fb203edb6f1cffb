"""A walk finds a page that no link's words give away, through the site's own maps."""

import gzip
import json
import mimetypes
import subprocess
import sys
from pathlib import Path

import pytest

from webstages import Settings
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
