import protego
import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from webstages import Settings
from webstages.pipeline import stage
from webstages.stages.fetch.robots import MAX_RULES_BYTES, own_rules, robots_sitemaps

SITE = "https://example.com"
RULES = f"{SITE}/robots.txt"
OBEYING = Settings(robots=True)
AGENTS = ["*", "webstages", "WebStages", "other", "stages"]
LINES = st.one_of(
    st.builds(
        "{}: {}".format, st.sampled_from(["User-agent", "user agent"]), st.sampled_from(AGENTS)
    ),
    st.builds(
        "{}{}{}".format,
        st.sampled_from(
            ["Allow", " Disallow", "DISALOW", "Crawl-delay", "Sitemap", "Host", "# Allow"]
        ),
        st.sampled_from([": ", " :", " "]),
        st.sampled_from(["", "/", "/a", "/a/b # why", "/*b$", "/a/index.html"]),
    ),
)


def allows(rules, path, agent="webstages/1.0"):
    return protego.Protego.parse(own_rules(rules, agent)).can_fetch(SITE + path, "*")


@given(st.lists(LINES, max_size=12), st.sampled_from(["\n", "\r\n", "\r", "\n\n"]))
def test_the_own_group_gives_the_verdicts_of_the_whole_file(lines, line_end):
    text = line_end.join(lines)
    whole = protego.Protego.parse(text)
    for path in ("/", "/a", "/a/", "/a/b", "/b"):
        assert allows(text, path) == whole.can_fetch(SITE + path, "webstages/1.0")


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [("web", False), ("Webstages/9", True), ("*webstages*", True), ("/", False)],
)
def test_a_group_is_chosen_by_the_whole_product_token(name, is_ours):
    rules = f"User-agent: *\nDisallow: /\n\nUser-agent: {name}\nDisallow:"
    assert allows(rules, "/a", "Mozilla/5.0 (compatible; webstages/1.0)") == is_ours


@pytest.mark.parametrize(
    "agent",
    [
        "Mozilla/5.0 (compatible; MyBot/1.0; +https://example.com/bot)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; MyBot) Chrome/1 Safari/5",
        "Mozilla/5.0 (X11; Linux) AppleWebKit/537.36 Chrome/120.0 Mobile Safari/537.36 MyBot/1.0",
        "mybot 1.0 (+https://example.com/bot) Mozilla/5.0",
    ],
)
def test_no_other_word_of_the_user_agent_names_the_reader(agent):
    others = "".join(f"User-agent: {name}\n" for name in ("Mozilla", "bot", "example", "Chrome"))
    assert not allows(f"User-agent: MyBot\nDisallow: /\n\n{others}Allow: /", "/a", agent)
    assert allows(f"{others}Disallow: /", "/a", agent)


def test_many_agents_and_many_rules_are_parsed_once_as_one_group(fake_web, monkeypatch):
    agents = "".join(f"User-agent: bot{n}\n" for n in range(2000))
    rules = "".join(f"Disallow: /{n}/\n" for n in range(2000))
    fake_web.page(RULES, f"{agents}User-agent: *\n{rules}", "text/plain").page(f"{SITE}/a", "text")
    parsed, parse = [], protego.Protego.parse
    monkeypatch.setattr(protego.Protego, "parse", lambda text: parsed.append(text) or parse(text))
    web = fake_web.web(OBEYING)
    assert web.fetch(f"{SITE}/a", "a").unwrap().text == "text"
    assert web.fetch(f"{SITE}/1999/", "a").failure().code == "blocked_by_policy"
    assert [text.lower().count("user-agent") for text in parsed] == [1]


def test_too_many_wildcards_for_a_long_url_are_refused(fake_web):
    rules = "User-agent: *\n" + "".join(f"Allow: *a{n}\n" for n in range(7000))
    fake_web.page(RULES, rules, "text/plain").page(f"{SITE}/a", "text")
    web = fake_web.web(OBEYING)
    assert "too many wildcards" in web.fetch(f"{SITE}/{'a' * 8000}", "a").failure().message
    assert web.fetch(f"{SITE}/a", "a").unwrap().text == "text"


def test_a_rule_that_the_size_limit_cuts_is_dropped(fake_web):
    start, cut = "User-agent: *\n#", "\nDisallow: /"
    rules = start.ljust(MAX_RULES_BYTES - len(cut)) + cut + "private\n"
    fake_web.page(RULES, rules, "text/plain").page(f"{SITE}/a", "text")
    assert fake_web.web(OBEYING).fetch(f"{SITE}/a", "a").unwrap().text == "text"


@pytest.mark.parametrize("target", ["https://other.example/robots.txt", RULES])
def test_a_file_out_of_reach_is_noted_and_asked_for_once(fake_web, target):
    fake_web.redirect(RULES, target).page(f"{SITE}/a", "text").page(f"{SITE}/b", "text")
    web = fake_web.web(OBEYING)
    assert web.fetch(f"{SITE}/a", "a").unwrap().text == "text"
    before = len(fake_web.requested)
    answer = web.fetch(f"{SITE}/b", "a").unwrap()
    assert (answer.text, ["robots.txt" in note for note in answer.notes]) == ("text", [True])
    assert fake_web.requested[before:] == [f"{SITE}/b"]


@pytest.mark.parametrize("fresh", [False, True])
def test_sitemaps_take_no_second_request(fake_web, fresh):
    rules = "sitemap: /map.xml\nUser-agent: other\nSitemap https://cdn.example/b.xml # old\nSitemap: data:,\nSitemap:"
    fake_web.page(RULES, rules, "text/plain").page(f"{SITE}/a", "text")
    found = []

    def read_maps(url):
        found.extend((yield from robots_sitemaps(OBEYING, url)))
        return Success(url)

    web = fake_web.web(
        OBEYING, fetch_pipeline=lambda p: p.insert_after("robots", stage("maps", read_maps))
    )
    web.fetch(f"{SITE}/a", "a", fresh=fresh).unwrap()
    assert found == [f"{SITE}/map.xml", "https://cdn.example/b.xml"]
    assert fake_web.requested.count(RULES) == 1
