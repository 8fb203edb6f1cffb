"""Mode `site`: what a walk finds, and the bounds that it keeps."""

import runpy
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from returns.result import Success

from tests.support.servers import response
from tests.support.shared import ROOT
from webstages import Settings
from webstages.stages.effects import Reply, Summarize
from webstages.testing import FakeWeb

HOST = "https://example.com"
START = f"{HOST}/docs/"
QUESTION = "How often do I descale the kettle?"
ANSWER = "Descale the kettle every six weeks."
CARE = f"<h1>Care</h1><h2 id=scale>Limescale</h2><p>{ANSWER}"


def links(*pairs):
    items = "".join(f"<li><a href='{href}'>{label}</a>" for href, label in pairs)
    return f"<main><h1>Manual</h1><p>Pick a topic.<ul>{items}</ul></main>"


def manual(others=40):
    fillers = [(f"p{number}.html", f"Recipe {number}") for number in range(others)]
    fake = FakeWeb().page(START, links(*fillers, ("care.html", "Descaling")))
    for href, label in fillers:
        fake.page(START + href, f"<h1>{label}</h1><p>Stir well.")
    return fake.page(f"{START}care.html", CARE)


def walk(fake, prompt=QUESTION, **values):
    return fake.web(Settings(**values)).fetch(START, prompt, "site").unwrap()


def test_the_best_link_is_followed_and_its_passage_can_be_cited(fetch):
    fake = manual()
    answer = fetch(fake.web(), START, QUESTION, "site").unwrap()
    assert (answer.kind, answer.passages[0].url) == ("excerpts", f"{START}care.html#scale")
    assert answer.text.index(answer.passages[0].url) < answer.text.index(ANSWER)
    assert len(fake.requested) == 16
    assert "site_requests" in answer.notes[0]


def test_a_synonym_and_another_form_of_a_word_lead_there():
    fake = manual().page(START, links(("p1.html", "Recipes"), ("care.html", "Removing folders")))
    walk(fake, "delete a directory", site_requests=3)
    assert fake.requested[-1] == f"{START}care.html"


@pytest.mark.parametrize("count", [40, 400])
def test_the_terms_at_the_end_of_a_long_prompt_count(count):
    fake = manual()
    walk(fake, " ".join(f"word{number}" for number in range(count)) + " descale", site_requests=3)
    assert fake.requested[-1] == f"{START}care.html"


def test_a_script_without_spaces_is_matched():
    fake = manual().page(START, links(("p1.html", "食谱"), ("care.html", "清除水垢")))
    fake.page(f"{START}care.html", "<p>每六周清除一次水垢。")
    assert "每六周" in walk(fake, "多久清除水垢", site_requests=3).text


def test_the_starts_folder_comes_first_and_other_hosts_never():
    pairs = [("https://other.example/a", "Descale"), ("/blog/a", "Descale"), ("a", "Descale")]
    fake = (
        FakeWeb().page(START, links(*pairs, ("a.zip", "Descale"))).page("https://other.example/a")
    )
    walk(fake)
    pages = [url for url in fake.requested if url.endswith(("/a", ".zip"))]
    assert set(pages) == {f"{HOST}/blog/a", f"{START}a"}
    fake.effects.clear()
    walk(fake, site_requests=3)
    assert fake.requested[-1] == f"{START}a"


def test_robots_txt_is_obeyed_without_the_setting():
    fake = manual(2).page(f"{HOST}/robots.txt", "User-agent: *\nDisallow: /docs/care", "text/plain")
    answer = walk(fake)
    assert f"{START}care.html" not in fake.requested
    assert "Skipped, as robots.txt or the operator's rules forbid it: 1 page." in answer.notes


def test_a_page_that_fails_is_skipped_and_counted():
    answer = walk(manual(2).fault(f"{START}p0.html").page(f"{START}p1.html", status=500))
    assert ANSWER in answer.text
    assert answer.notes[0].startswith("The walk read 2 pages")
    assert "Skipped, as loading failed: 2 pages." in answer.notes


@pytest.mark.parametrize(("status", "headers"), [(429, {}), (403, {"retry-after": "60"})])
def test_a_rate_limit_ends_the_walk(status, headers):
    fake = manual().page(f"{START}p0.html", status=status, headers=headers)
    answer = walk(fake)
    assert (ANSWER in answer.text, "429" in answer.notes[0]) == (True, True)
    assert len(fake.requested) < 9


def test_words_that_no_page_has_are_named():
    assert walk(manual(1), "descale the samovar").notes[-1].endswith('pages read: "samovar".')
    answer = walk(manual(1), "samovar")
    assert ("Nothing in them matched" in answer.notes[-1], "Pick a topic" in answer.text) == (
        True,
        True,
    )


def test_a_model_gets_the_passages_with_their_urls_and_the_agent_does_not():
    fake = manual(2).model("Often.")
    answer = walk(fake)
    (asked,) = fake.recorded(Summarize)
    assert f"{START}care.html#scale" in asked.request.markdown
    assert (answer.kind, answer.text, "six weeks" in repr(answer)) == ("summary", "Often.", False)


def test_loading_stops_early_enough_to_answer(site, make_web, fetch):
    hanging = [(f"/hang{number}", "Descale the kettle") for number in range(9)]
    site.serve("/", response(links(("/care", "How often to descale the kettle"), *hanging)))
    site.serve("/care", response(CARE))
    for path, _ in hanging:
        site.serve(path, lambda *_: site.stopped.wait())
    answer = fetch(make_web(timeout=3), site.url(), QUESTION, "site").unwrap()
    assert (ANSWER in answer.text, "time ran out" in answer.notes[0]) == (True, True)


def test_at_most_four_requests_are_open_at_once():
    fake, lock, open_now = manual(), threading.Lock(), [0]

    def get(effect, deadline):
        with lock:
            open_now.append(open_now[-1] + 1)
        threading.Event().wait(0.02)
        with lock:
            open_now.append(open_now[-1] - 1)
        return fake.get(effect, deadline)

    fake.web(get=get).fetch(START, QUESTION, "site").unwrap()
    assert 1 < max(open_now) <= 4


def test_endless_links_end_at_the_limit():
    fake = FakeWeb().dns("example.com", "93.184.216.34")

    def get(effect, deadline):
        fake.effects.append(effect)
        page = links(*((f"{len(fake.effects)}-{n}/", "Descale") for n in range(300)))
        return Success(Reply(200, {"content-type": "text/html"}, page.encode()))

    answer = fake.web(get=get).fetch(START, QUESTION, "site").unwrap()
    assert (len(fake.requested), answer.notes[1][:10]) == (16, "It knew of")


PLACES = st.sampled_from(
    ["a", "b", "c/", "/d", "/private/e", "https://other.example/f", "/llms.txt", "/sitemap.xml"]
)
PAGES = st.one_of(st.lists(PLACES, max_size=6), PLACES, st.sampled_from([404, 429, 503]))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.dictionaries(PLACES, PAGES), st.integers(1, 12), st.integers(200, 900))
def test_a_walk_keeps_its_bounds_on_any_web(pages, requests, max_chars):
    fake = FakeWeb().page(START, links(*((place, "kettle") for place in pages)))
    fake.page(f"{HOST}/robots.txt", "User-agent: *\nDisallow: /private/", "text/plain")
    for place, page in pages.items():
        url = place if "//" in place else (HOST if place[0] == "/" else START) + place
        if isinstance(page, list):
            fake.page(url, links(*((to, "descale") for to in page)) + f"<p>{place} {ANSWER * 30}")
        else:
            fake.redirect(url, page) if isinstance(page, str) else fake.page(url, status=page)
    web = fake.web(Settings(site_requests=requests))
    outcome = web.fetch(START, QUESTION, "site", max_chars=max_chars)
    assert len(fake.requested) <= requests
    assert [url for url in fake.requested if "/private/" in url or not url.startswith(HOST)] == []
    assert len(outcome.map(lambda answer: answer.text).value_or("")) <= max_chars
    assert isinstance(outcome, Success) or requests == 1


@pytest.mark.parametrize(("favoured", "first"), [("vinegar", "other"), ("weeks", "care")])
def test_the_example_reorders_the_best_passages(favoured, first):
    reranker = runpy.run_path(str(ROOT / "examples/rerank.py"))["reranker"]
    rerank = reranker(lambda pairs: [favoured in text for _, text in pairs])
    fake = (
        FakeWeb().page(START, links(("care", "Care"), ("other", "More"))).page(f"{START}care", CARE)
    )
    fake.page(f"{START}other", "<p>Boil vinegar in the kettle.")
    web = fake.web(fetch_pipeline=lambda default: default.insert_after("site.rank", rerank))
    assert web.fetch(START, QUESTION, "site").unwrap().passages[0].url.startswith(START + first)


def test_a_link_with_parentheses_is_requested_whole():
    fake = FakeWeb().page(START, links(("Kettle_(care)", "Descaling")))
    walk(fake.page(f"{START}Kettle_(care)", CARE))
    assert [url for url in fake.requested if "Kettle" in url] == [f"{START}Kettle_(care)"]


def test_links_after_a_fence_that_holds_a_shorter_one_keep_their_context():
    others = "".join(f"[Recipe](p{number}.html)\n\n" for number in range(5))
    text = f"````\n```\n[Descale](code.html)\n````\n\n{others}To descale, see [this](care.html)."
    fake = manual().page(START, text, "text/markdown")
    walk(fake, site_requests=3)
    assert fake.requested[-1] == f"{START}care.html"


def test_a_word_that_stands_only_in_a_footer_is_not_called_absent():
    care = f"<main>{CARE}<p>{'Rinse it well. ' * 40}</main><footer>Warranty: two years.</footer>"
    fake = manual(0).page(f"{START}care.html", care)
    answer = walk(fake, "descale warranty zeppelin")
    assert "Warranty" not in answer.text
    assert answer.notes[-1].endswith('in none of the pages read: "zeppelin".')
