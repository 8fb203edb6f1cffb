"""What the costliest replies take: python -m benchmarks.hostile [--converter NAME] [--group G]

Each runs in a process of its own, under a memory cap of 1 GB. Linux only.
"""

import argparse
import resource
import subprocess
import sys
import time
import zlib

from returns.result import Success

import webstages
from benchmarks.costly import COSTLY, URL
from tests.support.office import WORST
from tests.support.pdfs import pdf
from webstages.testing import FakeWeb

SECTION = (
    "<section><h2>Part {0}</h2><p>Some <b>ordinary</b> words about <a href='/p/{0}'>part {0}</a>, "
    "long enough to count as prose, with <code>a_name()</code> and a few more words after it, as "
    "a page of documentation would have.</p><ul><li>One thing<li>Another thing</ul>"
    "<pre><span class=k>def</span> f():\n    return {0}</pre></section>\n"
)
ROW = "<tr>" + "<td>value {0}</td>" * 8 + "</tr>\n"
FORMATTING = "".join(f"<b id={number}>" for number in range(40))


def filled(unit, size, start="", most=10**9):
    count = min((size - len(start.encode())) // len(unit.format(999_999).encode()), most)
    return (start + "".join(map(unit.format, range(count)))).encode()


NEAR_LIMIT, NEAR_BLOCKS = 590_000, 295_000
HTML = {
    "ordinary page, a tenth": lambda size: filled(SECTION, size // 10),
    "ordinary page": lambda size: filled(SECTION, size),
    "table of 5,000 rows": lambda size: filled(ROW, size, "<table><tr><th>A", 5000),
    "table of 50,000 rows": lambda size: filled(ROW, size, "<table><tr><th>A", 50_000),
    "nested divs": lambda size: filled("<div>a", size, most=NEAR_LIMIT),
    "nested quotes": lambda size: filled("<blockquote>a", size, most=NEAR_LIMIT),
    "nested tables": lambda size: filled("<table><td>a", size, most=NEAR_LIMIT // 4),
    "nested spans": lambda size: filled("<span class=ln>1", size, most=NEAR_LIMIT),
    "nested buttons": lambda size: filled("word ", size, "<p><button><marquee>" * 150),
    "nested links": lambda size: filled("<p>a", size, "<a href=#a><marquee>" * 150, NEAR_LIMIT),
    "unclosed formatting": lambda size: filled("<p><b id={0}>x</p>", size),
    "reopened formatting": lambda size: filled("<p>x", size, f"<p>{FORMATTING}", NEAR_LIMIT),
    "reopened long link": lambda size: filled(
        "<p>x", size, f"<p><a class='{'a ' * 2**21}'>", 2**18
    ),
    "quoted lines": lambda size: filled("a\n", size, "<blockquote>" * 99 + "<pre>"),
    "huge spans": lambda size: filled(
        "<tr><td colspan=999 rowspan=0>a", size, "<table><th>a", 2**18
    ),
    "many paragraphs": lambda size: filled("<p>a*b", size, most=NEAR_BLOCKS),
    "many items": lambda size: filled("<li id=a{0}>a", size, "<ol>", NEAR_BLOCKS),
    "many linked items": lambda size: filled("<li><a href={0}>a</a>", size, "<ul>", NEAR_BLOCKS),
    "many cells": lambda size: filled("<tr>" + "<td><i>*</i>" * 9, size, "<table><th>a", 31_000),
    "many links": lambda size: filled("<a href={0}>a", size, most=NEAR_BLOCKS),
    "too many links": lambda size: filled("<a href={0}>a", size, most=NEAR_LIMIT),
    "many emphases": lambda size: filled("<p><b>a*</b>", size, most=NEAR_BLOCKS),
    "many code spans": lambda size: filled("<tt>a`</tt> ", size, most=NEAR_BLOCKS),
    "many images": lambda size: filled("<img alt=a src=a>", size, most=NEAR_BLOCKS),
    "many odd links": lambda size: filled("<li><a href=../{0}>a</a>", size, "<ul>", NEAR_BLOCKS),
    "many boxes": lambda size: filled(
        "<div class=a{0}><p>a<p>b</div>", size, most=NEAR_BLOCKS // 3
    ),
    "many code blocks": lambda size: filled("<pre>a</pre>", size, most=NEAR_BLOCKS),
    "many headings": lambda size: filled("<h2>a b</h2>", size, most=NEAR_BLOCKS),
    "many stray tags": lambda size: filled("a</>", size),
    "many attributes": lambda size: filled(" a{0}", size - 1, "<p", 2**20) + b">",
    "signs to escape": lambda size: filled("*_a_`", size, "<p>"),
    "entities": lambda size: filled("some words here &amp;", size, "<p>"),
    "long comment": lambda size: filled("-a", size, "<!--"),
    "invisible text": lambda size: filled("a\u200b", size, "<p>"),
}
OTHER = {
    "feed": lambda size: filled("<item><title>{0}</title></item>", size, "<rss><channel>"),
    "feed of markup": lambda size: filled(
        f"<item><description><![CDATA[{'<p>a' * 99}]]></description></item>", size, "<rss><channel>"
    ),
    "feed of text": lambda size: filled(
        f"<item><description>{'a ' * 2000}</description></item>", size, "<rss><channel>"
    ),
    "XHTML": lambda size: filled("<a/", size, "<?xml?><html>"),
    "PDF bomb": lambda size: pdf(zlib.compress(b"0 0 m 1 1 l S\n" * 20_000_000)),
    "PDF of 2,000 pages": lambda size: pdf(*["Some words on a page"] * 2000),
}
OTHER |= {build.__name__.replace("_", " "): lambda _, build=build: build() for build in WORST}
CASES = HTML | OTHER


def converting(name, converter):
    body = CASES[name](10 * 2**20 if converter == "fast" else 3 * 2**20)
    content_type = "text/html" if name in HTML else "application/xml"
    return lambda: webstages.convert(body, url=URL, content_type=content_type, converter=converter)


def run_case(name, converter):
    call = COSTLY[name](FakeWeb()) if name in COSTLY else converting(name, converter)
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    started = time.process_time()
    outcome = call()
    own, child = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = time.process_time() - started + child.ru_utime + child.ru_stime
    result = "read" if isinstance(outcome, Success) else outcome.failure().message[:130]
    megabytes = max(own.ru_maxrss, child.ru_maxrss) // 1024
    print(f"{name:26} {seconds:5.2f} s {megabytes:4} MB  {result}")


def main():
    groups = {"large": HTML, "files": OTHER, "small": COSTLY}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--converter", default="fast")
    parser.add_argument("--group", choices=groups)
    parser.add_argument("--case", choices=CASES | COSTLY)
    options = parser.parse_args()
    if options.case:
        return run_case(options.case, options.converter)
    for name in groups.get(options.group, CASES | COSTLY):
        command = [sys.executable, "-m", __spec__.name, "--converter", options.converter]
        try:
            subprocess.run([*command, "--case", name], check=True, timeout=120)
        except subprocess.SubprocessError as error:
            print(f"{name:26} FAILED: {type(error).__name__}", flush=True)
    return None


if __name__ == "__main__":
    main()
